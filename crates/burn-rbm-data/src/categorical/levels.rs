//! The levels of a matrix's columns.

use std::sync::Arc;

use crate::Matrix;

/// An entry a column, or none at all if no column is categorical. Clones share their storage.
#[derive(Debug, Clone, Default)]
pub(crate) struct Levels(Arc<[Option<Vec<String>>]>);

impl Levels {
    pub(crate) fn new(columns: Vec<Option<Vec<String>>>) -> Self {
        Self(columns.into())
    }

    pub(crate) fn get(&self, column: usize) -> Option<&[String]> {
        self.0.get(column)?.as_deref()
    }

    pub(crate) fn select(&self, columns: &[usize]) -> Self {
        let selected = columns.iter().filter_map(|&column| self.0.get(column));
        Self(selected.cloned().collect())
    }

    /// The levels that occur in `matrix`, and the matrix coded by them.
    pub(crate) fn used_in(&self, matrix: &Matrix) -> (Self, Matrix) {
        if self.0.is_empty() {
            return (self.clone(), matrix.clone());
        }
        let mut used: Vec<Vec<bool>> = (0..matrix.columns())
            .map(|column| vec![false; self.get(column).map_or(0, <[_]>::len)])
            .collect();
        let mut nonzeros = vec![0; matrix.columns()];
        let mut mark = |column: usize, code: f32| {
            if let Some(is_used) = used[column].get_mut(code as usize) {
                *is_used = true;
            }
        };
        for row in 0..matrix.rows() {
            matrix.for_each_nonzero(row, |column, code| {
                nonzeros[column] += 1;
                mark(column, code);
            });
        }
        for column in (0..matrix.columns()).filter(|&column| nonzeros[column] < matrix.rows()) {
            mark(column, 0.0);
        }
        let (mut kept, mut indices) = (Vec::new(), Vec::new());
        for (levels, used) in self.0.iter().zip(used) {
            let (mut remaining, mut new_codes) = (Vec::new(), Vec::new());
            for (level, is_used) in levels.iter().flatten().zip(used) {
                new_codes.push(remaining.len());
                remaining.extend(is_used.then(|| level.clone()));
            }
            kept.push(levels.as_ref().map(|_| remaining));
            indices.push(new_codes);
        }
        (Self::new(kept), matrix.recoded(&indices))
    }
}
