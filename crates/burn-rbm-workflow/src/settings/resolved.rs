//! From what a user gives to settings that leave nothing open.
//!
//! The preset is chosen once the columns have their types, which makes a [`Draft`]. That is enough
//! for the first model. The preset's rule then gives what depends on the prepared data.

use std::path::PathBuf;

use burn_rbm::family::Relatives;
use burn_rbm::{GaussianStep, ModelFile, Objective, Sampler, VisibleLayer};
use burn_rbm_data::sequences::is_fasta;

use super::choices::{Binarize, Classifier, StopOn};
use super::layers::implied_by;
use super::preset::{FAMILY, Role, Rule};
use super::rules::{Draft, Profile, fill, rounded};
use super::{Preset, Settings};
use crate::declaration::Named;
use crate::error::{Result, SettingError};
use crate::observer::Derived;

/// Settings that are complete, and do not contradict each other.
#[derive(Clone)]
pub(crate) struct Resolved {
    pub(crate) settings: Settings,
    /// Those of them that followed from the data.
    pub(crate) derived: Vec<Derived>,
    rule: Option<Rule>,
}

impl Settings {
    /// What a run would take, as far as that is known without its data. It refuses whatever
    /// [`train`](crate::train) would before reading any file.
    pub fn preview(&self) -> Result<Self> {
        if self.ratings() {
            return Err(SettingError::RatingsAsTable.into());
        }
        let Resolved { settings, .. } = self.without_data(None, Role::Alone)?;
        // The first model may bring the groups that a penalty needs.
        if settings.init.is_none() {
            settings.check_trainer()?;
        }
        Ok(settings)
    }

    /// The penalties that these settings or their preset turn on, without those that the data adds.
    pub fn named_penalties(&self) -> Result<Vec<String>> {
        let resolved = self.without_data(None, Role::Alone)?;
        Ok(resolved.named_penalties().map(str::to_owned).collect())
    }

    /// A dry run on data of one binary value, which finds contradictions before any is read.
    pub(crate) fn without_data(&self, init: Option<&ModelFile>, role: Role) -> Result<Resolved> {
        let profile = Profile::of_shape(1, VisibleLayer::binary(1));
        let resolve = |settings: &Self| settings.draft(init, &profile, role)?.resolve(&profile);
        match resolve(self) {
            // The settings may build on the preset of an alignment, such as on its chains.
            Err(_) if role == Role::Alone && self.preset.is_none() && self.names_alignment() => {
                resolve(&self.clone().with_preset(FAMILY))
            }
            resolved => resolved,
        }
    }

    /// Whether the data's name is like `family.fasta` or `family.a2m.gz`.
    fn names_alignment(&self) -> bool {
        let name = PathBuf::from(self.data().to_string());
        is_fasta(&name) || is_fasta(&name.with_extension(""))
    }

    /// The model of `init`, if there is one, overrides the preset and yields to the user.
    pub(crate) fn draft(
        &self,
        init: Option<&ModelFile>,
        profile: &Profile,
        role: Role,
    ) -> Result<Draft> {
        if role == Role::Alone && self.conv.is_some() {
            return Err(SettingError::ConvolutionAlone.into());
        }
        if let Some(widths) = self.hidden.as_ref().filter(|widths| widths.0.len() != 1) {
            let widths = widths.0.clone();
            return Err(SettingError::NotOneWidth { widths }.into());
        }
        let mut implied = init.map(implied_by).transpose()?.unwrap_or_default();
        let classifier = self.classifier.or(implied.classifier);
        let hidden = self.hidden_units.unwrap_or(implied.hidden_units());
        let named = self
            .preset
            .unwrap_or(Preset::default_for(classifier, profile, hidden, role));
        let preset = named.suited_to(&profile.layer, hidden);
        let base = Self::from_toml(&preset.text())?.with_preset(named);
        if self.preset.is_some() && base.classifier.is_some() {
            implied.classifier = None;
        } else if self.preset.is_none() && implied.classifier.is_some() {
            // A classifier goes on as it was trained, and so gains no dropout unasked.
            implied.dropout.get_or_insert(0.0);
        }
        let mut settings = base.overlay(implied)?.overlay(self.clone())?;
        if matches!(preset.rule, Some(Rule::Generative | Rule::Gaussian)) {
            settings.sampler.get_or_insert(Sampler::Pcd);
        }
        let needs_validation = settings.stops_early().then_some("stop_on");
        settings
            .sources
            .complete(&settings.data(), needs_validation)?;

        let mut draft = Draft {
            settings,
            derived: Vec::new(),
            rule: preset.rule,
        };
        draft.fill_model(profile);
        Ok(draft)
    }

    /// Whether the user has named no preset, and has not `given` some setting either.
    pub(super) fn leaves_open<T>(&self, given: Option<T>) -> bool {
        self.preset.is_none() && given.is_none()
    }

    pub(super) fn has_penalty(&self, name: &str) -> bool {
        self.regularizer
            .iter()
            .any(|penalty| penalty.name() == name)
    }

    fn aims_at_activity(&self) -> bool {
        self.has_penalty("sparsity") || self.has_penalty("mean-activation")
    }

    /// States the defaults that only some other setting makes relevant.
    fn state_dependents(&mut self) {
        if self.stops_early() {
            self.patience = Some(self.patience());
        }
        if self.classifier() == Classifier::Hybrid {
            self.generative_weight = Some(self.generative_weight());
        }
        if self.aims_at_activity() {
            self.sparsity_target = Some(self.sparsity_target());
        }
        if self.sampler() == Sampler::Tempering {
            self.temperatures = Some(self.temperatures());
        }
        if self.binarize() == Binarize::Threshold {
            self.threshold = Some(self.threshold());
        }
    }

