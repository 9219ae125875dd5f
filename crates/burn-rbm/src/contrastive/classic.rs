//! The RBM of scikit-learn, with its conventions.

use burn::Tensor;
use burn::tensor::Device;

use super::{ChainSum, ContrastiveDivergenceConfig, Memory, Sampler};
use crate::batch::{Rows, chunks, fetch};
use crate::error::{require, require_finite, require_size, require_some};
use crate::machine::Machine;
use crate::primitives::{Primitives, with_primitives};
use crate::sampling::Ensemble;
use crate::tensors::{tensor, values};
use crate::{Examples, Generator, Rbm, Result};

/// A binary RBM that behaves as scikit-learn's `BernoulliRBM` does.
///
/// Unlike an [`Rbm`], it takes any finite value, and trains on the rows in their own order.
/// Its results are in `f32`, row after row.
#[derive(Clone, Debug)]
pub struct ClassicRbm(Rbm);

/// One pass of PCD-1 at a constant rate.
#[derive(Clone, Copy, Debug)]
pub struct ClassicPass {
    /// The rows of a step. The last batch may have fewer.
    pub batch_size: usize,
    /// It is divided by the rows of each batch.
    pub learning_rate: f64,
    /// That of the chains.
    pub seed: u64,
}

impl ClassicRbm {
    /// See [`Rbm::from_parameters`].
    pub fn new(weight: Tensor<2>, visible_bias: Tensor<1>, hidden_bias: Tensor<1>) -> Result<Self> {
        let weight = weight.without_autodiff();
        Rbm::from_parameters(weight, visible_bias, hidden_bias).map(Self)
    }

    /// Its parameters.
    pub fn rbm(&self) -> &Rbm {
        &self.0
    }

    /// The model after a `pass` over the `data`, and the hidden states that its `chains` end in.
    /// The `meter` is told the share of the rows that is done.
    ///
    /// # Errors
    ///
    /// Parameters that overflow are [`NotFinite`](crate::Error::NotFinite).
    pub fn pass(
        &self,
        data: &dyn Examples,
        chains: Tensor<2>,
        pass: ClassicPass,
        meter: &mut dyn FnMut(f64),
    ) -> Result<(Self, Tensor<2>)> {
        let [rows, columns] = data.dims();
        let [visible, hidden] = self.0.dims();
        require_size("columns", visible, columns)?;
        require_some("the batch size", pass.batch_size)?;
        let rate = pass.learning_rate;
        require(rate > 0.0, "the learning rate", "above 0", rate)?;
        let chains = self
            .0
            .accept(chains, "hidden units in the chains", hidden)?;
        let config = ContrastiveDivergenceConfig::new().with_sampler(Sampler::Pcd);
        let mut estimator = config.with_seed(pass.seed).init()?.estimator;
        estimator.chain_sum = ChainSum::OverBatchRows;

        let device = &self.0.device();
        let (tensors, ends) = with_primitives!(device, |ops| {
            let mut machine = self.0.machine(ops.clone());
            let mut memory = Memory {
                chains: Some(Ensemble::new(ops.load(chains.clone()), 1)),
                offsets: None,
            };
            for first in (0..rows).step_by(pass.batch_size) {
                let end = rows.min(first.saturating_add(pass.batch_size));
                let batch = machine.load_batch(rows_of(data, first..end, device)?);
                let gradients = estimator.gradients(&machine, batch, None, &mut memory)?;
                for (parameter, gradient) in machine.parameters_mut().zip(gradients).all() {
                    ops.descend(parameter, &gradient, None, rate as f32);
                }
                meter(end as f64 / rows as f64);
            }
            let ends = memory.chains.map(|ends| ops.unload(ends.coldest()));
            (machine.tensors(), ends.unwrap_or(chains))
        });
        let model = Self::new(
            tensors.weight,
            tensors.visible_bias.squeeze_dim(0),
            tensors.hidden_bias.squeeze_dim(0),
        )?;
        Ok((model, ends))
    }

