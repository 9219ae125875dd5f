//! The GPU kernels behind `burn-rbm`: products with their activations, draws, annealing's sums and a
//! gradient step, each as one launch.
//!
//! They draw the numbers that the CPU's kernels draw. They take `f32` tensors that are on one of burn's
//! GPU devices and outside any autodiff graph, and panic on others.
//!
//! This crate is a private part of `burn-rbm`: **any release may change any of it**.

mod descent;
mod draws;
mod launch;
mod noise;
mod products;
mod rectified;
mod sums;
#[cfg(all(test, feature = "wgpu"))]
mod tests;
mod tile;

pub use descent::{Descent, Outer, descend, gradient};
pub use draws::{bernoulli, draw, grouped_draw, normal_draw, variables};
pub use products::{Right, product, product_draw, product_logistic, product_logistic_draw};
pub use rectified::Rectifiers;
pub use sums::{column_sums, rises};
