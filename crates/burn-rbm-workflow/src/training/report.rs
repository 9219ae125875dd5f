//! The figures that end a run.

use burn_rbm::{Evaluation, Model, Stop, Topography};
use serde::Serialize;

use super::classes::ClassErrors;
use super::network_report::NetworkReport;
use super::run::{Kind, Run, Stage};
use super::verdict::{flaw_of, idle_units};
use crate::data::{Input, Task};
use crate::error::Result;
use crate::observer::{Flaw, Warning};
use crate::probing::{ProbeComparison, Probing};
use crate::settings::{Resolved, Settings};
use crate::swaps::SwapRates;

/// The figures of a run, by its kind.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Report {
    /// Of [`train`](crate::train).
    Rbm(Box<RbmReport>),
    /// Of [`pretrain`](crate::pretrain).
    Stack(StackReport),
    /// Of [`finetune`](crate::finetune).
    Network(Box<NetworkReport>),
}

/// The figures of one RBM.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RbmReport {
    /// Its input units.
    pub visible: usize,
    /// Its hidden units.
    pub hidden: usize,
    /// How long it trained.
    #[serde(flatten)]
    pub length: RunLength,
    /// On the training data.
    pub train: Evaluation,
    /// On the validation data.
    pub valid: Option<Evaluation>,
    /// On the test data.
    pub test: Option<Evaluation>,
    /// On the training data, for a model with groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topography: Option<Topography>,
    /// In the last epoch, with tempering.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swap_rates: Option<SwapRates>,
    /// What is wrong with it, if anything.
    pub flaw: Option<Flaw>,
    /// For data with labels, unless it is a classifier.
    pub probe: Option<ProbeComparison>,
    /// If it is one.
    pub classifier: Option<ClassErrors>,
    /// If several have trained it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranks: Option<RankFigures>,
}

/// The processes of a [distributed](crate::Training::distributed) run.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct RankFigures {
    /// How many there were.
    pub count: usize,
    /// The size of all that they gathered and summed in training, since it was last resumed.
    pub bytes: u64,
}

/// The figures of a stack.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StackReport {
    /// Its input units.
    pub visible: usize,
    /// Its layers' hidden units.
    pub widths: Vec<usize>,
    /// Of all the layers' training.
    pub seconds: f64,
    /// How long each trained.
    pub layers: Vec<RunLength>,
    /// What is wrong with the lowest, if anything.
    pub flaw: Option<Flaw>,
    /// Through the whole stack, unless it is convolutional.
    #[serde(flatten)]
    pub errors: Option<SquaredErrors>,
}

/// How long training went on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunLength {
    /// Why it ended.
    pub stop: Stop,
    /// Those that were begun.
    pub epochs: usize,
    /// The epoch that the model is from.
    pub model_epoch: usize,
    /// The updates.
    pub steps: u64,
    /// Training alone, without reading the data or probing.
    pub seconds: f64,
}

impl RunLength {
    pub(super) fn of(stage: &Stage) -> Self {
        let last = stage.history.last();
        Self {
            stop: stage.stop,
            epochs: stage.history.len(),
            model_epoch: stage.model_epoch,
            steps: last.map_or(0, |epoch| epoch.steps),
            seconds: last.map_or(0.0, |epoch| epoch.elapsed.as_secs_f64()),
        }
    }
}

/// The squared error of a row's reconstruction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is named for its data")]
pub struct SquaredErrors {
    pub train_squared_error: f64,
    pub validation_squared_error: Option<f64>,
    pub test_squared_error: Option<f64>,
}

impl Run {
    /// Measures the model on the run's data, fits the probe if there is to be one, and warns the
    /// observer of what is wrong with the model.
    pub fn report(&self) -> Result<Report> {
        Ok(match &self.kind {
            Kind::Rbm {
                resolved,
                probe,
                ranks,
            } => Report::Rbm(Box::new(RbmReport {
                ranks: *ranks,
                ..self.rbm_report(resolved, *probe)?
            })),
            Kind::Stack => Report::Stack(self.stack_report()?),
            Kind::Network(settings) => Report::Network(Box::new(self.network_report(settings)?)),
        })
    }

