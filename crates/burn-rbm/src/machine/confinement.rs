//! Keeping `Z` finite when both layers are unbounded.
//!
//! Far from 0 the energy is `vᵀKv/2 + hᵀΓh/2 − vᵀWh`, with the layers' curvatures on the diagonals of
//! `K` and `Γ`. That rises in every direction if each singular value of `K^(−½)·W·Γ^(−½)` is below 1.

use burn::Tensor;
use burn_rbm_kernels::eigenvalue_shrinkage;

use super::{Machine, Rbm};
use crate::primitives::{Primitives, with_primitives};
use crate::tensors::{tensor, values};
use crate::{Error, Result};

/// Of a squared singular value. No direction then varies over 10,000 times more than the units' noise.
const LIMIT: f64 = 0.9999;

/// The weights between the units that are unbounded, in terms of their curvatures.
struct Coupling<M> {
    /// `K^(−½)`, as a column, with 0 for a bounded unit.
    visible: Tensor<2>,
    /// `Γ^(−½)`, as a row.
    hidden: Tensor<2>,
    /// Either way up, so that it has no more columns than rows.
    tall: M,
    is_transposed: bool,
}

impl<M: Clone> Coupling<M> {
    fn of<P: Primitives<Matrix = M>>(machine: &Machine<P>) -> Option<Self> {
        let ops = &machine.ops;
        let hidden = machine.hidden.tail_deviations()?;
        let visible = machine.visible.tail_deviations()?.transpose();
        let mut scaled = ops.unload(&machine.weight) * visible.clone() * hidden.clone();
        let [rows, columns] = scaled.dims();
        let is_transposed = rows < columns;
        if is_transposed {
            scaled = scaled.transpose();
        }
        Some(Self {
            visible,
            hidden,
            tall: ops.load(scaled),
            is_transposed,
        })
    }

    /// `None` if no squared singular value is above the `limit`.
    fn shrinkage<P: Primitives<Matrix = M>>(&self, ops: &P, limit: f64) -> Option<M> {
        let [_, size] = ops.dims(&self.tall);
        let gram = ops.up(&ops.transposed(&self.tall), &self.tall);
        let factors = eigenvalue_shrinkage(&values(ops.unload(&gram)), size, limit)?;
        Some(ops.load(tensor(factors, [size, size], ops.device())))
    }
}

impl<P: Primitives> Machine<P> {
    /// Lowers the singular values that are too high, and gives the change of the weights if there were any.
    pub(crate) fn confine(&mut self) -> Option<P::Matrix> {
        let ops = &self.ops;
        let coupling = Coupling::of(self)?;
        let shrinkage = coupling.shrinkage(ops, LIMIT)?;
        let mut change = ops.unload(&ops.up(&coupling.tall, &shrinkage));
        if coupling.is_transposed {
            change = change.transpose();
        }
        let is_bounded = coupling.visible.clone().equal_elem(0.0);
        let curvature_roots = coupling.visible.recip().mask_fill(is_bounded, 0.0);
        let change = ops.load(change * curvature_roots / coupling.hidden);
        self.weight = ops.add_scaled(self.weight.clone(), &change, 1.0);
        Some(change)
    }
}

impl Rbm {
    /// The nearest model whose `Z` is finite. Only one with unbounded units on both sides can change.
    ///
    /// Call it after each step of a loop of your own. A [`Trainer`](crate::Trainer) does so by itself.
    #[must_use]
    pub fn confined(self) -> Self {
        if !self.needs_confinement() {
            return self;
        }
        let weight = with_primitives!(&self.device().without_autodiff(), |ops| {
            let mut machine = self.machine(ops);
            machine.confine().map(|_| machine.tensors().weight)
        });
        let mut tensors = self.tensors();
        match weight {
            Some(weight) => tensors.weight = weight,
            None => return self,
        }
        self.with_tensors(tensors)
    }

    pub(crate) fn needs_confinement(&self) -> bool {
        !self.layer.is_bounded() && !self.hidden_layer().is_bounded()
    }

    /// Refuses weights that may leave the model without a distribution.
    pub(crate) fn require_confined(&self) -> Result<()> {
        let is_loose = self.needs_confinement()
            && with_primitives!(&self.device().without_autodiff(), |ops| {
                let coupling = Coupling::of(&self.machine(ops.clone()));
                coupling.is_some_and(|coupling| coupling.shrinkage(&ops, 1.0).is_some())
            });
        match is_loose {
            true => Err(Error::Unconfined),
            false => Ok(()),
        }
    }
}
