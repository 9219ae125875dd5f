//! Telling whether data is the same as before, whatever its file's name or format.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use super::Input;

impl Input {
    /// A digest of its values, gaps, levels and labels. Checkpoints hold it, so it must not change.
    pub(crate) fn fingerprint(&self) -> String {
        let (dataset, mut hash, mut bytes) = (self.dataset(), Sha256::new(), Vec::new());
        for matrix in [dataset.matrix()].into_iter().chain(dataset.gaps()) {
            hash.update((matrix.columns() as u64).to_le_bytes());
            for row in 0..matrix.rows() {
                bytes.clear();
                matrix.for_each_nonzero(row, |column, value| {
                    bytes
                        .extend(((column as u64) << 32 | u64::from(value.to_bits())).to_le_bytes());
                });
                bytes.extend(u64::MAX.to_le_bytes());
                hash.update(&bytes);
            }
        }
        let levels = (0..dataset.matrix().columns()).flat_map(|column| dataset.levels(column));
        let labels = dataset
            .labels()
            .into_iter()
            .flat_map(|labels| labels.iter());
        for text in levels.flatten().map(String::as_str).chain(labels) {
            // No text has this byte.
            hash.update(text);
            hash.update([u8::MAX]);
        }
        format!("{:x}", hash.finalize())
    }
}

pub(crate) fn file_digest(path: &Path) -> Result<[u8; 32]> {
    let mut hash = Sha256::new();
    (File::open(path).and_then(|mut file| io::copy(&mut file, &mut hash)))
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(hash.finalize().into())
}
