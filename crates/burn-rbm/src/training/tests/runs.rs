use std::cell::RefCell;
use std::ops::ControlFlow;

use burn::Tensor;
use burn::lr_scheduler::linear::LinearLrSchedulerConfig;
use burn::optim::decay::WeightDecayConfig as BurnDecayConfig;
use burn::optim::momentum::MomentumConfig;
use burn::optim::{AdamConfig, SgdConfig};
use burn::tensor::Device;

use crate::regularizer::{ReconstructionConfig, WeightDecayConfig};
use crate::testing::{Exact, Plain, assert_close, default_device, parameter_values};
use crate::training::*;
use crate::{Error, Examples, Measure, RbmConfig, Result, Sampler};

on_every_backend!(
    training_raises_the_exact_likelihood,
    the_built_in_sgd_and_schedule_equal_burns,
    a_short_batch_is_averaged_over_its_own_rows,
    early_stopping_returns_the_best_model,
    a_run_that_diverges_keeps_the_last_good_model,
);

/// Three patterns in the proportions 2 : 1 : 1. No model can beat −1.04 nats a row.
fn patterns(rows: usize) -> Plain {
    Plain::from_fn([rows, 6], |row, column| {
        f64::from(column / 2 == row % 4 % 3)
    })
}

fn training_raises_the_exact_likelihood(device: &Device) {
    let data = patterns(40);
    let config = TrainerConfig::new()
        .with_epochs(50)
        .with_batch_size(10)
        .with_schedule(Schedule::Linear);
    for trainer in [
        config.clone().with_learning_rate(1.0).init().unwrap(),
        config
            .clone()
            .with_learning_rate(1.0)
            .with_sampler(Sampler::Pcd)
            .init()
            .unwrap(),
        config
            .init()
            .unwrap()
            .with_optimizer(AdamConfig::new().init()),
    ] {
        let rbm = RbmConfig::new(6, 4)
            .with_weight_deviation(0.1)
            .init(device)
            .unwrap();
        let before = Exact::of(&rbm).log_likelihood(&data);
        let after = Exact::of(trainer.fit(rbm, &data.tensor(device)).unwrap().model())
            .log_likelihood(&data);
        // The best model of independent columns has −3.64. Beat it by a nat.
        assert!(before < -4.0 && after > -2.64, "from {before} to {after}");
    }
}

fn the_built_in_sgd_and_schedule_equal_burns(device: &Device) {
    let (rbm, data) = (
        Exact::random(1, [6, 4], 1.0).rbm(device),
        patterns(30).tensor(device),
    );
    let config = TrainerConfig::new().with_epochs(2);
    let fit = |trainer: Trainer| parameter_values(trainer.fit(rbm.clone(), &data).unwrap().model());

    let ours = config
        .clone()
        .with_momentum(0.8)
        .with_learning_rate(0.3)
        .with_schedule(Schedule::Linear);
    let momentum = MomentumConfig::new().with_momentum(0.8).with_dampening(0.0);
    let burns = (config.init().unwrap())
        .with_optimizer(SgdConfig::new().with_momentum(Some(momentum)).init())
        .with_scheduler(LinearLrSchedulerConfig::new(0.3, 0.0, 6).init().unwrap());
    assert_close(&fit(ours.init().unwrap()), &fit(burns), 1e-5);

    // burn's decay reaches the biases too, so compare the weights after one step.
    let config = config.with_epochs(1).with_batch_size(30);
    let ours = config
        .init()
        .unwrap()
        .with_regularizer(WeightDecayConfig::new(0.5).init().unwrap());
    let burns = SgdConfig::new()
        .with_weight_decay(Some(BurnDecayConfig::new(0.5)))
        .init();
    assert_close(
        &fit(ours)[..24],
        &fit(config.init().unwrap().with_optimizer(burns))[..24],
        1e-6,
    );
}

