//! Layers, and the types of unit that they are made of.
//!
//! A unit with the potential `U` and the input `I` takes the value `x` in proportion to
//! `exp(−U(x) + x·(I + bias))`. A type's file gives its [`Law`]: the mean, a draw, the log-partition
//! `Γ`, and the gradient of any parameters of its own. Everything else is written in those terms,
//! for either side of the machine.

mod base_rates;
mod bernoulli;
mod binarized;
mod categorical;
mod cells;
mod check;
mod count;
mod custom;
mod formulas;
mod fused;
mod gaussian;
mod half_normal;
mod known;
mod law;
mod layout;
mod linear;
mod masked;
mod moments;
mod ordinal;
mod rectified;
mod registry;
mod scaling;
mod standardization;
#[cfg(test)]
mod tests;
mod unit_type;
mod units;
mod variable;
mod whole_spread;

pub use base_rates::BaseRates;
pub use binarized::Binarized;
pub(crate) use formulas::{Layer, Response};
pub(crate) use known::Independent;
use law::Law;
pub(crate) use law::Statistics;
pub use layout::VisibleLayer;
pub(crate) use moments::constant_columns;
pub(crate) use scaling::Scaling;
pub use standardization::Standardization;
pub use unit_type::{CustomUnits, UnitType};
pub use units::Units;
pub(crate) use variable::{Density, Values};
pub(crate) use whole_spread::WholeSpread;
