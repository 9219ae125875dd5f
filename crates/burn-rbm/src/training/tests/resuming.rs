//! The oracle of a resumed run is the unbroken one.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Duration;

use burn::lr_scheduler::exponential::ExponentialLrSchedulerConfig;
use burn::optim::AdamConfig;
use burn::tensor::Device;
use proptest::prelude::*;

use crate::regularizer::{Every, L1bConfig, LassoConfig, SparsityConfig, WarmUp};
use crate::testing::{
    COLOUR, Plain, colour_rows, default_device, layer_states, mixed_layer, mixed_rows, mixed_stack,
    seeded,
};
use crate::{
    Checkpoint, ConvRbmConfig, DeepClassifier, DeepRegressor, EarlyStopping, Epoch, Error,
    FineTunerConfig, Gauge, InputMode, Labelled, Model, ModelFile, Progress, Quantities, RbmConfig,
    Result, Sampler, Schedule, Stop, Trained, Trainer, TrainerConfig, Units, VarianceMode,
    VisibleLayer, WithGaps,
};

on_every_backend!(persistent_chains_and_momentum_go_on);

type Save<'a> = Box<dyn FnMut(Checkpoint) -> Result<()> + 'a>;

/// The model's file, and the history without its times.
fn outcome(trained: Trained<impl Into<Model>>) -> (Vec<u8>, usize, Stop, Vec<Epoch>) {
    let history = (trained.history().iter()).map(|epoch| Epoch {
        elapsed: Duration::ZERO,
        ..epoch.clone()
    });
    let (history, epoch, stop) = (history.collect(), trained.model_epoch(), trained.stop());
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    ModelFile::new(trained.into_model().into())
        .save(&file)
        .unwrap();
    (std::fs::read(file).unwrap(), epoch, stop, history)
}

/// Resumes from every `stride`-th checkpoint of a run that saves after each step, through a file.
fn assert_resumes<M: Into<Model>>(
    stride: usize,
    run: impl Fn(Save<'_>, Option<Checkpoint>) -> Trained<M>,
) -> Stop {
    let mut all = Vec::new();
    let keep = |checkpoint| {
        all.push(checkpoint);
        Ok(())
    };
    let unbroken = outcome(run(Box::new(keep), None));
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for checkpoint in all.iter().rev().step_by(stride) {
        checkpoint.save(&file).unwrap();
        let mut first = None;
        let note = |saved: Checkpoint| {
            first.get_or_insert(saved.steps());
            Ok(())
        };
        let resumed = outcome(run(Box::new(note), Some(Checkpoint::load(&file).unwrap())));
        assert!(resumed == unbroken, "after {} steps", checkpoint.steps());
        assert_eq!(first, Some(checkpoint.steps()));
    }
    unbroken.2
}

fn hooked<'a>(config: &TrainerConfig, save: Save<'a>, from: Option<Checkpoint>) -> Trainer<'a> {
    let trainer = config
        .init()
        .unwrap()
        .with_checkpoints(Duration::ZERO, save);
    from.into_iter().fold(trainer, Trainer::resuming)
}

fn short() -> TrainerConfig {
    TrainerConfig::new()
        .with_epochs(3)
        .with_batch_size(5)
        .with_schedule(Schedule::Cosine)
}

fn persistent_chains_and_momentum_go_on(device: &Device) {
    let data = Plain::binary(1, [13, 6], 0.4).tensor(device);
    let config = short().with_sampler(Sampler::Pcd).with_momentum(0.5);
    assert_resumes(4, |save, from| {
        let rbm = RbmConfig::new(6, 4).init(device).unwrap();
        hooked(&config, save, from).fit(rbm, &data).unwrap()
    });
}

#[test]
fn a_run_in_the_zero_sum_gauge_goes_on() {
    let device = default_device();
    let layer = mixed_layer();
    let data = layer_states(&layer).select(&[0, 3, 7, 8, 20, 31, 35]);
    let config = (short().with_gauge(Some(Gauge::ZeroSum)).with_centered(true))
        .with_sampler(Sampler::Renewed)
        .with_chains(Some(150))
        .with_schedule(Schedule::Peaked)
        .with_momentum(0.5);
    assert_resumes(1, |save, from| {
        let rbm = RbmConfig::for_layer(layer.clone(), 3).with_hidden_units(Some(Units::Drelu));
        hooked(&config, save, from)
            .with_regularizer(L1bConfig::new(0.5).init().unwrap())
            .fit(rbm.init(&device).unwrap(), &data.tensor(&device))
            .unwrap()
    });
}