fn a_short_batch_is_averaged_over_its_own_rows(device: &Device) {
    // The chains never turn a unit on, so each step adds rate × (the batch's mean) to the bias.
    let mut exact = Exact::random(0, [6, 4], 0.0);
    exact.visible_bias = exact.visible_bias.map(|_| -50.0);
    for (batch_size, steps) in [(10, 2.0), (100, 1.0)] {
        let trainer = TrainerConfig::new()
            .with_epochs(1)
            .with_batch_size(batch_size)
            .init()
            .unwrap();
        let trained = trainer
            .fit(exact.rbm(device), &Tensor::<2>::ones([13, 6], device))
            .unwrap();
        assert_close(
            &parameter_values(trained.model())[24..30],
            &[-50.0 + 0.1 * steps; 6],
            1e-5,
        );
    }
}

fn early_stopping_returns_the_best_model(device: &Device) {
    // The validation rows share the columns' means and not the patterns, so they gain only at first.
    let (data, validation) = (
        patterns(40).tensor(device),
        Plain::from_fn([40, 6], |_, column| if column < 2 { 0.5 } else { 0.25 }).tensor(device),
    );
    let rbm = RbmConfig::new(6, 4)
        .with_weight_deviation(0.1)
        .init(device)
        .unwrap();
    let config = TrainerConfig::new()
        .with_epochs(500)
        .with_early_stopping(Some(EarlyStopping::new(3)));
    assert!(matches!(
        config.init().unwrap().fit(rbm.clone(), &data),
        Err(Error::NoValidation)
    ));

    let trained = config
        .init()
        .unwrap()
        .with_validation(&validation)
        .fit(rbm, &data)
        .unwrap();
    let figures: Vec<f64> = trained
        .history()
        .iter()
        .map(|epoch| epoch.validation.unwrap())
        .collect();
    let best = figures.iter().copied().fold(f64::INFINITY, f64::min);
    assert_eq!(
        (trained.stop(), figures.len()),
        (Stop::Early, trained.model_epoch() + 3)
    );
    assert!(
        trained.model_epoch() > 1 && figures[trained.model_epoch() - 1] == best,
        "{figures:?}"
    );
    assert_close(
        &[trained.model().evaluate(&validation).unwrap().cross_entropy],
        &[best],
        1e-6,
    );
}

fn a_run_that_diverges_keeps_the_last_good_model(device: &Device) {
    let (rbm, data) = (
        Exact::random(2, [6, 4], 1.0).rbm(device),
        patterns(10).tensor(device),
    );
    let trainer = |epochs| {
        let config = TrainerConfig::new().with_on_divergence(Some(OnDivergence::Fail));
        let trainer = config.with_epochs(epochs).init().unwrap();
        trainer.with_regularizer(ReconstructionConfig::new(20.0).init().unwrap())
    };
    let Err(Error::Diverged { epoch }) = trainer(100).fit(rbm.clone(), &data) else {
        panic!("it did not diverge")
    };
    let last_good = trainer(100)
        .keeping_last_good()
        .fit(rbm.clone(), &data)
        .unwrap();
    assert!(
        epoch > 1 && last_good.model_epoch() == epoch - 1 && last_good.stop() == Stop::Diverged
    );
    assert_eq!(
        parameter_values(last_good.model()),
        parameter_values(trainer(epoch - 1).fit(rbm, &data).unwrap().model())
    );
}

/// Notes the rows of each batch.
struct Logged(Tensor<2>, RefCell<Vec<Vec<usize>>>);

impl Examples for Logged {
    fn dims(&self) -> [usize; 2] {
        self.0.dims()
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        self.1.borrow_mut().push(rows.to_vec());
        self.0.batch(rows, device)
    }
}

#[test]
fn each_epoch_visits_every_row_once_in_a_new_order() {
    let device = default_device();
    let data = Logged(patterns(23).tensor(&device), RefCell::default());
    let rbm = RbmConfig::new(6, 2).init(&device).unwrap();
    TrainerConfig::new()
        .with_epochs(2)
        .init()
        .unwrap()
        .fit(rbm, &data)
        .unwrap();
    // The checks before the run take all the rows at once.
    let batches: Vec<_> = data
        .1
        .take()
        .into_iter()
        .filter(|rows| rows.len() < 23)
        .collect();
    assert_eq!(
        batches.iter().map(Vec::len).collect::<Vec<_>>(),
        [10, 10, 3, 10, 10, 3]
    );
    let orders = [batches[..3].concat(), batches[3..].concat()];
    assert_ne!(orders[0], orders[1]);
    for mut order in orders {
        assert!(!order.is_sorted());
        order.sort_unstable();
        assert!(order.into_iter().eq(0..23));
    }
}

