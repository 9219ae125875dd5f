//! CalTech 101 Silhouettes at 28 × 28, split 1, by Marlin, Swersky, Chen and de Freitas (2010).
//!
//! 1 is the background, the pixels run column by column, and the labels run from 1 to 101.

use super::{NamedSet, Split, original};
use crate::error::Result;
use crate::file::DataFile;
use crate::store::{RemoteFile, Store};
use crate::{Dataset, Labels, Orientation, PixelOrder};

pub(super) static SET: NamedSet = NamedSet {
    name: "caltech",
    dataset,
    labels,
};

const FILE: RemoteFile = RemoteFile {
    folder: "caltech101_silhouettes",
    name: "caltech101_silhouettes_28_split1.mat",
    sha256: "eb6735e8d84b1850fabc5590124aab1755e90c9fd28123585324398405e1e42a",
    mirrors: &[
        "https://people.cs.umass.edu/~marlin/data/",
        "https://web.archive.org/web/2023id_/https://people.cs.umass.edu/~marlin/data/",
    ],
};

const SIDE: usize = 28;

/// The prefix of the split's variables, and its number of rows.
fn locate(split: Split) -> (&'static str, usize) {
    match split {
        Split::Train => ("train", 4100),
        Split::Valid => ("val", 2264),
        Split::Test => ("test", 2307),
    }
}

fn dataset(split: Split, store: &Store) -> Result<Dataset> {
    let (prefix, rows) = locate(split);
    let source = DataFile::from(store.fetch(&FILE)?).with_array(&format!("{prefix}_data"));
    let mut images = original::dataset(&source, Orientation::RowPerExample, [rows, SIDE * SIDE])?;
    images.image_shape = Some([SIDE, SIDE]);
    images.pixel_order = PixelOrder::ByColumn;
    images.with_labels(labels(split, store)?)
}

fn labels(split: Split, store: &Store) -> Result<Labels> {
    let (prefix, rows) = locate(split);
    original::labels(
        &DataFile::from(store.fetch(&FILE)?).with_array(&format!("{prefix}_labels")),
        rows,
    )
}
