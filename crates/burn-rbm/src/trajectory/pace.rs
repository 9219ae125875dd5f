//! How far a step may change the model.
//!
//! A unit that parts far clusters moves their shares a long way for a small change of its weights. A rate
//! that suits the rest of the model then makes the shares swing, until the samples have lost a cluster.
//! So the steps start short, and grow until one is too long. From then on they only shrink, which leaves
//! the schedule of the rate its effect.

use crate::Result;
use crate::state::{Exact, State};

const FIRST_FACTOR: f64 = 1e-4;
const GROWTH: f64 = 1.15;

/// In nats. Longer steps give a better likelihood, but worse shares.
const LONGEST_STRIDE: f64 = 0.4;

/// The share of its past that the running stride keeps in a step.
const MEMORY: f64 = 0.8;

pub(super) struct Pace {
    /// What the gradient is multiplied by.
    factor: f64,
    /// What it may grow to.
    ceiling: f64,
    /// The running mean of the strides.
    stride: f64,
}

impl Pace {
    pub(super) fn new() -> Self {
        Self {
            factor: FIRST_FACTOR,
            ceiling: 1.0,
            stride: 0.0,
        }
    }

    pub(super) fn factor(&self) -> f64 {
        self.factor
    }

    /// A step's `stride` is the deviation of what it has added to the free energies of the model's samples.
    pub(super) fn follow(&mut self, stride: f64) {
        self.stride += (1.0 - MEMORY) * (stride - self.stride);
        if self.stride > LONGEST_STRIDE {
            self.ceiling = self.factor * (LONGEST_STRIDE / self.stride).min(0.9);
            self.stride = MEMORY * LONGEST_STRIDE;
        }
        self.factor = (self.factor * GROWTH).min(self.ceiling);
    }

    pub(super) fn save(&self, state: &mut State) {
        state.put("pace", [self.factor, self.ceiling, self.stride].map(Exact));
    }

    pub(super) fn restore(&mut self, state: &State) -> Result<()> {
        let figures: [Exact; 3] = state.get("pace")?;
        [self.factor, self.ceiling, self.stride] = figures.map(|figure| figure.0);
        Ok(())
    }
}
