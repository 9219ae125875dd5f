//! The primitives as SIMD kernels, for both CPU backends.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use burn::Tensor;
use burn::tensor::{DType, Device};
use burn_rbm_kernels::{
    self as kernels, Cpu, Cut, Descent, Noise, Outer, Pooling, Rectifiers, Thinning,
};

use super::rectified::TunedRectifiers;
use super::{Earlier, Gradient, Known, Primitives, RectifiedKernels};
use crate::Backend;
use crate::batch::Rows;
use crate::tensors::{tensor, with_values};

type Matrix = Arc<kernels::Matrix>;

static DETECTED: LazyLock<Cpu> = LazyLock::new(Cpu::detect);

/// Zero stands for every core.
static THREADS: AtomicUsize = AtomicUsize::new(0);

/// Limits the threads of the CPU kernels in this process; by default they use every core.
/// Results do not depend on it. burn's own operations obey rayon's settings instead.
pub fn set_threads(threads: NonZeroUsize) {
    THREADS.store(threads.get(), Ordering::Relaxed);
}

/// The kernels, for values that are on the host whatever the device.
pub(crate) fn host_cpu() -> Cpu {
    let threads = NonZeroUsize::new(THREADS.load(Ordering::Relaxed));
    threads.map_or(*DETECTED, |threads| DETECTED.with_threads(threads))
}

/// The most threads for other work on the host.
pub(crate) fn host_threads() -> usize {
    let threads = NonZeroUsize::new(THREADS.load(Ordering::Relaxed));
    (threads.or(std::thread::available_parallelism().ok())).map_or(1, NonZeroUsize::get)
}

#[derive(Clone, Debug)]
pub(crate) struct Tuned {
    pub(super) cpu: Cpu,
    device: Device,
}

impl Tuned {
    /// `None` for a GPU, and for an autodiff device, whose graph the kernels would cut.
    pub(crate) fn new(device: &Device) -> Option<Self> {
        (Backend::is_cpu(device) && !device.is_autodiff()).then(|| Self {
            cpu: host_cpu(),
            device: device.clone(),
        })
    }

    /// The kernels, unless they would lose the precision of `weight` or the graph of an input.
    pub(crate) fn keeping(weight: &Tensor<2>, inputs: &[&Tensor<2>]) -> Option<Self> {
        let plain = weight.dtype() == DType::F32 && !inputs.iter().any(|input| input.is_autodiff());
        Self::new(&weight.device()).filter(|_| plain)
    }

    pub(super) fn vector(&self, values: Vec<f32>) -> Tensor<1> {
        let length = values.len();
        tensor(values, [length], &self.device)
    }
}

impl Primitives for Tuned {
    type Matrix = Matrix;

    fn device(&self) -> &Device {
        &self.device
    }

    fn load(&self, tensor: Tensor<2>) -> Matrix {
        let dims = tensor.dims();
        with_values(tensor, |values| self.cpu.load(values, dims)).into()
    }

    fn load_batch(&self, rows: Rows) -> Matrix {
        match rows {
            Rows::Bits(bits) => kernels::Matrix::from_bit_rows(bits.words(), bits.dims()).into(),
            rows => self.load(rows.into_tensor(&self.device)),
        }
    }

    fn unload(&self, matrix: &Matrix) -> Tensor<2> {
        tensor(matrix.to_rows(), matrix.dims(), &self.device)
    }

    fn on_host(&self, matrix: &Matrix) -> Matrix {
        matrix.clone()
    }

    fn dims(&self, matrix: &Matrix) -> [usize; 2] {
        matrix.dims()
    }

    fn zeros(&self, dims: [usize; 2]) -> Matrix {
        kernels::Matrix::zeros(dims).into()
    }

    fn up(&self, rows: &Matrix, weights: &Matrix) -> Matrix {
        self.cpu.product(rows, weights).into()
    }

