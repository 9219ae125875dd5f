//! From a free folder to a written one, and the result that is printed.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use burn_rbm::Stop;
use burn_rbm_workflow::{Checkpoints, RatingsRun, RatingsTraining, Run, Training};

use super::summary::Summary;
use super::{Folder, ratings};
use crate::console::Console;
use crate::failure::wrong_call;
use crate::interrupt::{self, Interrupt};

#[derive(Clone, Copy, Default, clap::Args)]
pub(crate) struct Resume {
    /// Go on from the checkpoint in DIR; of the training's settings, only --epochs may change
    ///
    /// --threads, --task, --encoding, --index-base, --pixels, the test data, the probe and the files'
    /// names may change too. In a stack, the layers above one that trains on start again.
    #[arg(long)]
    pub(crate) resume: bool,
}

/// A run that is ready to begin.
pub(crate) trait Prepared {
    type Run;

    /// Trains, and writes the `folder`.
    fn fit_into(self, folder: &Folder) -> Result<Self::Run>;
}

impl Prepared for Training {
    type Run = Run;

    fn fit_into(self, folder: &Folder) -> Result<Run> {
        let run = self.fit()?;
        folder.save(&run)?;
        Ok(run)
    }
}

impl Prepared for RatingsTraining {
    type Run = RatingsRun;

    fn fit_into(self, folder: &Folder) -> Result<RatingsRun> {
        let run = self.fit()?;
        ratings::save(&run, folder.path())?;
        Ok(run)
    }
}

impl Resume {
    /// Whether it goes on from a run on ratings in `out`.
    pub(crate) fn is_of_ratings(self, out: &Path) -> bool {
        self.resume && Checkpoints::resume(out).is_ok_and(|past| past.resume_ratings())
    }

    /// A run may have been killed before its first checkpoint, and then starts from the beginning.
    fn open(self, out: &Path, console: Console) -> Result<(Folder, Checkpoints)> {
        if !self.resume {
            return Ok((Folder::choose(out)?, Checkpoints::new(out)));
        }
        if Checkpoints::path(out, 0).exists() {
            return Ok((Folder::resumed(out), Checkpoints::resume(out)?));
        }
        let shown = out.display();
        let Ok(folder) = Folder::choose(out) else {
            bail!(
                "{shown} has no checkpoint to resume from; --init starts a new run from its model"
            );
        };
        console.warn(format_args!(
            "{shown} has no checkpoint, so the run starts from the beginning"
        ));
        Ok((folder, Checkpoints::new(out)))
    }
}

pub(crate) fn require_out(out: Option<PathBuf>) -> Result<PathBuf> {
    out.ok_or_else(|| wrong_call!("name a folder for the run with --out DIR"))
}

/// Does the run that `prepare` gives, and writes the folder `out`. The run may have diverged or been
/// interrupted.
pub(crate) fn train_in<T: Prepared>(
    out: &Path,
    resume: Resume,
    console: Console,
    prepare: impl FnOnce(Checkpoints) -> Result<T>,
) -> Result<T::Run> {
    let (folder, checkpoints) = resume.open(out, console)?;
    folder.try_writing()?;
    let training = prepare(checkpoints)?;
    let _claim = folder.claim()?;
    // From here on, a signal waits until the folder is written.
    let _interrupt = Interrupt::watch();
    training.fit_into(&folder)
}

/// Prints the run's figures. It fails for one that diverged or was interrupted, and says what the
/// folder `out` holds.
pub(crate) fn finish(run: &Run, out: &Path, console: Console) -> Result<()> {
    let stage = run.last_stage();
    let out = out.display().to_string();
    let kept = holding(&out, stage.model_epoch);
    if let Some(divergence) = run.divergence() {
        return Err(anyhow!("{divergence} ({kept})"));
    }
    let layer = stage
        .layer
        .map(|layer| format!("layer {layer}: "))
        .unwrap_or_default();
    require_uninterrupted(stage.stop, &layer, &kept)?;
    let report = run.report()?;
    console.result(&Summary { out, report })
}

/// What the folder `out` holds.
pub(super) fn holding(out: &str, model_epoch: usize) -> String {
    match model_epoch {
        0 => format!("{out} holds the model from before the first step"),
        epoch => format!("{out} holds the model from epoch {epoch}"),
    }
}

/// The message starts with the `layer`, and says what is `kept`.
pub(super) fn require_uninterrupted(stop: Stop, layer: &str, kept: &str) -> Result<()> {
    if stop == Stop::Interrupted {
        bail!("{layer}interrupted; {kept}, and --resume goes on from there");
    }
    if interrupt::has_come() {
        bail!("{layer}interrupted after training; {kept}");
    }
    Ok(())
}
