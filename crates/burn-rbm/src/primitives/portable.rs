//! The primitives as tensor operations: any device, and differentiable.

use burn::Tensor;
use burn::tensor::activation::{log_sigmoid, sigmoid};
use burn::tensor::{DType, Device};
use burn_rbm_kernels::Noise;

use super::{Gradient, Primitives};
use crate::examples::tensor;

#[derive(Clone, Debug)]
pub(crate) struct Portable(Device);

impl Portable {
    pub(crate) fn new(device: &Device) -> Self {
        Self(device.clone())
    }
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
        let (dims, dtype) = (probs.dims(), probs.dtype());
        let uniforms = tensor(noise.uniforms(dims), dims, &self.0).cast(dtype);
        uniforms.lower(probs.clone()).float().cast(dtype)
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
        -log_sigmoid(-(inputs.clone() + bias.clone()))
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
}
