use burn::Tensor;
use burn::module::Module;
use burn::tensor::Device;

use super::{Context, Regularizer};
use crate::error::require_some;
use crate::state::State;

/// Another regularizer, which training applies only in every `k`-th step, at `k` times its strength.
///
/// It is meant for penalties on the weights alone, which cost much and change little from step to
/// step. Its [`penalty`](Regularizer::penalty), and so the value that is reported, stays `λ·Ω`.
///
/// ```
/// use burn_rbm::regularizer::{Every, OrthonormalConfig};
///
/// let cheaper = Every::new(OrthonormalConfig::new(1e-3).init()?, 10)?;
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Module, Debug)]
pub struct Every<R> {
    regularizer: R,
    period: u32,
    /// The steps since it was last applied.
    waited: u32,
}

impl<R: Regularizer> Every<R> {
    /// The penalty is applied in the steps `k`, `2k` and so on, counted from 1.
    pub fn new(regularizer: R, k: u32) -> crate::Result<Self> {
        require_some("the steps between two uses of a penalty", k as usize)?;
        Ok(Self {
            regularizer,
            period: k,
            waited: 0,
        })
    }
}

impl<R: Regularizer> Regularizer for Every<R> {
    fn name(&self) -> &str {
        self.regularizer.name()
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        self.regularizer.penalty(context)
    }

    fn check(&self, dims: [usize; 2]) -> crate::Result<()> {
        self.regularizer.check(dims)
    }

    fn advance(&mut self, context: &Context) {
        self.regularizer.advance(context);
        self.waited = (self.waited + 1) % self.period;
    }

    fn save_state(&self, state: &mut State) {
        state.put_count("waited", self.waited.into());
        state.put_part("inner", |state| self.regularizer.save_state(state));
    }

    fn restore_state(&mut self, state: &State, device: &Device) -> crate::Result<()> {
        self.waited = (state.count("waited")? % u64::from(self.period)) as u32;
        self.regularizer.restore_state(&state.part("inner"), device)
    }

    fn as_weight_decay(&self) -> Option<f64> {
        self.regularizer.as_weight_decay()
    }

    fn multiplicity(&self) -> u32 {
        match self.waited + 1 == self.period {
            true => self.regularizer.multiplicity().saturating_mul(self.period),
            false => 0,
        }
    }
}
