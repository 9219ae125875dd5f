//! The settings of a run once every one has a value.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::{
    Backend, EarlyStopping, Inputs, Measure, Preprocessing, RbmConfig, Trainer, TrainerConfig,
};
use burn_rbm_data::Split;
use serde::{Deserialize, Serialize};

use super::Preset;
use super::choices::{Binarize, SamplerName, ScheduleName, StopOn, Visible};
use super::penalty::Penalty;
use crate::data::{Origin, RowRange, TableFlags};
use crate::failure::wrong_call;

const DEFAULT_HOLDOUT: f64 = 0.1;
const DEFAULT_THRESHOLD: f64 = 0.5;
const DEFAULT_PATIENCE: usize = 5;

/// [`TrainFlags`](super::TrainFlags) describes each field. Written out, it is a run's `config.toml`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Settings {
    #[serde(skip_serializing)]
    pub(crate) out: PathBuf,
    #[serde(default)]
    preset: Preset,
    #[serde(default = "sample")]
    pub(crate) data: Origin,
    pub(crate) valid: Option<Origin>,
    pub(crate) test: Option<Origin>,
    pub(crate) labels: Option<Origin>,
    pub(crate) valid_labels: Option<Origin>,
    pub(crate) test_labels: Option<Origin>,
    #[serde(flatten)]
    pub(crate) table: TableFlags,
    pub(crate) rows: Option<RowRange>,
    pub(crate) holdout: Option<f64>,
    divide_by: Option<f64>,
    #[serde(default)]
    binarize: Binarize,
    threshold: Option<f64>,
    #[serde(default)]
    pub(crate) no_probe: bool,

    init: Option<PathBuf>,
    #[serde(default)]
    visible: Visible,
    pub(crate) hidden: usize,
    regularizer: Vec<Penalty>,

    sampler: SamplerName,
    gibbs_steps: usize,
    pub(crate) epochs: usize,
    batch_size: usize,
    learning_rate: f64,
    schedule: ScheduleName,
    momentum: f64,
    stop_on: StopOn,
    patience: Option<usize>,
    #[serde(default)]
    pub(crate) seed: u64,
    backend: Option<Backend>,
}

fn sample() -> Origin {
    Origin::Sample(Split::Train)
}

impl Settings {
    /// Fills in the defaults that follow from other settings, and refuses contradictions.
    pub(super) fn completed(mut self) -> Result<Self> {
        match (self.holdout, &self.valid) {
            (Some(share), _) if !(0.0..1.0).contains(&share) => {
                return Err(wrong_call!(
                    "--holdout must be from 0 to below 1, not {share}"
                ));
            }
            (Some(share), Some(_)) if share > 0.0 => {
                return Err(wrong_call!("give --valid or --holdout, not both"));
            }
            (None, None) => self.valid = self.data.companion(Split::Valid),
            _ => {}
        }
        if self.stop_on != StopOn::None {
            self.patience.get_or_insert(DEFAULT_PATIENCE);
            if self.valid.is_none() && *self.holdout.get_or_insert(DEFAULT_HOLDOUT) == 0.0 {
                return Err(wrong_call!(
                    "--stop-on needs --valid, or a --holdout above 0"
                ));
            }
        }
        self.threshold = (self.binarize == Binarize::Threshold)
            .then(|| self.threshold.unwrap_or(DEFAULT_THRESHOLD));
        self.test = self.test.or_else(|| self.data.companion(Split::Test));
        for (name, data, labels) in [
            ("valid", &self.valid, &self.valid_labels),
            ("test", &self.test, &self.test_labels),
        ] {
            if labels.is_some() && data.is_none() {
                return Err(wrong_call!("--{name}-labels needs --{name}"));
            }
        }
        self.preprocessing()
            .iter()
            .try_for_each(|step| step.check())?;
        Ok(self)
    }

    /// The steps that were asked for. Scaling image bytes is left to the data.
    pub(crate) fn preprocessing(&self) -> Vec<Preprocessing> {
        let divide = self
            .divide_by
            .map(|by| Preprocessing::Divide { by: by as f32 });
        let binarize = match self.binarize {
            Binarize::None => None,
            Binarize::Threshold => self
                .threshold
                .map(|at| Preprocessing::Threshold { at: at as f32 }),
            Binarize::Sample => Some(Preprocessing::Sample),
        };
        divide.into_iter().chain(binarize).collect()
    }

    pub(crate) fn measure(&self) -> Measure {
        self.stop_on.measure()
    }

    pub(crate) fn model(&self, columns: usize) -> RbmConfig {
        RbmConfig::new(columns, self.hidden)
            .with_visible_units(self.visible.into())
            .with_seed(self.seed)
    }

    pub(crate) fn trainer<'a>(&self) -> Result<Trainer<'a>> {
        let patience = self.patience.filter(|_| self.stop_on != StopOn::None);
        let mut trainer = TrainerConfig::new()
            .with_sampler(self.sampler.into())
            .with_gibbs_steps(self.gibbs_steps)
            .with_epochs(self.epochs)
            .with_batch_size(self.batch_size)
            .with_learning_rate(self.learning_rate)
            .with_schedule(self.schedule.into())
            .with_momentum(self.momentum)
            .with_inputs(if self.binarize == Binarize::Sample {
                Inputs::Sampled
            } else {
                Inputs::Given
            })
            .with_measure(self.measure())
            .with_early_stopping(patience.map(EarlyStopping::new))
            .with_seed(self.seed)
            .init()?;
        for penalty in &self.regularizer {
            if let Some(regularizer) = penalty.init()? {
                trainer = trainer.with_regularizer(regularizer);
            }
        }
        Ok(trainer)
    }

    /// A config file that repeats the run from any folder.
    pub(crate) fn to_config(&self, backend: Backend) -> Result<String> {
        let mut copy = Self {
            backend: Some(backend),
            data: self.data.absolute(),
            ..self.clone()
        };
        // What a named set brings along is left out, so that other DATA does not inherit it.
        if self.holdout.is_none() {
            copy.valid
                .take_if(|valid| Some(&*valid) == self.data.companion(Split::Valid).as_ref());
        }
        copy.test
            .take_if(|test| Some(&*test) == self.data.companion(Split::Test).as_ref());
        for origin in [
            &mut copy.valid,
            &mut copy.test,
            &mut copy.labels,
            &mut copy.valid_labels,
            &mut copy.test_labels,
        ] {
            *origin = origin.as_ref().map(Origin::absolute);
        }
        copy.init = copy.init.map(std::path::absolute).transpose()?;
        let settings = toml::to_string(&copy)?;
        Ok(format!(
            "# Repeat this run with: rbm train --config config.toml --out DIR\n{settings}"
        ))
    }
}
