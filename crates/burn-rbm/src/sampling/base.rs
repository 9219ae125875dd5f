//! Where a [`Bridge`](super::Bridge) starts: the base rates, in the terms of the model that it leads to.

use std::f64::consts::{LN_2, TAU};

use burn::Tensor;

use crate::BaseRates;
use crate::examples::{tensor, total, values};
use crate::model::Machine;
use crate::primitives::Primitives;

/// `ln f(u) = biasesᵀu − Σ curvatures·u²/2`, with hidden units that are on half the time.
pub(super) struct Base {
    pub(super) biases: Tensor<2>,
    /// With Gaussian units; 1 for the others, which have no such term.
    pub(super) curvatures: Option<Tensor<2>>,
    /// `ln Σ f`, plus the constant by which `ln f` at the end of the path falls short of `−F`.
    pub(super) log_z: f64,
}

impl Base {
    pub(super) fn new<P: Primitives>(machine: &Machine<P>, rates: &BaseRates) -> Self {
        let (ops, [visible, hidden]) = (&machine.ops, machine.dims());
        let row = |values| tensor(values, [1, visible], ops.device());
        let mut biases = rates.biases().to_vec();
        let mut log_z = rates.discrete_log_z() + hidden as f64 * LN_2;
        let curvatures = machine.layer.gaussians().map(|gaussians| {
            let scaling = &gaussians.scaling;
            let [means, scales, variances] =
                [&scaling.means, &scaling.deviations, &gaussians.variances]
                    .map(|row| Vec::from_iter(values(row.clone()).into_iter().map(f64::from)));
            let mut curvatures = vec![1.0; visible];
            let units = machine.layer.units().are_gaussian().enumerate();
            for (unit, _) in units.filter(|&(_, is_gaussian)| is_gaussian) {
                // The standardized value `σ²u` has this mean and variance under the base rates.
                let mean = (f64::from(biases[unit]) - means[unit]) / scales[unit];
                let variance = (f64::from(rates.deviations()[unit]) / scales[unit]).powi(2);
                biases[unit] = (mean * variances[unit] / variance) as f32;
                curvatures[unit] = (variances[unit].powi(2) / variance) as f32;
                log_z += 0.5 * ((TAU * variance).ln() + mean * mean / variance);
            }
            log_z -= total(gaussians.completion(ops, &machine.parameters.visible_bias));
            row(curvatures)
        });
        Self {
            biases: row(biases),
            curvatures,
            log_z,
        }
    }
}