#[test]
fn the_callback_hears_of_everything_and_can_end_the_run() {
    let device = default_device();
    let (data, mut heard) = (patterns(20).tensor(&device), Vec::new());
    let config = TrainerConfig::new()
        .with_schedule(Schedule::Cosine)
        .with_measure(Measure::SquaredError);
    let trainer = config.init().unwrap().with_callback(|progress| {
        heard.push(match progress {
            Progress::Step { done, total } => format!("{done}/{total}"),
            Progress::Epoch(epoch) => format!("epoch {}", epoch.number),
            other => panic!("{other:?}"),
        });
        if heard.len() == 4 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    let trainer = trainer.with_regularizer(WeightDecayConfig::new(0.5).init().unwrap());
    let trained = trainer
        .fit(
            RbmConfig::new(6, 2).init(&device.autodiff()).unwrap(),
            &data,
        )
        .unwrap();
    assert_eq!(heard, ["1/20", "2/20", "epoch 1", "3/20", "epoch 2"]);
    assert_eq!(trained.stop(), Stop::Interrupted);
    assert!(trained.model().weight().is_require_grad());

    let (last, weight) = (&trained.history()[1], Exact::of(trained.model()).weight);
    let expected = [
        0.1 * (std::f64::consts::PI / 20.0).cos().powi(2),
        trained.model().evaluate(&data).unwrap().squared_error,
        weight.values.iter().map(|value| 0.25 * value * value).sum(),
    ];
    assert_close(
        &[last.learning_rate, last.train, last.penalties[0].1],
        &expected,
        1e-6,
    );
}

#[test]
fn sampled_inputs_are_zeros_and_ones_with_the_given_mean() {
    let device = default_device();
    let mut exact = Exact::random(0, [1, 1], 0.0);
    exact.visible_bias.values = vec![-900.0];
    let config = TrainerConfig::new()
        .with_epochs(1)
        .with_batch_size(1)
        .with_learning_rate(0.125);
    let trainer = config.with_inputs(InputMode::Sampled).init().unwrap();
    let trained = trainer
        .fit(
            exact.rbm(&device),
            &Tensor::<2>::full([999, 1], 0.25, &device),
        )
        .unwrap();
    let ones = (parameter_values(trained.model())[1] + 900.0) / 0.125;
    assert!(ones.fract() == 0.0 && (ones - 250.0).abs() < 60.0, "{ones}");
}

#[test]
fn settings_out_of_range_are_errors() {
    let config = TrainerConfig::new;
    for config in [
        config().with_epochs(0),
        config().with_batch_size(0),
        config().with_gibbs_steps(0),
        config().with_learning_rate(0.0),
        config().with_learning_rate(f64::NAN),
        config().with_momentum(1.0),
        config().with_early_stopping(Some(EarlyStopping::new(0))),
    ] {
        assert!(
            matches!(config.init(), Err(Error::Setting { .. })),
            "{config:?}"
        );
    }
}

#[test]
fn a_peaked_rate_rises_for_a_tenth_of_the_run_and_then_falls() {
    let device = default_device();
    let config = TrainerConfig::new()
        .with_epochs(20)
        .with_learning_rate(0.2)
        .with_schedule(Schedule::Peaked);
    let data = patterns(10).tensor(&device);
    let rbm = RbmConfig::new(data.dims()[1], 2).init(&device).unwrap();
    let trained = config.init().unwrap().fit(rbm, &data).unwrap();
    // An epoch is one step.
    let rates = [0, 1, 2, 11, 19].map(|step| trained.history()[step].learning_rate);
    assert_close(&rates, &[0.02, 0.11, 0.2, 0.1, 0.2 / 18.0], 1e-9);
}
