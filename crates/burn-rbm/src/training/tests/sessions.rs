//! A session's steps, against whole runs.

use burn::Tensor;
use burn::tensor::Device;

use crate::regularizer::{SparsityConfig, WarmUp};
use crate::testing::{Exact, Plain, assert_close, default_device, parameter_values};
use crate::{
    Batch, Bits, Error, Labelled, Length, Objective, Rbm, RbmConfig, Sampler, Schedule, Session,
    Trainer, TrainerConfig, Units, VisibleLayer,
};

on_every_backend!(bits_give_the_steps_of_their_floats);

/// Every part of it has a state.
fn trainer(epochs: usize) -> Trainer<'static> {
    let config = TrainerConfig::new()
        .with_epochs(epochs)
        .with_sampler(Sampler::Tempering)
        .with_temperatures(3)
        .with_momentum(0.7)
        .with_centered(true)
        .with_averaging(0.5)
        .with_schedule(Schedule::Linear);
    let sparsity = WarmUp::new(SparsityConfig::new(0.5).init().unwrap(), 2..9).unwrap();
    config.init().unwrap().with_regularizer(sparsity)
}

fn case() -> (Rbm, Tensor<2>) {
    let device = default_device();
    let rbm = RbmConfig::new(6, 4).init(&device).unwrap();
    (rbm, Plain::binary(0, [25, 6], 0.4).tensor(&device))
}

fn open(rbm: &Rbm, first: &Tensor<2>) -> Session {
    let trainer = TrainerConfig::new().init().unwrap();
    trainer.session(rbm.clone(), first, Length::Open).unwrap()
}

fn weights(session: &Session) -> Vec<f32> {
    parameter_values(&session.model().unwrap())
}

#[test]
fn passes_are_the_epochs_of_a_run_on_any_thread_and_across_a_checkpoint() {
    let (rbm, data) = case();
    let expected = parameter_values(trainer(6).fit(rbm.clone(), &data).unwrap().model());

    let mut session = trainer(1)
        .session(rbm.clone(), &data, Length::Steps(18))
        .unwrap();
    let chunk = data.clone();
    let first_passes = std::thread::spawn(move || {
        (0..4).for_each(|_| session.pass(&chunk).unwrap());
        session
    });
    let session = first_passes.join().unwrap();
    let resumed = trainer(1).resuming(session.checkpoint().unwrap());
    for mut session in [
        session,
        resumed.session(rbm, &data, Length::Steps(18)).unwrap(),
    ] {
        (0..2).for_each(|_| session.pass(&data).unwrap());
        assert_eq!(weights(&session), expected);
        assert!(matches!(
            session.pass(&data),
            Err(Error::SessionOver {
                wanted: 21,
                length: 18
            })
        ));
    }
}

#[test]
fn a_classifiers_passes_are_the_epochs_of_its_run() {
    let (_, rows) = case();
    let classes = Vec::from_iter((0..25).map(|row| row % 3));
    let data = Labelled::new(&rows, &classes).unwrap();
    let model = RbmConfig::new(6, 4)
        .init_classifier(3, &rows.device())
        .unwrap();
    let objective = Objective::Hybrid(0.1);
    let expected = trainer(2)
        .fit_classifier(model.clone(), data, objective)
        .unwrap();
    let mut session = trainer(1)
        .classifier_session(model, data, objective, Length::Steps(6))
        .unwrap();
    assert!(matches!(
        session.step(rows.clone()),
        Err(Error::UnlabelledBatch)
    ));
    let beyond = Batch::from(rows.clone()).with_classes(&[3; 25]).unwrap();
    assert!(matches!(session.step(beyond), Err(Error::Setting { .. })));
    (0..2).for_each(|_| session.labelled_pass(data).unwrap());
    let found = session.model().unwrap();
    assert_eq!(
        parameter_values(found.joint()),
        parameter_values(expected.model().joint())
    );
}

