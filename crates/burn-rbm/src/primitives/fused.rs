//! The primitives on a GPU: fused kernels for the hot ones, and the portable form for the rest.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use burn::Tensor;
use burn::tensor::{DType, Device};
use burn_rbm_gpu::{self as gpu, Descent, Outer, Rectifiers, Right};
use burn_rbm_kernels::{Noise, Thinning};

use super::{Gradient, Known, Portable, Primitives, RectifiedKernels};
use crate::gpu::Gpu;

type Matrix = Tensor<2>;

#[derive(Clone, Debug)]
pub(crate) struct Fused {
    portable: Portable,
    /// Those that are uploaded so far. A model has one or two.
    variables: Arc<Mutex<Vec<Variables>>>,
}

#[derive(Debug)]
struct Variables {
    groups: Vec<Range<usize>>,
    width: usize,
    table: Matrix,
}

impl Fused {
    /// `None` for a CPU, and for an autodiff device, whose graph the kernels would cut.
    pub(crate) fn new(device: &Device) -> Option<Self> {
        (Gpu::of(device).is_some() && !device.is_autodiff()).then(|| Self {
            portable: Portable::new(device),
            variables: Arc::default(),
        })
    }

    fn variables(&self, groups: &[Range<usize>], width: usize) -> Matrix {
        let mut known = self
            .variables
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let fits = |each: &&Variables| each.width == width && each.groups == groups;
        if let Some(variables) = known.iter().find(fits) {
            return variables.table.clone();
        }
        let table = gpu::variables(groups, width, self.device());
        known.push(Variables {
            groups: groups.to_vec(),
            width,
            table: table.clone(),
        });
        table
    }
}

/// Methods that the portable form serves.
macro_rules! portable {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> $output {
            self.portable.$name($($argument),*)
        }
    )*};
}

impl Primitives for Fused {
    type Matrix = Matrix;

    fn load(&self, tensor: Matrix) -> Matrix {
        tensor.without_autodiff().cast(DType::F32)
    }

    fn up(&self, rows: &Matrix, weights: &Matrix) -> Matrix {
        gpu::product(rows, Right::Plain(weights))
    }

    fn down(&self, rows: &Matrix, weights: &Matrix) -> Matrix {
        gpu::product(rows, Right::Transposed(weights))
    }

    fn bernoulli(&self, probs: &Matrix, noise: Noise) -> Matrix {
        gpu::bernoulli(probs, noise)
    }

    fn draw(&self, inputs: Matrix, scale: f32, bias: &Matrix, noise: Noise) -> Matrix {
        gpu::draw(&inputs, scale, bias, noise)
    }

    fn up_logistic(
        &self,
        rows: &Matrix,
        weights: &Matrix,
        bias: &Matrix,
        _known: Option<Known<'_, Matrix>>,
    ) -> Matrix {
        gpu::product_logistic(rows, Right::Plain(weights), bias)
    }

    fn up_and_draw(
        &self,
        rows: &Matrix,
        weights: &Matrix,
        bias: &Matrix,
        _known: Option<Known<'_, Matrix>>,
        noise: Noise,
    ) -> [Matrix; 3] {
        gpu::product_logistic_draw(rows, Right::Plain(weights), bias, noise)
    }

    fn down_draw(&self, rows: &Matrix, weights: &Matrix, bias: &Matrix, noise: Noise) -> Matrix {
        gpu::product_draw(rows, Right::Transposed(weights), bias, noise)
    }

    fn grouped_draw_scaled(
        &self,
        inputs: Matrix,
        scale: f32,
        bias: &Matrix,
        groups: &[Range<usize>],
        noise: Noise,
    ) -> Matrix {
        let variables = self.variables(groups, inputs.dims()[1]);
        gpu::grouped_draw(&inputs, scale, bias, &variables, noise)
    }

    fn rectified_kernels(&self, shape: &Matrix) -> Option<Arc<dyn RectifiedKernels<Matrix>>> {
        Some(Arc::new(Rectifiers::new(self.load(shape.clone()))))
    }

    fn affine_normal(&self, matrix: Matrix, rows: [&Matrix; 3], noise: Noise) -> Matrix {
        gpu::normal_draw(&matrix, rows, noise)
    }

    fn column_sums(&self, terms: &[(&Matrix, f32)]) -> Matrix {
        let sums = terms.chunks(2).map(gpu::column_sums);
        sums.reduce(Tensor::add)
            .expect("there is at least one term")
    }

