//! One run, from the first step to the last.

use burn::Tensor;
use burn::module::Module;

use super::average::Average;
use super::divergence::ErrorLimit;
use super::gaps::GapFiller;
use super::monitor::Monitor;
use super::update::Update;
use super::variance::VarianceLimits;
use super::{Clock, Course, Epoch, Identity, InputMode, Trainer, has_diverged};
use crate::classifier::LabelGroup;
use crate::contrastive::{Offsets, Task};
use crate::model::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::regularizer::penalty_values;
use crate::sampling::Ensemble;
use crate::{BaseRates, Examples, Generator, Objective, Rbm, Result, State, VarianceMode};

pub(super) struct Data<'d> {
    /// Of the steps' noise.
    pub(super) seed: u64,
    /// What the steps are taken on.
    pub(super) train: &'d dyn Examples,
    /// The same without gaps, for the figures.
    pub(super) watched: &'d dyn Examples,
    pub(super) validation: Option<&'d dyn Examples>,
    /// The training data's, for gaps or tempering.
    pub(super) base_rates: Option<BaseRates>,
}

pub(super) struct Run<'a, 'd, P: Primitives> {
    trainer: Trainer<'a>,
    monitor: Monitor<'d, P::Matrix>,
    /// The module that the machine's values go back into.
    rbm: Rbm,
    machine: Machine<P>,
    update: Update<P::Matrix>,
    variance_limits: Option<VarianceLimits>,
    task: Task<P::Matrix>,
    binarizer: Generator,
    gap_filler: Option<GapFiller>,
    average: Average<P::Matrix>,
    error_limit: Option<ErrorLimit>,
}

impl<'a, 'd, P: Primitives> Run<'a, 'd, P> {
    pub(super) fn new(
        mut trainer: Trainer<'a>,
        ops: P,
        rbm: Rbm,
        Data {
            seed,
            train: data,
            watched,
            validation,
            base_rates,
        }: Data<'d>,
        classes: Option<(usize, Objective)>,
    ) -> Result<Self> {
        let config = &trainer.config;
        let rbm = rbm.with_keep_rate(1.0 - config.dropout)?;
        let labels = classes.map(|(classes, objective)| {
            (
                LabelGroup::new(&ops, rbm.dims()[0] - classes, classes),
                objective,
            )
        });
        let machine = rbm.machine(ops);
        let steps_an_epoch = data.dims()[0].div_ceil(config.batch_size) as u64;
        let group = labels.as_ref().map(|(labels, _)| labels);
        let monitor = Monitor::new(config, &rbm, group, watched, validation)?;
        let reconstructs = matches!(classes, None | Some((_, Objective::Generative)));
        Ok(Self {
            error_limit: ErrorLimit::new(&machine, &monitor.sample).filter(|_| reconstructs),
            monitor,
            update: match trainer.optimizer.take() {
                Some(optimizer) => Update::Burn {
                    optimizer,
                    // burn's optimizers take only modules on an autodiff device.
                    module: Box::new(rbm.clone().train()),
                },
                None => Update::sgd(&machine, &rbm, config.momentum),
            },
            variance_limits: match config.variance {
                VarianceMode::Learned => VarianceLimits::new(&rbm, data, config.min_variance)?,
                VarianceMode::Fixed => None,
            },
            gap_filler: (base_rates.as_ref().filter(|_| data.has_gaps()))
                .map(|rates| GapFiller::new(rates, data, steps_an_epoch, seed)),
            average: Average::new(
                config.averaging,
                steps_an_epoch.saturating_mul(config.epochs as u64),
            ),
            task: Task {
                chains: None,
                base_rates,
                offsets: config.centered.then(|| Offsets::new(&machine)),
                labels,
            },
            binarizer: Generator::stream(seed, Stream::Inputs),
            trainer,
            rbm,
            machine,
        })
    }
}

impl<P: Primitives> Course for Run<'_, '_, P> {
    type Model = Rbm;

    fn identity(&self) -> Identity {
        let names = self
            .trainer
            .estimator
            .regularizers
            .iter()
            .map(|each| each.name());
        Identity::of(&self.trainer.config)
            .with("shape", self.rbm.dims())
            .with("visible", self.rbm.visible_layer())
            .with("regularizers", Vec::from_iter(names))
            .with(
                "objective",
                self.task.labels.as_ref().map(|(_, objective)| objective),
            )
    }

