//! Annealing from one model to another of the same units, along the straight line between their parameters.

use std::iter::zip;

use super::Population;
use crate::Generator;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::tensors::values;

/// Each model on the way gets so many Gibbs steps, which pay for making it.
pub(super) const STEPS_A_LEVEL: usize = 3;

impl<M: Clone> Population<M> {
    /// Takes samples of one model to another through so many `levels`, and tells `progress` of each.
    pub(super) fn cross<P: Primitives<Matrix = M>>(
        &mut self,
        [from, to]: [&Machine<P>; 2],
        levels: usize,
        generator: &mut Generator,
        progress: &mut dyn FnMut(),
    ) {
        let mut before = from.free_energies(&self.rows);
        for level in 1..=levels {
            let machine = from.towards(to, level as f32 / levels as f32);
            let visible = machine.visible.encode(self.rows.clone());
            let projection = machine.up(&visible);
            let after = values(machine.free_energy(&visible, &projection));
            for (log_weight, (before, after)) in zip(&mut self.log_weights, zip(before, after)) {
                *log_weight += f64::from(before - after);
            }
            let hidden = machine.hidden.draw(projection, generator.noise());
            let visible = machine.sample_visible(&hidden, generator.noise());
            let visible = machine.gibbs(visible, STEPS_A_LEVEL - 1, generator);
            before = values(machine.free_energy(&visible, &machine.up(&visible)));
            self.rows = machine.visible.decode(visible);
            progress();
        }
    }
}

impl<P: Primitives> Machine<P> {
    /// Of `rows` in the data's own units.
    pub(super) fn free_energies(&self, rows: &P::Matrix) -> Vec<f32> {
        let visible = self.visible.encode(rows.clone());
        values(self.free_energy(&visible, &self.up(&visible)))
    }

    /// The model at this `share` of the way to the `other`.
    fn towards(&self, other: &Self, share: f32) -> Self {
        let ops = &self.ops;
        let between = |(own, other): (&P::Matrix, &P::Matrix)| {
            ops.add_scaled(ops.scale(own.clone(), 1.0 - share), other, share)
        };
        self.with_parameters(self.parameters().zip(other.parameters()).map(between))
    }
}
