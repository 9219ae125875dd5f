//! Maximum likelihood for a model with so few hidden units that their states can be listed.

use burn::Tensor;
use burn::module::{Module, Param};
use burn::optim::{GradientsParams, LBFGSConfig, LineSearchFn};

use crate::Side;
use crate::layer::Statistics;
use crate::machine::{Machine, Parameters};
use crate::primitives::{Gradient, Primitives, Term};
use crate::tensors::{log_sum_exp, tensor, total, values};
use crate::trajectory::binary_states;

const ITERATIONS: usize = 100;

/// The precision of a normal prior on the weights and the visible biases, which keeps them finite.
const PRIOR: f32 = 0.1;

pub(super) struct ExactFit<'a, P: Primitives> {
    /// In the data's own units.
    pub(super) rows: &'a P::Matrix,
    /// The lowest `ln σ²` of each visible unit, if the variances are learned.
    pub(super) floors: Option<&'a Tensor<2>>,
}

/// All the parameters, end to end.
#[derive(Module, Debug)]
struct Flat {
    values: Param<Tensor<1>>,
}

impl<P: Primitives> ExactFit<'_, P> {
    /// The best model near this one, and its mean negative log-posterior.
    pub(super) fn minimize(&self, start: &Machine<P>) -> (Machine<P>, f64) {
        let flat = Flat {
            // burn's optimizers take only modules on an autodiff device.
            values: Param::from_tensor(flattened(start.tensors()).autodiff()),
        };
        let mut optimizer = LBFGSConfig::new()
            .with_max_iter(ITERATIONS)
            .with_max_eval(Some(2 * ITERATIONS))
            .with_history_size(10)
            .with_tolerance_change(1e-6)
            .with_line_search_fn(LineSearchFn::StrongWolfe)
            .init();
        let evaluate = |flat: Flat| {
            let (loss, gradient) = self.loss_and_gradient(&self.machine(start, &flat));
            let mut gradients = GradientsParams::new();
            gradients.register(flat.values.id, flattened(gradient));
            (loss, gradients)
        };
        let best = self.machine(start, &optimizer.step(1.0, flat, evaluate).0);
        let (loss, _) = self.loss_and_gradient(&best);
        (best, loss)
    }

    fn machine(&self, like: &Machine<P>, flat: &Flat) -> Machine<P> {
        let ops = &like.ops;
        let flat = flat.values.val().without_autodiff();
        let mut start = 0;
        let mut tensors = like.parameters().map(|own| {
            let [rows, columns] = ops.dims(own);
            start += rows * columns;
            let part = flat
                .clone()
                .narrow(0, start - rows * columns, rows * columns);
            part.reshape([rows, columns])
        });
        if let Some(floors) = self.floors {
            tensors.visible_shape = tensors
                .visible_shape
                .map(|logs| logs.max_pair(floors.clone()));
        }
        like.with_parameters(tensors.map(|tensor| ops.load(tensor)))
    }

    pub(super) fn loss_and_gradient(&self, machine: &Machine<P>) -> (f64, Parameters<Tensor<2>>) {
        let Machine {
            ops,
            visible,
            hidden,
            weight,
            ..
        } = machine;
        let [count, _] = ops.dims(self.rows);
        let of_a_row = (count as f32).recip();
        let data = visible.encode(self.rows.clone());
        let (energies, probs) = machine.infer(&data);

        let [_, units] = machine.dims();
        let states = binary_states(&Vec::from_iter(0..units), units);
        let states: Tensor<2> = tensor(states, [1 << units, units], ops.device());
        let listed = ops.load(states.clone());
        let inputs = machine.down(&listed);
        let logs = visible.log_partition(&inputs) + ops.row_dots(&listed, &hidden.bias);
        let logs = Vec::from_iter(values(logs).into_iter().map(f64::from));
        let log_z = log_sum_exp(&logs);
        let shares = logs.iter().map(|log| (log - log_z).exp() as f32).collect();
        let shares: Tensor<2> = tensor(shares, [1, 1 << units], ops.device());
        let means = visible.means(inputs);

        let weighted = ops.load(states * shares.clone().transpose());
        let shares = ops.load(shares);
        let contrast = |of_model: &P::Matrix, of_data: &P::Matrix| {
            ops.add_scaled(
                ops.up(&shares, of_model),
                &ops.column_sums(&[(of_data, of_a_row)]),
                -1.0,
            )
        };
        let term = |left: &P::Matrix, right: &P::Matrix, scale| Term {
            left: left.clone(),
            right: right.clone(),
            scale,
        };
        let decay = PRIOR * of_a_row;
        let of_weights = Gradient {
            decay,
            ..Gradient::low_rank(vec![
                term(&means, &weighted, 1.0),
                term(&data, &probs, -of_a_row),
            ])
        };
        let zeros = |shape: &P::Matrix| ops.unload(shape).zeros_like();
        let gradient = Parameters {
            weight: ops.unload(&ops.densify(&of_weights, weight)),
            visible_bias: ops.unload(&ops.add_scaled(
                contrast(&means, &data),
                &visible.bias,
                decay,
            )),
            hidden_bias: ops.unload(&contrast(&listed, &probs)),
            visible_shape: (self.variance_gradient(machine, [&data, &probs], [&means, &shares]))
                .or(visible.shape.as_ref().map(zeros)),
            hidden_shape: None,
        };
        let squares = total(ops.squares(weight)) + total(ops.squares(&visible.bias));
        let log_z = log_z - visible.offset().map_or(0.0, total);
        let loss = total(energies) / count as f64 + log_z + 0.5 * f64::from(decay) * squares;
        (loss, gradient)
    }

    /// Given the hidden units, the mean of `u·(σ²u/2 − a)` is `(1 − σ²·mean(u)²)/2`.
    fn variance_gradient(
        &self,
        machine: &Machine<P>,
        [data, probs]: [&P::Matrix; 2],
        [means, shares]: [&P::Matrix; 2],
    ) -> Option<Tensor<2>> {
        let Machine { ops, visible, .. } = machine;
        let (floors, scaling) = self.floors.zip(visible.scaling())?;
        let phase = Statistics {
            states: data,
            inputs: machine.down(probs),
            weight: -(ops.dims(data)[0] as f32).recip(),
        };
        let of_data = ops.unload(&visible.shape_gradient(Side::Visible, &[phase])?);
        let squares = ops.up(
            shares,
            &ops.multiply(&scaling.standardized(ops, means), means),
        );
        let gradient = of_data + (scaling.mask.clone() - ops.unload(&squares)) * 0.5;
        let is_at_floor = ops
            .unload(visible.shape.as_ref()?)
            .lower_equal(floors.clone());
        Some(
            gradient
                .clone()
                .mask_fill(is_at_floor.bool_and(gradient.greater_elem(0.0)), 0.0),
        )
    }
}

fn flattened(tensors: Parameters<Tensor<2>>) -> Tensor<1> {
    Tensor::cat(
        tensors.all().map(|tensor| tensor.flatten(0, 1)).collect(),
        0,
    )
}
