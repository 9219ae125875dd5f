//! The formulas of rectified units as kernels. Their portable form is the units' own, in `layer`.

use std::sync::Arc;

use burn::Tensor;
use burn_rbm_kernels::{Matrix, Noise, Rectifiers};

use super::Tuned;

/// For a whole layer of rectified units with given shapes.
pub(crate) trait RectifiedKernels<M>: Send + Sync {
    fn means(&self, inputs: &M, bias: &M) -> M;
    /// The keys are those of the distances from 0, and of the sides.
    fn draw(&self, inputs: &M, bias: &M, noise: [Noise; 2]) -> M;
    fn log_sums(&self, inputs: &M, bias: &M) -> Tensor<1>;
    /// Three rows, which are sums over the rows of `Γ″`, of `E[γ₊x₊² − γ₋x₋²]` and of `E|x|`.
    fn sums(&self, inputs: &M, bias: &M) -> M;
}

pub(super) struct TunedRectifiers {
    pub(super) ops: Tuned,
    pub(super) units: Rectifiers,
}

impl RectifiedKernels<Arc<Matrix>> for TunedRectifiers {
    fn means(&self, inputs: &Arc<Matrix>, bias: &Arc<Matrix>) -> Arc<Matrix> {
        let cpu = self.ops.cpu;
        cpu.rectified_means(&self.units, inputs, bias).into()
    }

    fn draw(&self, inputs: &Arc<Matrix>, bias: &Arc<Matrix>, noise: [Noise; 2]) -> Arc<Matrix> {
        let cpu = self.ops.cpu;
        cpu.rectified_draw(&self.units, inputs, bias, noise).into()
    }

    fn log_sums(&self, inputs: &Arc<Matrix>, bias: &Arc<Matrix>) -> Tensor<1> {
        let cpu = self.ops.cpu;
        self.ops
            .vector(cpu.rectified_log_sums(&self.units, inputs, bias))
    }

    fn sums(&self, inputs: &Arc<Matrix>, bias: &Arc<Matrix>) -> Arc<Matrix> {
        let cpu = self.ops.cpu;
        cpu.rectified_sums(&self.units, inputs, bias).into()
    }
}
