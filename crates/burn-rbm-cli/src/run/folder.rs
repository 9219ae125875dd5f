//! The folder that a run writes.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use burn_rbm::{Examples, ModelFile};
use burn_rbm_data::write_atomically;

use super::history::{Stage, history_csv};
use super::measure_names;
use crate::files::{MODEL, lowest_layers};
use crate::pictures::{activations_svg, curves_svg, filters_png};

const CONFIG: &str = "config.toml";
const HISTORY: &str = "history.csv";
const FILTERS: &str = "filters.png";
const CURVES: &str = "curves.svg";
const ACTIVATIONS: &str = "activations.svg";
const LOCK: &str = ".lock";

pub(crate) struct Folder(PathBuf);

/// The system drops the lock with the process, so a run that was killed blocks no later one.
pub(crate) struct Claim {
    path: PathBuf,
    _file: File,
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Folder {
    pub(crate) const FILES: [&str; 6] = [MODEL, CONFIG, HISTORY, FILTERS, CURVES, ACTIVATIONS];

    /// Refuses a folder in which the run would replace something. It makes nothing yet.
    pub(crate) fn choose(path: &Path) -> Result<Self> {
        if let Some(name) = Self::FILES.iter().find(|name| path.join(name).exists()) {
            bail!(
                "{} already holds a run ({name}); choose another --out, or remove it",
                path.display()
            );
        }
        Ok(Self(path.to_owned()))
    }

    /// Whether `file` is one of the files of a finished run.
    pub(crate) fn owns(file: &Path) -> bool {
        Self::FILES.iter().any(|name| file.ends_with(name))
            && [MODEL, HISTORY]
                .iter()
                .all(|name| file.with_file_name(name).exists())
    }

    /// Makes the folder and keeps other runs out of it. A bad one fails now, before training.
    pub(crate) fn claim(&self) -> Result<Claim> {
        let (folder, path) = (self.0.display(), self.0.join(LOCK));
        let file = (fs::create_dir_all(&self.0).and_then(|()| File::create(&path)))
            .with_context(|| format!("cannot write to the folder {folder}"))?;
        // A file system that has no locks is no reason not to train.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            bail!("another run is writing to {folder}; choose another --out");
        }
        let claim = Claim { path, _file: file };
        // Another run may have finished while this one read its data.
        Self::choose(&self.0)?;
        Ok(claim)
    }

    pub(crate) fn save(
        &self,
        model: &ModelFile,
        config: &str,
        stages: &[Stage<'_>],
        train: &dyn Examples,
    ) -> Result<()> {
        let write = |name, bytes: &[u8]| write_atomically(&self.0.join(name), bytes);
        let curves = stages.iter().map(|stage| {
            let layer = stage.layer.map(|layer| format!("layer {layer}: "));
            (
                layer.unwrap_or_default(),
                measure_names(stage.measure).1,
                stage.history,
            )
        });
        model.save(self.0.join(MODEL))?;
        write(CONFIG, config.as_bytes())?;
        write(HISTORY, history_csv(stages).as_bytes())?;
        write(FILTERS, &filters_png(&lowest_layers(model, 1)?, None)?.0)?;
        write(CURVES, curves_svg(curves)?.as_bytes())?;
        write(
            ACTIVATIONS,
            activations_svg(model.model(), train)?.as_bytes(),
        )?;
        Ok(())
    }
}
