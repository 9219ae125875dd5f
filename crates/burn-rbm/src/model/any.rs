//! A model of whichever kind.

use burn::Tensor;
use burn::module::Module;
use burn::tensor::Device;

use super::{BaseRates, Rbm, Values, VisibleLayer};
use crate::{ClassRbm, Examples, Result};

/// A model of any kind that a [`ModelFile`](crate::ModelFile) can hold, with the methods that all
/// kinds share. They take rows of inputs, without a label.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model {
    /// A model of the inputs.
    Rbm(Rbm),
    /// A model of the inputs and a class.
    ClassRbm(ClassRbm),
}

impl Model {
    /// The numbers of units, `[inputs, hidden]`.
    pub fn dims(&self) -> [usize; 2] {
        [self.input_layer().width(), self.rbm().dims()[1]]
    }

    /// The kinds of the input units.
    pub fn input_layer(&self) -> &VisibleLayer {
        match self {
            Self::Rbm(rbm) => rbm.visible_layer(),
            Self::ClassRbm(model) => model.input_layer(),
        }
    }

    /// The RBM itself. For a classifier that is the [joint](ClassRbm::joint) one.
    pub fn rbm(&self) -> &Rbm {
        match self {
            Self::Rbm(rbm) => rbm,
            Self::ClassRbm(model) => model.joint(),
        }
    }

    /// The device that holds the parameters.
    pub fn device(&self) -> Device {
        self.rbm().device()
    }

    /// See [`Rbm::hidden_probs`] and [`ClassRbm::hidden_probs`].
    pub fn hidden_probs(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        match self {
            Self::Rbm(rbm) => rbm.hidden_probs(inputs),
            Self::ClassRbm(model) => model.hidden_probs(inputs),
        }
    }

    /// See [`Rbm::reconstruct`] and [`ClassRbm::reconstruct`].
    pub fn reconstruct(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        match self {
            Self::Rbm(rbm) => rbm.reconstruct(inputs),
            Self::ClassRbm(model) => model.reconstruct(inputs),
        }
    }

    /// See [`Rbm::free_energy`] and [`ClassRbm::free_energy`].
    pub fn free_energy(&self, inputs: Tensor<2>) -> Result<Tensor<1>> {
        match self {
            Self::Rbm(rbm) => rbm.free_energy(inputs),
            Self::ClassRbm(model) => model.free_energy(inputs),
        }
    }

    /// See [`Rbm::check`].
    pub fn check(&self, data: &dyn Examples) -> Result<()> {
        self.input_layer()
            .check(data, Values::Means, &self.device())
    }

    /// See [`Rbm::base_rates`].
    pub fn base_rates(&self, data: &dyn Examples) -> Result<BaseRates> {
        BaseRates::fit(self.input_layer(), data, &self.device())
    }

    /// The model outside any graph.
    pub(crate) fn valid(&self) -> Self {
        match self {
            Self::Rbm(rbm) => rbm.valid().into(),
            Self::ClassRbm(model) => model.valid().into(),
        }
    }
}

impl From<Rbm> for Model {
    fn from(rbm: Rbm) -> Self {
        Self::Rbm(rbm)
    }
}

impl From<ClassRbm> for Model {
    fn from(model: ClassRbm) -> Self {
        Self::ClassRbm(model)
    }
}
