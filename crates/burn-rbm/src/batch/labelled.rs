//! Examples with classes.

use std::num::NonZeroUsize;

use burn::Tensor;
use burn::tensor::Device;

use super::{Examples, RowWeights, Weighing, fetch, require_order};
use crate::error::{require, require_size};
use crate::tensors::tensor;
use crate::{Error, Result, Team};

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

    /// The share of the `predictions`, one for each row, that are wrong. Rows count by their weights.
    pub fn error(self, predictions: &[usize]) -> Result<f64> {
        require_size("predictions", self.classes.len(), predictions.len())?;
        let pairs = predictions.iter().zip(self.classes);
        let weights = Weighing::of(self.examples)?;
        let wrong = weights.sum(pairs.map(|(given, true_)| given != true_));
        Ok(wrong / weights.total().max(1.0))
    }
}

/// Refuses a class that a classifier of so many does not have.
pub(super) fn require_classes(classes: &[usize], count: usize) -> Result<()> {
    let highest = *classes.iter().max().ok_or(Error::Empty)?;
    require(
        highest < count,
        "a class",
        "below the number of classes",
        highest,
    )
}

/// `[rows, count]`, with a one at each row's class.
pub(super) fn one_hot(
    classes: impl ExactSizeIterator<Item = usize>,
    count: usize,
    device: &Device,
) -> Tensor<2> {
    let dims = [classes.len(), count];
    let mut labels = vec![0.0; dims[0] * count];
    for (label, class) in labels.chunks_exact_mut(count).zip(classes) {
        label[class] = 1.0;
    }
    tensor(labels, dims, device)
}

/// The classes of a data set, as the states of a categorical group.
#[derive(Clone, Copy)]
pub(crate) struct OneHot<'a> {
    pub(crate) classes: &'a [usize],
    pub(crate) count: usize,
}

impl<'a> OneHot<'a> {
    pub(crate) fn new(classes: &'a [usize], count: usize) -> Result<Self> {
        require_classes(classes, count)?;
        Ok(Self { classes, count })
    }
}

impl Examples for OneHot<'_> {
    fn dims(&self) -> [usize; 2] {
        [self.classes.len(), self.count]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        let classes = rows.iter().map(|&row| self.classes[row]);
        Ok(one_hot(classes, self.count, device))
    }

    fn is_fixed(&self) -> bool {
        true
    }
}

/// The data set of a classifier's joint RBM, whose visible units are the inputs and the label.
#[derive(Clone, Copy)]
pub(crate) struct Joint<'a> {
    pub(crate) inputs: &'a dyn Examples,
    pub(crate) labels: OneHot<'a>,
}

impl<'a> Joint<'a> {
    pub(crate) fn new(data: Labelled<'a>, inputs: usize, classes: usize) -> Result<Self> {
        require_size("columns", inputs, data.examples.dims()[1])?;
        Ok(Self {
            inputs: data.examples,
            labels: OneHot::new(data.classes, classes)?,
        })
    }
}

impl Examples for Joint<'_> {
    fn dims(&self) -> [usize; 2] {
        let [rows, columns] = self.inputs.dims();
        [rows, columns + self.labels.count]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        let inputs = fetch(self.inputs, rows, device)?;
        Ok(Tensor::cat(
            vec![inputs, self.labels.batch(rows, device)?],
            1,
        ))
    }

    fn is_fixed(&self) -> bool {
        self.inputs.is_fixed()
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        self.inputs.block_rows()
    }

    fn team(&self) -> Team {
        self.inputs.team()
    }

    fn weights(&self) -> Option<&RowWeights> {
        self.inputs.weights()
    }

    fn has_gaps(&self) -> bool {
        self.inputs.has_gaps()
    }
}
