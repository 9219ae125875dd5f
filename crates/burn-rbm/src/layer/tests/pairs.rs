//! Whole models of each pairing, against a sum over their visible states.

use std::iter::zip;

use burn::Tensor;
use burn::tensor::Device;

use super::laws::Unit;
use crate::tensors::{log_sum_exp, values};
use crate::testing::{Plain, assert_close, default_device};
use crate::{
    Error, Fill, Generator, LikelihoodConfig, LikelihoodMethod, Model, ModelFile, Rbm, RbmConfig,
    Side, SimulatorConfig, TrainerConfig, Units, VisibleLayer, WithGaps,
};

on_every_backend!(chains_that_start_in_the_distribution_stay_there);

/// Counts beyond this have no mass to speak of in these models.
const HIGHEST_COUNT: u16 = 24;

fn layer(units: &[Units]) -> VisibleLayer {
    let then = |layer: VisibleLayer, &units| layer.then(units, 1);
    units.iter().fold(VisibleLayer::default(), then)
}

fn models(device: &Device) -> Vec<Rbm> {
    let bounded = layer(&[Units::Ordinal(3), Units::Bernoulli, Units::Ordinal(2)]);
    let counts = layer(&[Units::Count, Units::Ordinal(2)]);
    let pairs = [
        (&bounded, Units::Gaussian),
        (&bounded, Units::Relu),
        (&bounded, Units::Drelu),
        (&bounded, Units::Count),
        (&counts, Units::Bernoulli),
        (&counts, Units::Ordinal(2)),
    ];
    let model = |(layer, units): (&VisibleLayer, Units)| {
        let config = RbmConfig::for_layer(layer.clone(), 2).with_hidden_units(Some(units));
        let rbm = config.init(device).unwrap();
        let mut seed = 0;
        let tensors = rbm.tensors().map(|tensor| {
            seed += 1;
            Plain::signed(seed, tensor.dims(), 0.5).tensor(device) + tensor
        });
        rbm.with_tensors(tensors)
    };
    pairs.into_iter().map(model).collect()
}

/// Every visible state, with its `−F`.
struct Enumeration {
    states: Plain,
    logs: Vec<f64>,
}

impl Enumeration {
    fn of(rbm: &Rbm) -> Self {
        let kinds = Vec::from_iter(rbm.visible_layer().units());
        let mut rows = vec![Vec::new()];
        for units in &kinds {
            let highest = match *units {
                Units::Ordinal(highest) => highest,
                Units::Count => HIGHEST_COUNT,
                _ => 1,
            };
            let longer = |row: &Vec<f64>| {
                Vec::from_iter((0..=highest).map(|state| [&row[..], &[state.into()]].concat()))
            };
            rows = rows.iter().flat_map(longer).collect();
        }
        let states = Plain::from_fn([rows.len(), kinds.len()], |row, unit| rows[row][unit]);
        let tensors = rbm.tensors().map(Plain::from_tensor);
        let inputs = states.times(&tensors.weight);
        let hidden = |unit: usize| {
            let rows = tensors.hidden_shape.iter().flat_map(Plain::rows);
            Unit::new(
                rbm.hidden_units(),
                &Vec::from_iter(rows.map(|row| row[unit])),
            )
        };
        let log = |(state, inputs): (&[f64], &[f64])| {
            let own = zip(state, &kinds).enumerate().map(|(unit, (&x, &units))| {
                tensors.visible_bias.at(0, unit) * x - Unit::new(units, &[]).potential(x)
            });
            let above = inputs.iter().enumerate().map(|(unit, input)| {
                hidden(unit).log_partition(input + tensors.hidden_bias.at(0, unit))
            });
            own.chain(above).sum()
        };
        let logs = zip(states.rows(), inputs.rows()).map(log).collect();
        Self { states, logs }
    }

    fn probabilities(&self) -> Vec<f64> {
        let log_z = log_sum_exp(&self.logs);
        self.logs.iter().map(|log| (log - log_z).exp()).collect()
    }

