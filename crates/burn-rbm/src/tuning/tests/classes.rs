//! Classes of unequal sizes.

use proptest::prelude::*;

use crate::testing::{Plain, assert_close, default_device, seeded};
use crate::{
    ClassWeight, Confusion, DbnConfig, DeepClassifier, FineTunerConfig, Generator, Labelled, Model,
    Output,
};

/// Of the rows with a 1, a fifth are of the rare class, which has no others. It is a tenth of all the rows.
#[test]
fn balanced_weights_give_the_odds_of_equal_classes() {
    let device = default_device();
    let rows = Plain::from_fn([200, 1], |row, _| (row % 2) as f64).tensor(&device);
    let classes = Vec::from_iter((0..200).map(|row| usize::from(row % 10 == 1)));
    let data = Labelled::new(&rows, &classes).unwrap();
    let train = |weight| {
        let encoder = DbnConfig::new(1, vec![8])
            .init(&device)
            .unwrap()
            .encoder()
            .randomized(0);
        let config = FineTunerConfig::new()
            .with_epochs(150)
            .with_class_weight(weight);
        let trained = config
            .init()
            .unwrap()
            .fit_classifier(DeepClassifier::new(encoder, 2).unwrap(), data);
        Model::from(trained.unwrap().into_model())
    };
    let [plain, balanced] = [None, Some(ClassWeight::Balanced)].map(train);
    let of_rare = |model: &Model| {
        let probs = model
            .outputs(&rows, Output::ClassProbs)
            .unwrap()
            .next()
            .unwrap();
        Plain::from_tensor(probs.unwrap()).at(1, 1)
    };
    assert_close(&[&plain, &balanced].map(of_rare), &[0.2, 9.0 / 13.0], 0.03);

    let figures = |model: &Model| {
        Confusion::new(data, &model.predict(&rows).unwrap())
            .unwrap()
            .by_class(2)[1]
    };
    let [plain, balanced] = [&plain, &balanced].map(figures);
    assert_eq!(
        (plain.rows, plain.precision, plain.recall),
        (20.0, None, Some(0.0))
    );
    assert_eq!(
        (balanced.precision, balanced.recall),
        (Some(0.2), Some(1.0))
    );
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_stratified_split_parts_every_class_alike(classes in prop::collection::vec(0..6usize, 1..80), share in 0.01..0.99, seed: u64) {
        let rows = Plain::uniform(0, [classes.len(), 1]).tensor(&default_device());
        let parts = Labelled::new(&rows, &classes).unwrap().stratified(share, &mut Generator::new(seed));
        let mut all = parts.concat();
        all.sort_unstable();
        prop_assert_eq!(all, Vec::from_iter(0..classes.len()));
        for &class in &classes {
            let [kept, held] = parts.each_ref().map(|part| part.iter().filter(|&&row| classes[row] == class).count());
            prop_assert!(kept > 0 && (held > 0) == (kept + held > 1));
            prop_assert!((held as f64 - share * (kept + held) as f64).abs() <= 1.0);
        }
    }
}
