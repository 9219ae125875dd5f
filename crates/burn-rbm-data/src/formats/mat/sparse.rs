//! A sparse matrix: its entries column after column, each with its row.

use super::parts::{Parts, damaged};
use super::variable::{Class, Variable};
use crate::error::Parsed;
use crate::formats::element::Kind;
use crate::formats::entries::{Entries, Precision};

pub(super) fn entries(variable: &Variable, mut parts: Parts, file_bytes: usize) -> Parsed<Entries> {
    let misfit = || damaged(&format!("the entries do not fit {variable}"));
    let [height, width] = variable.shape[..] else {
        return Err(misfit());
    };
    let (rows, starts) = (parts.next()?.numbers()?, parts.next()?.numbers()?);
    let count = starts.natural(width as usize).ok_or_else(misfit)?;
    let part = parts.next()?;
    let values = match part.numbers() {
        Ok(values) if values.len() >= count && part.data.len() != rows.len() => values,
        // MATLAB writes logical entries as bytes, but tags them as doubles.
        _ if variable.class == Class::SparseLogical => part.numbers_as(Kind::Bool, 1)?,
        other => other?,
    };
    if count > values.len() || starts.len() - 1 != width as usize {
        return Err(misfit());
    }
    let precision = Precision::of(values.element).ok_or_else(misfit)?;
    let mut entries = Entries::new([height, width], count, precision, file_bytes)?;
    let walk = starts.for_each_in_runs(|column, entry| {
        entries.push([rows.natural(entry)?, column], values.wide(entry)?)
    });
    walk.ok_or_else(misfit)?;
    Ok(entries)
}
