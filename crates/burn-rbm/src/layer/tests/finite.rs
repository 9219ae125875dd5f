//! Every unit type on either side, against sums over all the states in `f64`.

use std::iter::zip;

use burn::Tensor;
use burn::module::Module;
use burn::tensor::Device;

use crate::regularizer::{EntropyConfig, WeightDecayConfig};
use crate::tensors::{log_sum_exp, values};
use crate::testing::{Plain, assert_close, default_device};
use crate::{
    ClassRbm, ContrastiveDivergenceConfig, Dbn, Error, Generator, LikelihoodConfig,
    LikelihoodMethod, Model, ModelFile, Rbm, RbmConfig, Sampler, SimulatorConfig, TrainerConfig,
    UnitType, Units, VisibleLayer,
};

on_every_backend!(
    free_energies_means_and_log_z_are_those_of_the_sums,
    gaussian_hidden_units_have_their_closed_forms,
);

/// −1, 0 or 2, with `U = κx² + 1`. Nothing about it is symmetric, or zero at zero.
#[derive(Debug)]
struct Ternary;

const STATES: [f32; 3] = [-1.0, 0.0, 2.0];

impl Ternary {
    fn weights(&self, inputs: &Tensor<2>, shape: &[Tensor<2>]) -> [Tensor<2>; 3] {
        STATES.map(|state| (inputs.clone() * state - shape[0].clone() * state * state - 1.0).exp())
    }
}

impl UnitType for Ternary {
    fn potential(&self, values: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        values.square() * shape[0].clone() + 1.0
    }

    fn log_partition(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        let [low, zero, high] = self.weights(&inputs, shape);
        (low + zero + high).log()
    }

    fn mean(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        let [low, zero, high] = self.weights(&inputs.clamp(-20.0, 20.0), shape);
        (high.clone() * 2.0 - low.clone()) / (low + zero + high)
    }

    fn draw(&self, inputs: Tensor<2>, shape: &[Tensor<2>], generator: &mut Generator) -> Tensor<2> {
        let [low, zero, high] = self.weights(&inputs, shape);
        let point = generator.uniform_like(&inputs) * (low.clone() + zero.clone() + high);
        let is_high = point.clone().greater_equal(low.clone() + zero);
        inputs
            .zeros_like()
            .mask_fill(point.lower(low), -1.0)
            .mask_fill(is_high, 2.0)
    }

    fn initial_shape(&self) -> Vec<f32> {
        vec![0.3]
    }

    fn states(&self) -> Option<Vec<f32>> {
        Some(STATES.to_vec())
    }
}

fn ternary() -> Units {
    Units::custom(&Ternary)
}

/// In the first two the hidden layer is the smaller, and in the next two the visible one.
fn models(device: &Device) -> Vec<Rbm> {
    let mixed = VisibleLayer::binary(1)
        .then(ternary(), 1)
        .then(Units::Categorical, 3)
        .then(ternary(), 1);
    let pairs = [
        (mixed.clone(), ternary(), 2),
        (mixed, Units::Categorical, 3),
        (VisibleLayer::binary(3), ternary(), 3),
        (
            VisibleLayer::default().then(ternary(), 2),
            Units::Bernoulli,
            4,
        ),
    ];
    let model = |(layer, units, count)| {
        let config = RbmConfig::for_layer(layer, count).with_hidden_units(Some(units));
        let rbm = config.init(device).unwrap();
        let mut seed = 0;
        let tensors = rbm.tensors().map(|tensor| {
            seed += 1;
            Plain::signed(seed, tensor.dims(), 0.6).tensor(device) + tensor
        });
        rbm.with_tensors(tensors)
    };
    pairs.into_iter().map(model).collect()
}

fn all_states(layer: &VisibleLayer) -> Plain {
    let mut rows = vec![Vec::new()];
    for (units, span) in layer.variables() {
        let one_hot = |level| Vec::from_iter(span.clone().map(|unit| f64::from(unit == level)));
        let own = match units {
            Units::Bernoulli => vec![vec![0.0], vec![1.0]],
            Units::Categorical => span.clone().map(one_hot).collect(),
            _ => STATES.iter().map(|&state| vec![state.into()]).collect(),
        };
        let longer =
            |row: &Vec<f64>| Vec::from_iter(own.iter().map(|own| [&row[..], own].concat()));
        rows = rows.iter().flat_map(longer).collect();
    }
    Plain::from_fn([rows.len(), layer.width()], |row, unit| rows[row][unit])
}

