//! The matrix itself.

use std::fmt;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::disk::{Census, Disk, Plane, RowSource};
use super::layout::{Depth, Layout, Tally};
use super::lent::Lent;
use super::row::{Nonzeros, Row};
use super::storage::Storage;
use super::view::View;
use super::{Entry, MatrixBuilder, Summary, bits};
use crate::Readers;
use crate::error::{Parsed, Result, problem};

/// Finite values, an example a row. Clones share their storage.
///
/// They are held as bits when all are 0 or 1, as bytes when all are integers from 0 to 255, and
/// as `f32` otherwise. The zeros are left out if that halves the size. The floats of an array that
/// is [held](crate::Held) elsewhere stay there, unless all are 0 or 1.
///
/// Those of a file that is [too large](crate::ReadOptions::with_memory_limit) stay in it, and are
/// read as they are asked for. See [`block_rows`](Self::block_rows) and [`check`](Self::check).
#[derive(Clone)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Memory(Arc<Storage>),
    Lent(Arc<Lent>),
    Disk(Arc<View>),
}

impl Matrix {
    /// Takes values row after row. They must be finite and fill whole rows.
    pub fn from_values(values: Vec<f32>, columns: usize) -> Result<Self> {
        let count = values.len();
        if columns == 0 || !count.is_multiple_of(columns) {
            return Err(
                problem!("{count} values do not fill rows of {columns} columns").in_file("matrix"),
            );
        }
        if let Some(index) = values.iter().position(|value| !value.is_finite()) {
            let (row, column, value) = (index / columns + 1, index % columns + 1, values[index]);
            return Err(
                problem!("row {row}, column {column}: {value} is not a finite number")
                    .in_file("matrix"),
            );
        }
        let mut builder = MatrixBuilder::new(columns);
        for row in values.chunks(columns) {
            builder.push_floats(row);
        }
        Ok(builder.finish())
    }

    /// Takes the rows that `tally` counted, and moves them to the best storage for them.
    pub(super) fn new(mut storage: Storage, tally: Tally) -> Self {
        storage.convert(tally.best(), tally.rows, tally.columns);
        storage.shrink_to_fit();
        Self {
            rows: tally.rows,
            columns: tally.columns,
            place: Place::Memory(Arc::new(storage)),
        }
    }

    /// The values of a `source` that stays on the disk, and ones at its gaps if it has any.
    pub(crate) fn on_disk(
        name: &str,
        source: Box<dyn RowSource>,
        block_rows: usize,
        readers: Option<Arc<dyn Readers>>,
    ) -> Parsed<(Self, Option<Self>)> {
        let (disk, census) = Disk::open(name, source, block_rows, readers)?;
        let disk = Arc::new(disk);
        let [rows, columns] = disk.size();
        let whole = |plane, summary| Self::of_view(View::whole(disk.clone(), plane, summary));
        Ok(match census {
            Census::Whole(summary) => (whole(Plane::Values, Some(summary)), None),
            Census::Gaps(count) => {
                let ones = Summary::of_ones(count).among_zeros(rows as u64 * columns as u64);
                (
                    whole(Plane::Values, None),
                    Some(whole(Plane::Gaps, Some(ones))),
                )
            }
        })
    }

    /// The matrix that shares these `f32` values, if that is [possible and worth it](Lent::new).
    pub(crate) fn lent(values: &Bytes, columns: usize) -> Option<Self> {
        Lent::new(values, columns).map(|lent| Self::of_lent(lent, columns))
    }

    fn of_lent(lent: Lent, columns: usize) -> Self {
        Self {
            rows: lent.rows(),
            columns,
            place: Place::Lent(Arc::new(lent)),
        }
    }

    fn of_view(view: View) -> Self {
        Self {
            rows: view.rows(),
            columns: view.disk.size()[1],
            place: Place::Disk(Arc::new(view)),
        }
    }

    /// If the values stay in their file, how many consecutive rows are worth one read. Passes in
    /// the order of the rows are fast, and each jump costs a seek.
    pub fn block_rows(&self) -> Option<NonZeroUsize> {
        match &self.place {
            Place::Memory(_) | Place::Lent(_) => None,
            Place::Disk(view) => NonZeroUsize::new(view.disk.block_rows),
        }
    }

    /// Whether [several processes](crate::ReadOptions::with_readers) read it together.
    pub fn is_shared(&self) -> bool {
        matches!(&self.place, Place::Disk(view) if view.disk.is_shared())
    }

    /// What a `pass` finds in all the rows. If it [is shared](Self::is_shared), each process makes the
    /// pass over its own rows, which may be none, and `join` puts the findings together in order.
    pub fn by_shares<T: Serialize + DeserializeOwned>(
        &self,
        pass: impl Fn(Range<usize>) -> T,
        join: impl Fn(T, T) -> T,
    ) -> T {
        match &self.place {
            Place::Memory(_) | Place::Lent(_) => pass(0..self.rows),
            Place::Disk(view) => view.disk.by_shares(self.rows, pass, join),
        }
    }

