mod closed_forms;
mod differences;
mod grouped;

use burn::tensor::Device;

use super::*;
use crate::ContrastiveDivergenceConfig;
use crate::tensors::values;
use crate::testing::{Exact, Plain, assert_close, gradient_values};

const DIMS: [usize; 2] = [7, 5];
const ROWS: usize = 6;
const STRENGTH: f64 = 0.5;

/// What a regularizer adds to a training step's gradient: `W`, `b` and `c`, end to end.
fn added_in_training(
    regularizer: impl Regularizer + 'static,
    exact: &Exact,
    data: &Plain,
    device: &Device,
) -> Vec<f32> {
    let (rbm, config) = (exact.rbm(device), ContrastiveDivergenceConfig::new());
    let [with, without] = [
        config.init().unwrap().with_regularizer(regularizer),
        config.init().unwrap(),
    ]
    .map(|mut step| gradient_values(&step.gradients(&rbm, data.tensor(device)).unwrap(), &rbm));
    with.iter()
        .zip(without)
        .map(|(with, without)| with - without)
        .collect()
}

/// The penalty, and its gradient in the same order, by autodiff alone.
fn in_own_graph(
    regularizer: &dyn Regularizer,
    exact: &Exact,
    data: &Plain,
    device: &Device,
) -> (f64, Vec<f32>) {
    let rbm = exact.rbm(&device.clone().autodiff());
    let context = Context::new(data.tensor(device), rbm.weight(), rbm.hidden_bias()).unwrap();
    let penalty = regularizer.penalty(&context);
    let gradients = penalty.backward();
    let weight = rbm.weight().grad(&gradients);
    let weight = weight.map_or(vec![0.0; exact.weight.values.len()], values);
    let hidden_bias = rbm
        .hidden_bias()
        .grad(&gradients)
        .map_or(vec![0.0; rbm.dims()[1]], values);
    (
        penalty.into_scalar(),
        [weight, vec![0.0; rbm.dims()[0]], hidden_bias].concat(),
    )
}
