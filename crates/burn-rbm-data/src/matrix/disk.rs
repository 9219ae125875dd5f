//! Rows that stay in their file, and are read a block at a time.

use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::row::Row;
use super::summary::Summary;
use crate::error::{Parsed, Problem, Result, problem};
use crate::readers::{Readers, joined};

/// The blocks that are kept hold about this many values: 16 MiB.
const CACHED_VALUES: usize = 1 << 22;

/// One for each thread that reads on in a place of its own.
const MOST_CACHED_BLOCKS: usize = 64;

pub(crate) trait RowSource: Send + Sync + RefUnwindSafe {
    /// `[rows, columns]`.
    fn size(&self) -> [usize; 2];

    /// The values of these rows, each finite, or NaN for a gap.
    fn read(&self, rows: Range<usize>) -> Parsed<Vec<f32>>;
}

/// Which of a file's two matrices is meant.
#[derive(Clone, Copy)]
pub(super) enum Plane {
    Values,
    Gaps,
}

pub(super) struct Disk {
    name: String,
    source: Box<dyn RowSource>,
    pub(super) block_rows: usize,
    readers: AssertUnwindSafe<Option<Arc<dyn Readers>>>,
    /// For each column, its first known value, which stands in for its gaps.
    stand_ins: Vec<f32>,
    /// The latest first.
    cache: Mutex<VecDeque<Arc<Block>>>,
    /// The first read that failed.
    fault: OnceLock<Problem>,
}

/// What a first pass over a file finds.
pub(super) enum Census {
    Whole(Summary),
    Gaps(u64),
}

/// The same in some of its rows.
#[derive(Serialize, Deserialize)]
struct Survey {
    /// NaN for a column without a known value.
    stand_ins: Vec<f32>,
    summary: Option<Summary>,
    gaps: u64,
}

impl Survey {
    fn of(source: &dyn RowSource, rows: Range<usize>, block_rows: usize) -> Parsed<Self> {
        let [_, columns] = source.size();
        let mut survey = Self {
            stand_ins: vec![f32::NAN; columns],
            summary: None,
            gaps: 0,
        };
        for first in rows.clone().step_by(block_rows) {
            let values = source.read(first..rows.end.min(first + block_rows))?;
            survey.gaps += values.iter().filter(|value| value.is_nan()).count() as u64;
            if survey.stand_ins.iter().any(|value| value.is_nan()) {
                for row in values.chunks(columns) {
                    fill_gaps(&mut survey.stand_ins, row);
                }
            }
            survey.summary = Summary::join_any(survey.summary, Some(Summary::of_floats(&values)));
        }
        Ok(survey)
    }

    fn join(mut self, below: Self) -> Self {
        fill_gaps(&mut self.stand_ins, &below.stand_ins);
        self.summary = Summary::join_any(self.summary, below.summary);
        self.gaps += below.gaps;
        self
    }
}

struct Block {
    rows: Range<usize>,
    values: Vec<f32>,
    gaps: Vec<u8>,
}

impl Disk {
    /// Reads every row once, so that a fault is found before any work is done. Each of several
    /// `readers` takes its share.
    pub(super) fn open(
        name: &str,
        source: Box<dyn RowSource>,
        block_rows: usize,
        readers: Option<Arc<dyn Readers>>,
    ) -> Parsed<(Self, Census)> {
        let [rows, columns] = source.size();
        let survey = |rows| Survey::of(&*source, rows, block_rows);
        let Survey {
            mut stand_ins,
            summary,
            gaps,
        } = match readers.as_deref() {
            None => survey(0..rows)?,
            Some(readers) => joined(readers, survey(readers.share(rows))?, Survey::join)
                .ok_or_else(|| problem!("another process has failed"))?,
        };
        fill_gaps(&mut stand_ins, &vec![0.0; columns]);
        let census = match summary {
            Some(summary) if gaps == 0 => Census::Whole(summary),
            _ => Census::Gaps(gaps),
        };
        let disk = Self {
            name: name.to_owned(),
            source,
            block_rows,
            readers: AssertUnwindSafe(readers),
            stand_ins,
            cache: Mutex::default(),
            fault: OnceLock::new(),
        };
        Ok((disk, census))
    }

    pub(super) fn size(&self) -> [usize; 2] {
        self.source.size()
    }

    pub(super) fn is_shared(&self) -> bool {
        self.readers.is_some()
    }

    /// See [`Matrix::by_shares`](super::Matrix::by_shares). It is for a view of so many `rows`.
    pub(super) fn by_shares<T: Serialize + DeserializeOwned>(
        &self,
        rows: usize,
        pass: impl Fn(Range<usize>) -> T,
        join: impl Fn(T, T) -> T,
    ) -> T {
        let shared = |readers: &dyn Readers| joined(readers, pass(readers.share(rows)), join);
        let found = self.readers.as_deref().and_then(shared);
        found.unwrap_or_else(|| pass(0..rows))
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.fault.get() {
            Some(fault) => Err(fault.clone().in_file(&self.name)),
            None => Ok(()),
        }
    }

    pub(super) fn with_row<T>(&self, plane: Plane, row: usize, visit: impl FnOnce(Row) -> T) -> T {
        let block = self.block_with(row);
        let columns = self.stand_ins.len();
        let start = (row - block.rows.start) * columns;
        visit(match plane {
            Plane::Values => Row::Floats(&block.values[start..][..columns]),
            Plane::Gaps => Row::Bytes(&block.gaps[start..][..columns]),
        })
    }

    /// A row that follows a kept one is read with a whole block. Any other is read alone, so that
    /// a random sample costs no more than its own rows.
    fn block_with(&self, row: usize) -> Arc<Block> {
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let is_next = {
            let cache = cache();
            if let Some(block) = cache.iter().find(|block| block.rows.contains(&row)) {
                return block.clone();
            }
            cache.iter().any(|block| block.rows.end == row)
        };
        let [rows, columns] = self.size();
        let count = if is_next { self.block_rows } else { 1 };
        let block = Arc::new(self.read(row..rows.min(row + count)));
        let room = CACHED_VALUES / (self.block_rows * columns);
        let mut cache = cache();
        cache.push_front(block.clone());
        cache.truncate(room.clamp(2, MOST_CACHED_BLOCKS));
        block
    }

    fn read(&self, rows: Range<usize>) -> Block {
        let columns = self.stand_ins.len();
        let mut values = self.source.read(rows.clone()).unwrap_or_else(|fault| {
            self.fault.get_or_init(|| fault);
            self.stand_ins.repeat(rows.len())
        });
        let gaps = values.iter().map(|value| value.is_nan().into()).collect();
        for row in values.chunks_mut(columns) {
            fill_gaps(row, &self.stand_ins);
        }
        Block { rows, values, gaps }
    }
}

fn fill_gaps(row: &mut [f32], others: &[f32]) {
    for (value, &other) in row.iter_mut().zip(others) {
        *value = if value.is_nan() { other } else { *value };
    }
}
