//! What a unit type tells of one variable's values, on the host.

use crate::{Error, Result, Units};

/// A column is constant if its deviation is below this share of its mean, or below the other.
const RESOLUTION: f64 = 4.0 * f32::EPSILON as f64;
const SMALLEST_DEVIATION: f64 = 1e-30;

/// No probability counts as less, so that its logarithm is finite.
const LEAST_PROBABILITY: f32 = 1e-7;

/// What a row must hold for its discrete units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Values {
    /// States, or their means.
    Means,
    /// The same, or NaN if the data [has gaps](crate::Examples::has_gaps).
    Partial,
    /// States alone, as a likelihood needs.
    States,
}

impl Values {
    /// Whether units whose states are whole numbers can be given this value.
    pub(super) fn allows_as_whole(self, value: f32) -> bool {
        self != Self::States || value.fract() == 0.0
    }
}

/// The row and the column of a value's index.
pub(super) type Place<'a> = &'a dyn Fn(usize) -> (usize, usize);

/// A variable has `size` units. The bodies are those for a real number.
pub(crate) trait Variable {
    /// Whether its units' means are the probabilities of their being on.
    fn has_probabilities(&self) -> bool {
        false
    }

    fn is_bounded(&self) -> bool {
        self.has_probabilities()
    }

    /// Whether its potential grows as `x²`, so that small weights can join it to another such.
    fn has_quadratic_tails(&self) -> bool {
        false
    }

    /// Whether it counts something, and meets the weights unscaled however large it is.
    fn is_whole(&self) -> bool {
        false
    }

    /// The number of its states, if that is finite.
    fn arity(&self, _size: usize) -> Option<usize> {
        None
    }

    /// Writes the state of this `index` into `units`, which are zero. Every variable has a state 0.
    fn set_state(&self, _index: usize, _units: &mut [f32]) {}

    /// Refuses any of the `values` that such units cannot take.
    fn check(&self, values: &[f32], _wanted: Values, place: Place<'_>) -> Result<()> {
        match first_without(values, f32::is_finite, place) {
            Some((row, column, value)) => Err(Error::NotReal { row, column, value }),
            None => Ok(()),
        }
    }

    /// A unit's [base rate](super::BaseRates), as a bias and a deviation.
    fn base_rate(&self, column: Moments, _size: usize) -> [f64; 2] {
        // A constant column is left at its own scale, unless that is lost in rounding.
        match column.is_constant() {
            true => [column.mean, column.resolution().max(1.0)],
            false => [column.mean, column.variance.sqrt()],
        }
    }

    /// From the biases of its base rates to its means.
    fn base_means(&self, biases: &[f32]) -> Vec<f32> {
        biases.to_vec()
    }

    /// From its means to its likeliest state.
    fn to_mode(&self, _means: &mut [f32]) {}

    /// A unit's distribution, or the normal one that is nearest to it.
    fn density(&self, mean: f32, variance: f32) -> Density {
        Density::Normal { mean, variance }
    }
}

/// The first value that lacks a `property`, after its row and its column.
pub(super) fn first_without(
    values: &[f32],
    property: impl Fn(f32) -> bool,
    place: Place<'_>,
) -> Option<(usize, usize, f32)> {
    // The first pass has no early exit, so that it vectorizes.
    if values.iter().fold(true, |all, &each| all & property(each)) {
        return None;
    }
    let index = values.iter().position(|&value| !property(value))?;
    let (row, column) = place(index);
    Some((row, column, values[index]))
}

/// Refuses the first of the `values` that these `units` cannot take.
pub(super) fn require_taken(
    values: &[f32],
    takes: impl Fn(f32) -> bool,
    units: Units,
    place: Place<'_>,
) -> Result<()> {
    match first_without(values, takes, place) {
        Some((row, column, value)) => Err(Error::NotTaken {
            row,
            column,
            value,
            units: units.to_string(),
        }),
        None => Ok(()),
    }
}

/// Those of one unit's column.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Moments {
    /// The weight of those that have a value.
    pub(super) rows: f64,
    pub(super) mean: f64,
    /// Not found for a layer whose units all [have probabilities](Variable::has_probabilities).
    pub(super) variance: f64,
}

impl Moments {
    /// The least deviation that is not lost in rounding.
    fn resolution(self) -> f64 {
        SMALLEST_DEVIATION.max(RESOLUTION * self.mean.abs())
    }

    pub(super) fn is_constant(self) -> bool {
        self.variance.sqrt() < self.resolution()
    }

    /// Welford's update, which loses no digits to a large mean and gives 0 for a constant.
    pub(super) fn add(&mut self, value: f64, weight: f64) {
        self.rows += weight;
        let offset = value - self.mean;
        let share = weight / self.rows;
        self.mean += offset * share;
        self.variance += (offset * (value - self.mean) - self.variance) * share;
    }

    /// Those of the rows of both.
    pub(super) fn join((own, other): (Self, Self)) -> Self {
        let rows = own.rows + other.rows;
        let share = other.rows / rows.max(f64::MIN_POSITIVE);
        let offset = other.mean - own.mean;
        let within = own.variance + (other.variance - own.variance) * share;
        Self {
            rows,
            mean: own.mean + offset * share,
            variance: within + offset * offset * share * (1.0 - share),
        }
    }
}

/// One unit's distribution.
pub(crate) enum Density {
    /// Its log-probability is linear in its value, but for the potential.
    Discrete {
        log_on: f32,
        log_off: f32,
    },
    Normal {
        mean: f32,
        variance: f32,
    },
}

impl Density {
    /// `off` is the factor that the unit gives its variable's probability when it is off.
    pub(super) fn discrete(on: f32, off: f32) -> Self {
        Self::Discrete {
            log_on: on.max(LEAST_PROBABILITY).ln(),
            log_off: off.max(LEAST_PROBABILITY).ln(),
        }
    }

    /// `ln p(value)`, less a term that the mean does not change.
    pub(crate) fn log_weight(&self, value: f32) -> f32 {
        match *self {
            Self::Discrete { log_on, log_off } => value * log_on + (1.0 - value) * log_off,
            Self::Normal { mean, variance } => -(value - mean).powi(2) / (2.0 * variance),
        }
    }
}
