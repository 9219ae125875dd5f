//! A sparse matrix: its entries column after column, each with its row.

use std::ops::Range;

use super::parts::{Numbers, Parts, damaged};
use super::variable::{Class, Variable};
use crate::error::{Parsed, problem};
use crate::formats::axes::Examples;
use crate::formats::element::Kind;
use crate::formats::grid::{Grid, locate};
use crate::formats::roles::Roles;
use crate::matrix::{Depth, ScatteredBuilder};
use crate::{Matrix, limits};

pub(super) struct Sparse<'a> {
    /// As stored, whichever way the examples lie.
    shape: [usize; 2],
    examples: Examples,
    rows: Numbers<'a>,
    /// The first entry of each column, then the number of entries.
    starts: Numbers<'a>,
    values: Numbers<'a>,
    file_bytes: usize,
}

impl<'a> Sparse<'a> {
    pub(super) fn new(
        variable: &Variable,
        mut parts: Parts<'a>,
        examples: Examples,
        file_bytes: usize,
    ) -> Parsed<Self> {
        let misfit = || damaged(&format!("the entries do not fit {variable}"));
        let [height, width] = variable.shape[..] else {
            return Err(misfit());
        };
        limits::check_sparse_side(height.max(width))?;
        let (rows, starts) = (parts.next()?.numbers()?, parts.next()?.numbers()?);
        let count = starts.natural(width as usize).ok_or_else(misfit)?;
        let part = parts.next()?;
        let values = match part.numbers() {
            Ok(values) if values.len() >= count && part.data.len() != rows.len() => values,
            // MATLAB writes logical entries as bytes, but tags them as doubles.
            _ if variable.class == Class::SparseLogical => part.numbers_as(Kind::Bool, 1)?,
            other => other?,
        };
        let sparse = Self {
            shape: [height as usize, width as usize],
            examples,
            rows,
            starts,
            values,
            file_bytes,
        };
        if count > values.len() || starts.len() - 1 != width as usize || !sparse.is_in_order() {
            return Err(misfit());
        }
        sparse.check_dense_size(Depth::Bit.bits())?;
        Ok(sparse)
    }

    /// A few bytes can describe a vast matrix of zeros.
    pub(super) fn check_dense_size(&self, bits: u32) -> Parsed<()> {
        let [rows, columns] = self.size();
        let bytes = (columns as u64 * u64::from(bits))
            .div_ceil(8)
            .saturating_mul(rows as u64);
        let limit = limits::inflated_bytes(self.file_bytes);
        if bytes > limit {
            return Err(problem!(
                "with its zeros, the sparse {rows} × {columns} matrix is over the limit of {} MiB; keep fewer rows or columns",
                limit >> 20
            ));
        }
        Ok(())
    }

    /// Whether each column's entries follow the last's, and have rising rows within the matrix.
    fn is_in_order(&self) -> bool {
        let is_sound = |column: usize| {
            let (start, end) = (
                self.starts.natural(column)?,
                self.starts.natural(column + 1)?,
            );
            let mut free = 0;
            for entry in start..end {
                let row = self.rows.natural(entry)?;
                free = (free..self.shape[0]).contains(&row).then(|| row + 1)?;
            }
            (start <= end).then_some(())
        };
        self.starts.natural(0) == Some(0)
            && (0..self.shape[1]).all(|column| is_sound(column).is_some())
    }

    fn entries_of(&self, column: usize) -> Range<usize> {
        let start = |column| self.starts.natural(column).unwrap_or_default();
        start(column)..start(column + 1)
    }

    /// From stored row and column to example and value, or back.
    fn oriented(&self, [row, column]: [usize; 2]) -> [usize; 2] {
        match self.examples {
            Examples::Last => [column, row],
            _ => [row, column],
        }
    }

    /// `None` for a zero that is not stored.
    fn cell(&self, row: usize, column: usize) -> Option<&[u8]> {
        let [row, column] = self.oriented([row, column]);
        let mut entries = self.entries_of(column);
        while !entries.is_empty() {
            let middle = entries.start.midpoint(entries.end);
            match self.rows.natural(middle)? {
                found if found < row => entries.start = middle + 1,
                found if found > row => entries.end = middle,
                _ => return Some(self.values.get(middle)),
            }
        }
        None
    }

    /// Calls `visit` with the row, the column and the value of each entry that goes into the matrix.
    fn for_each_value(&self, roles: Roles, mut visit: impl FnMut(usize, usize, f32)) -> Parsed<()> {
        for stored in 0..self.shape[1] {
            for entry in self.entries_of(stored) {
                let [row, column] =
                    self.oriented([self.rows.natural(entry).unwrap_or_default(), stored]);
                if roles.is_value(column) {
                    let value = self.values.element.number(self.values.get(entry));
                    let value = value.map_err(|problem| locate(problem, row, column))?;
                    visit(row, roles.values_before(column), value);
                }
            }
        }
        Ok(())
    }
}

impl Grid for Sparse<'_> {
    fn size(&self) -> [usize; 2] {
        self.oriented(self.shape)
    }

    fn number(&self, row: usize, column: usize) -> Parsed<f32> {
        (self.cell(row, column)).map_or(Ok(0.0), |cell| self.values.element.number(cell))
    }

    fn text(&self, row: usize, column: usize) -> Parsed<String> {
        (self.cell(row, column)).map_or(Ok("0".to_owned()), |cell| self.values.element.text(cell))
    }

    fn byte(&self, row: usize, column: usize) -> Option<u8> {
        (self.cell(row, column)).map_or(Some(0), |cell| self.values.element.byte(cell))
    }

    fn all_numbers(&self, roles: Roles) -> Parsed<Option<Matrix>> {
        let mut depth = Depth::Bit;
        self.for_each_value(roles, |_, _, value| depth = depth.max(Depth::of(value)))?;
        self.check_dense_size(depth.bits())?;
        let mut builder = ScatteredBuilder::new(self.size()[0], roles.value_columns()?, depth);
        self.for_each_value(roles, |row, column, value| builder.set(row, column, value))?;
        Ok(Some(builder.finish()))
    }
}
