use std::ops::Range;

use burn::Tensor;
use burn::module::Module;
use burn::tensor::Device;

use super::{Context, Regularizer};
use crate::error::require;
use crate::state::State;

/// Another regularizer, whose strength rises along a straight line from zero to its own.
///
/// ```
/// use burn_rbm::regularizer::{OrthonormalConfig, WarmUp};
///
/// let ramped = WarmUp::new(OrthonormalConfig::new(1e-3).init()?, 1000..3000)?;
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Module, Debug)]
pub struct WarmUp<R> {
    regularizer: R,
    start: u64,
    end: u64,
    steps: u64,
}

impl<R: Regularizer> WarmUp<R> {
    /// The penalty is off until `steps.start` steps are done, and whole once `steps.end` are.
    pub fn new(regularizer: R, steps: Range<u64>) -> crate::Result<Self> {
        let Range { start, end } = steps;
        let shown = format_args!("{start}..{end}");
        require(start <= end, "a warm-up", "a rising range of steps", shown)?;
        Ok(Self {
            regularizer,
            start,
            end,
            steps: 0,
        })
    }

    fn share(&self) -> f64 {
        if self.steps >= self.end {
            return 1.0;
        }
        self.steps.saturating_sub(self.start) as f64 / (self.end - self.start).max(1) as f64
    }
}

impl<R: Regularizer> Regularizer for WarmUp<R> {
    fn name(&self) -> &str {
        self.regularizer.name()
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        self.regularizer.penalty(context) * self.share()
    }

    fn check(&self, dims: [usize; 2]) -> crate::Result<()> {
        self.regularizer.check(dims)
    }

    fn advance(&mut self, context: &Context) {
        self.regularizer.advance(context);
        self.steps += 1;
    }

    fn save_state(&self, state: &mut State) {
        state.put_count("steps", self.steps);
        state.put_part("inner", |state| self.regularizer.save_state(state));
    }

    fn restore_state(&mut self, state: &State, device: &Device) -> crate::Result<()> {
        self.steps = state.count("steps")?;
        self.regularizer.restore_state(&state.part("inner"), device)
    }

    fn as_weight_decay(&self) -> Option<f64> {
        Some(self.regularizer.as_weight_decay()? * self.share())
    }

    fn multiplicity(&self) -> u32 {
        self.regularizer.multiplicity()
    }
}
