//! A linear model's loss on a data set, and its gradient.
//!
//! The data stands where an RBM has its weights, and the outputs where it has its batch. The
//! primitives then stream each chunk once, with no lanes idle however few the outputs are.

use burn::Tensor;
use burn::tensor::activation::log_softmax;

use crate::batch::{Weighing, chunks};
use crate::error::require_finite;
use crate::primitives::Primitives;
use crate::tensors::highest;
use crate::tensors::{tensor, values};
use crate::{Examples, Result};

/// What a model is to give for each row.
#[derive(Clone, Copy)]
pub(super) enum Targets<'a> {
    /// The loss is the cross-entropy. `outputs` is sorted, and lists the class of each output.
    Classes {
        rows: &'a [usize],
        outputs: &'a [usize],
    },
    /// The loss is half the squared error.
    Quantities(&'a [f32]),
}

/// A data set held in memory.
pub(super) struct Objective<P: Primitives> {
    ops: P,
    chunks: Vec<Chunk<P::Matrix>>,
    /// The number of rows that it stands for.
    pub(super) weight: f64,
    pub(super) outputs: usize,
    /// The mean row, `[1, features]`.
    pub(super) mean: Tensor<2>,
}

struct Chunk<M> {
    examples: M,
    /// For classes: each row's output, unless training never saw its class.
    outputs: Option<Vec<Option<usize>>>,
    /// The same as ones among zeros, or else the quantities, `[outputs, rows]`.
    targets: Tensor<2>,
    /// That of each row, if the data has any.
    weights: Option<Vec<f32>>,
}

/// A weight `[outputs, features]` and a bias `[outputs, 1]`, or the gradient for them.
#[derive(Clone, Debug)]
pub(super) struct Affine {
    pub(super) weight: Tensor<2>,
    pub(super) bias: Tensor<2>,
}

/// What a model makes of a chunk.
struct Verdict {
    /// Summed in `f64`: the line search needs to see differences that `f32` sums would lose.
    loss: f64,
    /// The loss's gradient for the scores.
    residuals: Tensor<2>,
}

impl<P: Primitives> Objective<P> {
    pub(super) fn new(ops: P, data: &dyn Examples, targets: Targets<'_>) -> Result<Self> {
        let [_, features] = data.dims();
        let width = match targets {
            Targets::Classes { outputs, .. } => outputs.len(),
            Targets::Quantities(_) => 1,
        };
        let mut held = Vec::new();
        let mut sum = ops.zeros([1, features]);
        let mut done = 0;
        let all = Weighing::of(data)?;
        for chunk in all.along(chunks(data, width, ops.device())?) {
            let (chunk, weights) = chunk?;
            let examples = ops.load(chunk);
            let [height, _] = ops.dims(&examples);
            let weights = weights.given().map(|weights| weights.iter());
            let weights = weights.map(|each| Vec::from_iter(each.map(|&weight| weight as f32)));
            let own_sum = match weights.clone() {
                Some(row) => ops.up(&ops.load(tensor(row, [1, height], ops.device())), &examples),
                None => ops.column_sums(&[(&examples, 1.0)]),
            };
            sum = ops.add_scaled(sum, &own_sum, 1.0);
            let (outputs, wanted) = targets.of_rows(done..done + height);
            done += height;
            held.push(Chunk {
                examples,
                outputs,
                targets: tensor(wanted, [width, height], ops.device()),
                weights,
            });
        }
        let mean = ops.unload(&sum) / all.total();
        require_finite("classifier's inputs", &values(mean.clone()))?;
        Ok(Self {
            ops,
            chunks: held,
            weight: all.total(),
            outputs: width,
            mean,
        })
    }