    fn step(&mut self, batch: Tensor<2>, rows: &[usize], clock: &mut Clock) {
        let ops = &self.machine.ops;
        let mut batch = match &mut self.gap_filler {
            Some(filler) => filler.load(&self.machine, batch, rows, clock.steps()),
            None => self.machine.load_rows(batch),
        };
        if self.trainer.config.inputs == InputMode::Sampled {
            batch = (self.machine.layer).draw_discrete(ops, batch, self.binarizer.noise());
        }
        let gradients = self
            .trainer
            .estimator
            .gradients(&self.machine, batch, &mut self.task);
        let rates = match &mut self.trainer.scheduler {
            Some(scheduler) => scheduler.step(),
            None => clock.rate().into(),
        };
        clock.tick(rates.base());
        let max_norm = self.trainer.config.max_norm.map(|limit| limit as f32);
        self.update.apply(
            &mut self.machine,
            gradients,
            rates,
            max_norm,
            self.variance_limits.as_mut(),
        );
        self.average.observe(&self.machine, clock.steps());
    }

    fn model(&self) -> Option<Rbm> {
        let parameters = self.average.mean().unwrap_or(&self.machine.parameters);
        let parameters = (parameters.as_ref()).map(|matrix| self.machine.ops.unload(matrix));
        let is_sane = !has_diverged(parameters.as_ref().all());
        is_sane.then(|| self.rbm.clone().with_tensors(parameters))
    }

    fn is_sound(&self, rbm: &Rbm) -> bool {
        let allows = |limit: &ErrorLimit| {
            limit.allows(&rbm.machine(self.machine.ops.clone()), &self.monitor.sample)
        };
        self.error_limit.as_ref().is_none_or(allows)
    }

    fn measure(&self, epoch: Epoch, rbm: &Rbm) -> Result<Epoch> {
        let Self {
            trainer,
            machine,
            monitor,
            ..
        } = self;
        let averaged = (self.average.mean()).map(|_| rbm.machine(machine.ops.clone()));
        let machine = averaged.as_ref().unwrap_or(machine);
        let (train, validation) = monitor.figures(machine)?;
        let structure =
            (trainer.groups.as_ref()).map(|groups| monitor.structure(rbm.clone(), groups));
        let (evaluation, topography) = structure.transpose()?.unzip();
        Ok(Epoch {
            penalties: penalty_values(
                &trainer.estimator.regularizers,
                machine,
                &machine.load_rows(monitor.sample.clone()),
            ),
            evaluation,
            topography,
            swap_rates: (self.task.chains.as_ref().map(Ensemble::swap_rates)).unwrap_or_default(),
            train,
            validation,
            ..epoch
        })
    }

    fn save(&self, kept: &Rbm, state: &mut State) {
        let ops = &self.machine.ops;
        state.put_part("model", |state| self.machine.parameters.save(ops, state));
        state.put_part("kept", |state| {
            (kept.plain_tensors().named().all())
                .for_each(|(name, tensor)| state.put_tensor(name, tensor));
        });
        state.put_part("velocity", |state| self.update.save(ops, state));
        state.put_part("average", |state| self.average.save(ops, state));
        state.put_part("gaps", |state| {
            self.gap_filler.iter().for_each(|filler| filler.save(state))
        });
        self.variance_limits
            .iter()
            .for_each(|limits| limits.save(state));
        self.binarizer.save("generator.inputs", state);
        self.trainer.estimator.save(ops, &self.task, state);
    }

    fn restore(&mut self, state: &State, steps: u64) -> Result<Rbm> {
        let ops = &self.machine.ops.clone();
        let rbm = |part| -> Result<Rbm> {
            let (state, own) = (state.part(part), self.rbm.plain_tensors().named());
            let tensors =
                own.try_map(|(name, like)| state.shaped(name, like.dims(), ops.device()))?;
            Ok(self.rbm.clone().with_tensors(tensors))
        };
        let kept = rbm("kept")?;
        self.machine = rbm("model")?.machine(ops.clone());
        self.update.restore(ops, &state.part("velocity"))?;
        self.average
            .restore(&self.machine, &state.part("average"), steps)?;
        if let Some(filler) = &mut self.gap_filler {
            filler.restore(&state.part("gaps"))?;
        }
        if let Some(limits) = &mut self.variance_limits {
            limits.restore(&self.machine, state)?;
        }
        if let Some(scheduler) = &mut self.trainer.scheduler {
            (0..steps).for_each(|_| drop(scheduler.step()));
        }
        self.binarizer.restore("generator.inputs", state)?;
        (self.trainer.estimator).restore(&self.machine, &mut self.task, state)?;
        Ok(kept)
    }
}