#[test]
fn masks_offsets_means_penalties_and_schedulers_go_on() {
    let device = default_device();
    let data = Plain::uniform(1, [13, 70]).tensor(&device);
    let config = (short().with_inputs(InputMode::Sampled).with_centered(true))
        .with_sampler(Sampler::Pcd)
        .with_dropout(0.2)
        .with_dropconnect(0.2)
        .with_averaging(0.6);
    assert_resumes(1, |save, from| {
        let sparsity = WarmUp::new(SparsityConfig::new(1.0).init().unwrap(), 1..6).unwrap();
        let lasso = Every::new(LassoConfig::new(1e-3).init().unwrap(), 4).unwrap();
        (hooked(&config, save, from)
            .with_regularizer(sparsity)
            .with_regularizer(lasso))
        .with_scheduler(ExponentialLrSchedulerConfig::new(0.1, 0.9).init().unwrap())
        .fit(RbmConfig::new(70, 66).init(&device).unwrap(), &data)
        .unwrap()
    });
}

#[test]
fn temperatures_that_have_moved_go_on() {
    let device = default_device();
    let data = Plain::binary(1, [13, 6], 0.4).tensor(&device);
    let config = (short().with_sampler(Sampler::Tempering))
        .with_temperatures(3)
        .with_gibbs_steps(50);
    assert_resumes(4, |save, from| {
        let rbm = RbmConfig::new(6, 4)
            .with_weight_deviation(2.0)
            .init(&device);
        hooked(&config, save, from)
            .fit(rbm.unwrap(), &data)
            .unwrap()
    });
}

#[test]
fn a_reservoir_and_its_ladder_go_on() {
    let device = default_device();
    let data = Plain::signed(1, [13, 6], 2.0).tensor(&device);
    let config = (short().with_sampler(Sampler::Trajectory))
        .with_variance(VarianceMode::Learned)
        .with_epochs(170)
        .with_learning_rate(0.3);
    assert_resumes(255, |save, from| {
        let rbm = RbmConfig::for_layer(VisibleLayer::gaussian(6), 4).init(&device);
        let trained = hooked(&config, save, from)
            .fit(rbm.unwrap(), &data)
            .unwrap();
        assert!(trained.stop() == Stop::Interrupted || trained.model().rungs() > 1);
        trained
    });
}

#[test]
fn draws_of_gaps_and_learned_variances_go_on() {
    let device = default_device();
    let whole = mixed_rows(1, 13);
    let lose = |row, column| {
        if column == row % 9 && column < 4 {
            f64::NAN
        } else {
            whole.at(row, column)
        }
    };
    let rows = Plain::from_fn(whole.dims, lose).tensor(&device);
    let config = short()
        .with_variance(VarianceMode::Learned)
        .with_learning_rate(0.02);
    assert_resumes(1, |save, from| {
        let rbm = mixed_stack(Units::Bernoulli, &device).layers()[0].clone();
        hooked(&config, save, from)
            .fit(rbm, &WithGaps::new(&rows))
            .unwrap()
    });
}

#[test]
fn early_stopping_remembers_its_best_model() {
    let device = default_device();
    let [data, other] = [0.1, 0.9].map(|ones| Plain::binary(1, [13, 6], ones).tensor(&device));
    let config = short()
        .with_epochs(50)
        .with_early_stopping(Some(EarlyStopping::new(3)));
    let stop = assert_resumes(1, |save, from| {
        let rbm = RbmConfig::new(6, 4).init(&device).unwrap();
        hooked(&config, save, from)
            .with_validation(&other)
            .fit(rbm, &data)
            .unwrap()
    });
    assert_eq!(stop, Stop::Early);
}

#[test]
fn fine_tuning_goes_on() {
    let device = default_device();
    let (rows, classes) = (
        mixed_rows(1, 13).tensor(&device),
        Vec::from_iter((0..13).map(|row| row % 3)),
    );
    let data = Labelled::new(&rows, &classes).unwrap();
    let config = (FineTunerConfig::new().with_epochs(3).with_batch_size(5))
        .with_dropout(0.2)
        .with_frozen(1)
        .with_early_stopping(Some(EarlyStopping::new(5)));
    assert_resumes(1, |save, from| {
        let model = DeepClassifier::new(mixed_stack(Units::Bernoulli, &device).encoder(), 3);
        let tuner = config
            .init()
            .unwrap()
            .with_checkpoints(Duration::ZERO, save);
        (from
            .into_iter()
            .fold(tuner, |tuner, from| tuner.resuming(from)))
        .with_labelled_validation(data)
        .fit_classifier(model.unwrap(), data)
        .unwrap()
    });
}

#[test]
fn a_regressor_goes_on_after_its_trial() {
    let device = default_device();
    let plain = mixed_rows(1, 60);
    let targets = [Vec::from_iter(
        plain.rows().map(|row| (row[2] - 50.0).abs()),
    )];
    let rows = plain.tensor(&device);
    let data = Quantities::new(&rows, &targets).unwrap();
    let model = DeepRegressor::new(mixed_stack(Units::Bernoulli, &device).encoder(), data).unwrap();
    let config = FineTunerConfig::new()
        .with_epochs(2)
        .with_most_epochs(Some(8))
        .with_batch_size(30);
    assert_resumes(3, |save, from| {
        let tuner = config
            .init()
            .unwrap()
            .with_checkpoints(Duration::ZERO, save);
        let tuner = from.into_iter().fold(tuner, Trainer::resuming);
        tuner.fit_regressor(model.clone(), data).unwrap()
    });
}

