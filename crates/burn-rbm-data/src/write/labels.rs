//! A column of labels, such as a classifier's predictions.

use std::io::{self, Write};
use std::path::Path;

use npyz::{AutoSerialize, DType};

use super::npy;
use super::parquet::{self, ColumnType};
use crate::atomic::{invalid, write_with};
use crate::codes::has_twins;
use crate::error::{Result, quoted};
use crate::spelling::canonical;
use crate::{Ids, spreadsheet};

/// Writes a label a row, as the extension says.
///
/// | extension | contents |
/// | --- | --- |
/// | `.csv` | A column called `name`, after the IDs. |
/// | `.parquet` | The same, as the type that holds every label exactly. |
/// | `.txt` | The labels alone, one a line. A label with a line break is refused. |
/// | `.npy` | A vector of int64, float64 or strings: the first that holds every label exactly. |
pub fn write_labels(path: &Path, name: &str, labels: &[&str], ids: Option<&Ids>) -> Result<()> {
    write_with(path, |out| {
        check(labels, ids)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("csv") => write_csv(out, name, labels, ids),
            Some("parquet") => write_parquet(out, name, labels, ids),
            Some("txt") => write_lines(out, labels),
            Some("npy") => write_npy(out, labels),
            _ => Err(invalid("the name must end in .csv, .parquet, .txt or .npy")),
        }
    })
}

fn check(labels: &[&str], ids: Option<&Ids>) -> io::Result<()> {
    if let Some(ids) = ids.filter(|ids| ids.len() != labels.len()) {
        let (ids, labels) = (ids.len(), labels.len());
        return Err(invalid(format!("there are {ids} IDs for {labels} labels")));
    }
    match labels.iter().find(|label| label.trim().is_empty()) {
        Some(label) => Err(not_one_line(label)),
        None => Ok(()),
    }
}

fn write_lines(out: &mut impl Write, labels: &[&str]) -> io::Result<()> {
    labels
        .iter()
        .try_for_each(|label| match label.contains(['\r', '\n']) {
            true => Err(not_one_line(label)),
            false => writeln!(out, "{label}"),
        })
}

/// Such a label would shift the rows after it.
fn not_one_line(label: &str) -> io::Error {
    invalid(format!(
        "the label {} is not one line of text",
        quoted(label)
    ))
}

fn write_csv(
    out: &mut impl Write,
    name: &str,
    labels: &[&str],
    ids: Option<&Ids>,
) -> io::Result<()> {
    let mut write_row = |id: Option<&str>, label: &str| {
        if let Some(id) = id {
            write!(out, "{},", spreadsheet::field(id))?;
        }
        writeln!(out, "{}", spreadsheet::field(label))
    };
    write_row(ids.map(Ids::name), name)?;
    (labels.iter().zip(0..))
        .try_for_each(|(label, row)| write_row(ids.and_then(|ids| ids.get(row)), label))
}

fn write_parquet(
    out: &mut impl Write,
    name: &str,
    labels: &[&str],
    ids: Option<&Ids>,
) -> io::Result<()> {
    let mut columns = Vec::from_iter(ids.map(|ids| (ids.name(), Vec::from_iter(ids.iter()))));
    columns.push((name, labels.to_vec()));
    let types = columns
        .iter()
        .map(|(_, cells)| ColumnType::of_codes(cells.iter().copied()));
    let types = Vec::from_iter(types);
    let fields = types
        .iter()
        .zip(&columns)
        .map(|(own, (name, _))| own.field(name));
    let mut file = parquet::start(fields.collect::<std::result::Result<_, _>>()?, None)?;
    let mut group = file.next_row_group()?;
    for (own, (_, cells)) in types.iter().zip(&columns) {
        own.write(&mut group, cells.iter().copied().map(Some))?;
    }
    group.close()?;
    out.write_all(&file.into_inner()?)
}

fn write_npy(out: &mut impl Write, labels: &[&str]) -> io::Result<()> {
    let integers = labels.iter().map(|label| label.parse::<i64>().ok());
    if let Some(integers) = Option::<Vec<_>>::from_iter(integers) {
        return npy::write_vector(out, i64::default_dtype(), &integers);
    }
    let floats = Option::<Vec<_>>::from_iter(labels.iter().map(|label| exact_float(label)));
    if let Some(floats) = floats.filter(|_| !has_twins(labels.iter().copied())) {
        return npy::write_vector(out, f64::default_dtype(), &floats);
    }
    let lengths = labels.iter().map(|label| label.chars().count());
    let dtype = format!("<U{}", lengths.max().unwrap_or(1));
    let dtype = DType::Plain(dtype.parse().map_err(io::Error::other)?);
    npy::write_vector(out, dtype, labels)
}

/// The label as a float, if that reads back as the same class.
fn exact_float(label: &str) -> Option<f64> {
    let number: f64 = label.parse().ok()?;
    (canonical(&number.to_string()).ok()? == canonical(label).ok()?).then_some(number)
}
