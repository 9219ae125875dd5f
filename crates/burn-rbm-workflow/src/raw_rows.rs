//! Data for a [`ClassicRbm`](burn_rbm::ClassicRbm), which has no column types.

use std::sync::Arc;

use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::{Device, TensorData};
use burn_rbm::{Bits, Examples};
use burn_rbm_data::Matrix;

use crate::data::{Data, Reader, TableSettings};
use crate::error::{DataError, Result};
use crate::observer::{Observer, Silent};

/// Finite values just as they are given, in a compact form.
#[derive(Clone, Debug)]
pub struct RawRows(Matrix);

impl RawRows {
    /// Reads `data`, and refuses any gap in it.
    pub fn read(data: &Data) -> Result<Self> {
        let observer: Arc<dyn Observer> = Arc::new(Silent);
        let dataset = Reader::new(&TableSettings::default(), &observer).dataset(data)?;
        if dataset.gaps().is_some() {
            let data = data.to_string();
            return Err(DataError::GapsInRawRows { data }.into());
        }
        Ok(Self(dataset.into_matrix()))
    }
}

impl Examples for RawRows {
    fn dims(&self) -> [usize; 2] {
        [self.0.rows(), self.0.columns()]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> burn_rbm::Result<Tensor<2>> {
        let columns = self.0.columns();
        let mut values = vec![0.0; rows.len() * columns];
        for (&row, out) in rows.iter().zip(values.chunks_exact_mut(columns)) {
            self.0.copy_row(row, out);
        }
        let unread = |error: burn_rbm_data::Error| burn_rbm::Error::Examples(error.into());
        self.0.check().map_err(unread)?;
        let values = TensorData::new(values, [rows.len(), columns]);
        Ok(Tensor::from_data(values, device))
    }

    fn bits(&self, rows: &[usize]) -> Option<burn_rbm::Result<Bits>> {
        let words = self.0.bit_words(rows)?;
        Some(Bits::new(words, [rows.len(), self.0.columns()]))
    }
}
