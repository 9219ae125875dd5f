//! SGD with momentum, in place and without forming a thin gradient. Every kind of training uses it.

use std::collections::BTreeMap;

use super::Plan;
use crate::Result;
use crate::primitives::{Gradient, Primitives};
use crate::state::State;

pub(crate) struct Sgd<P: Primitives> {
    ops: P,
    momentum: f32,
    max_norm: Option<f32>,
    /// By the parameters' names. It is empty without momentum.
    velocities: BTreeMap<String, P::Matrix>,
}

impl<P: Primitives> Sgd<P> {
    pub(crate) fn new<'a>(
        ops: &P,
        plan: Plan,
        parameters: impl Iterator<Item = (&'a str, &'a P::Matrix)>,
    ) -> Self {
        let velocities = parameters
            .filter(|_| plan.momentum > 0.0)
            .map(|(name, parameter)| (name.to_owned(), ops.zeros(ops.dims(parameter))));
        Self {
            ops: ops.clone(),
            momentum: plan.momentum as f32,
            max_norm: plan.max_norm.map(|limit| limit as f32),
            velocities: velocities.collect(),
        }
    }

    pub(crate) fn descend(
        &mut self,
        name: &str,
        parameter: &mut P::Matrix,
        gradient: &Gradient<P::Matrix>,
        rate: f64,
    ) {
        let momentum = self
            .velocities
            .get_mut(name)
            .map(|velocity| (self.momentum, velocity));
        self.ops.descend(parameter, gradient, momentum, rate as f32);
    }

    /// Applies any max-norm to weights that have just moved.
    pub(crate) fn constrain(&self, weight: &mut P::Matrix) {
        if let Some(limit) = self.max_norm {
            self.ops.limit_norms(weight, limit);
        }
    }

    pub(crate) fn save(&self, state: &mut State) {
        for (name, velocity) in &self.velocities {
            state.put_matrix(&format!("velocity.{name}"), &self.ops, velocity);
        }
    }

    pub(crate) fn restore(&mut self, state: &State) -> Result<()> {
        for (name, velocity) in &mut self.velocities {
            *velocity = state.matrix(&format!("velocity.{name}"), &self.ops, velocity)?;
        }
        Ok(())
    }
}
