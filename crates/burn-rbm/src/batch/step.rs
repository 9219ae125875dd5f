//! What one step of training is taken on.

use burn::Tensor;
use burn::tensor::{DType, Device};

use super::labelled::{one_hot, require_classes};
use super::{Bits, Examples, PartialRows, RowWeights};
use crate::error::{require_device, require_size};
use crate::tensors::tensor;
use crate::{Error, Generator, Result};

/// The rows of one [step](crate::Session::step), with any gaps, classes and weights.
///
/// A `Tensor<2>` and [`Bits`] each turn into one.
#[derive(Clone, Debug)]
pub struct Batch {
    pub(crate) rows: Rows,
    pub(crate) labels: Option<Labels>,
    /// Each row's place in a data set whose rows come again.
    pub(crate) numbers: Option<Vec<usize>>,
    pub(crate) weights: Option<RowWeights>,
}

#[derive(Clone, Debug)]
pub(crate) enum Rows {
    Dense(Tensor<2>),
    Bits(Bits),
    Partial(PartialRows),
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "it lasts for one step")]
pub(crate) enum Labels {
    Classes(Vec<usize>),
    /// `[rows, classes]`, on the device that trains.
    OneHot(Tensor<2>),
}

impl Batch {
    /// Rows in which NaN is a missing value. In a categorical group all units are NaN, or none.
    pub fn with_gaps(rows: Tensor<2>) -> Result<Self> {
        if rows.dims().contains(&0) {
            return Err(Error::Empty);
        }
        Ok(Rows::Partial(PartialRows::new(rows)).into())
    }

    /// Gives each row its class, from 0, for a classifier.
    pub fn with_classes(self, classes: &[usize]) -> Result<Self> {
        require_size("labels", self.dims()[0], classes.len())?;
        Ok(Self {
            labels: Some(Labels::Classes(classes.to_vec())),
            ..self
        })
    }

    /// Gives each row its weight. The step is taken on rows that are drawn in proportion to them, so
    /// its expected gradient is the weighted mean over this batch.
    ///
    /// Every batch counts alike, whatever its weights sum to. For weights that are to count across a
    /// data set, make a [pass](crate::Session::pass) over [`Weighted`](crate::Weighted) data.
    pub fn with_weights(self, weights: RowWeights) -> Result<Self> {
        require_size("row weights", self.dims()[0], weights.values().len())?;
        Ok(Self {
            weights: Some(weights),
            ..self
        })
    }

    /// `[rows, columns]`.
    pub fn dims(&self) -> [usize; 2] {
        self.rows.dims()
    }

    /// As many rows that count alike, drawn in proportion to any weights.
    pub(crate) fn resampled(self, generator: &Generator) -> Result<Self> {
        let Some(weights) = &self.weights else {
            return Ok(self);
        };
        let rows = weights.repeated(self.dims()[0], generator);
        let among = |all: Vec<usize>| rows.iter().map(|&row| all[row]).collect();
        let select = |all: Tensor<2>| all.batch(&rows, &all.device().without_autodiff());
        Ok(Self {
            rows: self.rows.select(&rows)?,
            labels: match self.labels {
                Some(Labels::Classes(all)) => Some(Labels::Classes(among(all))),
                Some(Labels::OneHot(all)) => Some(Labels::OneHot(select(all)?)),
                None => None,
            },
            numbers: self.numbers.map(among),
            weights: None,
        })
    }

    /// The batch in `f32` and outside any graph, if it suits a model of so many `inputs`.
    pub(crate) fn accepted(mut self, inputs: usize, device: &Device) -> Result<Self> {
        let [count, columns] = self.dims();
        require_size("columns", inputs, columns)?;
        if count == 0 {
            return Err(Error::Empty);
        }
        if let Rows::Dense(rows) = self.rows {
            let rows = rows.without_autodiff();
            require_device(&rows.device(), device)?;
            self.rows = Rows::Dense(rows.cast(DType::F32));
        }
        Ok(self)
    }
}

impl Rows {
    pub(crate) fn dims(&self) -> [usize; 2] {
        match self {
            Self::Dense(rows) => rows.dims(),
            Self::Bits(rows) => rows.dims(),
            Self::Partial(rows) => rows.dims(),
        }
    }

    /// These rows, in this order.
    pub(crate) fn select(&self, rows: &[usize]) -> Result<Self> {
        Ok(match self {
            Self::Dense(all) => Self::Dense(all.batch(rows, &all.device().without_autodiff())?),
            Self::Bits(all) => Self::Bits(all.select(rows)),
            Self::Partial(all) => Self::Partial(all.select(rows)),
        })
    }

    /// With zeros in any gaps.
    pub(crate) fn into_tensor(self, device: &Device) -> Tensor<2> {
        match self {
            Self::Dense(rows) => rows,
            Self::Bits(rows) => rows.tensor(device),
            Self::Partial(rows) => tensor(rows.values().to_vec(), rows.dims(), device),
        }
    }

    /// The states of a layer that has these rows' units and then those of `other`.
    pub(crate) fn beside(self, other: Tensor<2>) -> Self {
        match self {
            Self::Partial(rows) => Self::Partial(rows.beside(&PartialRows::new(other))),
            whole => {
                let rows = whole.into_tensor(&other.device());
                Self::Dense(Tensor::cat(vec![rows, other], 1))
            }
        }
    }
}

impl Labels {
    pub(crate) fn into_one_hot(self, count: usize, device: &Device) -> Result<Tensor<2>> {
        match self {
            Self::OneHot(labels) => Ok(labels),
            Self::Classes(classes) => {
                require_classes(&classes, count)?;
                Ok(one_hot(classes.into_iter(), count, device))
            }
        }
    }
}

impl From<Tensor<2>> for Rows {
    fn from(rows: Tensor<2>) -> Self {
        Self::Dense(rows)
    }
}

impl From<Rows> for Batch {
    fn from(rows: Rows) -> Self {
        Self {
            rows,
            labels: None,
            numbers: None,
            weights: None,
        }
    }
}

impl From<Tensor<2>> for Batch {
    fn from(rows: Tensor<2>) -> Self {
        Rows::Dense(rows).into()
    }
}

impl From<Bits> for Batch {
    fn from(rows: Bits) -> Self {
        Rows::Bits(rows).into()
    }
}