struct Sums {
    visible: Plain,
    hidden: Plain,
    /// `−E` of each pair.
    logs: Plain,
}

impl Sums {
    /// For `rbm` with these values of its parameters, in the order of [`Rbm::tensors`].
    fn new(rbm: &Rbm, parameters: &[f64]) -> Self {
        let mut rest = parameters;
        let own = rbm.tensors().map(|tensor| {
            let [rows, columns] = tensor.dims();
            let own = rest.split_off(..rows * columns).unwrap();
            Plain::from_fn([rows, columns], |row, column| own[row * columns + column])
        });
        let alone = |layer: &VisibleLayer, bias: &Plain, shape: &Option<Plain>, states: &Plain| {
            let term = |row, (unit, units)| {
                let value: f64 = states.at(row, unit);
                let shape = shape.as_ref().filter(|_| units == ternary());
                bias.at(0, unit) * value
                    - shape.map_or(0.0, |own| own.at(0, unit) * value * value + 1.0)
            };
            let sum = |row| {
                layer
                    .units()
                    .enumerate()
                    .map(|unit| term(row, unit))
                    .sum::<f64>()
            };
            Vec::from_iter((0..states.dims[0]).map(sum))
        };
        let visible = all_states(rbm.visible_layer());
        let hidden = all_states(&rbm.hidden_layer());
        let of_visible = alone(
            rbm.visible_layer(),
            &own.visible_bias,
            &own.visible_shape,
            &visible,
        );
        let of_hidden = alone(
            &rbm.hidden_layer(),
            &own.hidden_bias,
            &own.hidden_shape,
            &hidden,
        );
        let coupling = visible.times(&own.weight).times(&hidden.transposed());
        let logs = Plain::from_fn(coupling.dims, |v, h| {
            coupling.at(v, h) + of_visible[v] + of_hidden[h]
        });
        Self {
            visible,
            hidden,
            logs,
        }
    }

    fn of(rbm: &Rbm) -> Self {
        Self::new(rbm, &parameters(rbm))
    }

    fn log_z(&self) -> f64 {
        log_sum_exp(&self.logs.values)
    }

    /// `−F` of each visible state.
    fn log_weights(&self) -> Vec<f64> {
        self.logs.rows().map(log_sum_exp).collect()
    }

    fn marginal(&self) -> Vec<f64> {
        self.log_weights()
            .iter()
            .map(|log| (log - self.log_z()).exp())
            .collect()
    }

    fn log_likelihood(&self, rows: &[usize]) -> f64 {
        let logs = self.log_weights();
        rows.iter().map(|&row| logs[row]).sum::<f64>() / rows.len() as f64 - self.log_z()
    }
}

fn parameters(rbm: &Rbm) -> Vec<f64> {
    rbm.tensors()
        .all()
        .flat_map(values)
        .map(f64::from)
        .collect()
}

fn log_z(rbm: &Rbm, rows: &Tensor<2>, method: LikelihoodMethod) -> f64 {
    let config = LikelihoodConfig::new()
        .with_method(method)
        .with_temperatures(60)
        .with_chains(2000);
    config
        .init()
        .unwrap()
        .measure(rbm.clone(), rows)
        .unwrap()
        .log_z
}

fn free_energies_means_and_log_z_are_those_of_the_sums(device: &Device) {
    for rbm in models(device) {
        let sums = Sums::of(&rbm);
        let rows = sums.visible.tensor(device);
        let logs = sums.log_weights();
        assert_close(
            &values(-rbm.free_energy(rows.clone()).unwrap()),
            &logs,
            1e-4,
        );
        let posterior = Plain::from_fn(sums.logs.dims, |v, h| (sums.logs.at(v, h) - logs[v]).exp());
        let means = values(rbm.hidden_probs(rows.clone()).unwrap());
        assert_close(&means, &posterior.times(&sums.hidden).values, 1e-4);
        assert_close(
            &[log_z(&rbm, &rows, LikelihoodMethod::Exact)],
            &[sums.log_z()],
            1e-4,
        );
    }
}

