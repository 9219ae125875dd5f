//! A convolutional layer of a network: a convolution, pooling and an activation.
//!
//! A sigmoid layer pools as the RBM that it came from does, by the log-sum-exp. Any other takes the maximum.

use burn_rbm_kernels::Pooling;

use super::{Activation, Dense};
use crate::convolution::Cuts;
use crate::primitives::Primitives;

/// What the way back needs of the way forward. Each has a column for each filter.
pub(super) struct Pooled<M> {
    /// Before pooling: the probabilities of a sigmoid layer, and the inputs of another.
    maps: M,
    /// A row for each block.
    pub(super) outputs: M,
}

impl<M: Clone> Pooled<M> {
    pub(super) fn new<P: Primitives<Matrix = M>>(
        ops: &P,
        patches: &M,
        Dense { weight, bias }: &Dense<M>,
        activation: Activation,
        cuts: &Cuts,
    ) -> Self {
        let inputs = ops.up(patches, weight);
        if activation == Activation::Sigmoid {
            let maps = ops.block_probs(inputs, bias, cuts.block);
            let outputs = ops.pool(&maps, cuts.block, Pooling::Sum);
            return Self { maps, outputs };
        }
        Self {
            outputs: activation.forward(ops, ops.pool(&inputs, cuts.block, Pooling::Max), bias),
            maps: inputs,
        }
    }

    /// From a loss's `slopes` at the layer's outputs, a row a picture, to those at each place's inputs.
    pub(super) fn backward<P: Primitives<Matrix = M>>(
        self,
        ops: &P,
        slopes: &M,
        activation: Activation,
        cuts: &Cuts,
    ) -> M {
        let slopes = ops.gather(slopes, &cuts.pooled);
        if activation == Activation::Sigmoid {
            // A block's output moves with a unit's input by its probability times that of none.
            let taken = ops.multiply(&slopes, &self.outputs);
            return ops.unpool(
                &ops.add_scaled(slopes, &taken, -1.0),
                self.maps,
                Pooling::Sum,
            );
        }
        let slopes = activation.backward(ops, slopes, &self.outputs);
        ops.unpool(&slopes, self.maps, Pooling::Max)
    }
}
