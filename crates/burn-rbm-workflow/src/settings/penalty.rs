//! A penalty, and the regularizers that it can name.

use std::str::FromStr;

use burn_rbm::Groups;
use burn_rbm::regularizer::{
    EntropyConfig, GroupSparsityConfig, GroupWeightConfig, L1bConfig, LassoConfig,
    MeanActivationConfig, OrthonormalConfig, Reach, ReconstructionConfig, Regularizer,
    SparsityConfig, TopographicConfig, VarianceConfig, WeightDecayConfig,
};

use crate::declaration::Named;
use crate::declaration::forms::as_text;
use crate::error::{Place, Result, SettingError, Within};

/// What some regularizers take beside their strength.
pub(super) struct Options {
    pub(super) sparsity_target: f64,
    pub(super) reach: Reach,
    pub(super) groups: Option<Groups>,
}

impl Options {
    fn groups(&self) -> Result<Groups> {
        Ok(self.groups.clone().ok_or(SettingError::NoGroups)?)
    }
}

type Entry = (
    &'static str,
    fn(f64, &Options) -> Result<Box<dyn Regularizer>>,
);

const REGULARIZERS: &[Entry] = &[
    ("entropy", |strength, _| {
        Ok(Box::new(EntropyConfig::new(strength).init()?))
    }),
    ("group-sparsity", |strength, options| {
        Ok(Box::new(
            GroupSparsityConfig::new(strength, options.groups()?).init()?,
        ))
    }),
    ("group-weight", |strength, options| {
        Ok(Box::new(
            GroupWeightConfig::new(strength, options.groups()?).init()?,
        ))
    }),
    ("l1b", |strength, _| {
        Ok(Box::new(L1bConfig::new(strength).init()?))
    }),
    ("lasso", |strength, _| {
        Ok(Box::new(LassoConfig::new(strength).init()?))
    }),
    ("mean-activation", |strength, options| {
        let config = MeanActivationConfig::new(strength).with_target(options.sparsity_target);
        Ok(Box::new(config.with_reach(options.reach).init()?))
    }),
    ("orthonormal", |strength, _| {
        Ok(Box::new(OrthonormalConfig::new(strength).init()?))
    }),
    ("reconstruction", |strength, _| {
        Ok(Box::new(ReconstructionConfig::new(strength).init()?))
    }),
    ("sparsity", |strength, options| {
        let config = SparsityConfig::new(strength).with_target(options.sparsity_target);
        Ok(Box::new(config.init()?))
    }),
    ("topographic", |strength, options| {
        Ok(Box::new(
            TopographicConfig::new(strength, options.groups()?).init()?,
        ))
    }),
    ("variance", |strength, _| {
        Ok(Box::new(VarianceConfig::new(strength).init()?))
    }),
    ("weight-decay", |strength, _| {
        Ok(Box::new(WeightDecayConfig::new(strength).init()?))
    }),
];

fn find(name: &str) -> Result<&'static Entry, SettingError> {
    let found = REGULARIZERS.iter().find(|(known, _)| *known == name.trim());
    found.ok_or_else(|| SettingError::UnknownRegularizer {
        name: name.to_owned(),
        known: REGULARIZERS.iter().map(|(name, _)| *name).collect(),
    })
}

pub(super) fn known_name(name: &str) -> Result<&'static str, SettingError> {
    Ok(find(name)?.0)
}

/// A regularizer and its strength. As text it is `NAME=LAMBDA`.
#[derive(Clone, Copy, Debug, derive_more::Display)]
#[display("{}={strength:?}", entry.0)]
pub struct Penalty {
    entry: &'static Entry,
    strength: f64,
}

impl Penalty {
    /// A `strength` of 0 turns off a preset's penalty of that `name`.
    pub fn new(name: &str, strength: f64) -> Result<Self, SettingError> {
        let entry = find(name)?;
        Ok(Self { entry, strength })
    }

    pub(super) fn with_strength(self, strength: f64) -> Self {
        Self { strength, ..self }
    }

    pub(super) fn is_on(self) -> bool {
        self.strength != 0.0
    }

    /// `None` if the strength is zero.
    pub(super) fn init(self, options: &Options) -> Result<Option<Box<dyn Regularizer>>> {
        self.is_on()
            .then(|| (self.entry.1)(self.strength, options))
            .transpose()
            .within(Place::Regularizer(self.entry.0))
    }
}

impl Named for Penalty {
    fn name(&self) -> &str {
        self.entry.0
    }
}

as_text!(Penalty);

impl FromStr for Penalty {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let malformed = || SettingError::malformed(text, "NAME=LAMBDA, such as entropy=1e-4");
        let (name, strength) = text.split_once('=').ok_or_else(malformed)?;
        Ok(Self {
            entry: find(name)?,
            strength: strength.trim().parse().map_err(|_| malformed())?,
        })
    }
}
