//! Passes over data that is held as bits, against those over its floats.

use burn::Tensor;
use burn::tensor::Device;

use crate::tensors::values;
use crate::testing::{Exact, Plain, assert_close, default_device};
use crate::{Bits, Error, Examples, Model, Output, Rbm, Result, Units, VisibleLayer};

/// It gives no floats, so a pass that asks for any fails.
struct OnlyBits(Plain);

impl Examples for OnlyBits {
    fn dims(&self) -> [usize; 2] {
        self.0.dims
    }

    fn batch(&self, _rows: &[usize], _device: &Device) -> Result<Tensor<2>> {
        Err(Error::Empty)
    }

    fn bits(&self, rows: &[usize]) -> Option<Result<Bits>> {
        let [_, columns] = self.0.dims;
        let word = |row: usize, first: usize| {
            let bit = |column: usize| (self.0.at(row, column) as u64) << (column - first);
            (first..columns.min(first + 64)).map(bit).sum()
        };
        let words = |&row: &usize| (0..columns).step_by(64).map(move |first| word(row, first));
        Some(Bits::new(
            rows.iter().flat_map(words).collect(),
            [rows.len(), columns],
        ))
    }
}

/// The group lies across the end of a word.
fn model_and_rows(device: &Device) -> (Rbm, Plain) {
    let layer = VisibleLayer::binary(62)
        .then(Units::Categorical, 5)
        .then(Units::Bernoulli, 3);
    let rbm = Exact::random(0, [70, 6], 0.5)
        .rbm(device)
        .with_visible_layer(layer)
        .unwrap();
    let free = Plain::binary(1, [40, 70], 0.2);
    let rows = Plain::from_fn(free.dims, |row, column| match column {
        62..67 => f64::from(column == 62 + row % 5),
        _ => free.at(row, column),
    });
    (rbm, rows)
}

#[test]
fn bits_give_the_figures_of_their_floats() {
    let device = default_device();
    let (rbm, rows) = model_and_rows(&device);
    let floats = rows.tensor(&device);
    let bits = OnlyBits(rows);
    assert_eq!(rbm.evaluate(&bits).unwrap(), rbm.evaluate(&floats).unwrap());
    assert_eq!(
        rbm.base_rates(&bits).unwrap(),
        rbm.base_rates(&floats).unwrap()
    );
    let expected = values(rbm.hidden_probs(floats).unwrap());
    let model = Model::from(rbm);
    let features = model.outputs(&bits, Output::Features).unwrap();
    let features = Vec::from_iter(features.flat_map(|batch| values(batch.unwrap())));
    assert_close(&features, &expected, 1e-6);
}

#[test]
fn bits_with_no_level_or_two_are_refused() {
    let device = default_device();
    let (rbm, rows) = model_and_rows(&device);
    for (flipped, level_count) in [(64, 0.0), (66, 2.0)] {
        let faulty = Plain::from_fn(rows.dims, |row, column| {
            match (row, column) == (7, flipped) {
                true => 1.0 - rows.at(row, column),
                false => rows.at(row, column),
            }
        });
        let error = rbm.check(&OnlyBits(faulty)).unwrap_err();
        assert!(
            matches!(error, Error::NotOneHot { row: 7, sum, .. } if sum == level_count),
            "{error}"
        );
    }
}
