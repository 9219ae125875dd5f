//! A row of results for each row of a data set.

use burn::Tensor;

use super::any::Body;
use super::{Machine, Model, Values};
use crate::classifier::{Head, likeliest};
use crate::error::require_size;
use crate::examples::{require_order, spans, total};
use crate::network::Net;
use crate::primitives::{Primitives, with_primitives};
use crate::{Error, Examples, Result};

/// What [`Model::outputs`] makes of each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// The top hidden layer: [`Rbm::hidden_probs`](crate::Rbm::hidden_probs), or a network's activations.
    Features,
    /// [`Rbm::reconstruct`](crate::Rbm::reconstruct), or that of a stack or an autoencoder.
    Reconstruction,
    /// [`Rbm::free_energy`](crate::Rbm::free_energy), as one column.
    FreeEnergy,
    /// A classifier's `p(y | x)`.
    ClassProbs,
}

/// From a batch of inputs to its outputs.
pub(crate) type Compute = Box<dyn Fn(Tensor<2>) -> Result<Tensor<2>>>;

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
        let compute = self.compute(output)?;
        Ok(OnDemand {
            spans: spans(data, self.widest_row(), &device)?,
            make: move |span| compute(layer.checked_rows(data, span, Values::Means, &device)?),
        })
    }

    /// The likeliest class of each row, by a classifier.
    pub fn predict(&self, data: &dyn Examples) -> Result<Vec<usize>> {
        require_order(data)?;
        let mut classes = Vec::new();
        for probs in self.outputs(data, Output::ClassProbs)? {
            classes.extend(likeliest(probs?));
        }
        Ok(classes)
    }

    /// The squared distance between a row and its reconstruction, as a mean over the rows.
    pub fn squared_error(&self, data: &dyn Examples) -> Result<f64> {
        let (reconstruct, mut sum) = (self.compute(Output::Reconstruction)?, 0.0);
        for chunk in self.checked_chunks(data, Values::Means)? {
            let chunk = chunk?;
            let residuals = reconstruct(chunk.clone())? - chunk;
            sum += total((residuals.clone() * residuals).sum_dim(1));
        }
        Ok(sum / data.dims()[0] as f64)
    }

    /// Refuses an output that this kind of model does not have.
    pub fn check_output(&self, output: Output) -> Result<()> {
        match (output, self) {
            (Output::FreeEnergy, _) => self.rbm().map(drop),
            (Output::ClassProbs, _) if self.classes().is_none() => Err(Error::Mismatch(
                "only a classifier has probabilities of classes",
            )),
            (Output::Reconstruction, Self::Encoder(_) | Self::DeepClassifier(_)) => Err(
                Error::Mismatch("a network without a decoder has no reconstruction"),
            ),
            _ => Ok(()),
        }
    }

    pub(super) fn compute(&self, output: Output) -> Result<Compute> {
        self.check_output(output)?;
        Ok(with_primitives!(
            &self.device().without_autodiff(),
            |ops| match (self, self.body()) {
                (Self::Dbn(dbn), _) if output != Output::FreeEnergy => dbn.compute(ops, output),
                (_, Body::Network(network)) => {
                    let net = Net::new(ops, network, network.plain_layers());
                    Box::new(move |inputs| Ok(net.compute(inputs, output)))
                }
                _ => {
                    let prepared = self.prepared(ops)?;
                    Box::new(move |inputs| Ok(prepared.compute(inputs, output)))
                }
            }
        ))
    }

    pub(crate) fn prepared<P: Primitives>(&self, ops: P) -> Result<Prepared<P>> {
        let (machine, head) = match self {
            Self::ClassRbm(model) => {
                let (machine, head) = model.split(ops, model.joint().plain_tensors());
                (machine, Some(head))
            }
            _ => (self.rbm()?.machine(ops), None),
        };
        Ok(Prepared { machine, head })
    }

    /// Chunks of inputs, of a size that suits the model.
    pub(crate) fn checked_chunks<'a>(
        &'a self,
        data: &'a dyn Examples,
        wanted: Values,
    ) -> Result<impl Iterator<Item = Result<Tensor<2>>> + use<'a>> {
        (self.input_layer()).checked_chunks(data, wanted, self.widest_row(), &self.device())
    }

    pub(crate) fn widest_row(&self) -> usize {
        match self {
            Self::ClassRbm(model) => model.widest_row(),
            _ => (self.widths().into_iter().chain(self.classes())).fold(1, usize::max),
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

    fn compute(&self, inputs: Tensor<2>, output: Output) -> Tensor<2> {
        let (machine, ops) = (&self.machine, &self.machine.ops);
        let inputs = &machine.load_rows(inputs);
        let features = || match self.head {
            Some(_) => self.infer(inputs).1,
            None => machine.hidden_probs(inputs),
        };
        match (output, &self.head) {
            (Output::Reconstruction, _) => machine.unload_rows(machine.reconstruction(&features())),
            (Output::FreeEnergy, Some(head)) => head.infer(machine, inputs).0.unsqueeze_dim(1),
            (Output::FreeEnergy, None) => {
                (machine.free_energy(inputs, &machine.up(inputs))).unsqueeze_dim(1)
            }
            (Output::ClassProbs, Some(head)) => head.log_probs(machine, inputs).exp(),
            (Output::Features, _) | (Output::ClassProbs, None) => ops.unload(&features()),
        }
    }
}
