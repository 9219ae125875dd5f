//! The entries of a sparse file, collected as it is read.

use super::sorted::Sorted;
use crate::error::{Parsed, problem};
use crate::formats::array::describe;
use crate::formats::axes::Examples;
use crate::formats::element::{Element, Kind};
use crate::formats::grid;
use crate::{Dataset, Labels, ReadOptions, limits};

/// The type of the values in the file, which decides how they add up and how they are spelled.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::formats) enum Precision {
    Bool,
    Integer,
    Single,
    Double,
}

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) row: u32,
    pub(super) column: u32,
    pub(super) value: f64,
}

pub(in crate::formats) struct Entries {
    /// As stored, whichever way the examples lie.
    shape: [u64; 2],
    precision: Precision,
    cells: Vec<Cell>,
    file_bytes: usize,
}

impl Precision {
    /// `None` for text.
    pub(in crate::formats) fn of(element: Element) -> Option<Self> {
        match element.kind() {
            Kind::Bool => Some(Self::Bool),
            Kind::Unsigned | Kind::Signed => Some(Self::Integer),
            Kind::Float if element.size() == 8 => Some(Self::Double),
            Kind::Float => Some(Self::Single),
            Kind::Bytes | Kind::Unicode => None,
        }
    }
}

impl Entries {
    /// Starts a list of at most `count` entries.
    pub(in crate::formats) fn new(
        shape: [u64; 2],
        count: usize,
        precision: Precision,
        file_bytes: usize,
    ) -> Parsed<Self> {
        if shape.contains(&0) {
            let shape = describe(&shape);
            return Err(problem!("the matrix is empty: its shape is {shape}"));
        }
        let bytes = (count as u64).saturating_mul(size_of::<Cell>() as u64);
        limits::check_sparse_bytes(bytes, file_bytes)?;
        Ok(Self {
            shape,
            precision,
            cells: Vec::new(),
            file_bytes,
        })
    }

    /// Adds to a cell, counted from 0. `None` if it is outside the matrix.
    #[inline]
    pub(in crate::formats) fn push(&mut self, [row, column]: [usize; 2], value: f64) -> Option<()> {
        let is_inside = (row as u64) < self.shape[0] && (column as u64) < self.shape[1];
        // A shape beyond 32 bits is refused before the cells are used.
        let (row, column) = (row as u32, column as u32);
        is_inside.then(|| self.cells.push(Cell { row, column, value }))
    }

    /// For a file that gives its shape by its entries alone, which must all lie within it.
    pub(in crate::formats) fn with_shape(self, shape: [u64; 2]) -> Self {
        Self { shape, ..self }
    }

    pub(in crate::formats) fn dataset(self, options: &ReadOptions) -> Parsed<Dataset> {
        grid::dataset(&self.sorted(options.orientation.into())?, options)
    }

    pub(in crate::formats) fn labels(self, options: &ReadOptions) -> Parsed<Labels> {
        let examples = Examples::of_labels(&self.shape, options);
        grid::labels(&self.sorted(examples)?, options)
    }

    fn sorted(mut self, examples: Examples) -> Parsed<Sorted> {
        if examples == Examples::Last {
            self.shape.reverse();
            for cell in &mut self.cells {
                (cell.row, cell.column) = (cell.column, cell.row);
            }
        }
        limits::check_sparse_shape(self.shape)?;
        let size = self.shape.map(|length| length as usize);
        self.cells.sort_unstable_by_key(Cell::place);
        self.cells.dedup_by(|later, kept| {
            let is_repeat = later.place() == kept.place();
            match self.precision {
                _ if !is_repeat => {}
                Precision::Bool => kept.value = kept.value.max(later.value),
                _ => kept.value += later.value,
            }
            is_repeat
        });
        self.cells.retain(|cell| cell.value != 0.0);
        limits::check_sparse_cells(size, self.cells.len(), self.file_bytes)?;
        Ok(Sorted {
            size,
            precision: self.precision,
            cells: self.cells,
            file_bytes: self.file_bytes,
        })
    }
}

impl Cell {
    /// Its rank among all cells, row after row.
    pub(super) fn place(&self) -> u64 {
        u64::from(self.row) << 32 | u64::from(self.column)
    }
}