    fn up_after(
        &self,
        rows: &Matrix,
        weights: &Matrix,
        earlier: &mut Option<Earlier<Matrix>>,
    ) -> Matrix {
        let projection = match earlier.take() {
            Some(earlier) => {
                let product = Arc::unwrap_or_clone(earlier.projection);
                Arc::new(
                    self.cpu
                        .product_after(rows, weights, &earlier.rows, product),
                )
            }
            None => self.up(rows, weights),
        };
        *earlier = self.cpu.is_binary(rows).then(|| Earlier {
            rows: rows.clone(),
            projection: projection.clone(),
        });
        projection
    }

    fn down(&self, rows: &Matrix, weights: &Matrix) -> Matrix {
        self.cpu.product_transposed(rows, weights).into()
    }

    fn logistic(&self, inputs: Matrix, bias: &Matrix) -> Matrix {
        self.cpu.logistic(&inputs, bias).into()
    }

    fn bernoulli(&self, probs: &Matrix, noise: Noise) -> Matrix {
        self.cpu.bernoulli(probs, noise).into()
    }

    fn draw(&self, inputs: Matrix, scale: f32, bias: &Matrix, noise: Noise) -> Matrix {
        self.cpu.draw(&inputs, scale, bias, noise).into()
    }

    fn up_logistic(
        &self,
        rows: &Matrix,
        weights: &Matrix,
        bias: &Matrix,
        known: Option<Known<'_, Matrix>>,
    ) -> Matrix {
        let known = known.map(for_kernels);
        (self.cpu.product_logistic(rows, weights, bias, known)).into()
    }

    fn up_and_draw(
        &self,
        rows: &Matrix,
        weights: &Matrix,
        bias: &Matrix,
        known: Option<Known<'_, Matrix>>,
        noise: Noise,
    ) -> [Matrix; 3] {
        let known = known.map(for_kernels);
        (self
            .cpu
            .product_logistic_draw(rows, weights, bias, known, noise))
        .map(Arc::new)
    }

    fn down_draw(&self, rows: &Matrix, weights: &Matrix, bias: &Matrix, noise: Noise) -> Matrix {
        self.cpu.draw_transposed(rows, weights, bias, noise).into()
    }

    fn transposed(&self, matrix: &Matrix) -> Matrix {
        self.cpu.transposed(matrix).into()
    }

    fn gram_excess(&self, matrix: &Matrix) -> Matrix {
        self.cpu.gram_excess(matrix).into()
    }

    fn softplus(&self, inputs: &Matrix, bias: &Matrix) -> Matrix {
        self.cpu.softplus(inputs, bias).into()
    }

    fn entropy(&self, inputs: &Matrix, bias: &Matrix) -> (Tensor<1>, Matrix) {
        let (entropy, slopes) = self.cpu.entropy(inputs, bias);
        (self.vector(vec![entropy]), slopes.into())
    }

    fn squares(&self, matrix: &Matrix) -> Tensor<1> {
        let squares = self.cpu.row_dots(matrix, matrix);
        self.vector(vec![squares.into_iter().map(f64::from).sum::<f64>() as f32])
    }

    fn stacked(&self, parts: &[&Matrix]) -> Matrix {
        kernels::Matrix::stacked(&Vec::from_iter(parts.iter().map(|part| &***part))).into()
    }

    fn select(&self, matrix: &Matrix, rows: &[usize]) -> Matrix {
        matrix.select(rows).into()
    }

    fn choose_rows(&self, own: &Matrix, other: &Matrix, chosen: &[bool]) -> Matrix {
        own.with_rows_of(other, chosen).into()
    }

    fn weighted_sum(&self, query: &Matrix, keys: &Matrix, values: &Matrix) -> Matrix {
        let weights = self.cpu.row_dots(keys, query);
        self.cpu.weighted_sum(&weights, values).into()
    }

    fn add_bias(&self, inputs: Matrix, bias: &Matrix) -> Matrix {
        let inputs = Arc::unwrap_or_clone(inputs);
        self.cpu.add_above(inputs, bias, f32::NEG_INFINITY).into()
    }

    fn rectify(&self, inputs: Matrix, bias: &Matrix) -> Matrix {
        (self.cpu.add_above(Arc::unwrap_or_clone(inputs), bias, 0.0)).into()
    }

    fn through_rectifier(&self, slopes: Matrix, outputs: &Matrix) -> Matrix {
        let slopes = Arc::unwrap_or_clone(slopes);
        self.cpu.through_rectifier(slopes, outputs).into()
    }

