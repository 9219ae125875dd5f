//! Fixing the scale of real-valued hidden units (Tubiana, Cocco and Monasson 2019).
//!
//! Dividing such a unit by `k` multiplies its weights and its bias by `k` and its `γ` by `k²`, and leaves
//! `p(v)` as it is. A penalty on the weights would be void along that direction. So the likelihood
//! moves no unit's overall `γ`, and each step instead goes along the direction until the unit's variance
//! over the data, `Var Γ′ + mean Γ″`, is 1.
//!
//! As a part of the gradient it needs no state, and works with any optimizer.

use super::Gradients;
use crate::machine::{Machine, Parameters};
use crate::primitives::{Gradient, Primitives};

/// One outlier in a small batch does not throw the scale further than this variance would.
const HIGHEST_VARIANCE: f32 = 20.0;

/// What a batch with this `projection` adds to the gradient, unless the hidden units have no scale.
pub(super) fn rescaling<P: Primitives>(
    machine: &Machine<P>,
    projection: impl FnOnce() -> P::Matrix,
) -> Option<Gradients<P>> {
    let Machine { ops, hidden, .. } = machine;
    hidden.shape.as_ref()?;
    let inputs = projection();
    let stretch = hidden.stretch(&inputs)?;

    let [rows, _] = ops.dims(&inputs);
    let means = hidden.means(inputs);
    let centre = ops.column_sums(&[(&means, -1.0 / rows as f32)]);
    let offsets = ops.add_bias(means, &centre);
    let share = 1.0 / (rows - 1).max(1) as f32;
    let between = ops.column_sums(&[(&ops.multiply(&offsets, &offsets), share)]);
    let variances = (ops.unload(&between) + stretch.variances).clamp_max(HIGHEST_VARIANCE);

    // The variance itself, and not its logarithm, so that its mean over batches comes to rest at 1.
    let slopes = (variances - 1.0) * -0.5;
    let row = ops.load(slopes.clone());
    Some(Parameters {
        weight: Gradient::dense(ops.multiply(&machine.weight, &row)),
        hidden_bias: Gradient::dense(ops.multiply(&hidden.bias, &row)),
        hidden_shape: Some(Gradient::dense(ops.load(stretch.shape * slopes))),
        ..Parameters::from_fn(Gradient::zero)
    })
}
