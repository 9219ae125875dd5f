//! The settings of a run once every one has a value.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::{Backend, GroupLayout, LinearProbeConfig, OnDivergence, Preprocessing};
use serde::{Deserialize, Serialize};

use super::choices::{
    Binarize, Classifier, DEFAULT_THRESHOLD, ReachName, SamplerName, ScheduleName, StepName,
    StopOn, VarianceName, Visible,
};
use super::derived::Derived;
use super::penalty::Penalty;
use super::period::Period;
use super::rules::rounded;
use super::warm_up::Ramp;
use super::{Preset, Sources, file};
use crate::data::Task;
use crate::failure::wrong_call;

const DEFAULT_PATIENCE: usize = 5;
pub(super) const DEFAULT_TEMPERATURES: usize = 10;
pub(super) const DEFAULT_GENERATIVE_WEIGHT: f64 = 0.01;
pub(super) const DEFAULT_MIN_VARIANCE: f64 = 0.01;
pub(super) const DEFAULT_SPARSITY_TARGET: f64 = 0.1;

/// [`TrainFlags`](super::TrainFlags) describes each field. Written out, it is a run's `config.toml`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Settings {
    #[serde(skip_serializing)]
    pub(crate) out: PathBuf,
    preset: Preset,
    /// The settings that follow from the data.
    #[serde(skip)]
    pub(crate) derived: Vec<Derived>,
    #[serde(flatten)]
    pub(crate) sources: Sources,
    divide_by: Option<f64>,
    #[serde(default)]
    pub(super) binarize: Binarize,
    threshold: Option<f64>,
    pub(crate) task: Option<Task>,
    #[serde(default)]
    pub(crate) no_probe: bool,
    probe_l2: Option<Vec<f64>>,

    pub(crate) init: Option<PathBuf>,
    #[serde(default)]
    pub(super) visible: Visible,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) categorical: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) gaussian: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) bernoulli: Vec<String>,
    pub(super) variance: Option<VarianceName>,
    pub(super) min_variance: Option<f64>,
    pub(super) initial_variance: Option<f64>,
    pub(crate) hidden: usize,
    pub(super) hidden_bias: Option<f64>,
    pub(crate) groups: Option<GroupLayout>,
    #[serde(default)]
    pub(super) classifier: Classifier,
    pub(super) generative_weight: Option<f64>,

    pub(super) regularizer: Vec<Penalty>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) warm_up: Vec<Ramp>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) every: Vec<Period>,
    pub(super) sparsity_target: Option<f64>,
    pub(super) mean_activation_reach: Option<ReachName>,
    #[serde(default)]
    pub(super) max_norm: f64,
    #[serde(default)]
    pub(super) dropout: f64,
    #[serde(default)]
    pub(super) dropconnect: f64,

    pub(super) sampler: SamplerName,
    pub(super) chains: Option<usize>,
    pub(super) temperatures: Option<usize>,
    pub(super) gibbs_steps: usize,
    pub(super) gaussian_step: Option<StepName>,
    pub(crate) epochs: usize,
    pub(crate) batch_size: usize,
    pub(crate) learning_rate: f64,
    /// A run retries if the user left its rate open.
    #[serde(skip)]
    pub(crate) on_divergence: Option<OnDivergence>,
    pub(super) schedule: ScheduleName,
    #[serde(default)]
    pub(super) averaging: f64,
    pub(super) momentum: f64,
    #[serde(default)]
    pub(crate) centered: bool,
    pub(super) stop_on: StopOn,
    pub(super) patience: Option<usize>,
    #[serde(default)]
    pub(crate) seed: u64,
    pub(super) init_seed: Option<u64>,
    backend: Option<Backend>,
}

