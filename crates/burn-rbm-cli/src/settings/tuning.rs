//! The settings of `rbm finetune`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use burn_rbm::{
    Activation, EarlyStopping, Examples, FineTuner, FineTunerConfig, Measure, ModelFile,
    OnDivergence,
};
use serde::{Deserialize, Serialize};
use toml::Table;

use super::choices::{ActivationName, ScheduleName};
use super::{Sources, TuningFlags, file};
use crate::data::{Input, Task};
use crate::failure::wrong_call;
use crate::memory::require_room_to_train;
use crate::runtime::{BackendName, Runtime};

const FEWEST_EPOCHS: usize = 30;
/// On little data there are more epochs, to make this many steps.
const FEWEST_STEPS: usize = 1500;
/// A run that has not converged gets more epochs, up to so many steps or so many times the first.
/// A network with few weights gets more of these steps, within the work of `MOST_WORK` products.
const MOST_STEPS: [usize; 2] = [60_000, 250_000];
const MOST_WORK: f64 = 2e11;
const MOST_GROWTH: usize = 4;
/// On little data the batches are smaller too, but no smaller than this number of them.
const FEWEST_BATCHES: usize = 10;
const LARGEST_BATCH: usize = 100;

/// [`TuningFlags`] describes each field. Written out, it is a run's `config.toml`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Tuning {
    #[serde(skip_serializing)]
    pub(crate) out: PathBuf,
    pub(crate) model: PathBuf,
    #[serde(flatten)]
    pub(crate) sources: Sources,
    pub(crate) task: Option<Task>,

    #[serde(default)]
    pub(crate) autoencoder: bool,
    #[serde(default)]
    pub(crate) from_scratch: bool,
    activation: Option<ActivationName>,
    code_activation: Option<ActivationName>,
    pub(crate) depth: Option<usize>,
    #[serde(default)]
    freeze: usize,

    /// Without it, the run goes on until it has converged.
    epochs: Option<usize>,
    #[serde(skip)]
    steps_an_epoch: Option<usize>,
    /// The products in a step.
    #[serde(skip)]
    work: usize,
    batch_size: Option<usize>,
    pub(crate) learning_rate: Option<f64>,
    /// A run retries if the user left its rate open.
    #[serde(skip)]
    pub(crate) on_divergence: Option<OnDivergence>,
    schedule: ScheduleName,
    momentum: f64,
    dropout: Option<f64>,
    input_dropout: Option<f64>,
    #[serde(default)]
    weight_decay: f64,
    #[serde(default)]
    max_norm: f64,
    patience: Option<usize>,
    #[serde(default)]
    pub(crate) seed: u64,
    backend: Option<BackendName>,
    #[serde(skip_serializing)]
    threads: Option<usize>,
}

/// What the user gave, each overriding those before: the config file, then the flags.
pub(crate) struct TuningLayers(Vec<TuningFlags>);

impl TuningLayers {
    pub(crate) fn new(
        mut flags: TuningFlags,
        config: Option<&Path>,
        runtime: Runtime,
    ) -> Result<Self> {
        (flags.backend, flags.threads) = (runtime.backend, runtime.threads);
        Ok(Self(vec![file::read(config, parse)?, flags]))
    }

    /// These over the `config` of a run that is resumed.
    pub(crate) fn over(mut self, config: &str) -> Result<Self> {
        self.0.insert(0, parse(config)?);
        Ok(self)
    }

    /// That `config` alone, for the same folder.
    pub(crate) fn only(&self, config: &str) -> Result<Self> {
        let mut flags = parse(config)?;
        flags.out = self.out().map(Path::to_owned);
        Ok(Self(vec![flags]))
    }

    pub(crate) fn out(&self) -> Option<&Path> {
        self.0.iter().rev().find_map(|flags| flags.out.as_deref())
    }

    /// A run retries unless the user has given its rate.
    pub(crate) fn on_divergence(&self) -> OnDivergence {
        match self.0.iter().find_map(|flags| flags.learning_rate) {
            Some(_) => OnDivergence::Fail,
            None => OnDivergence::Retry,
        }
    }

    pub(crate) fn resolve(&self) -> Result<Tuning> {
        let mut table: Table = toml::toml! {
            schedule = "linear"
            momentum = 0.9
        };
        for layer in &self.0 {
            layer.sources.displace(layer.data.as_ref(), &mut table);
            table.extend(file::to_table(layer)?);
        }
        if !["model", "data", "out"]
            .iter()
            .all(|key| table.contains_key(*key))
        {
            return Err(wrong_call!("the call is rbm finetune MODEL DATA --out DIR"));
        }
        let mut settings: Tuning = file::from_table(table)?;
        (settings.sources).complete(settings.patience.map(|_| "--patience"))?;
        if settings.code_activation.is_some() && !settings.autoencoder {
            return Err(wrong_call!("--code-activation needs --autoencoder"));
        }
        // A wrong setting is refused before the data is read.
        drop(settings.tuner()?);
        Ok(settings)
    }
}

