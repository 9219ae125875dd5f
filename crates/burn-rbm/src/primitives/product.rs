//! Matrix products that keep the precision of `f32` on every device.

use burn::Tensor;
use burn::tensor::DType;

use crate::gpu::Gpu;

const LARGEST_HALF: f32 = 65504.0;

pub(crate) trait Product {
    /// [`Tensor::matmul`], which on NVIDIA's Ampere and later GPUs would round its factors.
    /// The backward products of autodiff are still rounded there.
    fn product(self, other: Self) -> Self;
}

impl Product for Tensor<2> {
    fn product(self, other: Self) -> Self {
        let is_rounded = Gpu::of(&self.device()).is_some_and(|gpu| gpu.rounds_factors);
        match is_rounded && self.dtype() == DType::F32 {
            true => in_three_parts(self, other, Tensor::matmul),
            false => self.matmul(other),
        }
    }
}

/// A factor is a head, which TF32 holds exactly, plus a tail about 2¹¹ times smaller. Only terms with
/// a tail are rounded, so the error is that much smaller too.
fn in_three_parts(
    left: Tensor<2>,
    right: Tensor<2>,
    multiply: impl Fn(Tensor<2>, Tensor<2>) -> Tensor<2>,
) -> Tensor<2> {
    let left_head = head(&left);
    let right_head = head(&right);
    let left_tail = left - left_head.clone();
    let right_tail = right.clone() - right_head.clone();
    let small = multiply(left_tail, right) + multiply(left_head.clone(), right_tail);
    small + multiply(left_head, right_head)
}

/// `f16` has TF32's mantissa. The gradient goes through the tail.
fn head(factor: &Tensor<2>) -> Tensor<2> {
    let within = factor.clone().detach().clamp(-LARGEST_HALF, LARGEST_HALF);
    within.cast(DType::F16).cast(DType::F32).detach()
}

#[cfg(all(test, feature = "flex"))]
mod tests {
    use super::*;
    use crate::tensors::{tensor, values};
    use crate::testing::{Plain, assert_close, default_device};

    /// As tensor cores multiply: each factor loses 13 bits.
    fn tf32_product(left: Tensor<2>, right: Tensor<2>) -> Tensor<2> {
        let rounded = |factor: Tensor<2>| {
            let dims = factor.dims();
            let cut = |value: f32| f32::from_bits(value.to_bits() >> 13 << 13);
            let cut = values(factor).into_iter().map(cut).collect();
            tensor(cut, dims, &default_device())
        };
        rounded(left).matmul(rounded(right))
    }

    #[test]
    fn three_rounded_products_are_as_good_as_an_exact_one() {
        let device = default_device();
        let left = Plain::signed(1, [6, 50], 3.0).tensor(&device);
        let right = Plain::signed(2, [50, 7], 0.5).tensor(&device);
        let expected = Plain::from_tensor(left.clone()).times(&Plain::from_tensor(right.clone()));
        let error = |found: Tensor<2>| {
            let errors = Plain::from_tensor(found)
                .plus(&expected, -1.0)
                .map(f64::abs);
            errors.values.into_iter().fold(0.0, f64::max)
        };
        assert!(error(tf32_product(left.clone(), right.clone())) > 1e-3);
        assert!(error(in_three_parts(left, right, tf32_product)) < 1e-5);
    }

    #[test]
    fn gradients_and_large_factors_pass_through_the_parts() {
        let device = default_device().autodiff();
        let left = Tensor::<2>::from_floats([[1.2345, 1e6]], &device).require_grad();
        let right = Tensor::<2>::from_floats([[0.3], [2e-6]], &device).require_grad();
        let product = in_three_parts(left.clone(), right.clone(), Tensor::matmul);
        assert_close(&values(product.clone()), &[2.37035], 1e-5);
        let gradients = product.sum().backward();
        assert_close(&values(left.grad(&gradients).unwrap()), &[0.3, 2e-6], 1e-7);
        assert_close(
            &values(right.grad(&gradients).unwrap()),
            &[1.2345, 1e6],
            1e-6,
        );
    }
}
