//! Telling whether data is the same as before, whatever its file's name or format.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

use burn_rbm_data::Matrix;
use sha2::{Digest, Sha256};

use super::Input;
use crate::error::{Error, Result};

impl Input {
    /// A digest of its values, gaps, levels, labels and weights. Checkpoints hold it, so it must not change.
    pub(crate) fn fingerprint(&self) -> String {
        let dataset = self.dataset();
        let mut hash = Sha256::new();
        for matrix in [dataset.matrix()].into_iter().chain(dataset.gaps()) {
            hash.update((matrix.columns() as u64).to_le_bytes());
            match matrix.is_shared() {
                true => hash.update(sum_of_digests(matrix).to_le_bytes()),
                false => for_each_row(matrix, 0..matrix.rows(), |_, bytes| hash.update(bytes)),
            }
        }
        let levels = (0..dataset.matrix().columns()).flat_map(|column| dataset.levels(column));
        let labels = dataset
            .labels()
            .into_iter()
            .chain(dataset.further_labels().iter().map(|(_, labels)| labels))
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

/// A digest of the rows that does not depend on how they are shared out.
fn sum_of_digests(matrix: &Matrix) -> u64 {
    let pass = |rows| {
        let mut sum = 0u64;
        for_each_row(matrix, rows, |row, bytes| {
            let hash = Sha256::new_with_prefix((row as u64).to_le_bytes()).chain_update(bytes);
            sum = sum.wrapping_add(u64::from_le_bytes(hash.finalize().as_chunks().0[0]));
        });
        sum
    };
    matrix.by_shares(pass, u64::wrapping_add)
}

/// Shows `visit` the number and the bytes of each of the `rows`.
fn for_each_row(matrix: &Matrix, rows: Range<usize>, mut visit: impl FnMut(usize, &[u8])) {
    let mut bytes = Vec::new();
    for row in rows {
        bytes.clear();
        matrix.for_each_nonzero(row, |column, value| {
            bytes.extend(((column as u64) << 32 | u64::from(value.to_bits())).to_le_bytes());
        });
        bytes.extend(u64::MAX.to_le_bytes());
        visit(row, &bytes);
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
