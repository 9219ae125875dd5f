//! Finding the cells that a model is to take as gaps.

use crate::gaps::GapList;
use crate::{Dataset, Matrix};

impl Dataset {
    /// Ones at the [gaps](Self::gaps) and at the cells that `is_unusable` picks, given their column
    /// and value. It is `None` if there are no such cells.
    pub fn gaps_with(&self, is_unusable: impl Fn(usize, f32) -> bool) -> Option<Matrix> {
        let matrix = self.matrix();
        let mut list = GapList::new(matrix.columns());
        let mut values = vec![0.0; matrix.columns()];
        let mut missing = vec![0.0; matrix.columns()];
        for row in 0..matrix.rows() {
            matrix.copy_row(row, &mut values);
            if let Some(gaps) = self.gaps() {
                gaps.copy_row(row, &mut missing);
            }
            for (column, &value) in values.iter().enumerate() {
                if missing[column] != 0.0 || is_unusable(column, value) {
                    list.push(row, column);
                }
            }
        }
        list.finish(matrix.rows())
    }
}
