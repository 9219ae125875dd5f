//! The folder that a run writes.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow, bail};
use burn_rbm::{Examples, ModelFile};
use burn_rbm_data::{create_folder, prepare_output, write_atomically};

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

/// The folder that this process has a [`Claim`] to.
static CLAIMED: Mutex<Option<PathBuf>> = Mutex::new(None);

fn claimed() -> MutexGuard<'static, Option<PathBuf>> {
    CLAIMED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Folder {
    path: PathBuf,
    is_resumed: bool,
}

/// The system drops the lock with the process, so a run that was killed blocks no later one.
pub(crate) struct Claim {
    _file: File,
}

impl Drop for Claim {
    fn drop(&mut self) {
        Folder::abandon_claimed();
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
        if is_locked(&path.join(LOCK)) {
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
        let folder = past.map_or_else(|| Self::choose(path), |_| Ok(Self::resumed(path)))?;
        folder.try_writing()?;
        Ok(folder)
    }

    /// Fails as making the folder or saving in it would, and makes nothing.
    fn try_writing(&self) -> Result<()> {
        let path = std::path::absolute(&self.path).with_context(|| self.unwritable())?;
        let nearest = path.ancestors().find(|folder| folder.exists());
        (nearest.map(tempfile::tempfile_in).transpose()).with_context(|| self.unwritable())?;
        let files = Self::FILES.map(|name| self.path.join(name));
        for file in files.iter().filter(|file| file.exists()) {
            prepare_output(file)?;
        }
        Ok(())
    }

    fn unwritable(&self) -> String {
        format!("cannot write to the folder {}", self.path.display())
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
        let lock = self.path.join(LOCK);
        let file = (create_folder(&self.path).and_then(|()| File::create(lock)))
            .with_context(|| self.unwritable())?;
        // A file system that has no locks is no reason not to train.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(occupied(&self.path));
        }
        *claimed() = Some(self.path.clone());
        let claim = Claim { _file: file };
        if !self.is_resumed {
            // Another run may have finished while this one read its data.
            Self::require_no_run(&self.path)?;
        }
        Ok(claim)
    }

    /// Clears the lock from the folder that this process has claimed.
    pub(crate) fn abandon_claimed() {
        if let Some(folder) = claimed().take() {
            let _ = fs::remove_file(folder.join(LOCK));
        }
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

fn is_locked(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
