//! One run of fine-tuning.

use std::iter::zip;
use std::ops::ControlFlow;

use burn_rbm_kernels::{Cut, Thinning};

use super::{FineTunerConfig, loss, trial};
use crate::batch::{Sample, epoch_rows};
use crate::network::{Dense, Net, Network};
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::state::State;
use crate::tensors::tensor;
use crate::training::{Clock, Identity, Loss, Plan, Sgd, Training, Trial, has_diverged};
use crate::{
    Batch, Epoch, Examples, Generator, Labelled, Measure, Model, Progress, Quantities, Result,
    RowWeights,
};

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
    Quantities {
        data: Quantities<'d>,
        validation: Option<Quantities<'d>>,
    },
}

impl<'d> Task<'d> {
    pub(super) fn inputs(self) -> &'d dyn Examples {
        match self {
            Self::Classes { data, .. } => data.examples,
            Self::Inputs { data, .. } => data,
            Self::Quantities { data, .. } => data.examples,
        }
    }

    pub(super) fn measure(self) -> Measure {
        match self {
            Self::Classes { .. } => Measure::ClassError,
            Self::Inputs { .. } => Measure::SquaredError,
            Self::Quantities { .. } => Measure::RSquared,
        }
    }
}

pub(super) struct Run<'d, P: Primitives, N> {
    config: FineTunerConfig,
    identity: Identity,
    clock: Clock,
    task: Task<'d>,
    /// A fixed random sample of the training rows.
    sample: Sample,
    /// Its classes or its quantities, if it has any.
    sample_classes: Vec<usize>,
    sample_targets: Vec<Vec<f64>>,
    network: N,
    net: Net<P>,
    /// Those of each layer's parameters, in a checkpoint.
    names: Vec<Dense<String>>,
    sgd: Sgd<P>,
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
        let net = Net::new(ops, &network, network.plain_layers());
        let names = Vec::from_iter((0..net.layers.len()).map(|index| Dense {
            weight: format!("layers.{index}.weight"),
            bias: format!("layers.{index}.bias"),
        }));
        let trained = zip(&names, &net.layers).skip(config.frozen);
        let trained = trained.flat_map(|(names, layer)| named(names, layer.as_ref()));
        let shapes = net.layers.iter().map(|layer| net.ops.dims(&layer.weight));
        let count = epoch_rows(task.inputs());
        let weights = task.inputs().weights().map(RowWeights::digest);
        let sample = Sample::new(task.inputs(), 1, config.seed, net.ops.device())?;
        let rows = &sample.numbers;
        Ok(Self {
            identity: Identity::of(&config)
                .with("shape", Vec::from_iter(shapes))
                .with("activations", network.all_activations())
                .with("rows", count)
                .with("the digest of the row weights", weights),
            clock: Clock::start(plan, plan.steps(count)),
            sample_classes: match task {
                Task::Classes { data, .. } => rows.iter().map(|&row| data.classes[row]).collect(),
                _ => Vec::new(),
            },
            sample_targets: match task {
                Task::Quantities { data, .. } => data.of_rows(rows),
                _ => Vec::new(),
            },
            sample,
            sgd: Sgd::new(&net.ops, plan, trained),
            dropper: Generator::stream(config.seed, Stream::Dropout),
            config,
            task,
            network,
            net,
            names,
        })
    }

    fn labelled_sample(&self) -> Labelled<'_> {
        Labelled {
            examples: &self.sample,
            classes: &self.sample_classes,
        }
    }

    fn shift(&mut self) -> Option<Cut> {
        let most = self.config.shift.filter(|&most| most > 0)?;
        let shape = self.network.encoder().windows().first()?.input();
        let uniforms = self.dropper.noise().one_a_row(2);
        let pixels =
            |axis: usize| (uniforms[axis] * (2 * most + 1) as f32) as isize - most as isize;
        Some(shape.shifted([0, 1].map(pixels)))
    }

    fn masks(&mut self) -> Vec<Option<Thinning>> {
        let config = &self.config;
        let depth = self.network.encoder().depth();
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

fn named<T>(names: &Dense<String>, layer: Dense<T>) -> impl Iterator<Item = (&str, T)> {
    zip(names.as_ref().map(String::as_str).both(), layer.both())
}

impl<P: Primitives, N: Network + Clone + Into<Model>> Training for Run<'_, P, N> {
    type Model = N;

    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn clock(&mut self) -> &mut Clock {
        &mut self.clock
    }

    fn step(&mut self, batch: Batch) -> Result<()> {
        let masks = self.masks();
        let shift = self.shift();
        let net = &mut self.net;
        let device = net.ops.device();
        let batch = batch.accepted(self.task.inputs().dims()[1], device)?;
        let inputs = (shift.iter()).fold(net.load_batch(batch.rows), |rows, cut| {
            net.ops.gather(&rows, cut)
        });
        let targets = match (batch.labels, self.task) {
            (Some(labels), _) => net.ops.load(labels.into_one_hot(net.outputs(), device)?),
            (None, Task::Quantities { data, .. }) => {
                let rows = batch.numbers.unwrap_or_default();
                let of_row =
                    |&row: &usize| data.targets.iter().map(move |target| target[row] as f32);
                let dims = [rows.len(), data.targets.len()];
                net.residuals(
                    &inputs,
                    tensor(rows.iter().flat_map(of_row).collect(), dims, device),
                )
            }
            (None, _) => inputs.clone(),
        };
        let gradients = net.gradients(inputs, &targets, &masks, self.config.frozen);

        let rate = self.clock.rate();
        let layers = zip(&self.names, &mut net.layers).skip(self.config.frozen);
        for ((names, layer), mut gradient) in zip(layers, gradients) {
            gradient.weight.decay = self.config.weight_decay as f32;
            self.sgd
                .descend(&names.weight, &mut layer.weight, &gradient.weight, rate);
            self.sgd
                .descend(&names.bias, &mut layer.bias, &gradient.bias, rate);
            self.sgd.constrain(&mut layer.weight);
        }
        self.clock.tick(rate);
        Ok(())
    }

    fn model(&self) -> Option<N> {
        let layers = self.net.tensors();
        let mut network = self.network.clone();
        let tensors = layers.iter().flat_map(|layer| [&layer.weight, &layer.bias]);
        (!has_diverged(tensors)).then(|| {
            network.store(layers);
            network
        })
    }

    fn loss(&self, network: &N) -> Result<Option<Loss>> {
        let model = network.clone().into();
        Ok(Some(match self.task {
            Task::Classes { validation, .. } => {
                let train = self.labelled_sample();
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
                    train: of(&self.sample)?,
                    validation: validation.map(of).transpose()?,
                    is_beaten: false,
                }
            }
            Task::Quantities { validation, .. } => {
                let of = |data| loss::of_regressor(&model, data);
                Loss {
                    train: of(Quantities::new(&self.sample, &self.sample_targets)?)?,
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
        let model: Model = network.clone().into();
        let (train, validation) = match self.task {
            Task::Classes { validation, .. } => {
                let error = |data: Labelled<'_>| data.error(&model.predict(data.examples)?);
                (error(self.labelled_sample())?, validation.map(error))
            }
            Task::Inputs { validation, .. } => {
                let error = |data| model.squared_error(data);
                (error(&self.sample)?, validation.map(error))
            }
            Task::Quantities { validation, .. } => {
                let figure = |data: Quantities<'_>| -> Result<f64> {
                    let errors = data.errors(&model.predict_quantities(data.examples)?)?;
                    Ok(errors.iter().map(|error| error.r_squared).sum::<f64>()
                        / errors.len() as f64)
                };
                (
                    figure(Quantities::new(&self.sample, &self.sample_targets)?)?,
                    validation.map(figure),
                )
            }
        };
        Ok(Epoch {
            train,
            validation: validation.transpose()?,
            ..epoch
        })
    }

    fn save(&self, kept: &N, state: &mut State) -> Result<()> {
        for (names, layer) in zip(&self.names, &self.net.layers) {
            for (name, matrix) in named(names, layer.as_ref()) {
                state.put_matrix(&format!("model.{name}"), &self.net.ops, matrix);
            }
        }
        for (names, layer) in zip(&self.names, kept.plain_layers()) {
            for (name, tensor) in named(names, layer) {
                state.put_tensor(&format!("kept.{name}"), tensor);
            }
        }
        self.sgd.save(state);
        state.put_generator("generator.masks", &self.dropper);
        Ok(())
    }

    fn restore(&mut self, state: &State) -> Result<N> {
        let ops = &self.net.ops;
        for (names, layer) in zip(&self.names, &mut self.net.layers) {
            for (name, matrix) in named(names, layer.as_mut()) {
                *matrix = state.matrix(&format!("model.{name}"), ops, matrix)?;
            }
        }
        let mut kept = self.network.plain_layers();
        for (names, layer) in zip(&self.names, &mut kept) {
            for (name, tensor) in named(names, layer.as_mut()) {
                *tensor = state.shaped(&format!("kept.{name}"), tensor.dims(), ops.device())?;
            }
        }
        self.sgd.restore(state)?;
        state.restore_generator("generator.masks", &mut self.dropper)?;
        let mut network = self.network.clone();
        network.store(kept);
        Ok(network)
    }
}
