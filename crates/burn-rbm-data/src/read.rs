//! The entry points for reading.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::error::{Error, Parsed, Result, counted, problem};
use crate::formats::{self, Input};
use crate::source::Location;
use crate::{Dataset, Labels, Orientation, ReadOptions, Source, limits};

const STANDARD_INPUT: &str = "standard input";

/// Reads examples. An N × H × W array is flattened to N rows, and a 1-D array is one column.
pub fn read(source: &Source, options: &ReadOptions) -> Result<Dataset> {
    let name = source.to_string();
    match &source.0 {
        Location::File { path, array } => {
            let streamed = array.is_none().then(|| formats::streamed(path, options));
            match streamed.flatten() {
                Some(dataset) => named(&name, Ok(dataset)),
                None => dataset(
                    &name,
                    &load(path, limits::FILE_BYTES)?,
                    array.as_deref(),
                    options,
                ),
            }
        }
        Location::StandardInput => dataset(STANDARD_INPUT, &standard_input()?, None, options),
        Location::Named(set, split) => {
            let mut dataset = (set.dataset)(*split, &options.store)?;
            if options.orientation == Orientation::ColumnPerExample {
                let notice = "a named set has an example a row, so --transpose was not applied";
                dataset.notices.push(notice.to_owned());
            }
            named(&name, formats::with_categories(dataset, options))
        }
    }
}

/// Reads labels from a one-column array or table, from the label column of a wider one, or from a
/// named set.
pub fn read_labels(source: &Source, options: &ReadOptions) -> Result<Labels> {
    let name = source.to_string();
    match &source.0 {
        Location::File { path, array } => labels(
            &name,
            &load(path, limits::FILE_BYTES)?,
            array.as_deref(),
            options,
        ),
        Location::StandardInput => labels(STANDARD_INPUT, &standard_input()?, None, options),
        Location::Named(set, split) => {
            check_count(&name, (set.labels)(*split, &options.store)?, options)
        }
    }
}

/// Like [`read`], for the contents of a file. Messages call it `name`.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Dataset> {
    dataset(name, bytes, None, options)
}

/// Like [`read_labels`], for the contents of a file. Messages call it `name`.
pub fn read_label_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Labels> {
    labels(name, bytes, None, options)
}

fn dataset(
    name: &str,
    bytes: &[u8],
    array: Option<&str>,
    options: &ReadOptions,
) -> Result<Dataset> {
    let input = Input {
        bytes,
        array,
        options,
    };
    named(name, formats::dataset(input))
}

/// Puts the name of the file or set on the dataset and its notices, or on the error.
fn named(name: &str, dataset: Parsed<Dataset>) -> Result<Dataset> {
    let mut dataset = dataset.map_err(|problem| problem.in_file(name))?;
    dataset.name = name.to_owned();
    let notice = dataset.labels().and_then(Labels::case_notice);
    dataset.notices.extend(notice);
    for notice in &mut dataset.notices {
        *notice = format!("{name}: {notice}");
    }
    Ok(dataset)
}

fn labels(name: &str, bytes: &[u8], array: Option<&str>, options: &ReadOptions) -> Result<Labels> {
    let labels = formats::labels(Input {
        bytes,
        array,
        options,
    })
    .map_err(|problem| problem.in_file(name))?;
    check_count(name, labels, options)
}

fn check_count(name: &str, labels: Labels, options: &ReadOptions) -> Result<Labels> {
    match options.expected_rows {
        Some(rows) if rows != labels.len() => {
            let (labels, rows) = (counted(labels.len(), "label"), counted(rows, "row"));
            Err(
                problem!("it has {labels}, but the data has {rows}; give one label a row")
                    .in_file(name),
            )
        }
        _ => Ok(labels),
    }
}

fn standard_input() -> Result<Vec<u8>> {
    let bytes = limits::read_at_most(io::stdin().lock(), 0, limits::FILE_BYTES);
    match bytes.map_err(|cause| Error::Read {
        path: STANDARD_INPUT.into(),
        cause,
    })? {
        bytes if bytes.is_empty() => Err(problem!(
            "it is empty, or another argument has read it already"
        )
        .in_file(STANDARD_INPUT)),
        bytes => Ok(bytes),
    }
}

pub(crate) fn load(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let contents = || {
        if path.is_dir() {
            return Err(io::Error::new(
                io::ErrorKind::IsADirectory,
                "it is a folder; name a file in it",
            ));
        }
        let file = File::open(path)?;
        limits::read_at_most(&file, file.metadata()?.len(), limit)
    };
    contents().map_err(|cause| Error::Read {
        path: path.to_owned(),
        cause,
    })
}
