//! How a model's Gaussian units see their columns.

use burn::Tensor;
use burn::module::{Module, Param};
use burn::tensor::DType;

/// A Gaussian unit models `(value − mean)/deviation`. Other units have a mean of 0 and a deviation
/// of 1. It is a part of the [`Rbm`](crate::Rbm) that training leaves as it is.
#[derive(Module, Debug)]
pub struct Standardization {
    means: Param<Tensor<1>>,
    deviations: Param<Tensor<1>>,
}

impl Standardization {
    pub(crate) fn new(means: Tensor<1>, deviations: Tensor<1>) -> Self {
        Self {
            means: Param::from_tensor(means.detach()),
            deviations: Param::from_tensor(deviations.detach()),
        }
        .no_grad()
    }

    /// `[visible]`.
    pub fn means(&self) -> Tensor<1> {
        self.means.val()
    }

    /// `[visible]`.
    pub fn deviations(&self) -> Tensor<1> {
        self.deviations.val()
    }

    /// The same values under new ids, for another module.
    pub(crate) fn copied(&self) -> Self {
        Self::new(self.means(), self.deviations())
    }

    /// The means and the deviations as rows, in `f32` and outside any graph.
    pub(crate) fn plain_rows(&self) -> [Tensor<2>; 2] {
        [self.means(), self.deviations()]
            .map(|row| row.without_autodiff().cast(DType::F32).unsqueeze())
    }

    /// The same of the first `units`, in this precision.
    pub(super) fn rows(&self, units: usize, dtype: DType) -> [Tensor<2>; 2] {
        [self.means(), self.deviations()].map(|row| {
            row.without_autodiff()
                .cast(dtype)
                .narrow(0, 0, units)
                .unsqueeze()
        })
    }
}
