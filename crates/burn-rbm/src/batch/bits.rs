//! Rows of zeros and ones, at a bit each.

use burn::Tensor;
use burn::tensor::Device;
use burn_rbm_kernels::ones;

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

    /// For each row, the columns of its ones, rising.
    pub(crate) fn ones(&self) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        let of_word = |(index, &word): (usize, &u64)| ones(word).map(move |bit| index * WORD + bit);
        let rows = self.words.chunks_exact(self.dims[1].div_ceil(WORD));
        rows.map(move |row| row.iter().enumerate().flat_map(of_word))
    }

    pub(crate) fn tensor(&self, device: &Device) -> Tensor<2> {
        tensor(self.values(), self.dims, device)
    }

    /// Row after row.
    pub(crate) fn values(&self) -> Vec<f32> {
        let [rows, columns] = self.dims;
        let mut values = vec![0.0; rows * columns];
        for (row, ones) in values.chunks_exact_mut(columns).zip(self.ones()) {
            ones.for_each(|column| row[column] = 1.0);
        }
        values
    }
}
