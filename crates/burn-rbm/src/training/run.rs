//! One run, from the first step to the last.

use std::ops::ControlFlow;

use burn::Tensor;
use burn::module::Module;

use super::average::Average;
use super::gaps::GapFiller;
use super::monitor::Monitor;
use super::update::Update;
use super::variance::VarianceLimits;
use super::{Clock, Course, Epoch, Feed, Inputs, Progress, Trainer, has_diverged};
use crate::classifier::LabelGroup;
use crate::contrastive::{Offsets, Task};
use crate::model::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::regularizer::penalty_values;
use crate::sampling::Ensemble;
use crate::{BaseRates, Examples, Generator, Objective, Rbm, Result, VarianceMode};

pub(super) struct Data<'d> {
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
    feed: Feed<'d>,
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
    clock: Clock,
}

impl<'a, 'd, P: Primitives> Run<'a, 'd, P> {
    pub(super) fn new(
        mut trainer: Trainer<'a>,
        ops: P,
        rbm: Rbm,
        Data {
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
        let feed = Feed::new(data, machine.ops.device(), config.seed)?;
        let clock = Clock::start(config.plan(), feed.steps(config.batch_size));
        Ok(Self {
            monitor: Monitor::new(
                config,
                &rbm,
                labels.as_ref().map(|(labels, _)| labels),
                watched,
                validation,
            )?,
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
                .map(|rates| GapFiller::new(rates, config.seed)),
            average: Average::new(config.averaging, clock.steps()[1]),
            task: Task {
                chains: None,
                base_rates,
                offsets: config.centered.then(|| Offsets::new(&machine)),
                labels,
            },
            binarizer: Generator::stream(config.seed, Stream::Inputs),
            clock,
            feed,
            trainer,
            rbm,
            machine,
        })
    }

    fn step(&mut self, batch: Tensor<2>, rows: &[usize]) {
        let ops = &self.machine.ops;
        let mut batch = match &mut self.gap_filler {
            Some(filler) => filler.load(&self.machine, batch, rows),
            None => self.machine.load_rows(batch),
        };
        if self.trainer.config.inputs == Inputs::Sampled {
            batch = (self.machine.layer).draw_discrete(ops, batch, self.binarizer.noise());
        }
        let gradients = self
            .trainer
            .estimator
            .gradients(&self.machine, batch, &mut self.task);
        let rates = match &mut self.trainer.scheduler {
            Some(scheduler) => scheduler.step(),
            None => self.clock.rate().into(),
        };
        self.clock.tick(rates.base());
        let max_norm = self.trainer.config.max_norm.map(|limit| limit as f32);
        self.update.apply(
            &mut self.machine,
            gradients,
            rates,
            max_norm,
            self.variance_limits.as_mut(),
        );
        self.average.observe(&self.machine, self.clock.steps()[0]);
    }
}

impl<P: Primitives> Course for Run<'_, '_, P> {
    type Model = Rbm;

    fn epoch(&mut self) -> Result<ControlFlow<()>> {
        let size = self.trainer.config.batch_size;
        let (order, batches) = self.feed.ordered_epoch(size);
        let mut rows = order.chunks(size);
        for batch in batches {
            self.step(batch?, rows.next().unwrap_or_default());
            if self.report(self.clock.progress()).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn model(&self) -> Option<Rbm> {
        let parameters = self.average.mean().unwrap_or(&self.machine.parameters);
        let parameters = (parameters.as_ref()).map(|matrix| self.machine.ops.unload(matrix));
        let is_sane = !has_diverged(parameters.as_ref().all());
        is_sane.then(|| self.rbm.clone().with_tensors(parameters))
    }

    fn measure(&self, number: usize, rbm: &Rbm) -> Result<Epoch> {
        let Self {
            trainer,
            machine,
            monitor,
            ..
        } = self;
        let averaged = (self.average.mean()).map(|_| rbm.machine(machine.ops.clone()));
        let machine = averaged.as_ref().unwrap_or(machine);
        let (train, validation) = monitor.figures(machine)?;
        Ok(Epoch {
            penalties: penalty_values(
                &trainer.estimator.regularizers,
                machine,
                &machine.load_rows(monitor.sample.clone()),
            ),
            structure: (trainer.groups.as_ref())
                .map(|groups| monitor.structure(rbm.clone(), groups))
                .transpose()?,
            swap_rates: (self.task.chains.as_ref().map(Ensemble::swap_rates)).unwrap_or_default(),
            ..self.clock.epoch(number, train, validation)
        })
    }

    fn report(&mut self, progress: Progress<'_>) -> ControlFlow<()> {
        (self.trainer.callback)(progress)
    }
}
