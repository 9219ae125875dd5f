//! Laying settings over others: a preset, a first model, a config file, and what is given last.

use std::path::Path;

use burn_rbm::{
    GaussianStep, Groups, Model, ModelFile, Objective, Preprocessing, Sampler, Units, VarianceMode,
};

use super::choices::{Binarize, Classifier, HiddenUnits, StopOn};
use super::file::{self, state_defaults};
use super::{Settings, Widths};
use crate::declaration::Slot;
use crate::error::{Place, Result, SettingError, Within};

impl Settings {
    /// Reads a config file, such as a run's `config.toml`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        file::read(path.as_ref(), Self::from_toml)
    }

    /// Parses the text of one.
    pub fn from_toml(text: &str) -> Result<Self> {
        file::parse(text, "train")
    }

    /// Takes its keys and values.
    pub fn from_table(table: toml::Table) -> Result<Self> {
        file::require_known::<Self>(&table, "train")?;
        table.try_into().map_err(|error| {
            let problem = error.message().to_owned();
            SettingError::Value { problem }.into()
        })
    }

    /// These settings, with `upper`'s in their place. Penalties are replaced name by name. What `upper`
    /// makes void is dropped, such as the labels of other data.
    pub fn overlay(self, upper: Self) -> Result<Self> {
        let mut lower = self.with_implications()?;
        let mut upper = upper.with_implications()?;
        lower
            .sources
            .yield_to(&upper.sources, [&lower.data, &upper.data]);
        if upper.sources.row_weights.is_some() {
            lower.identity = None;
        }
        if upper.sampler == Some(Sampler::Cd) {
            lower.chains = None;
        }
        if upper
            .sampler
            .is_some_and(|sampler| sampler != Sampler::Tempering)
        {
            lower.temperatures = None;
        }
        if upper
            .binarize
            .is_some_and(|binarize| binarize != Binarize::Threshold)
        {
            lower.threshold = None;
        }
        if upper.patience.is_some() && lower.stop_on == Some(StopOn::None) {
            upper.stop_on.get_or_insert(StopOn::Likelihood);
        }
        lower.lay(upper);
        Ok(lower)
    }

    /// With the settings that go without saying, so that these too override lower ones.
    fn with_implications(mut self) -> Result<Self> {
        self.binarize = Binarize::implied(self.binarize, self.threshold)?;
        if self.variance == Some(VarianceMode::Learned) {
            self.gaussian_step.get_or_insert(GaussianStep::Sample);
            self.min_variance = Some(self.min_variance());
        } else if self.gaussian_step == Some(GaussianStep::Mean) {
            self.variance.get_or_insert(VarianceMode::Fixed);
        }
        if self.temperatures.is_some() {
            self.sampler.get_or_insert(Sampler::Tempering);
        }
        Ok(self)
    }

    /// A config file that repeats a run with these resolved settings, from any folder.
    pub(crate) fn to_config(&self) -> Result<String> {
        file::text("train", &self.clone().for_config()?)
    }

    pub(super) fn for_config(mut self) -> Result<Self> {
        // A later release's presets and defaults must not change the run.
        state_defaults!(self: seed, backend, no_probe, binarize, visible, classifier, hidden_units);
        state_defaults!(self: max_norm, dropout, dropconnect, averaging, centered);
        let data = self.data();
        Ok(Self {
            data: Some(data.absolute()),
            sources: self.sources.for_config(&data),
            init: file::absolute(self.init)?,
            out: None,
            threads: None,
            ..self
        })
    }
}

/// The settings that go on as this `model` was trained.
pub(super) fn implied_by(model: &ModelFile) -> Result<Settings> {
    let rbm = model.model().rbm().within(Place::Setting("init"))?;
    let mut settings = Settings::default().with_hidden(Widths(model.model().widths()));
    settings.hidden_units = HiddenUnits::of(rbm.hidden_units());
    settings.groups = model.groups().map(Groups::layout);
    // Variances that are all alike were not learned.
    let is_fixed = |logs: Vec<f32>| {
        let units = rbm.visible_layer().variables();
        let gaussian = units.filter(|(units, _)| *units == Units::Gaussian);
        let logs = Vec::from_iter(gaussian.map(|(_, span)| logs[span.start]));
        logs.iter().all(|log| *log == logs[0])
    };
    let logs = rbm.log_variance();
    if logs.is_some_and(|logs| logs.try_into_vec_as().is_ok_and(is_fixed)) {
        settings.variance = Some(VarianceMode::Fixed);
    }
    // Weights that were trained with dropout are too large to go on without it.
    settings.dropout = Some(1.0 - rbm.keep_rate()).filter(|&rate| rate > 0.0);
    settings.classifier = match (model.model(), model.objective()) {
        (Model::Rbm(_) | Model::Dbn(_), _) => None,
        (_, Some(Objective::Generative)) => Some(Classifier::Generative),
        (_, Some(Objective::Discriminative)) => Some(Classifier::Discriminative),
        _ => Some(Classifier::Hybrid),
    };
    if let Some(Objective::Hybrid(weight)) = model.objective() {
        settings.generative_weight = Some(weight);
    }
    for step in model.preprocessing() {
        match *step {
            Preprocessing::Divide { by } => settings.divide_by = Some(by.into()),
            Preprocessing::Threshold { at } => settings.threshold = Some(at.into()),
            Preprocessing::Sample => settings.binarize = Some(Binarize::Sample),
            _ => {}
        }
    }
    Ok(settings)
}
