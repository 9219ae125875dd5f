//! The 5,000 digits that are built in. Their credit and licence are in `assets/README.md`.

use anyhow::Result;
use burn_rbm::Generator;
use burn_rbm_data::{Dataset, ReadOptions, Split, read_bytes, read_label_bytes};

const IMAGES: &[u8] = include_bytes!("../../assets/digits-images.idx.gz");
const LABELS: &[u8] = include_bytes!("../../assets/digits-labels.idx.gz");

/// The file is sorted by class. This seed shuffles it, the same way for every run.
const SHUFFLE_SEED: u64 = 0;

pub(super) fn load(split: Split, options: &ReadOptions) -> Result<Dataset> {
    let labels = read_label_bytes("sample", LABELS, &ReadOptions::default())?;
    let digits = read_bytes("sample", IMAGES, options)?.with_labels(labels)?;
    let rows = match split {
        Split::Valid => 3500..4000,
        Split::Test => 4000..5000,
        _ => 0..3500,
    };
    Ok(digits.select(&Generator::new(SHUFFLE_SEED).permutation(digits.matrix().rows())[rows]))
}
