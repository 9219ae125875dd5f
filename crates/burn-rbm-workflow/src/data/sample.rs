//! The 5,000 digits that are built in. Their credit and licence are in `assets/README.md`.

use burn_rbm::Generator;
use burn_rbm_data::{Dataset, Labels, ReadOptions, Result, Split, read_bytes, read_label_bytes};

const IMAGES: &[u8] = include_bytes!("../../assets/digits-images.idx.gz");
const LABELS: &[u8] = include_bytes!("../../assets/digits-labels.idx.gz");

/// The file is sorted by class. This seed shuffles it, the same way for every run.
const SHUFFLE_SEED: u64 = 0;

pub(super) fn load(split: Split, options: &ReadOptions) -> Result<Dataset> {
    let digits = read_bytes("sample", IMAGES, options)?;
    let rows = rows_of(split, digits.matrix().rows());
    digits.select(&rows).with_labels(labels(split)?)
}

pub(super) fn labels(split: Split) -> Result<Labels> {
    let labels = read_label_bytes("sample", LABELS, &ReadOptions::default())?;
    Ok(labels.select(&rows_of(split, labels.len())))
}

fn rows_of(split: Split, count: usize) -> Vec<usize> {
    let range = match split {
        Split::Valid => 3500..4000,
        Split::Test => 4000..5000,
        _ => 0..3500,
    };
    Generator::new(SHUFFLE_SEED).permutation(count)[range].to_vec()
}
