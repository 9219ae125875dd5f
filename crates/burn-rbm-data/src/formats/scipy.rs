//! The arrays that `scipy.sparse.save_npz` puts in an NPZ file.
//!
//! Every layout has `format`, `shape` and `data`. CSR, CSC and BSR add `indices` and `indptr`; COO adds
//! `row` and `col`, or both as `coords`; DIA adds `offsets`.

use super::axes::{Axes, Order};
use super::entries::{Entries, Precision};
use super::npy;
use super::numbers::Numbers;
use crate::error::{Parsed, Problem, problem, quoted};

pub(super) const COMMON_ARRAYS: [&str; 3] = ["format", "shape", "data"];

/// From the name of an array to its NPY file, if the archive has it.
type Load<'a> = &'a mut dyn FnMut(&str) -> Parsed<Option<Vec<u8>>>;

enum Layout {
    Rows,
    Columns,
    Coordinates,
    /// As `Rows`, with a dense block for each entry.
    Blocks,
    Diagonals,
}

/// The array `data`, whose values are counted in C order however they are stored.
struct Data<'a> {
    shape: Vec<usize>,
    axes: Axes,
    numbers: Numbers<'a>,
}

impl<'a> Data<'a> {
    fn parse(file: &'a [u8]) -> Parsed<Self> {
        let (header, data) = npy::split(file)?;
        if header.data_bytes() != Some(data.len() as u64) {
            return Err(damaged("an array is not as its header says"));
        }
        let shape = Vec::from_iter(header.shape.iter().map(|&length| length as usize));
        // An empty array may claim any length for its other axes.
        let stored = if data.is_empty() { &[][..] } else { &shape };
        let element = header.element;
        Ok(Self {
            axes: Axes::new(stored, header.order, &Vec::from_iter(0..stored.len())),
            shape,
            numbers: Numbers { element, data },
        })
    }

    fn len(&self) -> usize {
        self.numbers.len()
    }

    fn get(&self, index: usize) -> Option<f64> {
        (index < self.len()).then(|| self.numbers.wide(self.axes.offset(index)))?
    }
}

/// Adds the value at an index of `data` to a place. `None` if either is out of range.
type Push<'a> = &'a mut dyn FnMut([usize; 2], usize) -> Option<()>;

pub(super) fn entries(load: Load, file_bytes: usize) -> Parsed<Entries> {
    let layout = layout(load)?;
    let shape = shape(load)?;
    let file = required(load, "data")?;
    let data = Data::parse(&file)?;
    let precision =
        Precision::of(data.numbers.element).ok_or_else(|| damaged("its data is text"))?;
    // As with a dense array, one axis is one column.
    let size = [shape[0], shape.get(1).copied().unwrap_or(1)];
    let mut entries = Entries::new(size, data.len(), precision, file_bytes)?;
    let push = &mut |place, index| entries.push(place, data.get(index)?);
    let [rows, columns] = size.map(|length| length as usize);

    match (layout, &data.shape[..]) {
        (Layout::Coordinates, &[count]) => coordinates(load, shape.len(), count, push),
        (Layout::Rows, &[count]) if shape.len() == 2 => {
            runs(load, rows, count, |row, column, entry| {
                push([row, column], entry)
            })
        }
        // A vector is stored as one row, which is our one column.
        (Layout::Rows | Layout::Columns, &[count]) => {
            runs(load, columns, count, |column, row, entry| {
                push([row, column], entry)
            })
        }
        (Layout::Blocks, &[count, height, width]) if height > 0 && width > 0 => {
            runs(load, rows / height, count, |down, across, entry| {
                let left = across.checked_mul(width).filter(|&left| left < columns)?;
                (0..height * width).try_for_each(|cell| {
                    let place = [down * height + cell / width, left + cell % width];
                    push(place, entry * height * width + cell)
                })
            })
        }
        (Layout::Diagonals, &[count, length]) => {
            diagonals(load, [rows, columns], [count, length], push)
        }
        _ => Err(uneven()),
    }?;
    Ok(entries)
}

fn coordinates(load: Load, rank: usize, count: usize, push: Push) -> Parsed<()> {
    let files = match load("coords")? {
        Some(coords) => vec![coords],
        None => vec![required(load, "row")?, required(load, "col")?],
    };
    let axes = axes(&files, rank, count)?;
    let walk = (0..count).try_for_each(|entry| {
        let column = axes.get(1).map_or(Some(0), |axis| axis.natural(entry));
        push([axes[0].natural(entry)?, column?], entry)
    });
    walk.ok_or_else(misfit)
}

