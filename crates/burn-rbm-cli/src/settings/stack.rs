//! The settings of `rbm pretrain`: those of `rbm train`, once for each layer.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use burn_rbm::{Backend, Examples, OnDivergence, VisibleLayer};
use toml::{Table, Value};

use super::choices::{Binarize, Visible};
use super::layers::Role;
use super::widths::Widths;
use super::{LayerSetting, Layers, Profile, Settings, TrainFlags, file};
use crate::data::Input;
use crate::failure::wrong_call;
use crate::runtime::Runtime;

/// On little data a default preset runs for more epochs, to make this many steps.
const FEWEST_STEPS: usize = 2000;

/// The keys that no layer can have to itself.
#[rustfmt::skip]
const WHOLE_RUN: &[&str] = &[
    "data", "out", "valid", "test", "labels", "valid-labels", "test-labels", "rows", "holdout",
    "label-column", "unlabelled", "id-column", "ignore-columns", "header", "encoding", "transpose",
    "index-base", "pixels", "hidden", "seed", "backend", "threads",
];

/// The keys that speak of the data's columns.
const COLUMNS: &[&str] = &[
    "categorical",
    "gaussian",
    "bernoulli",
    "divide-by",
    "threshold",
];

/// The keys that are the lowest layer's, unless a `--layer` sets them.
const LOWEST: &[&str] = &["visible", "binarize"];

/// The flags of `rbm train` that a stack has no use for.
pub(crate) const UNUSED_BY_STACKS: [&str; 7] = [
    "task",
    "init",
    "init-seed",
    "classifier",
    "generative-weight",
    "no-probe",
    "probe-l2",
];

/// What a config file or the command line says: of every layer, and of some.
#[derive(Default)]
struct Given {
    all: TrainFlags,
    own: Vec<LayerSetting>,
}

pub(crate) struct Stack {
    /// Any run that is resumed, then the file, then the flags.
    given: Vec<Given>,
    /// There are none until a layer of settings names them.
    widths: Vec<usize>,
}

impl Stack {
    pub(crate) fn new(
        mut flags: TrainFlags,
        own: Vec<LayerSetting>,
        config: Option<&Path>,
        runtime: Runtime,
    ) -> Result<Self> {
        (flags.backend, flags.threads) = (runtime.backend, runtime.threads);
        Ok(Self::of(vec![
            file::read(config, parse)?,
            Given { all: flags, own },
        ]))
    }

    fn of(given: Vec<Given>) -> Self {
        let widths = given
            .iter()
            .rev()
            .find_map(|given| given.all.hidden.clone());
        let widths = widths.map(|Widths(widths)| widths).unwrap_or_default();
        Self { given, widths }
    }

    /// These over the `config` of a run that is resumed.
    pub(crate) fn over(mut self, config: &str) -> Result<Self> {
        let mut past = parse(config)?;
        // Fewer layers are for the comparison of the settings to refuse.
        past.own
            .retain(|own| self.widths.is_empty() || own.number <= self.widths.len());
        self.given.insert(0, past);
        Ok(Self::of(self.given))
    }

    /// That `config` alone, for the same folder.
    pub(crate) fn only(&self, config: &str) -> Result<Self> {
        let mut past = parse(config)?;
        past.all.out = self.out().map(Path::to_owned);
        Ok(Self::of(vec![past]))
    }

    pub(crate) fn out(&self) -> Option<&Path> {
        self.given
            .iter()
            .rev()
            .find_map(|given| given.all.out.as_deref())
    }

    fn check(&self) -> Result<()> {
        if self.widths.is_empty() {
            return Err(wrong_call!(
                "name the layers' sizes, as in --hidden 500,500,2000"
            ));
        }
        for Given { all, own } in &self.given {
            refuse(all, &UNUSED_BY_STACKS, "is not for `rbm pretrain`")?;
            for LayerSetting { number, flags } in own {
                check_own(*number, flags, self.widths.len())
                    .with_context(|| format!("layer {number}"))?;
            }
        }
        Ok(())
    }

    pub(crate) fn runtime(&self) -> Runtime {
        Layers::of(
            self.given.iter().map(|given| given.all.clone()).collect(),
            Role::Layer,
        )
        .runtime()
    }

    /// Each layer's settings. Some defaults wait for the `train`ing data to be read.
    pub(crate) fn resolve(&self, train: Option<&Input>) -> Result<Vec<Settings>> {
        self.check()?;
        let resolve = |index: usize| {
            let profile = match index {
                0 => train.map(|train| Profile::of(train, train.layer())),
                _ => Some(Profile::of_shape(
                    train.map_or(1, |train| train.dims()[0]),
                    self.upper_units(index),
                )),
            };
            let layers = self.layers(index)?;
            let leaves_epochs = layers.leaves(|flags| flags.epochs);
            let mut settings = layers.resolve(None, profile.as_ref())?;
            if settings.objective().is_some() {
                return Err(wrong_call!(
                    "its preset trains a classifier; `rbm finetune` does that for a stack"
                ));
            }
            (settings.no_probe, settings.seed) = (true, settings.seed + index as u64);
            drop(settings.trainer(1)?);
            if let Some(train) = train.filter(|_| leaves_epochs) {
                let batches = train.dims()[0].div_ceil(settings.batch_size).max(1);
                settings.epochs = settings.epochs.max(FEWEST_STEPS.div_ceil(batches));
            }
            Ok(settings)
        };
        let layers = (0..self.widths.len()).map(|index| match index {
            0 => resolve(index),
            _ => resolve(index).with_context(|| format!("layer {}", index + 1)),
        });
        let mut layers = layers.collect::<Result<Vec<_>>>()?;
        // The rows that any layer stops on are held out from all.
        layers[0].sources.holdout = layers.iter().find_map(|layer| layer.sources.holdout);
        Ok(layers)
    }

