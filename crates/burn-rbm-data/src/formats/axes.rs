//! Where the rows and columns of a matrix lie within an n-dimensional array.

use crate::{Orientation, ReadOptions};

/// How the values of an array follow one another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Order {
    /// The last index varies fastest.
    C,
    /// The first index varies fastest.
    Fortran,
}

/// Which axes of an array count its examples. The others are flattened with the last fastest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Examples {
    First,
    Last,
    /// Case × value × batch, read batch after batch.
    Batched,
}

impl From<Orientation> for Examples {
    fn from(orientation: Orientation) -> Self {
        match orientation {
            Orientation::RowPerExample => Self::First,
            Orientation::ColumnPerExample => Self::Last,
        }
    }
}

impl Examples {
    /// A vector of labels may lie either way in a format that has no 1-D arrays.
    pub(super) fn of_labels(shape: &[u64], options: &ReadOptions) -> Self {
        match (shape, &options.label_column) {
            ([_, 1], None) => Self::First,
            ([1, _], None) => Self::Last,
            _ => options.orientation.into(),
        }
    }

    /// The axes that count examples and the axes within one, slowest first. `Batched` has rank 3.
    pub(super) fn split(self, rank: usize) -> (Vec<usize>, Vec<usize>) {
        match self {
            Self::First => (vec![0], (1..rank).collect()),
            Self::Last => (vec![rank - 1], (0..rank - 1).collect()),
            Self::Batched => (vec![2, 0], vec![1]),
        }
    }
}

/// Some axes of an array, run through as one.
pub(super) struct Axes {
    /// Lengths and strides, fastest first.
    steps: Vec<(usize, usize)>,
    len: usize,
}

impl Axes {
    pub(super) fn new(shape: &[usize], order: Order, chosen: &[usize]) -> Self {
        let mut steps: Vec<(usize, usize)> = Vec::new();
        for &axis in chosen.iter().rev() {
            let faster = match order {
                Order::C => &shape[axis + 1..],
                Order::Fortran => &shape[..axis],
            };
            let stride = faster.iter().product();
            match steps.last_mut() {
                // Joining neighbours saves a division a cell.
                Some((length, step)) if *length * *step == stride => *length *= shape[axis],
                _ => steps.push((shape[axis], stride)),
            }
        }
        let len = steps.iter().map(|(length, _)| length).product();
        Self { steps, len }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// How many elements into the array a position is.
    #[inline]
    pub(super) fn offset(&self, mut position: usize) -> usize {
        let Some(((_, slowest), faster)) = self.steps.split_last() else {
            return 0;
        };
        let mut offset = 0;
        for (length, stride) in faster {
            offset += position % length * stride;
            position /= length;
        }
        offset + position * slowest
    }
}
