//! The data of a run.

use crate::data::Input;
use crate::error::Result;
use crate::settings::Sources;

pub(super) struct Splits {
    pub(super) train: Input,
    pub(super) valid: Option<Input>,
    pub(super) test: Option<Input>,
}

impl Splits {
    /// Moves a share of the training rows to validation, if the `sources` ask for that.
    pub(super) fn hold_out(&mut self, sources: &Sources, seed: u64) -> Result<()> {
        self.hold_out_with(Input::hold_out, sources, seed)
    }

    /// The same, with another way to `split` them.
    pub(super) fn hold_out_with(
        &mut self,
        split: fn(&Input, f64, u64) -> Result<[Input; 2]>,
        sources: &Sources,
        seed: u64,
    ) -> Result<()> {
        if let Some(share) = sources.holdout.filter(|&share| share > 0.0) {
            let [kept, held] = split(&self.train, share, seed)?;
            self.train = kept;
            self.valid = Some(held);
        }
        Ok(())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Input> {
        [&self.train]
            .into_iter()
            .chain(&self.valid)
            .chain(&self.test)
    }

    pub(super) fn try_map(self, change: impl Fn(Input) -> Result<Input>) -> Result<Self> {
        Ok(Self {
            train: change(self.train)?,
            valid: self.valid.map(&change).transpose()?,
            test: self.test.map(&change).transpose()?,
        })
    }
}
