//! The few operations that every algorithm here is written in, each in two forms.

mod portable;
#[cfg(test)]
mod tests;
mod tuned;

use burn::Tensor;
use burn::tensor::Device;
use burn_rbm_kernels::Noise;

pub(crate) use portable::Portable;
pub(crate) use tuned::Tuned;
pub use tuned::{instruction_set, set_threads};

/// Evaluates `$body` with `$ops` bound to the fastest primitives for a device.
macro_rules! with_primitives {
    ($device:expr, |$ops:ident| $body:expr) => {
        match $crate::primitives::Tuned::new($device) {
            Some($ops) => $body,
            None => {
                let $ops = $crate::primitives::Portable::new($device);
                $body
            }
        }
    };
}
pub(crate) use with_primitives;

/// One term of a low-rank gradient: `scale · leftᵀ · right`.
pub(crate) struct Term<M> {
    pub(crate) left: M,
    pub(crate) right: M,
    pub(crate) scale: f32,
}

/// The gradient for one parameter `θ`: `Σ terms + dense + decay·θ`.
pub(crate) struct Gradient<M> {
    pub(crate) terms: Vec<Term<M>>,
    pub(crate) dense: Option<M>,
    pub(crate) decay: f32,
}

impl<M> Gradient<M> {
    pub(crate) fn dense(gradient: M) -> Self {
        Self {
            terms: Vec::new(),
            dense: Some(gradient),
            decay: 0.0,
        }
    }
}

/// Rows are examples, and a bias is a matrix of one row.
pub(crate) trait Primitives: Clone {
    type Matrix: Clone;

    fn device(&self) -> &Device;
    fn load(&self, tensor: Tensor<2>) -> Self::Matrix;
    fn unload(&self, matrix: &Self::Matrix) -> Tensor<2>;
    fn dims(&self, matrix: &Self::Matrix) -> [usize; 2];
    fn zeros(&self, dims: [usize; 2]) -> Self::Matrix;

    /// `rows · weights`.
    fn up(&self, rows: &Self::Matrix, weights: &Self::Matrix) -> Self::Matrix;
    /// `rows · weightsᵀ`.
    fn down(&self, rows: &Self::Matrix, weights: &Self::Matrix) -> Self::Matrix;
    /// `σ(inputs + bias)`.
    fn logistic(&self, inputs: Self::Matrix, bias: &Self::Matrix) -> Self::Matrix;
    /// Draws zeros and ones. Both forms compare with the same random numbers.
    fn bernoulli(&self, probs: &Self::Matrix, noise: Noise) -> Self::Matrix;

    /// `matrix + scale · other`.
    fn add_scaled(&self, matrix: Self::Matrix, other: &Self::Matrix, scale: f32) -> Self::Matrix;
    /// One row: the scaled sums of the matrices' rows, added up. There is at least one term.
    fn column_sums(&self, terms: &[(&Self::Matrix, f32)]) -> Self::Matrix;
    /// For each row, `Σⱼ softplus(inputsⱼ + biasⱼ)`.
    fn softplus_sums(&self, inputs: &Self::Matrix, bias: &Self::Matrix) -> Tensor<1>;
    /// For each row, its dot product with the same row of `other`.
    fn row_dots(&self, matrix: &Self::Matrix, other: &Self::Matrix) -> Tensor<1>;

    /// A gradient as one matrix.
    fn densify(&self, gradient: &Gradient<Self::Matrix>, parameter: &Self::Matrix) -> Self::Matrix;
    /// `v = momentum·v + gradient` and `θ −= rate·v`; without momentum, `θ −= rate·gradient`.
    fn descend(
        &self,
        parameter: &mut Self::Matrix,
        gradient: &Gradient<Self::Matrix>,
        momentum: Option<(f32, &mut Self::Matrix)>,
        rate: f32,
    );
}
