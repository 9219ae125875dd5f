use std::ops::ControlFlow;

use super::parameters::Parameters;
use super::symmetric::{Symmetric, dot};
use super::*;
use crate::tensors::values;
use crate::{Backend, Checkpoint, Error, Generator, ModelFile, RatingNames, RatingsFile, Stop};

const USERS: usize = 150;
const ITEMS: usize = 24;
const NOISE: f64 = 0.3;

fn device() -> burn::tensor::Device {
    Backend::default().device().unwrap()
}

/// Half of the ratings to train on, and half to test. Users have an offset and two tastes.
fn planted(strength: f32) -> (Ratings, Vec<(Pair, f32)>) {
    let mut generator = Generator::new(1);
    let users = generator.normals([USERS, 3], 0.7);
    let items = generator.normals([ITEMS, 3], 0.7);
    let noise = generator.normals([USERS, ITEMS], NOISE);
    let mut all = generator
        .permutation(USERS * ITEMS)
        .into_iter()
        .map(|cell| {
            let (user, item) = (cell / ITEMS, cell % ITEMS);
            let (own, its) = (&users[3 * user..], &items[3 * item..]);
            let taste = own[1] * its[1] + own[2] * its[2];
            let value = 3.0 + own[0] + its[0] + strength * taste + noise[cell];
            Rating { user, item, value }
        });
    let train = Ratings::new([USERS, ITEMS], all.by_ref().take(USERS * ITEMS / 2)).unwrap();
    let test = all.map(|rating| (pair(rating.user, rating.item), rating.value));
    (train, test.collect())
}

fn pair(user: usize, item: usize) -> Pair {
    Pair {
        user: Some(user),
        item: Some(item),
    }
}

fn small(epochs: usize) -> RatingsConfig {
    RatingsConfig::new().with_hidden(5).with_epochs(epochs)
}

fn fitted(config: RatingsConfig, data: &(Ratings, Vec<(Pair, f32)>)) -> RatingsSession {
    let mut session = config.init(data.0.clone(), data.1.clone()).unwrap();
    session.fit(|_, _| ControlFlow::Continue(()));
    session
}

fn last_error(session: &RatingsSession) -> f64 {
    session.history().last().unwrap().validation.unwrap()
}

fn baseline_error((train, test): &(Ratings, Vec<(Pair, f32)>)) -> f64 {
    let biases = RatingBiases::fit(train);
    rating_error((test.iter()).map(|&(pair, rating)| (biases.predict(pair).unwrap(), rating)))
}

#[test]
fn cholesky_solves_and_inverts() {
    let mut matrix = Symmetric::zeros(5);
    for row in Generator::new(0).normals([8, 5], 1.0).chunks(5) {
        matrix.add_outer(&Vec::from_iter(row.iter().map(|&value| f64::from(value))));
    }
    let row = |matrix: &Symmetric, row| Vec::from_iter((0..5).map(|at| matrix.get(row, at)));
    let factor = matrix.clone().cholesky();
    let inverse = factor.inverse();
    let target = vec![1.0, -2.0, 0.5, 3.0, 0.0];
    let solved = factor.solve(target.clone());
    for (first, wanted) in target.iter().enumerate() {
        assert!((dot(&row(&matrix, first), &solved) - wanted).abs() < 1e-10);
        for second in 0..5 {
            let product = dot(&row(&matrix, first), &row(&inverse, second));
            assert!((product - f64::from(first == second)).abs() < 1e-10);
        }
    }
    assert!((matrix.quadratic(&solved) - dot(&solved, &target)).abs() < 1e-10);
}

/// The means of the visible units in the whole restricted machine, with the known ones held. For
/// Gaussian units they are the fixed point of Gibbs steps without noise.
fn by_gibbs_steps(model: &Parameters, rated: &[(u32, f32)]) -> Vec<f64> {
    let units = model.visible_bias.len();
    let at = |matrix: &[f32], item: usize, unit| f64::from(matrix[item * model.hidden + unit]);
    let variance = f64::from(model.variance);
    let over_rated = |matrix: &[f32], unit| -> f64 {
        let terms = rated
            .iter()
            .map(|&(item, _)| at(matrix, item as usize, unit));
        terms.sum()
    };
    let mut hidden = vec![0.0; model.hidden];
    let mut visible = vec![0.0; units];
    for _ in 0..1500 {
        for (item, value) in visible.iter_mut().enumerate() {
            let inputs = (0..model.hidden).map(|unit| at(&model.weight, item, unit) * hidden[unit]);
            *value = f64::from(model.visible_bias[item]) + inputs.sum::<f64>();
        }
        for &(item, rating) in rated {
            visible[item as usize] = model.scale.standardized(rating);
        }
        for (unit, value) in hidden.iter_mut().enumerate() {
            let mut input = over_rated(&model.rated_bias, unit) / (rated.len() as f64).sqrt();
            let mut precision = 1.0 + over_rated(&model.weight_variance, unit) / variance;
            for (item, value) in visible.iter().enumerate() {
                let weight = at(&model.weight, item, unit);
                input += weight * (value - f64::from(model.visible_bias[item])) / variance;
                precision += weight * weight / variance;
            }
            *value = input / precision;
        }
    }
    visible
}