    /// About so many rows, in which each state has its share.
    fn rows(&self, count: usize, device: &Device) -> Tensor<2> {
        let copies =
            |(state, share): (usize, f64)| vec![state; (share * count as f64).round() as usize];
        let states = self
            .probabilities()
            .into_iter()
            .enumerate()
            .flat_map(copies);
        self.states.select(&Vec::from_iter(states)).tensor(device)
    }

    #[track_caller]
    fn assert_drew(&self, rows: Tensor<2>, what: &Rbm) {
        let rows = Plain::from_tensor(rows);
        let count = rows.rows().count() as f64;
        for (state, share) in zip(self.states.rows(), self.probabilities()) {
            let found = rows.rows().filter(|row| *row == state).count() as f64;
            let slack = 4.5 * (count * share).sqrt() + 3.0;
            let units = what.hidden_units();
            assert!(
                (found - count * share).abs() < slack,
                "{units}: {found} of {state:?}, at {share}"
            );
        }
    }
}

fn chains_that_start_in_the_distribution_stay_there(device: &Device) {
    for rbm in models(device) {
        let exact = Enumeration::of(&rbm);
        let free_energies = rbm.free_energy(exact.states.tensor(device)).unwrap();
        assert_close(&values(-free_energies), &exact.logs, 2e-4);
        let ends = rbm.gibbs(exact.rows(10_000, device), 3, &mut Generator::new(1));
        exact.assert_drew(ends.unwrap(), &rbm);
    }
}

#[test]
fn log_z_is_that_of_the_sum_exactly_and_by_annealing() {
    let device = default_device();
    for rbm in models(&device) {
        let exact = Enumeration::of(&rbm);
        let rows = exact.rows(200, &device);
        for (method, tolerance) in [
            (LikelihoodMethod::Exact, 2e-4),
            (LikelihoodMethod::Annealing, 0.05),
        ] {
            let config = LikelihoodConfig::new()
                .with_method(method)
                .with_temperatures(60);
            let found = config.init().unwrap().measure(rbm.clone(), &rows).unwrap();
            assert_close(&[found.log_z], &[log_sum_exp(&exact.logs)], tolerance);
        }
    }
}

#[test]
fn a_saved_model_samples_its_distribution_and_fills_gaps_with_its_means() {
    let device = default_device();
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for rbm in models(&device) {
        let exact = Enumeration::of(&rbm);
        ModelFile::new(rbm.clone()).save(&path).unwrap();
        let file = ModelFile::load(&path, &device).unwrap();
        let mut simulator = SimulatorConfig::new().with_gibbs_steps(30).init().unwrap();
        exact.assert_drew(simulator.sample(file.model(), 2000).unwrap().rows, &rbm);

        let width = rbm.dims()[0];
        let given = Plain::from_fn(
            [300, width],
            |_, unit| if unit == 0 { f64::NAN } else { 1.0 },
        );
        let given = given.tensor(&device);
        let given = WithGaps::new(&given);
        let filled = simulator.impute(file.model(), &given, Fill::Mean).unwrap();
        let filled = Tensor::cat(filled.map(Result::unwrap).collect(), 0);
        let states = zip(exact.states.rows(), exact.probabilities());
        let fitting = states.filter(|(state, _)| state[1..].iter().all(|&value| value == 1.0));
        let (sum, mass) = fitting.fold((0.0, 0.0), |(sum, mass), (state, share)| {
            (sum + state[0] * share, mass + share)
        });
        assert_close(&values(filled.mean_dim(0))[..1], &[sum / mass], 0.05);
    }
}

