//! The record of a run of a sweep.

use anyhow::Result;
use burn_rbm::Stop;
use burn_rbm_workflow::{LikelihoodSettings, Run, SplitFigures};

use super::record::{Figure, Figures, Record, Status};

pub(super) fn measure(run: &Run, likelihood: &LikelihoodSettings) -> Result<Record> {
    let stage = run.last_stage();
    let record = |status| Record {
        epochs: Some(stage.history.len()),
        model_epoch: Some(stage.model_epoch),
        ..Record::bare(status)
    };
    if stage.stop == Stop::Diverged {
        return Ok(record(Status::Diverged));
    }
    let found = run.held_out_figures(likelihood)?;
    Ok(Record {
        capped: found.stops_early.then_some(stage.stop == Stop::Finished),
        probe_l2: found.probe_l2,
        valid: found.valid.map(finite_figures).unwrap_or_default(),
        test: found.test.map(finite_figures).unwrap_or_default(),
        ..record(Status::Ok)
    })
}

fn finite_figures(split: SplitFigures) -> Figures {
    let all = [
        (Figure::Error, split.class_error),
        (Figure::Rmse, split.rmse),
        (Figure::CrossEntropy, Some(split.evaluation.cross_entropy)),
        (Figure::SquaredError, Some(split.evaluation.squared_error)),
        (Figure::ActiveUnits, Some(split.evaluation.active_units)),
        (Figure::LogLikelihood, split.log_likelihood),
        (Figure::ReverseLogLikelihood, split.reverse_log_likelihood),
    ];
    let known = all
        .into_iter()
        .filter_map(|(figure, value)| Some((figure, value?)));
    known.filter(|(_, value)| value.is_finite()).collect()
}