    fn through_logistic(&self, slopes: Matrix, outputs: &Matrix) -> Matrix {
        let slopes = Arc::unwrap_or_clone(slopes);
        self.cpu.through_logistic(slopes, outputs).into()
    }

    fn thin(&self, matrix: &Matrix, thinning: Thinning) -> Matrix {
        self.cpu.thin(matrix, thinning).into()
    }

    fn grouped_means(&self, inputs: Matrix, bias: &Matrix, groups: &[Range<usize>]) -> Matrix {
        self.cpu.grouped_means(&inputs, bias, groups).into()
    }

    fn grouped_draw(&self, means: &Matrix, groups: &[Range<usize>], noise: Noise) -> Matrix {
        self.cpu.grouped_draw(means, groups, noise).into()
    }

    fn grouped_draw_scaled(
        &self,
        inputs: Matrix,
        scale: f32,
        bias: &Matrix,
        groups: &[Range<usize>],
        noise: Noise,
    ) -> Matrix {
        let cpu = self.cpu;
        Arc::new(cpu.grouped_draw_scaled(&inputs, scale, bias, groups, noise))
    }

    fn grouped_down_draw(
        &self,
        rows: &Matrix,
        weights: &Matrix,
        bias: &Matrix,
        groups: &[Range<usize>],
        noise: Noise,
    ) -> Matrix {
        let cpu = self.cpu;
        Arc::new(cpu.grouped_draw_transposed(rows, weights, bias, groups, noise))
    }

    fn grouped_log_sums(
        &self,
        inputs: &Matrix,
        bias: &Matrix,
        groups: &[Range<usize>],
    ) -> Tensor<1> {
        self.vector(self.cpu.grouped_log_sums(inputs, bias, groups))
    }

    fn by_parts<T: Send>(
        &self,
        rows: &Matrix,
        few: usize,
        work: impl Fn(Matrix, usize) -> T + Sync,
    ) -> Vec<T> {
        let [count, _] = rows.dims();
        self.cpu.map(count.div_ceil(few), |index| {
            let places = Vec::from_iter((index * few..count).take(few));
            work(self.select(rows, &places), index * few)
        })
    }

    fn gather(&self, rows: &Matrix, cut: &Cut) -> Matrix {
        self.cpu.gather(rows, cut).into()
    }

    fn scatter(&self, pieces: &Matrix, cut: &Cut) -> Matrix {
        self.cpu.scatter(pieces, cut).into()
    }

    fn block_probs(&self, inputs: Matrix, bias: &Matrix, block: usize) -> Matrix {
        (self
            .cpu
            .block_probs(Arc::unwrap_or_clone(inputs), bias, block))
        .into()
    }

    fn block_draw(&self, probs: &Matrix, block: usize, noise: Noise) -> Matrix {
        self.cpu.block_draw(probs, block, noise).into()
    }

    fn pool(&self, maps: &Matrix, block: usize, pooling: Pooling) -> Matrix {
        self.cpu.pool(maps, block, pooling).into()
    }

    fn unpool(&self, slopes: &Matrix, maps: Matrix, pooling: Pooling) -> Matrix {
        (self.cpu.unpool(slopes, Arc::unwrap_or_clone(maps), pooling)).into()
    }

    fn rectified_kernels(&self, shape: &Tensor<2>) -> Option<Arc<dyn RectifiedKernels<Matrix>>> {
        Some(Arc::new(TunedRectifiers {
            ops: self.clone(),
            units: Rectifiers::new(&self.load(shape.clone())),
        }))
    }

    fn pair_softplus_sums(&self, rows: &Matrix, classes: &Matrix, bias: &Matrix) -> Matrix {
        let sums = self.cpu.pair_softplus_sums(rows, classes, bias);
        kernels::Matrix::from_rows(&sums, [rows.dims()[0], classes.dims()[0]]).into()
    }

    fn pair_logistic_sums(
        &self,
        rows: &Matrix,
        classes: &Matrix,
        bias: &Matrix,
        coefficients: &Matrix,
    ) -> [Matrix; 2] {
        self.cpu
            .pair_logistic_sums(rows, classes, bias, coefficients)
            .map(Arc::new)
    }

