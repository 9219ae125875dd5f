//! A whole layer of rectified units, on primitives that have kernels for them.

use std::sync::Arc;

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::custom::Custom;
use super::law::{SharedLaw, Stretch};
use super::rectified::Scalable;
use super::{Law, Statistics};
use crate::Side;
use crate::primitives::{Primitives, RectifiedKernels};

pub(super) struct Fused<M> {
    formulas: &'static dyn Scalable,
    /// The same law in tensor operations, for what is rarely asked.
    portable: Custom,
    kernels: Arc<dyn RectifiedKernels<M>>,
}

impl<M: 'static> Fused<M> {
    /// The `portable` law fills its layer, and has this `shape`. It stays if there are no kernels.
    pub(super) fn or_portable<P: Primitives<Matrix = M>>(
        ops: &P,
        formulas: &'static dyn Scalable,
        portable: Custom,
        shape: &Tensor<2>,
    ) -> SharedLaw<P> {
        match ops.rectified_kernels(shape) {
            Some(kernels) => Arc::new(Self {
                formulas,
                portable,
                kernels,
            }),
            None => Arc::new(portable),
        }
    }
}

impl<P: Primitives> Law<P> for Fused<P::Matrix> {
    fn means(&self, _ops: &P, inputs: P::Matrix, bias: &P::Matrix) -> P::Matrix {
        self.kernels.means(&inputs, bias)
    }

    fn draw(&self, _ops: &P, inputs: P::Matrix, bias: &P::Matrix, noise: Noise) -> P::Matrix {
        let mut generator = self.portable.generator(noise);
        let keys = [generator.noise(), generator.noise()];
        self.kernels.draw(&inputs, bias, keys)
    }

    fn log_partition(&self, _ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Tensor<1> {
        self.kernels.log_sums(inputs, bias)
    }

    fn potential(&self, ops: &P, states: &P::Matrix) -> Option<Tensor<1>> {
        self.portable.potential(ops, states)
    }

    fn shape_gradient(
        &self,
        ops: &P,
        side: Side,
        bias: &P::Matrix,
        phases: &[Statistics<'_, P::Matrix>],
    ) -> Option<P::Matrix> {
        if side == Side::Visible {
            return self.portable.shape_gradient(ops, side, bias, phases);
        }
        let sums = phases
            .iter()
            .map(|phase| ops.scale(self.kernels.sums(&phase.inputs, bias), phase.weight))
            .reduce(|sum, more| ops.add_scaled(sum, &more, 1.0))?;
        let sums = ops.unload(&sums);
        let sums = [1, 2].map(|row| sums.clone().narrow(0, row, 1));
        Some(ops.load(self.formulas.reshaping(sums, self.portable.shape())?))
    }

    fn with_shape(&self, ops: &P, shape: &Tensor<2>) -> Option<SharedLaw<P>> {
        let portable = self.portable.reshaped(shape);
        Some(Self::or_portable(ops, self.formulas, portable, shape))
    }

    fn tail_deviations(&self, ops: &P) -> Option<Tensor<2>> {
        self.portable.tail_deviations(ops)
    }

    fn stretch(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Option<Stretch> {
        let [rows, _] = ops.dims(inputs);
        let sums = ops.unload(&self.kernels.sums(inputs, bias));
        Some(Stretch {
            variances: sums.narrow(0, 0, 1) / rows as f32,
            shape: self.formulas.stretching(self.portable.shape()),
        })
    }

    fn match_rates(&self, ops: &P, biases: &mut [f32], deviations: &[f32]) -> Option<SharedLaw<P>> {
        self.portable.match_rates(ops, biases, deviations)
    }
}
