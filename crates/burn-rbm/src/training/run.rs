//! One run, from the first step to the last.

use std::ops::ControlFlow;
use std::time::Instant;

use burn::Tensor;
use burn::lr_scheduler::module_lr_scheduler::ModuleLearningRate;
use burn::module::Module;

use super::update::Update;
use super::{Epoch, Inputs, Progress, Stop, Trained, Trainer, monitor};
use crate::examples::fetch;
use crate::model::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::regularizer::penalty_values;
use crate::{Error, Examples, Generator, Rbm, Result};

pub(super) struct Run<'a, 'd, P: Primitives> {
    trainer: Trainer<'a>,
    data: &'d dyn Examples,
    sample: Tensor<2>,
    machine: Machine<P>,
    update: Update<P::Matrix>,
    chains: Option<P::Matrix>,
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
    ) -> Result<Self> {
        let config = &trainer.config;
        let machine = rbm.machine(ops);
        let batches = data.dims()[0].div_ceil(config.batch_size) as u64;
        Ok(Self {
            sample: monitor::sample(&machine, data, config.seed)?,
            update: match trainer.optimizer.take() {
                Some(optimizer) => Update::Burn {
                    optimizer,
                    // burn's optimizers take only modules on an autodiff device.
                    module: Box::new(rbm.clone().train()),
                },
                None => Update::sgd(&machine, &rbm, config.momentum),
            },
            chains: None,
            shuffler: Generator::stream(config.seed, Stream::Shuffle),
            binarizer: Generator::stream(config.seed, Stream::Inputs),
            steps: 0,
            total_steps: batches.saturating_mul(config.epochs as u64),
            last_rate: config.learning_rate,
            started: Instant::now(),
            kept: Trained {
                model: rbm,
                model_epoch: 0,
                history: Vec::new(),
                stop: Stop::Finished,
            },
            trainer,
            data,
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
            if stopping.is_none() || best.is_none() || epoch.validation < best {
                best = epoch.validation;
                self.kept.model = self.kept.model.with_tensors(parameters);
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
        let order = self.shuffler.permutation(self.data.dims()[0]);
        for rows in order.chunks(self.trainer.config.batch_size) {
            self.step(rows)?;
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

    fn step(&mut self, rows: &[usize]) -> Result<()> {
        let ops = &self.machine.ops;
        let mut batch = ops.load(fetch(self.data, rows, ops.device())?);
        if self.trainer.config.inputs == Inputs::Sampled {
            batch = ops.bernoulli(&batch, self.binarizer.noise());
        }
        let gradients = self
            .trainer
            .estimator
            .gradients(&self.machine, batch, &mut self.chains);
        let rates = self.next_rates();
        self.last_rate = rates.base();
        self.update.apply(&mut self.machine, gradients, rates);
        self.steps += 1;
        Ok(())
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
            sample,
            ..
        } = self;
        let measure = |data| trainer.config.measure.mean(machine, data);
        Ok(Epoch {
            number,
            steps: self.steps,
            learning_rate: self.last_rate,
            train: measure(sample)?,
            validation: trainer.validation.map(measure).transpose()?,
            penalties: penalty_values(
                &trainer.estimator.regularizers,
                machine,
                &machine.ops.load(sample.clone()),
            ),
            elapsed: self.started.elapsed(),
        })
    }
}
