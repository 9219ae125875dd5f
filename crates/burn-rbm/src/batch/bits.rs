//! Rows of zeros and ones, at a bit each.

use burn::Tensor;
use burn::tensor::Device;

use crate::error::require_size;
use crate::tensors::tensor;
use crate::{Error, Result};

const WORD: usize = u64::BITS as usize;

/// Binary rows in the form that the CPU's kernels work on, so that they never become floats there.
#[derive(Clone, Debug)]
pub struct Bits {
    words: Vec<u64>,
    dims: [usize; 2],
}

impl Bits {
    /// `dims` is `[rows, columns]`. Each row starts a new word, and has its first column in the
    /// lowest bit. Bits beyond the last column are ignored.
    pub fn new(mut words: Vec<u64>, dims: [usize; 2]) -> Result<Self> {
        let [rows, columns] = dims;
        if dims.contains(&0) {
            return Err(Error::Empty);
        }
        let stride = columns.div_ceil(WORD);
        require_size("words of bits", rows.saturating_mul(stride), words.len())?;
        let used = u64::MAX >> (stride * WORD - columns);
        for row in words.chunks_exact_mut(stride) {
            row[stride - 1] &= used;
        }
        Ok(Self { words, dims })
    }

    /// `[rows, columns]`.
    pub fn dims(&self) -> [usize; 2] {
        self.dims
    }

    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    /// These rows, in this order.
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let [_, columns] = self.dims;
        let stride = columns.div_ceil(WORD);
        let words = |&row: &usize| &self.words[row * stride..][..stride];
        Self {
            words: rows.iter().flat_map(words).copied().collect(),
            dims: [rows.len(), columns],
        }
    }

    pub(crate) fn tensor(&self, device: &Device) -> Tensor<2> {
        let [_, columns] = self.dims;
        let value = |row: &[u64], column: usize| (row[column / WORD] >> (column % WORD) & 1) as f32;
        let rows = self.words.chunks_exact(columns.div_ceil(WORD));
        let values = rows.flat_map(|row| (0..columns).map(move |column| value(row, column)));
        tensor(values.collect(), self.dims, device)
    }
}
