//! The files and the result of a run on ratings.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use burn_rbm::Epoch;
use burn_rbm_data::write_atomically;
use burn_rbm_workflow::{MODEL_FILE, RatingErrors, RatingsReport, RatingsRun};
use serde::Serialize;

use super::conduct::{holding, require_uninterrupted};
use super::folder::{CHECKPOINT, CONFIG, CURVES, HISTORY};
use super::summary::length;
use crate::console::Console;
use crate::pictures::curves_svg;
use crate::wording::by_split;

const FILES: [&str; 5] = [MODEL_FILE, CONFIG, HISTORY, CURVES, CHECKPOINT];

#[derive(Serialize)]
struct Summary<'a> {
    out: String,
    #[serde(flatten)]
    report: &'a RatingsReport,
}

pub(super) fn save(run: &RatingsRun, folder: &Path) -> Result<()> {
    let write = |name, text: &str| write_atomically(&folder.join(name), text.as_bytes());
    let curves = (String::new(), "root mean squared error", run.history());
    run.recommender().save(folder.join(MODEL_FILE))?;
    write(CONFIG, run.config())?;
    write(HISTORY, &history_csv(run.history()))?;
    write(CURVES, &curves_svg([curves].into_iter())?)?;
    Ok(())
}

fn history_csv(history: &[Epoch]) -> String {
    let mut csv = "epoch,steps,seconds,train_rmse".to_owned();
    if history.iter().any(|epoch| epoch.validation.is_some()) {
        csv += ",valid_rmse";
    }
    for epoch in history {
        let seconds = epoch.elapsed.as_secs_f64();
        csv += &format!("\n{},{},{seconds:.4}", epoch.number, epoch.steps);
        for error in [epoch.train].into_iter().chain(epoch.validation) {
            csv += &format!(",{}", error as f32);
        }
    }
    csv + "\n"
}

/// Prints the run's figures. It fails for one that was interrupted.
pub(crate) fn finish_ratings(run: &RatingsRun, out: &Path, console: Console) -> Result<()> {
    let report = run.report();
    let out = out.display().to_string();
    let kept = holding(&out, report.length.model_epoch);
    require_uninterrupted(report.length.stop, "", &kept)?;
    console.result(&Summary { out, report })
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = self.report;
        writeln!(
            out,
            "trained a {} × {} RBM on the ratings of {} users {}",
            report.items,
            report.hidden,
            report.users,
            length(&report.length)
        )?;
        let splits = [Some(report.train), report.valid, report.test];
        let shown = |error: fn(RatingErrors) -> f64| {
            by_split(splits.map(|errors| errors.map(error)), |error| {
                format!("{error:.4}")
            })
        };
        writeln!(out, "RMSE: {}", shown(|errors| errors.rmse))?;
        let baseline = shown(|errors| errors.baseline_rmse);
        writeln!(out, "by user and item biases alone: {baseline}")?;
        write!(out, "{} holds {}", self.out, FILES.join(", "))
    }
}
