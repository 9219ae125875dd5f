//! The trait.

use std::fmt::Debug;

use burn::Tensor;
use burn::tensor::Device;

use super::Context;
use crate::Result;
use crate::error::require_strength;
use crate::state::State;

/// A penalty `λ·Ω` on a layer and a batch.
///
/// Implementors are burn `Module`s. That is no supertrait, so that this trait is object-safe.
pub trait Regularizer: Debug + Send {
    /// A name for logs.
    fn name(&self) -> &str;

    /// `λ·Ω`, as a tensor of one element.
    ///
    /// # Panics
    ///
    /// Like one of burn's modules on a tensor of the wrong shape, it may panic on a layer that
    /// [`check`](Self::check) refuses. Training and [`checked_penalty`](Self::checked_penalty) ask first.
    fn penalty(&self, context: &Context) -> Tensor<1>;

    /// [`penalty`](Self::penalty), or the error of [`check`](Self::check).
    fn checked_penalty(&self, context: &Context) -> Result<Tensor<1>> {
        self.check(context.dims())?;
        Ok(self.penalty(context))
    }

    /// Refuses a layer of `[visible, hidden]` units that the penalty does not fit, as with groups
    /// for another number of units.
    fn check(&self, _dims: [usize; 2]) -> Result<()> {
        Ok(())
    }

    /// Moves any state on, such as a running mean. Training calls it once a step, after
    /// [`penalty`](Self::penalty) and with the same context.
    fn advance(&mut self, _context: &Context) {}

    /// Keeps what [`advance`](Self::advance) has changed, for a [`Checkpoint`](crate::Checkpoint).
    fn save_state(&self, _state: &mut State) {}

    /// Goes back to what [`save_state`](Self::save_state) kept.
    fn restore_state(&mut self, _state: &State, _device: &Device) -> Result<()> {
        Ok(())
    }

    /// `Some(λ)` promises that the penalty is exactly `λ·½‖W‖²`, which lets training fold it into
    /// the update instead of differentiating it.
    fn as_weight_decay(&self) -> Option<f64> {
        None
    }

    /// How many times training counts the penalty in this step. At 0 it is not even computed.
    fn multiplicity(&self) -> u32 {
        1
    }
}

impl<R: Regularizer + ?Sized> Regularizer for Box<R> {
    fn name(&self) -> &str {
        self.as_ref().name()
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        self.as_ref().penalty(context)
    }

    fn check(&self, dims: [usize; 2]) -> Result<()> {
        self.as_ref().check(dims)
    }

    fn advance(&mut self, context: &Context) {
        self.as_mut().advance(context);
    }

    fn save_state(&self, state: &mut State) {
        self.as_ref().save_state(state);
    }

    fn restore_state(&mut self, state: &State, device: &Device) -> Result<()> {
        self.as_mut().restore_state(state, device)
    }

    fn as_weight_decay(&self) -> Option<f64> {
        self.as_ref().as_weight_decay()
    }

    fn multiplicity(&self) -> u32 {
        self.as_ref().multiplicity()
    }
}

/// `strength`, if it can be a `λ`.
pub(super) fn checked_strength(strength: f64) -> Result<f64> {
    require_strength("a regularizer's strength", strength)?;
    Ok(strength)
}
