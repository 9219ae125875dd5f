//! Telling that a run has blown up, and what then happens.

use burn::Tensor;
use serde::{Deserialize, Serialize};

use crate::primitives::{Primitives, with_primitives};
use crate::tensors::{total, with_values};
use crate::{Backend, Rbm, Units};

/// A logistic unit saturates at inputs of 20. No model that still learns has a parameter this big.
const LARGEST_SANE: f32 = 1e4;

/// Gaussian units do not saturate, and run far off long before a parameter is that big. A model has
/// blown up when it reconstructs them this many times worse than their means do.
const WORST_RATIO: f64 = 2.0;

/// Each new start divides the rate by this, so many times at most.
const RATE_DIVISOR: f64 = 3.0;
const MOST_STARTS: i32 = 6;

/// What a run does when it diverges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OnDivergence {
    /// It ends in [`Error::Diverged`](crate::Error::Diverged).
    Fail,
    /// It starts again at a third of the learning rate, up to six times. The result is that of a
    /// run which was given the [last rate](crate::Trained::learning_rate).
    Retry,
}

/// The rate to try after `rate`, in a run that began at `first`.
pub(super) fn lowered(rate: f64, first: f64) -> Option<f64> {
    // Two digits read better in a config file.
    let next: f64 = format!("{:.1e}", rate / RATE_DIVISOR).parse().ok()?;
    let starts = (first / next).log(RATE_DIVISOR).round();
    (starts <= f64::from(MOST_STARTS)).then_some(next)
}

/// Whether a parameter is NaN or absurdly large.
pub(crate) fn has_diverged<'a>(mut parameters: impl Iterator<Item = &'a Tensor<2>>) -> bool {
    !parameters.all(|tensor| match Backend::is_cpu(&tensor.device()) {
        true => with_values(tensor.clone(), |values| {
            values.iter().all(|value| value.abs() < LARGEST_SANE)
        }),
        false => (tensor.clone().abs().lower_elem(LARGEST_SANE).all()).into_scalar(),
    })
}

/// The reconstruction error beyond which a model's Gaussian units have blown up.
pub(super) struct ErrorLimit(f64);

impl ErrorLimit {
    /// For a run that starts from this model, if it has Gaussian units.
    pub(super) fn new(rbm: &Rbm, rows: &Tensor<2>) -> Option<Self> {
        rbm.standardization()?;
        // Standardized columns have a variance of 1 each.
        let of_means = rbm
            .visible_layer()
            .are(Units::Gaussian)
            .filter(|&is| is)
            .count();
        Some(Self(WORST_RATIO * error(rbm, rows)?.max(of_means as f64)))
    }

    pub(super) fn allows(&self, rbm: &Rbm, rows: &Tensor<2>) -> bool {
        error(rbm, rows).is_none_or(|error| error <= self.0)
    }
}

/// The squared error of the standardized Gaussian units, as a mean over the rows.
fn error(rbm: &Rbm, rows: &Tensor<2>) -> Option<f64> {
    let squares = with_primitives!(&rows.device(), |ops| {
        let machine = rbm.machine(ops.clone());
        let visible = machine.load_rows(rows.clone());
        let means = machine.reconstruction(&machine.hidden_means(&visible));
        let residuals = ops.add_scaled(means, &visible, -1.0);
        let residuals = machine.visible.scaling()?.standardized(&ops, &residuals);
        ops.row_dots(&residuals, &residuals)
    });
    Some(total(squares) / rows.dims()[0] as f64)
}