    fn scale(&self, matrix: Matrix, scale: f32) -> Matrix {
        self.cpu.scale(Arc::unwrap_or_clone(matrix), scale).into()
    }

    fn scale_by(&self, matrix: Matrix, scale: f32, factor: Tensor<2>) -> Matrix {
        self.scale(matrix, scale * with_values(factor, |values| values[0]))
    }

    fn add_scaled(&self, matrix: Matrix, other: &Matrix, scale: f32) -> Matrix {
        (self
            .cpu
            .add_scaled(Arc::unwrap_or_clone(matrix), other, scale))
        .into()
    }

    fn affine(&self, matrix: Matrix, shift: &Matrix, scale: &Matrix) -> Matrix {
        (self.cpu.affine(Arc::unwrap_or_clone(matrix), shift, scale)).into()
    }

    fn multiply(&self, matrix: &Matrix, other: &Matrix) -> Matrix {
        self.cpu.multiply(matrix, other).into()
    }

    fn add_normal(&self, matrix: Matrix, deviations: &Matrix, noise: Noise) -> Matrix {
        let matrix = Arc::unwrap_or_clone(matrix);
        self.cpu.add_normal(matrix, deviations, noise).into()
    }

    fn column_sums(&self, terms: &[(&Matrix, f32)]) -> Matrix {
        let terms = Vec::from_iter(terms.iter().map(|&(matrix, scale)| (&**matrix, scale)));
        self.cpu.column_sums(&terms).into()
    }

    fn absolute_sums(&self, matrix: &Matrix) -> Matrix {
        self.cpu.absolute_sums(matrix).into()
    }

    fn scaled_signs(&self, matrix: &Matrix, factors: &Matrix) -> Matrix {
        self.cpu.scaled_signs(matrix, factors).into()
    }

    fn softplus_sums(&self, inputs: &Matrix, bias: &Matrix) -> Tensor<1> {
        self.vector(self.cpu.softplus_sums(inputs, bias))
    }

    fn softplus_gains(&self, inputs: &Matrix, bias: &Matrix, from_to: [f32; 2]) -> Tensor<1> {
        self.vector(self.cpu.softplus_gains(inputs, bias, from_to))
    }

    fn row_dots(&self, matrix: &Matrix, other: &Matrix) -> Tensor<1> {
        self.vector(self.cpu.row_dots(matrix, other))
    }

    fn densify(&self, gradient: &Gradient<Matrix>, parameter: &Matrix) -> Matrix {
        let mut sum = (gradient.dense.as_deref().cloned())
            .unwrap_or_else(|| kernels::Matrix::zeros(parameter.dims()));
        if gradient.decay != 0.0 {
            sum = self.cpu.add_scaled(sum, parameter, gradient.decay);
        }
        self.cpu.add_terms(&mut sum, &outers(gradient), 1.0);
        sum.into()
    }

    fn descend(
        &self,
        parameter: &mut Matrix,
        gradient: &Gradient<Matrix>,
        momentum: Option<(f32, &mut Matrix)>,
        rate: f32,
    ) {
        let terms = &outers(gradient);
        let dense = gradient.dense.as_deref();
        let momentum = momentum.map(|(momentum, velocity)| (momentum, Arc::make_mut(velocity)));
        self.cpu.descend(
            Arc::make_mut(parameter),
            Descent {
                terms,
                dense,
                decay: gradient.decay,
                momentum,
                rate,
            },
        );
    }

    fn limit_norms(&self, weights: &mut Matrix, limit: f32) {
        self.cpu.limit_norms(Arc::make_mut(weights), limit);
    }
}

fn for_kernels(known: Known<'_, Matrix>) -> kernels::Known<'_> {
    kernels::Known {
        rows: known.rows,
        product: known.projection,
    }
}

fn outers(gradient: &Gradient<Matrix>) -> Vec<Outer<'_>> {
    (gradient.terms.iter())
        .map(|term| Outer {
            left: &term.left,
            right: &term.right,
            scale: term.scale,
        })
        .collect()
}