    /// Fails if the values stay in their file, and some could not be read again. Such rows came
    /// with other values of their columns, so call this before trusting a result.
    pub fn check(&self) -> Result<()> {
        match &self.place {
            Place::Memory(_) | Place::Lent(_) => Ok(()),
            Place::Disk(view) => view.disk.check(),
        }
    }

    /// The number of examples.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of values in each example.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Writes one row into `out`.
    ///
    /// # Panics
    /// If there is no such row, or `out` is not [`columns`](Self::columns) long.
    pub fn copy_row(&self, row: usize, out: &mut [f32]) {
        assert_eq!(out.len(), self.columns, "`out` must hold exactly one row");
        self.with_row(row, |row| row.copy_to(out));
    }

    /// Calls `visit` with the column and the value of each nonzero of a row, from left to right.
    /// It spends no time on the zeros of a sparse matrix.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn for_each_nonzero(&self, row: usize, visit: impl FnMut(usize, f32)) {
        self.with_row(row, |row| row.for_each_nonzero(visit));
    }

    /// The given rows at 64 values a word, if the matrix is held as bits or as the places of its ones.
    /// Each row starts a new word, and has its first column in the lowest bit.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn bit_words(&self, rows: &[usize]) -> Option<Vec<u64>> {
        let mut words = Vec::new();
        for &row in rows {
            self.with_row(row, |row| match row {
                Row::Bits(packed) => {
                    words.extend(bits::words(packed));
                    Some(())
                }
                Row::Sparse(columns, Nonzeros::Ones) => {
                    let first = words.len();
                    words.resize(first + self.columns.div_ceil(64), 0);
                    for &column in columns {
                        words[first + column as usize / 64] |= 1 << (column % 64);
                    }
                    Some(())
                }
                _ => None,
            })?;
        }
        Some(words)
    }

    /// All values, row after row. This takes four bytes for each, zeros included.
    pub fn to_vec(&self) -> Vec<f32> {
        let mut values = vec![0.0; self.rows * self.columns];
        for (row, out) in values.chunks_mut(self.columns.max(1)).enumerate() {
            self.copy_row(row, out);
        }
        values
    }

    /// The given rows, in the given order.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Matrix {
        self.select_each(rows.iter().map(|&row| row..row + 1))
    }

    /// Like [`select`](Self::select), for more rows than could be listed.
    pub fn select_ranges(&self, ranges: &[Range<usize>]) -> Matrix {
        self.select_each(ranges.iter().cloned())
    }

    fn select_each(&self, ranges: impl Iterator<Item = Range<usize>>) -> Matrix {
        match &self.place {
            Place::Memory(_) => {}
            Place::Lent(lent) => return Self::of_lent(lent.select(ranges.flatten()), self.columns),
            Place::Disk(view) => return Self::of_view(view.select(ranges)),
        }
        let mut builder = MatrixBuilder::new(self.columns);
        for row in ranges.flatten() {
            self.with_row(row, |row| builder.push_row(row));
        }
        builder.finish()
    }

    /// The matrix with rows and columns exchanged.
    pub fn transposed(&self) -> Matrix {
        if !self.is_sparse() {
            return build(self.columns, self.rows, |row, column| self.get(column, row));
        }
        let mut cells = Vec::new();
        for row in 0..self.rows {
            self.for_each_nonzero(row, |column, value| {
                cells.push((column as u32, row as u32, value));
            });
        }
        cells.sort_unstable_by_key(|&(row, column, _)| (row, column));
        let (mut builder, mut cells) = (MatrixBuilder::new(self.rows), cells.iter().peekable());
        for row in 0..self.columns as u32 {
            let own = std::iter::from_fn(|| cells.next_if(|cell| cell.0 == row));
            builder.push_entries(own.map(|&(_, column, value)| Entry { column, value }));
        }
        builder.finish()
    }

    /// The range and kind of the values.
    pub fn summary(&self) -> Summary {
        match &self.place {
            Place::Memory(storage) => storage.summary(self.rows as u64 * self.columns as u64),
            Place::Lent(lent) => lent.summary(),
            Place::Disk(view) => view.summary(),
        }
    }

    /// About what the values take in memory, or would.
    pub(crate) fn bytes_in_memory(&self) -> u64 {
        let summary = self.summary();
        let depth = match summary.max() {
            _ if !summary.all_integers() || summary.min() < 0.0 => Depth::Float,
            ..=1.0 => Depth::Bit,
            ..=255.0 => Depth::Byte,
            _ => Depth::Float,
        };
        let tally = Tally {
            rows: self.rows,
            columns: self.columns,
            depth,
            nonzeros: summary.nonzero(),
        };
        tally.bytes(tally.best())
    }

    /// Like [`select`](Self::select), but in place if no clone shares the storage.
    pub(crate) fn into_rows(self, rows: Range<usize>) -> Matrix {
        let Place::Memory(storage) = self.place else {
            return self.select_ranges(&[rows]);
        };
        let mut storage = Arc::unwrap_or_clone(storage);
        storage.keep_rows(rows.clone(), self.columns);
        let mut tally = Tally::new(self.columns);
        for row in 0..rows.len() {
            tally.add(storage.row(row, self.columns));
        }
        Self::new(storage, tally)
    }

    /// The given columns, in the given order. None may be given twice.
    pub(crate) fn select_columns(&self, columns: &[usize]) -> Matrix {
        if !self.is_sparse() {
            return build(self.rows, columns.len(), |row, column| {
                self.get(row, columns[column])
            });
        }
        let mut places = vec![None; self.columns];
        for (&column, place) in columns.iter().zip(0..) {
            places[column] = Some(place);
        }
        self.mapped(columns.len(), &[], |column, value| {
            places[column].map(|column| Entry { column, value })
        })
    }

    /// Replaces each code by its entry in its column's list. Columns with an empty list are kept.
    pub(crate) fn recoded(&self, codes: &[Vec<usize>]) -> Matrix {
        let recode = |column: usize, value: f32| {
            codes[column]
                .get(value as usize)
                .map_or(value, |&code| code as f32)
        };
        if !self.is_sparse() {
            return build(self.rows, self.columns, |row, column| {
                recode(column, self.get(row, column))
            });
        }
        let entry = |column: usize, value| Entry {
            column: column as u32,
            value: recode(column, value),
        };
        let mut background = Vec::from_iter((0..self.columns).map(|column| entry(column, 0.0)));
        background.retain(|entry| entry.value != 0.0);
        self.mapped(self.columns, &background, |column, value| {
            Some(entry(column, value))
        })
    }

    #[inline]
    pub(crate) fn get(&self, row: usize, column: usize) -> f32 {
        self.with_row(row, |row| row.get(column))
    }

    #[inline]
    fn with_row<T>(&self, row: usize, visit: impl FnOnce(Row) -> T) -> T {
        match &self.place {
            Place::Memory(storage) => visit(storage.row(row, self.columns)),
            Place::Lent(lent) => visit(Row::Floats(lent.row(row))),
            Place::Disk(view) => view.with_row(row, visit),
        }
    }

    fn is_sparse(&self) -> bool {
        matches!(&self.place, Place::Memory(storage) if matches!(storage.layout(), Layout::Sparse(_)))
    }

    /// What `map` makes of the nonzeros of each row, laid over `background`.
    fn mapped(
        &self,
        columns: usize,
        background: &[Entry],
        map: impl Fn(usize, f32) -> Option<Entry>,
    ) -> Matrix {
        let (mut builder, mut entries) = (MatrixBuilder::new(columns), Vec::new());
        for row in 0..self.rows {
            self.for_each_nonzero(row, |column, value| entries.extend(map(column, value)));
            builder.push_over(background, &mut entries);
        }
        builder.finish()
    }
}

