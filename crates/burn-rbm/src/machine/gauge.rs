//! The freedom in a one-hot group's weights.
//!
//! Exactly one unit of a group is on. So a number can be added to all the group's weights to one hidden
//! unit, and taken from that unit's bias, without changing the model.

use serde::{Deserialize, Serialize};

use super::{Machine, Rbm};
use crate::batch::{Bits, Rows};
use crate::primitives::{Gradient, Primitives, Term, with_primitives};
use crate::tensors::tensor;

const WORD: usize = u64::BITS as usize;

/// Which of the equivalent weights of a categorical group training keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Gauge {
    /// Whichever the steps lead to.
    Free,
    /// Those that sum to zero over the group's levels, for each hidden unit. A weight's sign then
    /// says whether the unit favours the level. For a [`ConvRbm`](crate::ConvRbm) it is a constraint:
    /// each filter sums to zero.
    ZeroSum,
}

/// A machine's one-hot groups, as a matrix with a row for each.
pub(crate) struct ZeroSum<M> {
    /// 1 for the group's own units.
    members: M,
    /// `[groups, hidden]`: 1 over the group's size.
    shares: M,
}

impl<M: Clone> ZeroSum<M> {
    /// `None` if there are no groups.
    pub(crate) fn of<P: Primitives<Matrix = M>>(machine: &Machine<P>) -> Option<Self> {
        let groups = machine.visible.layout().groups();
        if groups.is_empty() {
            return None;
        }
        let [visible, hidden] = machine.dims();
        // As floats, these would take gigabytes for a few thousand sites.
        let stride = visible.div_ceil(WORD);
        let mut words = vec![0; groups.len() * stride];
        for (row, group) in words.chunks_mut(stride).zip(groups) {
            group
                .clone()
                .for_each(|unit| row[unit / WORD] |= 1 << (unit % WORD));
        }
        let members = Bits::new(words, [groups.len(), visible]).ok()?;
        let shares = groups
            .iter()
            .flat_map(|group| vec![(group.len() as f32).recip(); hidden]);
        let ops = &machine.ops;
        Some(Self {
            members: ops.load_batch(Rows::Bits(members)),
            shares: ops.load(tensor(
                shares.collect(),
                [groups.len(), hidden],
                ops.device(),
            )),
        })
    }

    /// Takes each group's mean from its weights, and gives that change. The biases stay as they are.
    pub(crate) fn project<P: Primitives<Matrix = M>>(&self, machine: &mut Machine<P>) -> Term<M> {
        let ops = &machine.ops;
        let means = ops.multiply(&machine.up(&self.members), &self.shares);
        let change = || Term {
            left: self.members.clone(),
            right: means.clone(),
            scale: -1.0,
        };
        let step = Gradient::low_rank(vec![change()]);
        ops.descend(&mut machine.weight, &step, None, -1.0);
        change()
    }
}

impl Rbm {
    /// The same distribution, with each categorical group's weights summing to zero for each hidden unit.
    ///
    /// A [`Trainer`](crate::Trainer) keeps them so with [`Gauge::ZeroSum`].
    #[must_use]
    pub fn with_zero_sums(self) -> Self {
        if self.visible_layer().groups().is_empty() {
            return self;
        }
        let tensors = with_primitives!(&self.device().without_autodiff(), |ops| {
            let mut machine = self.machine(ops.clone());
            if let Some(zero_sum) = ZeroSum::of(&machine) {
                let means = zero_sum.project(&mut machine).right;
                let shift = ops.column_sums(&[(&means, 1.0)]);
                machine.hidden.bias = ops.add_scaled(shift, &machine.hidden.bias, 1.0);
            }
            machine.tensors()
        });
        self.with_tensors(tensors)
    }
}
