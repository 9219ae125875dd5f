//! The gradient of one batch.

use burn::optim::GradientsParams;

use super::Sampler;
use crate::error::require_some;
use crate::model::{Machine, Parameters};
use crate::primitives::{Gradient, Primitives, Term};
use crate::random::Stream;
use crate::regularizer::{PenaltyGradients, Regularizer};
use crate::{Generator, Rbm, Result};

/// Estimates the gradient of the batch mean of `−ln p(x)`, plus the penalties.
#[derive(Debug)]
pub(crate) struct Estimator {
    sampler: Sampler,
    gibbs_steps: usize,
    generator: Generator,
    pub(crate) regularizers: Vec<Box<dyn Regularizer>>,
}

impl Estimator {
    pub(crate) fn new(sampler: Sampler, gibbs_steps: usize, seed: u64) -> Result<Self> {
        require_some("the number of Gibbs steps", gibbs_steps)?;
        let generator = Generator::stream(seed, Stream::Gibbs);
        Ok(Self {
            sampler,
            gibbs_steps,
            generator,
            regularizers: Vec::new(),
        })
    }

    /// For the weights it is `VᵀP′/K − XᵀP/N`, from `N` rows `X` and `K` samples `V`.
    pub(crate) fn gradients<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        batch: P::Matrix,
        chains: &mut Option<P::Matrix>,
    ) -> Parameters<Gradient<P::Matrix>> {
        let ops = &machine.ops;
        let projection = machine.up(&batch);
        let penalties = PenaltyGradients::new(&self.regularizers, machine, &batch, &projection);
        let probs = machine.activate(projection);
        let samples = (self.sampler).sample(
            machine,
            &probs,
            chains,
            self.gibbs_steps,
            &mut self.generator,
        );

        let positive = -1.0 / ops.dims(&batch)[0] as f32;
        let negative = 1.0 / ops.dims(&samples.visible)[0] as f32;
        let visible_bias = ops.column_sums(&[(&batch, positive), (&samples.visible, negative)]);
        let mut hidden_bias =
            ops.column_sums(&[(&probs, positive), (&samples.hidden_probs, negative)]);
        if let Some(gradient) = &penalties.hidden_bias {
            hidden_bias = ops.add_scaled(hidden_bias, gradient, 1.0);
        }

        // What the penalties send through `XW` shares the data's term, and so costs nothing more.
        let (right, scale) = match penalties.projection {
            Some(gradient) => (ops.add_scaled(gradient, &probs, positive), 1.0),
            None => (probs, positive),
        };
        let mut terms = vec![
            Term {
                left: batch,
                right,
                scale,
            },
            Term {
                left: samples.visible,
                right: samples.hidden_probs,
                scale: negative,
            },
        ];
        terms.extend(penalties.back_projection);
        Parameters {
            weight: Gradient {
                terms,
                dense: penalties.weight,
                decay: penalties.decay,
            },
            visible_bias: Gradient::dense(visible_bias),
            hidden_bias: Gradient::dense(hidden_bias),
        }
    }
}

/// The gradients made dense, for one of burn's optimizers to apply to `rbm`.
pub(crate) fn into_params<P: Primitives>(
    gradients: &Parameters<Gradient<P::Matrix>>,
    machine: &Machine<P>,
    rbm: &Rbm,
) -> GradientsParams {
    let (ops, ids, dtype) = (&machine.ops, rbm.ids(), rbm.weight().dtype());
    let dense = (gradients.as_ref().zip(machine.parameters.as_ref()))
        .map(|(gradient, parameter)| ops.unload(&ops.densify(gradient, parameter)).cast(dtype));
    let mut params = GradientsParams::new();
    params.register(ids.weight, dense.weight);
    params.register::<1>(ids.visible_bias, dense.visible_bias.squeeze_dim(0));
    params.register::<1>(ids.hidden_bias, dense.hidden_bias.squeeze_dim(0));
    params
}
