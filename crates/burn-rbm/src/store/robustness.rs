//! A changed model file is refused or works, and never causes a panic.

use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::container::{self, Header};
use super::tests::{convolutional_models, deep_models, encoded, model, saved};
use crate::state::Array;
use crate::testing::{default_device, mixed_stack, seeded};
use crate::{ClassRbm, ModelFile, Output, Units};

static FILES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let device = default_device();
    let mixed = mixed_stack(Units::Bernoulli, &device).layers()[0].clone();
    let classifier = ClassRbm::from_rbm(&mixed, 3).unwrap();
    let models = (deep_models(&device).into_iter()).chain([mixed.into(), classifier.into()]);
    models
        .chain(convolutional_models(&device))
        .map(ModelFile::new)
        .chain([model(&device)])
        .map(|file| saved(&file))
        .collect()
});

/// Any metadata, to be given a true checksum.
#[derive(Serialize, Deserialize)]
struct Loose {
    checksum: String,
    #[serde(flatten)]
    rest: Value,
}

impl Header for Loose {
    const KEY: &str = container::MODEL_KEY;
    const VERSION: u32 = 1;

    fn checksum(&mut self) -> &mut String {
        &mut self.checksum
    }
}

/// The JSON pointer of everything inside `value`.
fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, child)| (key.clone(), child))
            .collect(),
        Value::Array(items) => (0..)
            .map(|index: u32| index.to_string())
            .zip(items)
            .collect(),
        _ => Vec::new(),
    };
    let all = |(key, child)| {
        [String::new()]
            .into_iter()
            .chain(pointers(child))
            .map(move |rest| format!("/{key}{rest}"))
    };
    children.into_iter().flat_map(all).collect()
}

fn odd_values() -> Vec<Value> {
    let values = json!([
        0,
        1,
        2,
        7,
        -1,
        1e-320,
        1e300,
        u64::MAX,
        1u64 << 40,
        null,
        [],
        [[]],
        [0, 0],
        {},
        "",
        "rbm",
        "class-rbm",
        "dbn",
        "autoencoder",
        "deep-classifier",
        "gaussian",
        "categorical",
        "relu",
    ]);
    values.as_array().unwrap().clone()
}

fn load_and_use(bytes: &[u8]) {
    let device = default_device();
    let file = match ModelFile::decode(bytes, &device) {
        Ok(file) => file,
        Err(reason) => return assert!(!reason.is_empty() && !reason.contains('\n'), "{reason}"),
    };
    let (layer, model) = (file.model().input_layer(), file.model());
    let mut row = vec![0.0; layer.width()];
    layer
        .encode(&vec![0.0; layer.variables().count()], &mut row)
        .unwrap();
    let row = crate::tensors::tensor(row, [1, layer.width()], &device);
    for output in [
        Output::Features,
        Output::Reconstruction,
        Output::ClassProbs,
        Output::FreeEnergy,
    ] {
        model
            .outputs(&row, output)
            .into_iter()
            .flatten()
            .for_each(drop);
    }
    assert!(ModelFile::decode(&saved(&file), &device).is_ok());
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn changed_bytes_are_refused(file: Index, place: Index, change in 1..=255u8) {
        let mut bytes = file.get(&FILES[..]).clone();
        *place.get_mut(&mut bytes) ^= change;
        // Only the header's padding and a space within it bear no meaning.
        let is_space = bytes[place.index(bytes.len())].is_ascii_whitespace();
        prop_assert!(ModelFile::decode(&bytes, &default_device()).is_err() || is_space);
    }

    #[test]
    fn changed_metadata(file: Index, changes in vec((any::<Index>(), select(odd_values())), 1..3)) {
        let (mut metadata, arrays) = container::decode::<Loose>(&FILES[file.index(FILES.len())]).unwrap();
        for (place, value) in changes {
            let pointer = place.get(&pointers(&metadata.rest)).clone();
            *metadata.rest.pointer_mut(&pointer).unwrap() = value;
        }
        load_and_use(&encoded(metadata, &arrays));
    }

    #[test]
    fn changed_tensors(
        file: Index,
        place: Index,
        dims in prop::option::of(vec(0..8usize, 0..4)),
        value in select(&[0.0, -1.0, 3e38, f32::NAN][..]),
    ) {
        let (metadata, mut arrays) = container::decode::<Loose>(&FILES[file.index(FILES.len())]).unwrap();
        let name = place.get(&Vec::from_iter(arrays.keys().cloned())).clone();
        match dims {
            Some(dims) => arrays.insert(name, Array::new(&dims, &vec![value; dims.iter().product()])),
            None => arrays.remove(&name),
        };
        load_and_use(&encoded(metadata, &arrays));
    }
}
