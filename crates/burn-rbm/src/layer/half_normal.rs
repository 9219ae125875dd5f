//! The normal distribution with the variance 1, cut off below 0, in tensor operations.
//!
//! With `a` its centre, `R(a) = ln ∫₀^∞ exp(a·x − x²/2) dx`. Everything follows from the mean at `−|a|`,
//! so no formula subtracts large numbers, and all hold however far the tail.

use std::f64::consts::TAU;

use burn::Tensor;
use burn_rbm_kernels::TAIL_MEAN;

pub(super) struct HalfNormal {
    /// `R`.
    pub(super) log_mass: Tensor<2>,
    /// `R′`.
    pub(super) mean: Tensor<2>,
}

impl HalfNormal {
    pub(super) fn at(centres: Tensor<2>) -> Self {
        let is_inside = centres.clone().greater_elem(0.0);
        // Unlike `abs`, this has the right slope at 0.
        let distances = (-centres.clone()).mask_where(is_inside.clone(), centres.clone());
        let tail_mean = tail_mean(distances.clone());
        let tail_mass = (distances.clone() + tail_mean.clone()).recip();

        let half_squares = distances.square() * 0.5;
        let heights = (-half_squares.clone()).exp();
        let inside_mass = -tail_mass.clone() * heights.clone() + TAU.sqrt();
        let inside_mean = centres + heights / inside_mass.clone();
        let inside_log_mass = half_squares + inside_mass.log();
        Self {
            log_mass: tail_mass
                .log()
                .mask_where(is_inside.clone(), inside_log_mass),
            mean: tail_mean.mask_where(is_inside, inside_mean),
        }
    }

    /// `R″`.
    pub(super) fn variance(&self) -> Tensor<2> {
        let edge_densities = (-self.log_mass.clone()).exp();
        (-self.mean.clone() * edge_densities + 1.0).clamp_min(0.0)
    }
}

fn tail_mean(distances: Tensor<2>) -> Tensor<2> {
    let nearness = (distances * 0.25 + 1.0).recip();
    let argument = nearness.clone() * 2.0 - 1.0;
    let first = argument.clone() * TAIL_MEAN[0] + TAIL_MEAN[1];
    let terms = TAIL_MEAN[2..].iter();
    terms.fold(first, |sum, &term| sum * argument.clone() + term) * nearness
}
