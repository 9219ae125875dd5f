//! Training an RBM, a stack or a network.

use burn_rbm_workflow::{
    Checkpoints, Mpi, Result, Settings, Sources, StackSettings, Training, TuningSettings,
    measure_name,
};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::data::Data;
use crate::errors::exception;
use crate::model::Model;
use crate::relay::Relay;
use crate::runner::Runner;
use crate::settings::{backend, config};

/// The model, and the run's config, history and report as JSON.
type Trained = (Model, String);

#[pyfunction]
pub(crate) fn train(
    py: Python<'_>,
    runner: &Runner,
    device: &str,
    settings: &str,
    data: &Data,
    labels: Option<&Data>,
    weights: Option<&Data>,
) -> PyResult<Trained> {
    let settings = rbm_settings(runner, device, settings, data, labels, weights)?;
    fit(py, runner, move |relay| {
        Training::rbm(settings, Checkpoints::none(), relay)
    })
}

/// [`train`], as one rank of an MPI job.
#[pyfunction]
pub(crate) fn train_distributed(
    py: Python<'_>,
    runner: &Runner,
    device: &str,
    settings: &str,
    data: &Data,
    labels: Option<&Data>,
    weights: Option<&Data>,
) -> PyResult<Trained> {
    let mpi = Mpi::join().map_err(|error| exception(error, &runner.spelling))?;
    let settings = rbm_settings(runner, device, settings, data, labels, weights)?;
    fit(py, runner, move |relay| {
        Training::distributed(settings, Checkpoints::none(), relay, mpi.team())
    })
}

#[pyfunction]
pub(crate) fn finalize_mpi() {
    Mpi::finalize();
}

#[pyfunction]
pub(crate) fn pretrain(
    py: Python<'_>,
    runner: &Runner,
    device: &str,
    settings: &str,
    data: &Data,
    weights: Option<&Data>,
) -> PyResult<Trained> {
    let mut given = Settings::new(data.get()).with_backend(backend(device)?);
    given.sources = sources(None, weights);
    let settings = config(settings, &runner.spelling, StackSettings::from_toml)?;
    fit(py, runner, move |relay| {
        Training::stack(settings.overlay(given.into()), Checkpoints::none(), relay)
    })
}

/// Refuses settings that cannot be parsed, before any time goes into pretraining.
#[pyfunction]
pub(crate) fn check_tuning(runner: &Runner, settings: &str) -> PyResult<()> {
    config(settings, &runner.spelling, TuningSettings::from_toml).map(drop)
}

#[pyfunction]
pub(crate) fn finetune(
    py: Python<'_>,
    runner: &Runner,
    model: &Model,
    settings: &str,
    data: &Data,
    labels: Option<&Data>,
    weights: Option<&Data>,
) -> PyResult<Trained> {
    let mut given = TuningSettings::new(data.get());
    given.sources = sources(labels, weights);
    let settings = config(settings, &runner.spelling, TuningSettings::from_toml)?.overlay(given);
    let fitted = model.0.clone();
    fit(py, runner, move |relay| {
        Training::network(Some(&fitted), settings, Checkpoints::none(), relay)
    })
}

fn rbm_settings(
    runner: &Runner,
    device: &str,
    settings: &str,
    data: &Data,
    labels: Option<&Data>,
    weights: Option<&Data>,
) -> PyResult<Settings> {
    let mut given = Settings::new(data.get()).with_backend(backend(device)?);
    given.sources = sources(labels, weights);
    let settings = config(settings, &runner.spelling, Settings::from_toml)?.overlay(given);
    settings.map_err(|error| exception(error, &runner.spelling))
}

fn sources(labels: Option<&Data>, weights: Option<&Data>) -> Sources {
    let mut sources = Sources::default();
    sources.labels = labels.map(Data::get);
    sources.row_weights = weights.map(Data::get);
    sources
}

fn fit(
    py: Python<'_>,
    runner: &Runner,
    prepare: impl FnOnce(Relay) -> Result<Training> + Send + 'static,
) -> PyResult<Trained> {
    runner.run(py, |relay| {
        let run = prepare(relay)?.fit()?;
        if let Some(divergence) = run.divergence() {
            return Err(divergence);
        }
        let stages = run.stages().iter();
        let history = stages.flat_map(|stage| {
            let measure = measure_name(stage.measure);
            stage.history.iter().map(move |epoch| {
                let mut figures = figures(epoch, measure);
                if let Some(layer) = stage.layer {
                    figures["layer"] = layer.into();
                }
                figures
            })
        });
        let summary = json!({
            "config": run.config(),
            "history": Vec::from_iter(history),
            "report": run.report()?,
        });
        Ok((Model(run.into_fitted()), summary.to_string()))
    })
}

pub(crate) fn figures(epoch: &burn_rbm::Epoch, measure: &str) -> Value {
    json!({
        "epoch": epoch.number,
        "seconds": epoch.elapsed.as_secs_f64(),
        "measure": measure,
        "train": epoch.train,
        "validation": epoch.validation,
    })
}
