use burn::tensor::Device;

use super::*;
use crate::Objective;
use crate::tensors::values;
use crate::testing::{
    Exact, Plain, assert_close, default_device, layer_states, mixed_layer, parameter_values, states,
};
use crate::{
    Error, Labelled, LikelihoodConfig, LikelihoodMethod, Measure, RbmConfig, TrainerConfig,
};

on_every_backend!(
    inference_equals_enumeration,
    the_discriminative_step_is_the_gradient_of_the_exact_loss,
    the_hybrid_step_is_the_weighted_sum_of_the_two,
);

/// The last three of the mixed layer's nine units are the class.
const INPUTS: usize = 6;
const CLASSES: usize = 3;
const HIDDEN: usize = 4;

fn classifier(exact: &Exact, device: &Device) -> ClassRbm {
    ClassRbm::from_joint(exact.rbm(device).with_visible_layer(mixed_layer()).unwrap()).unwrap()
}

/// All twelve states of the inputs, and a class for each.
fn data(model: &ClassRbm) -> (Plain, Vec<usize>) {
    (
        layer_states(model.input_layer()),
        (0..12).map(|row| row * row % 5 % CLASSES).collect(),
    )
}

fn joined(inputs: &[f64], class: usize) -> Vec<f64> {
    inputs
        .iter()
        .copied()
        .chain((0..CLASSES).map(|each| f64::from(each == class)))
        .collect()
}

/// `Σₕ exp(−E)` for each row and class.
fn weights(exact: &Exact, x: &Plain) -> Plain {
    let rows: Vec<_> = x.rows().collect();
    Plain::from_fn([x.dims[0], CLASSES], |row, class| {
        exact.log_weight(&joined(rows[row], class)).exp()
    })
}

fn loss(exact: &Exact, x: &Plain, classes: &[usize]) -> f64 {
    let posterior = Exact::conditional(&weights(exact, x));
    -(posterior.rows().zip(classes))
        .map(|(row, &class)| row[class].ln())
        .sum::<f64>()
        / classes.len() as f64
}

fn inference_equals_enumeration(device: &Device) {
    let exact = Exact::random(1, [INPUTS + CLASSES, HIDDEN], 1.5);
    let model = classifier(&exact, device);
    let (x, classes) = data(&model);
    let (weights, inputs) = (weights(&exact, &x), x.tensor(device));
    let posterior = Exact::conditional(&weights);
    let free_energies: Vec<f64> = weights
        .rows()
        .map(|row| -row.iter().sum::<f64>().ln())
        .collect();
    let (hidden, rows) = (states(HIDDEN), x.rows().collect::<Vec<_>>());
    let hidden_states: Vec<_> = hidden.rows().collect();
    let over_hidden = Plain::from_fn([12, 1 << HIDDEN], |row, state| {
        (0..CLASSES)
            .map(|class| (-exact.energy(&joined(rows[row], class), hidden_states[state])).exp())
            .sum()
    });

    assert_close(
        &values(model.class_probs(inputs.clone()).unwrap()),
        &posterior.values,
        1e-5,
    );
    assert_close(
        &values(model.free_energy(inputs.clone()).unwrap()),
        &free_energies,
        1e-5,
    );
    let expected = Exact::conditional(&over_hidden).times(&hidden);
    assert_close(
        &values(model.hidden_probs(inputs.clone()).unwrap()),
        &expected.values,
        1e-5,
    );
    let predicted = model.predict(&inputs).unwrap();
    assert!(
        (posterior.rows().zip(&predicted))
            .all(|(row, &class)| row.iter().all(|&p| p <= row[class]))
    );
    let wrong = predicted
        .iter()
        .zip(&classes)
        .filter(|(a, b)| a != b)
        .count();
    assert_eq!(
        model
            .error(Labelled::new(&inputs, &classes).unwrap())
            .unwrap(),
        wrong as f64 / 12.0
    );

    let found = LikelihoodConfig::new()
        .init()
        .unwrap()
        .measure(model, &inputs)
        .unwrap();
    let expected = -free_energies.iter().sum::<f64>() / 12.0 - exact.log_z(&mixed_layer());
    assert_close(&[found.log_likelihood], &[expected], 1e-5);
}

