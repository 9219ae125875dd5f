//! Telling whether data is the same as before, whatever its file's name or format.

use std::fs::File;
use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::Input;
use crate::error::{Error, Result};

impl Input {
    /// A digest of its values, gaps, levels, labels and weights. Checkpoints hold it, so it must not change.
    pub(crate) fn fingerprint(&self) -> String {
        let dataset = self.dataset();
        let mut hash = Sha256::new();
        let mut bytes = Vec::new();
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
        for weight in self.weights.iter().flat_map(|weights| weights.values()) {
            hash.update(weight.to_le_bytes());
        }
        format!("{:x}", hash.finalize())
    }
}

/// The SHA-256 of a file, by which a run tells that it is the same as before.
pub fn file_digest(path: &Path) -> Result<[u8; 32]> {
    let mut hash = Sha256::new();
    File::open(path)
        .and_then(|mut file| io::copy(&mut file, &mut hash))
        .map_err(|cause| Error::Read {
            path: path.to_owned(),
            cause,
        })?;
    Ok(hash.finalize().into())
}
