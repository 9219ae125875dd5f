//! Training a convolutional RBM by contrastive divergence.

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::{
    Clock, Contrastive, Epoch, Feed, Identity, InputMode, Sgd, Trained, Trainer, TrainerConfig,
    Training, has_diverged, run_epochs,
};
use crate::batch::{Weighing, epoch_rows, sample};
use crate::convolution::{ConvMachine, Phase};
use crate::error::require;
use crate::layer::{Layer, Values};
use crate::machine::{Machine, Parameters};
use crate::primitives::{Gradient, Primitives, Term, with_primitives};
use crate::random::Stream;
use crate::regularizer::{PenaltyGradients, Regularizer, penalty_values};
use crate::state::State;
use crate::{
    Batch, ConvRbm, Error, Examples, Gauge, GaussianStep, Generator, Measure, Result, RowWeights,
    Sampler, VarianceMode, VisibleLayer,
};

/// The penalties see about so many of a batch's patches.
const PENALTY_PATCHES: usize = 512;

const NAMES: Parameters<&str> = Parameters {
    weight: "weight",
    visible_bias: "visible_bias",
    hidden_bias: "hidden_bias",
    visible_shape: None,
    hidden_shape: None,
};

impl Trainer<'_> {
    /// Trains a convolutional RBM on `data`, by CD-k and in `f32` on the model's device.
    ///
    /// A parameter's gradient is its mean over the places that share it, so a rate suits pictures of any
    /// size. Centering subtracts the channels' means alone. The penalties see a dense RBM that has the
    /// filters as its weights, on a sample of the batch's patches. With [`Gauge::ZeroSum`] each filter sums
    /// to zero, so that it learns an edge and not a picture's brightness.
    ///
    /// # Errors
    ///
    /// It takes no other sampler, no dropout or DropConnect, no learned variance, no averaging, no
    /// optimizer or scheduler of burn's, and no measure but those of the reconstruction.
    pub fn fit_conv(self, rbm: ConvRbm, data: &dyn Examples) -> Result<Trained<ConvRbm>> {
        let validation = self.validation;
        self.run_conv(rbm, data, validation)
    }

    pub(crate) fn run_conv(
        self,
        rbm: ConvRbm,
        data: &dyn Examples,
        validation: Option<&dyn Examples>,
    ) -> Result<Trained<ConvRbm>> {
        self.check_conv(&rbm)?;
        let device = rbm.device().without_autodiff();
        let plan = self.method.plan();
        plan.check_batch(data, rbm.window().widest_row(rbm.filters()), &device)?;
        for data in [data].into_iter().chain(validation) {
            rbm.check(data)?;
        }
        plan.require_validation(validation)?;
        let feed = Feed::new(data, &device, self.method.config.seed)?;
        with_primitives!(&device, |ops| {
            let run = Run::new(self.method, ops, rbm.clone(), data, validation)?;
            run_epochs(run, feed, rbm, plan, self.hooks)
        })
    }

    pub(crate) fn check_conv(&self, rbm: &ConvRbm) -> Result<()> {
        let Contrastive {
            config, estimator, ..
        } = &self.method;
        let has_burns = self.method.optimizer.is_some() || self.method.scheduler.is_some();
        let is_measured = matches!(
            config.measure,
            Measure::CrossEntropy | Measure::SquaredError
        );
        for (is_given, what) in [
            (estimator.sampler() != Sampler::Cd, "persistent chains"),
            (config.dropout > 0.0, "dropout"),
            (config.dropconnect > 0.0, "DropConnect"),
            (
                config.variance == VarianceMode::Learned,
                "a learned variance",
            ),
            (config.averaging > 0.0, "averaging"),
            (has_burns, "one of burn's optimizers or schedulers"),
            (!is_measured, "a measure other than the reconstruction's"),
        ] {
            let found = format_args!("one with {what}");
            require(
                !is_given,
                "a convolutional RBM's training",
                "by plain CD",
                found,
            )?;
        }
        let dims = [rbm.window().patch(), rbm.filters()];
        (estimator.regularizers.iter()).try_for_each(|regularizer| regularizer.check(dims))
    }
}

struct Run<'d, P: Primitives> {
    config: TrainerConfig,
    identity: Identity,
    clock: Clock,
    rbm: ConvRbm,
    machine: ConvMachine<P>,
    /// The layers of the dense RBM that the penalties see.
    patch_layers: [Layer<P>; 2],
    regularizers: Vec<Box<dyn Regularizer>>,
    sgd: Sgd<P>,
    generator: Generator,
    /// A fixed sample of the training rows.
    sample: Tensor<2>,
    validation: Option<&'d dyn Examples>,
}

