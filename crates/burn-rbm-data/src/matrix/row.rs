//! One row, as it is stored.

use super::layout::Depth;
use super::{bits, bytes};

#[derive(Clone, Copy)]
pub(super) enum Row<'a> {
    Bits(&'a [u8]),
    Bytes(&'a [u8]),
    Floats(&'a [f32]),
    /// The columns that are not zero, rising, and their values.
    Sparse(&'a [u32], Nonzeros<'a>),
}

#[derive(Clone, Copy)]
pub(super) enum Nonzeros<'a> {
    Ones,
    Bytes(&'a [u8]),
    Floats(&'a [f32]),
}

impl Row<'_> {
    pub(super) fn copy_to(self, out: &mut [f32]) {
        match self {
            Self::Bits(packed) => bits::unpack(packed, out),
            Self::Bytes(values) => {
                for (out, &value) in out.iter_mut().zip(values) {
                    *out = f32::from(value);
                }
            }
            Self::Floats(values) => out.copy_from_slice(values),
            Self::Sparse(..) => {
                out.fill(0.0);
                self.for_each_nonzero(|column, value| out[column] = value);
            }
        }
    }

    #[inline]
    pub(super) fn get(self, column: usize) -> f32 {
        match self {
            Self::Bits(packed) => bits::get(packed, column).into(),
            Self::Bytes(values) => values[column].into(),
            Self::Floats(values) => values[column],
            Self::Sparse(columns, values) => columns
                .binary_search(&(column as u32))
                .map_or(0.0, |entry| values.get(entry)),
        }
    }

    /// Calls `visit` with each column that is not zero, in order, and its value.
    #[inline]
    pub(super) fn for_each_nonzero(self, mut visit: impl FnMut(usize, f32)) {
        match self {
            Self::Bits(packed) => bits::for_each_one(packed, |column| visit(column, 1.0)),
            Self::Bytes(values) => scan(values, visit),
            Self::Floats(values) => scan(values, visit),
            Self::Sparse(columns, values) => {
                for (entry, &column) in columns.iter().enumerate() {
                    visit(column as usize, values.get(entry));
                }
            }
        }
    }

    pub(super) fn nonzeros(self) -> u64 {
        match self {
            Self::Bits(packed) => bits::count(packed),
            Self::Bytes(values) => bytes::count_above(values, 0),
            Self::Floats(values) => values.iter().filter(|&&value| value != 0.0).count() as u64,
            Self::Sparse(columns, _) => columns.len() as u64,
        }
    }

    /// The room that each value takes.
    pub(super) fn stored_depth(self) -> Depth {
        match self {
            Self::Bits(_) | Self::Sparse(_, Nonzeros::Ones) => Depth::Bit,
            Self::Bytes(_) | Self::Sparse(_, Nonzeros::Bytes(_)) => Depth::Byte,
            Self::Floats(_) | Self::Sparse(_, Nonzeros::Floats(_)) => Depth::Float,
        }
    }

    /// The room that each value needs.
    pub(super) fn depth(self) -> Depth {
        match self {
            Self::Bytes(values) | Self::Sparse(_, Nonzeros::Bytes(values))
                if bytes::max(values) <= 1 =>
            {
                Depth::Bit
            }
            Self::Floats(values) | Self::Sparse(_, Nonzeros::Floats(values)) => {
                bytes::narrow(values, &mut Vec::new())
                    .map_or(Depth::Float, |values| Row::Bytes(values).depth())
            }
            _ => self.stored_depth(),
        }
    }
}

impl Nonzeros<'_> {
    #[inline]
    fn get(self, entry: usize) -> f32 {
        match self {
            Self::Ones => 1.0,
            Self::Bytes(values) => values[entry].into(),
            Self::Floats(values) => values[entry],
        }
    }
}

/// Visits the nonzeros of a dense row. A mask of 64 values at a time saves a branch on each.
#[inline]
fn scan<T: Copy + Default + PartialEq + Into<f32>>(
    values: &[T],
    mut visit: impl FnMut(usize, f32),
) {
    for (block, start) in values.chunks(64).zip((0..).step_by(64)) {
        let mut flags = [0; 64];
        for (flag, &value) in flags.iter_mut().zip(block) {
            *flag = u8::from(value != T::default());
        }
        let mut mask = [0; 8];
        bits::pack(&flags, &mut mask);
        bits::for_each_one(&mask, |index| visit(start + index, block[index].into()));
    }
}
