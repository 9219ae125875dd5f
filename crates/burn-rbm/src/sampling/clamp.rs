//! Holding some visible units of each chain at given values.

use crate::batch::PartialRows;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::tensors::tensor;

pub(crate) struct Clamp<M> {
    /// The given values as the formulas take them, and 0 for a free unit.
    given: M,
    /// 1 for a free unit, and 0 for a given one.
    free: M,
}

impl<M: Clone> Clamp<M> {
    /// The gaps of the `rows` are free.
    pub(crate) fn new<P: Primitives<Matrix = M>>(machine: &Machine<P>, rows: &PartialRows) -> Self {
        let ops = &machine.ops;
        let mask = |is_gap: bool| {
            let ones = rows.gaps().iter().map(|&gap| f32::from(gap == is_gap));
            ops.load(tensor(ones.collect(), rows.dims(), ops.device()))
        };
        Self {
            given: ops.multiply(&machine.load_values(rows.values().to_vec()), &mask(false)),
            free: mask(true),
        }
    }

    pub(crate) fn map(self, change: impl Fn(M) -> M) -> Self {
        Self {
            given: change(self.given),
            free: change(self.free),
        }
    }

    /// The free units of `rows`, and the given values for the others.
    pub(crate) fn apply<P: Primitives<Matrix = M>>(&self, ops: &P, rows: &M) -> M {
        ops.add_scaled(ops.multiply(rows, &self.free), &self.given, 1.0)
    }
}