impl PartialEq for Matrix {
    fn eq(&self, other: &Self) -> bool {
        let row = |matrix: &Self, row| matrix.select(&[row]).to_vec();
        [self.rows, self.columns] == [other.rows, other.columns]
            && match (&self.place, &other.place) {
                // The values alone decide the storage, so equal matrices are stored alike.
                (Place::Memory(own), Place::Memory(other)) => own == other,
                _ => (0..self.rows).all(|index| row(self, index) == row(other, index)),
            }
    }
}

impl fmt::Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let storage = match &self.place {
            Place::Memory(storage) => storage,
            Place::Lent(_) => return write!(f, "Matrix({} × {} lent)", self.rows, self.columns),
            Place::Disk(_) => return write!(f, "Matrix({} × {} on disk)", self.rows, self.columns),
        };
        let (form, depth) = match storage.layout() {
            Layout::Dense(depth) => ("", depth),
            Layout::Sparse(depth) => ("sparse ", depth),
        };
        let values = match depth {
            Depth::Bit => "bits",
            Depth::Byte => "bytes",
            Depth::Float => "floats",
        };
        write!(f, "Matrix({} × {} {form}{values})", self.rows, self.columns)
    }
}

fn build(rows: usize, columns: usize, value: impl Fn(usize, usize) -> f32) -> Matrix {
    let (mut builder, mut values) = (MatrixBuilder::new(columns), Vec::new());
    for row in 0..rows {
        values.clear();
        values.extend((0..columns).map(|column| value(row, column)));
        builder.push_floats(&values);
    }
    builder.finish()
}
