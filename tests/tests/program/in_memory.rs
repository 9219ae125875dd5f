//! What the workflow crate offers a face that has no files.

use std::sync::mpsc::{Sender, channel};

use burn_rbm::burn::Tensor;
use burn_rbm::{Backend, ClassicPass, ClassicRbm, ModelFile};
use burn_rbm_workflow::{Data, Fitted, Observer, RawRows, Settings, Warning, train};

fn pets() -> Fitted {
    let row = |index: usize| match index % 2 {
        0 => ["cat".to_owned(), (104.0 + index as f64 / 100.0).to_string()],
        _ => ["dog".to_owned(), (125.0 + index as f64 / 100.0).to_string()],
    };
    let settings = Settings::new(Data::table(["kind", "size"], (0..40).map(row)));
    let run = train(
        settings
            .with_hidden(6)
            .with_epochs(150)
            .with_learning_rate(0.3),
    )
    .unwrap();
    run.into_fitted()
}

struct Warnings(Sender<Warning>);

impl Observer for Warnings {
    fn warn(&self, warning: Warning) {
        self.0.send(warning).unwrap();
    }
}

#[test]
fn features_decode_to_their_rows_after_a_trip_through_bytes() {
    let bytes = pets().file().to_bytes().unwrap();
    let device = Backend::Flex.device().unwrap();
    assert!(ModelFile::from_bytes(&bytes[..bytes.len() - 1], &device).is_err());
    let file = ModelFile::from_bytes(&bytes, &device).unwrap();
    let (sender, warnings) = channel();
    let fitted = Fitted::new(file, Backend::Flex).with_observer(Warnings(sender));

    let unweighed = Data::table(["kind", "size"], [["dog", ""], ["cat", ""]]);
    fitted.transform(unweighed).unwrap();
    assert!(warnings.try_recv().is_err(), "gaps are on no other scale");
    let whole = Data::table(["kind", "size"], [["dog", "125"], ["cat", "104"]]);
    let features = fitted.transform(whole).unwrap().into_vec();
    let rows = fitted
        .decode(&Data::array(&features, &[2, 6]).unwrap())
        .unwrap();
    assert_eq!(
        [0, 1].map(|row| rows.level(row, 0)),
        [Some("dog"), Some("cat")]
    );
    let sizes = Vec::from_iter(rows.rows().map(|row| row[1]));
    assert!(sizes[0] > 120.0 && sizes[1] < 109.0, "{sizes:?}");
}

/// Biases of ±50 leave no doubt of the visible draws, so the steps can be followed by hand.
#[test]
fn a_classic_pass_divides_both_phases_by_the_rows_of_each_batch() {
    const CHAINS: f32 = 2.0;
    const DRAWN: [f32; 2] = [1.0, 0.0];
    let rows = [[3.0_f32, -1.0], [0.5, 2.0], [-2.0, 1.0]];
    let mut weight = [0.3, -0.2];
    let mut bias = 0.1;
    let device = Backend::Flex.device().unwrap();
    let rbm = ClassicRbm::new(
        Tensor::from_floats(weight.map(|own| [own]), &device),
        Tensor::from_floats([50.0, -50.0], &device),
        Tensor::from_floats([bias], &device),
    );
    let data = RawRows::read(&Data::array(rows.as_flattened(), &[3, 2]).unwrap()).unwrap();
    let pass = ClassicPass {
        batch_size: 2,
        learning_rate: 0.5,
        seed: 0,
    };
    let chains = Tensor::zeros([CHAINS as usize, 1], &device);
    let (trained, _) = rbm.unwrap().pass(&data, chains, pass, &mut |_| {}).unwrap();

    for batch in rows.chunks(2) {
        let on =
            |row: [f32; 2]| 1.0 / (1.0 + (-row[0] * weight[0] - row[1] * weight[1] - bias).exp());
        let terms = batch.iter().map(|&row| (row, on(row)));
        for (row, share) in Vec::from_iter(terms.chain([(DRAWN, -CHAINS * on(DRAWN))])) {
            let step = 0.5 * share / batch.len() as f32;
            weight = [weight[0] + step * row[0], weight[1] + step * row[1]];
            bias += step;
        }
    }
    let found: Vec<f32> = trained.rbm().weight().try_into_vec_as().unwrap();
    assert!(
        (0..2).all(|unit| (found[unit] - weight[unit]).abs() < 1e-5),
        "{found:?} {weight:?}"
    );
}