    /// Whether it is left to a layer's inputs to say if its gradient is centered.
    pub(crate) fn leaves_centering(&self, index: usize) -> Result<bool> {
        Ok(self.layers(index)?.leaves(|flags| flags.centered))
    }

    pub(crate) fn on_divergence(&self, index: usize) -> Result<OnDivergence> {
        Ok(self.layers(index)?.on_divergence())
    }

    /// The visible units of a layer above the lowest.
    pub(crate) fn upper_units(&self, index: usize) -> VisibleLayer {
        let own = self.given.iter().flat_map(|given| &given.own);
        let own = own.filter(|own| own.number == index + 1);
        match own.rev().find_map(|own| own.flags.visible) {
            Some(Visible::Gaussian) => VisibleLayer::gaussian(self.widths[index - 1]),
            _ => VisibleLayer::binary(self.widths[index - 1]),
        }
    }

    fn layers(&self, index: usize) -> Result<Layers> {
        let mut layers = Vec::new();
        for Given { all, own } in &self.given {
            let mut table = file::to_table(all)?;
            table.retain(|key, _| index == 0 || !COLUMNS.contains(&key) && !LOWEST.contains(&key));
            table.insert("hidden".to_owned(), Value::try_from(self.widths[index])?);
            layers.push(file::from_table(table)?);
            let own = own.iter().filter(|own| own.number == index + 1);
            layers.extend(own.map(|own| TrainFlags::clone(&own.flags)));
        }
        Ok(Layers::of(layers, Role::Layer))
    }

    /// A config file that repeats the run from any folder.
    pub(crate) fn to_config(&self, layers: &[Settings], backend: Backend) -> Result<String> {
        let mut whole = file::to_table(&layers[0].for_config(backend)?)?;
        whole.retain(|key, _| WHOLE_RUN.contains(&key));
        whole.insert("hidden".to_owned(), Value::try_from(&self.widths)?);
        let mut tables = Table::new();
        for (index, layer) in layers.iter().enumerate() {
            let mut table = file::to_table(layer)?;
            table.retain(|key, _| !WHOLE_RUN.contains(&key) && !UNUSED_BY_STACKS.contains(&key));
            if index > 0 {
                table.retain(|key, _| !COLUMNS.contains(&key));
                let is_binary =
                    self.upper_units(index) == VisibleLayer::binary(self.widths[index - 1]);
                let visible = if is_binary {
                    Visible::Bernoulli
                } else {
                    Visible::Gaussian
                };
                table.insert("visible".to_owned(), Value::try_from(visible)?);
                if layer.binarize == Binarize::Threshold {
                    table.remove("binarize");
                }
            }
            tables.insert((index + 1).to_string(), table.into());
        }
        whole.insert("layer".to_owned(), tables.into());
        file::text("pretrain", &whole)
    }
}

fn parse(text: &str) -> Result<Given> {
    // A file without tables of layers keeps its lines' numbers in messages.
    let mut table: Table = text.parse().unwrap_or_default();
    let Some(own) = table.remove("layer") else {
        let (all, own) = (file::parse(text, "pretrain")?, Vec::new());
        return Ok(Given { all, own });
    };
    let own: BTreeMap<String, Table> = (own.try_into())
        .map_err(|_| wrong_call!("a layer's settings go in a table such as [layer.2]"))?;
    let own = own.into_iter().map(|(name, table)| {
        let number = (name.parse())
            .map_err(|_| wrong_call!("[layer.{name}] must name a layer by its number"))?;
        let flags = file::parse(&table.to_string(), "pretrain")
            .with_context(|| format!("[layer.{name}]"))?;
        Ok(LayerSetting { number, flags })
    });
    Ok(Given {
        all: file::parse(&table.to_string(), "pretrain")?,
        own: own.collect::<Result<_>>()?,
    })
}

fn check_own(number: usize, flags: &TrainFlags, depth: usize) -> Result<()> {
    if !(1..=depth).contains(&number) {
        return Err(wrong_call!(
            "there is no such layer; they are numbered from 1 to {depth}"
        ));
    }
    refuse(flags, WHOLE_RUN, "is for the whole run, not for one layer")?;
    refuse(flags, &UNUSED_BY_STACKS, "is not for `rbm pretrain`")?;
    if number == 1 {
        return Ok(());
    }
    if flags.visible == Some(Visible::Categorical) || flags.binarize == Some(Binarize::Threshold) {
        return Err(wrong_call!(
            "it takes probabilities, so its units are bernoulli or gaussian, and it has no threshold"
        ));
    }
    refuse(
        flags,
        COLUMNS,
        "is for the data's columns, which only layer 1 sees",
    )
}

fn refuse(flags: &TrainFlags, keys: &[&str], why: &str) -> Result<()> {
    let table = file::to_table(flags)?;
    match keys.iter().find(|&&key| table.contains_key(key)) {
        Some(key) => Err(wrong_call!("--{key} {why}")),
        None => Ok(()),
    }
}