/// Each chunk is one batch, so persistent chains that were reset with it would be CD-1's.
#[test]
fn chains_go_on_from_chunk_to_chunk() {
    let device = default_device();
    let exact = Exact {
        weight: Plain::from_fn([4, 3], |_, _| 1.5),
        visible_bias: Plain::from_fn([1, 4], |_, _| -2.0),
        hidden_bias: Plain::from_fn([1, 3], |_, _| -3.0),
    };
    let chunk = Plain::binary(1, [20_000, 4], 0.1);
    let rows = chunk.tensor(&device);
    let rate = 1e-3;
    let config = TrainerConfig::new()
        .with_sampler(Sampler::Pcd)
        .with_batch_size(20_000);
    let trainer = config.with_learning_rate(rate).init().unwrap();
    let mut session = trainer
        .session(exact.rbm(&device), &rows, Length::Open)
        .unwrap();
    (0..25).for_each(|_| session.pass(&rows).unwrap());
    let before = session.model().unwrap();
    session.pass(&rows).unwrap();
    let pairs = parameter_values(&before).into_iter().zip(weights(&session));
    let found = Vec::from_iter(pairs.map(|(before, after)| f64::from(before - after) / rate));
    let exact = Exact::of(&before);
    assert_close(
        &found,
        &exact.contrast(&exact.marginal(), &Exact::histogram(&chunk)),
        0.03,
    );
}

#[test]
fn the_mean_of_two_sessions_gradients_is_the_mean_of_their_steps() {
    let (rbm, data) = case();
    let halves = data.clone().chunk(2, 0);
    let alone = [0, 1].map(|half| {
        let mut session = open(&rbm, &data);
        session.step(halves[half].clone()).unwrap();
        weights(&session)
    });
    let gradients = [0, 1].map(|half| open(&rbm, &data).gradients(halves[half].clone()).unwrap());
    let mut session = open(&rbm, &data);
    session.apply_mean(gradients).unwrap();
    let expected = alone[0].iter().zip(&alone[1]).map(|(a, b)| (a + b) / 2.0);
    assert_close(&weights(&session), &Vec::from_iter(expected), 1e-6);

    let foreign = open(&case().0, &data).gradients(data).unwrap();
    assert!(matches!(
        session.apply(foreign),
        Err(Error::ForeignGradients)
    ));
    assert_eq!(session.steps(), 1);
}

fn bits_give_the_steps_of_their_floats(device: &Device) {
    let rows = Plain::binary(2, [9, 70], 0.3);
    let word = |values: &[f64]| {
        let unused = u64::MAX.unbounded_shl(values.len() as u32);
        (0..)
            .zip(values)
            .fold(unused, |word, (bit, &value)| word | (value as u64) << bit)
    };
    let words = rows.rows().flat_map(|row| row.chunks(64).map(word));
    let bits = Bits::new(words.collect(), rows.dims).unwrap();
    let rbm = RbmConfig::new(70, 5).init(device).unwrap();
    let [of_bits, of_floats] = [Batch::from(bits), rows.tensor(device).into()].map(|batch| {
        let mut session = open(&rbm, &rows.tensor(device));
        session.step(batch).unwrap();
        weights(&session)
    });
    assert_eq!(of_bits, of_floats);
}

/// The second column copies the first, and is missing in half the rows of every chunk but the first.
#[test]
fn a_later_batch_may_have_gaps() {
    let device = default_device();
    let whole = Plain::from_fn([20, 2], |row, _| (row % 2) as f64);
    let holed = Plain::from_fn([20, 2], |row, column| match column == 1 && row < 10 {
        true => f64::NAN,
        false => whole.at(row, column),
    });
    let rbm = RbmConfig::new(2, 4)
        .with_weight_deviation(0.5)
        .init(&device)
        .unwrap();
    let trainer = TrainerConfig::new().with_learning_rate(1.0).init().unwrap();
    let mut session = trainer
        .session(rbm, &whole.tensor(&device), Length::Open)
        .unwrap();
    for _ in 0..300 {
        session
            .step(Batch::with_gaps(holed.tensor(&device)).unwrap())
            .unwrap();
    }
    let shares = Exact::of(&session.model().unwrap()).marginal();
    assert!(shares[0] + shares[3] > 0.9, "{shares:?}");
}

