//! Keeping a learned variance within bounds.

use burn::Tensor;

use crate::layer::constant_columns;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::state::State;
use crate::tensors::{tensor, values};
use crate::{Examples, Rbm, Result};

/// The gradient of `ln σ²` grows with the square of an outlier, so a step is kept between these.
/// A rise is the safe way, and cutting rises short would leave a heavy tail too small a variance.
const STEPS: [f32; 2] = [-0.1, 2.0];

pub(super) struct VarianceLimits {
    /// The lowest `ln σ²` of each unit.
    floors: Tensor<2>,
    /// `ln σ²` after the step before.
    last: Tensor<2>,
}

impl VarianceLimits {
    /// `None` without Gaussian units. A unit that starts below `lowest` goes no lower than it is,
    /// and nor does that of a constant column, which has no variance to learn.
    pub(super) fn new(rbm: &Rbm, data: &dyn Examples, lowest: f64) -> Result<Option<Self>> {
        let logs = rbm.log_variance().and(rbm.plain_tensors().visible_shape);
        let Some(last) = logs else {
            return Ok(None);
        };
        let constant = constant_columns(rbm.visible_layer(), data, &last.device())?;
        let floor = |(start, is_constant): (f32, bool)| match is_constant {
            true => start,
            false => start.min(lowest.ln() as f32),
        };
        let floors = values(last.clone()).into_iter().zip(constant).map(floor);
        let floors = tensor(floors.collect(), last.dims(), &last.device());
        Ok(Some(Self { floors, last }))
    }

    pub(super) fn save(&self, state: &mut State) {
        state.put_tensor("variance_floors", self.floors.clone());
    }

    /// The `machine` has been restored.
    pub(super) fn restore<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        state: &State,
    ) -> Result<()> {
        self.floors = state.shaped("variance_floors", self.floors.dims(), machine.ops.device())?;
        if let Some(logs) = &machine.visible.shape {
            self.last = machine.ops.unload(logs);
        }
        Ok(())
    }

    /// Limits the step that `ln σ²` has just taken.
    pub(super) fn restrain<P: Primitives>(&mut self, machine: &mut Machine<P>) {
        let ops = &machine.ops;
        if let Some(logs) = &mut machine.visible.shape {
            let step = (ops.unload(logs) - self.last.clone()).clamp(STEPS[0], STEPS[1]);
            self.last = (self.last.clone() + step).max_pair(self.floors.clone());
            *logs = ops.load(self.last.clone());
        }
    }
}