impl<'d, P: Primitives> Run<'d, P> {
    fn new(
        method: Contrastive,
        ops: P,
        rbm: ConvRbm,
        data: &dyn Examples,
        validation: Option<&'d dyn Examples>,
    ) -> Result<Self> {
        let plan = method.plan();
        let config = method.config;
        let rows = epoch_rows(data);
        let window = rbm.window();
        let machine = rbm.machine(ops.clone());
        let layer = |width| {
            let zeros = ops.unload(&ops.zeros([1, width]));
            Layer::hidden(ops.clone(), VisibleLayer::binary(width), zeros, None)
        };
        Ok(Self {
            identity: Identity::of(&config)
                .with("shape", (window, rbm.filters()))
                .with("rows", rows)
                .with(
                    "the digest of the row weights",
                    data.weights().map(RowWeights::digest),
                ),
            clock: Clock::start(plan, plan.steps(rows)),
            patch_layers: [window.patch(), rbm.filters()].map(layer),
            regularizers: method.estimator.regularizers,
            sgd: Sgd::new(&ops, plan, NAMES.zip(machine.parameters.as_ref()).all()),
            generator: Generator::stream(config.seed, Stream::Gibbs),
            sample: sample(
                data,
                window.widest_row(rbm.filters()),
                config.seed,
                ops.device(),
            )?,
            config,
            rbm,
            machine,
            validation,
        })
    }

    /// The dense RBM that the penalties see.
    fn of_patches(&self) -> Machine<P> {
        let [visible, hidden] = &self.patch_layers;
        let parameters = &self.machine.parameters;
        Machine {
            ops: self.machine.ops.clone(),
            visible: visible.clone(),
            hidden: hidden.with_bias(parameters.hidden_bias.clone()),
            weight: parameters.weight.clone(),
            keep_rate: 1.0,
        }
    }

    fn add_penalties(
        &mut self,
        gradients: &mut Parameters<Gradient<P::Matrix>>,
        patches: P::Matrix,
    ) {
        let dense = self.of_patches();
        let ops = &dense.ops;
        let mut own = PenaltyGradients::new(&mut self.regularizers, &dense, &patches, None);
        own.weight.terms.extend(own.projection.map(|right| Term {
            left: patches,
            right,
            scale: 1.0,
        }));
        for (sum, part) in [
            (&mut gradients.weight, own.weight),
            (&mut gradients.hidden_bias, own.hidden_bias),
        ] {
            *sum = std::mem::replace(sum, Gradient::zero()).plus(ops, part);
        }
    }

    fn figure(&self, data: &dyn Examples) -> Result<f64> {
        let machine = &self.machine;
        let visible = machine.visible();
        let widest = self.rbm.window().widest_row(self.rbm.filters());
        let chunks =
            visible
                .layout()
                .checked_batches(data, Values::Means, widest, machine.ops.device())?;
        let all = Weighing::of(data)?;
        let mut sum = 0.0;
        for chunk in all.along(chunks) {
            let (rows, weights) = chunk?;
            let phase = machine.phase(machine.load(rows));
            let inputs = machine.down(&phase.probs);
            sum += weights.sum_of(match self.config.measure {
                Measure::SquaredError => visible.squared_error(&phase.pictures, inputs),
                _ => visible.cross_entropy(&phase.pictures, &inputs),
            });
        }
        Ok(sum / all.total())
    }
}

/// Where the chains are after the steps of CD-k. The `noise` starts at the `data`'s first picture.
fn chain_end<P: Primitives>(
    machine: &ConvMachine<P>,
    visible: &Layer<P>,
    config: &TrainerConfig,
    data: &Phase<P::Matrix>,
    noise: Noise,
) -> Phase<P::Matrix> {
    let takes_means = config.gaussian_step == GaussianStep::Mean && !visible.is_binary();
    let sweep = |probs: &P::Matrix, step: usize| {
        let [up, down] = [0, 1].map(|way| noise.child(step as u64).child(way));
        let inputs = machine.down(&machine.draw_hidden(probs, up));
        machine.phase(match takes_means {
            true => visible.means(inputs),
            false => visible.draw(inputs, down),
        })
    };
    (1..config.gibbs_steps).fold(sweep(&data.probs, 0), |last, step| sweep(&last.probs, step))
}

/// So many random patches of `each` picture.
fn some_patches<P: Primitives>(
    machine: &ConvMachine<P>,
    data: &Phase<P::Matrix>,
    each: usize,
    noise: Noise,
) -> P::Matrix {
    let [places, _] = machine.cuts.patches.dims();
    let uniforms = noise.uniforms([machine.ops.dims(&data.pictures)[0], each]);
    let row = |(index, uniform): (usize, f32)| {
        index / each * places + (f64::from(uniform) * places as f64) as usize
    };
    machine.ops.select(
        &data.patches,
        &Vec::from_iter(uniforms.into_iter().enumerate().map(row)),
    )
}

