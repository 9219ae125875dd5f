//! `ln p(y | x)` and its gradient, on the joint model and joint rows that training works with.

use burn::Tensor;
use burn_rbm_kernels::Thinning;

use super::Head;
use crate::layer::Scaling;
use crate::machine::{Machine, Parameters};
use crate::primitives::{Gradient, Primitives, Term};
use crate::tensors::{likeliest, tensor};

/// An input that leaves a hidden unit no chance of being on, whatever the class adds.
const OFF: f32 = -1e6;

/// The last visible units, which hold the class.
#[derive(Clone)]
pub(crate) struct LabelGroup<M> {
    /// `[classes, visible]`, with a one at each class's unit. Products with it cut the group out
    /// of a matrix and put it back, and skip the zeros.
    selector: M,
}

impl<M: Clone> LabelGroup<M> {
    pub(crate) fn new<P: Primitives<Matrix = M>>(machine: &Machine<P>, classes: usize) -> Self {
        let ops = &machine.ops;
        let [visible, _] = machine.dims();
        let inputs = visible - classes;
        let mut ones = vec![0.0; classes * visible];
        for class in 0..classes {
            ones[class * visible + inputs + class] = 1.0;
        }
        Self {
            selector: ops.load(tensor(ones, [classes, visible], ops.device())),
        }
    }

    pub(crate) fn classes<P: Primitives<Matrix = M>>(&self, ops: &P) -> usize {
        ops.dims(&self.selector)[0]
    }

    /// The gradient of `scale` times the sum of `−ln p(y | x)`, without the hidden units that are `dropped`.
    /// It has that of the variances too, if their scaling is `learned`.
    pub(crate) fn gradient<P: Primitives<Matrix = M>>(
        &self,
        machine: &Machine<P>,
        batch: &M,
        scale: f32,
        dropped: Option<Thinning>,
        learned: Option<&Scaling<M>>,
    ) -> Parameters<Gradient<M>> {
        let ops = &machine.ops;
        let head = self.head(machine);
        let (inputs, labels) = self.split(ops, batch);
        let mut projection = machine.up(&inputs);
        if let Some(dropped) = dropped {
            projection = ops.thin(
                &projection,
                Thinning {
                    fill: OFF,
                    ..dropped
                },
            );
        }
        let probs = head.probs(ops, head.scores(machine, &projection));
        let residuals = ops.add_scaled(probs, &labels, -1.0);
        let hidden_bias = &machine.hidden.bias;
        let [by_row, by_class] =
            ops.pair_logistic_sums(&projection, &head.weight, hidden_bias, &residuals);

        let label_bias = ops.column_sums(&[(&residuals, scale)]);
        let term = |left, right| Term { left, right, scale };
        Parameters {
            // A scaled input `u` falls as `1/σ²` does.
            visible_shape: learned.map(|scaling| {
                let slopes = ops.multiply(&inputs, &machine.down(&by_row));
                let sums = ops.column_sums(&[(&slopes, -scale)]);
                Gradient::dense(ops.multiply(&sums, &ops.load(scaling.mask.clone())))
            }),
            hidden_shape: None,
            visible_bias: Gradient::dense(ops.up(&label_bias, &self.selector)),
            hidden_bias: Gradient::dense(ops.column_sums(&[(&by_row, scale)])),
            weight: Gradient::low_rank(vec![
                term(inputs, by_row),
                term(self.selector.clone(), by_class),
            ]),
        }
    }

    /// For each row, `ln p(y | x)` and whether it is misclassified.
    pub(crate) fn judge<P: Primitives<Matrix = M>>(
        &self,
        machine: &Machine<P>,
        batch: &M,
    ) -> (Tensor<1>, Vec<bool>) {
        let ops = &machine.ops;
        let head = self.head(machine);
        let (inputs, labels) = self.split(ops, batch);
        let log_probs = head.log_probs(machine, &inputs);
        let labels = ops.unload(&labels);
        let pairs = likeliest(log_probs.clone())
            .into_iter()
            .zip(likeliest(labels.clone()));
        (
            (log_probs * labels).sum_dim(1).squeeze_dim(1),
            pairs.map(|(given, true_)| given != true_).collect(),
        )
    }

    /// The batch with zeros for its labels, and the labels alone.
    fn split<P: Primitives<Matrix = M>>(&self, ops: &P, batch: &M) -> (M, M) {
        let labels = ops.down(batch, &self.selector);
        let inputs = ops.add_scaled(batch.clone(), &ops.up(&labels, &self.selector), -1.0);
        (inputs, labels)
    }

    fn head<P: Primitives<Matrix = M>>(&self, machine: &Machine<P>) -> Head<M> {
        Head {
            weight: machine.up(&self.selector),
            bias: machine.ops.down(&machine.visible.bias, &self.selector),
        }
    }
}
