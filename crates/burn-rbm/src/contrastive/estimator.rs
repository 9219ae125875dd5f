//! The gradient of one batch.

use burn::optim::GradientsParams;
use burn_rbm_kernels::Thinning;

use super::gaussian::{preconditioned, variance_statistics};
use super::sampler::Phases;
use super::{Chains, Masker, Offsets, Sampler, VarianceMode};
use crate::classifier::LabelGroup;
use crate::model::{Machine, Parameters};
use crate::primitives::{Gradient, Primitives, Term};
use crate::random::Stream;
use crate::regularizer::{PenaltyGradients, Regularizer};
use crate::sampling::Ensemble;
use crate::{BaseRates, Generator, Objective, Rbm, Result, State};

/// Estimates the gradient of the batch mean of the negative log-likelihood, plus the penalties.
#[derive(Debug)]
pub(crate) struct Estimator {
    pub(super) chains: Chains,
    direction: Direction,
    generator: Generator,
    masker: Masker,
    pub(crate) regularizers: Vec<Box<dyn Regularizer>>,
}

/// What an [`Estimator`] gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Direction {
    Gradient,
    /// The gradient, [`preconditioned`] for Gaussian units.
    Descent,
}

/// What steps hand on to each other, in the form of their primitives.
pub(crate) struct Task<M> {
    pub(crate) chains: Option<Ensemble<M>>,
    /// For tempering, its hot end.
    pub(crate) base_rates: Option<BaseRates>,
    /// For centering.
    pub(crate) offsets: Option<Offsets<M>>,
    /// For a classifier.
    pub(crate) labels: Option<(LabelGroup<M>, Objective)>,
}

pub(super) type Gradients<P> = Parameters<Gradient<<P as Primitives>::Matrix>>;

impl Estimator {
    pub(crate) fn new(chains: Chains, direction: Direction, masker: Masker, seed: u64) -> Self {
        Self {
            chains,
            direction,
            generator: Generator::stream(seed, Stream::Gibbs),
            masker,
            regularizers: Vec::new(),
        }
    }

    /// Skips the random numbers of so many `steps`, and gives the number of temperatures if the
    /// chains persist.
    #[cfg(feature = "train")]
    pub(super) fn resume(&mut self, steps: u64) -> Option<usize> {
        self.generator.skip_steps(steps);
        self.masker.generator.skip_steps(steps);
        (self.chains.sampler != Sampler::Cd).then_some(self.chains.temperatures)
    }

    pub(crate) fn reseed(&mut self, seed: u64) {
        self.generator = Generator::stream(seed, Stream::Gibbs);
        self.masker.generator = Generator::stream(seed, Stream::Dropout);
    }

    /// Keeps what its steps have changed, here and in their `task`.
    pub(crate) fn save<P: Primitives>(&self, ops: &P, task: &Task<P::Matrix>, state: &mut State) {
        self.generator.save("generator.gibbs", state);
        self.masker.generator.save("generator.masks", state);
        state.put_part("chains", |state| {
            task.chains
                .iter()
                .for_each(|chains| chains.save(ops, state))
        });
        state.put_part("offsets", |state| {
            task.offsets
                .iter()
                .for_each(|offsets| offsets.save(ops, state))
        });
        for (index, regularizer) in self.regularizers.iter().enumerate() {
            state.put_part(&format!("regularizer.{index}"), |state| {
                regularizer.save_state(state)
            });
        }
    }

