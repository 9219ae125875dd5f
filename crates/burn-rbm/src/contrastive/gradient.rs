//! A batch's gradient, as the stages of a step build it up.
//!
//! The weights' part stays a sum of thin terms. All those whose left factor is the batch `X` are
//! merged into one, so that `Xᵀ` multiplies only once.

use std::mem;

use burn::Tensor;
use burn_rbm_kernels::Thinning;

use super::masks::WeightMask;
use super::pooling::Parts;
use super::sampler::Phase;
use super::{ChainSum, Offsets, VarianceMode};
use crate::labels::LabelGroup;
use crate::layer::Statistics;
use crate::machine::{Machine, Parameters};
use crate::primitives::{Gradient, Primitives, Term};
use crate::regularizer::{PenaltyGradients, Regularizer};
use crate::team::Share;
use crate::{Result, Side, Team, Units};

pub(crate) type Gradients<P> = Parameters<Gradient<<P as Primitives>::Matrix>>;

pub(super) struct BatchGradient<'a, P: Primitives> {
    /// The whole model, without any mask.
    machine: &'a Machine<P>,
    batch: P::Matrix,
    /// The rows that this rank finds the likelihood's gradient for, and their place in the batch.
    own: P::Matrix,
    share: Share,
    variance: VarianceMode,
    /// `XW`, once it is found.
    projection: Option<P::Matrix>,
    /// The right factor and the scale of the weights' term whose left factor is the batch.
    through_batch: Option<(P::Matrix, f32)>,
    rest: Gradients<P>,
    /// The mean of the data's hidden means, once the ranks have pooled it.
    hidden_mean: Option<P::Matrix>,
}

impl<'a, P: Primitives> BatchGradient<'a, P> {
    pub(super) fn new(
        machine: &'a Machine<P>,
        batch: P::Matrix,
        variance: VarianceMode,
        team: &Team,
    ) -> Self {
        let share = Share::new(team, machine.ops.dims(&batch)[0]);
        Self {
            machine,
            own: share.cut(&machine.ops, &batch),
            share,
            hidden_mean: None,
            batch,
            variance,
            projection: None,
            through_batch: None,
            rest: Parameters::from_fn(Gradient::zero),
        }
    }

    /// This rank's rows of the batch, and their place in it.
    pub(super) fn own(&self) -> (&P::Matrix, &Share) {
        (&self.own, &self.share)
    }

    /// `XW`.
    pub(super) fn projection(&mut self) -> P::Matrix {
        let up = || self.machine.up(&self.batch);
        self.projection.get_or_insert_with(up).clone()
    }

    /// The gradient of `−ln p(y | x)`, which is exact.
    pub(super) fn add_discrimination(
        &mut self,
        thinned: &Machine<P>,
        labels: &LabelGroup<P::Matrix>,
        dropped: Option<Thinning>,
    ) {
        let learned = thinned
            .visible
            .scaling()
            .filter(|_| self.variance == VarianceMode::Learned);
        let dropped = dropped.map(|mask| mask.starting_at(self.share.rows().start));
        let scale = self.share.of_mean(1.0);
        self.add(labels.gradient(thinned, &self.own, scale, dropped, learned));
    }

    /// `weight` times the gradient of `−ln p(x)`: the mean of each statistic over the model's
    /// samples, less that over the data. For the weights that is `VᵀH′/K − XᵀH/N`.
    pub(super) fn add_contrast(
        &mut self,
        thinned: &Machine<P>,
        data: Phase<P::Matrix>,
        model: Phase<P::Matrix>,
        weight: f32,
        chain_sum: ChainSum,
    ) {
        let ops = &thinned.ops;
        let positive = data.share.of_mean(-weight);
        let negative = match chain_sum {
            ChainSum::OverChains => model.share.of_mean(weight),
            ChainSum::OverBatchRows => -positive,
        };
        let contrast = |of_data: &_, of_model: &_| {
            Gradient::dense(ops.column_sums(&[(of_data, positive), (of_model, negative)]))
        };
        let phases = [(&data, positive), (&model, negative)];
        self.add(Parameters {
            visible_bias: contrast(&data.visible, &model.visible),
            hidden_bias: contrast(&data.hidden, &model.hidden),
            visible_shape: self.shape_gradient(thinned, Side::Visible, phases),
            hidden_shape: self.shape_gradient(thinned, Side::Hidden, phases),
            weight: Gradient::low_rank(vec![Term {
                left: model.visible,
                right: model.hidden,
                scale: negative,
            }]),
        });
        self.projection = data.projection;
        self.through_batch = Some((data.hidden, positive));
    }

    /// Makes the likelihood's gradient that of the whole team.
    pub(super) fn pool(&mut self) -> Result<()> {
        let team = &self.share.team;
        if team.is_alone() {
            return Ok(());
        }
        let ops = &self.machine.ops;
        let mean = |(hidden, _): &_| ops.column_sums(&[(hidden, self.share.of_mean(1.0))]);
        self.hidden_mean = self.through_batch.as_ref().map(mean);
        // It was that of this rank's rows.
        self.projection = None;
        let parts = Parts {
            rows: &self.own,
            through_batch: &mut self.through_batch,
            rest: &mut self.rest,
            hidden_mean: self.hidden_mean.as_mut(),
        };
        parts.pool(self.machine, team)
    }

    /// Moves the `offsets` on by this batch, and centers the likelihood's gradient by them.
    pub(super) fn center(&mut self, offsets: &mut Offsets<P::Matrix>) {
        let machine = self.machine;
        let hidden = match (&self.hidden_mean, &self.through_batch) {
            (Some(hidden), _) | (_, Some((hidden, _))) => hidden,
            _ => &machine.hidden_means(&self.batch),
        };
        offsets.observe(&machine.ops, &self.batch, hidden);
        let shift = offsets.shift(machine, &self.rest.visible_bias, &self.rest.hidden_bias);
        self.rest.weight.terms.push(shift);
    }