    /// Each row's hidden probabilities.
    pub fn features(&self, data: &dyn Examples, meter: &mut dyn FnMut(f64)) -> Result<Vec<f32>> {
        let features = with_primitives!(&self.0.device(), |ops| {
            let machine = self.0.machine(ops);
            self.map_chunks(data, self.0.dims()[1], meter, |chunk, _| {
                values(machine.unload(&machine.hidden_means(&machine.load_rows(chunk))))
            })?
        });
        require_finite("features", &features)?;
        Ok(features)
    }

    /// The visible states after one Gibbs step from each row.
    pub fn gibbs(
        &self,
        data: &dyn Examples,
        generator: &mut Generator,
        meter: &mut dyn FnMut(f64),
    ) -> Result<Vec<f32>> {
        with_primitives!(&self.0.device(), |ops| {
            let machine = self.0.machine(ops);
            self.map_chunks(data, self.0.dims()[0], meter, |chunk, _| {
                values(machine.unload_rows(machine.gibbs(machine.load_rows(chunk), 1, generator)))
            })
        })
    }

    /// Each row's pseudo-likelihood, as estimated from one of its units: the width times
    /// `ln σ(F(v′) − F(v))`, where `v′` has `1 − v` at the row's place in `flipped`.
    pub fn pseudo_likelihoods(
        &self,
        data: &dyn Examples,
        flipped: &[usize],
        meter: &mut dyn FnMut(f64),
    ) -> Result<Vec<f32>> {
        let [visible, _] = self.0.dims();
        require_size("flipped units", data.dims()[0], flipped.len())?;
        let last = flipped.iter().copied().max().unwrap_or(0);
        require(last < visible, "a flipped unit", "a visible one", last)?;
        let device = &self.0.device();
        with_primitives!(device, |ops| {
            let machine = self.0.machine(ops);
            self.map_chunks(data, 1, meter, |chunk, first| {
                let mut others = values(chunk.clone());
                for (row, &unit) in others.chunks_mut(visible).zip(&flipped[first..]) {
                    row[unit] = 1.0 - row[unit];
                }
                let others = tensor(others, chunk.dims(), device);
                let rises = values(free_energy(&machine, others) - free_energy(&machine, chunk));
                let log_logistic = |rise: f32| rise.min(0.0) - (-rise.abs()).exp().ln_1p();
                Vec::from_iter(
                    rises
                        .into_iter()
                        .map(|rise| visible as f32 * log_logistic(rise)),
                )
            })
        })
    }

    /// The rows of this `width` that `make` gives for each chunk and the number of its first row.
    fn map_chunks(
        &self,
        data: &dyn Examples,
        width: usize,
        meter: &mut dyn FnMut(f64),
        mut make: impl FnMut(Tensor<2>, usize) -> Vec<f32>,
    ) -> Result<Vec<f32>> {
        let [rows, columns] = data.dims();
        let [visible, hidden] = self.0.dims();
        require_size("columns", visible, columns)?;
        let mut all = Vec::new();
        for chunk in chunks(data, hidden, &self.0.device())? {
            all.extend(make(chunk?, all.len() / width));
            meter((all.len() / width) as f64 / rows as f64);
        }
        Ok(all)
    }
}

fn rows_of(data: &dyn Examples, rows: std::ops::Range<usize>, device: &Device) -> Result<Rows> {
    let rows = Vec::from_iter(rows);
    match data.bits(&rows) {
        Some(bits) => bits.map(Rows::Bits),
        None => fetch(data, &rows, device).map(Rows::Dense),
    }
}

fn free_energy<P: Primitives>(machine: &Machine<P>, rows: Tensor<2>) -> Tensor<1> {
    let rows = machine.load_rows(rows);
    machine.free_energy(&rows, &machine.up(&rows))
}
