//! Values that an inferred binary or count unit, or an ordinal one, was not made for.

use std::array;
use std::ops::Range;

use burn_rbm::{Choice, Units};

use super::Input;
use crate::error::{DataError, Result};
use crate::observer::{Note, Observer, Warning};

/// A value as far outside a unit's range as the range is long is read as the nearer end. One that
/// is farther, such as −999, says nothing of the unit and is a gap.
const NEAR: std::ops::RangeInclusive<f32> = -1.0..=2.0;

/// Fewer odd cells than these do not show that a whole file is on another scale.
const FEWEST_FOR_A_SCALE: u64 = 8;

/// Counts of the cells of those units.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Cells {
    /// Above 0 and at most 1, as the unit takes them.
    set: u64,
    near: u64,
    far: u64,
    /// In columns with two values of their own: those at the lower, at the higher, and at neither.
    own: [u64; 3],
    /// The row, the column and the unit's value of the first that is near, far and at neither.
    first: [Option<(usize, usize, f32)>; 3],
}

impl Cells {
    fn of(input: &Input) -> Self {
        let pass = |rows| Self::within(input, rows);
        input.dataset().matrix().by_shares(pass, Self::join)
    }

    fn join(self, below: Self) -> Self {
        Self {
            set: self.set + below.set,
            near: self.near + below.near,
            far: self.far + below.far,
            own: array::from_fn(|place| self.own[place] + below.own[place]),
            first: array::from_fn(|kind| self.first[kind].or(below.first[kind])),
        }
    }

    fn within(input: &Input, rows: Range<usize>) -> Self {
        let matrix = input.dataset().matrix();
        let columns = input.lenient_columns();
        let mut cells = Self::default();
        let mut values = vec![0.0; matrix.columns()];
        let mut missing = vec![0.0; matrix.columns()];
        for row in rows {
            matrix.copy_row(row, &mut values);
            if let Some(gaps) = input.dataset().gaps() {
                gaps.copy_row(row, &mut missing);
            }
            for &column in columns.iter().filter(|&&column| missing[column] == 0.0) {
                let value = input.types().unit_value(column, values[column]);
                let mut mark =
                    |kind: usize| _ = cells.first[kind].get_or_insert((row, column, value));
                if (0.0..=1.0).contains(&value) {
                    cells.set += u64::from(value > 0.0);
                } else if NEAR.contains(&value) {
                    cells.near += 1;
                    mark(0);
                } else {
                    cells.far += 1;
                    mark(1);
                }
                let pair = input.types().coding(column).values();
                if let Some(pair) = pair.filter(|_| input.is_bernoulli(column)) {
                    let place = pair.iter().position(|&own| own == values[column]);
                    cells.own[place.unwrap_or(2)] += 1;
                    if place.is_none() {
                        mark(2);
                    }
                }
            }
        }
        cells
    }
}

/// Whether a data set is the one that the types were inferred from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rows {
    Inferred,
    New,
}

impl Input {
    /// The binary, ordinal and count units that take any value.
    pub(super) fn lenient_columns(&self) -> Vec<usize> {
        let types = self.types();
        let is_lenient = |&column: &usize| {
            matches!(
                types.kinds[column],
                Units::Bernoulli | Units::Ordinal(_) | Units::Count
            ) && types.coding(column).choice() == Choice::Inferred
        };
        (0..types.kinds.len()).filter(is_lenient).collect()
    }

    /// Makes room for a few values that the training rows did not show, and says how many there are.
    pub(super) fn admit_strays(&mut self, rows: Rows, observer: &dyn Observer) -> Result<()> {
        let cells = Cells::of(self);
        let [near, far, neither] = cells
            .first
            .map(|cell| cell.map(|(row, column, value)| self.describe(row, column, value)));
        let outside = cells.near + cells.far;
        let [off, on, others] = cells.own;
        let example = if outside >= FEWEST_FOR_A_SCALE && outside > cells.set {
            far.as_ref().or(near.as_ref())
        } else if others >= FEWEST_FOR_A_SCALE && off.min(on) == 0 && 20 * others > off + on {
            neither.as_ref()
        } else {
            None
        };
        if let Some(example) = example.filter(|_| rows == Rows::New) {
            let cell = example.clone();
            return Err(DataError::OtherScale { cell }.into());
        }
        if let Some(example) = near {
            observer.note(Note::NearValues {
                example,
                count: cells.near,
            });
        }
        if let Some(example) = far {
            observer.warn(Warning::FarValues {
                example,
                count: cells.far,
            });
            let mut is_lenient = vec![false; self.types().kinds.len()];
            self.lenient_columns()
                .iter()
                .for_each(|&column| is_lenient[column] = true);
            self.gaps_with_strays = self.dataset().gaps_with(|column, value| {
                is_lenient[column] && !NEAR.contains(&self.types().unit_value(column, value))
            });
        }
        self.has_strays = outside > 0;
        Ok(())
    }
}