    pub(crate) fn restore<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        task: &mut Task<P::Matrix>,
        state: &State,
    ) -> Result<()> {
        let (ops, chains) = (&machine.ops, state.part("chains"));
        self.generator.restore("generator.gibbs", state)?;
        self.masker.generator.restore("generator.masks", state)?;
        task.chains = None;
        if !chains.is_empty() && self.chains.sampler != Sampler::Cd {
            task.chains = Some(Ensemble::restored(
                ops,
                machine.dims()[1],
                self.chains.temperatures,
                &chains,
            )?);
        }
        if let Some(offsets) = &mut task.offsets {
            offsets.restore(ops, &state.part("offsets"))?;
        }
        (self.regularizers.iter_mut().enumerate()).try_for_each(|(index, regularizer)| {
            regularizer.restore_state(&state.part(&format!("regularizer.{index}")), ops.device())
        })
    }

    pub(crate) fn tempers(&self) -> bool {
        self.chains.temperatures > 1
    }

    /// Refuses a model that the chains or a regularizer do not fit.
    pub(crate) fn check(&self, rbm: &Rbm) -> Result<()> {
        self.chains.check(rbm.dims(), &rbm.device())?;
        (self.regularizers.iter()).try_for_each(|each| each.check(rbm.dims()))
    }

    /// The masks apply to the likelihood. The penalties see the whole model.
    pub(crate) fn gradients<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        batch: P::Matrix,
        task: &mut Task<P::Matrix>,
    ) -> Gradients<P> {
        let (ops, masks) = (&machine.ops, self.masker.draw());
        let thinned = (masks.weights).map(|mask| {
            machine.with_weight(ops.thin(&machine.parameters.weight, mask.for_weights()))
        });
        let Likelihood {
            projection,
            mut through_batch,
            rest: mut gradients,
        } = self.likelihood(
            thinned.as_ref().unwrap_or(machine),
            &batch,
            masks.hidden,
            task,
        );
        if let Some(offsets) = &mut task.offsets {
            match &through_batch {
                Some((probs, _)) => offsets.observe(ops, &batch, probs),
                None => offsets.observe(ops, &batch, &machine.hidden_probs(&batch)),
            }
        }
        // The likelihood is centered before DropConnect's mask applies, which thins both alike.
        let shift = |biases: [&_; 2]| Some(task.offsets.as_ref()?.shift(machine, biases));
        let likelihoods = shift([&gradients.visible_bias, &gradients.hidden_bias]);
        gradients.weight.terms.extend(likelihoods);
        if let Some(mask) = masks.weights {
            let terms = through_batch.take().map(|(right, scale)| Term {
                left: batch.clone(),
                right,
                scale,
            });
            gradients.weight.terms.extend(terms);
            let dense = ops.densify(&gradients.weight, &machine.parameters.weight);
            gradients.weight = Gradient::dense(ops.thin(&dense, mask.for_gradient()));
        }
        if !self.regularizers.is_empty() {
            let projection = projection.filter(|_| thinned.is_none());
            let projection = projection.unwrap_or_else(|| machine.up(&batch));
            let penalties =
                PenaltyGradients::new(&mut self.regularizers, machine, &batch, &projection);
            // What the penalties send through `XW` shares the data's term, and so costs nothing more.
            through_batch = match (penalties.projection, through_batch) {
                (Some(gradient), Some((right, scale))) => {
                    Some((ops.add_scaled(gradient, &right, scale), 1.0))
                }
                (gradient, data) => data.or(gradient.map(|gradient| (gradient, 1.0))),
            };
            if penalties.hidden_bias.dense.is_some() {
                let none = Gradient::low_rank(Vec::new());
                (gradients.weight.terms).extend(shift([&none, &penalties.hidden_bias]));
            }
            gradients.weight = gradients.weight.plus(ops, penalties.weight);
            gradients.hidden_bias = gradients.hidden_bias.plus(ops, penalties.hidden_bias);
        }
        if let Some((right, scale)) = through_batch {
            gradients.weight.terms.insert(
                0,
                Term {
                    left: batch,
                    right,
                    scale,
                },
            );
        }
        if let Some(gaussians) = machine.layer.gaussians() {
            gradients.log_variance = gradients.log_variance.map(|gradient| {
                let slopes = ops.densify(&gradient, &machine.parameters.visible_bias);
                Gradient::dense(ops.multiply(&slopes, &ops.load(gaussians.mask.clone())))
            });
            if self.direction == Direction::Descent {
                gradients = preconditioned(machine, gaussians, gradients);
            }
        }
        match &task.offsets {
            Some(offsets) => offsets.follow_weights(machine, gradients),
            None => gradients,
        }
    }

    fn likelihood<P: Primitives>(
        &mut self,
        machine: &Machine<P>,
        batch: &P::Matrix,
        dropped: Option<Thinning>,
        task: &mut Task<P::Matrix>,
    ) -> Likelihood<P::Matrix> {
        let (ops, objective) = (
            &machine.ops,
            task.labels.as_ref().map(|(_, objective)| *objective),
        );
        let variance = self.chains.gaussians.variance;
        let mut rest = match &task.labels {
            None | Some((_, Objective::Generative)) => {
                Parameters::from_fn(|| Gradient::low_rank(Vec::new()))
            }
            Some((labels, _)) => labels.gradient(machine, batch, dropped, variance),
        };
        let weight = objective.map_or(1.0, Objective::generative_weight);
        if weight == 0.0 {
            return Likelihood {
                projection: None,
                through_batch: None,
                rest,
            };
        }

        // For the weights it is `VᵀP′/K − XᵀP/N`, from `N` rows `X` and `K` samples `V`.
        let Phases {
            projection,
            batch_probs: probs,
            samples,
            sample_probs,
        } = (self.chains).sample(machine, batch, task, dropped, &mut self.generator);
        let positive = -weight / ops.dims(batch)[0] as f32;
        let negative = weight / ops.dims(&samples)[0] as f32;
        let contrast = |data: &_, model: &_| {
            Gradient::dense(ops.column_sums(&[(data, positive), (model, negative)]))
        };
        rest.visible_bias = rest.visible_bias.plus(ops, contrast(batch, &samples));
        rest.hidden_bias = rest.hidden_bias.plus(ops, contrast(&probs, &sample_probs));
        if let (Some(gaussians), VarianceMode::Learned) = (machine.layer.gaussians(), variance) {
            let [data, model] = [(batch, &probs), (&samples, &sample_probs)]
                .map(|(rows, probs)| variance_statistics(machine, gaussians, rows, probs));
            let gradients = [contrast(&data, &model)]
                .into_iter()
                .chain(rest.log_variance);
            rest.log_variance = gradients.reduce(|sum, other| sum.plus(ops, other));
        }
        rest.weight.terms.push(Term {
            left: samples,
            right: sample_probs,
            scale: negative,
        });
        Likelihood {
            projection: Some(projection),
            through_batch: Some((probs, positive)),
            rest,
        }
    }
}