    fn check(&self) -> Result<()> {
        if self.stop_on() == StopOn::Error && self.classifier() == Classifier::None {
            return Err(SettingError::ErrorWithoutClassifier.into());
        }
        if self.identity.is_some() && self.sources.row_weights.is_some() {
            return Err(SettingError::IdentityAndWeights.into());
        }
        Relatives::check(self.identity())?;
        self.objective().map(Objective::check).transpose()?;
        self.check_penalties()?;
        self.check_sampler()?;
        self.check_units()?;
        self.probe().check()?;
        Ok(self
            .preprocessing()
            .iter()
            .try_for_each(|step| step.check())?)
    }

    fn check_penalties(&self) -> Result<(), SettingError> {
        let ramps = self.warm_up.iter().map(|ramp| ("warm_up", ramp.name()));
        let periods = self.every.iter().map(|period| ("every", period.name()));
        if let Some((setting, name)) = ramps
            .chain(periods)
            .find(|(_, name)| !self.has_penalty(name))
        {
            let name = name.to_owned();
            return Err(SettingError::MissingRegularizer { setting, name });
        }
        if self.sparsity_target.is_some() && !self.aims_at_activity() {
            return Err(SettingError::IdleSparsityTarget);
        }
        if self.mean_activation_reach.is_some() && !self.has_penalty("mean-activation") {
            return Err(SettingError::IdleReach);
        }
        Ok(())
    }

    fn check_sampler(&self) -> Result<(), SettingError> {
        let is_inexact = self.dropout() > 0.0 || self.gaussian_step() == GaussianStep::Mean;
        match self.sampler() {
            Sampler::Tempering | Sampler::Trajectory if is_inexact => {
                Err(SettingError::InexactTempering)
            }
            Sampler::Tempering => Ok(()),
            _ if self.temperatures.is_some() => Err(SettingError::IdleTemperatures),
            Sampler::Cd if self.chains.is_some() => Err(SettingError::IdleChains),
            _ => Ok(()),
        }
    }
}

impl Draft {
    /// Whether its preset leaves some settings to the data.
    pub(crate) fn has_rule(&self) -> bool {
        self.rule.is_some()
    }

    /// Fills in the rest, and refuses contradictions.
    pub(crate) fn resolve(mut self, profile: &Profile) -> Result<Resolved> {
        self.fill_training(profile);
        if profile.is_family && self.settings.sources.row_weights.is_none() {
            self.settings.identity = Some(self.settings.identity());
        }
        self.settings.state_dependents();
        self.settings.check()?;
        Ok(Resolved {
            settings: self.settings,
            derived: self.derived,
            rule: self.rule,
        })
    }
}

impl Resolved {
    /// A penalty's strength, if it was the data that gave it.
    pub(crate) fn derived_strength(&self, penalty: &str) -> Option<f64> {
        self.derived
            .iter()
            .find(|each| is_strength(each, penalty))?
            .value
            .as_float()
    }

    /// The same with another [derived](Self::derived_strength) strength of the lasso.
    pub(crate) fn with_lasso(mut self, strength: f64) -> Self {
        let strength = rounded(strength);
        for penalty in &mut self.settings.regularizer {
            if penalty.name() == "lasso" {
                *penalty = penalty.with_strength(strength);
            }
        }
        for each in self
            .derived
            .iter_mut()
            .filter(|each| is_strength(each, "lasso"))
        {
            each.value = strength.into();
        }
        self
    }

    /// Whether its preset models the data with persistent chains, and the `given` settings leave their kind open.
    pub(crate) fn may_take_trajectory(&self, given: &Settings) -> bool {
        let is_open =
            given.sampler.is_none() && given.temperatures.is_none() && given.groups.is_none();
        let is_sound = self
            .settings
            .clone()
            .with_sampler(Sampler::Trajectory)
            .check_sampler()
            .is_ok();
        matches!(self.rule, Some(Rule::Generative | Rule::Gaussian)) && is_open && is_sound
    }

    /// Whether the user has asked for a model to draw samples from.
    pub(crate) fn is_generative(&self) -> bool {
        self.settings
            .preset
            .is_some_and(|preset| preset.rule == Some(Rule::Generative))
    }

    /// The same with trajectory tempering, and enough chains to tell the clusters' shares.
    pub(crate) fn with_trajectory(self) -> Self {
        let mut draft = Draft {
            settings: self.settings,
            derived: self.derived,
            rule: self.rule,
        };
        draft
            .settings
            .sampler
            .take_if(|sampler| *sampler != Sampler::Trajectory);
        fill!(draft.sampler = Sampler::Trajectory);
        fill!(draft.chains = 100);
        Self {
            settings: draft.settings,
            derived: draft.derived,
            ..self
        }
    }

    /// Counts the type of the hidden units among what followed from the data.
    pub(crate) fn with_derived_hidden_units(mut self) -> Self {
        let derived = toml::Value::try_from(self.settings.hidden_units()).map(|value| Derived {
            setting: "hidden_units",
            item: None,
            value,
        });
        self.derived.splice(..0, derived);
        self
    }

    /// The penalties that are on and did not follow from the data.
    pub(crate) fn named_penalties(&self) -> impl Iterator<Item = &str> {
        let on = self
            .settings
            .regularizer
            .iter()
            .filter(|penalty| penalty.is_on());
        on.map(Named::name)
            .filter(|name| self.derived_strength(name).is_none())
    }
}

fn is_strength(derived: &Derived, penalty: &str) -> bool {
    derived.setting == "regularizer" && derived.item == Some(penalty)
}
