//! Rows that a model gives.

use std::path::Path;

use burn_rbm_data::RowWriter;

use crate::error::Result;

/// What the columns of some rows are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Columns {
    /// One for each column.
    pub names: Vec<String>,
    /// For each column that holds the index of a level, the levels.
    pub levels: Vec<Option<Vec<String>>>,
}

impl Columns {
    pub(super) fn of_numbers(names: Vec<String>) -> Self {
        Self {
            levels: vec![None; names.len()],
            names,
        }
    }
}

/// Rows of numbers, with their columns' names.
#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    pub(super) columns: Columns,
    pub(super) values: Vec<f32>,
}

impl Values {
    /// Rows and columns.
    pub fn dims(&self) -> [usize; 2] {
        [self.rows().len(), self.columns.names.len()]
    }

    /// Their names and levels.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// Each row.
    pub fn rows(&self) -> std::slice::Chunks<'_, f32> {
        self.values.chunks(self.columns.names.len())
    }

    /// The word that a cell stands for, if there is such a cell and its column has levels.
    pub fn level(&self, row: usize, column: usize) -> Option<&str> {
        let levels = self.columns.levels.get(column)?.as_ref()?;
        let index = self.rows().nth(row)?[column];
        levels.get(index as usize).map(String::as_str)
    }

    /// Writes them as `.csv`, `.parquet` or `.npy`, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let Columns { names, levels } = &self.columns;
        let writer = RowWriter::create(path.as_ref(), self.rows().len(), names, None)?;
        let mut writer = writer.with_levels(levels.clone())?;
        writer.write(&self.values)?;
        Ok(writer.finish()?)
    }

    /// All the numbers, row after row.
    pub fn into_vec(self) -> Vec<f32> {
        self.values
    }
}
