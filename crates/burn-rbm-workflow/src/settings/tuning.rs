//! From the settings of fine-tuning to the fine-tuner.

use std::path::Path;

use burn_rbm::{ClassWeight, EarlyStopping, FineTuner, FineTunerConfig, ModelFile, OnDivergence};

use super::TuningSettings;
use super::file::{self, state_defaults};
use crate::data::{Data, Input};
use crate::declaration::Slot;
use crate::error::{Result, SettingError};
use crate::memory::require_room_to_train;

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
const SIDES_A_SHIFT: usize = 14;

impl TuningSettings {
    /// Reads a config file, such as a run's `config.toml`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        file::read(path.as_ref(), Self::from_toml)
    }

    /// Parses the text of one.
    pub fn from_toml(text: &str) -> Result<Self> {
        file::parse(text, "finetune")
    }

    /// These settings, with `upper`'s in their place. What `upper` makes void is dropped, such as the
    /// labels of other data.
    pub fn overlay(mut self, upper: Self) -> Self {
        self.sources
            .yield_to(&upper.sources, [&self.data, &upper.data]);
        self.lay(upper);
        self
    }
}

/// Settings of fine-tuning that have been checked.
pub(crate) struct Tuning {
    pub(crate) settings: TuningSettings,
    pub(crate) data: Data,
    /// It is known once the data is read.
    step: Option<Step>,
}

#[derive(Clone, Copy)]
struct Step {
    per_epoch: usize,
    products: usize,
}

impl Tuning {
    /// Refuses a wrong setting before the data is read.
    pub(crate) fn new(mut settings: TuningSettings) -> Result<Self> {
        let data = settings.data.clone().ok_or(SettingError::NoData)?;
        let needs_validation = settings.patience.map(|_| "patience");
        settings.sources.complete(&data, needs_validation)?;
        if settings.code_activation.is_some() && !settings.autoencoder() {
            return Err(SettingError::IdleCodeActivation.into());
        }
        let tuning = Self {
            settings,
            data,
            step: None,
        };
        drop(tuning.tuner(OnDivergence::Fail)?);
        Ok(tuning)
    }

    /// Those that the run starts out with.
    pub(crate) fn epochs(&self) -> usize {
        let for_steps = self
            .step
            .map_or(0, |step| FEWEST_STEPS.div_ceil(step.per_epoch));
        self.settings.epochs.unwrap_or(for_steps.max(FEWEST_EPOCHS))
    }

    /// Unless the epochs are given, the run goes on until it has converged.
    fn most_epochs(&self) -> Option<usize> {
        let step = self.step.filter(|_| self.settings.epochs.is_none())?;
        let affordable = (MOST_WORK / step.products as f64) as usize;
        let most_steps = affordable.clamp(MOST_STEPS[0], MOST_STEPS[1]);
        Some((most_steps / step.per_epoch).max(MOST_GROWTH * self.epochs()))
    }

    /// Fills in the defaults that follow from the network in `file` and its `train`ing data.
    pub(crate) fn fit_to(&mut self, file: &ModelFile, train: &Input) -> Result<()> {
        let model = file.model();
        let freeze = self.settings.freeze();
        let depth = model.widths().len();
        if freeze > depth {
            return Err(SettingError::FreezeTooDeep { freeze, depth }.into());
        }
        let rows = train.epoch_rows();
        let suited = (rows / FEWEST_BATCHES).clamp(FEWEST_BATCHES, LARGEST_BATCH);
        let batch_size = *self.settings.batch_size.get_or_insert(suited);
        let sizes = [vec![model.dims()[0]], model.widths()].concat();
        let mut layers = Vec::from_iter(sizes.array_windows().copied());
        let mut weights: usize = layers.iter().map(|[below, above]| below * above).sum();
        for (layer, window) in layers.iter_mut().zip(model.windows()) {
            let filters = layer[1] / window.output(1).values();
            weights = weights - layer[0] * layer[1] + window.widest_row(filters) * filters;
            *layer = [window.widest_row(filters), 1];
        }
        require_room_to_train(&layers, batch_size.min(rows))?;
        self.step = Some(Step {
            per_epoch: rows.div_ceil(batch_size).max(1),
            products: weights.saturating_mul(batch_size),
        });
        self.settings.learning_rate = Some(self.config().learning_rate_for(model, train)?);
        if self.settings.class_weight() != ClassWeight::None && model.classes().is_none() {
            let reason = model.targets().map_or("not used", |_| "a quantity");
            return Err(SettingError::IdleClassWeight { reason }.into());
        }
        let dropout = model.classes().map_or(0.0, |_| 0.2);
        self.settings.dropout.get_or_insert(dropout);
        // A picture can spare some pixels, where a table may have one column that tells all.
        let input_dropout = file
            .image_shape()
            .filter(|_| model.windows().is_empty())
            .map_or(0.0, |_| dropout);
        self.settings.input_dropout.get_or_insert(input_dropout);
        // A class seldom depends on a few pixels' move, where a quantity may well be a position.
        if let Some((window, _)) = model.windows().first().zip(model.classes()) {
            let side = window.input().height.min(window.input().width);
            self.settings.shift.get_or_insert(side / SIDES_A_SHIFT);
        }
        Ok(())
    }

    pub(crate) fn tuner<'a>(&self, on_divergence: OnDivergence) -> Result<FineTuner<'a>> {
        Ok(self
            .config()
            .with_on_divergence(Some(on_divergence))
            .init()?)
    }

    fn config(&self) -> FineTunerConfig {
        let settings = &self.settings;
        FineTunerConfig::new()
            .with_epochs(self.epochs())
            .with_most_epochs(self.most_epochs())
            .with_batch_size(settings.batch_size.unwrap_or(LARGEST_BATCH))
            .with_learning_rate(settings.learning_rate)
            .with_schedule(settings.schedule())
            .with_momentum(settings.momentum())
            .with_class_weight(settings.class_weight)
            .with_shift(settings.shift)
            .with_frozen(settings.freeze())
            .with_dropout(settings.dropout.unwrap_or_default())
            .with_input_dropout(settings.input_dropout.unwrap_or_default())
            .with_weight_decay(settings.weight_decay())
            .with_max_norm(Some(settings.max_norm()).filter(|&limit| limit != 0.0))
            .with_early_stopping(settings.patience.map(EarlyStopping::new))
            .with_seed(settings.seed())
    }

    /// A config file that repeats the run from any folder.
    pub(crate) fn to_config(&self) -> Result<String> {
        let mut settings = self.settings.clone();
        // A later release's defaults must not change the run.
        state_defaults!(settings: seed, backend, autoencoder, from_scratch, freeze);
        state_defaults!(settings: schedule, momentum, weight_decay, max_norm);
        let settings = TuningSettings {
            model: file::absolute(settings.model)?,
            data: Some(self.data.absolute()),
            sources: settings.sources.for_config(&self.data),
            out: None,
            no_probe: None,
            threads: None,
            ..settings
        };
        file::text("finetune", &settings)
    }
}
