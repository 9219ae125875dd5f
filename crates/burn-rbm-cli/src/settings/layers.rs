//! Merging the layers of settings.

use std::path::Path;

use anyhow::{Context, Result};
use burn_rbm::{Groups, Model, ModelFile, Objective, Preprocessing, Units, VisibleLayer};
use toml::Table;

use super::choices::{Binarize, Classifier, StepName, StopOn, VarianceName};
use super::penalty::Penalty;
use super::period::Period;
use super::resolved::DEFAULT_MIN_VARIANCE;
use super::warm_up::Ramp;
use super::{Preset, Settings, TrainFlags};
use crate::data::TableFlags;
use crate::failure::wrong_call;
use crate::runtime::Runtime;

/// What the user gave: the config file, then the flags.
#[derive(Clone)]
pub(crate) struct Layers {
    file: TrainFlags,
    flags: TrainFlags,
}

impl Layers {
    pub(crate) fn new(
        mut flags: TrainFlags,
        config: Option<&Path>,
        runtime: Runtime,
    ) -> Result<Self> {
        (flags.backend, flags.threads) = (runtime.backend, runtime.threads);
        let read = |path: &Path| {
            let text = std::fs::read_to_string(path)
                .with_context(|| format!("cannot read {}", path.display()))?;
            parse(&text).with_context(|| path.display().to_string())
        };
        Ok(Self {
            file: config.map(read).transpose()?.unwrap_or_default(),
            flags,
        })
    }

    pub(crate) fn runtime(&self) -> Runtime {
        let Self { file, flags } = self;
        Runtime {
            backend: flags.backend.or(file.backend),
            threads: flags.threads.or(file.threads),
        }
    }

    pub(crate) fn init(&self) -> Option<&Path> {
        self.flags.init.as_deref().or(self.file.init.as_deref())
    }

    /// The model of `--init`, if there is one, overrides the preset and yields to the user.
    /// The `layer`, once the data has shown it, has a say in the default preset.
    pub(crate) fn resolve(
        mut self,
        init: Option<&ModelFile>,
        layer: Option<&VisibleLayer>,
    ) -> Result<Settings> {
        let named = self.flags.preset.or(self.file.preset);
        let mut implied = init.map(implied_by).unwrap_or_default();
        let classifier = self
            .flags
            .classifier
            .or(self.file.classifier)
            .or(implied.classifier);
        let preset = parse(
            &self
                .flags
                .preset
                .insert(named.unwrap_or(Preset::default_for(classifier, layer)))
                .text(),
        )?;
        if named.is_some() && preset.classifier.is_some() {
            implied.classifier = None;
        } else if named.is_none() && implied.classifier.is_some() {
            // A classifier goes on as it was trained, and so gains no dropout unasked.
            implied.dropout.get_or_insert(0.0);
        }
        let (mut table, mut penalties, mut ramps) = (Table::new(), Vec::new(), Vec::new());
        let (mut periods, mut stop_on) = (Vec::new(), StopOn::None);
        for mut layer in [preset, implied, self.file, self.flags] {
            layer.binarize = Binarize::implied(layer.binarize, layer.threshold)?;
            // Either way of getting validation data overrides the other in an earlier layer.
            if layer.valid.is_some() || layer.holdout.is_some() {
                table.retain(|key, _| !["valid", "holdout"].contains(&key));
            }
            // A learned variance and a step to the mean each override the other likewise.
            if layer.variance == Some(VarianceName::Learned) {
                layer.gaussian_step.get_or_insert(StepName::Sample);
                layer.min_variance.get_or_insert(DEFAULT_MIN_VARIANCE);
            } else if layer.gaussian_step == Some(StepName::Mean) {
                layer.variance.get_or_insert(VarianceName::Fixed);
            }
            if layer.patience.is_some() && stop_on == StopOn::None {
                layer.stop_on.get_or_insert(StopOn::Likelihood);
            }
            stop_on = layer.stop_on.unwrap_or(stop_on);
            merge(&mut penalties, &mut layer.regularizer, Penalty::name);
            merge(&mut ramps, &mut layer.warm_up, Ramp::name);
            merge(&mut periods, &mut layer.every, Period::name);
            table.extend(
                Table::try_from(layer)
                    .map_err(|error| wrong_call!("a setting cannot be stored: {error}"))?,
            );
        }
        if !table.contains_key("out") {
            return Err(wrong_call!("name a folder for the run with --out DIR"));
        }
        table
            .try_into::<Settings>()
            .map_err(|error| wrong_call!("{}", error.message()))?
            .completed()
    }
}

/// Lays a layer's list over the earlier ones, name by name, and gives the layer the result.
fn merge<T: Copy>(merged: &mut Vec<T>, layer: &mut Vec<T>, name: fn(T) -> &'static str) {
    for &item in layer.iter() {
        merged.retain(|&earlier| name(earlier) != name(item));
        merged.push(item);
    }
    layer.clone_from(merged);
}

fn parse(text: &str) -> Result<TrainFlags> {
    let located = |error: toml::de::Error| {
        let before = error
            .span()
            .and_then(|span| text.get(..span.start))
            .unwrap_or_default();
        wrong_call!(
            "line {}: {}",
            before.matches('\n').count() + 1,
            error.message()
        )
    };
    let table: Table = toml::from_str(text).map_err(located)?;
    // An error inside a flattened struct has no position, so that part is tried alone first.
    toml::from_str::<TableFlags>(text).map_err(located)?;
    // serde cannot refuse unknown keys beside a flattened struct; a key that is lost on the way
    // through the struct is one.
    let flags: TrainFlags = toml::from_str(text).map_err(located)?;
    let known = Table::try_from(&flags)?;
    match table.keys().find(|key| !known.contains_key(*key)) {
        Some(key) => Err(wrong_call!(
            "unknown key {key:?}; the keys are the flags of `rbm train`, such as batch-size"
        )),
        None => Ok(flags),
    }
}

fn implied_by(model: &ModelFile) -> TrainFlags {
    let mut flags = TrainFlags::default();
    flags.hidden = Some(model.model().dims()[1]);
    flags.groups = model.groups().map(Groups::layout);
    // Variances that are all alike were not learned.
    let is_fixed = |logs: Vec<f32>| {
        let units = model.model().rbm().visible_layer().variables();
        let gaussian = units.filter(|(units, _)| *units == Units::Gaussian);
        let logs = Vec::from_iter(gaussian.map(|(_, span)| logs[span.start]));
        logs.iter().all(|log| *log == logs[0])
    };
    let logs = model.model().rbm().log_variance();
    if logs.is_some_and(|logs| logs.try_into_vec_as().is_ok_and(is_fixed)) {
        flags.variance = Some(VarianceName::Fixed);
    }
    // Weights that were trained with dropout are too large to go on without it.
    flags.dropout = Some(1.0 - model.model().rbm().keep_rate()).filter(|&rate| rate > 0.0);
    flags.classifier = match (model.model(), model.objective()) {
        (Model::Rbm(_), _) => None,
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
    flags
}