    /// Takes the likelihood's gradient, centered or not, from the thinned weights to the whole ones.
    pub(super) fn drop_connections(&mut self, mask: WeightMask) {
        let Machine { ops, weight, .. } = self.machine;
        let term = self.take_batch_term();
        self.rest.weight.terms.extend(term);
        let dense = ops.densify(&self.rest.weight, weight);
        self.rest.weight = Gradient::dense(ops.thin(&dense, mask.for_gradient()));
        // It was that of the thinned weights.
        self.projection = None;
    }

    pub(super) fn add_penalties(
        &mut self,
        regularizers: &mut [Box<dyn Regularizer>],
        offsets: Option<&Offsets<P::Matrix>>,
    ) {
        if regularizers.is_empty() {
            return;
        }
        let machine = self.machine;
        let projection = self.projection.clone();
        let penalties = PenaltyGradients::new(regularizers, machine, &self.batch, projection);
        if let Some(mut right) = penalties.projection {
            if let Some((hidden, scale)) = &self.through_batch {
                right = machine.ops.add_scaled(right, hidden, *scale);
            }
            self.through_batch = Some((right, 1.0));
        }
        if let Some(offsets) = offsets.filter(|_| penalties.hidden_bias.dense.is_some()) {
            let shift = offsets.shift(machine, &Gradient::zero(), &penalties.hidden_bias);
            self.rest.weight.terms.push(shift);
        }
        self.add(Parameters {
            weight: penalties.weight,
            hidden_bias: penalties.hidden_bias,
            ..Parameters::from_fn(Gradient::zero)
        });
    }

    /// Multiplies the gradients of each visible unit's weights and bias by its factor.
    ///
    /// The loss curves as the factor's inverse along them, so that otherwise one unit would
    /// decide the learning rate for all. The points at which training comes to rest stay the same.
    pub(super) fn precondition(&mut self, factors: Option<Tensor<2>>) {
        let machine = self.machine;
        let Some(factors) = factors else {
            return;
        };
        let ops = &machine.ops;
        let factors = &ops.load(factors);
        self.settle_batch_term();
        let weight = &mut self.rest.weight;
        let mut terms = mem::take(&mut weight.terms);
        for term in &mut terms {
            term.left = ops.multiply(&term.left, factors);
        }
        if weight.dense.is_some() || weight.decay != 0.0 {
            let by_unit = ops.transposed(&ops.densify(weight, &machine.weight));
            *weight = Gradient::dense(ops.transposed(&ops.multiply(&by_unit, factors)));
        }
        weight.terms = terms;
        let bias = ops.densify(&self.rest.visible_bias, &machine.visible.bias);
        self.rest.visible_bias = Gradient::dense(ops.multiply(&bias, factors));
    }

    pub(super) fn finish(mut self, offsets: Option<&Offsets<P::Matrix>>) -> Gradients<P> {
        self.settle_batch_term();
        match offsets {
            Some(offsets) => offsets.center_biases(self.machine, self.rest),
            None => self.rest,
        }
    }

    fn add(&mut self, more: Gradients<P>) {
        let sum = mem::replace(&mut self.rest, Parameters::from_fn(Gradient::zero));
        self.rest = sum.merge(more, |sum, more| sum.plus(&self.machine.ops, more));
    }

    fn take_batch_term(&mut self) -> Option<Term<P::Matrix>> {
        let (right, scale) = self.through_batch.take()?;
        let left = self.batch.clone();
        Some(Term { left, right, scale })
    }

    fn settle_batch_term(&mut self) {
        if let Some(term) = self.take_batch_term() {
            self.rest.weight.terms.insert(0, term);
        }
    }

    /// `None` if the layer has no shape to learn.
    fn shape_gradient(
        &self,
        machine: &Machine<P>,
        side: Side,
        phases: [(&Phase<P::Matrix>, f32); 2],
    ) -> Option<Gradient<P::Matrix>> {
        let layer = match side {
            Side::Visible => &machine.visible,
            Side::Hidden => &machine.hidden,
        };
        let is_fixed = layer.scaling().is_some() && self.variance == VarianceMode::Fixed;
        // The only parameter of such hidden units is their scale.
        let is_scale = [Units::Gaussian, Units::Relu].map(|units| layer.layout().has(units));
        let is_scale = side == Side::Hidden && is_scale.contains(&true);
        if layer.shape.is_none() || is_fixed || is_scale {
            return None;
        }
        let statistics = phases.map(|(phase, weight)| {
            let (states, inputs) = match side {
                Side::Visible => (&phase.visible, machine.down(&phase.hidden)),
                Side::Hidden => {
                    let known = phase.projection.clone();
                    let inputs = known.unwrap_or_else(|| machine.up(&phase.visible));
                    (&phase.hidden, inputs)
                }
            };
            Statistics {
                states,
                inputs,
                weight,
            }
        });
        layer.shape_gradient(side, &statistics).map(Gradient::dense)
    }
}

/// Each gradient as one tensor.
pub(crate) fn densified<P: Primitives>(
    gradients: &Gradients<P>,
    machine: &Machine<P>,
) -> Parameters<Tensor<2>> {
    let ops = &machine.ops;
    let pairs = gradients.as_ref().zip(machine.parameters());
    pairs.map(|(gradient, parameter)| ops.unload(&ops.densify(gradient, parameter)))
}