    fn rbm_report(&self, resolved: &Resolved, probe: Option<Task>) -> Result<RbmReport> {
        let file = self.fitted.file();
        let model = file.model();
        let observer = self.fitted.observer();
        let data = &self.data;
        let [visible, hidden] = model.dims();
        let evaluate = |input: &Input| model.evaluate(input);
        let train = evaluate(&data.train)?;
        let topography = file
            .groups()
            .map(|groups| model.topography(&data.train, groups));
        let swap_rates = self
            .last_stage()
            .history
            .last()
            .and_then(|epoch| SwapRates::new(&epoch.swap_rates));
        if let Some(rates) = &swap_rates {
            rates.warn_if_rare(observer);
        }
        let probe = probe.and_then(|task| self.probe(task, &resolved.settings));
        let flaw = match resolved.settings.objective() {
            None => flaw_of(model, &train, file, &data.train)?,
            Some(_) => None,
        };
        let warnings = idle_units(&train, &self.fitted, resolved)
            .into_iter()
            .chain(flaw.map(Warning::Flaw));
        warnings.for_each(|warning| observer.warn(warning));
        Ok(RbmReport {
            visible,
            hidden,
            length: RunLength::of(self.last_stage()),
            train,
            valid: data.valid.as_ref().map(evaluate).transpose()?,
            test: data.test.as_ref().map(evaluate).transpose()?,
            topography: topography.transpose()?,
            swap_rates,
            flaw,
            probe,
            classifier: self.class_errors()?,
            ranks: None,
        })
    }

    /// The model is trained, so a probe that cannot be fitted is only a warning.
    fn probe(&self, task: Task, settings: &Settings) -> Option<ProbeComparison> {
        let compare = |probing: Probing<'_>| probing.compare(self.model(), &settings.probe());
        let outcome = self.probing(task, settings.seed()).and_then(compare);
        outcome
            .map_err(|cause| self.fitted.observer().warn(Warning::NoProbe { cause }))
            .ok()
    }

    fn stack_report(&self) -> Result<StackReport> {
        let model = self.model();
        let observer = self.fitted.observer();
        let train = &self.data.train;
        let live = model.live_depth(train)?;
        if live < self.stages.len() {
            observer.warn(Warning::DeadLayer { layer: live + 1 });
        }
        let lowest = model.truncated(1)?;
        let is_dense = model.windows().is_empty();
        let flaw = match is_dense {
            true => flaw_of(&lowest, &lowest.evaluate(train)?, self.fitted.file(), train)?,
            false => None,
        };
        if let Some(flaw) = flaw {
            observer.warn(Warning::Flaw(flaw));
        }
        let layers = Vec::from_iter(self.stages.iter().map(RunLength::of));
        Ok(StackReport {
            visible: model.dims()[0],
            widths: model.widths(),
            seconds: layers.iter().map(|length| length.seconds).sum(),
            layers,
            flaw,
            errors: is_dense
                .then(|| self.squared_errors(|data| model.squared_error(data)))
                .transpose()?,
        })
    }

    pub(super) fn model(&self) -> &Model {
        self.fitted.file().model()
    }

    pub(super) fn probing(&self, task: Task, seed: u64) -> Result<Probing<'_>> {
        let data = &self.data;
        Probing::new(
            task,
            &data.train,
            data.valid.as_ref(),
            data.test.as_ref(),
            seed,
            self.fitted.observer(),
        )
    }

    pub(super) fn class_errors(&self) -> Result<Option<ClassErrors>> {
        self.classes
            .as_ref()
            .map(|classes| classes.errors(self.model(), &self.data))
            .transpose()
    }

    pub(super) fn squared_errors(
        &self,
        error: impl Fn(&Input) -> burn_rbm::Result<f64> + Copy,
    ) -> Result<SquaredErrors> {
        Ok(SquaredErrors {
            train_squared_error: error(&self.data.train)?,
            validation_squared_error: self.data.valid.as_ref().map(error).transpose()?,
            test_squared_error: self.data.test.as_ref().map(error).transpose()?,
        })
    }
}
