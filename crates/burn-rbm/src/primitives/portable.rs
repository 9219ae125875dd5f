//! The primitives as tensor operations: any device, and differentiable.

use std::ops::Range;
use std::sync::Arc;

use burn::Tensor;
use burn::tensor::activation::{log_sigmoid, relu, sigmoid};
use burn::tensor::{DType, Device};
use burn_rbm_kernels::{Noise, Thinning};

use super::groups::Groupings;
use super::uniforms::Uniforms;
use super::{Gradient, Primitives, Product};
use crate::Backend;
use crate::tensors::tensor;

/// It and its clones upload each index tensor once, so keep one for as long as the work lasts.
#[derive(Clone, Debug)]
pub(crate) struct Portable {
    device: Device,
    uniforms: Arc<Uniforms>,
    groupings: Arc<Groupings>,
}

impl Portable {
    pub(crate) fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            uniforms: Arc::new(Uniforms::new(device)),
            groupings: Arc::default(),
        }
    }

    fn uniforms(&self, like: &Tensor<2>, noise: Noise) -> Tensor<2> {
        self.uniforms.of(noise, like.dims()).cast(like.dtype())
    }

    /// Ends the fused kernel that computes `result`, by a view that fusion does not take.
    ///
    /// Left to itself, burn's planner looks at the operations of several primitives at once, and
    /// where it cannot untangle them it launches each one alone.
    fn sealed(&self, result: Tensor<2>) -> Tensor<2> {
        if Backend::is_cpu(&self.device) {
            return result;
        }
        let dims = result.dims();
        result.expand(dims)
    }
}

/// `σ(scale·inputs + bias)`.
fn activate(inputs: Tensor<2>, scale: f32, bias: &Tensor<2>) -> Tensor<2> {
    if inputs.is_autodiff() || bias.is_autodiff() {
        return sigmoid(inputs * scale + bias.clone());
    }
    // This takes half as many operations, but its derivative overflows.
    ((inputs * -scale - bias.clone()).exp() + 1.0).recip()
}

