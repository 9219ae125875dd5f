//! How a run ended.

use std::path::Path;

use anyhow::{Result, bail};
use burn_rbm::{Error, Model, Stop, Trained};
use serde::Serialize;

use crate::interrupt;

/// A run that diverged comes back like any other, since its last good model is saved too.
pub(crate) fn kept<M: Into<Model>>(
    outcome: burn_rbm::Result<Trained<M>>,
) -> Result<Trained<Model>> {
    match outcome {
        Err(Error::Diverged { last_good, .. }) => Ok(*last_good),
        outcome => Ok(outcome?.map(Into::into)),
    }
}

/// Fails for a run that diverged or was interrupted, and says what the folder `out` holds.
pub(crate) fn require_finished(trained: &Trained<Model>, out: &Path, advice: &str) -> Result<()> {
    let kept = match trained.model_epoch() {
        0 => format!(
            "{} holds the model from before the first step",
            out.display()
        ),
        epoch => format!("{} holds the model from epoch {epoch}", out.display()),
    };
    match trained.stop() {
        Stop::Diverged => bail!(
            "training diverged in epoch {}; {advice} ({kept})",
            trained.history().len() + 1
        ),
        Stop::Interrupted => bail!("interrupted; {kept}, and --resume goes on from there"),
        _ if interrupt::has_come() => bail!("interrupted after training; {kept}"),
        _ => Ok(()),
    }
}

/// How long training went on.
#[derive(Serialize)]
pub(crate) struct Length {
    stop: Stop,
    epochs: usize,
    /// The epoch that the saved model is from.
    model_epoch: usize,
    steps: u64,
    /// Training alone, without reading the data or probing.
    pub(crate) seconds: f64,
}

impl Length {
    pub(crate) fn of(trained: &Trained<Model>) -> Self {
        let last = trained.history().last();
        Self {
            stop: trained.stop(),
            epochs: trained.history().len(),
            model_epoch: trained.model_epoch(),
            steps: last.map_or(0, |epoch| epoch.steps),
            seconds: last.map_or(0.0, |epoch| epoch.elapsed.as_secs_f64()),
        }
    }
}

impl std::fmt::Display for Length {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self {
            epochs,
            model_epoch,
            seconds,
            ..
        } = self;
        let plural = if *epochs == 1 { "" } else { "s" };
        write!(formatter, "for {epochs} epoch{plural} in {seconds:.1} s")?;
        if model_epoch != epochs {
            write!(formatter, ", and kept the best, from epoch {model_epoch}")?;
        }
        Ok(())
    }
}

/// `training 1.2, validation 1.3, test 1.4`, or those of them that there are.
pub(crate) fn by_split(figures: [Option<f64>; 3], show: impl Fn(f64) -> String) -> String {
    let parts = ["training", "validation", "test"].into_iter().zip(figures);
    let parts = parts.filter_map(|(name, figure)| Some(format!("{name} {}", show(figure?))));
    Vec::from_iter(parts).join(", ")
}

/// `784-500-500`.
pub(crate) fn shape(model: &Model) -> String {
    let widths = [model.dims()[0]].into_iter().chain(model.widths());
    Vec::from_iter(widths.map(|width| width.to_string())).join("-")
}