#[test]
fn annealing_and_sampling_reach_the_sums() {
    const DRAWS: usize = 10_000;
    let device = default_device();
    for rbm in models(&device) {
        let sums = Sums::of(&rbm);
        let rows = sums.visible.tensor(&device);
        assert_close(
            &[log_z(&rbm, &rows, LikelihoodMethod::Annealing)],
            &[sums.log_z()],
            0.03,
        );

        let mut simulator = SimulatorConfig::new().with_gibbs_steps(24).init().unwrap();
        let drawn = Plain::from_tensor(simulator.sample(&rbm.into(), DRAWS).unwrap().rows);
        for (state, expected) in zip(sums.visible.rows(), sums.marginal()) {
            let share = drawn.rows().filter(|row| *row == state).count() as f64 / DRAWS as f64;
            let deviation = (expected / DRAWS as f64).sqrt();
            assert!(
                (share - expected).abs() < 4.5 * deviation + 2e-4,
                "{share} for {expected}"
            );
        }
    }
}

#[test]
fn the_gradient_of_every_parameter_is_that_of_the_likelihood() {
    let device = default_device();
    for rbm in models(&device) {
        let picked = [1, 2, 7, 7];
        let batch = Sums::of(&rbm)
            .visible
            .select(&picked)
            .tensor(&device)
            .repeat_dim(0, 5000);
        let config = ContrastiveDivergenceConfig::new().with_gibbs_steps(20);
        let gradients = config.init().unwrap().gradients(&rbm, batch).unwrap();
        let ids = rbm.ids();
        let vectors = [ids.visible_bias, ids.hidden_bias];
        let found = ids.all().flat_map(|id| match vectors.contains(&id) {
            true => values(gradients.get::<1>(id).unwrap()),
            false => values(gradients.get::<2>(id).unwrap()),
        });

        let own = parameters(&rbm);
        let loss = |index: usize, step: f64| {
            let mut moved = own.clone();
            moved[index] += step;
            -Sums::new(&rbm, &moved).log_likelihood(&picked)
        };
        let expected = (0..own.len()).map(|index| (loss(index, 1e-5) - loss(index, -1e-5)) / 2e-5);
        assert_close(&Vec::from_iter(found), &Vec::from_iter(expected), 0.06);
    }
}

#[test]
fn training_nears_the_best_likelihood_and_a_record_holds_the_result() {
    let device = default_device();
    let picked = [1, 2, 7, 7];
    let best = 0.5 * 0.25f64.ln() + 0.5 * 0.5f64.ln();
    for start in models(&device) {
        let data = Sums::of(&start)
            .visible
            .select(&picked)
            .tensor(&device)
            .repeat_dim(0, 10);
        let config = TrainerConfig::new()
            .with_sampler(Sampler::Pcd)
            .with_learning_rate(0.05);
        let trainer = config.with_epochs(500).with_batch_size(40).init().unwrap();
        let first = start.clone().with_base_rates_of(&data).unwrap();
        let trained = trainer.fit(first, &data).unwrap().into_model();
        let found = Sums::of(&trained).log_likelihood(&picked);
        let mut estimator = LikelihoodConfig::new().init().unwrap();
        let measured = estimator.measure(trained.clone(), &data).unwrap();
        assert_close(&[measured.log_likelihood], &[found], 1e-3);
        assert!(
            found - measured.baseline > 0.4 * (best - measured.baseline),
            "{measured:?}"
        );

        let loaded = start.load_record(trained.clone().into_record());
        assert_eq!(parameters(&loaded), parameters(&trained));
    }
}

