//! MNIST handwritten digits, by LeCun and Cortes (CC BY-SA 3.0).

use std::ops::Range;

use super::original::check_size;
use super::{NamedSet, Split};
use crate::error::Result;
use crate::file::DataFile;
use crate::store::{RemoteFile, Store};
use crate::{Dataset, Labels, ReadOptions};

pub(super) static SET: NamedSet = NamedSet {
    name: "mnist",
    dataset,
    labels,
};

struct Part {
    images: RemoteFile<'static>,
    labels: RemoteFile<'static>,
    rows: usize,
}

const TRAINING: Part = Part {
    images: file(
        "train-images-idx3-ubyte.gz",
        "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
    ),
    labels: file(
        "train-labels-idx1-ubyte.gz",
        "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
    ),
    rows: 60_000,
};

const TEST: Part = Part {
    images: file(
        "t10k-images-idx3-ubyte.gz",
        "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
    ),
    labels: file(
        "t10k-labels-idx1-ubyte.gz",
        "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
    ),
    rows: 10_000,
};

const fn file(name: &'static str, sha256: &'static str) -> RemoteFile<'static> {
    RemoteFile {
        folder: "mnist",
        name,
        sha256,
        mirrors: &[
            "https://storage.googleapis.com/cvdf-datasets/mnist/",
            "https://ossci-datasets.s3.amazonaws.com/mnist/",
        ],
    }
}

fn locate(split: Split) -> (Part, Range<usize>) {
    match split {
        Split::Train => (TRAINING, 0..50_000),
        Split::Valid => (TRAINING, 50_000..60_000),
        Split::Test => (TEST, 0..10_000),
    }
}

fn dataset(split: Split, store: &Store) -> Result<Dataset> {
    let (part, rows) = locate(split);
    let source = DataFile::from(store.fetch(&part.images)?);
    let images = source.dataset(&ReadOptions::default())?;
    check_size("MNIST", &source, "rows", images.matrix().rows(), part.rows)?;
    images.into_rows(rows).with_labels(labels(split, store)?)
}

fn labels(split: Split, store: &Store) -> Result<Labels> {
    let (part, rows) = locate(split);
    let source = DataFile::from(store.fetch(&part.labels)?);
    let labels = source.labels(&ReadOptions::default())?;
    check_size("MNIST", &source, "rows", labels.len(), part.rows)?;
    Ok(labels.select(&Vec::from_iter(rows)))
}
