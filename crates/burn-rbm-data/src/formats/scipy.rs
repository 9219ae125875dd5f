//! The arrays that `scipy.sparse.save_npz` puts in an NPZ file.
//!
//! Every layout has `format`, `shape` and `data`. CSR and CSC add `indices` and `indptr`; COO adds
//! `row` and `col`, or both as `coords`.

use super::axes::Order;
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
}

pub(super) fn entries(load: Load, file_bytes: usize) -> Parsed<Entries> {
    let (layout, shape) = (layout(load)?, shape(load)?);
    let data = required(load, "data")?;
    let values = numbers(&data)?;
    let precision = Precision::of(values.element).ok_or_else(|| damaged("its data is text"))?;
    // As with a dense array, one axis is one column.
    let size = [shape[0], shape.get(1).copied().unwrap_or(1)];
    let mut entries = Entries::new(size, values.len(), precision, file_bytes)?;
    let mut push = |place, entry| entries.push(place, values.wide(entry)?);

    let walk = if let Layout::Coordinates = layout {
        let files = match load("coords")? {
            Some(coords) => vec![coords],
            None => vec![required(load, "row")?, required(load, "col")?],
        };
        let axes = axes(&files, shape.len(), values.len())?;
        (0..values.len()).try_for_each(|entry| {
            let column = axes.get(1).map_or(Some(0), |axis| axis.natural(entry));
            push([axes[0].natural(entry)?, column?], entry)
        })
    } else {
        let (indices, starts) = (required(load, "indices")?, required(load, "indptr")?);
        let (indices, starts) = (numbers(&indices)?, numbers(&starts)?);
        // A vector is stored as one row, which is our one column.
        let by_row = matches!((layout, shape.len()), (Layout::Rows, 2));
        let runs = if by_row { size[0] } else { size[1] };
        if (starts.len() as u64).checked_sub(1) != Some(runs) || indices.len() != values.len() {
            return Err(uneven());
        }
        starts.for_each_in_runs(|run, entry| {
            let index = indices.natural(entry)?;
            push(if by_row { [run, index] } else { [index, run] }, entry)
        })
    };
    walk.ok_or_else(|| damaged("its indices do not fit its shape"))?;
    Ok(entries)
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

fn uneven() -> Problem {
    damaged("the lengths of its arrays do not match")
}

fn damaged(fault: &str) -> Problem {
    problem!("the SciPy sparse matrix is damaged ({fault}); save it again with save_npz")
}
