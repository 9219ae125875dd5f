//! The folder that a run writes.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use burn_rbm::{Examples, ModelFile};
use burn_rbm_data::write_atomically;

use super::history::{Stage, history_csv};
use super::{Past, measure_names};
use crate::files::{MODEL, lowest_layers};
use crate::pictures::{activations_svg, curves_svg, filters_png};

const CONFIG: &str = "config.toml";
const HISTORY: &str = "history.csv";
const FILTERS: &str = "filters.png";
const CURVES: &str = "curves.svg";
const ACTIVATIONS: &str = "activations.svg";
const CHECKPOINT: &str = "checkpoint.safetensors";
const LOCK: &str = ".lock";

pub(crate) struct Folder {
    path: PathBuf,
    is_resumed: bool,
}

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
    pub(crate) const FILES: [&str; 7] = [
        MODEL,
        CONFIG,
        HISTORY,
        FILTERS,
        CURVES,
        ACTIVATIONS,
        CHECKPOINT,
    ];

    /// Refuses a folder in which the run would replace something. It makes nothing yet.
    pub(crate) fn choose(path: &Path) -> Result<Self> {
        let lock = File::open(path.join(LOCK));
        if lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))) {
            return Err(occupied(path));
        }
        Self::require_no_run(path)?;
        Ok(Self {
            path: path.to_owned(),
            is_resumed: false,
        })
    }

    fn require_no_run(path: &Path) -> Result<()> {
        if let Some(name) = Self::FILES.iter().find(|name| path.join(name).exists()) {
            let resume = path
                .join(CHECKPOINT)
                .exists()
                .then_some("go on with --resume, ");
            bail!(
                "{} already holds a run ({name}); {}choose another --out, or remove it",
                path.display(),
                resume.unwrap_or_default()
            );
        }
        Ok(())
    }

    pub(crate) fn resumed(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            is_resumed: true,
        }
    }

    pub(crate) fn for_run(path: &Path, past: Option<&Past>) -> Result<Self> {
        past.map_or_else(|| Self::choose(path), |_| Ok(Self::resumed(path)))
    }

    /// The checkpoint of the layer at `index`, or at 0 of a whole model.
    pub(crate) fn checkpoint(&self, index: usize) -> PathBuf {
        match index {
            0 => self.path.join(CHECKPOINT),
            _ => self
                .path
                .join(format!("checkpoint-{}.safetensors", index + 1)),
        }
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
        let (folder, path) = (self.path.display(), self.path.join(LOCK));
        let file = (fs::create_dir_all(&self.path).and_then(|()| File::create(&path)))
            .with_context(|| format!("cannot write to the folder {folder}"))?;
        // A file system that has no locks is no reason not to train.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(occupied(&self.path));
        }
        let claim = Claim { path, _file: file };
        if self.is_resumed {
            remove_unfinished(&self.path);
        } else {
            // Another run may have finished while this one read its data.
            Self::require_no_run(&self.path)?;
        }
        Ok(claim)
    }

    pub(crate) fn save(
        &self,
        model: &ModelFile,
        config: &str,
        stages: &[Stage<'_>],
        train: &dyn Examples,
    ) -> Result<()> {
        let write = |name, bytes: &[u8]| write_atomically(&self.path.join(name), bytes);
        let curves = stages.iter().map(|stage| {
            let layer = stage.layer.map(|layer| format!("layer {layer}: "));
            (
                layer.unwrap_or_default(),
                measure_names(stage.measure).1,
                stage.history,
            )
        });
        model.save(self.path.join(MODEL))?;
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

fn occupied(folder: &Path) -> anyhow::Error {
    anyhow!(
        "another run is writing to {}; choose another --out",
        folder.display()
    )
}

/// Removes the temporary files of writes that were killed.
fn remove_unfinished(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if (name.to_str()).is_some_and(|name| name.starts_with(".rbm-") && name.ends_with(".tmp")) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