#[test]
fn base_rates_give_a_unit_its_columns_mean() {
    let device = default_device();
    let data = Tensor::<2>::from_floats([[2., -1.], [2., 0.], [0., -1.], [-1., -1.]], &device);
    let config = RbmConfig::for_layer(VisibleLayer::default().then(ternary(), 2), 1);
    let rbm = config
        .init(&device)
        .unwrap()
        .with_base_rates_of(&data)
        .unwrap();
    let means = rbm.visible_means(Tensor::zeros([1, 1], &device)).unwrap();
    assert_close(&values(means), &[0.75, -0.75], 2e-3);
}

/// With `a = vW + c`, `−F = bᵀv + Σ a²/2 + ½·ln 2π`.
fn gaussian_hidden_units_have_their_closed_forms(device: &Device) {
    let config = RbmConfig::new(4, 2).with_hidden_units(Some(Units::Gaussian));
    let rbm = config
        .with_weight_deviation(0.5)
        .with_hidden_bias(0.3)
        .init(device)
        .unwrap();
    let states = all_states(rbm.visible_layer());
    let rows = states.tensor(device);
    let inputs = states
        .times(&Plain::from_tensor(rbm.weight()))
        .map(|input| input + 0.3);
    let log = |inputs: &[f64]| {
        inputs.iter().map(|a| a * a / 2.0).sum::<f64>() + std::f64::consts::TAU.ln()
    };
    let logs = Vec::from_iter(inputs.rows().map(log));
    assert_close(
        &values(rbm.hidden_probs(rows.clone()).unwrap()),
        &inputs.values,
        1e-5,
    );
    assert_close(
        &values(-rbm.free_energy(rows.clone()).unwrap()),
        &logs,
        1e-4,
    );
    let found = [LikelihoodMethod::Exact, LikelihoodMethod::Annealing]
        .map(|method| log_z(&rbm, &rows, method));
    assert_close(&found, &[log_sum_exp(&logs); 2], 0.02);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.safetensors");
    ModelFile::new(rbm).save(&path).unwrap();
    let loaded = ModelFile::load(&path, device).unwrap();
    assert_close(
        &values(-loaded.model().rbm().unwrap().free_energy(rows).unwrap()),
        &logs,
        1e-4,
    );
}

#[test]
fn what_has_no_formula_for_a_unit_type_refuses_it_by_name() {
    let device = default_device();
    let rbm = models(&device).remove(0);
    let rows = Sums::of(&rbm).visible.tensor(&device);
    let trainer = || TrainerConfig::new().with_epochs(1);
    let folder = tempfile::tempdir().unwrap();
    for error in [
        ModelFile::new(rbm.clone())
            .save(folder.path().join("model"))
            .unwrap_err(),
        Dbn::new(vec![rbm.clone()]).unwrap_err(),
        ClassRbm::from_rbm(&rbm, 2).unwrap_err(),
        Model::from(rbm.clone()).encoder().unwrap_err(),
        rbm.pseudo_likelihood(&rows).unwrap_err(),
        SimulatorConfig::new()
            .init()
            .unwrap()
            .impute(&rbm.clone().into(), &rows, crate::Fill::Mode)
            .err()
            .unwrap(),
        trainer()
            .with_dropout(0.5)
            .init()
            .unwrap()
            .fit(rbm.clone(), &rows)
            .unwrap_err(),
    ] {
        assert!(
            matches!(&error, Error::UnitType { units, .. } if units == "Ternary"),
            "{error}"
        );
    }
    let shapes = RbmConfig::for_layer(VisibleLayer::gaussian(2).then(ternary(), 1), 2);
    assert!(matches!(shapes.init(&device), Err(Error::TwoShapes { .. })));
    let beyond =
        rbm.check(&(rows.clone() * Tensor::from_floats([[1., 2., 1., 1., 1., 1.]], &device)));
    assert!(matches!(beyond, Err(Error::NotTaken { column: 1, .. })));

    let decayed = trainer()
        .init()
        .unwrap()
        .with_regularizer(WeightDecayConfig::new(0.1).init().unwrap());
    decayed.fit(rbm.clone(), &rows).unwrap();
    let entropy = trainer()
        .init()
        .unwrap()
        .with_regularizer(EntropyConfig::new(0.1).init().unwrap());
    assert!(matches!(
        entropy.fit(rbm, &rows),
        Err(Error::PenaltyOnProbabilities { .. })
    ));
}
