//! How far a reconstruction is from its input. `inputs` is what the rows' hidden probabilities send
//! down, and each figure is a sum over the rows.

use crate::examples::total;
use crate::model::Machine;
use crate::primitives::Primitives;

pub(crate) fn cross_entropy<P: Primitives>(
    machine: &Machine<P>,
    visible: &P::Matrix,
    inputs: &P::Matrix,
) -> f64 {
    let bias = &machine.parameters.visible_bias;
    total(
        machine
            .layer
            .cross_entropy(&machine.ops, visible, inputs, bias),
    )
}

pub(crate) fn squared_error<P: Primitives>(
    machine: &Machine<P>,
    visible: &P::Matrix,
    inputs: P::Matrix,
) -> f64 {
    let ops = &machine.ops;
    let means = machine
        .layer
        .means(ops, inputs, &machine.parameters.visible_bias);
    let mut residuals = ops.add_scaled(means, visible, -1.0);
    if let Some(gaussians) = machine.layer.gaussians() {
        residuals = gaussians.decode_difference(ops, &residuals);
    }
    total(ops.row_dots(&residuals, &residuals))
}