#[test]
fn predictions_are_the_conditional_means_of_a_restricted_machine() {
    let rbm = fitted(small(12), &planted(1.0)).model(&device());
    let rated = [(1, 4.5), (4, 2.0), (5, 3.0), (11, 1.5), (20, 3.5)];
    let given = rated.map(|(item, value)| Rating {
        user: 0,
        item: item as usize,
        value,
    });
    let features = rbm.features(&Ratings::new([1, ITEMS], given).unwrap());
    let features = features.unwrap();
    let model = rbm.parameters();
    let expected = by_gibbs_steps(&model, &rated);
    for unit in (0..=ITEMS).filter(|&unit| given.iter().all(|rating| rating.item != unit)) {
        let pair = Pair {
            user: Some(0),
            item: (unit < ITEMS).then_some(unit),
        };
        let found = rbm.predict(features.clone(), &[pair]).unwrap()[0];
        let expected = model.scale.rating(expected[unit]);
        assert!((found - expected).abs() < 1e-4, "{found}, not {expected}");
    }
}

#[test]
fn training_finds_planted_tastes_and_their_noise_and_silences_spare_units() {
    let data = planted(1.0);
    let session = fitted(small(40), &data);
    assert!(
        last_error(&session) < 1.25 * NOISE,
        "{}",
        last_error(&session)
    );
    assert!(baseline_error(&data) > 2.0 * NOISE);

    let model = session.model(&device()).parameters();
    let noise = f64::from(model.scale.deviation * model.variance.sqrt());
    assert!((noise - NOISE).abs() < 0.02, "{noise}");
    let norm = |unit| -> f32 {
        let weights = model.weight.iter().skip(unit).step_by(model.hidden);
        weights.map(|weight| weight * weight).sum()
    };
    assert!(norm(3) < 0.02 * norm(2), "{} {}", norm(2), norm(3));
}

#[test]
fn without_tastes_it_does_not_overfit_the_biases() {
    let data = planted(0.0);
    let error = last_error(&fitted(small(40), &data));
    assert!(
        error < baseline_error(&data) && error < 1.1 * NOISE,
        "{error}"
    );
}

#[test]
fn which_items_were_rated_tells_of_a_user() {
    // Only generous users rate the first four items. Everyone gives those the same rating.
    let noise = Generator::new(2).normals([USERS, 8], NOISE);
    let ratings = (0..USERS).flat_map(|user| {
        let is_generous = user % 2 == 0;
        let marks = (0..4).map(move |item| (item + if is_generous { 0 } else { 4 }, 3.0));
        let level = if is_generous { 4.0 } else { 2.0 };
        let others = (0..8).map(move |item| (item + 8, level));
        let noise = &noise[8 * user..];
        marks.chain(others).map(move |(item, value)| Rating {
            user,
            item,
            value: value + noise[item % 8],
        })
    });
    let train = Ratings::new([USERS, 16], ratings).unwrap();
    let rbm = fitted(small(30), &(train, Vec::new())).model(&device());

    let newcomers = (0..8).map(|item| Rating {
        user: item / 4,
        item,
        value: 3.0,
    });
    let features = rbm.features(&Ratings::new([2, 16], newcomers).unwrap());
    let found = rbm.predict(features.unwrap(), &[pair(0, 12), pair(1, 12)]);
    let found = found.unwrap();
    assert!(found[0] > 3.6 && found[1] < 2.4, "{found:?}");
}

#[test]
fn an_unknown_item_is_like_the_least_rated_and_no_worse() {
    // The ratings rise steeply with a popularity that hardly varies.
    let noise = Generator::new(3).normals([10, 40], NOISE);
    let pairs = (0..10).flat_map(|item| (0..30 + item).map(move |user| (user, item)));
    let ratings = pairs.map(|(user, item)| Rating {
        user,
        item,
        value: 1.0 + 0.4 * item as f32 + noise[40 * item + user],
    });
    let train = Ratings::new([40, 10], ratings).unwrap();
    let rbm = fitted(small(20), &(train.clone(), Vec::new())).model(&device());
    let unknown = Pair {
        user: Some(0),
        item: None,
    };
    let found = rbm.predict(rbm.features(&train).unwrap(), &[unknown]);
    let found = found.unwrap()[0];
    assert!((1.0..2.9).contains(&found), "{found}");
}