/// The likelihood's gradient.
struct Likelihood<M> {
    /// `batch · W`, if that was needed.
    projection: Option<M>,
    /// The right factor and the scale of the weights' term whose left factor is the batch.
    through_batch: Option<(M, f32)>,
    rest: Parameters<Gradient<M>>,
}

/// The gradients made dense, for one of burn's optimizers to apply to `rbm`.
pub(crate) fn into_params<P: Primitives>(
    gradients: &Parameters<Gradient<P::Matrix>>,
    machine: &Machine<P>,
    rbm: &Rbm,
) -> GradientsParams {
    let (ops, ids, dtype) = (&machine.ops, rbm.ids(), rbm.weight().dtype());
    let dense = (gradients.as_ref().zip(machine.parameters.as_ref()))
        .map(|(gradient, parameter)| ops.unload(&ops.densify(gradient, parameter)).cast(dtype));
    let mut params = GradientsParams::new();
    params.register(ids.weight, dense.weight);
    params.register::<1>(ids.visible_bias, dense.visible_bias.squeeze_dim(0));
    params.register::<1>(ids.hidden_bias, dense.hidden_bias.squeeze_dim(0));
    if let Some((id, gradient)) = ids.log_variance.zip(dense.log_variance) {
        params.register::<1>(id, gradient.squeeze_dim(0));
    }
    params
}
