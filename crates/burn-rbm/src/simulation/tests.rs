use burn::tensor::Device;

use crate::tensors::values;
use crate::testing::{
    Exact, ExactGaussian, Plain, assert_close, default_device, gradient_values, layer_states,
    mixed_layer, states,
};
use crate::{
    ClassRbm, ContrastiveDivergenceConfig, Error, Fill, Model, Sampler, Simulator, SimulatorConfig,
    WithGaps,
};

// Enumeration takes thousands of chains, which a software GPU runs slowly. So it checks the default
// backend, and that checks the others.
on_every_backend!(tempering_draws_what_the_default_backend_does);

const ROWS: usize = 4000;

/// Four standard deviations of a share.
const SAMPLING_ERROR: f64 = 0.032;

/// The first seven units are all off or all on, and a chain hardly ever crosses over. The last
/// leans the same way.
fn two_modes() -> Exact {
    let strength = |unit| if unit < 7 { 3.0 } else { 0.4 };
    Exact {
        weight: Plain::from_fn([8, 4], |unit, _| strength(unit)),
        visible_bias: Plain::from_fn([1, 8], |_, unit| -2.0 * strength(unit) + 0.2),
        hidden_bias: Plain::from_fn([1, 4], |_, _| -10.7),
    }
}

fn tempering(temperatures: usize, steps: usize) -> Simulator<'static> {
    let config = SimulatorConfig::new().with_temperatures(Some(temperatures));
    config.with_gibbs_steps(steps).init().unwrap()
}

