//! What Gaussian units add to a step.

use serde::{Deserialize, Serialize};

use super::estimator::Gradients;
use crate::model::{Gaussians, Machine, Parameters};
use crate::primitives::{Gradient, Primitives, Term};
use crate::{Error, Result};

/// Whether training changes the Gaussian units' variance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum VarianceMode {
    /// It stays as the model has it.
    Fixed,
    /// Each unit learns its own.
    Learned,
}

/// What the chains of the negative phase take for a Gaussian unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GaussianStep {
    /// A draw, as the likelihood's gradient has it.
    Sample,
    /// Its mean. That gives cleaner filters, and a worse model of the density.
    Mean,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct GaussianRule {
    pub(crate) variance: VarianceMode,
    pub(super) step: GaussianStep,
}

impl GaussianRule {
    pub(crate) fn new(variance: VarianceMode, step: GaussianStep) -> Result<Self> {
        if (variance, step) == (VarianceMode::Learned, GaussianStep::Mean) {
            return Err(Error::Mismatch(
                "a variance can be learned only if the Gaussian step is a sample, not the mean",
            ));
        }
        Ok(Self { variance, step })
    }
}

/// `−∂F/∂ln σ²` for each of the `rows` and each unit, less a term that no row changes:
/// `u·(σ²u/2 − b − W·probs)`. The caller masks the units that are not Gaussian.
pub(super) fn variance_statistics<P: Primitives>(
    machine: &Machine<P>,
    gaussians: &Gaussians<P::Matrix>,
    rows: &P::Matrix,
    probs: &P::Matrix,
) -> P::Matrix {
    let ops = &machine.ops;
    let halves = ops.scale(gaussians.standardized(ops, rows), 0.5);
    let factors = ops.add_scaled(halves, &machine.down(probs), -1.0);
    let through_bias = ops.multiply(rows, &machine.parameters.visible_bias);
    ops.add_scaled(ops.multiply(rows, &factors), &through_bias, -1.0)
}

/// Multiplies the gradients of each unit's weights and bias by its `σ²`.
///
/// The loss curves as `1/σ²` along them, so that otherwise a unit with a small variance would
/// decide the learning rate for all. The points at which training comes to rest stay the same.
pub(super) fn preconditioned<P: Primitives>(
    machine: &Machine<P>,
    gaussians: &Gaussians<P::Matrix>,
    gradients: Gradients<P>,
) -> Gradients<P> {
    let Machine {
        ops, parameters, ..
    } = machine;
    let variances = &ops.load(gaussians.variances.clone());
    let Gradient {
        terms,
        dense,
        decay,
    } = gradients.weight;
    let terms = terms.into_iter().map(|term| Term {
        left: ops.multiply(&term.left, variances),
        ..term
    });
    let dense = (dense.is_some() || decay != 0.0).then(|| {
        let rest = Gradient {
            terms: Vec::new(),
            dense,
            decay,
        };
        let by_unit = ops.transposed(&ops.densify(&rest, &parameters.weight));
        ops.transposed(&ops.multiply(&by_unit, variances))
    });
    let bias = ops.densify(&gradients.visible_bias, &parameters.visible_bias);
    Parameters {
        weight: Gradient {
            dense,
            ..Gradient::low_rank(terms.collect())
        },
        visible_bias: Gradient::dense(ops.multiply(&bias, variances)),
        ..gradients
    }
}
