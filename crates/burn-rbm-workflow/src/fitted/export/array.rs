//! One exported array.

use burn_rbm::burn::Tensor;

use crate::error::Result;

/// A named array.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Array {
    /// Such as `weight` or `layers.0.bias`.
    pub name: String,
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// In row-major order.
    pub values: Vec<f32>,
}

impl Array {
    pub(super) fn of<const D: usize>(name: impl Into<String>, tensor: Tensor<D>) -> Result<Self> {
        Ok(Self {
            name: name.into(),
            shape: tensor.dims().to_vec(),
            values: tensor.try_into_vec_as()?,
        })
    }

    pub(super) fn vector(name: &str, values: Vec<f32>) -> Self {
        Self {
            name: name.to_owned(),
            shape: vec![values.len()],
            values,
        }
    }
}
