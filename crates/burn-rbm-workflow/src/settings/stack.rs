//! The settings of a stack: those of one RBM, once for each layer.

use std::collections::BTreeMap;
use std::path::Path;

use burn_rbm::VisibleLayer;
use serde::Serialize;
use toml::Table;

use super::{Binarize, Profile, Role, Settings, Visible, Widths, file};
use crate::data::Input;
use crate::declaration::{Group, Scope};
use crate::error::{Place, Result, SettingError, Within};

/// On little data a default preset runs for more epochs, to make this many steps.
const FEWEST_STEPS: usize = 2000;

/// The settings of [`pretrain`](crate::pretrain). Plain [`Settings`] convert to them, and their
/// `hidden` gives the layers' sizes.
#[derive(Clone, Debug, Default)]
pub struct StackSettings {
    /// Each overrides those before it.
    given: Vec<Given>,
}

#[derive(Clone, Debug)]
struct Given {
    /// The number of the one layer that they are for, from 1.
    layer: Option<usize>,
    settings: Settings,
}

impl From<Settings> for StackSettings {
    fn from(settings: Settings) -> Self {
        Self {
            given: vec![Given {
                layer: None,
                settings,
            }],
        }
    }
}

impl StackSettings {
    /// Reads a config file, in which a table such as `[layer.2]` holds one layer's own settings.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        file::read(path.as_ref(), Self::from_toml)
    }

    /// Parses the text of one.
    pub fn from_toml(text: &str) -> Result<Self> {
        let parse = |text: &str| file::parse::<Settings>(text, "pretrain");
        // A file without tables of layers keeps its lines' numbers in messages.
        let mut table: Table = text.parse().unwrap_or_default();
        let Some(layers) = table.remove("layer") else {
            return Ok(parse(text)?.into());
        };
        let layers: BTreeMap<String, Table> = layers
            .try_into()
            .map_err(|_| SettingError::LayerWithoutTable)?;
        let mut stack = Self::from(parse(&table.to_string())?);
        for (name, table) in layers {
            let Ok(number) = name.parse() else {
                return Err(SettingError::LayerName { name }.into());
            };
            let settings = parse(&table.to_string()).within(Place::LayerTable(name))?;
            stack = stack.with_layer(number, settings);
        }
        Ok(stack)
    }

    /// Adds `settings` for one layer alone. Its `number` counts from 1.
    pub fn with_layer(mut self, number: usize, settings: Settings) -> Self {
        let layer = Some(number);
        self.given.push(Given { layer, settings });
        self
    }

    /// These settings, with `upper`'s in their place.
    pub fn overlay(mut self, upper: Self) -> Self {
        self.given.extend(upper.given);
        self
    }

    /// The settings that are given for all layers.
    pub fn shared(&self) -> Result<Settings> {
        let mut shared = self.given.iter().filter(|given| given.layer.is_none());
        shared.try_fold(Settings::default(), |lower, upper| {
            lower.overlay(upper.settings.clone())
        })
    }

    /// The names of the [`Settings`] that a stack has no use for.
    pub fn unused() -> Vec<&'static str> {
        Settings::names_in(Scope::Alone)
    }

    /// These over the settings of the `past` run that they resume.
    pub(crate) fn resuming(self, mut past: Self) -> Result<Self> {
        // Fewer layers are for the comparison of the settings to refuse.
        let depth = past.clone().overlay(self.clone()).widths()?.len();
        past.given
            .retain(|given| given.layer.is_none_or(|number| number <= depth));
        Ok(past.overlay(self))
    }

    /// Checks what is given, and merges it for each layer.
    pub(crate) fn into_layers(self) -> Result<Layers> {
        let widths = self.widths()?;
        if widths.is_empty() {
            return Err(SettingError::NoWidths.into());
        }
        for Given { layer, settings } in &self.given {
            match *layer {
                Some(number) => {
                    check_own(settings, number, widths.len()).within(Place::Layer(number))?
                }
                None => check_used(settings)?,
            }
        }
        let layers = widths
            .iter()
            .enumerate()
            .map(|(index, &width)| in_layer(index, self.merged(index, width)));
        Ok(Layers(layers.collect::<Result<_>>()?))
    }

    /// The filters or the hidden units of each layer.
    fn widths(&self) -> Result<Vec<usize>> {
        let shared = self.shared()?;
        let filters = shared.convolutions().iter().map(|layer| layer.filters);
        Ok(filters
            .chain(shared.hidden.iter().flat_map(|widths| widths.0.clone()))
            .collect())
    }

    fn merged(&self, index: usize, width: usize) -> Result<Settings> {
        let reaches = |scope| index == 0 || !matches!(scope, Scope::Lowest | Scope::Columns);
        let mut merged = Settings::default();
        for Given { layer, settings } in &self.given {
            match *layer {
                None => merged = merged.overlay(settings.clone().within(reaches))?,
                Some(number) if number == index + 1 => merged = merged.overlay(settings.clone())?,
                Some(_) => {}
            }
        }
        Ok(merged.with_hidden(width))
    }
}

/// What the user has given for each layer, from the lowest up.
pub(crate) struct Layers(pub(crate) Vec<Settings>);

