//! Reading one file, or its contents.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::{fmt, io, mem};

use crate::error::{Error, Parsed, Result, counted, problem};
use crate::formats::{self, Input};
use crate::{Dataset, Labels, Message, ReadOptions, limits};

/// A file, or an array or a sheet in one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct DataFile {
    pub(crate) path: PathBuf,
    pub(crate) array: Option<String>,
}

impl DataFile {
    /// An array in the same file.
    pub(crate) fn with_array(&self, name: &str) -> Self {
        Self {
            path: self.path.clone(),
            array: Some(name.to_owned()),
        }
    }

    pub(crate) fn dataset(&self, options: &ReadOptions) -> Result<Dataset> {
        let name = self.to_string();
        if self.array.is_none()
            && let Some(dataset) = formats::left_on_disk(&self.path, options)
                .transpose()
                .or_else(|| formats::streamed(&self.path, options).map(Ok))
        {
            return named(&name, dataset);
        }
        let bytes = load(&self.path, limits::FILE_BYTES)?;
        dataset(&name, &bytes, self.array.as_deref(), options)
    }

    pub(crate) fn labels(&self, options: &ReadOptions) -> Result<Labels> {
        let bytes = load(&self.path, limits::FILE_BYTES)?;
        labels(&self.to_string(), &bytes, self.array.as_deref(), options)
    }
}

impl From<PathBuf> for DataFile {
    fn from(path: PathBuf) -> Self {
        Self { path, array: None }
    }
}

impl fmt::Display for DataFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.array {
            Some(array) => write!(f, "{}:{array}", self.path.display()),
            None => write!(f, "{}", self.path.display()),
        }
    }
}

pub(crate) fn dataset(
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
pub(crate) fn named(name: &str, dataset: Parsed<Dataset>) -> Result<Dataset> {
    let mut dataset = dataset.map_err(|problem| problem.in_file(name))?;
    dataset.name = name.to_owned();
    let notice = dataset.labels().and_then(Labels::case_notice);
    dataset.notices.extend(notice.map(Message::from));
    for notice in &mut dataset.notices {
        *notice = mem::take(notice).at(name);
    }
    Ok(dataset)
}

pub(crate) fn labels(
    name: &str,
    bytes: &[u8],
    array: Option<&str>,
    options: &ReadOptions,
) -> Result<Labels> {
    let labels = formats::labels(Input {
        bytes,
        array,
        options,
    })
    .map_err(|problem| problem.in_file(name))?;
    check_count(name, labels, options)
}

pub(crate) fn check_count(name: &str, labels: Labels, options: &ReadOptions) -> Result<Labels> {
    match options.expected_rows {
        Some(rows) if rows != labels.len() => {
            let noun = options.listing.noun();
            let labels = counted(labels.len(), noun);
            let rows = counted(rows, "row");
            Err(
                problem!("it has {labels}, but the data has {rows}; give one {noun} a row")
                    .in_file(name),
            )
        }
        _ => Ok(labels),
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
