//! Some of the rows of a file that is not held in memory.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::disk::{Disk, Plane};
use super::row::Row;
use super::summary::Summary;

pub(super) struct View {
    pub(super) disk: Arc<Disk>,
    plane: Plane,
    runs: Vec<Run>,
    summary: OnceLock<Summary>,
}

/// Rows that follow one another in the file.
struct Run {
    /// The view's number for the first of them.
    first: usize,
    in_file: Range<usize>,
}

impl View {
    pub(super) fn whole(disk: Arc<Disk>, plane: Plane, summary: Option<Summary>) -> Self {
        let [rows, _] = disk.size();
        let run = Run {
            first: 0,
            in_file: 0..rows,
        };
        Self {
            disk,
            plane,
            runs: vec![run],
            summary: summary.map_or_else(OnceLock::new, OnceLock::from),
        }
    }

    pub(super) fn rows(&self) -> usize {
        let last = self.runs.last();
        last.map_or(0, |run| run.first + run.in_file.len())
    }

    pub(super) fn with_row<T>(&self, row: usize, visit: impl FnOnce(Row) -> T) -> T {
        self.disk
            .with_row(self.plane, self.run_from(row).start, visit)
    }

    pub(super) fn select(&self, ranges: impl Iterator<Item = Range<usize>>) -> Self {
        let mut view = Self {
            disk: self.disk.clone(),
            plane: self.plane,
            runs: Vec::new(),
            summary: OnceLock::new(),
        };
        for mut wanted in ranges {
            while !wanted.is_empty() {
                let run = self.run_from(wanted.start);
                let count = run.len().min(wanted.len());
                view.push(run.start..run.start + count);
                wanted.start += count;
            }
        }
        view
    }

    /// The first call may take a pass over the rows.
    pub(super) fn summary(&self) -> Summary {
        let [_, columns] = self.disk.size();
        let pass = |rows: Range<usize>| {
            let mut values = vec![0.0; columns];
            let rows = rows.map(|row| {
                self.with_row(row, |row| row.copy_to(&mut values));
                Summary::of_floats(&values)
            });
            rows.reduce(Summary::join)
        };
        *self.summary.get_or_init(|| {
            let found = self.disk.by_shares(self.rows(), pass, Summary::join_any);
            found.unwrap_or(Summary::of_ones(0))
        })
    }

    /// The file's rows from this one of the view to the end of its run.
    fn run_from(&self, row: usize) -> Range<usize> {
        assert!(row < self.rows(), "there is no row {row}");
        let run = &self.runs[self.runs.partition_point(|run| run.first <= row) - 1];
        run.in_file.start + (row - run.first)..run.in_file.end
    }

    fn push(&mut self, in_file: Range<usize>) {
        let first = self.rows();
        match self.runs.last_mut() {
            Some(last) if last.in_file.end == in_file.start => last.in_file.end = in_file.end,
            _ => self.runs.push(Run { first, in_file }),
        }
    }
}
