//! One run of fine-tuning.

use std::ops::ControlFlow;

use burn::Tensor;
use burn_rbm_kernels::Thinning;

use super::{Dense, FineTunerConfig, Net, Network, loss, trial};
use crate::examples::{fetch, sample, sample_rows};
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::training::{Clock, Course, Identity, Loss, Plan, Trial, has_diverged};
use crate::{Epoch, Examples, Generator, Labelled, Measure, Model, Progress, Result, State};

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

pub(super) struct Run<'d, P: Primitives, N> {
    config: FineTunerConfig,
    plan: Plan,
    task: Task<'d>,
    /// A fixed random sample of the training rows, and any classes of theirs.
    sample: (Tensor<2>, Vec<usize>),
    network: N,
    net: Net<P>,
    /// Of the layers that are not frozen.
    velocities: Vec<Dense<Option<P::Matrix>>>,
    dropper: Generator,
}

impl<'d, P: Primitives, N: Network> Run<'d, P, N> {
    pub(super) fn new(
        config: FineTunerConfig,
        plan: Plan,
        ops: P,
        network: N,
        task: Task<'d>,
    ) -> Result<Self> {
        let (seed, device) = (config.seed, ops.device().clone());
        let net = Net::new(ops, &network, network.plain_layers());
        let zeros = |like| (plan.momentum > 0.0).then(|| net.ops.zeros(net.ops.dims(&like)));
        let trained = net.layers[config.frozen..].iter();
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
            config,
            plan,
            task,
            network,
            net,
        })
    }

    fn masks(&mut self) -> Vec<Option<Thinning>> {
        let (config, depth) = (&self.config, self.network.encoder().depth());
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
}

impl<P: Primitives, N: Network + Clone + Into<Model>> Course for Run<'_, P, N> {
    type Model = N;

    fn identity(&self) -> Identity {
        let shapes = self
            .net
            .layers
            .iter()
            .map(|layer| self.net.ops.dims(&layer.weight));
        Identity::of(&self.config)
            .with("shape", Vec::from_iter(shapes))
            .with("activations", self.network.all_activations())
    }

    /// For a classifier, each row ends in its class, one-hot.
    fn step(&mut self, batch: Tensor<2>, _rows: &[usize], clock: &mut Clock) {
        let (masks, rate) = (self.masks(), clock.rate() as f32);
        let (net, config) = (&mut self.net, &self.config);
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
        clock.tick(rate.into());
    }

    fn model(&self) -> Option<N> {
        let (layers, mut network) = (self.net.tensors(), self.network.clone());
        let tensors = layers.iter().flat_map(|layer| [&layer.weight, &layer.bias]);
        (!has_diverged(tensors)).then(|| {
            network.store(layers);
            network
        })
    }

    fn loss(&self, network: &N) -> Result<Option<Loss>> {
        let model = network.clone().into();
        let (examples, classes) = &self.sample;
        Ok(Some(match self.task {
            Task::Classes { validation, .. } => {
                let train = Labelled { examples, classes };
                let of = |data| loss::of_classifier(&model, data);
                Loss {
                    train: of(train)?,
                    validation: validation.map(of).transpose()?,
                    is_beaten: loss::is_behind_a_linear_model(&model, train)?,
                }
            }
            Task::Inputs { validation, .. } => {
                let of = |data| loss::of_autoencoder(&model, data);
                Loss {
                    train: of(examples)?,
                    validation: validation.map(of).transpose()?,
                    is_beaten: false,
                }
            }
        }))
    }

    fn trial(
        &self,
        plan: Plan,
        callback: &mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Trial> {
        let config = (self.config.clone()).with_learning_rate(Some(plan.learning_rate));
        trial::run(config, self.network.clone(), self.task, callback)
    }

    fn measure(&self, epoch: Epoch, network: &N) -> Result<Epoch> {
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
        Ok(Epoch {
            train,
            validation: validation.transpose()?,
            ..epoch
        })
    }

    fn save(&self, kept: &N, state: &mut State) {
        let ops = &self.net.ops;
        for (index, (layer, kept)) in self.net.layers.iter().zip(kept.plain_layers()).enumerate() {
            for ((name, own), (_, kept)) in layer.as_ref().named(index).zip(kept.named(index)) {
                state.put_matrix(&format!("model.{name}"), ops, own);
                state.put_tensor(&format!("kept.{name}"), kept);
            }
        }
        for (layer, index) in self.velocities.iter().zip(self.config.frozen..) {
            for (name, velocity) in layer.as_ref().named(index) {
                (velocity.iter()).for_each(|velocity| {
                    state.put_matrix(&format!("velocity.{name}"), ops, velocity)
                });
            }
        }
        self.dropper.save("generator.masks", state);
    }

    fn restore(&mut self, state: &State, _steps: u64) -> Result<N> {
        let (ops, mut kept) = (&self.net.ops, self.network.plain_layers());
        for (index, (layer, kept)) in self.net.layers.iter_mut().zip(&mut kept).enumerate() {
            for ((name, own), (_, kept)) in
                layer.as_mut().named(index).zip(kept.as_mut().named(index))
            {
                *own = state.matrix(&format!("model.{name}"), ops, own)?;
                *kept = state.shaped(&format!("kept.{name}"), kept.dims(), ops.device())?;
            }
        }
        for (layer, index) in self.velocities.iter_mut().zip(self.config.frozen..) {
            for (name, velocity) in layer.as_mut().named(index) {
                if let Some(velocity) = velocity {
                    *velocity = state.matrix(&format!("velocity.{name}"), ops, velocity)?;
                }
            }
        }
        self.dropper.restore("generator.masks", state)?;
        let mut network = self.network.clone();
        network.store(kept);
        Ok(network)
    }
}