#[test]
fn training_comes_near_the_likelihood_of_the_model_that_made_the_data() {
    let device = default_device();
    for teacher in models(&device) {
        let units = teacher.hidden_units();
        let mut tensors = teacher.tensors();
        tensors.weight = tensors.weight * 1.5;
        let teacher = teacher.with_tensors(tensors);
        let rows = Enumeration::of(&teacher).rows(400, &device);
        let config = RbmConfig::for_layer(teacher.visible_layer().clone(), 3)
            .with_hidden_units(Some(units))
            .with_weight_deviation(0.1);
        let start = config
            .init(&device)
            .unwrap()
            .with_base_rates_of(&rows)
            .unwrap();
        let trainer = TrainerConfig::new()
            .with_batch_size(100)
            .with_epochs(100)
            .with_learning_rate(0.2)
            .with_schedule(crate::Schedule::Linear)
            .with_centered(true);
        let student = trainer
            .init()
            .unwrap()
            .fit(start, &rows)
            .unwrap()
            .into_model();
        let [best, found] = [teacher, student].map(|rbm| {
            let mut estimator = LikelihoodConfig::new().init().unwrap();
            estimator.measure(rbm, &rows).unwrap()
        });
        let [gain, most] = [&found, &best].map(|each| each.log_likelihood - each.baseline);
        assert!(gain > 0.7 * most - 0.005, "{units}: {gain} of {most}");
    }
}

#[test]
fn large_counts_beside_small_ones_train_at_the_usual_rate() {
    let device = default_device();
    let levels = [[3000.0, 2.0, 40.0], [3400.0, 9.0, 20.0]];
    let mut draws = burn_rbm_kernels::Draws::new(burn_rbm_kernels::Noise::new(0), 0);
    let counts =
        Vec::from_iter((0..200).flat_map(|row| levels[row % 2].map(|mean| draws.poisson(mean))));
    let rows = crate::tensors::tensor(counts, [200, 3], &device);
    let config = RbmConfig::for_layer(VisibleLayer::default().then(Units::Count, 3), 4);
    let start = config
        .init(&device)
        .unwrap()
        .with_base_rates_of(&rows)
        .unwrap();
    let trainer = TrainerConfig::new()
        .with_learning_rate(0.05)
        .with_centered(true);
    let trained = trainer
        .with_epochs(30)
        .init()
        .unwrap()
        .fit(start, &rows)
        .unwrap();
    assert_eq!(trained.learning_rate(), 0.05);
    // With each row's level known, only the Poisson noise would be left.
    let noise: f32 = levels.as_flattened().iter().sum::<f32>() / 2.0;
    let error = trained.model().evaluate(&rows).unwrap().squared_error;
    assert!(error < 2.0 * f64::from(noise), "{error}");
}

#[test]
fn what_a_unit_cannot_take_or_be_paired_with_is_refused_by_name() {
    let device = default_device();
    let counts = layer(&[Units::Count, Units::Ordinal(4)]);
    for units in [Units::Gaussian, Units::Relu, Units::Drelu, Units::Count] {
        let config = RbmConfig::for_layer(counts.clone(), 2).with_hidden_units(Some(units));
        let message = config.init(&device).unwrap_err().to_string();
        assert!(message.starts_with(&format!(
            "count visible units cannot be paired with {units}"
        )));
    }
    let rbm = RbmConfig::for_layer(counts, 2).init(&device).unwrap();
    for (row, wrong) in [([-1.0, 0.0], 0), ([f32::INFINITY, 0.0], 0), ([3.0, 5.0], 1)] {
        let refused = rbm.check(&Tensor::<2>::from_floats([row], &device));
        assert!(matches!(refused, Err(Error::NotTaken { column, .. }) if column == wrong));
    }
    let means = Tensor::<2>::from_floats([[1.0, 2.5]], &device);
    rbm.check(&means).unwrap();
    let likelihood = LikelihoodConfig::new()
        .init()
        .unwrap()
        .measure(rbm.clone(), &means);
    assert!(matches!(likelihood, Err(Error::NotTaken { column: 1, .. })));
    assert!(rbm.with_shape(Side::Hidden, means).is_err());
    assert!(
        RbmConfig::for_layer(layer(&[Units::Ordinal(0)]), 2)
            .init(&device)
            .is_err()
    );
    let relu = RbmConfig::new(2, 2).with_hidden_units(Some(Units::Relu));
    let model = Model::from(relu.init(&device).unwrap());
    assert!(matches!(
        crate::ClassRbm::from_rbm(model.rbm().unwrap(), 2),
        Err(Error::UnitType { .. })
    ));
}
