//! The entry points for reading.

use std::io;

use crate::error::{Error, Result, problem};
use crate::file::{check_count, dataset, labels, named};
use crate::source::Location;
use crate::{
    Dataset, Held, Hint, Labels, Listing, Message, Orientation, RatingList, ReadOptions, Source,
    formats, limits, patches, weights,
};

pub(crate) const STANDARD_INPUT: &str = "standard input";

/// Reads examples. An N × H × W array is flattened to N rows, and a 1-D array is one column.
/// A folder gives a row for each picture in it, with its subfolder as its label and its path as its ID.
pub fn read(source: &Source, options: &ReadOptions) -> Result<Dataset> {
    let name = source.to_string();
    match &source.0 {
        Location::File(file) if file.path.is_dir() => patches::folder::dataset(&file.path, options),
        Location::File(file) => file.dataset(options),
        Location::StandardInput => dataset(STANDARD_INPUT, &standard_input()?, None, options),
        Location::Named(set, split) => {
            let mut dataset = (set.dataset)(*split, &options.store)?;
            if options.orientation == Orientation::ColumnPerExample {
                let notice = Message::from("a named set has an example a row, so ")
                    .then(Hint::ColumnPerExample)
                    .then(" was not applied");
                dataset.notices.push(notice);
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
        Location::File(file) => file.labels(options),
        Location::StandardInput => labels(STANDARD_INPUT, &standard_input()?, None, options),
        Location::Named(set, split) => {
            check_count(&name, (set.labels)(*split, &options.store)?, options)
        }
    }
}

/// Reads a [weight](Dataset::weights) for each row from a one-column array or table, or from the
/// weight column of a wider one.
pub fn read_weights(source: &Source, options: &ReadOptions) -> Result<Vec<f32>> {
    if let Location::Named(..) = source.0 {
        return Err(problem!("a named set has no weights; give a file of them").in_file(source));
    }
    let list = read_labels(source, &options.for_weights())?;
    weights::listed_in(&list).map_err(|problem| problem.in_file(source))
}

/// Like [`read`], for the contents of a file. Messages call it `name`.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Dataset> {
    dataset(name, bytes, None, options)
}

/// Like [`read_labels`], for the contents of a file. Messages call it `name`.
pub fn read_label_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Labels> {
    labels(name, bytes, None, options)
}

/// Like [`read_weights`], for the contents of a file. Messages call it `name`.
pub fn read_weight_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Vec<f32>> {
    let list = read_label_bytes(name, bytes, &options.for_weights())?;
    weights::listed_in(&list).map_err(|problem| problem.in_file(name))
}

/// The same ways to read, for values that are in no file. Messages call them `name`.
impl Held {
    /// Like [`read`].
    pub fn read(&self, name: &str, options: &ReadOptions) -> Result<Dataset> {
        named(name, self.dataset(options))
    }

    /// Like [`read_labels`].
    pub fn read_labels(&self, name: &str, options: &ReadOptions) -> Result<Labels> {
        let labels = self
            .labels(options)
            .map_err(|problem| problem.in_file(name))?;
        check_count(name, labels, options)
    }

    /// Like [`read_weights`].
    pub fn read_weights(&self, name: &str, options: &ReadOptions) -> Result<Vec<f32>> {
        let list = self.read_labels(name, &options.for_weights())?;
        weights::listed_in(&list).map_err(|problem| problem.in_file(name))
    }

    /// Like [`read_ratings`](crate::read_ratings).
    pub fn read_ratings(
        &self,
        name: &str,
        listing: Listing,
        options: &ReadOptions,
    ) -> Result<RatingList> {
        self.rating_list(listing, options)
            .map_err(|problem| problem.in_file(name))
    }
}

pub(crate) fn standard_input() -> Result<Vec<u8>> {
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
