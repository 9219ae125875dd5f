//! Rows with weights, against the same rows repeated.

use std::iter::repeat_n;
use std::time::Duration;

use burn::Tensor;
use burn::tensor::Device;
use serde::Serialize;
use serde_json::Value;

use crate::regularizer::SparsityConfig;
use crate::testing::{Exact, Plain, assert_close, default_device, parameter_values, states};
use crate::{
    Batch, Bits, DbnConfig, DeepClassifier, Error, Examples, FineTunerConfig, GroupLayout, Groups,
    Labelled, Length, LikelihoodConfig, LinearProbeConfig, Measure, Measured, Model, Objective,
    Output, RbmConfig, RowWeights, Sampler, Schedule, TrainerConfig, Units, VarianceMode,
    VisibleLayer, Weighted,
};

on_every_backend!(every_measure_is_that_of_the_repeated_rows);

struct Case {
    distinct: Tensor<2>,
    counts: RowWeights,
    /// The distinct row that each repeated one is.
    copies: Vec<usize>,
    repeated: Tensor<2>,
}

impl Case {
    /// The rows count 0, 1, 4, 2, 2, 4 and 1 times, and so on.
    fn new(rows: &Plain, device: &Device) -> Self {
        let counts = (0..rows.dims[0]).map(|row| row * row % 7);
        let copies = counts.clone().enumerate();
        let copies = Vec::from_iter(copies.flat_map(|(row, count)| repeat_n(row, count)));
        Self {
            distinct: rows.tensor(device),
            counts: RowWeights::new(counts.map(|count| count as f64)).unwrap(),
            repeated: rows.select(&copies).tensor(device),
            copies,
        }
    }

    /// `work` gets the data, and the distinct row that each of its rows is.
    fn both<T>(&self, work: impl Fn(&dyn Examples, &[usize]) -> T) -> [T; 2] {
        let weighted = Weighted::new(&self.distinct, &self.counts).unwrap();
        let rows = Vec::from_iter(0..weighted.dims()[0]);
        [work(&weighted, &rows), work(&self.repeated, &self.copies)]
    }
}

/// All the numbers in some figures, but the counts of rows.
fn numbers(figures: impl Serialize) -> Vec<f64> {
    match serde_json::to_value(figures).unwrap() {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Object(mut fields) => {
            fields.retain(|name, _| !["rows", "total_weight"].contains(&name.as_str()));
            fields.values().flat_map(numbers).collect()
        }
        other => Vec::from_iter(other.as_f64()),
    }
}

/// Its first row, which weighs nothing, is far from the others.
fn mixed_rows() -> (VisibleLayer, Plain) {
    let noise = Plain::uniform(1, [40, 5]);
    let rows = Plain::from_fn([40, 5], |row, column| match column {
        0 if row == 0 => 1e3,
        0 => 4.0 * noise.at(row, 0) + (row % 2) as f64,
        1 | 2 => f64::from(noise.at(row, column) < 0.4),
        _ => f64::from(row % 2 == column - 3),
    });
    let layer = VisibleLayer::gaussian(1).then(Units::Bernoulli, 2);
    (layer.then(Units::Categorical, 2), rows)
}

fn every_measure_is_that_of_the_repeated_rows(device: &Device) {
    let binary = (VisibleLayer::binary(5), Plain::binary(2, [40, 5], 0.4));
    let groups = Groups::new("ring:2".parse::<GroupLayout>().unwrap(), 8).unwrap();
    // A software GPU takes long over each case.
    let cases = [binary, mixed_rows()].into_iter();
    for (layer, rows) in cases.take(1 + usize::from(crate::Backend::is_cpu(device))) {
        let [weighted, repeated] = Case::new(&rows, device).both(|data, _| {
            let config = RbmConfig::for_layer(layer.clone(), 8).with_weight_deviation(0.5);
            let rbm = config.init(device).unwrap();
            let rbm = rbm.with_base_rates_of(data).unwrap();
            let model = Model::from(rbm.clone());
            let spread = model.input_spread(data).unwrap();
            let mut estimator = LikelihoodConfig::new().init().unwrap();
            numbers((
                parameter_values(&rbm),
                model.evaluate(data).unwrap(),
                model.squared_error(data).unwrap(),
                model.topography(data, &groups).unwrap(),
                estimator.measure(model, data).unwrap(),
                rbm.pseudo_likelihood(data).ok(),
                [spread.variance, spread.principal_variance],
            ))
        });
        assert_close(&weighted, &repeated, 1e-4);
    }
}

