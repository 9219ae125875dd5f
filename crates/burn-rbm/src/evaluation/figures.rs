//! The figures that need no sampling.

use crate::layer::Values;
use crate::measure::{Filters, evaluate, topography};
use crate::primitives::with_primitives;
use crate::{ClassRbm, Evaluation, Examples, Groups, Model, Result, Topography};

impl ClassRbm {
    /// Measures the model on inputs alone, with the class summed out.
    pub fn evaluate(&self, data: &dyn Examples) -> Result<Evaluation> {
        Model::from(self.clone()).evaluate(data)
    }
}

impl Model {
    /// See [`Rbm::evaluate`](crate::Rbm::evaluate) and [`ClassRbm::evaluate`]. Other kinds are refused.
    pub fn evaluate(&self, data: &dyn Examples) -> Result<Evaluation> {
        self.figures(data, Values::Means)
    }

    pub(super) fn figures(&self, data: &dyn Examples, wanted: Values) -> Result<Evaluation> {
        self.rbm()?;
        let chunks = self.checked_batches(data, wanted)?;
        with_primitives!(&self.device().without_autodiff(), |ops| {
            let prepared = self.prepared(ops)?;
            let infer = |inputs: &_| prepared.infer(inputs);
            evaluate(
                &prepared.machine,
                infer,
                data,
                chunks,
                Filters::of(self.filters()),
            )
        })
    }

    /// Measures the order of the hidden units in these `groups`, whether or not it was trained with
    /// them. Of a classifier it takes the inputs' weights alone.
    pub fn topography(&self, data: &dyn Examples, groups: &Groups) -> Result<Topography> {
        groups.check(self.dims()[1])?;
        self.rbm()?.require_binary_hidden("a map")?;
        let chunks = self.checked_batches(data, Values::Means)?;
        with_primitives!(&self.device().without_autodiff(), |ops| {
            topography(
                &self.prepared(ops)?.machine,
                data,
                chunks,
                groups,
                &self.live_mask(),
            )
        })
    }

    /// Whether each hidden unit is live: its weights' norm is above a quarter of the largest.
    pub fn live_mask(&self) -> Vec<bool> {
        Filters::of(self.filters()).live
    }
}