fn parse(text: &str) -> Result<TuningFlags> {
    file::parse(text, "finetune")
}

impl Tuning {
    pub(crate) fn runtime(&self) -> Runtime {
        let (backend, threads) = (self.backend, self.threads);
        Runtime { backend, threads }
    }

    pub(crate) fn activation(&self) -> Option<Activation> {
        self.activation.map(Activation::from)
    }

    pub(crate) fn code_activation(&self) -> Option<Activation> {
        self.code_activation.map(Activation::from)
    }

    pub(crate) fn measure(&self) -> Measure {
        match self.autoencoder {
            true => Measure::SquaredError,
            false => Measure::ClassError,
        }
    }

    /// Those that the run starts out with.
    pub(crate) fn epochs(&self) -> usize {
        let for_steps = self
            .steps_an_epoch
            .map(|steps| FEWEST_STEPS.div_ceil(steps));
        (self.epochs).unwrap_or(for_steps.unwrap_or(0).max(FEWEST_EPOCHS))
    }

    fn most_epochs(&self) -> Option<usize> {
        let steps = self.steps_an_epoch.filter(|_| self.epochs.is_none())?;
        let most_steps =
            ((MOST_WORK / self.work as f64) as usize).clamp(MOST_STEPS[0], MOST_STEPS[1]);
        Some((most_steps / steps).max(MOST_GROWTH * self.epochs()))
    }

    /// Fills in the defaults that follow from the network in `file` and its `train`ing data.
    pub(crate) fn fit_to(&mut self, file: &ModelFile, train: &Input) -> Result<()> {
        let (freeze, depth) = (self.freeze, file.model().widths().len());
        if freeze > depth {
            return Err(wrong_call!(
                "--freeze {freeze} is more than the model's {depth} hidden layers"
            ));
        }
        let rows = train.dims()[0];
        let batch_size = *self
            .batch_size
            .get_or_insert((rows / FEWEST_BATCHES).clamp(FEWEST_BATCHES, LARGEST_BATCH));
        self.steps_an_epoch = Some(rows.div_ceil(batch_size).max(1));
        let widths = [file.model().dims()[0]].into_iter();
        let widths = Vec::from_iter(widths.chain(file.model().widths()));
        let layers = Vec::from_iter(widths.array_windows().copied());
        require_room_to_train(&layers, batch_size.min(rows))?;
        let weights: usize = layers.iter().map(|[below, above]| below * above).sum();
        self.work = weights.saturating_mul(batch_size);
        self.learning_rate = Some(self.config().learning_rate_for(file.model(), train)?);
        let dropout = if self.autoencoder { 0.0 } else { 0.2 };
        self.dropout.get_or_insert(dropout);
        // A picture can spare some pixels, where a table may have one column that tells all.
        (self.input_dropout).get_or_insert(file.image_shape().map_or(0.0, |_| dropout));
        Ok(())
    }

    pub(crate) fn tuner<'a>(&self) -> Result<FineTuner<'a>> {
        Ok(self.config().init()?)
    }

    fn config(&self) -> FineTunerConfig {
        FineTunerConfig::new()
            .with_epochs(self.epochs())
            .with_most_epochs(self.most_epochs())
            .with_batch_size(self.batch_size.unwrap_or(LARGEST_BATCH))
            .with_learning_rate(self.learning_rate)
            .with_on_divergence(self.on_divergence)
            .with_schedule(self.schedule.into())
            .with_momentum(self.momentum)
            .with_frozen(self.freeze)
            .with_dropout(self.dropout.unwrap_or_default())
            .with_input_dropout(self.input_dropout.unwrap_or_default())
            .with_weight_decay(self.weight_decay)
            .with_max_norm(Some(self.max_norm).filter(|&limit| limit != 0.0))
            .with_early_stopping(self.patience.map(EarlyStopping::new))
            .with_seed(self.seed)
    }

    /// A config file that repeats the run from any folder.
    pub(crate) fn to_config(&self) -> Result<String> {
        let copy = Self {
            model: std::path::absolute(&self.model)?,
            sources: self.sources.for_config(),
            ..self.clone()
        };
        let mut table = file::to_table(&copy)?;
        table.insert(
            "backend".to_owned(),
            self.runtime().backend().to_string().into(),
        );
        file::text("finetune", &table)
    }
}