impl<P: Primitives> Training for Run<'_, P> {
    type Model = ConvRbm;

    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn clock(&mut self) -> &mut Clock {
        &mut self.clock
    }

    fn step(&mut self, batch: Batch) -> Result<()> {
        let Self {
            machine,
            config,
            generator,
            ..
        } = self;
        let (ops, visible) = (&machine.ops, machine.visible());
        let mut pictures =
            machine.load(batch.accepted(visible.layout().width(), ops.device())?.rows);
        if config.inputs == InputMode::Sampled {
            pictures = visible.binarize(pictures, generator.noise());
        }
        let [count, _] = ops.dims(&pictures);
        let noise = generator.noise();
        let parts = ops.by_parts(&pictures, machine.cuts.at_once, |part, first| {
            let share = ops.dims(&part)[0] as f32 / count as f32;
            let data = machine.phase(part);
            let model = chain_end(machine, &visible, config, &data, noise.starting_at(first));
            let gradients = machine
                .contrast(&data, &model)
                .map(|gradient| ops.scale(gradient, share));
            let picks = noise.starting_at(first).child(u64::MAX);
            (
                gradients,
                some_patches(machine, &data, PENALTY_PATCHES.div_ceil(count), picks),
            )
        });
        let (gradients, patches): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let add =
            |sum: Parameters<_>, part| sum.merge(part, |sum, part| ops.add_scaled(sum, &part, 1.0));
        let mut gradients = gradients.into_iter().reduce(add).ok_or(Error::Empty)?;
        if config.centered {
            gradients = machine.centered(gradients, &pictures);
        }
        let mut gradients = gradients.map(Gradient::dense);
        if !self.regularizers.is_empty() {
            let patches = ops.stacked(&Vec::from_iter(&patches));
            self.add_penalties(&mut gradients, patches);
        }

        let rate = self.clock.rate();
        let parameters = &mut self.machine.parameters;
        for (name, (parameter, gradient)) in NAMES.zip(parameters.as_mut().zip(gradients)).all() {
            self.sgd.descend(name, parameter, &gradient, rate);
        }
        self.sgd.constrain(&mut parameters.weight);
        // A filter of one weight would be left with nothing.
        if self.config.gauge == Some(Gauge::ZeroSum) && self.rbm.window().patch() > 1 {
            self.machine.zero_the_sums();
        }
        self.clock.tick(rate);
        Ok(())
    }

    fn model(&self) -> Option<ConvRbm> {
        let machine = &self.machine;
        let tensors = machine
            .parameters
            .as_ref()
            .map(|matrix| machine.ops.unload(matrix));
        (!has_diverged(tensors.as_ref().all())).then(|| self.rbm.clone().with_tensors(tensors))
    }

    /// A model whose rate is too high reconstructs worse than no model would.
    fn is_sound(&self, _: &ConvRbm) -> bool {
        let machine = &self.machine;
        let visible = machine.visible();
        let phase = machine.phase(machine.load(self.sample.clone()));
        let nothing = machine.ops.zeros(machine.ops.dims(&phase.pictures));
        let [own, of_first] = [
            (&visible, machine.down(&phase.probs)),
            (&self.rbm.machine(machine.ops.clone()).visible(), nothing),
        ]
        .map(|(layer, inputs)| crate::tensors::total(layer.squared_error(&phase.pictures, inputs)));
        own <= 2.0 * of_first + 1.0
    }

    fn measure(&self, epoch: Epoch, _: &ConvRbm) -> Result<Epoch> {
        let patches = self
            .machine
            .phase(self.machine.load(self.sample.clone()))
            .patches;
        Ok(Epoch {
            train: self.figure(&self.sample)?,
            validation: self.validation.map(|data| self.figure(data)).transpose()?,
            penalties: penalty_values(&self.regularizers, &self.of_patches(), &patches),
            ..epoch
        })
    }

    fn save(&self, kept: &ConvRbm, state: &mut State) -> Result<()> {
        let pairs = self.machine.parameters.as_ref().zip(kept.plain_tensors());
        for (name, (own, kept)) in NAMES.zip(pairs).all() {
            state.put_matrix(&format!("model.{name}"), &self.machine.ops, own);
            state.put_tensor(&format!("kept.{name}"), kept);
        }
        for (index, regularizer) in self.regularizers.iter().enumerate() {
            state.put_part(&format!("regularizer.{index}"), |state| {
                regularizer.save_state(state)
            });
        }
        self.sgd.save(state);
        state.put_generator("generator.gibbs", &self.generator);
        Ok(())
    }

    fn restore(&mut self, state: &State) -> Result<ConvRbm> {
        let ops = self.machine.ops.clone();
        let saved = |part: &str| {
            let read = |(name, like): (_, Tensor<2>)| {
                state.shaped(&format!("{part}.{name}"), like.dims(), ops.device())
            };
            NAMES.zip(self.rbm.plain_tensors()).try_map(read)
        };
        let kept = self.rbm.clone().with_tensors(saved("kept")?);
        self.machine.parameters = saved("model")?.map(|tensor| ops.load(tensor));
        for (index, regularizer) in self.regularizers.iter_mut().enumerate() {
            regularizer
                .restore_state(&state.part(&format!("regularizer.{index}")), ops.device())?;
        }
        self.sgd.restore(state)?;
        state.restore_generator("generator.gibbs", &mut self.generator)?;
        Ok(kept)
    }
}