/// Calls `visit` with each entry's run, its index within the run, and its position among all.
fn runs(
    load: Load,
    run_count: usize,
    entry_count: usize,
    mut visit: impl FnMut(usize, usize, usize) -> Option<()>,
) -> Parsed<()> {
    let indices = required(load, "indices")?;
    let indices = numbers(&indices)?;
    let starts = required(load, "indptr")?;
    let starts = numbers(&starts)?;
    if starts.len().checked_sub(1) != Some(run_count) || indices.len() != entry_count {
        return Err(uneven());
    }
    let walk = starts.for_each_in_runs(|run, entry| visit(run, indices.natural(entry)?, entry));
    walk.ok_or_else(misfit)
}

/// Each diagonal has a value for each column, even where it runs outside the matrix.
fn diagonals(
    load: Load,
    [rows, columns]: [usize; 2],
    [count, length]: [usize; 2],
    push: Push,
) -> Parsed<()> {
    let offsets = required(load, "offsets")?;
    let offsets = numbers(&offsets)?;
    if offsets.len() != count {
        return Err(uneven());
    }
    for diagonal in 0..count {
        let offset = offsets.wide(diagonal).ok_or_else(misfit)? as isize;
        for column in 0..length.min(columns) {
            if let Some(row) = column.checked_sub_signed(offset).filter(|&row| row < rows) {
                push([row, column], diagonal * length + column).ok_or_else(misfit)?;
            }
        }
    }
    Ok(())
}

fn layout(load: Load) -> Parsed<Layout> {
    let file = required(load, "format")?;
    let name = numbers(&file)?;
    if name.len() != 1 {
        return Err(damaged("its format is not one word"));
    }
    match &name.element.text(name.data)?[..] {
        "csr" => Ok(Layout::Rows),
        "csc" => Ok(Layout::Columns),
        "bsr" => Ok(Layout::Blocks),
        "dia" => Ok(Layout::Diagonals),
        "coo" => Ok(Layout::Coordinates),
        other => Err(problem!(
            "SciPy's sparse format {} is not supported; save the matrix with .tocsr()",
            quoted(other)
        )),
    }
}

/// One length or two.
fn shape(load: Load) -> Parsed<Vec<u64>> {
    let file = required(load, "shape")?;
    let lengths = numbers(&file)?;
    if !matches!(lengths.len(), 1 | 2) {
        return Err(problem!(
            "the sparse array has {} axes; reshape it to have an example a row",
            lengths.len()
        ));
    }
    (0..lengths.len())
        .map(|axis| Some(lengths.natural(axis)? as u64))
        .collect::<Option<_>>()
        .ok_or_else(|| damaged("its shape is impossible"))
}

/// The `count` positions along each axis, from a file for each or from one for all.
fn axes(files: &[Vec<u8>], rank: usize, count: usize) -> Parsed<Vec<Numbers<'_>>> {
    let (mut axes, per_file) = (Vec::new(), rank / files.len());
    for file in files {
        let Numbers { element, data } = numbers(file)?;
        let bytes = count.saturating_mul(element.size());
        if per_file == 0 || data.len() != bytes.saturating_mul(per_file) {
            return Err(uneven());
        }
        axes.extend((0..per_file).map(|axis| Numbers {
            element,
            data: &data[axis * bytes..][..bytes],
        }));
    }
    Ok(axes)
}

fn required(load: Load, name: &str) -> Parsed<Vec<u8>> {
    load(name)?.ok_or_else(|| damaged(&format!("it has no array {}", quoted(name))))
}

/// All the elements of an NPY file, which may be one or none.
fn numbers(file: &[u8]) -> Parsed<Numbers<'_>> {
    let (header, data) = npy::split(file)?;
    let is_in_order = header.order == Order::C || header.shape.len() < 2;
    if header.data_bytes() != Some(data.len() as u64) || !is_in_order {
        return Err(damaged("an array is not as its header says"));
    }
    let element = header.element;
    Ok(Numbers { element, data })
}

fn misfit() -> Problem {
    damaged("its indices do not fit its shape")
}

fn uneven() -> Problem {
    damaged("the lengths of its arrays do not match")
}

fn damaged(fault: &str) -> Problem {
    problem!("the SciPy sparse matrix is damaged ({fault}); save it again with save_npz")
}
