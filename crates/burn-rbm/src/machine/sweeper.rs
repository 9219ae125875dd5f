//! The products of Gibbs steps, for as long as the weights stay as they are.
//!
//! Few units of a chain flip in a step, so each product starts from the one before.

use burn_rbm_kernels::Noise;

use super::Machine;
use crate::primitives::{Earlier, Known, Primitives};

/// Every so many products start afresh, before their rounding errors add up.
const REFRESH_PERIOD: usize = 32;

/// So many steps, and steps of single chains, pay for a transposed copy of the weights.
const FEWEST_STEPS: usize = 3;
const FEWEST_SWEEPS: usize = 200;

/// It follows one set of chains. Clones share the transposed weights.
#[derive(Clone)]
pub(crate) struct Sweeper<'a, P: Primitives> {
    machine: &'a Machine<P>,
    transposed: Option<P::Matrix>,
    up: Trail<P::Matrix>,
    down: Trail<P::Matrix>,
}

impl<'a, P: Primitives> Sweeper<'a, P> {
    /// For so many `steps` of so many `chains`.
    pub(crate) fn new(machine: &'a Machine<P>, chains: usize, steps: usize) -> Self {
        let is_long = steps >= FEWEST_STEPS && steps.saturating_mul(chains) >= FEWEST_SWEEPS;
        match is_long && machine.hidden.is_binary() {
            true => Self::for_many_steps(machine),
            false => Self::with(machine, None),
        }
    }

    pub(crate) fn for_many_steps(machine: &'a Machine<P>) -> Self {
        Self::with(machine, Some(machine.ops.transposed(&machine.weight)))
    }

    fn with(machine: &'a Machine<P>, transposed: Option<P::Matrix>) -> Self {
        Self {
            machine,
            transposed,
            up: Trail::new(),
            down: Trail::new(),
        }
    }

    /// `V·W`. Drop the result before the next call, which would otherwise copy it.
    pub(crate) fn up(&mut self, visible: &P::Matrix) -> P::Matrix {
        let Machine { ops, weight, .. } = self.machine;
        self.up.next(ops, visible, weight)
    }

    /// `H·Wᵀ`, likewise.
    pub(crate) fn down(&mut self, hidden: &P::Matrix) -> P::Matrix {
        match &self.transposed {
            Some(transposed) => self.down.next(&self.machine.ops, hidden, transposed),
            None => self.machine.down(hidden),
        }
    }

    pub(crate) fn sample_hidden(&mut self, visible: &P::Matrix, noise: Noise) -> P::Matrix {
        self.machine.hidden.draw(self.up(visible), noise)
    }

    pub(crate) fn sample_visible(&mut self, hidden: &P::Matrix, noise: Noise) -> P::Matrix {
        match self.transposed {
            Some(_) => self.machine.visible.draw(self.down(hidden), noise),
            None => self.machine.sample_visible(hidden, noise),
        }
    }

    /// The last visible states that went up, if they are kept.
    pub(crate) fn known(&self) -> Option<Known<'_, P::Matrix>> {
        let Earlier { rows, projection } = self.up.earlier.as_ref()?;
        Some(Known { rows, projection })
    }
}

/// The products in one direction.
#[derive(Clone)]
struct Trail<M> {
    earlier: Option<Earlier<M>>,
    count: usize,
}

impl<M> Trail<M> {
    fn new() -> Self {
        Self {
            earlier: None,
            count: 0,
        }
    }

    fn next<P: Primitives<Matrix = M>>(&mut self, ops: &P, rows: &M, weights: &M) -> M {
        if self.count.is_multiple_of(REFRESH_PERIOD) {
            self.earlier = None;
        }
        self.count += 1;
        ops.up_after(rows, weights, &mut self.earlier)
    }
}

#[cfg(all(test, feature = "flex"))]
mod tests {
    use super::*;
    use crate::primitives::Tuned;
    use crate::tensors::values;
    use crate::testing::{Exact, Plain, assert_close, default_device};

    #[test]
    fn the_products_of_a_long_chain_stay_those_of_its_states() {
        let device = default_device();
        let ops = Tuned::new(&device).unwrap();
        let weight = Plain::signed(1, [90, 70], 4.0);
        let rbm = Exact {
            weight: weight.clone(),
            ..Exact::random(2, [90, 70], 1.0)
        };
        let machine = rbm.rbm(&device).machine(ops.clone());
        let mut sweeper = Sweeper::new(&machine, 3, 3000);
        let plain = |matrix: &_| Plain::from_tensor(ops.unload(matrix));
        let mut visible = ops.load(Plain::binary(3, [3, 90], 0.5).tensor(&device));
        let mut flips = 0.0;
        for step in 0..3000 {
            let inputs = sweeper.up(&visible);
            if step % 97 == 0 {
                let expected = plain(&visible).times(&weight).values;
                assert_close(&values(ops.unload(&inputs)), &expected, 5e-5);
            }
            let hidden = machine.hidden.draw(inputs, Noise::new(step));
            let inputs = sweeper.down(&hidden);
            if step % 97 == 0 {
                let expected = plain(&hidden).times(&weight.transposed()).values;
                assert_close(&values(ops.unload(&inputs)), &expected, 5e-5);
            }
            let next = machine.visible.draw(inputs, Noise::new(!step));
            let change = plain(&next).plus(&plain(&visible), -1.0).map(f64::abs);
            flips += change.values.iter().sum::<f64>() / (3000.0 * 3.0 * 90.0);
            visible = next;
        }
        assert!((0.01..0.15).contains(&flips), "{flips} of the units flip");
    }
}
