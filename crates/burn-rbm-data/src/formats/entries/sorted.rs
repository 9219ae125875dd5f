//! The nonzeros of a sparse file, row after row, as a grid. No step visits all of its zeros.

use super::list::{Cell, Precision};
use crate::error::{Parsed, problem};
use crate::formats::coding::Coding;
use crate::formats::element::rounded;
use crate::formats::grid::{self, Grid};
use crate::matrix::{Entry, MatrixBuilder, as_byte};
use crate::roles::Roles;
use crate::{Matrix, limits};

pub(super) struct Sorted {
    pub(super) size: [usize; 2],
    pub(super) precision: Precision,
    /// In order, and each place once.
    pub(super) cells: Vec<Cell>,
    pub(super) file_bytes: usize,
}

/// A value that is already found, as a grid that has it everywhere.
struct Found {
    value: f64,
    precision: Precision,
}

impl Sorted {
    fn found(&self, value: f64) -> Found {
        let precision = self.precision;
        Found { value, precision }
    }

    fn find(&self, row: usize, column: usize) -> Found {
        let place = (row as u32, column as u32);
        let index = (self.cells).binary_search_by_key(&place, |cell| (cell.row, cell.column));
        self.found(index.map_or(0.0, |index| self.cells[index].value))
    }

    /// Codes the zeros of the categorical columns, and returns the codes that are not 0. Coming
    /// first, zero gets the code 0 unless a model says otherwise.
    fn background(&self, roles: &Roles, coding: &mut Coding) -> Parsed<Vec<Entry>> {
        let [rows, columns] = self.size;
        let (mut first_zeros, mut has_negative) = (vec![0; columns], vec![false; columns]);
        for cell in &self.cells {
            let column = cell.column as usize;
            first_zeros[column] += usize::from(first_zeros[column] == cell.row as usize);
            has_negative[column] |= cell.value < 0.0;
        }
        let (mut background, mut filled) = (Vec::new(), 0);
        for (column, row) in first_zeros.into_iter().enumerate() {
            if coding.lacks_zero(column) {
                filled += 1;
            } else if row < rows && coding.is_categorical(column) {
                let value = grid::value(&self.found(0.0), row, column, coding)?;
                // A negative level sorts before zero, whose code then changes from 0.
                filled += u64::from(value != 0.0 || has_negative[column]);
                let column = roles.values_before(column) as u32;
                background.extend((value != 0.0).then_some(Entry { column, value }));
            }
        }
        let bytes = filled * rows as u64 * size_of::<f32>() as u64;
        limits::check_sparse_bytes(bytes, self.file_bytes)
            .map_err(|problem| problem.at("0 is not the first level of its categorical columns"))?;
        Ok(background)
    }
}

impl Grid for Sorted {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn number(&self, row: usize, column: usize) -> Parsed<f32> {
        self.find(row, column).number(row, column)
    }

    fn text(&self, row: usize, column: usize) -> Parsed<String> {
        self.find(row, column).text(row, column)
    }

    fn byte(&self, row: usize, column: usize) -> Option<u8> {
        self.find(row, column).byte(row, column)
    }

    fn values(&self, roles: &Roles, coding: &mut Coding) -> Parsed<Matrix> {
        if coding.are_zeros_gaps() {
            // Each gap has a stand-in, so the matrix is sparse no more.
            let bytes = self.size[0] as u64 * self.size[1] as u64 * size_of::<f32>() as u64;
            limits::check_sparse_bytes(bytes, self.file_bytes)
                .map_err(|problem| problem.at("its zeros are gaps"))?;
        }
        let background = match coding.has_categories() {
            true => self.background(roles, coding)?,
            false => Vec::new(),
        };
        let mut builder = MatrixBuilder::new(roles.value_columns()?);
        // Each zero of these columns is a gap, and so is visited as a nonzero is.
        let unseen_zeros =
            Vec::from_iter(roles.values().filter(|&column| coding.lacks_zero(column)));
        let mut cells = self.cells.iter().peekable();
        let mut visited = Vec::new();
        let mut entries = Vec::new();
        for row in 0..self.size[0] {
            while let Some(cell) = cells.next_if(|cell| cell.row as usize == row) {
                visited.push((cell.column as usize, cell.value));
            }
            if !unseen_zeros.is_empty() {
                visited.extend(unseen_zeros.iter().map(|&column| (column, 0.0)));
                visited.sort_by_key(|&(column, _)| column);
                visited.dedup_by_key(|&mut (column, _)| column);
            }
            for (column, value) in visited.drain(..) {
                if roles.is_value(column) {
                    entries.push(Entry {
                        column: roles.values_before(column) as u32,
                        value: grid::value(&self.found(value), row, column, coding)?,
                    });
                }
            }
            builder.push_over(&background, &mut entries);
        }
        Ok(builder.finish())
    }
}

impl Grid for Found {
    fn size(&self) -> [usize; 2] {
        [usize::MAX; 2]
    }

    fn number(&self, _: usize, _: usize) -> Parsed<f32> {
        rounded(self.value)
    }

    fn text(&self, _: usize, _: usize) -> Parsed<String> {
        const FIRST_INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        match self.precision {
            Precision::Integer if self.value.abs() >= FIRST_INEXACT => Err(problem!(
                "the integer is too long to be a label, ID or level in a sparse file; renumber the column"
            )),
            Precision::Single => Ok((self.value as f32).to_string()),
            _ => Ok(self.value.to_string()),
        }
    }

    fn byte(&self, _: usize, _: usize) -> Option<u8> {
        as_byte(self.value)
    }
}