/// The parameters before one step at rate 1, less those after it.
fn step(exact: &Exact, objective: Objective, device: &Device) -> Vec<f32> {
    let model = classifier(exact, device);
    let ((x, classes), before) = (data(&model), parameter_values(model.joint()));
    let config = TrainerConfig::new()
        .with_epochs(1)
        .with_batch_size(12)
        .with_learning_rate(1.0);
    let (trainer, inputs) = (
        config
            .with_measure(Measure::ClassLogLikelihood)
            .init()
            .unwrap(),
        x.tensor(device),
    );
    let trained = trainer
        .fit_classifier(model, Labelled::new(&inputs, &classes).unwrap(), objective)
        .unwrap();
    let after = trained.model().joint();
    assert_close(
        &[trained.history()[0].train],
        &[-loss(&Exact::of(after), &x, &classes)],
        1e-5,
    );
    before
        .iter()
        .zip(parameter_values(after))
        .map(|(before, after)| before - after)
        .collect()
}

fn the_discriminative_step_is_the_gradient_of_the_exact_loss(device: &Device) {
    let exact = Exact::random(2, [INPUTS + CLASSES, HIDDEN], 1.5);
    let model = classifier(&exact, &device.clone().autodiff());
    let (x, classes) = data(&model);
    let expected = exact.differences(|moved| loss(moved, &x, &classes));
    assert_close(
        &step(&exact, Objective::Discriminative, device),
        &expected,
        1e-5,
    );

    let labels = Plain::from_fn([12, CLASSES], |row, class| {
        f64::from(classes[row] == class) / -12.0
    });
    let log_probs = model.class_log_probs(x.tensor(device)).unwrap();
    let gradients = (log_probs * labels.tensor(device)).sum().backward();
    let found = values(model.joint().weight().grad(&gradients).unwrap());
    assert_close(&found, &expected[..found.len()], 1e-5);
}

fn the_hybrid_step_is_the_weighted_sum_of_the_two(device: &Device) {
    let exact = Exact::random(3, [INPUTS + CLASSES, HIDDEN], 1.5);
    let [generative, discriminative, hybrid] = [
        Objective::Generative,
        Objective::Discriminative,
        Objective::Hybrid(0.25),
    ]
    .map(|objective| step(&exact, objective, device));
    let expected: Vec<f32> = discriminative
        .iter()
        .zip(generative)
        .map(|(d, g)| d + 0.25 * g)
        .collect();
    assert_close(&hybrid, &expected, 1e-5);
}

#[test]
fn every_objective_learns_exclusive_or() {
    let device = default_device();
    let inputs =
        Plain::from_fn([40, 4], |row, column| (row >> (column / 2) & 1) as f64).tensor(&device);
    let classes: Vec<usize> = (0..40).map(|row| (row ^ row >> 1) & 1).collect();
    let data = Labelled::new(&inputs, &classes).unwrap();
    for objective in [
        Objective::Generative,
        Objective::Discriminative,
        Objective::Hybrid(0.1),
    ] {
        let model = RbmConfig::new(4, 16)
            .with_weight_deviation(0.5)
            .init_classifier(2, &device)
            .unwrap();
        let config = TrainerConfig::new()
            .with_epochs(150)
            .with_learning_rate(0.5)
            .with_measure(Measure::ClassError);
        let trainer = config.init().unwrap().with_labelled_validation(data);
        let trained = trainer.fit_classifier(model, data, objective).unwrap();
        assert_eq!(trained.model().error(data).unwrap(), 0.0, "{objective:?}");
        assert_eq!(trained.history()[149].validation, Some(0.0));
    }
}

