//! Examples with classes.

use std::num::NonZeroUsize;

use burn::Tensor;
use burn::tensor::Device;

use super::{Examples, fetch, require_order, tensor};
use crate::error::{require, require_size};
use crate::{Error, Result};

/// Examples, each with a class. A [`ClassRbm`](crate::ClassRbm) numbers its classes from 0; for a
/// [`LinearProbe`](crate::LinearProbe) they are any numbers.
#[derive(Clone, Copy)]
pub struct Labelled<'a> {
    pub(crate) examples: &'a dyn Examples,
    pub(crate) classes: &'a [usize],
}

impl<'a> Labelled<'a> {
    /// Pairs each row with its class.
    pub fn new(examples: &'a dyn Examples, classes: &'a [usize]) -> Result<Self> {
        require_size("labels", examples.dims()[0], classes.len())?;
        require_order(examples)?;
        Ok(Self { examples, classes })
    }

    /// The share of the `predictions`, one for each row, that are wrong.
    pub fn error(self, predictions: &[usize]) -> Result<f64> {
        require_size("predictions", self.classes.len(), predictions.len())?;
        let pairs = predictions.iter().zip(self.classes);
        let wrong = pairs.filter(|(given, true_)| given != true_).count();
        Ok(wrong as f64 / predictions.len().max(1) as f64)
    }
}

/// Each row followed by its class as a one-hot group.
pub(crate) struct Joint<'a> {
    data: Labelled<'a>,
    classes: usize,
}

impl<'a> Joint<'a> {
    pub(crate) fn new(data: Labelled<'a>, inputs: usize, classes: usize) -> Result<Self> {
        require_size("columns", inputs, data.examples.dims()[1])?;
        let highest = *data.classes.iter().max().ok_or(Error::Empty)?;
        require(
            highest < classes,
            "a class",
            "below the number of classes",
            highest,
        )?;
        Ok(Self { data, classes })
    }
}

impl Examples for Joint<'_> {
    fn dims(&self) -> [usize; 2] {
        [
            self.data.classes.len(),
            self.data.examples.dims()[1] + self.classes,
        ]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        let inputs = fetch(self.data.examples, rows, device)?;
        let mut labels = vec![0.0; rows.len() * self.classes];
        for (label, &row) in labels.chunks_exact_mut(self.classes).zip(rows) {
            label[self.data.classes[row]] = 1.0;
        }
        let labels = tensor(labels, [rows.len(), self.classes], device);
        Ok(Tensor::cat(vec![inputs, labels], 1))
    }

    fn is_fixed(&self) -> bool {
        self.data.examples.is_fixed()
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        self.data.examples.block_rows()
    }

    fn has_gaps(&self) -> bool {
        self.data.examples.has_gaps()
    }
}
