//! Merging the layers of settings.

use std::path::Path;

use anyhow::{Context, Result};
use burn_rbm::{
    Groups, Model, ModelFile, Objective, OnDivergence, Preprocessing, Units, VisibleLayer,
};
use toml::Table;

use super::choices::{Binarize, Classifier, SamplerName, StepName, StopOn, VarianceName};
use super::penalty::Penalty;
use super::period::Period;
use super::resolved::DEFAULT_MIN_VARIANCE;
use super::warm_up::Ramp;
use super::widths::Widths;
use super::{Preset, Profile, Settings, TrainFlags, file};
use crate::failure::wrong_call;
use crate::runtime::Runtime;

/// What the user gave, each overriding those before: the config file, then the flags.
#[derive(Clone)]
pub(crate) struct Layers {
    given: Vec<TrainFlags>,
    role: Role,
}

/// What the RBM is trained as.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Alone,
    /// A part of a stack.
    Layer,
}

impl Layers {
    pub(crate) fn new(
        mut flags: TrainFlags,
        config: Option<&Path>,
        runtime: Runtime,
    ) -> Result<Self> {
        (flags.backend, flags.threads) = (runtime.backend, runtime.threads);
        Self::of(vec![file::read(config, parse)?, flags], Role::Alone).of_one_rbm()
    }

    pub(super) fn of_one_rbm(self) -> Result<Self> {
        match self.last(|flags| flags.hidden.as_ref()) {
            Some(Widths(widths)) if widths.len() > 1 => Err(wrong_call!(
                "--hidden takes one number here; `rbm pretrain` trains a stack"
            )),
            _ => Ok(self),
        }
    }

    /// These over the `config` of a run that is resumed.
    pub(crate) fn over(mut self, config: &str) -> Result<Self> {
        self.given.insert(0, parse(config)?);
        Ok(self)
    }

    /// That `config` alone, for the same folder.
    pub(crate) fn only(&self, config: &str) -> Result<Self> {
        let mut flags = parse(config)?;
        flags.out = self.out().map(Path::to_owned);
        Ok(Self::of(vec![flags], self.role))
    }

    pub(crate) fn out(&self) -> Option<&Path> {
        self.last(|flags| flags.out.as_deref())
    }

    pub(super) fn of(given: Vec<TrainFlags>, role: Role) -> Self {
        Self { given, role }
    }

    fn last<'a, T>(&'a self, setting: impl Fn(&'a TrainFlags) -> Option<T>) -> Option<T> {
        self.given.iter().rev().find_map(setting)
    }

    pub(crate) fn runtime(&self) -> Runtime {
        Runtime {
            backend: self.last(|flags| flags.backend),
            threads: self.last(|flags| flags.threads),
        }
    }

    /// Whether the user has named neither this `setting` nor a preset.
    pub(super) fn leaves<T>(&self, setting: impl Fn(&TrainFlags) -> Option<T>) -> bool {
        (self.given.iter()).all(|flags| setting(flags).is_none() && flags.preset.is_none())
    }

    /// A run retries unless the user has given its rate. A preset's is not theirs.
    pub(crate) fn on_divergence(&self) -> OnDivergence {
        match self.last(|flags| flags.learning_rate) {
            Some(_) => OnDivergence::Fail,
            None => OnDivergence::Retry,
        }
    }

    pub(crate) fn init(&self) -> Option<&Path> {
        self.last(|flags| flags.init.as_deref())
    }

