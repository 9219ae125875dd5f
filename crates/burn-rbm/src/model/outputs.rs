//! A row of results for each row of a data set.

use burn::Tensor;

use super::{Machine, Model, Values};
use crate::classifier::Head;
use crate::error::require_size;
use crate::examples::spans;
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
    /// Those that `nth`, `skip` or `step_by` pass over cost nothing, so threads can share a pass.
    pub fn outputs<'a>(
        &'a self,
        data: &'a dyn Examples,
        output: Output,
    ) -> Result<impl Iterator<Item = Result<Tensor<2>>> + use<'a>> {
        let (layer, device) = (self.input_layer(), self.device().without_autodiff());
        require_size("columns", layer.width(), data.dims()[1])?;
        let compute = self.compute(output);
        Ok(OnDemand {
            spans: spans(data, self.widest_row(), &device)?,
            make: move |rows| compute(layer.checked_rows(data, rows, Values::Means, &device)?),
        })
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
        (self.input_layer()).checked_chunks(data, wanted, self.widest_row(), &self.device())
    }

    fn widest_row(&self) -> usize {
        match self {
            Self::Rbm(rbm) => rbm.dims()[1],
            Self::ClassRbm(model) => model.widest_row(),
        }
    }
}

/// [`Iterator::map`], except that it makes nothing of what is skipped.
struct OnDemand<I, F> {
    spans: I,
    make: F,
}

impl<I: Iterator, T, F: Fn(I::Item) -> T> Iterator for OnDemand<I, F> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<T> {
        self.spans.nth(skipped).map(&self.make)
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
        let inputs = &machine.load_rows(inputs);
        let features = || match self.head {
            Some(_) => self.infer(inputs).1,
            None => machine.hidden_probs(inputs),
        };
        Ok(match (output, &self.head) {
            (Output::Features, _) => ops.unload(&features()),
            (Output::Reconstruction, _) => machine.unload_rows(machine.reconstruction(&features())),
            (Output::FreeEnergy, Some(head)) => head.infer(machine, inputs).0.unsqueeze_dim(1),
            (Output::FreeEnergy, None) => {
                (machine.free_energy(inputs, &machine.up(inputs))).unsqueeze_dim(1)
            }
            (Output::ClassProbs, Some(head)) => head.log_probs(machine, inputs).exp(),
            (Output::ClassProbs, None) => {
                return Err(Error::Mismatch(
                    "only a classifier has probabilities of classes",
                ));
            }
        })
    }
}
