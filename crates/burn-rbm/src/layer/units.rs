//! The names of the unit types.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::bernoulli::Bernoulli;
use super::categorical::Categorical;
use super::count::Count;
use super::gaussian::Real;
use super::rectified::{Drelu, Relu};
use super::variable::Variable;
use super::{CustomUnits, UnitType};
use crate::{Error, Side};

/// A type of unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Units {
    /// Zero or one. A value between the two counts as the probability of a one.
    Bernoulli,
    /// A group with a unit for each level of one variable, of which exactly one is on. Values that
    /// sum to 1 count as the levels' probabilities. A hidden layer of these is one group.
    Categorical,
    /// A real number, which is normal given the other layer.
    Gaussian,
    /// A whole number from 0 to this one, such as a rating. It is binomial given the other layer.
    Ordinal(u16),
    /// A whole number from 0 up, which is Poisson given the other layer. That layer must be bounded.
    Count,
    /// A real number from 0 up: a normal one, cut off below 0.
    Relu,
    /// A real number with a rectified half on either side of 0. Training finds its form, which may be
    /// normal, sparse or two-peaked.
    Drelu,
    /// A type of your own. burn's records hold such a model. A [`ModelFile`](crate::ModelFile) does not,
    /// and a config that has one cannot be loaded again.
    #[serde(skip_deserializing)]
    Custom(CustomUnits),
}

impl Units {
    /// Units with these `formulas`. A constant such as `&Binomial(5)` lives long enough, and so does
    /// the result of `Box::leak`.
    pub fn custom(formulas: &'static dyn UnitType) -> Self {
        Self::Custom(CustomUnits(formulas))
    }

    pub(crate) fn variable(&self) -> &dyn Variable {
        match self {
            Self::Bernoulli => &Bernoulli,
            Self::Categorical => &Categorical,
            Self::Gaussian | Self::Drelu => &Real,
            Self::Ordinal(highest) => highest,
            Self::Count => &Count,
            Self::Relu => &Relu,
            Self::Custom(units) => units,
        }
    }

    /// Whether a unit's mean is the probability that it is on.
    pub fn has_probabilities(self) -> bool {
        self.variable().has_probabilities()
    }

    /// The first value of each parameter that such a unit has beside its bias.
    pub(crate) fn initial_shape(self) -> Vec<f32> {
        match self {
            Self::Gaussian => vec![0.0],
            Self::Relu => Relu.initial_shape(),
            Self::Drelu => Drelu.initial_shape(),
            Self::Custom(units) => units.0.initial_shape(),
            _ => Vec::new(),
        }
    }

    /// The error of some `work` that has no formula for these units.
    pub(crate) fn refused_by(self, work: &'static str, side: Side) -> Error {
        let units = self.to_string();
        Error::UnitType { work, units, side }
    }
}

impl fmt::Display for Units {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bernoulli => formatter.write_str("binary"),
            Self::Categorical => formatter.write_str("categorical"),
            Self::Gaussian => formatter.write_str("Gaussian"),
            Self::Ordinal(highest) => write!(formatter, "ordinal (0 to {highest})"),
            Self::Count => formatter.write_str("count"),
            Self::Relu => formatter.write_str("relu"),
            Self::Drelu => formatter.write_str("drelu"),
            Self::Custom(units) => write!(formatter, "{units:?}"),
        }
    }
}