#[test]
fn a_session_refuses_what_it_cannot_do_and_keeps_its_last_good_model() {
    let (rbm, data) = case();
    let endless = trainer(1).session(rbm.clone(), &data, Length::Open);
    assert!(matches!(endless, Err(Error::OpenLength { .. })));

    let mut session = open(&rbm, &data);
    session.pass(&data).unwrap();
    let good = weights(&session);
    assert!(matches!(
        session.pass(&(data.clone() * 255.0)),
        Err(Error::OutOfRange { .. })
    ));
    assert!(matches!(
        session.step(data.clone().narrow(1, 0, 5)),
        Err(Error::Shape { .. })
    ));
    assert_eq!(weights(&session), good);

    session.step(data.clone() * 1e9).unwrap();
    assert!(matches!(
        session.pass(&data),
        Err(Error::Diverged { epoch: 2 })
    ));
    assert!(session.model().is_err() && session.checkpoint().is_err());
    assert_eq!(parameter_values(&session.last_good().unwrap()), good);
}

#[test]
fn a_session_resumes_with_another_first_chunk() {
    let device = default_device();
    let data = Plain::signed(0, [25, 3], 4.0).tensor(&device) + 10.0;
    let start = |first: &Tensor<2>| {
        let rbm = RbmConfig::for_layer(VisibleLayer::gaussian(3), 2).init(&device);
        rbm.unwrap().with_base_rates_of(first).unwrap()
    };
    let mut session = trainer(1)
        .session(start(&data), &data, Length::Steps(9))
        .unwrap();
    session.pass(&data).unwrap();
    let checkpoint = session.checkpoint().unwrap();
    let run = trainer(3)
        .resuming(checkpoint.clone())
        .fit(start(&data), &data);
    assert!(matches!(run, Err(Error::CheckpointOfOtherRun { .. })));

    let later = data.clone().narrow(0, 0, 4) * 2.0;
    let resumed = trainer(1)
        .resuming(checkpoint)
        .session(start(&later), &later, Length::Steps(9));
    let [unbroken, resumed] = [session, resumed.unwrap()].map(|mut session| {
        session.pass(&data).unwrap();
        session
            .model()
            .unwrap()
            .free_energy(data.clone())
            .unwrap()
            .into_data()
    });
    assert_eq!(resumed, unbroken);
}

#[test]
fn a_first_batch_of_one_row_leaves_as_many_chains_as_the_batch_size() {
    let (rbm, data) = case();
    let trainer = TrainerConfig::new()
        .with_sampler(Sampler::Pcd)
        .init()
        .unwrap();
    let row = data.narrow(0, 0, 1);
    let mut session = trainer.session(rbm, &row, Length::Open).unwrap();
    session.pass(&row).unwrap();
    let state = session.checkpoint().unwrap().state;
    assert_eq!(
        state
            .tensor::<2>("chains.hidden.0", &row.device())
            .unwrap()
            .dims(),
        [10, 4]
    );
}

#[test]
fn gaussian_units_that_run_off_in_a_pass_are_no_good_model() {
    let device = default_device();
    let data = Plain::signed(0, [40, 8], 2.0).tensor(&device);
    let rbm = RbmConfig::for_layer(VisibleLayer::gaussian(8), 200)
        .init(&device)
        .unwrap();
    let mut session = open(&rbm, &data);
    assert!(matches!(
        session.pass(&data),
        Err(Error::Diverged { epoch: 1 })
    ));
    assert!(session.model().is_err());
    assert_eq!(
        parameter_values(&session.last_good().unwrap()),
        parameter_values(&rbm)
    );
}

#[test]
fn a_session_refuses_a_saver_and_half_a_group() {
    let device = default_device();
    let layer = VisibleLayer::default().then(Units::Categorical, 2);
    let rbm = RbmConfig::for_layer(layer, 2).init(&device).unwrap();
    let row = Tensor::<2>::from_floats([[0., 1.]], &device);
    let saving = trainer(1).with_checkpoints(std::time::Duration::ZERO, |_| Ok(()));
    let saving = saving.session(rbm.clone(), &row, Length::Steps(5));
    assert!(matches!(saving, Err(Error::NotForSession { .. })));
    let half = Batch::with_gaps(Tensor::from_floats([[f32::NAN, 1.]], &device)).unwrap();
    assert!(matches!(
        open(&rbm, &row).step(half),
        Err(Error::NotOneHot { .. })
    ));
}