/// Ones where `uniforms < probs`. Casting the comparison would end the fused kernel.
fn below(uniforms: Tensor<2>, probs: Tensor<2>) -> Tensor<2> {
    let zeros = uniforms.zeros_like();
    zeros.mask_fill(uniforms.lower(probs), 1.0)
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
        &self.device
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
        Tensor::zeros(dims, (&self.device, DType::F32))
    }

    fn up(&self, rows: &Tensor<2>, weights: &Tensor<2>) -> Tensor<2> {
        rows.clone().product(weights.clone())
    }

    fn down(&self, rows: &Tensor<2>, weights: &Tensor<2>) -> Tensor<2> {
        rows.clone().product(weights.clone().transpose())
    }

    fn logistic(&self, inputs: Tensor<2>, bias: &Tensor<2>) -> Tensor<2> {
        self.sealed(activate(inputs, 1.0, bias))
    }

    fn bernoulli(&self, probs: &Tensor<2>, noise: Noise) -> Tensor<2> {
        self.sealed(below(self.uniforms(probs, noise), probs.clone()))
    }

    fn draw(&self, inputs: Tensor<2>, scale: f32, bias: &Tensor<2>, noise: Noise) -> Tensor<2> {
        let probs = activate(inputs, scale, bias);
        // The probabilities are used up before the kernel ends, so it does not write them.
        self.sealed(below(self.uniforms(&probs, noise), probs))
    }

    fn logistic_and_draw(
        &self,
        inputs: Tensor<2>,
        bias: &Tensor<2>,
        noise: Noise,
    ) -> [Tensor<2>; 2] {
        // Unsealed, the probabilities share the draw's kernel.
        let probs = activate(inputs, 1.0, bias);
        let states = self.bernoulli(&probs, noise);
        [probs, states]
    }

    fn transposed(&self, matrix: &Tensor<2>) -> Tensor<2> {
        matrix.clone().transpose()
    }

    fn gram_excess(&self, matrix: &Tensor<2>) -> Tensor<2> {
        let gram = self.up(&self.transposed(matrix), matrix);
        let identity = Tensor::<2>::eye(gram.dims()[0], &gram.device().without_autodiff());
        gram.clone() - identity.cast(gram.dtype())
    }

    fn softplus(&self, inputs: &Tensor<2>, bias: &Tensor<2>) -> Tensor<2> {
        softplus(inputs.clone() + bias.clone())
    }

    fn stacked(&self, parts: &[&Tensor<2>]) -> Tensor<2> {
        Tensor::cat(parts.iter().copied().cloned().collect(), 0)
    }

    fn choose_rows(&self, own: &Tensor<2>, other: &Tensor<2>, chosen: &[bool]) -> Tensor<2> {
        let shares = chosen.iter().copied().map(f32::from).collect();
        let shares = tensor(shares, [chosen.len(), 1], &self.device);
        self.sealed(own.clone() * (1.0 - shares.clone()) + other.clone() * shares)
    }

    fn add_bias(&self, inputs: Tensor<2>, bias: &Tensor<2>) -> Tensor<2> {
        self.sealed(inputs + bias.clone())
    }

    fn rectify(&self, inputs: Tensor<2>, bias: &Tensor<2>) -> Tensor<2> {
        self.sealed(relu(inputs + bias.clone()))
    }

    fn through_rectifier(&self, slopes: Tensor<2>, outputs: &Tensor<2>) -> Tensor<2> {
        self.sealed(slopes.mask_fill(outputs.clone().lower_equal_elem(0.0), 0.0))
    }

    fn through_logistic(&self, slopes: Tensor<2>, outputs: &Tensor<2>) -> Tensor<2> {
        self.sealed((1.0 - outputs.clone()) * outputs.clone() * slopes)
    }

    fn thin(&self, matrix: &Tensor<2>, thinning: Thinning) -> Tensor<2> {
        let dropped = (self.uniforms(matrix, thinning.noise)).greater_equal_elem(thinning.keep);
        self.sealed((matrix.clone() * thinning.scale).mask_fill(dropped, thinning.fill))
    }

    fn grouped_means(
        &self,
        inputs: Tensor<2>,
        bias: &Tensor<2>,
        groups: &[Range<usize>],
    ) -> Tensor<2> {
        let inputs = inputs + bias.clone();
        let buckets = self.groupings.of(groups, &inputs);
        self.sealed(buckets.softmax(&inputs, sigmoid(inputs.clone())))
    }

    fn grouped_draw(&self, means: &Tensor<2>, groups: &[Range<usize>], noise: Noise) -> Tensor<2> {
        let uniforms = self.uniforms(means, noise);
        let others = below(uniforms.clone(), means.clone());
        let buckets = self.groupings.of(groups, means);
        self.sealed(buckets.draw(means, &uniforms, others))
    }

    fn grouped_log_sums(
        &self,
        inputs: &Tensor<2>,
        bias: &Tensor<2>,
        groups: &[Range<usize>],
    ) -> Tensor<1> {
        let inputs = inputs.clone() + bias.clone();
        self.groupings
            .of(groups, &inputs)
            .log_sums(&inputs, softplus(inputs.clone()))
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
        self.sealed(other.clone() * scale + matrix)
    }

    fn affine(&self, matrix: Tensor<2>, shift: &Tensor<2>, scale: &Tensor<2>) -> Tensor<2> {
        self.sealed((matrix + shift.clone()) * scale.clone())
    }

    fn multiply(&self, matrix: &Tensor<2>, other: &Tensor<2>) -> Tensor<2> {
        self.sealed(matrix.clone() * other.clone())
    }

    fn add_normal(&self, matrix: Tensor<2>, deviations: &Tensor<2>, noise: Noise) -> Tensor<2> {
        // Two hashes are more than one fused kernel holds.
        let [radii, turns] = noise.polar();
        let logs = (-self.uniforms(&matrix, radii) + 1.0).log();
        // A GPU's logarithm of 1 may be a little above zero.
        let radii = self.sealed((logs.abs() * 2.0).sqrt() * deviations.clone());
        // Its cosine is accurate only from −π to π.
        let angles = (self.uniforms(&matrix, turns) - 0.5) * std::f32::consts::TAU;
        self.sealed(matrix - radii * angles.cos())
    }

    fn column_sums(&self, terms: &[(&Tensor<2>, f32)]) -> Tensor<2> {
        // Terms of one height are added as their one reduction reads them.
        let sums = terms
            .chunk_by(|a, b| a.0.dims() == b.0.dims())
            .filter_map(|run| {
                let scaled = run.iter().map(|&(matrix, scale)| matrix.clone() * scale);
                // The planner fuses a reduction only if an operation follows it.
                Some(self.sealed(scaled.reduce(Tensor::add)?.sum_dim(0) * 1.0))
            });
        sums.reduce(Tensor::add)
            .expect("there is at least one term")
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
        // The products come first, so that all the rest, and the update, can follow the last one
        // in its kernel. Stacking the factors for one product would move more data than it saves.
        let mut products = Vec::new();
        for (index, term) in gradient.terms.iter().enumerate() {
            let mut product = term.left.clone().transpose().product(term.right.clone());
            if index + 1 < gradient.terms.len() {
                product = self.sealed(product);
            }
            products.push((product, term.scale));
        }
        let decay = (gradient.decay != 0.0).then(|| (parameter.clone(), gradient.decay));
        let sum = (products.into_iter().rev().chain(decay))
            .map(|(matrix, scale)| matrix * scale)
            .chain(gradient.dense.clone())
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
            *velocity = velocity.clone() * momentum + direction;
            direction = velocity.clone();
        }
        *parameter = self.sealed(parameter.clone() - direction * rate);
    }

    fn limit_norms(&self, weights: &mut Tensor<2>, limit: f32) {
        let excess = (weights.clone().square().sum_dim(0).sqrt() / limit).clamp_min(1.0);
        *weights = self.sealed(weights.clone() / excess);
    }
}
