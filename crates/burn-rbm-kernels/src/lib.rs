//! The CPU routines behind `burn-rbm`: products that skip zeros, the formulas of binary, one-hot
//! and rectified units, counter-based sampling and a low-rank gradient step.
//!
//! The instruction set is chosen at run time. Every sum runs in an order that the operands alone
//! fix, so a result never depends on the number of threads.
//!
//! This crate is a private part of `burn-rbm`: **any release may change any of it**. It checks shapes with
//! assertions; user input is validated before it gets here.
//!
//! ```
//! use burn_rbm_kernels::{Cpu, Matrix};
//!
//! let rows = Matrix::from_rows(&[1.0, 0.0, 1.0], [1, 3]);
//! let weights = Matrix::from_rows(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [3, 2]);
//! assert_eq!(Cpu::detect().product(&rows, &weights).to_rows(), [6.0, 8.0]);
//! ```

mod activation;
mod buffer;
mod columnwise;
mod cpu;
mod cut;
mod descent;
mod down;
mod draws;
mod elementary;
mod entropy;
mod factors;
mod gram;
mod groups;
mod half_normal;
mod isa;
mod lanes;
mod layers;
mod line;
mod matrix;
mod noise;
mod norms;
mod pairs;
mod pattern;
mod pool;
mod pooling;
mod rectified;
mod scaling;
mod scattered;
mod softplus;
mod spectrum;
mod sum;
mod table;
mod target;
#[cfg(test)]
mod tests;
mod tile;
mod transpose;
mod up;

pub use cpu::Cpu;
pub use cut::Cut;
pub use descent::Descent;
pub use draws::{Draws, log_factorial};
pub use factors::Outer;
pub use half_normal::{FAR_CENTRE, FAR_STEPS, QUANTILE_LAG, ROOT_TAU, TAIL_MEAN};
pub use isa::Isa;
pub use line::ones;
pub use matrix::Matrix;
pub use noise::Noise;
pub use pooling::Pooling;
pub use rectified::Rectifiers;
pub use scaling::Thinning;
pub use spectrum::{GaussianIntegral, eigenvalue_shrinkage};
pub use up::Known;
