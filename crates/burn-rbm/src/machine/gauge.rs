//! The freedom in a one-hot group's weights.
//!
//! Exactly one unit of a group is on. So a number can be added to all the group's weights to one hidden
//! unit, and taken from that unit's bias, without changing the model.

use serde::{Deserialize, Serialize};

use super::{Machine, Rbm};
use crate::primitives::{Gradient, Primitives, Term, with_primitives};
use crate::tensors::tensor;

/// Which of the equivalent weights of a categorical group training keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Gauge {
    /// Whichever the steps lead to.
    Free,
    /// Those that sum to zero over the group's levels, for each hidden unit. A weight's sign then
    /// says whether the unit favours the level.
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
        let members = groups
            .iter()
            .flat_map(|group| (0..visible).map(|unit| f32::from(group.contains(&unit))));
        let shares = groups
            .iter()
            .flat_map(|group| vec![(group.len() as f32).recip(); hidden]);
        let ops = &machine.ops;
        let load = |values, width| ops.load(tensor(values, [groups.len(), width], ops.device()));
        Some(Self {
            members: load(members.collect(), visible),
            shares: load(shares.collect(), hidden),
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
