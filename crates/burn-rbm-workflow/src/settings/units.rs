//! The settings that say what the model's units are.

use burn_rbm::{GaussianStep, Groups, Preprocessing, RbmConfig, Units, VarianceMode, VisibleLayer};
use burn_rbm_data::Categorical;

use super::preset::Rule;
use super::{HiddenUnits, Settings, Visible};
use crate::data::{ORDINAL, Typing};
use crate::error::{Result, SettingError};
use crate::observer::{Observer, Warning};

impl Settings {
    pub(super) fn check_units(&self) -> Result<()> {
        let named = self.typing().named;
        let names_others = named.iter().any(|(_, _, names)| !names.is_empty());
        if self.visible() == Visible::Categorical && names_others {
            return Err(SettingError::AllCategorical.into());
        }
        if self.variance() == VarianceMode::Learned && self.gaussian_step() == GaussianStep::Mean {
            return Err(SettingError::VarianceOfMeans.into());
        }
        self.groups().map(drop)
    }

    /// The columns that the reader is to take as levels.
    pub(crate) fn categorical(&self) -> Categorical {
        let named = names(&self.categorical).to_vec();
        match self.visible() {
            Visible::Categorical => Categorical::All,
            Visible::Bernoulli if named.is_empty() => Categorical::None,
            Visible::Bernoulli => Categorical::Columns(named),
            _ => Categorical::Inferred(named),
        }
    }

    pub(crate) fn typing(&self) -> Typing<'_> {
        Typing {
            rest: match self.visible() {
                Visible::Auto => None,
                Visible::Bernoulli => Some(Units::Bernoulli),
                Visible::Gaussian => Some(Units::Gaussian),
                Visible::Categorical => Some(Units::Categorical),
                Visible::Ordinal => Some(ORDINAL),
                Visible::Count => Some(Units::Count),
            },
            named: [
                (Units::Gaussian, "gaussian", names(&self.gaussian)),
                (Units::Bernoulli, "bernoulli", names(&self.bernoulli)),
                (ORDINAL, "ordinal", names(&self.ordinal)),
                (Units::Count, "count", names(&self.count)),
            ],
            // Count units need a bounded layer above them, and are always drawn.
            counts: match self.has_real_hidden_units() || self.gaussian_step() == GaussianStep::Mean
            {
                true => Units::Gaussian,
                false => Units::Count,
            },
            categorical: self.categorical(),
            steps: self.preprocessing(),
        }
    }

    /// The steps that were asked for. Scaling image bytes is left to the data.
    pub(crate) fn preprocessing(&self) -> Vec<Preprocessing> {
        let divide = self
            .divide_by
            .map(|by| Preprocessing::Divide { by: by as f32 });
        let binarize = self.binarize().step(self.threshold);
        divide.into_iter().chain(binarize).collect()
    }

    pub(crate) fn groups(&self) -> Result<Option<Groups>> {
        let groups = self
            .groups
            .map(|layout| Groups::new(layout, self.hidden_count()));
        Ok(groups.transpose()?)
    }

    pub(crate) fn model(&self, layer: VisibleLayer) -> RbmConfig {
        RbmConfig::for_layer(layer, self.hidden_count())
            .with_hidden_units(Some(self.hidden_units().into()))
            .with_hidden_bias(self.hidden_bias())
            .with_variance(self.initial_variance())
            .with_seed(self.init_seed.unwrap_or(self.seed()))
    }

    pub(super) fn has_real_hidden_units(&self) -> bool {
        self.hidden_units() != HiddenUnits::Bernoulli
    }

    /// Whether these settings of a user's ask for a good model of the data, and say nothing that was
    /// meant for binary hidden units.
    pub(crate) fn leaves_hidden_units_open(&self) -> bool {
        let is_generative = self.preset.and_then(|preset| preset.rule) == Some(Rule::Generative);
        let of_model = [
            self.hidden_units.is_some(),
            self.hidden.is_some(),
            self.hidden_bias.is_some(),
            self.init.is_some(),
            self.groups.is_some(),
            self.classifier.is_some(),
        ];
        let of_training = [
            self.sampler.is_some(),
            self.chains.is_some(),
            self.temperatures.is_some(),
            self.gaussian_step.is_some(),
            self.learning_rate.is_some(),
            self.dropout.is_some(),
            !self.regularizer.is_empty(),
            !self.warm_up.is_empty(),
            !self.every.is_empty(),
        ];
        is_generative && !of_model.contains(&true) && !of_training.contains(&true)
    }

    /// Warns of each setting that has no units in `layer` to act on.
    pub(crate) fn warn_if_idle_on(&self, layer: &VisibleLayer, observer: &dyn Observer) {
        let for_gaussians = self.variance.is_some()
            || self.gaussian_step.is_some()
            || self.initial_variance.is_some();
        if for_gaussians && !layer.has(Units::Gaussian) {
            observer.warn(Warning::IdleGaussianSettings);
        }
        let for_binary = !self.preprocessing().is_empty();
        if for_binary && !layer.has_only_probabilities() && !layer.has(Units::Bernoulli) {
            observer.warn(Warning::IdlePreprocessing);
        }
    }
}

fn names(columns: &Option<Vec<String>>) -> &[String] {
    columns.as_deref().unwrap_or_default()
}
