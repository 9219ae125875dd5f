//! One run of fine-tuning.

use std::ops::ControlFlow;

use burn::Tensor;
use burn_rbm_kernels::Thinning;

use super::{Dense, FineTuner, Net, Network};
use crate::examples::{fetch, sample, sample_rows};
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::training::{Clock, Course, Feed, Plan, has_diverged};
use crate::{Epoch, Examples, Generator, Labelled, Measure, Model, Progress, Result};

/// What the network learns to give.
#[derive(Clone, Copy)]
pub(super) enum Task<'d> {
    Classes {
        data: Labelled<'d>,
        validation: Option<Labelled<'d>>,
    },
    Inputs {
        data: &'d dyn Examples,
        validation: Option<&'d dyn Examples>,
    },
}

impl<'d> Task<'d> {
    pub(super) fn inputs(self) -> &'d dyn Examples {
        match self {
            Self::Classes { data, .. } => data.examples,
            Self::Inputs { data, .. } => data,
        }
    }

    pub(super) fn measure(self) -> Measure {
        match self {
            Self::Classes { .. } => Measure::ClassError,
            Self::Inputs { .. } => Measure::SquaredError,
        }
    }
}

pub(super) struct Run<'a, 'd, P: Primitives, N> {
    tuner: FineTuner<'a>,
    plan: Plan,
    task: Task<'d>,
    /// For a classifier, each row ends in its class, one-hot.
    feed: Feed<'d>,
    /// A fixed random sample of the training rows, and any classes of theirs.
    sample: (Tensor<2>, Vec<usize>),
    network: N,
    net: Net<P>,
    /// Of the layers that are not frozen.
    velocities: Vec<Dense<Option<P::Matrix>>>,
    dropper: Generator,
    clock: Clock,
}

impl<'a, 'd, P: Primitives, N: Network> Run<'a, 'd, P, N> {
    pub(super) fn new(
        tuner: FineTuner<'a>,
        plan: Plan,
        ops: P,
        network: N,
        rows: &'d dyn Examples,
        task: Task<'d>,
    ) -> Result<Self> {
        let (seed, device) = (tuner.config.seed, ops.device().clone());
        let net = Net::new(ops, &network, network.plain_layers());
        let zeros = |like| (plan.momentum > 0.0).then(|| net.ops.zeros(net.ops.dims(&like)));
        let trained = net.layers[tuner.config.frozen..].iter();
        let feed = Feed::new(rows, &device, seed)?;
        Ok(Self {
            velocities: trained.map(|layer| layer.clone().map(zeros)).collect(),
            sample: match task {
                Task::Classes { data, .. } => {
                    let rows = sample_rows(data.examples, 1, seed);
                    let classes = rows.iter().map(|&row| data.classes[row]).collect();
                    (fetch(data.examples, &rows, &device)?, classes)
                }
                Task::Inputs { data, .. } => (sample(data, 1, seed, &device)?, Vec::new()),
            },
            dropper: Generator::stream(seed, Stream::Dropout),
            clock: Clock::start(plan, feed.steps(plan.batch_size)),
            feed,
            tuner,
            plan,
            task,
            network,
            net,
        })
    }

    fn masks(&mut self) -> Vec<Option<Thinning>> {
        let (config, depth) = (&self.tuner.config, self.network.encoder().depth());
        let rates = (0..self.net.layers.len()).map(|index| match self.task {
            _ if index == 0 => config.input_dropout,
            Task::Inputs { .. } if index == depth => 0.0,
            _ => config.dropout,
        });
        let mask = |rate: f64| {
            let keep = (1.0 - rate) as f32;
            (rate > 0.0).then(|| Thinning {
                keep,
                scale: keep.recip(),
                fill: 0.0,
                noise: self.dropper.noise(),
            })
        };
        rates.map(mask).collect()
    }

    fn step(&mut self, batch: Tensor<2>) {
        let (masks, rate) = (self.masks(), self.clock.rate() as f32);
        let (net, config) = (&mut self.net, &self.tuner.config);
        let (columns, width) = (self.task.inputs().dims()[1], batch.dims()[1]);
        let (inputs, targets) = match self.task {
            Task::Classes { .. } => (
                net.load_rows(batch.clone().narrow(1, 0, columns)),
                net.ops.load(batch.narrow(1, columns, width - columns)),
            ),
            Task::Inputs { .. } => {
                let inputs = net.load_rows(batch);
                (inputs.clone(), inputs)
            }
        };
        let gradients = net.gradients(inputs, &targets, &masks, config.frozen);

        let (ops, momentum) = (&net.ops, self.plan.momentum as f32);
        let layers = net.layers[config.frozen..].iter_mut();
        for ((layer, velocity), mut gradient) in layers.zip(&mut self.velocities).zip(gradients) {
            gradient.weight.decay = config.weight_decay as f32;
            for (parameter, gradient, velocity) in [
                (&mut layer.weight, &gradient.weight, &mut velocity.weight),
                (&mut layer.bias, &gradient.bias, &mut velocity.bias),
            ] {
                let momentum = velocity.as_mut().map(|velocity| (momentum, velocity));
                ops.descend(parameter, gradient, momentum, rate);
            }
            if let Some(limit) = self.plan.max_norm {
                ops.limit_norms(&mut layer.weight, limit as f32);
            }
        }
        self.clock.tick(rate.into());
    }
}

impl<P: Primitives, N: Network + Clone + Into<Model>> Course for Run<'_, '_, P, N> {
    type Model = N;

    fn epoch(&mut self) -> Result<ControlFlow<()>> {
        for batch in self.feed.epoch(self.plan.batch_size) {
            self.step(batch?);
            if self.report(self.clock.progress()).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn model(&self) -> Option<N> {
        let (layers, mut network) = (self.net.tensors(), self.network.clone());
        let tensors = layers.iter().flat_map(|layer| [&layer.weight, &layer.bias]);
        (!has_diverged(tensors)).then(|| {
            network.store(layers);
            network
        })
    }

    fn measure(&self, number: usize, network: &N) -> Result<Epoch> {
        let (model, (examples, classes)): (Model, _) = (network.clone().into(), &self.sample);
        let (train, validation) = match self.task {
            Task::Classes { validation, .. } => {
                let error = |data: Labelled<'_>| data.error(&model.predict(data.examples)?);
                (
                    error(Labelled { examples, classes })?,
                    validation.map(error),
                )
            }
            Task::Inputs { validation, .. } => {
                let error = |data| model.squared_error(data);
                (error(examples)?, validation.map(error))
            }
        };
        Ok(self.clock.epoch(number, train, validation.transpose()?))
    }

    fn report(&mut self, progress: Progress<'_>) -> ControlFlow<()> {
        (self.tuner.callback)(progress)
    }
}
