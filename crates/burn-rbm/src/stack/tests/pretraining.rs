use std::cell::Cell;
use std::ops::ControlFlow;

use burn::Tensor;
use burn::tensor::Device;

use crate::regularizer::WeightDecayConfig;
use crate::tensors::values;
use crate::testing::{Exact, Plain, assert_close, default_device, parameter_values, states};
use crate::{
    Dbn, DbnConfig, Error, Examples, Model, RbmConfig, Result, Sampler, SimulatorConfig,
    TrainerConfig, VisibleLayer,
};

on_every_backend!(samples_follow_the_top_rbm_and_the_layer_below);

/// Records the most rows that were asked for at once.
struct Watched(Tensor<2>, Cell<usize>);

impl Examples for Watched {
    fn dims(&self) -> [usize; 2] {
        self.0.dims()
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        self.1.set(self.1.get().max(rows.len()));
        self.0.batch(rows, device)
    }
}

#[test]
fn each_layer_is_the_rbm_of_the_features_below_it() {
    let device = default_device();
    let data = Watched(
        Plain::binary(0, [9000, 6], 0.4).tensor(&device),
        Cell::new(0),
    );
    let valid = Plain::binary(1, [20, 6], 0.4).tensor(&device);
    let rbms = [
        RbmConfig::new(6, 5),
        RbmConfig::for_layer(VisibleLayer::gaussian(5), 3),
    ];
    let rbms = rbms.map(|config| config.with_weight_deviation(0.5).init(&device).unwrap());
    let trainer = |index: usize| {
        let config = TrainerConfig::new().with_epochs(1).with_batch_size(500);
        let trainer = config
            .with_sampler([Sampler::Cd, Sampler::Pcd][index])
            .init()?;
        Ok(trainer.with_regularizer(WeightDecayConfig::new(0.1 * index as f64).init()?))
    };
    let dbn = Dbn::new(rbms.to_vec())
        .unwrap()
        .pretrain(&data, trainer)
        .unwrap();
    assert!(data.1.get() < 9000 / 2);

    let (mut inputs, mut held_out) = (data.0.clone(), valid.clone());
    for (index, rbm) in rbms.into_iter().enumerate() {
        let below = dbn.layers()[..index].iter().cloned();
        let stack = Dbn::new(below.chain([rbm.clone()]).collect()).unwrap();
        let stacked = trainer(index)
            .unwrap()
            .with_validation(&valid)
            .fit_layer(stack, index, &data);
        let alone = (trainer(index).unwrap().with_validation(&held_out))
            .fit(rbm.with_base_rates_of(&inputs).unwrap(), &inputs)
            .unwrap();
        assert_close(
            &parameter_values(&dbn.layers()[index]),
            &parameter_values(alone.model()),
            1e-4,
        );
        let [found, expected] = [stacked.unwrap().history(), alone.history()]
            .map(|history| history[0].validation.unwrap());
        assert_close(&[found], &[expected], 1e-3);
        [inputs, held_out] =
            [inputs, held_out].map(|rows| alone.model().hidden_probs(rows).unwrap());
    }
}

#[test]
fn a_run_that_ends_early_keeps_the_layers_below() {
    let device = default_device();
    let data = Plain::binary(0, [20, 6], 0.4).tensor(&device);
    let start = DbnConfig::new(6, vec![5, 4, 3]).init(&device).unwrap();
    let changed = |dbn: &Dbn| {
        let pairs = dbn.layers().iter().zip(start.layers());
        Vec::from_iter(pairs.map(|(new, old)| values(new.weight()) != values(old.weight())))
    };
    let stopped = start.clone().pretrain(&data, |index| {
        let flow = if index == 1 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        };
        Ok(TrainerConfig::new().init()?.with_callback(move |_| flow))
    });
    assert_eq!(changed(&stopped.unwrap()), [true, true, false]);

    let rate = |index: usize| {
        TrainerConfig::new()
            .with_learning_rate([0.1, 1e9, 0.1][index])
            .init()
    };
    let failed = start.clone().pretrain(&data, rate);
    assert!(matches!(failed, Err(Error::Diverged { .. })));
    let kept = start
        .clone()
        .pretrain(&data, |index| Ok(rate(index)?.keeping_last_good()));
    assert_eq!(changed(&kept.unwrap()), [true, false, false]);
}

#[test]
fn a_wrong_setting_for_the_top_layer_is_refused_before_any_step() {
    let device = default_device();
    let data = Plain::binary(0, [20, 6], 0.4).tensor(&device);
    let start = DbnConfig::new(6, vec![5, 4]).init(&device).unwrap();
    let stopping = |index| (index == 1).then(|| crate::EarlyStopping::new(2));
    let refused = start.pretrain(&data, |index| {
        let config = TrainerConfig::new().with_early_stopping(stopping(index));
        Ok(config.init()?.with_callback(|_| panic!("a step was taken")))
    });
    assert!(matches!(refused, Err(Error::NoValidation)));
}

fn samples_follow_the_top_rbm_and_the_layer_below(device: &Device) {
    const ROWS: usize = 20_000;
    let (low, top) = (Exact::random(1, [3, 3], 2.0), Exact::random(2, [3, 2], 1.5));
    let mut expected = [0.0; 8];
    for (hidden, share) in states(3).rows().zip(top.marginal()) {
        let weights = Vec::from_iter(states(3).rows().map(|row| (-low.energy(row, hidden)).exp()));
        for (sum, weight) in expected.iter_mut().zip(&weights) {
            *sum += share * weight / weights.iter().sum::<f64>();
        }
    }
    let model = Model::from(Dbn::new(vec![low.rbm(device), top.rbm(device)]).unwrap());
    let mut simulator = SimulatorConfig::new().with_gibbs_steps(16).init().unwrap();
    let drawn = simulator.sample(&model, ROWS).unwrap();
    let samples = Plain::from_tensor(drawn.rows);
    let tolerance = 4.0 * (0.25 / ROWS as f64).sqrt();
    assert_close(&Exact::histogram(&samples), &expected, tolerance);

    let means = drawn.means.mean_dim(0);
    let expected = Plain {
        values: expected.to_vec(),
        dims: [1, 8],
    }
    .times(&states(3));
    assert_close(&values(means), &expected.values, tolerance);
}
