//! The classifier's loss on a data set, and its gradient.
//!
//! The data stands where an RBM has its weights, and the classes where it has its batch. The
//! primitives then stream each chunk once, with no lanes idle however few the classes are.

use burn::Tensor;
use burn::tensor::activation::log_softmax;

use super::classifier::highest;
use crate::error::require_finite;
use crate::examples::{chunks, tensor, values};
use crate::primitives::Primitives;
use crate::{Labelled, Result};

/// A data set held in memory.
pub(super) struct Objective<P: Primitives> {
    ops: P,
    chunks: Vec<Chunk<P::Matrix>>,
    pub(super) rows: usize,
    /// The mean row, `[1, features]`.
    pub(super) mean: Tensor<2>,
}

struct Chunk<M> {
    examples: M,
    /// Each row's output, unless training never saw its class.
    outputs: Vec<Option<usize>>,
    /// The same as ones among zeros, `[classes, rows]`.
    targets: Tensor<2>,
}

/// A weight `[classes, features]` and a bias `[classes, 1]`, or the gradient for them.
pub(super) struct Affine {
    pub(super) weight: Tensor<2>,
    pub(super) bias: Tensor<2>,
}

impl<P: Primitives> Objective<P> {
    /// `classes` is sorted, and lists the class of each output.
    pub(super) fn new(ops: P, data: Labelled<'_>, classes: &[usize]) -> Result<Self> {
        let [rows, features] = data.examples.dims();
        let mut outputs = data
            .classes
            .iter()
            .map(|class| classes.binary_search(class).ok());
        let (mut held, mut sum) = (Vec::new(), ops.zeros([1, features]));
        for chunk in chunks(data.examples, classes.len(), ops.device())? {
            let examples = ops.load(chunk?);
            sum = ops.add_scaled(sum, &ops.column_sums(&[(&examples, 1.0)]), 1.0);
            let [height, _] = ops.dims(&examples);
            let outputs: Vec<_> = outputs.by_ref().take(height).collect();
            let targets = (0..classes.len()).flat_map(|class| {
                outputs
                    .iter()
                    .map(move |&output| f32::from(output == Some(class)))
            });
            let targets = tensor(targets.collect(), [classes.len(), height], ops.device());
            held.push(Chunk {
                examples,
                outputs,
                targets,
            });
        }
        let mean = ops.unload(&sum) / rows as f64;
        require_finite("classifier's inputs", &values(mean.clone()))?;
        Ok(Self {
            ops,
            chunks: held,
            rows,
            mean,
        })
    }

    /// The mean cross-entropy, and its gradient.
    pub(super) fn loss_and_gradient(&self, model: &Affine) -> (f64, Affine) {
        let ops = &self.ops;
        let weight = ops.load(model.weight.clone());
        let mut weight_gradient = ops.zeros(model.weight.dims());
        let (mut loss, mut bias_gradient) = (0.0, model.bias.zeros_like());
        for chunk in &self.chunks {
            let log_probs = self.log_probs(chunk, &weight, &model.bias);
            loss += chunk.loss(&values(log_probs.clone()));
            let residuals = log_probs.exp() - chunk.targets.clone();
            bias_gradient = bias_gradient + residuals.clone().sum_dim(1);
            let gradient = ops.up(&ops.load(residuals), &chunk.examples);
            weight_gradient = ops.add_scaled(weight_gradient, &gradient, 1.0);
        }
        let rows = self.rows as f64;
        (
            loss / rows,
            Affine {
                weight: ops.unload(&weight_gradient) / rows,
                bias: bias_gradient / rows,
            },
        )
    }

    /// The share of rows that are wrong, and the mean cross-entropy.
    pub(super) fn error_and_loss(&self, model: &Affine) -> (f64, f64) {
        let weight = self.ops.load(model.weight.clone());
        let (mut wrong, mut loss) = (0, 0.0);
        for chunk in &self.chunks {
            let log_probs = values(self.log_probs(chunk, &weight, &model.bias));
            loss += chunk.loss(&log_probs);
            for (row, &output) in chunk.outputs.iter().enumerate() {
                let predicted = highest(log_probs[row..].iter().step_by(chunk.outputs.len()));
                wrong += usize::from(output != Some(predicted));
            }
        }
        (wrong as f64 / self.rows as f64, loss / self.rows as f64)
    }

    /// `[classes, rows]`.
    fn log_probs(
        &self,
        chunk: &Chunk<P::Matrix>,
        weight: &P::Matrix,
        bias: &Tensor<2>,
    ) -> Tensor<2> {
        log_softmax(
            self.ops.unload(&self.ops.down(weight, &chunk.examples)) + bias.clone(),
            0,
        )
    }
}

impl<M> Chunk<M> {
    /// Summed in `f64`: the line search needs to see differences that `f32` sums would lose.
    fn loss(&self, log_probs: &[f32]) -> f64 {
        let rows = self.outputs.len();
        let known = self
            .outputs
            .iter()
            .enumerate()
            .filter_map(|(row, output)| Some((row, (*output)?)));
        -known
            .map(|(row, output)| f64::from(log_probs[output * rows + row]))
            .sum::<f64>()
    }
}