/// From the rates of the two modes, taken as equally likely.
fn from_even_rates(simulator: Simulator<'static>, model: &Model) -> Simulator<'static> {
    let modes = Plain::from_fn([2, 8], |row, _| row as f64).tensor(&model.device());
    simulator.with_base_rates(model.base_rates(&modes).unwrap())
}

/// `weights` over the `states`, kept where they agree with `given`, and scaled to sum to 1.
fn posterior(states: &Plain, weights: impl Fn(&[f64]) -> f64, given: &[f64]) -> Vec<f64> {
    let agrees =
        |row: &[f64]| (row.iter().zip(given)).all(|(own, given)| given.is_nan() || own == given);
    let kept = Vec::from_iter(
        states
            .rows()
            .map(|row| f64::from(agrees(row)) * weights(row)),
    );
    kept.iter()
        .map(|weight| weight / kept.iter().sum::<f64>())
        .collect()
}

fn tempering_draws_what_the_default_backend_does(device: &Device) {
    const CHAINS: usize = 24;
    let draws = |device: &Device| {
        let rbm = two_modes().rbm(device);
        let model = Model::from(rbm.clone());
        let simulator = || from_even_rates(tempering(5, 8), &model);
        let gaps = |given: &[f64]| {
            Plain::from_fn([CHAINS, given.len()], |_, unit| given[unit]).tensor(device)
        };
        let free = simulator().sample(&model, CHAINS).unwrap();
        let mut given = [f64::NAN; 8];
        (given[0], given[1]) = (1.0, 0.0);
        let held = simulator().sample_given(&model, gaps(&given)).unwrap();

        let config = ContrastiveDivergenceConfig::new().with_sampler(Sampler::Tempering);
        let mut step = config.with_gibbs_steps(8).init().unwrap();
        let gradients = step.gradients(&rbm, free.rows.clone()).unwrap();

        let [_, mixed] = ExactGaussian::cases();
        let (mixed, rows) = (
            Model::from(mixed.rbm(device)),
            gaps(&[f64::NAN, 1.0, f64::NAN, f64::NAN, -0.3]),
        );
        let (mut simulator, data) = (tempering(3, 8), WithGaps::new(&rows));
        let mut filled = simulator.impute(&mixed, &data, Fill::Mean).unwrap();
        [
            values(free.rows),
            values(held.rows),
            gradient_values(&gradients, &rbm),
            values(filled.next().unwrap().unwrap()),
        ]
    };
    for (found, expected) in draws(device).iter().zip(draws(&default_device())) {
        assert!(expected.iter().any(|value| *value != expected[0]));
        assert_close(found, &expected, 1e-3);
    }
}

#[test]
fn tempering_gives_each_mode_its_share() {
    let exact = two_modes();
    let (model, expected) = (Model::from(exact.rbm(&default_device())), exact.marginal());
    let stays = exact.after_gibbs(&Exact::histogram(&Plain::from_fn([1, 8], |_, _| 0.0)), 100);
    assert!(expected[255] > 0.5 && stays[255] < 0.01);

    let samples = from_even_rates(tempering(5, 100), &model)
        .sample(&model, ROWS)
        .unwrap();
    let found = Exact::histogram(&Plain::from_tensor(samples.rows));
    assert_close(&found, &expected, SAMPLING_ERROR);
    let rates = samples.swap_rates;
    assert!(
        rates.len() == 4 && rates.iter().all(|rate| (rate - rates[0]).abs() < 0.1),
        "{rates:?}"
    );
}

#[test]
fn conditional_samples_match_enumeration() {
    let (device, exact) = (&default_device(), two_modes());
    let model = Model::from(exact.rbm(device));
    let mut given = [f64::NAN; 8];
    // The first two speak for opposite modes, and the last tips the scales.
    (given[0], given[1], given[7]) = (1.0, 0.0, 0.0);
    let expected = posterior(&states(8), |row| exact.log_weight(row).exp(), &given);
    assert!(expected[1] > 0.2 && expected[0b111_1101] > 0.2);

    let rows = Plain::from_fn([ROWS, 8], |_, unit| given[unit]).tensor(device);
    let samples = from_even_rates(tempering(5, 100), &model)
        .sample_given(&model, rows)
        .unwrap();
    let found = Exact::histogram(&Plain::from_tensor(samples.rows));
    assert_close(&found, &expected, SAMPLING_ERROR);
}

#[test]
fn tempered_chains_reach_the_exact_gradient() {
    let (device, exact) = (&default_device(), two_modes());
    // The chains start at these rows, mostly in the lesser mode.
    let (rbm, data) = (
        exact.rbm(device),
        Plain::from_fn([5, 8], |row, _| f64::from(row < 2)),
    );
    let expected = exact.contrast(&exact.marginal(), &Exact::histogram(&data));
    let [stuck, found] = [Sampler::Pcd, Sampler::Tempering].map(|sampler| {
        let config = ContrastiveDivergenceConfig::new()
            .with_sampler(sampler)
            .with_temperatures(5);
        let mut step = config
            .with_chains(Some(ROWS))
            .with_gibbs_steps(40)
            .init()
            .unwrap();
        step.gradients(&rbm, data.tensor(device)).unwrap();
        gradient_values(&step.gradients(&rbm, data.tensor(device)).unwrap(), &rbm)
    });
    assert_close(&found, &expected, SAMPLING_ERROR);
    assert!(f64::from(stuck[0]) < expected[0] - 0.3);
}

#[test]
fn gaussian_gaps_get_their_conditional_means() {
    let (device, [_, exact]) = (&default_device(), ExactGaussian::cases());
    let model = Model::from(exact.rbm(device));
    let given = [f64::NAN, 1.0, f64::NAN, f64::NAN, -0.3];
    // Every point of the grid stands for the same row, so the last axis only scales the sums.
    let moment = |value: &dyn Fn(&[f64]) -> f64| {
        exact.integral(|row| {
            let row = [row[0], row[1], row[2], row[3], given[4]];
            row[1] * value(&row) * (-exact.free_energy(&row)).exp()
        })
    };
    let [real, level] = [0, 2].map(|unit| moment(&|row| row[unit]) / moment(&|_| 1.0));
    let rows = Plain::from_fn([400, 5], |_, unit| given[unit]).tensor(device);
    let plain = SimulatorConfig::new().with_gibbs_steps(40).init().unwrap();
    for mut simulator in [plain, tempering(3, 40)] {
        let data = WithGaps::new(&rows);
        let filled = simulator
            .impute(&model, &data, Fill::Mean)
            .unwrap()
            .next()
            .unwrap()
            .unwrap();
        assert_eq!(values(filled.clone())[4], -0.3);
        let means = values(filled.mean_dim(0));
        assert_close(
            &[means[0] / 8.0, means[1], means[2]],
            &[real / 8.0, 1.0, level],
            0.03,
        );
    }
}

#[test]
fn gaps_get_the_modes_means_or_draws_of_enumeration() {
    let (device, layer) = (default_device(), mixed_layer());
    let exact = Exact::random(4, [9, 4], 1.5);
    let model = Model::from(
        exact
            .rbm(&device)
            .with_visible_layer(layer.clone())
            .unwrap(),
    );
    let (all, gap) = (layer_states(&layer), f64::NAN);
    let given = [gap, gap, gap, gap, 1.0, 1.0, 0.0, 1.0, 0.0];
    let shares = posterior(&all, |row| exact.log_weight(row).exp(), &given);
    let means = Plain::from_fn([1, shares.len()], |_, state| shares[state])
        .times(&all)
        .values;
    let best = means[1..4].iter().copied().fold(0.0, f64::max);
    let mode = |unit: usize| match unit {
        1..4 => f64::from(means[unit] == best),
        _ => means[unit].round(),
    };
    let cases = [
        (Fill::Mean, [1, 5000], means.clone()),
        (Fill::Mode, [1, 5000], (0..9).map(mode).collect()),
        (Fill::Draw, [ROWS / 2, 40], means.clone()),
    ];
    for (fill, [count, steps], expected) in cases {
        let rows = Plain::from_fn([count, 9], |_, unit| given[unit]).tensor(&device);
        let (data, config) = (
            WithGaps::new(&rows),
            SimulatorConfig::new().with_gibbs_steps(steps),
        );
        let mut simulator = config.init().unwrap();
        let filled = simulator
            .impute(&model, &data, fill)
            .unwrap()
            .next()
            .unwrap()
            .unwrap();
        assert_close(&values(filled.mean_dim(0)), &expected, 0.04);
    }
}

#[test]
fn a_class_can_be_drawn_or_held() {
    let (device, layer) = (default_device(), mixed_layer());
    let exact = Exact::random(5, [9, 4], 1.5);
    let joint = exact
        .rbm(&device)
        .with_visible_layer(layer.clone())
        .unwrap();
    let model = Model::from(ClassRbm::from_joint(joint).unwrap());
    let all = layer_states(&layer);
    for class in [None, Some(2)] {
        let mut given = [f64::NAN; 9];
        class
            .into_iter()
            .for_each(|class: usize| given[6 + class] = 1.0);
        let shares = posterior(&all, |row| exact.log_weight(row).exp(), &given);
        let means = Plain::from_fn([1, shares.len()], |_, state| shares[state])
            .times(&all)
            .values;
        let simulator = SimulatorConfig::new().with_gibbs_steps(60).init().unwrap();
        let mut simulator = class.into_iter().fold(simulator, Simulator::with_class);
        let samples = simulator.sample(&model, ROWS).unwrap();
        assert_close(
            &values(samples.rows.mean_dim(0)),
            &means[..6],
            SAMPLING_ERROR,
        );
        let last = samples
            .classes
            .unwrap()
            .into_iter()
            .filter(|&class| class == 2)
            .count();
        assert_close(&[last as f64 / ROWS as f64], &means[8..], SAMPLING_ERROR);
    }
}

#[test]
fn wrong_requests_are_refused() {
    let device = default_device();
    let rbm = Exact::random(4, [9, 4], 1.5)
        .rbm(&device)
        .with_visible_layer(mixed_layer());
    let model = Model::from(rbm.unwrap());
    let simulator = || SimulatorConfig::new().init().unwrap();
    let half_a_group = [0.0, f64::NAN, 1.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0];
    let row = Plain::from_fn([1, 9], |_, unit| half_a_group[unit]).tensor(&device);
    assert!(matches!(
        simulator().sample_given(&model, row.clone()),
        Err(Error::OutOfRange { column: 1, .. })
    ));
    assert!(matches!(
        simulator().sample_given(&model, row.clone().narrow(1, 0, 8)),
        Err(Error::Shape { .. })
    ));
    assert!(matches!(
        simulator().with_class(0).sample(&model, 1),
        Err(Error::NotClassifier { .. })
    ));
    assert!(matches!(
        simulator().sample(&model, usize::MAX),
        Err(Error::Setting { .. })
    ));
    assert!(matches!(
        model.evaluate(&WithGaps::new(&row)),
        Err(Error::Gaps)
    ));
    assert!(
        SimulatorConfig::new()
            .with_temperatures(Some(1))
            .init()
            .is_err()
    );
}
