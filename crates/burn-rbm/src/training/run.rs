//! One run, from the first step to the last.

use std::ops::ControlFlow;
use std::time::Instant;

use burn::Tensor;
use burn::lr_scheduler::module_lr_scheduler::ModuleLearningRate;
use burn::module::Module;

use super::feed::{Feed, Limits};
use super::monitor::Monitor;
use super::update::Update;
use super::variance::VarianceLimits;
use super::{Epoch, Inputs, Progress, Stop, Trained, Trainer, monitor};
use crate::classifier::LabelGroup;
use crate::contrastive::{Offsets, Task};
use crate::model::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::regularizer::penalty_values;
use crate::{Error, Examples, Generator, Objective, Rbm, Result, VarianceMode};

pub(super) struct Run<'a, 'd, P: Primitives> {
    trainer: Trainer<'a>,
    feed: Feed<'d>,
    rows: usize,
    monitor: Monitor<'d, P::Matrix>,
    machine: Machine<P>,
    update: Update<P::Matrix>,
    variance_limits: Option<VarianceLimits>,
    task: Task<P::Matrix>,
    shuffler: Generator,
    binarizer: Generator,
    steps: u64,
    total_steps: u64,
    last_rate: f64,
    started: Instant,
    /// The model to return if the run ended now, and the history so far.
    kept: Trained,
}

impl<'a, 'd, P: Primitives> Run<'a, 'd, P> {
    pub(super) fn new(
        mut trainer: Trainer<'a>,
        ops: P,
        rbm: Rbm,
        data: &'d dyn Examples,
        validation: Option<&'d dyn Examples>,
        classes: Option<(usize, Objective)>,
    ) -> Result<Self> {
        let config = &trainer.config;
        let start = rbm.clone();
        let rbm = rbm.with_keep_rate(1.0 - config.dropout)?;
        let labels = classes.map(|(classes, objective)| {
            (
                LabelGroup::new(&ops, rbm.dims()[0] - classes, classes),
                objective,
            )
        });
        let machine = rbm.machine(ops);
        let batches = data.dims()[0].div_ceil(config.batch_size) as u64;
        Ok(Self {
            monitor: Monitor::new(
                config,
                &rbm,
                labels.as_ref().map(|(labels, _)| labels),
                data,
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
            task: Task {
                chains: None,
                offsets: config.centered.then(|| Offsets::new(&machine)),
                labels,
            },
            shuffler: Generator::stream(config.seed, Stream::Shuffle),
            binarizer: Generator::stream(config.seed, Stream::Inputs),
            steps: 0,
            total_steps: batches.saturating_mul(config.epochs as u64),
            last_rate: config.learning_rate,
            started: Instant::now(),
            kept: Trained {
                model: start,
                model_epoch: 0,
                history: Vec::new(),
                stop: Stop::Finished,
            },
            feed: Feed::new(data, machine.ops.device(), Limits::GPU)?,
            rows: data.dims()[0],
            trainer,
            machine,
        })
    }

    pub(super) fn finish(mut self) -> Result<Trained> {
        let (epochs, stopping) = (
            self.trainer.config.epochs,
            self.trainer.config.early_stopping,
        );
        let mut best = None;
        for number in 1..=epochs {
            let steps_flow = self.epoch()?;
            let parameters = self.machine.tensors();
            if monitor::has_diverged(&parameters) {
                let last_good = Box::new(Trained {
                    stop: Stop::Diverged,
                    ..self.kept
                });
                return Err(Error::Diverged {
                    epoch: number,
                    last_good,
                });
            }

            let epoch = self.measure(number)?;
            let measure = self.trainer.config.measure;
            let is_best = (epoch.validation.zip(best))
                .is_none_or(|(figure, best)| measure.is_better(figure, best));
            if stopping.is_none() || is_best {
                best = epoch.validation;
                self.kept.model = (self.kept.model.with_tensors(parameters))
                    .with_keep_rate(self.machine.keep_rate)?;
                self.kept.model_epoch = number;
            }
            let epoch_flow = (self.trainer.callback)(Progress::Epoch(&epoch));
            self.kept.history.push(epoch);

            if steps_flow.is_break() || epoch_flow.is_break() {
                return Ok(Trained {
                    stop: Stop::Interrupted,
                    ..self.kept
                });
            }
            if stopping.is_some_and(|stopping| stopping.gives_up(self.kept.model_epoch, number)) {
                return Ok(Trained {
                    stop: Stop::Early,
                    ..self.kept
                });
            }
        }
        Ok(self.kept)
    }

    fn epoch(&mut self) -> Result<ControlFlow<()>> {
        let order = self.shuffler.permutation(self.rows);
        for batch in self.feed.batches(&order, self.trainer.config.batch_size) {
            self.step(batch?);
            let progress = Progress::Step {
                done: self.steps,
                total: self.total_steps,
            };
            if (self.trainer.callback)(progress).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn step(&mut self, batch: Tensor<2>) {
        let ops = &self.machine.ops;
        let mut batch = self.machine.load_rows(batch);
        if self.trainer.config.inputs == Inputs::Sampled {
            batch = (self.machine.layer).draw_discrete(ops, batch, self.binarizer.noise());
        }
        let gradients = self
            .trainer
            .estimator
            .gradients(&self.machine, batch, &mut self.task);
        let rates = self.next_rates();
        self.last_rate = rates.base();
        let max_norm = self.trainer.config.max_norm.map(|limit| limit as f32);
        self.update.apply(
            &mut self.machine,
            gradients,
            rates,
            max_norm,
            self.variance_limits.as_mut(),
        );
        self.steps += 1;
    }

    fn next_rates(&mut self) -> ModuleLearningRate {
        let config = &self.trainer.config;
        let done = self.steps as f64 / self.total_steps as f64;
        match &mut self.trainer.scheduler {
            Some(scheduler) => scheduler.step(),
            None => (config.learning_rate * config.schedule.factor(done)).into(),
        }
    }

    fn measure(&self, number: usize) -> Result<Epoch> {
        let Self {
            trainer,
            machine,
            monitor,
            ..
        } = self;
        let (train, validation) = monitor.figures(machine)?;
        Ok(Epoch {
            number,
            steps: self.steps,
            learning_rate: self.last_rate,
            train,
            validation,
            penalties: penalty_values(
                &trainer.estimator.regularizers,
                machine,
                &machine.load_rows(monitor.sample.clone()),
            ),
            structure: (trainer.groups.as_ref())
                .map(|groups| {
                    let rbm = self.kept.model.clone().with_tensors(machine.tensors());
                    monitor.structure(rbm.with_keep_rate(machine.keep_rate)?, groups)
                })
                .transpose()?,
            elapsed: self.started.elapsed(),
        })
    }
}