impl Settings {
    /// Fills in the defaults that follow from other settings, and refuses contradictions.
    pub(super) fn completed(mut self) -> Result<Self> {
        let stops = self.stop_on != StopOn::None;
        self.sources.complete(stops.then_some("--stop-on"))?;
        if stops {
            self.patience.get_or_insert(DEFAULT_PATIENCE);
        }
        if self.stop_on == StopOn::Error && self.classifier == Classifier::None {
            return Err(wrong_call!("--stop-on error needs --classifier"));
        }
        if self.classifier == Classifier::Hybrid {
            self.generative_weight
                .get_or_insert(DEFAULT_GENERATIVE_WEIGHT);
        }
        self.objective()
            .map(burn_rbm::Objective::check)
            .transpose()?;
        let has = |name| {
            self.regularizer
                .iter()
                .any(|penalty| penalty.name() == name)
        };
        let ramps = self.warm_up.iter().map(|ramp| ("warm-up", ramp.name()));
        let periods = self.every.iter().map(|period| ("every", period.name()));
        if let Some((flag, name)) = ramps.chain(periods).find(|&(_, name)| !has(name)) {
            return Err(wrong_call!(
                "--{flag} {name} needs --regularizer {name}=LAMBDA"
            ));
        }
        if has("sparsity") || has("mean-activation") {
            self.sparsity_target.get_or_insert(DEFAULT_SPARSITY_TARGET);
        } else if self.sparsity_target.is_some() {
            return Err(wrong_call!(
                "--sparsity-target needs --regularizer sparsity=LAMBDA or mean-activation=LAMBDA"
            ));
        }
        if self.mean_activation_reach.is_some() && !has("mean-activation") {
            return Err(wrong_call!(
                "--mean-activation-reach needs --regularizer mean-activation=LAMBDA"
            ));
        }
        if self.sampler == SamplerName::Tempering {
            self.temperatures.get_or_insert(DEFAULT_TEMPERATURES);
            if self.dropout > 0.0 || self.gaussian_step == Some(StepName::Mean) {
                return Err(wrong_call!(
                    "--sampler tempering needs true draws from one model, and so neither --dropout nor --gaussian-step mean"
                ));
            }
        } else if self.temperatures.is_some() {
            return Err(wrong_call!("--temperatures needs --sampler tempering"));
        }
        if self.sampler == SamplerName::Cd && self.chains.is_some() {
            return Err(wrong_call!("--chains needs --sampler pcd or tempering"));
        }
        self.check_units()?;
        self.probe().check()?;
        self.threshold = (self.binarize == Binarize::Threshold)
            .then(|| self.threshold.unwrap_or(DEFAULT_THRESHOLD));
        self.preprocessing()
            .iter()
            .try_for_each(|step| step.check())?;
        Ok(self)
    }

    pub(crate) fn probe(&self) -> LinearProbeConfig {
        (self.probe_l2.iter().cloned())
            .fold(LinearProbeConfig::new(), LinearProbeConfig::with_l2_weights)
    }

    /// Whether its preset leaves some settings to the data.
    pub(crate) fn has_rule(&self) -> bool {
        self.preset.rule.is_some()
    }

    /// A penalty's strength, if it was the data that gave it.
    pub(crate) fn derived_strength(&self, penalty: &str) -> Option<f64> {
        self.derived
            .iter()
            .find_map(|each| each.strength_of(penalty))
    }

    /// The same with another [derived](Self::derived_strength) strength of the lasso.
    pub(crate) fn with_lasso(&self, strength: f64) -> Self {
        let (mut settings, strength) = (self.clone(), rounded(strength));
        for penalty in (settings.regularizer.iter_mut()).filter(|penalty| penalty.name() == "lasso")
        {
            *penalty = penalty.with_strength(strength);
        }
        for each in (settings.derived.iter_mut()).filter(|each| each.strength_of("lasso").is_some())
        {
            *each = Derived::penalty("lasso", strength);
        }
        settings
    }

    /// The steps that were asked for. Scaling image bytes is left to the data.
    pub(crate) fn preprocessing(&self) -> Vec<Preprocessing> {
        let divide = self
            .divide_by
            .map(|by| Preprocessing::Divide { by: by as f32 });
        divide
            .into_iter()
            .chain(self.binarize.step(self.threshold))
            .collect()
    }

    /// A config file that repeats the run from any folder.
    pub(crate) fn to_config(&self, backend: Backend) -> Result<String> {
        file::text("train", &self.for_config(backend)?)
    }

    pub(super) fn for_config(&self, backend: Backend) -> Result<Self> {
        Ok(Self {
            backend: Some(backend),
            sources: self.sources.for_config(),
            init: self.init.as_ref().map(std::path::absolute).transpose()?,
            ..self.clone()
        })
    }
}
