//! Adding up the likelihood's gradient over the ranks of a team.
//!
//! The weights' part goes as its thin factors where those are smaller than the dense gradient, which
//! is so for small batches and large models. The batch itself need not go, since every rank has it.

use super::Gradients;
use crate::machine::Machine;
use crate::primitives::{Gradient, Primitives, Term, gather_rows, packed_bytes, sum_over};
use crate::{Result, Team};

/// One rank's part of a gradient, until it is [pooled](Self::pool).
pub(super) struct Parts<'a, P: Primitives> {
    /// The rank's own rows of the batch.
    pub(super) rows: &'a P::Matrix,
    /// The right factor and the scale of the term whose left factor is those rows.
    pub(super) through_batch: &'a mut Option<(P::Matrix, f32)>,
    pub(super) rest: &'a mut Gradients<P>,
    /// One more row to sum.
    pub(super) hidden_mean: Option<&'a mut P::Matrix>,
}

impl<P: Primitives> Parts<'_, P> {
    /// Makes it the gradient of the whole batch and all the chains.
    pub(super) fn pool(mut self, machine: &Machine<P>, team: &Team) -> Result<()> {
        let Machine { ops, weight, .. } = machine;
        let [visible, hidden] = machine.dims();
        let sizes = team.all(self.thin_bytes(ops))?;
        let thin: Option<usize> = sizes.into_iter().sum();
        if thin.is_some_and(|thin| thin < visible * hidden * size_of::<f32>()) {
            self.gather_factors(ops, team)?;
        } else {
            let term = self.through_batch.take().map(|(right, scale)| Term {
                left: self.rows.clone(),
                right,
                scale,
            });
            self.rest.weight.terms.extend(term);
            self.rest.weight = Gradient::dense(ops.densify(&self.rest.weight, weight));
        }
        let gradients = self.rest.as_mut().all();
        let dense = gradients.filter_map(|gradient| gradient.dense.as_mut());
        sum_over(team, ops, dense.chain(self.hidden_mean).collect())
    }

    /// `None` on an idle rank, whose terms lack the scale of the others'.
    fn thin_bytes(&mut self, ops: &P) -> Option<usize> {
        let size = |(factor, scale): (&mut P::Matrix, f32)| {
            (scale != 0.0).then(|| packed_bytes(&ops.on_host(factor)))
        };
        self.factors().map(size).sum()
    }

    fn gather_factors(&mut self, ops: &P, team: &Team) -> Result<()> {
        for (factor, _) in self.factors() {
            let own = ops.on_host(factor);
            *factor = ops.load_batch(gather_rows(team, Some(&own), own.dims()[1], ops.device())?);
        }
        Ok(())
    }

    /// Those that differ between the ranks, each with its term's scale.
    fn factors(&mut self) -> impl Iterator<Item = (&mut P::Matrix, f32)> {
        let terms = self.rest.weight.terms.iter_mut();
        let through_batch = self.through_batch.iter_mut();
        terms
            .flat_map(|Term { left, right, scale }| [(left, *scale), (right, *scale)])
            .chain(through_batch.map(|(right, scale)| (right, *scale)))
    }
}
