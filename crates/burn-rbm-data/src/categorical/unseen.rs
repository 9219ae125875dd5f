//! The cells that are gaps only because a model has not seen their level.

use std::collections::HashMap;
use std::sync::Arc;

use crate::Matrix;
use crate::error::{Parsed, counted, listed, quoted};
use crate::gaps::GapList;
use crate::limits;

/// What such cells hold, so that they can be written again.
#[derive(Debug, Clone)]
pub(crate) struct Unseen {
    /// In each such cell, the position of its level from 1.
    pub(crate) cells: Matrix,
    levels: Arc<[String]>,
}

/// Collects them, row after row.
pub(crate) struct UnseenList {
    cells: GapList,
    positions: HashMap<String, usize>,
}

impl UnseenList {
    pub(crate) fn new(columns: usize) -> Self {
        Self {
            cells: GapList::new(columns),
            positions: HashMap::new(),
        }
    }

    pub(crate) fn push(&mut self, row: usize, column: usize, level: String) -> Parsed<()> {
        let next = self.positions.len() + 1;
        let position = *self.positions.entry(level).or_insert(next);
        limits::check_all_levels(position)?;
        self.cells.push_value(row, column, position as f32);
        Ok(())
    }

    pub(crate) fn finish(self, rows: usize) -> Option<Unseen> {
        let mut levels = Vec::from_iter(self.positions);
        levels.sort_unstable_by_key(|&(_, position)| position);
        Some(Unseen {
            cells: self.cells.finish(rows)?,
            levels: levels.into_iter().map(|(level, _)| level).collect(),
        })
    }
}

impl Unseen {
    pub(crate) fn count(&self) -> u64 {
        self.cells.summary().nonzero()
    }

    pub(crate) fn level(&self, row: usize, column: usize) -> Option<&str> {
        let index = (self.cells.get(row, column) as usize).checked_sub(1)?;
        Some(&self.levels[index])
    }

    /// The same levels, after their cells have moved.
    pub(crate) fn moved(&self, change: impl FnOnce(&Matrix) -> Matrix) -> Self {
        Self {
            cells: change(&self.cells),
            levels: self.levels.clone(),
        }
    }

    pub(crate) fn notice(&self, names: Option<&[String]>) -> String {
        let mut is_affected = vec![false; self.cells.columns()];
        for row in 0..self.cells.rows() {
            (self.cells).for_each_nonzero(row, |column, _| is_affected[column] = true);
        }
        let columns = (0..is_affected.len()).filter(|&column| is_affected[column]);
        let columns = Vec::from_iter(columns.map(|column| match names {
            Some(names) => quoted(&names[column]),
            None => (column + 1).to_string(),
        }));
        format!(
            "the model has not seen the level in {} of column{} {}, such as {}; each is taken as a gap",
            counted(self.count() as usize, "cell"),
            if columns.len() == 1 { "" } else { "s" },
            listed(columns),
            quoted(&self.levels[0]),
        )
    }
}
