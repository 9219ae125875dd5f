//! The primitives as tensor operations: any device, and differentiable.

use std::ops::Range;

use burn::Tensor;
use burn::tensor::activation::{log_sigmoid, sigmoid};
use burn::tensor::{DType, Device};
use burn_rbm_kernels::{Noise, Thinning};

use super::groups::Buckets;
use super::{Gradient, Primitives};
use crate::examples::tensor;

#[derive(Clone, Debug)]
pub(crate) struct Portable(Device);

impl Portable {
    pub(crate) fn new(device: &Device) -> Self {
        Self(device.clone())
    }

    fn uniforms(&self, like: &Tensor<2>, noise: Noise) -> Tensor<2> {
        tensor(noise.uniforms(like.dims()), like.dims(), &self.0).cast(like.dtype())
    }
}

fn softplus<const D: usize>(inputs: Tensor<D>) -> Tensor<D> {
    -log_sigmoid(-inputs)
}

/// `[rows, classes, columns]`.
fn pairs(rows: &Tensor<2>, classes: &Tensor<2>, bias: &Tensor<2>) -> Tensor<3> {
    rows.clone().unsqueeze_dim::<3>(1) + (classes.clone() + bias.clone()).unsqueeze()
}

impl Primitives for Portable {
    type Matrix = Tensor<2>;

    fn device(&self) -> &Device {
        &self.0
    }

    fn load(&self, tensor: Tensor<2>) -> Tensor<2> {
        tensor
    }

    fn unload(&self, matrix: &Tensor<2>) -> Tensor<2> {
        matrix.clone()
    }

    fn dims(&self, matrix: &Tensor<2>) -> [usize; 2] {
        matrix.dims()
    }

    fn zeros(&self, dims: [usize; 2]) -> Tensor<2> {
        Tensor::zeros(dims, (&self.0, DType::F32))
    }

    fn up(&self, rows: &Tensor<2>, weights: &Tensor<2>) -> Tensor<2> {
        rows.clone().matmul(weights.clone())
    }

    fn down(&self, rows: &Tensor<2>, weights: &Tensor<2>) -> Tensor<2> {
        rows.clone().matmul(weights.clone().transpose())
    }

    fn logistic(&self, inputs: Tensor<2>, bias: &Tensor<2>) -> Tensor<2> {
        sigmoid(inputs + bias.clone())
    }

    fn bernoulli(&self, probs: &Tensor<2>, noise: Noise) -> Tensor<2> {
        self.uniforms(probs, noise)
            .lower(probs.clone())
            .float()
            .cast(probs.dtype())
    }

    fn thin(&self, matrix: &Tensor<2>, thinning: Thinning) -> Tensor<2> {
        let dropped = (self.uniforms(matrix, thinning.noise)).greater_equal_elem(thinning.keep);
        (matrix.clone() * thinning.scale).mask_fill(dropped, thinning.fill)
    }

    fn grouped_means(
        &self,
        inputs: Tensor<2>,
        bias: &Tensor<2>,
        groups: &[Range<usize>],
    ) -> Tensor<2> {
        let inputs = inputs + bias.clone();
        Buckets::new(groups).softmax(&inputs, sigmoid(inputs.clone()))
    }

    fn grouped_draw(&self, means: &Tensor<2>, groups: &[Range<usize>], noise: Noise) -> Tensor<2> {
        let uniforms = self.uniforms(means, noise);
        let others = uniforms.clone().lower(means.clone()).float();
        Buckets::new(groups).draw(means, &uniforms, others.cast(means.dtype()))
    }

    fn grouped_log_sums(
        &self,
        inputs: &Tensor<2>,
        bias: &Tensor<2>,
        groups: &[Range<usize>],
    ) -> Tensor<1> {
        let inputs = inputs.clone() + bias.clone();
        Buckets::new(groups).log_sums(&inputs, softplus(inputs.clone()))
    }

    fn pair_softplus_sums(
        &self,
        rows: &Tensor<2>,
        classes: &Tensor<2>,
        bias: &Tensor<2>,
    ) -> Tensor<2> {
        softplus(pairs(rows, classes, bias))
            .sum_dim(2)
            .squeeze_dim(2)
    }

    fn pair_logistic_sums(
        &self,
        rows: &Tensor<2>,
        classes: &Tensor<2>,
        bias: &Tensor<2>,
        coefficients: &Tensor<2>,
    ) -> [Tensor<2>; 2] {
        let terms = sigmoid(pairs(rows, classes, bias)) * coefficients.clone().unsqueeze_dim(2);
        [1, 0].map(|over| terms.clone().sum_dim(over).squeeze_dim(over))
    }

    fn scale(&self, matrix: Tensor<2>, scale: f32) -> Tensor<2> {
        matrix * scale
    }

    fn add_scaled(&self, matrix: Tensor<2>, other: &Tensor<2>, scale: f32) -> Tensor<2> {
        matrix + other.clone() * scale
    }

    fn column_sums(&self, terms: &[(&Tensor<2>, f32)]) -> Tensor<2> {
        let sum = |&(matrix, scale): &(&Tensor<2>, f32)| matrix.clone().sum_dim(0) * scale;
        terms[1..]
            .iter()
            .fold(sum(&terms[0]), |total, term| total + sum(term))
    }

    fn softplus_sums(&self, inputs: &Tensor<2>, bias: &Tensor<2>) -> Tensor<1> {
        softplus(inputs.clone() + bias.clone())
            .sum_dim(1)
            .squeeze_dim(1)
    }

    fn softplus_gains(
        &self,
        inputs: &Tensor<2>,
        bias: &Tensor<2>,
        [from, to]: [f32; 2],
    ) -> Tensor<1> {
        let inputs = inputs.clone() + bias.clone();
        (softplus(inputs.clone() * to) - softplus(inputs * from))
            .sum_dim(1)
            .squeeze_dim(1)
    }

    fn row_dots(&self, matrix: &Tensor<2>, other: &Tensor<2>) -> Tensor<1> {
        (matrix.clone() * other.clone()).sum_dim(1).squeeze_dim(1)
    }

    fn densify(&self, gradient: &Gradient<Tensor<2>>, parameter: &Tensor<2>) -> Tensor<2> {
        let products = (gradient.terms.iter()).map(|term| {
            term.left
                .clone()
                .transpose()
                .matmul(term.right.clone() * term.scale)
        });
        let decay = (gradient.decay != 0.0).then(|| parameter.clone() * gradient.decay);
        let sum = products
            .chain(gradient.dense.clone())
            .chain(decay)
            .reduce(Tensor::add);
        sum.unwrap_or_else(|| parameter.zeros_like())
    }

    fn descend(
        &self,
        parameter: &mut Tensor<2>,
        gradient: &Gradient<Tensor<2>>,
        momentum: Option<(f32, &mut Tensor<2>)>,
        rate: f32,
    ) {
        let mut direction = self.densify(gradient, parameter);
        if let Some((momentum, velocity)) = momentum {
            velocity.inplace(|velocity| velocity * momentum + direction.clone());
            direction = velocity.clone();
        }
        parameter.inplace(|parameter| parameter - direction * rate);
    }

    fn limit_norms(&self, weights: &mut Tensor<2>, limit: f32) {
        let excess = (weights.clone().square().sum_dim(0).sqrt() / limit).clamp_min(1.0);
        weights.inplace(|weights| weights / excess);
    }
}