    /// The mean loss, and its gradient.
    pub(super) fn loss_and_gradient(&self, model: &Affine) -> (f64, Affine) {
        let ops = &self.ops;
        let weight = ops.load(model.weight.clone());
        let mut weight_gradient = ops.zeros(model.weight.dims());
        let mut bias_gradient = model.bias.zeros_like();
        let mut loss = 0.0;
        for chunk in &self.chunks {
            let verdict = chunk.judge(self.scores(chunk, &weight, &model.bias));
            loss += verdict.loss;
            bias_gradient = bias_gradient + verdict.residuals.clone().sum_dim(1);
            let gradient = ops.up(&ops.load(verdict.residuals), &chunk.examples);
            weight_gradient = ops.add_scaled(weight_gradient, &gradient, 1.0);
        }
        let rows = self.weight;
        let gradient = Affine {
            weight: ops.unload(&weight_gradient) / rows,
            bias: bias_gradient / rows,
        };
        (loss / rows, gradient)
    }

    /// The share of rows that are wrong or the mean squared error, and the mean loss.
    pub(super) fn error_and_loss(&self, model: &Affine) -> (f64, f64) {
        let weight = self.ops.load(model.weight.clone());
        let mut error = 0.0;
        let mut loss = 0.0;
        for chunk in &self.chunks {
            let scores = self.scores(chunk, &weight, &model.bias);
            error += chunk.error(scores.clone());
            loss += chunk.judge(scores).loss;
        }
        (error / self.weight, loss / self.weight)
    }

    /// `[outputs, rows]`.
    fn scores(&self, chunk: &Chunk<P::Matrix>, weight: &P::Matrix, bias: &Tensor<2>) -> Tensor<2> {
        self.ops.unload(&self.ops.down(weight, &chunk.examples)) + bias.clone()
    }
}

impl Targets<'_> {
    /// A [`Chunk`]'s outputs and targets.
    fn of_rows(self, span: std::ops::Range<usize>) -> (Option<Vec<Option<usize>>>, Vec<f32>) {
        match self {
            Self::Quantities(quantities) => (None, quantities[span].to_vec()),
            Self::Classes { rows, outputs } => {
                let own = rows[span].iter();
                let own = Vec::from_iter(own.map(|class| outputs.binary_search(class).ok()));
                let is_on = |output| own.iter().map(move |&own| f32::from(own == Some(output)));
                let targets = (0..outputs.len()).flat_map(is_on).collect();
                (Some(own), targets)
            }
        }
    }
}

impl<M> Chunk<M> {
    fn judge(&self, scores: Tensor<2>) -> Verdict {
        let Some(outputs) = &self.outputs else {
            let residuals = scores - self.targets.clone();
            return Verdict {
                loss: 0.5 * self.sum_of_squares(residuals.clone()),
                residuals: self.weighted(residuals),
            };
        };
        let log_probs = log_softmax(scores, 0);
        let logs = values(log_probs.clone());
        let own = |(row, output): (usize, &Option<usize>)| {
            output.map(|output| self.weight(row) * f64::from(logs[output * outputs.len() + row]))
        };
        Verdict {
            loss: -outputs.iter().enumerate().filter_map(own).sum::<f64>(),
            residuals: self.weighted(log_probs.exp() - self.targets.clone()),
        }
    }

    /// The weight of the wrong classes, or the squared error.
    fn error(&self, scores: Tensor<2>) -> f64 {
        let Some(outputs) = &self.outputs else {
            return self.sum_of_squares(scores - self.targets.clone());
        };
        let scores = values(scores);
        let is_wrong = |&row: &usize| {
            outputs[row] != Some(highest(scores[row..].iter().step_by(outputs.len())))
        };
        let wrong = (0..outputs.len()).filter(is_wrong);
        wrong.fold(0.0, |sum, row| sum + self.weight(row))
    }

    fn weight(&self, row: usize) -> f64 {
        let weights = self.weights.as_ref();
        weights.map_or(1.0, |weights| weights[row].into())
    }

    /// `[outputs, rows]`, times each row's weight.
    fn weighted(&self, terms: Tensor<2>) -> Tensor<2> {
        let Some(weights) = &self.weights else {
            return terms;
        };
        let weights = tensor(weights.clone(), [1, weights.len()], &terms.device());
        terms * weights
    }

    /// Of a quantity's residuals, `[1, rows]`.
    fn sum_of_squares(&self, residuals: Tensor<2>) -> f64 {
        let square = |(row, value): (usize, f32)| self.weight(row) * f64::from(value).powi(2);
        values(residuals).into_iter().enumerate().map(square).sum()
    }
}
