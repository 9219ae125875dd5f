//! Which kind of unit each column of a new model gets.

use anyhow::{Context, Result};
use burn_rbm::{Preprocessing, Units};
use burn_rbm_data::Dataset;

use super::scaling;
use crate::failure::wrong_call;

/// Data of at least so many columns, of whose cells at most this share is not zero, holds counts
/// if a column that is mostly zeros has values above 1.
const WIDE: usize = 64;
const SPARSE: f64 = 0.1;

/// One value in so many is a slip.
const RARE: usize = 20;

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
        let are_bytes = fixed.iter().all(Option::is_none)
            && !scaling::steps_for(&[], &summary, fixed.len()).is_empty();
        let in_range = summary.min() >= 0.0 && summary.max() <= 1.0;
        if !self.steps.is_empty() || are_bytes || in_range && !named {
            return binary;
        }

        let (mut tallies, rows) = (vec![Tally::default(); fixed.len()], matrix.rows());
        for row in 0..rows {
            matrix.for_each_nonzero(row, |column, value| tallies[column].add(value));
        }
        let free = || {
            (tallies.iter().zip(fixed)).filter_map(|(tally, kind)| kind.is_none().then_some(tally))
        };
        let are_counts = fixed.len() >= WIDE
            && summary.nonzero() as f64 <= SPARSE * rows as f64 * fixed.len() as f64
            && free().any(|tally| tally.outside > 0 && 2 * tally.nonzero < rows);
        if !named && (are_counts || !free().any(|tally| tally.is_real(rows))) {
            return binary;
        }
        let is_picture = dataset.image_shape().is_some();
        let kind = |tally: &Tally| match !is_picture && tally.is_binary(rows) {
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
    /// Those outside [0, 1], the first of them, and those that are like it.
    outside: usize,
    first: Option<f32>,
    like_first: usize,
}

impl Tally {
    fn add(&mut self, value: f32) {
        self.nonzero += 1;
        self.ones += usize::from(value == 1.0);
        if !(0.0..=1.0).contains(&value) {
            self.outside += 1;
            self.like_first += usize::from(*self.first.get_or_insert(value) == value);
        }
    }

    /// One value beside zeros and ones is a code, such as −999 for a gap.
    fn is_real(self, rows: usize) -> bool {
        let is_coded =
            self.ones > 0 && self.nonzero < rows && self.ones + self.like_first == self.nonzero;
        self.outside > 1 && RARE * self.outside > self.nonzero && !is_coded
    }

    /// A constant column is not, since a Gaussian unit takes whatever it may hold later.
    fn is_binary(self, rows: usize) -> bool {
        self.ones + self.outside == self.nonzero
            && RARE * self.outside <= self.ones
            && self.ones > 0
            && self.nonzero < rows
    }
}