#[test]
fn a_convolutional_layer_goes_on() {
    let device = default_device();
    let rows = colour_rows(1, 13).tensor(&device);
    let config = TrainerConfig::new()
        .with_epochs(2)
        .with_batch_size(5)
        .with_momentum(0.5)
        .with_learning_rate(0.01);
    assert_resumes(1, |save, from| {
        let trainer =
            hooked(&config, save, from).with_regularizer(SparsityConfig::new(0.1).init().unwrap());
        let first = ConvRbmConfig::new(COLOUR, 3, 3)
            .with_visible_units(Units::Gaussian)
            .init(&device);
        trainer
            .fit_conv_layer(first.unwrap().into(), 0, &rows)
            .unwrap()
    });
}

/// A run on 13 rows, and its last checkpoint. The callback breaks it off after so many `steps`.
fn broken(
    config: &TrainerConfig,
    steps: u64,
    from: Option<Checkpoint>,
) -> (Result<Trained>, Option<Checkpoint>) {
    let (device, last) = (default_device(), RefCell::new(None));
    let save = |checkpoint| {
        last.replace(Some(checkpoint));
        Ok(())
    };
    let trainer = hooked(config, Box::new(save), from).with_callback(|progress| match progress {
        Progress::Step { done, .. } if done == steps => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    let rbm = RbmConfig::new(6, 4).init(&device).unwrap();
    (
        trainer.fit(rbm, &Plain::binary(1, [13, 6], 0.4).tensor(&device)),
        last.take(),
    )
}

#[test]
fn a_run_that_is_broken_off_at_any_step_is_completed() {
    let unbroken = outcome(broken(&short(), 0, None).0.unwrap());
    let mut from = None;
    for steps in 1..=9 {
        let (trained, checkpoint) = broken(&short(), steps, from);
        assert_eq!(trained.unwrap().stop(), Stop::Interrupted);
        from = checkpoint;
    }
    assert!(outcome(broken(&short(), 0, from).0.unwrap()) == unbroken);
}

#[test]
fn a_state_that_has_diverged_is_not_saved() {
    let (trained, checkpoint) = broken(&short().with_learning_rate(1e9), 0, None);
    assert!(matches!(trained, Err(Error::Diverged { .. })));
    assert_eq!(checkpoint.unwrap().steps(), 0);
}

#[test]
fn another_run_is_refused_with_the_difference() {
    let from = broken(&short(), 0, None).1;
    for (config, reason) in [
        (
            short().with_momentum(0.5),
            "momentum was 0.0, and is now 0.5",
        ),
        (short().with_epochs(2), "reached epoch 3"),
    ] {
        let (trained, saved) = broken(&config, 0, from.clone());
        let error = trained.unwrap_err().to_string();
        assert!(error.contains(reason) && saved.is_none(), "{error}");
    }
    let device = default_device();
    let rbm = || RbmConfig::new(6, 4).init(&device).unwrap();
    let trainer = || short().init().unwrap().resuming(from.clone().unwrap());
    let data = Plain::binary(1, [12, 6], 0.4).tensor(&device);
    let error = trainer().fit(rbm(), &data).unwrap_err().to_string();
    assert!(error.contains("rows was 13, and is now 12"), "{error}");
    let adam = trainer().with_optimizer(AdamConfig::new().init());
    assert!(matches!(
        adam.fit(rbm(), &data),
        Err(Error::CheckpointOfOptimizer)
    ));
}

proptest! {
    #![proptest_config(seeded(64))]

    /// A checksum does not keep out a file that was made to pass it.
    #[test]
    fn no_state_panics(
        name in prop::sample::select(vec![
            "clock.steps", "clock.microseconds", "kept_epoch", "history", "generator.gibbs", "average.count",
            "chains.steps", "chains.tallies", "chains.betas", "chains.hidden.0", "chains.hidden.1", "model.weight",
            "kept.hidden_bias", "velocity.weight", "offsets.visible", "offsets.batches",
        ]),
        count in prop_oneof![0..12u64, Just(u64::MAX), Just(1 << 61)],
        dims in prop::collection::vec(0..7usize, 0..4),
        value in prop_oneof![Just(f32::NAN), -2.0..2.0f32],
    ) {
        let config = (short().with_sampler(Sampler::Tempering).with_temperatures(2))
            .with_momentum(0.5)
            .with_centered(true)
            .with_averaging(1.0);
        let mut from = broken(&config, 4, None).1.unwrap();
        from.state.put_count(name, count);
        from.state.put_array(name, &dims, &vec![value; dims.iter().product()]);
        let (trained, _) = broken(&config, 0, Some(from));
        let is_clear = matches!(trained, Ok(_) | Err(Error::CheckpointEntry { .. } | Error::CheckpointOfOtherRun { .. } | Error::CheckpointBeyondEnd { .. } | Error::Diverged { .. }));
        prop_assert!(is_clear);
    }
}
