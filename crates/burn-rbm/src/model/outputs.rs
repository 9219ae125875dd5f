//! A row of results for each row of a data set.

use burn::Tensor;

use super::{Body, Model};
use crate::batch::{Rows, spans};
use crate::error::require_size;
use crate::labels::Head;
use crate::layer::Values;
use crate::likelihood::{Budget, Held};
use crate::machine::{Compute, Machine};
use crate::network::Net;
use crate::primitives::{Primitives, with_primitives};
use crate::{BaseRates, Error, Examples, Features, Generator, Result, Standardization};

/// For the free energies of a data set with gaps: a few seconds, unless it has many rows.
const GAPS: Budget = Budget {
    work: (1u64 << 32) as f64,
    steps: 400_000,
};

/// What [`Model::outputs`] makes of each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// The top hidden layer: [`Rbm::hidden_probs`](crate::Rbm::hidden_probs), or a network's activations.
    Features,
    /// [`Rbm::reconstruct`](crate::Rbm::reconstruct), or that of a stack or an autoencoder.
    Reconstruction,
    /// [`Rbm::free_energy`](crate::Rbm::free_energy), as one column. A row's [gaps](Examples::has_gaps)
    /// are summed out, exactly or by annealing, so that it is `−ln p(the known values) − ln Z`.
    FreeEnergy,
    /// A classifier's `p(y | x)`.
    ClassProbs,
    /// A regressor's predictions, in their own units.
    Quantities,
}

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
        self.outputs_from(data, output, None)
    }

    /// [`outputs`](Self::outputs), with the `rates` of the training data. Where a free energy has gaps
    /// to anneal, it starts from those, and is then nearer to the truth.
    pub fn outputs_from<'a>(
        &'a self,
        data: &'a dyn Examples,
        output: Output,
        rates: Option<&BaseRates>,
    ) -> Result<impl Iterator<Item = Result<Tensor<2>>> + use<'a>> {
        let layer = self.input_layer();
        let device = self.device().without_autodiff();
        let [rows, columns] = data.dims();
        require_size("columns", layer.width(), columns)?;
        let (compute, wanted) = match output == Output::FreeEnergy && data.has_gaps() {
            true => (self.free_energy_with_gaps(rates, rows)?, Values::Partial),
            false => (self.compute(output)?, Values::Means),
        };
        Ok(OnDemand {
            spans: spans(data, self.widest_row(), &device)?,
            make: move |span| {
                layer
                    .checked_rows(data, span, wanted, &device)
                    .map(&compute)
            },
        })
    }

    /// See [`Rbm::features`](crate::Rbm::features).
    pub fn features<'a>(&self, data: &'a dyn Examples) -> Result<Features<'a>> {
        self.check(data)?;
        let compute = self.compute(Output::Features)?;
        Ok(Features::new(data, compute, self.dims()[1], self.device()))
    }

    /// `data` as the lowest layer takes it, with each Gaussian column standardized.
    pub fn standardized<'a>(&self, data: &'a dyn Examples) -> Features<'a> {
        let device = self.device().without_autodiff();
        let compute: Compute = match self.standardization().map(Standardization::plain_rows) {
            Some([means, deviations]) => Box::new(move |rows| {
                (rows.into_tensor(&device) - means.clone()) / deviations.clone()
            }),
            None => Box::new(move |rows| rows.into_tensor(&device)),
        };
        Features::new(data, compute, data.dims()[1], self.device())
    }

    /// Refuses an output that this kind of model does not have.
    pub fn check_output(&self, output: Output) -> Result<()> {
        let kind = self.kind();
        match (output, self) {
            (Output::FreeEnergy, _) => self.rbm().map(drop),
            (Output::ClassProbs, _) if self.classes().is_none() => {
                Err(Error::NotClassifier { kind })
            }
            (Output::Quantities, _) if self.targets().is_none() => {
                Err(Error::NotRegressor { kind })
            }
            (Output::Reconstruction, Self::ConvStack(_)) => Err(Error::Convolutional {
                what: "a reconstruction",
            }),
            (
                Output::Reconstruction,
                Self::Encoder(_) | Self::DeepClassifier(_) | Self::DeepRegressor(_),
            ) => Err(Error::NoDecoder { kind }),
            _ => Ok(()),
        }
    }

    /// For a data set of so many `rows`.
    fn free_energy_with_gaps(&self, rates: Option<&BaseRates>, rows: usize) -> Result<Compute> {
        rates.map_or(Ok(()), |rates| rates.check_layer(self.input_layer()))?;
        let rates = rates.map(|rates| self.joint_rates(rates.clone()));
        let device = self.device().without_autodiff();
        Ok(with_primitives!(&device, |ops| {
            let held = Held::new(&self.rbm()?.machine(ops), rates.as_ref(), GAPS, rows);
            // Each batch takes the same noise, so that it does not matter which are skipped.
            Box::new(move |rows| {
                held.free_energies(rows.into_tensor(&device), &mut Generator::new(0))
            })
        }))
    }

    /// From the `rates` of its inputs to those of all its RBM's visible units.
    pub(crate) fn joint_rates(&self, rates: BaseRates) -> BaseRates {
        match self {
            Self::ClassRbm(model) => rates.with_group(model.classes()),
            _ => rates,
        }
    }

    pub(super) fn compute(&self, output: Output) -> Result<Compute> {
        self.check_output(output)?;
        let device = self.device().without_autodiff();
        with_primitives!(&device, |ops| self.compute_with(ops, output))
    }

    fn compute_with<P: Primitives>(&self, ops: P, output: Output) -> Result<Compute> {
        Ok(match (self, self.body(), output) {
            (Self::Dbn(dbn), _, Output::Features) => dbn.way_up(ops),
            (Self::Dbn(dbn), _, Output::Reconstruction) => dbn.round_trip(ops),
            (Self::ConvStack(stack), ..) => stack.way_up(ops),
            (_, Body::Network(network), _) => {
                let net = Net::new(ops, network, network.plain_layers());
                Box::new(move |inputs| match output {
                    Output::Features => net.encode(inputs),
                    _ => net.predict(inputs),
                })
            }
            _ => {
                let prepared = self.prepared(ops)?;
                Box::new(move |inputs| prepared.compute(inputs, output))
            }
        })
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
    pub(crate) fn checked_batches<'a>(
        &'a self,
        data: &'a dyn Examples,
        wanted: Values,
    ) -> Result<impl Iterator<Item = Result<Rows>> + use<'a>> {
        (self.input_layer()).checked_batches(data, wanted, self.widest_row(), &self.device())
    }

    /// The most values that the work on one row holds at a time.
    pub fn widest_row(&self) -> usize {
        match self {
            Self::ClassRbm(model) => model.widest_row(),
            _ => {
                let of_encoder = match self.body() {
                    Body::Network(network) => Some(network.encoder().widest_row()),
                    _ => None,
                };
                let others = [self.classes(), self.targets(), of_encoder]
                    .into_iter()
                    .flatten();
                self.widths().into_iter().chain(others).fold(1, usize::max)
            }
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
        match &self.head {
            Some(head) => head.infer(&self.machine, inputs),
            None => self.machine.infer(inputs),
        }
    }

    fn compute(&self, inputs: Rows, output: Output) -> Tensor<2> {
        let machine = &self.machine;
        let inputs = &machine.load_batch(inputs);
        let features = || match self.head {
            Some(_) => self.infer(inputs).1,
            None => machine.hidden_means(inputs),
        };
        match (output, &self.head) {
            (Output::Reconstruction, _) => machine.unload_rows(machine.reconstruction(&features())),
            (Output::FreeEnergy, Some(head)) => head.infer(machine, inputs).0.unsqueeze_dim(1),
            (Output::FreeEnergy, None) => {
                (machine.free_energy(inputs, &machine.up(inputs))).unsqueeze_dim(1)
            }
            (Output::ClassProbs, Some(head)) => head.log_probs(machine, inputs).exp(),
            _ => machine.unload(&features()),
        }
    }
}
