//! Holding some visible units of each chain at given values.

use crate::examples::tensor;
use crate::model::Machine;
use crate::primitives::Primitives;

pub(crate) struct Clamp<M> {
    /// The given values as the formulas take them, and 0 for a free unit.
    given: M,
    /// 1 for a free unit, and 0 for a given one.
    free: M,
}

impl<M: Clone> Clamp<M> {
    /// `rows` holds NaN for each free unit.
    pub(crate) fn new<P: Primitives<Matrix = M>>(machine: &Machine<P>, rows: &[f32]) -> Self {
        let (ops, width) = (&machine.ops, machine.dims()[0]);
        let matrix = |value: fn(&f32) -> f32| {
            let values = rows.iter().map(value).collect();
            tensor(values, [rows.len() / width, width], ops.device())
        };
        let values = machine.load_rows(matrix(|&value| if value.is_nan() { 0.0 } else { value }));
        let held = ops.load(matrix(|value| f32::from(!value.is_nan())));
        Self {
            given: ops.multiply(&values, &held),
            free: ops.load(matrix(|value| f32::from(value.is_nan()))),
        }
    }

    /// The free units of `rows`, and the given values for the others.
    pub(crate) fn apply<P: Primitives<Matrix = M>>(&self, ops: &P, rows: &M) -> M {
        ops.add_scaled(ops.multiply(rows, &self.free), &self.given, 1.0)
    }
}