    fn rises(&self, visible: [&Matrix; 2], hidden: [&Matrix; 2], from_to: [f32; 2]) -> Tensor<1> {
        gpu::rises(visible, hidden, from_to)
    }

    fn densify(&self, gradient: &Gradient<Matrix>, parameter: &Matrix) -> Matrix {
        match &gradient.dense {
            Some(dense) if gradient.terms.is_empty() && gradient.decay == 0.0 => dense.clone(),
            _ => with_descent(gradient, parameter, gpu::gradient),
        }
    }

    fn descend(
        &self,
        parameter: &mut Matrix,
        gradient: &Gradient<Matrix>,
        momentum: Option<(f32, &mut Matrix)>,
        rate: f32,
    ) {
        *parameter = with_descent(gradient, parameter, |descent| {
            gpu::descend(descent, momentum, rate)
        });
    }

    portable! {
        fn device() -> &Device;
        fn unload(matrix: &Matrix) -> Matrix;
        fn dims(matrix: &Matrix) -> [usize; 2];
        fn zeros(dims: [usize; 2]) -> Matrix;
        fn logistic(inputs: Matrix, bias: &Matrix) -> Matrix;
        fn transposed(matrix: &Matrix) -> Matrix;
        fn gram_excess(matrix: &Matrix) -> Matrix;
        fn softplus(inputs: &Matrix, bias: &Matrix) -> Matrix;
        fn stacked(parts: &[&Matrix]) -> Matrix;
        fn choose_rows(own: &Matrix, other: &Matrix, chosen: &[bool]) -> Matrix;
        fn add_bias(inputs: Matrix, bias: &Matrix) -> Matrix;
        fn rectify(inputs: Matrix, bias: &Matrix) -> Matrix;
        fn through_rectifier(slopes: Matrix, outputs: &Matrix) -> Matrix;
        fn through_logistic(slopes: Matrix, outputs: &Matrix) -> Matrix;
        fn thin(matrix: &Matrix, thinning: Thinning) -> Matrix;
        fn grouped_means(inputs: Matrix, bias: &Matrix, groups: &[Range<usize>]) -> Matrix;
        fn grouped_draw(means: &Matrix, groups: &[Range<usize>], noise: Noise) -> Matrix;
        fn grouped_log_sums(inputs: &Matrix, bias: &Matrix, groups: &[Range<usize>]) -> Tensor<1>;
        fn pair_softplus_sums(rows: &Matrix, classes: &Matrix, bias: &Matrix) -> Matrix;
        fn pair_logistic_sums(
            rows: &Matrix, classes: &Matrix, bias: &Matrix, coefficients: &Matrix
        ) -> [Matrix; 2];
        fn scale(matrix: Matrix, scale: f32) -> Matrix;
        fn add_scaled(matrix: Matrix, other: &Matrix, scale: f32) -> Matrix;
        fn affine(matrix: Matrix, shift: &Matrix, scale: &Matrix) -> Matrix;
        fn multiply(matrix: &Matrix, other: &Matrix) -> Matrix;
        fn add_normal(matrix: Matrix, deviations: &Matrix, noise: Noise) -> Matrix;
        fn softplus_gains(inputs: &Matrix, bias: &Matrix, from_to: [f32; 2]) -> Tensor<1>;
        fn row_dots(matrix: &Matrix, other: &Matrix) -> Tensor<1>;
        fn limit_norms(weights: &mut Matrix, limit: f32) -> ();
    }
}

fn with_descent(
    gradient: &Gradient<Matrix>,
    parameters: &Matrix,
    take: impl FnOnce(Descent<'_>) -> Matrix,
) -> Matrix {
    let terms = gradient.terms.iter().map(|term| Outer {
        left: &term.left,
        right: &term.right,
        scale: term.scale,
    });
    take(Descent {
        parameters,
        terms: &Vec::from_iter(terms),
        dense: gradient.dense.as_ref(),
        decay: gradient.decay,
    })
}

impl RectifiedKernels<Matrix> for Rectifiers {
    fn means(&self, inputs: &Matrix, bias: &Matrix) -> Matrix {
        Self::means(self, inputs, bias)
    }

    fn draw(&self, inputs: &Matrix, bias: &Matrix, noise: [Noise; 2]) -> Matrix {
        Self::draw(self, inputs, bias, noise)
    }

    fn log_sums(&self, inputs: &Matrix, bias: &Matrix) -> Tensor<1> {
        Self::log_sums(self, inputs, bias)
    }

    fn sums(&self, inputs: &Matrix, bias: &Matrix) -> Matrix {
        Self::sums(self, inputs, bias)
    }
}
