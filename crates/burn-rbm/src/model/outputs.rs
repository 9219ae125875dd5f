//! A row of results for each row of a data set.

use burn::Tensor;

use super::{Machine, Model, Values};
use crate::classifier::Head;
use crate::primitives::{Primitives, with_primitives};
use crate::{Error, Examples, Result};

/// What [`Model::outputs`] makes of each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// [`Model::hidden_probs`].
    Features,
    /// [`Model::reconstruct`].
    Reconstruction,
    /// [`Model::free_energy`], as one column.
    FreeEnergy,
    /// [`ClassRbm::class_probs`](crate::ClassRbm::class_probs).
    ClassProbs,
}

/// From a batch of inputs to its outputs.
pub(super) type Compute = Box<dyn Fn(Tensor<2>) -> Result<Tensor<2>>>;

impl Model {
    /// The outputs for all the rows of `data`, in order and a batch at a time, in `f32`.
    ///
    /// The parameters are converted once for the whole pass. Each batch is checked as it comes.
    pub fn outputs<'a>(
        &'a self,
        data: &'a dyn Examples,
        output: Output,
    ) -> Result<impl Iterator<Item = Result<Tensor<2>>> + use<'a>> {
        let compute = self.compute(output);
        Ok((self.checked_chunks(data, Values::Means)?).map(move |chunk| compute(chunk?)))
    }

    pub(super) fn compute(&self, output: Output) -> Compute {
        with_primitives!(&self.device().without_autodiff(), |ops| {
            let prepared = self.prepared(ops);
            Box::new(move |inputs| prepared.compute(inputs, output))
        })
    }

    pub(crate) fn prepared<P: Primitives>(&self, ops: P) -> Prepared<P> {
        let (machine, head) = match self {
            Self::Rbm(rbm) => (rbm.machine(ops), None),
            Self::ClassRbm(model) => {
                let (machine, head) = model.split(ops, model.joint().plain_tensors());
                (machine, Some(head))
            }
        };
        Prepared { machine, head }
    }

    /// Chunks of inputs, of a size that suits the model.
    pub(crate) fn checked_chunks<'a>(
        &'a self,
        data: &'a dyn Examples,
        wanted: Values,
    ) -> Result<impl Iterator<Item = Result<Tensor<2>>> + use<'a>> {
        let width = match self {
            Self::Rbm(rbm) => rbm.dims()[1],
            Self::ClassRbm(model) => model.widest_row(),
        };
        (self.input_layer()).checked_chunks(data, wanted, width, &self.device())
    }
}

/// A [`Model`] in the form that the primitives `P` work on.
pub(crate) struct Prepared<P: Primitives> {
    /// Over the inputs alone.
    pub(crate) machine: Machine<P>,
    head: Option<Head<P::Matrix>>,
}

impl<P: Primitives> Prepared<P> {
    /// Each row's free energy and hidden probabilities.
    pub(crate) fn infer(&self, inputs: &P::Matrix) -> (Tensor<1>, P::Matrix) {
        let machine = &self.machine;
        if let Some(head) = &self.head {
            return head.infer(machine, inputs);
        }
        let projection = machine.up(inputs);
        (
            machine.free_energy(inputs, &projection),
            machine.activate(projection),
        )
    }

    fn compute(&self, inputs: Tensor<2>, output: Output) -> Result<Tensor<2>> {
        let (machine, ops) = (&self.machine, &self.machine.ops);
        let inputs = &ops.load(inputs);
        let features = || match self.head {
            Some(_) => self.infer(inputs).1,
            None => machine.hidden_probs(inputs),
        };
        Ok(match (output, &self.head) {
            (Output::Features, _) => ops.unload(&features()),
            (Output::Reconstruction, _) => ops.unload(&machine.reconstruction(&features())),
            (Output::FreeEnergy, _) => self.infer(inputs).0.unsqueeze_dim(1),
            (Output::ClassProbs, Some(head)) => head.log_probs(machine, inputs).exp(),
            (Output::ClassProbs, None) => {
                return Err(Error::Mismatch(
                    "only a classifier has probabilities of classes",
                ));
            }
        })
    }
}
