//! What the columns of a data set hold.

use std::iter::zip;
use std::ops::Range;

use burn_rbm_data::Dataset;

/// A column with more different values than these is known only to have many.
const MOST_VALUES: usize = 3;

/// [`Shades`] are measured on at most so many rows.
const SAMPLED_ROWS: usize = 2000;

/// A share of full scale that counts as being at an end of it.
pub(super) const NEAR_END: f32 = 0.05;

/// The known cells of one column.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Tally {
    pub(super) known: usize,
    pub(super) nonzero: usize,
    pub(super) ones: usize,
    pub(super) min: f32,
    pub(super) max: f32,
    pub(super) is_whole: bool,
    /// Whether twice each value is whole.
    pub(super) is_in_halves: bool,
    sum: f64,
    squares: f64,
    /// Each value with its count, and one more than [`MOST_VALUES`] at most.
    values: Vec<(f32, usize)>,
}

impl Tally {
    /// One for each column.
    pub(super) fn of_columns(dataset: &Dataset) -> Vec<Self> {
        let join = |above, below| zip(above, below).map(Self::join).collect();
        let pass = |rows| Self::of_nonzeros(dataset, rows);
        let mut tallies = dataset.matrix().by_shares(pass, join);
        for tally in tallies.iter_mut().filter(|tally| tally.zeros() > 0) {
            tally.add(0.0, tally.zeros());
        }
        tallies
    }

    /// The zeros of the `rows` are counted as known, and not yet as values.
    fn of_nonzeros(dataset: &Dataset, rows: Range<usize>) -> Vec<Self> {
        let matrix = dataset.matrix();
        let empty = Self {
            known: rows.len(),
            nonzero: 0,
            ones: 0,
            min: f32::INFINITY,
            max: f32::NEG_INFINITY,
            is_whole: true,
            is_in_halves: true,
            sum: 0.0,
            squares: 0.0,
            values: Vec::new(),
        };
        let mut tallies = vec![empty; matrix.columns()];
        let mut last_gap = vec![None; matrix.columns()];
        for row in rows {
            if let Some(gaps) = dataset.gaps() {
                gaps.for_each_nonzero(row, |column, _| {
                    last_gap[column] = Some(row);
                    tallies[column].known -= 1;
                });
            }
            matrix.for_each_nonzero(row, |column, value| {
                if last_gap[column] != Some(row) {
                    tallies[column].nonzero += 1;
                    tallies[column].add(value, 1);
                }
            });
        }
        tallies
    }

    fn join((mut own, other): (Self, Self)) -> Self {
        own.known += other.known;
        own.nonzero += other.nonzero;
        own.ones += other.ones;
        own.min = own.min.min(other.min);
        own.max = own.max.max(other.max);
        own.is_whole &= other.is_whole;
        own.is_in_halves &= other.is_in_halves;
        own.sum += other.sum;
        own.squares += other.squares;
        for (value, count) in other.values {
            own.count(value, count);
        }
        own
    }

    fn add(&mut self, value: f32, count: usize) {
        self.ones += usize::from(value == 1.0);
        // Only zeros come several at a time.
        self.sum += f64::from(value);
        self.squares += f64::from(value).powi(2);
        self.min = self.min.min(value);
        self.max = self.max.max(value);
        self.is_whole &= value as i64 as f32 == value;
        self.is_in_halves &= (2.0 * value) as i64 as f32 == 2.0 * value;
        self.count(value, count);
    }

    fn count(&mut self, value: f32, count: usize) {
        if self.values.len() <= MOST_VALUES {
            match self.values.iter_mut().find(|(own, _)| *own == value) {
                Some((_, total)) => *total += count,
                None => self.values.push((value, count)),
            }
        }
    }

    /// Its variance over its mean.
    pub(super) fn dispersion(&self) -> f64 {
        self.squares / self.sum - self.sum / self.known as f64
    }

    pub(super) fn zeros(&self) -> usize {
        self.known - self.nonzero
    }

    /// The cells that are neither 0 nor 1.
    pub(super) fn others(&self) -> usize {
        self.nonzero - self.ones
    }

    /// Each value with its count, unless there are many.
    pub(super) fn values(&self) -> Option<&[(f32, usize)]> {
        (self.values.len() <= MOST_VALUES).then_some(&self.values)
    }

    /// Its two values, the lower first, if it has exactly two.
    pub(super) fn pair(&self) -> Option<[f32; 2]> {
        (self.values.len() == 2).then_some([self.min, self.max])
    }

    /// Whether it has more than two values.
    pub(super) fn is_graded(&self) -> bool {
        self.values.len() > 2
    }
}

/// How some columns' values lie between 0 and a full scale, such as 1 or 255.
pub(super) struct Shades {
    /// The mean of the values that are not zero, as a share of full scale.
    pub(super) ink: f64,
    /// The share of the values that are near 0 or near full scale.
    pub(super) at_ends: f64,
    /// The columns' variance, as a share of what zeros and ones with their means would have.
    pub(super) contrast: f64,
}

impl Shades {
    pub(super) fn of(dataset: &Dataset, columns: &[usize], full: f32) -> Self {
        let matrix = dataset.matrix();
        let mut is_wanted = vec![false; matrix.columns()];
        columns.iter().for_each(|&column| is_wanted[column] = true);
        let mut sums = vec![0.0; matrix.columns()];
        let mut squares = 0.0;
        let mut nonzero = 0.0;
        let mut in_between = 0.0;
        // An odd stride does not fall in step with classes that take turns.
        let sampled = (0..matrix.rows()).step_by((matrix.rows() / SAMPLED_ROWS) | 1);
        let rows = sampled.len() as f64;
        for row in sampled {
            matrix.for_each_nonzero(row, |column, value| {
                if is_wanted[column] {
                    let shade = (value / full).clamp(0.0, 1.0);
                    sums[column] += f64::from(shade);
                    squares += f64::from(shade * shade);
                    nonzero += 1.0;
                    in_between += f64::from(shade > NEAR_END && shade < 1.0 - NEAR_END);
                }
            });
        }
        let total: f64 = sums.iter().sum();
        let of_means: f64 = sums.iter().map(|sum| sum * sum / rows).sum();
        Self {
            ink: total / nonzero,
            at_ends: 1.0 - in_between / (rows * columns.len() as f64),
            contrast: (squares - of_means) / (total - of_means),
        }
    }
}