#[test]
fn weights_stay_with_their_rows_across_chunks_and_have_no_scale() {
    let device = default_device();
    let case = Case::new(&Plain::binary(3, [5000, 4], 0.4), &device);
    let rbm = Exact::random(1, [4, 3], 1.0).rbm(&device);
    let shares = case.counts.values().iter().map(|count| count / 1e4);
    let shares = RowWeights::new(shares).unwrap();
    let weighted = Weighted::new(&case.distinct, &shares).unwrap();
    let [found, expected] = [&weighted as &dyn Examples, &case.repeated]
        .map(|data| numbers(rbm.evaluate(data).unwrap()));
    assert_close(&found, &expected, 1e-5);
    // Smoothing by one row must not swamp weights that sum to 1.
    let means = rbm.base_rates(&weighted).unwrap().means();
    assert_close(
        &means,
        &rbm.base_rates(&case.repeated).unwrap().means(),
        1e-4,
    );
}

#[test]
fn the_probes_are_those_of_the_repeated_rows() {
    let device = default_device();
    let rows = Plain::signed(4, [60, 3], 1.0);
    let noise = Plain::signed(5, [60, 1], 1.0);
    let quantity = |&row: &usize| rows.at(row, 0) - rows.at(row, 2) + noise.values[row];
    let [weighted, repeated] = Case::new(&rows, &device).both(|data, own| {
        let config = LinearProbeConfig::new().with_l2_weights(vec![3.0]);
        let quantities = Vec::from_iter(own.iter().map(quantity));
        let classes = Vec::from_iter(quantities.iter().map(|&each| usize::from(each > 0.0)));
        let labelled = Labelled::new(data, &classes).unwrap();
        let linear = config.fit(labelled, labelled, &device).unwrap();
        let measured = Measured::new(data, &quantities).unwrap();
        let ridge = config.fit_ridge(measured, measured, &device, |_| {});
        let ridge = ridge.unwrap();
        numbers((
            linear.predict(&rows.tensor(&device)).unwrap(),
            [linear.validation_error(), linear.error(labelled).unwrap()],
            ridge.predict(&rows.tensor(&device)).unwrap(),
            [ridge.validation_rmse(), ridge.rmse(measured).unwrap()],
        ))
    });
    assert_close(&weighted, &repeated, 1e-3);
}

/// An epoch of counts has just the batches of the repeated rows.
#[test]
fn every_kind_of_training_on_counts_is_that_on_the_repeated_rows() {
    let device = default_device();
    let (layer, rows) = mixed_rows();
    let [weighted, repeated] = Case::new(&rows, &device).both(|data, own| {
        let config = TrainerConfig::new().with_epochs(2).with_learning_rate(0.05);
        let config = config.with_centered(true).with_sampler(Sampler::Pcd);
        let learning = config.clone().with_variance(VarianceMode::Learned);
        let penalty = SparsityConfig::new(0.5).init().unwrap();
        let trainer = learning.init().unwrap().with_regularizer(penalty);
        let first = RbmConfig::for_layer(layer.clone(), 4)
            .init(&device)
            .unwrap();
        let first = first.with_base_rates_of(data).unwrap();
        let alone = trainer.with_validation(data).fit(first.clone(), data);
        let alone = alone.unwrap();

        let session = config
            .init()
            .unwrap()
            .session(first.clone(), data, Length::Open);
        let mut session = session.unwrap();
        session.pass(data).unwrap();

        let classes = Vec::from_iter(own.iter().map(|row| usize::from(row % 3 == 0)));
        let labelled = Labelled::new(data, &classes).unwrap();
        let trainer = config.clone().with_measure(Measure::ClassError).init();
        let model = crate::ClassRbm::from_rbm(&first, 2).unwrap();
        let classifier = trainer
            .unwrap()
            .fit_classifier(model, labelled, Objective::Hybrid(0.5));
        let classifier = classifier.unwrap();

        let dbn = DbnConfig::new(5, vec![4, 3]).with_visible_layer(Some(layer.clone()));
        let dbn = dbn.init(&device).unwrap();
        let dbn = dbn.pretrain(data, |_| config.init()).unwrap();
        let network = DeepClassifier::new(dbn.encoder(), 2).unwrap();
        let tuner = FineTunerConfig::new().with_epochs(2).with_batch_size(10);
        let tuned = tuner.init().unwrap().fit_classifier(network, labelled);
        let tuned = tuned.unwrap();
        let network = Model::from(tuned.model().clone());
        let inputs = rows.tensor(&device);
        let mut probs = network.outputs(&inputs, Output::ClassProbs).unwrap();

        let last = &alone.history()[1];
        numbers((
            [alone.model(), &session.model().unwrap()].map(parameter_values),
            [classifier.model().joint(), &dbn.layers()[1]].map(parameter_values),
            (last.steps, last.train, last.validation, last.penalties[0].1),
            [classifier.history()[1].train, tuned.history()[1].train],
            crate::tensors::values(probs.next().unwrap().unwrap()),
        ))
    });
    assert_close(&weighted, &repeated, 1e-4);
}