#[test]
fn annealing_finds_the_likelihood_of_the_inputs() {
    let (device, exact) = (
        default_device(),
        Exact::random(4, [INPUTS + CLASSES, HIDDEN], 2.0),
    );
    let model = classifier(&exact, &device);
    let inputs = data(&model).0.tensor(&device);
    let [exact, annealed] = [LikelihoodMethod::Exact, LikelihoodMethod::Annealing].map(|method| {
        let config = LikelihoodConfig::new()
            .with_method(method)
            .with_temperatures(1000);
        config
            .init()
            .unwrap()
            .measure(model.clone(), &inputs)
            .unwrap()
    });
    let found = [
        annealed.log_likelihood,
        annealed.annealing.unwrap().reverse_log_likelihood,
    ];
    assert_close(&found, &[exact.log_likelihood; 2], 0.05);
}

#[test]
fn after_dropout_the_posterior_is_the_geometric_mean_over_the_masks() {
    let (device, exact) = (
        default_device(),
        Exact::random(6, [INPUTS + CLASSES, HIDDEN], 1.5),
    );
    let joint = classifier(&exact, &device)
        .into_joint()
        .with_keep_rate(0.5)
        .unwrap();
    let model = ClassRbm::from_joint(joint).unwrap();
    let (x, mut logs) = (data(&model).0, Plain::from_fn([12, CLASSES], |_, _| 0.0));
    for mask in states(HIDDEN).rows() {
        let hidden_bias = Plain::from_fn([1, HIDDEN], |_, unit| {
            exact.hidden_bias.at(0, unit) - 40.0 * mask[unit]
        });
        let thinned = Exact {
            hidden_bias,
            ..exact.clone()
        };
        logs = logs.plus(
            &Exact::conditional(&weights(&thinned, &x)).map(f64::ln),
            1.0 / 16.0,
        );
    }
    let found = values(model.class_probs(x.tensor(&device)).unwrap());
    assert_close(
        &found,
        &Exact::conditional(&logs.map(f64::exp)).values,
        1e-5,
    );
}

#[test]
fn a_pretrained_rbm_keeps_its_features_as_a_classifier() {
    let device = default_device();
    let (rbm, inputs) = (
        Exact::random(5, [5, 4], 1.0).rbm(&device),
        states(5).tensor(&device),
    );
    let model = ClassRbm::from_rbm(&rbm, 4).unwrap();
    assert_close(
        &values(model.hidden_probs(inputs.clone()).unwrap()),
        &values(rbm.hidden_probs(inputs.clone()).unwrap()),
        1e-6,
    );
    assert_close(
        &values(model.class_probs(inputs).unwrap()),
        &[0.25; 128],
        1e-6,
    );
}

#[test]
fn misuse_is_an_error() {
    let device = default_device();
    let (config, inputs) = (RbmConfig::new(2, 3), states(2).tensor(&device));
    let model = config.init_classifier(2, &device).unwrap();
    let trainer = || TrainerConfig::new().init().unwrap();
    let fit = |trainer: crate::Trainer, classes: &[usize], objective| {
        trainer
            .fit_classifier(
                model.clone(),
                Labelled::new(&inputs, classes).unwrap(),
                objective,
            )
            .unwrap_err()
    };
    for error in [
        config.init_classifier(1, &device).unwrap_err(),
        config.init_classifier(usize::MAX, &device).unwrap_err(),
        ClassRbm::from_joint(config.init(&device).unwrap()).unwrap_err(),
        fit(trainer(), &[0, 1, 2, 0], Objective::Generative),
        fit(trainer(), &[0; 4], Objective::Hybrid(-1.0)),
    ] {
        assert!(matches!(error, Error::Setting { .. }), "{error}");
    }
    let by_error = TrainerConfig::new()
        .with_measure(Measure::ClassError)
        .init()
        .unwrap();
    for error in [
        fit(
            trainer().with_validation(&inputs),
            &[0; 4],
            Objective::Generative,
        ),
        by_error
            .fit(config.init(&device).unwrap(), &inputs)
            .unwrap_err(),
    ] {
        assert!(
            matches!(
                error,
                Error::UnlabelledValidation | Error::NotClassifier { .. }
            ),
            "{error}"
        );
    }
}