impl Layers {
    /// Each layer's complete settings. Without the `train`ing data it is a dry run, which finds
    /// contradictions before any is read.
    pub(crate) fn resolve(&self, train: Option<&Input>) -> Result<Vec<Settings>> {
        let layers = (0..self.0.len()).map(|index| in_layer(index, self.resolve_one(index, train)));
        let mut layers = layers.collect::<Result<Vec<_>>>()?;
        // The rows that any layer stops on are held out from all.
        layers[0].sources.holdout = layers.iter().find_map(|layer| layer.sources.holdout);
        Ok(layers)
    }

    fn resolve_one(&self, index: usize, train: Option<&Input>) -> Result<Settings> {
        let given = &self.0[index];
        let rows = train.map_or(1, Input::epoch_rows);
        let profile = match (index, train) {
            (0, Some(train)) => Profile::of(train, train.layer()),
            (0, None) => Profile::of_shape(rows, VisibleLayer::binary(1)),
            _ => Profile::of_shape(
                rows,
                self.upper_units(index, self.0[index - 1].hidden_count()),
            ),
        };
        let role = match index < given.convolutions().len() {
            true => given.check_for_convolution().map(|()| Role::Convolution)?,
            false => Role::Layer,
        };
        let mut settings = given
            .draft(None, &profile, role)?
            .resolve(&profile)?
            .settings;
        if settings.objective().is_some() {
            return Err(SettingError::ClassifierInStack.into());
        }
        settings.no_probe = Some(true);
        settings.seed = Some(settings.seed().wrapping_add(index as u64));
        settings.check_trainer()?;
        if train.is_some() && given.leaves_open(given.epochs) {
            let batches = rows.div_ceil(settings.batch_size()).max(1);
            settings.epochs = Some(settings.epochs().max(FEWEST_STEPS.div_ceil(batches)));
        }
        Ok(settings)
    }

    /// For each layer, whether it is left to its inputs to say if its gradient is centered.
    pub(crate) fn open_centering(&self) -> impl Iterator<Item = bool> {
        self.0.iter().map(|given| given.leaves_open(given.centered))
    }

    /// The visible units of a layer above the lowest, which has this `width`.
    pub(crate) fn upper_units(&self, index: usize, width: usize) -> VisibleLayer {
        match self.upper_kind(index) {
            Visible::Gaussian => VisibleLayer::gaussian(width),
            _ => VisibleLayer::binary(width),
        }
    }

    fn upper_kind(&self, index: usize) -> Visible {
        match self.0[index].visible() {
            Visible::Auto if self.0[index - 1].has_real_hidden_units() => Visible::Gaussian,
            Visible::Auto => Visible::Bernoulli,
            given => given,
        }
    }

    /// A config file that repeats a run with these `resolved` layers, from any folder.
    pub(crate) fn to_config(&self, resolved: &[Settings]) -> Result<String> {
        #[derive(Serialize)]
        struct Config {
            #[serde(flatten)]
            shared: Settings,
            layer: BTreeMap<String, Settings>,
        }

        let dense = &resolved[resolved[0].convolutions().len()..];
        let mut shared = resolved[0]
            .clone()
            .for_config()?
            .within(|scope| scope == Scope::Run);
        shared.hidden =
            (!dense.is_empty()).then(|| Widths(dense.iter().map(Settings::hidden_count).collect()));
        let mut layer = BTreeMap::new();
        for (index, settings) in resolved.iter().enumerate() {
            let mut own = settings.clone().for_config()?.within(|scope| match scope {
                Scope::Layer | Scope::Lowest => true,
                Scope::Columns => index == 0,
                Scope::Run | Scope::Alone => false,
            });
            if index > 0 {
                own.visible = Some(self.upper_kind(index));
                own.binarize
                    .take_if(|binarize| *binarize == Binarize::Threshold);
            }
            layer.insert((index + 1).to_string(), own);
        }
        file::text("pretrain", &Config { shared, layer })
    }
}

/// An error in the lowest layer may be one of the whole run, and so names no layer.
fn in_layer<T>(index: usize, outcome: Result<T>) -> Result<T> {
    match index {
        0 => outcome,
        _ => outcome.within(Place::Layer(index + 1)),
    }
}

fn check_used(settings: &Settings) -> Result<(), SettingError> {
    match settings.first_given_in(Scope::Alone) {
        Some(setting) => Err(SettingError::NotForStacks { setting }),
        None => Ok(()),
    }
}

fn check_own(settings: &Settings, number: usize, depth: usize) -> Result<(), SettingError> {
    if !(1..=depth).contains(&number) {
        return Err(SettingError::NoSuchLayer { depth });
    }
    if let Some(setting) = settings.first_given_in(Scope::Run) {
        return Err(SettingError::NotForOneLayer { setting });
    }
    check_used(settings)?;
    if number == 1 {
        return Ok(());
    }
    let kinds = [Visible::Auto, Visible::Bernoulli, Visible::Gaussian];
    if !kinds.contains(&settings.visible()) || settings.binarize() == Binarize::Threshold {
        return Err(SettingError::UpperUnits);
    }
    match settings.first_given_in(Scope::Columns) {
        Some(setting) => Err(SettingError::NotForUpperLayers { setting }),
        None => Ok(()),
    }
}
