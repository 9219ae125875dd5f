//! The settings that say what the model's units are.

use anyhow::Result;
use burn_rbm::{GaussianStep, Groups, RbmConfig, Units, VarianceMode, VisibleLayer};
use burn_rbm_data::Categorical;

use super::Settings;
use super::choices::{StepName, VarianceName, Visible};
use crate::data::Typing;
use crate::failure::wrong_call;

impl Settings {
    pub(super) fn check_units(&self) -> Result<()> {
        let names_others = !(self.gaussian.is_empty() && self.bernoulli.is_empty());
        if self.visible == Visible::Categorical && names_others {
            return Err(wrong_call!(
                "--visible categorical leaves no column for --gaussian or --bernoulli; name the categorical ones with --categorical"
            ));
        }
        if (self.variance, self.gaussian_step)
            == (Some(VarianceName::Learned), Some(StepName::Mean))
        {
            return Err(wrong_call!(
                "--variance learned needs --gaussian-step sample"
            ));
        }
        self.groups().map(drop)
    }

    pub(crate) fn categorical(&self) -> Categorical {
        match self.visible {
            Visible::Categorical => Categorical::All,
            Visible::Bernoulli if self.categorical.is_empty() => Categorical::None,
            Visible::Bernoulli => Categorical::Columns(self.categorical.clone()),
            Visible::Auto | Visible::Gaussian => Categorical::Inferred(self.categorical.clone()),
        }
    }

    pub(crate) fn typing(&self) -> Typing<'_> {
        Typing {
            rest: match self.visible {
                Visible::Auto => None,
                Visible::Bernoulli => Some(Units::Bernoulli),
                Visible::Gaussian => Some(Units::Gaussian),
                Visible::Categorical => Some(Units::Categorical),
            },
            named: [
                (Units::Gaussian, "--gaussian", &self.gaussian),
                (Units::Bernoulli, "--bernoulli", &self.bernoulli),
            ],
            categorical: self.categorical(),
            steps: self.preprocessing(),
        }
    }

    pub(crate) fn groups(&self) -> Result<Option<Groups>> {
        let groups = self.groups.map(|layout| Groups::new(layout, self.hidden));
        Ok(groups.transpose()?)
    }

    pub(crate) fn model(&self, layer: VisibleLayer) -> RbmConfig {
        RbmConfig::for_layer(layer, self.hidden)
            .with_hidden_bias(self.hidden_bias.unwrap_or(0.0))
            .with_variance(self.initial_variance.unwrap_or(1.0))
            .with_seed(self.init_seed.unwrap_or(self.seed))
    }

    pub(super) fn variance(&self) -> VarianceMode {
        match self.variance {
            Some(VarianceName::Learned) => VarianceMode::Learned,
            Some(VarianceName::Fixed) | None => VarianceMode::Fixed,
        }
    }

    pub(super) fn gaussian_step(&self) -> GaussianStep {
        match self.gaussian_step {
            Some(StepName::Mean) => GaussianStep::Mean,
            Some(StepName::Sample) | None => GaussianStep::Sample,
        }
    }

    /// A line for each setting that has no units in `layer` to act on.
    pub(crate) fn idle_on(&self, layer: &VisibleLayer) -> impl Iterator<Item = &'static str> {
        let for_gaussians = self.variance.is_some()
            || self.gaussian_step.is_some()
            || self.initial_variance.is_some();
        let for_binary = !self.preprocessing().is_empty() && layer.has(Units::Gaussian);
        [
            (for_gaussians && !layer.has(Units::Gaussian))
                .then_some("no column is Gaussian, so the settings for Gaussian units have no effect; --visible gaussian makes them so"),
            (for_binary && !layer.has(Units::Bernoulli))
                .then_some("--binarize and --divide-by have no effect on Gaussian units, which are standardized"),
        ]
        .into_iter()
        .flatten()
    }
}