#[test]
fn very_uneven_shares_of_all_the_states_are_learned() {
    let device = default_device();
    let shares = [0.6, 0.25, 0.02, 0.08, 0.001, 0.049, 0.0, 0.0];
    let weights = RowWeights::new(shares).unwrap();
    let rows = states(3).tensor(&device);
    let config = TrainerConfig::new()
        .with_epochs(3000)
        .with_learning_rate(0.5);
    let config = config.with_gibbs_steps(10).with_centered(true);
    let trainer = config.with_schedule(Schedule::Linear).init().unwrap();
    let rbm = RbmConfig::new(3, 6)
        .with_weight_deviation(0.5)
        .init(&device);
    let trained = trainer.fit(rbm.unwrap(), &Weighted::new(&rows, &weights).unwrap());
    assert_close(
        &Exact::of(trained.unwrap().model()).marginal(),
        &shares,
        0.03,
    );
}

/// Each session takes one step at the rate 1, which is minus its gradient.
#[test]
fn the_expected_step_on_a_weighted_batch_is_the_weighted_gradient() {
    const SEEDS: u64 = 600;
    let device = default_device();
    let exact = Exact::random(3, [2, 2], 1.0);
    let shares = [0.1, 0.0, 0.65, 0.25];
    let contrast = exact.contrast(&exact.after_gibbs(&shares, 1), &shares);
    let rbm = exact.rbm(&device);
    let rows = states(2).tensor(&device);
    let forms = [
        Batch::from(rows.clone()),
        Batch::from(Bits::new(vec![0, 1, 2, 3], [4, 2]).unwrap()),
        Batch::with_gaps(rows.clone()).unwrap(),
    ];
    for batch in forms {
        let batch = batch
            .with_weights(RowWeights::new(shares).unwrap())
            .unwrap();
        let mut gradient = Vec::from_iter(parameter_values(&rbm).into_iter().map(f64::from));
        for seed in 0..SEEDS {
            let config = TrainerConfig::new().with_learning_rate(1.0).with_seed(seed);
            let session = config
                .init()
                .unwrap()
                .session(rbm.clone(), &rows, Length::Open);
            let mut session = session.unwrap();
            session.step(batch.clone()).unwrap();
            let after = parameter_values(&session.model().unwrap());
            for (mean, value) in gradient.iter_mut().zip(after) {
                *mean -= f64::from(value) / SEEDS as f64;
            }
        }
        assert_close(&gradient, &contrast, 0.04);
    }
}

#[test]
fn a_run_resumes_to_the_bit_with_its_own_weights_and_with_no_others() {
    let device = default_device();
    let rows = Plain::binary(1, [30, 4], 0.5).tensor(&device);
    let [own, other] =
        [1, 2].map(|seed| RowWeights::new(Plain::uniform(seed, [30, 1]).values).unwrap());
    let [own, other] = [&own, &other].map(|weights| Weighted::new(&rows, weights).unwrap());
    let rbm = RbmConfig::new(4, 3).init(&device).unwrap();
    let trainer = || TrainerConfig::new().with_epochs(3).init().unwrap();
    let mut saved = Vec::new();
    let saving = TrainerConfig::new().with_epochs(3).init().unwrap();
    let saving = saving.with_checkpoints(Duration::ZERO, |checkpoint| {
        saved.push(checkpoint);
        Ok(())
    });
    let unbroken = saving.fit(rbm.clone(), &own).unwrap();
    let resume = |data: &dyn Examples| trainer().resuming(saved[4].clone()).fit(rbm.clone(), data);
    let resumed = resume(&own).unwrap();
    assert_eq!(
        parameter_values(resumed.model()),
        parameter_values(unbroken.model())
    );
    for data in [&other as &dyn Examples, &rows] {
        let error = resume(data).unwrap_err().to_string();
        assert!(error.contains("row weights"), "{error}");
    }
}

#[test]
fn weights_of_another_length_are_refused() {
    let rows = states(2).tensor(&default_device());
    let weights = RowWeights::new([1, 2, 3]).unwrap();
    assert!(matches!(
        Weighted::new(&rows, &weights),
        Err(Error::Shape { .. })
    ));
    assert!(Batch::from(rows).with_weights(weights).is_err());
}
