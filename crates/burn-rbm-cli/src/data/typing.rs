//! Which kind of unit each column of a new model gets.

use anyhow::{Context, Result};
use burn_rbm::{Preprocessing, Units};
use burn_rbm_data::Dataset;

use super::scaling;
use crate::failure::wrong_call;

/// Data of at least so many columns, of whose cells at most this share is not zero, holds counts.
const WIDE: usize = 64;
const SPARSE: f64 = 0.1;

/// What the user has said of the columns that hold numbers.
pub(crate) struct Typing<'a> {
    /// The kind of those that are not named; `None` leaves it to their values.
    pub(crate) rest: Option<Units>,
    /// Each kind with its flag, and the columns that the flag names.
    pub(crate) named: [(Units, &'static str, &'a [String]); 2],
    /// What is to be done to the values of binary units.
    pub(crate) steps: Vec<Preprocessing>,
}

impl Typing<'_> {
    pub(super) fn kinds(&self, dataset: &Dataset) -> Result<Vec<Units>> {
        let mut fixed = Vec::from_iter(
            (0..dataset.matrix().columns())
                .map(|column| dataset.levels(column).map(|_| Units::Categorical)),
        );
        for (units, flag, names) in self.named {
            for name in names {
                let column = dataset.find_column(name).context(flag)?;
                if fixed[column].replace(units).is_some_and(|old| old != units) {
                    return Err(wrong_call!(
                        "{flag} names the column {name:?}, which holds words or is named by another flag too"
                    ));
                }
            }
        }
        let inferred = match self.rest {
            Some(units) => vec![units; fixed.len()],
            None => self.inferred(dataset, &fixed),
        };
        let kinds = fixed.into_iter().zip(inferred);
        Ok(kinds.map(|(fixed, own)| fixed.unwrap_or(own)).collect())
    }

    /// A few values outside [0, 1] are more likely slips than measurements, and are left for the
    /// binary units to refuse. Once a table is known to hold measurements, only zeros and ones
    /// make a column binary.
    fn inferred(&self, dataset: &Dataset, fixed: &[Option<Units>]) -> Vec<Units> {
        let (matrix, binary) = (dataset.matrix(), vec![Units::Bernoulli; fixed.len()]);
        let (summary, named) = (matrix.summary(), fixed.contains(&Some(Units::Gaussian)));
        let is_scaled = |step: &_| !matches!(step, Preprocessing::Sample);
        let steps = match fixed.iter().all(Option::is_none) {
            true => scaling::steps_for(&self.steps, &summary, fixed.len()),
            false => self.steps.clone(),
        };
        let in_range = summary.min() >= 0.0 && summary.max() <= 1.0;
        let cells = matrix.rows() as f64 * fixed.len() as f64;
        let are_counts = fixed.len() >= WIDE && summary.nonzero() as f64 <= SPARSE * cells;
        if steps.iter().any(is_scaled) || !named && (in_range || are_counts) {
            return binary;
        }

        let mut tallies = vec![Tally::default(); fixed.len()];
        for row in 0..matrix.rows() {
            matrix.for_each_nonzero(row, |column, value| tallies[column].add(value));
        }
        let mut free = tallies.iter().zip(fixed).filter(|(_, kind)| kind.is_none());
        if !named && !free.any(|(tally, _)| tally.is_real()) {
            return binary;
        }
        let is_picture = dataset.image_shape().is_some();
        let kind = |tally: &Tally| match !is_picture && tally.is_binary(matrix.rows()) {
            true => Units::Bernoulli,
            false => Units::Gaussian,
        };
        tallies.iter().map(kind).collect()
    }
}

/// Counts of a column's cells.
#[derive(Clone, Copy, Default)]
struct Tally {
    nonzero: usize,
    ones: usize,
    /// Those outside [0, 1].
    outside: usize,
}

impl Tally {
    fn add(&mut self, value: f32) {
        self.nonzero += 1;
        self.ones += usize::from(value == 1.0);
        self.outside += usize::from(!(0.0..=1.0).contains(&value));
    }

    fn is_real(self) -> bool {
        self.outside > 1 && 4 * self.outside > self.nonzero
    }

    /// A constant column is not, since a Gaussian unit takes whatever it may hold later.
    fn is_binary(self, rows: usize) -> bool {
        self.ones == self.nonzero && (1..rows).contains(&self.ones)
    }
}