#[test]
fn recommendations_are_the_best_predictions_among_the_unrated_items() {
    let data = planted(1.0);
    let rbm = fitted(small(3), &data).model(&device());
    let features = rbm.features(&data.0).unwrap();
    let lists = rbm.recommend(&data.0, 3).unwrap();
    let whole = rbm.recommend(&data.0, 1000).unwrap();
    for user in 0..10 {
        let unrated = data.1.iter().map(|&(pair, _)| pair);
        let unrated = Vec::from_iter(unrated.filter(|pair| pair.user == Some(user)));
        let mut expected = rbm.predict(features.clone(), &unrated).unwrap();
        expected.sort_by(|a, b| b.total_cmp(a));
        assert!(whole[user].iter().map(|each| each.rating).eq(expected));
        assert!((whole[user].iter()).all(|each| unrated.contains(&pair(user, each.item))));
        assert_eq!(lists[user], whole[user][..3]);
    }
}

#[test]
fn a_resumed_run_is_the_unbroken_one_and_keeps_its_best_model() {
    // Validation ratings that are upside down get worse as the model gets better.
    let (train, mut test) = planted(1.0);
    test.iter_mut()
        .for_each(|(_, rating)| *rating = 6.0 - *rating);
    let config = small(30).with_patience(Some(3));
    let start = || config.init(train.clone(), test.clone()).unwrap();
    let mut unbroken = start();
    assert_eq!(unbroken.fit(|_, _| ControlFlow::Continue(())), Stop::Early);
    assert!(unbroken.model_epoch() < 5);

    let mut broken = start();
    let stop = broken.fit(|session, _| match session.history().len() {
        5 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert_eq!(stop, Stop::Interrupted);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("checkpoint");
    broken.checkpoint().save(&path).unwrap();
    let checkpoint = Checkpoint::load(&path).unwrap();
    let mut resumed = start().resuming(&checkpoint).unwrap();
    resumed.fit(|_, _| ControlFlow::Continue(()));

    let errors = |session: &RatingsSession| {
        Vec::from_iter((session.history().iter()).map(|epoch| (epoch.train, epoch.validation)))
    };
    assert_eq!(errors(&resumed), errors(&unbroken));
    let best = fitted(small(unbroken.model_epoch()), &(train.clone(), Vec::new()));
    let weights = |session: &RatingsSession| values(session.model(&device()).weight());
    assert_eq!(weights(&resumed), weights(&best));

    let other = config.with_seed(1).init(train, test).unwrap();
    let refusal = other.resuming(&checkpoint).err();
    assert!(matches!(refusal, Some(Error::CheckpointOfOtherRun { .. })));
}

#[test]
fn the_file_holds_the_model_and_is_told_from_other_kinds() {
    let data = planted(1.0);
    let rbm = fitted(small(2), &data).model(&device());
    let ids = |count: usize| Vec::from_iter((0..count).map(|id| format!("\"{id:03}")));
    let names = RatingNames {
        users: ids(USERS),
        items: ids(ITEMS),
        columns: None,
        gap_value: None,
    };
    let file = RatingsFile::new(rbm, &data.0, names).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    file.save(&path).unwrap();

    let loaded = RatingsFile::load(&path, &device()).unwrap();
    assert_eq!(loaded.names(), file.names());
    assert_eq!(loaded.baseline(), file.baseline());
    assert_eq!(values(loaded.features()), values(file.features()));
    let lists = |file: &RatingsFile| file.rbm().recommend(&data.0, 2).unwrap();
    assert_eq!(lists(&loaded), lists(&file));

    assert!(RatingsFile::is_at(&path) && !RatingsFile::is_at(folder.path()));
    let refusal = ModelFile::load(&path, &device()).unwrap_err();
    assert!(refusal.to_string().contains("ratings"), "{refusal}");
    let mut bytes = std::fs::read(&path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::write(&path, bytes).unwrap();
    assert!(RatingsFile::load(&path, &device()).is_err());
}

#[test]
fn repeats_are_averaged_and_what_does_not_fit_is_refused() {
    let rating = |item, value| Rating {
        user: 0,
        item,
        value,
    };
    let ratings = Ratings::new([1, 2], [rating(1, 2.0), rating(0, 3.0), rating(1, 4.0)]).unwrap();
    assert!(ratings.iter().eq([rating(0, 3.0), rating(1, 3.0)]));
    assert!(small(1).init(ratings, Vec::new()).is_err());
    assert!(Ratings::new([1, 2], [rating(2, 1.0)]).is_err());
    assert!(Ratings::new([1, 2], [rating(0, f32::NAN)]).is_err());

    let data = planted(1.0);
    let rbm = fitted(small(1), &data).model(&device());
    let features = rbm.features(&data.0).unwrap();
    assert!(rbm.predict(features.clone(), &[pair(USERS, 0)]).is_err());
    assert!(rbm.predict(features, &[pair(0, ITEMS)]).is_err());
    assert!(rbm.features(&Ratings::new([1, 3], []).unwrap()).is_err());
}
