//! The few operations that every algorithm here is written in, each in up to three forms.

#[cfg(test)]
mod draw_tests;
mod exchange;
#[cfg(feature = "gpu")]
mod fused;
mod groups;
mod pooling;
mod portable;
mod product;
mod rectified;
#[cfg(test)]
mod tests;
mod tuned;
mod uniforms;

use std::ops::Range;
use std::sync::Arc;

use burn::Tensor;
use burn::tensor::{Device, Int, TensorData};
use burn_rbm_kernels::{self as kernels, Cut, Noise, Pooling, Thinning};

use crate::batch::Rows;
use crate::tensors::with_values;

pub(crate) use exchange::{gather_rows, packed_bytes, sum_over};
#[cfg(feature = "gpu")]
pub(crate) use fused::Fused;
pub(crate) use pooling::block_log_sums;
pub(crate) use portable::Portable;
pub(crate) use product::Product;
pub(crate) use rectified::RectifiedKernels;
pub use tuned::set_threads;
pub(crate) use tuned::{Tuned, host_cpu, host_threads};
use uniforms::Uniforms;

/// Evaluates `$body` with `$ops` bound to the fastest primitives for a device.
macro_rules! with_primitives {
    ($device:expr, |$ops:ident| $body:expr) => {
        match $device {
            #[cfg(feature = "gpu")]
            device if let Some($ops) = $crate::primitives::Fused::new(device) => $body,
            device => {
                with_primitives!($crate::primitives::Tuned::new(device), or device, |$ops| $body)
            }
        }
    };
    ($tuned:expr, or $device:expr, |$ops:ident| $body:expr) => {
        match $tuned {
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

/// Some rows, and their product with the weights.
pub(crate) struct Known<'a, M> {
    pub(crate) rows: &'a M,
    pub(crate) projection: &'a M,
}

/// The same, kept from one product to the next.
#[derive(Clone)]
pub(crate) struct Earlier<M> {
    pub(crate) rows: M,
    pub(crate) projection: M,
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

    pub(crate) fn low_rank(terms: Vec<Term<M>>) -> Self {
        Self {
            terms,
            dense: None,
            decay: 0.0,
        }
    }

    pub(crate) fn zero() -> Self {
        Self::low_rank(Vec::new())
    }

    pub(crate) fn scaled<P: Primitives<Matrix = M>>(mut self, ops: &P, scale: f32) -> Self {
        for term in &mut self.terms {
            term.scale *= scale;
        }
        self.dense = self.dense.map(|dense| ops.scale(dense, scale));
        self.decay *= scale;
        self
    }

    /// The sum of two gradients.
    pub(crate) fn plus<P: Primitives<Matrix = M>>(mut self, ops: &P, other: Self) -> Self {
        self.terms.extend(other.terms);
        Self {
            terms: self.terms,
            dense: (self.dense.into_iter().chain(other.dense))
                .reduce(|sum, other| ops.add_scaled(sum, &other, 1.0)),
            decay: self.decay + other.decay,
        }
    }
}

/// Rows are examples, and a bias is a matrix of one row. A clone of a matrix shares its values.
///
/// A method with a body is a composition of others, which a form may do faster in one go.
pub(crate) trait Primitives: Clone + Send + Sync + 'static {
    type Matrix: Clone + Send + Sync;

    fn device(&self) -> &Device;
    fn load(&self, tensor: Tensor<2>) -> Self::Matrix;
    /// With zeros in any gaps.
    fn load_batch(&self, rows: Rows) -> Self::Matrix {
        self.load(rows.into_tensor(self.device()))
    }
    fn unload(&self, matrix: &Self::Matrix) -> Tensor<2>;
    /// In the form of the CPU's kernels.
    fn on_host(&self, matrix: &Self::Matrix) -> Arc<kernels::Matrix> {
        let dims = self.dims(matrix);
        with_values(self.unload(matrix), |values| host_cpu().load(values, dims)).into()
    }
    fn dims(&self, matrix: &Self::Matrix) -> [usize; 2];
    fn zeros(&self, dims: [usize; 2]) -> Self::Matrix;

    /// `rows · weights`.
    fn up(&self, rows: &Self::Matrix, weights: &Self::Matrix) -> Self::Matrix;
    /// The same, for rows that may be much like `earlier` ones. If that can spare work, it leaves its own
    /// there for the next call, and its rounding errors add up over the calls.
    fn up_after(
        &self,
        rows: &Self::Matrix,
        weights: &Self::Matrix,
        _earlier: &mut Option<Earlier<Self::Matrix>>,
    ) -> Self::Matrix {
        self.up(rows, weights)
    }
    /// `rows · weightsᵀ`.
    fn down(&self, rows: &Self::Matrix, weights: &Self::Matrix) -> Self::Matrix;
    /// `σ(inputs + bias)`.
    fn logistic(&self, inputs: Self::Matrix, bias: &Self::Matrix) -> Self::Matrix;
    /// Draws zeros and ones. All forms compare with the same random numbers.
    fn bernoulli(&self, probs: &Self::Matrix, noise: Noise) -> Self::Matrix;

    /// A draw from `σ(scale·inputs + bias)`.
    fn draw(
        &self,
        inputs: Self::Matrix,
        scale: f32,
        bias: &Self::Matrix,
        noise: Noise,
    ) -> Self::Matrix;
    /// `σ(inputs + bias)`, and a draw from it.
    fn logistic_and_draw(
        &self,
        inputs: Self::Matrix,
        bias: &Self::Matrix,
        noise: Noise,
    ) -> [Self::Matrix; 2] {
        let probs = self.logistic(inputs, bias);
        let states = self.bernoulli(&probs, noise);
        [probs, states]
    }
    /// `σ(rows · weights + bias)`. What is known of similar rows may spare work.
    fn up_logistic(
        &self,
        rows: &Self::Matrix,
        weights: &Self::Matrix,
        bias: &Self::Matrix,
        _known: Option<Known<'_, Self::Matrix>>,
    ) -> Self::Matrix {
        self.logistic(self.up(rows, weights), bias)
    }
    /// `rows · weights`, `σ` of that plus `bias`, and a draw from those probabilities.
    fn up_and_draw(
        &self,
        rows: &Self::Matrix,
        weights: &Self::Matrix,
        bias: &Self::Matrix,
        _known: Option<Known<'_, Self::Matrix>>,
        noise: Noise,
    ) -> [Self::Matrix; 3] {
        let projection = self.up(rows, weights);
        let [probs, states] = self.logistic_and_draw(projection.clone(), bias, noise);
        [projection, probs, states]
    }
    /// A draw from `σ(rows · weightsᵀ + bias)`.
    fn down_draw(
        &self,
        rows: &Self::Matrix,
        weights: &Self::Matrix,
        bias: &Self::Matrix,
        noise: Noise,
    ) -> Self::Matrix {
        self.draw(self.down(rows, weights), 1.0, bias, noise)
    }

    /// `matrixᵀ`.
    fn transposed(&self, matrix: &Self::Matrix) -> Self::Matrix;
    /// `matrixᵀ · matrix − I`.
    fn gram_excess(&self, matrix: &Self::Matrix) -> Self::Matrix;
    /// `softplus(inputs + bias)`.
    fn softplus(&self, inputs: &Self::Matrix, bias: &Self::Matrix) -> Self::Matrix;
    /// For binary units: the sum of their entropies, and its gradient for the `inputs`.
    fn entropy(&self, inputs: &Self::Matrix, bias: &Self::Matrix) -> (Tensor<1>, Self::Matrix) {
        let probs = self.logistic(inputs.clone(), bias);
        let logits = self.scale(self.add_bias(inputs.clone(), bias), -1.0);
        let entropies = self.softplus_sums(inputs, bias) + self.row_dots(&logits, &probs);
        (entropies.sum(), self.through_logistic(logits, &probs))
    }
    /// The sum of the squares of all the values.
    fn squares(&self, matrix: &Self::Matrix) -> Tensor<1> {
        self.row_dots(matrix, matrix).sum()
    }
    /// Matrices of one width, one above the other.
    fn stacked(&self, parts: &[&Self::Matrix]) -> Self::Matrix;
    /// These `rows` of a matrix, in this order.
    fn select(&self, matrix: &Self::Matrix, rows: &[usize]) -> Self::Matrix {
        let places = TensorData::new(rows.iter().map(|&row| row as i64).collect(), [rows.len()]);
        self.load(
            self.unload(matrix)
                .select(0, Tensor::<1, Int>::from_data(places, self.device())),
        )
    }
    /// The rows of `own`, but those of `other` where it is `chosen`.
    fn choose_rows(
        &self,
        own: &Self::Matrix,
        other: &Self::Matrix,
        chosen: &[bool],
    ) -> Self::Matrix;
    /// One row: the rows of `values`, each times the dot product of its row of `keys` with `query`.
    fn weighted_sum(
        &self,
        query: &Self::Matrix,
        keys: &Self::Matrix,
        values: &Self::Matrix,
    ) -> Self::Matrix {
        self.up(&self.down(query, keys), values)
    }

    /// `inputs + bias`.
    fn add_bias(&self, inputs: Self::Matrix, bias: &Self::Matrix) -> Self::Matrix;
    /// `max(inputs + bias, 0)`.
    fn rectify(&self, inputs: Self::Matrix, bias: &Self::Matrix) -> Self::Matrix;
    /// `slopes` where a rectifier's `outputs` are above zero, and zero elsewhere.
    fn through_rectifier(&self, slopes: Self::Matrix, outputs: &Self::Matrix) -> Self::Matrix;
    /// `slopes` times the logistic function's own, where it gave these `outputs`.
    fn through_logistic(&self, slopes: Self::Matrix, outputs: &Self::Matrix) -> Self::Matrix;

    /// A copy with values dropped at random.
    fn thin(&self, matrix: &Self::Matrix, thinning: Thinning) -> Self::Matrix;

    /// [`logistic`](Self::logistic), but the softmax within each group of columns.
    fn grouped_means(
        &self,
        inputs: Self::Matrix,
        bias: &Self::Matrix,
        groups: &[Range<usize>],
    ) -> Self::Matrix;
    /// [`bernoulli`](Self::bernoulli), but exactly one unit of each group.
    fn grouped_draw(
        &self,
        means: &Self::Matrix,
        groups: &[Range<usize>],
        noise: Noise,
    ) -> Self::Matrix;
    /// [`draw`](Self::draw), but exactly one unit of each group.
    fn grouped_draw_scaled(
        &self,
        inputs: Self::Matrix,
        scale: f32,
        bias: &Self::Matrix,
        groups: &[Range<usize>],
        noise: Noise,
    ) -> Self::Matrix {
        let inputs = match scale {
            1.0 => inputs,
            _ => self.scale(inputs, scale),
        };
        self.grouped_draw(&self.grouped_means(inputs, bias, groups), groups, noise)
    }
    /// [`down_draw`](Self::down_draw), but exactly one unit of each group.
    fn grouped_down_draw(
        &self,
        rows: &Self::Matrix,
        weights: &Self::Matrix,
        bias: &Self::Matrix,
        groups: &[Range<usize>],
        noise: Noise,
    ) -> Self::Matrix {
        self.grouped_draw_scaled(self.down(rows, weights), 1.0, bias, groups, noise)
    }
    /// [`softplus_sums`](Self::softplus_sums), but the log-sum-exp of each group.
    fn grouped_log_sums(
        &self,
        inputs: &Self::Matrix,
        bias: &Self::Matrix,
        groups: &[Range<usize>],
    ) -> Tensor<1>;

    /// What the `work` gives for consecutive parts of the `rows`, each with the place of its first row.
    /// Where a cache counts, a part has only so `few` rows.
    fn by_parts<T: Send>(
        &self,
        rows: &Self::Matrix,
        _few: usize,
        work: impl Fn(Self::Matrix, usize) -> T + Sync,
    ) -> Vec<T> {
        vec![work(rows.clone(), 0)]
    }
    /// The same for work that gives a row for each of its rows.
    fn map_parts(
        &self,
        rows: &Self::Matrix,
        few: usize,
        work: impl Fn(Self::Matrix) -> Self::Matrix + Sync,
    ) -> Self::Matrix {
        let parts = self.by_parts(rows, few, |part, _| work(part));
        self.stacked(&Vec::from_iter(&parts))
    }
    /// A row for each piece of each of the `rows`.
    fn gather(&self, rows: &Self::Matrix, cut: &Cut) -> Self::Matrix {
        self.load(pooling::gather(self.unload(rows), cut))
    }
    /// Its transpose: each value of the `pieces` is added to its column.
    fn scatter(&self, pieces: &Self::Matrix, cut: &Cut) -> Self::Matrix {
        self.load(pooling::scatter(self.unload(pieces), cut))
    }
    /// The softmax of `inputs + bias` within each `block` of rows, beside one more state whose input is 0.
    fn block_probs(&self, inputs: Self::Matrix, bias: &Self::Matrix, block: usize) -> Self::Matrix {
        self.load(pooling::block_probs(
            self.unload(&self.add_bias(inputs, bias)),
            block,
        ))
    }
    /// Turns on at most one row of each `block`, in each column.
    fn block_draw(&self, probs: &Self::Matrix, block: usize, noise: Noise) -> Self::Matrix {
        let [rows, columns] = self.dims(probs);
        let uniforms = Uniforms::new(self.device()).of(noise, [rows / block, columns]);
        self.load(pooling::block_draw(self.unload(probs), block, uniforms))
    }
    /// A row for each `block` of rows.
    fn pool(&self, maps: &Self::Matrix, block: usize, pooling: Pooling) -> Self::Matrix {
        self.load(pooling::pool(self.unload(maps), block, pooling))
    }
    /// From the `slopes` at the [pooled](Self::pool) `maps` to a slope for each of their rows.
    fn unpool(&self, slopes: &Self::Matrix, maps: Self::Matrix, pooling: Pooling) -> Self::Matrix {
        self.load(pooling::unpool(
            self.unload(slopes),
            self.unload(&maps),
            pooling,
        ))
    }

    /// For a layer of rectified units with this `shape`, if it has faster formulas than the units' own.
    fn rectified_kernels(
        &self,
        _shape: &Tensor<2>,
    ) -> Option<Arc<dyn RectifiedKernels<Self::Matrix>>> {
        None
    }

    /// `[rows, classes]`: for each pair, `Σⱼ softplus(rowsₙⱼ + classesₖⱼ + biasⱼ)`.
    fn pair_softplus_sums(
        &self,
        rows: &Self::Matrix,
        classes: &Self::Matrix,
        bias: &Self::Matrix,
    ) -> Self::Matrix;
    /// `coefficientsₙₖ · σ(rowsₙ + classesₖ + bias)`, summed over the classes and over the rows.
    fn pair_logistic_sums(
        &self,
        rows: &Self::Matrix,
        classes: &Self::Matrix,
        bias: &Self::Matrix,
        coefficients: &Self::Matrix,
    ) -> [Self::Matrix; 2];

    /// `scale · matrix`.
    fn scale(&self, matrix: Self::Matrix, scale: f32) -> Self::Matrix;
    /// The same, times the one value of a `factor` that may be on the device.
    fn scale_by(&self, matrix: Self::Matrix, scale: f32, factor: Tensor<2>) -> Self::Matrix {
        self.load(self.unload(&matrix) * (factor * scale))
    }
    /// `matrix + scale · other`.
    fn add_scaled(&self, matrix: Self::Matrix, other: &Self::Matrix, scale: f32) -> Self::Matrix;
    /// `(matrix + shift) · scale`, for a `shift` and a `scale` of one row.
    fn affine(
        &self,
        matrix: Self::Matrix,
        shift: &Self::Matrix,
        scale: &Self::Matrix,
    ) -> Self::Matrix;
    /// Each value times that of `other` in the same row, or in its only row.
    fn multiply(&self, matrix: &Self::Matrix, other: &Self::Matrix) -> Self::Matrix;
    /// Adds normal noise with each column's deviation. All forms make the same numbers.
    fn add_normal(
        &self,
        matrix: Self::Matrix,
        deviations: &Self::Matrix,
        noise: Noise,
    ) -> Self::Matrix;
    /// [`affine`](Self::affine) by the first two `rows`, and normal noise with the deviations in the third.
    fn affine_normal(
        &self,
        matrix: Self::Matrix,
        [shift, scale, deviations]: [&Self::Matrix; 3],
        noise: Noise,
    ) -> Self::Matrix {
        self.add_normal(self.affine(matrix, shift, scale), deviations, noise)
    }
    /// One row: the scaled sums of the matrices' rows, added up. There is at least one term.
    fn column_sums(&self, terms: &[(&Self::Matrix, f32)]) -> Self::Matrix;
    /// One row: the sum of each column's absolute values.
    fn absolute_sums(&self, matrix: &Self::Matrix) -> Self::Matrix {
        self.load(self.unload(matrix).abs().sum_dim(0))
    }
    /// Each value's sign, which is 0 at 0, times its column's number in the one row of `factors`.
    fn scaled_signs(&self, matrix: &Self::Matrix, factors: &Self::Matrix) -> Self::Matrix {
        self.multiply(&self.load(self.unload(matrix).sign()), factors)
    }
    /// For each row, `Σⱼ softplus(inputsⱼ + biasⱼ)`.
    fn softplus_sums(&self, inputs: &Self::Matrix, bias: &Self::Matrix) -> Tensor<1> {
        let terms = self.unload(&self.softplus(inputs, bias));
        terms.sum_dim(1).squeeze_dim(1)
    }
    /// For each row, `Σⱼ softplus(to·aⱼ) − softplus(from·aⱼ)`, where `a = inputs + bias`.
    fn softplus_gains(
        &self,
        inputs: &Self::Matrix,
        bias: &Self::Matrix,
        from_to: [f32; 2],
    ) -> Tensor<1>;
    /// Those gains, plus `to − from` times each row's dot product with the one row of `shift`.
    fn rises(
        &self,
        [visible, shift]: [&Self::Matrix; 2],
        [inputs, bias]: [&Self::Matrix; 2],
        [from, to]: [f32; 2],
    ) -> Tensor<1> {
        self.row_dots(visible, shift) * (to - from) + self.softplus_gains(inputs, bias, [from, to])
    }
    /// For each row, its dot product with the same row of `other`, or with its only row.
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
    /// Shrinks each column whose norm is above `limit` to that norm.
    fn limit_norms(&self, weights: &mut Self::Matrix, limit: f32);
}