    /// The model of `--init`, if there is one, overrides the preset and yields to the user.
    /// The `profile`, once the data has shown it, has a say in the default preset and its settings.
    pub(crate) fn resolve(
        self,
        init: Option<&ModelFile>,
        profile: Option<&Profile>,
    ) -> Result<Settings> {
        let named = self.last(|flags| flags.preset);
        let mut implied = init.map(implied_by).transpose()?.unwrap_or_default();
        let classifier = self.last(|flags| flags.classifier).or(implied.classifier);
        let layer = profile.map(|profile| &profile.layer);
        let chosen = named.unwrap_or(Preset::default_for(classifier, layer, self.role));
        let mut preset = parse(&chosen.text())?;
        preset.preset = Some(chosen);
        if named.is_some() && preset.classifier.is_some() {
            implied.classifier = None;
        } else if named.is_none() && implied.classifier.is_some() {
            // A classifier goes on as it was trained, and so gains no dropout unasked.
            implied.dropout.get_or_insert(0.0);
        }
        let (mut table, mut penalties, mut ramps) = (Table::new(), Vec::new(), Vec::new());
        let (mut periods, mut stop_on) = (Vec::new(), StopOn::None);
        for mut layer in [preset, implied].into_iter().chain(self.given) {
            layer.binarize = Binarize::implied(layer.binarize, layer.threshold)?;
            layer.sources.displace(layer.data.as_ref(), &mut table);
            // A learned variance and a step to the mean each override the other likewise.
            if layer.variance == Some(VarianceName::Learned) {
                layer.gaussian_step.get_or_insert(StepName::Sample);
                layer.min_variance.get_or_insert(DEFAULT_MIN_VARIANCE);
            } else if layer.gaussian_step == Some(StepName::Mean) {
                layer.variance.get_or_insert(VarianceName::Fixed);
            }
            if layer.temperatures.is_some() {
                layer.sampler.get_or_insert(SamplerName::Tempering);
            }
            // A sampler does without the earlier layers' settings that it has no use for.
            table.retain(|key, _| match (key, layer.sampler) {
                ("chains", Some(sampler)) => sampler != SamplerName::Cd,
                ("temperatures", Some(sampler)) => sampler == SamplerName::Tempering,
                _ => true,
            });
            if layer.patience.is_some() && stop_on == StopOn::None {
                layer.stop_on.get_or_insert(StopOn::Likelihood);
            }
            stop_on = layer.stop_on.unwrap_or(stop_on);
            merge(&mut penalties, &mut layer.regularizer, Penalty::name);
            merge(&mut ramps, &mut layer.warm_up, Ramp::name);
            merge(&mut periods, &mut layer.every, Period::name);
            table.extend(file::to_table(&layer)?);
        }
        if !table.contains_key("out") {
            return Err(wrong_call!("name a folder for the run with --out DIR"));
        }
        let unknown = Profile::of_shape(1, VisibleLayer::binary(1));
        let derived = (chosen.rule).map(|rule| rule.apply(&mut table, profile.unwrap_or(&unknown)));
        let mut settings: Settings = file::from_table(table)?;
        settings.derived = derived.unwrap_or_default();
        settings.completed()
    }
}

/// Lays a layer's list over the earlier ones, name by name, and gives the layer the result.
fn merge<T: Copy>(merged: &mut Vec<T>, layer: &mut Vec<T>, name: fn(T) -> &'static str) {
    for &item in layer.iter() {
        // An item keeps its place, since the order of a sum shows in its last bit.
        match merged
            .iter_mut()
            .find(|earlier| name(**earlier) == name(item))
        {
            Some(earlier) => *earlier = item,
            None => merged.push(item),
        }
    }
    layer.clone_from(merged);
}

fn parse(text: &str) -> Result<TrainFlags> {
    file::parse(text, "train")
}

fn implied_by(model: &ModelFile) -> Result<TrainFlags> {
    let (mut flags, rbm) = (
        TrainFlags::default(),
        model.model().rbm().context("--init")?,
    );
    flags.hidden = Some(Widths(model.model().widths()));
    flags.groups = model.groups().map(Groups::layout);
    // Variances that are all alike were not learned.
    let is_fixed = |logs: Vec<f32>| {
        let units = rbm.visible_layer().variables();
        let gaussian = units.filter(|(units, _)| *units == Units::Gaussian);
        let logs = Vec::from_iter(gaussian.map(|(_, span)| logs[span.start]));
        logs.iter().all(|log| *log == logs[0])
    };
    let logs = rbm.log_variance();
    if logs.is_some_and(|logs| logs.try_into_vec_as().is_ok_and(is_fixed)) {
        flags.variance = Some(VarianceName::Fixed);
    }
    // Weights that were trained with dropout are too large to go on without it.
    flags.dropout = Some(1.0 - rbm.keep_rate()).filter(|&rate| rate > 0.0);
    flags.classifier = match (model.model(), model.objective()) {
        (Model::Rbm(_) | Model::Dbn(_), _) => None,
        (_, Some(Objective::Generative)) => Some(Classifier::Generative),
        (_, Some(Objective::Discriminative)) => Some(Classifier::Discriminative),
        _ => Some(Classifier::Hybrid),
    };
    if let Some(Objective::Hybrid(weight)) = model.objective() {
        flags.generative_weight = Some(weight);
    }
    for step in model.preprocessing() {
        match *step {
            Preprocessing::Divide { by } => flags.divide_by = Some(by.into()),
            Preprocessing::Threshold { at } => flags.threshold = Some(at.into()),
            Preprocessing::Sample => flags.binarize = Some(Binarize::Sample),
            _ => {}
        }
    }
    Ok(flags)
}
