use burn::tensor::Device;

use super::container;
use super::*;
use crate::state::{Array, Arrays};
use crate::testing::{
    Exact, colour_rows, conv_stack, default_device, layer_states, mixed_layer, mixed_rows,
    mixed_stack, parameter_values,
};
use crate::{
    Activation, ClassRbm, DeepClassifier, DeepRegressor, Error, FineTunerConfig, Labelled, Model,
    Output, Quantities, Units,
};

on_every_backend!(a_model_comes_back_whole);

pub(super) fn model(device: &Device) -> ModelFile {
    ModelFile::new(Exact::random(1, [4, 3], 1.0).rbm(device))
        .with_preprocessing(vec![
            Preprocessing::Divide { by: 0.3 },
            Preprocessing::Threshold { at: 0.5 },
        ])
        .and_then(|file| file.with_column_names(["a", "\"b\"", "ç", ""].map(String::from).into()))
        .and_then(|file| file.with_image_shape([1, 4]))
        .unwrap()
        .with_label_names(vec!["cat".into()])
        .unwrap()
}

pub(super) fn saved(file: &ModelFile) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    file.save(folder.path().join("model")).unwrap();
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    std::fs::read(folder.path().join("model")).unwrap()
}

fn a_model_comes_back_whole(device: &Device) {
    let file = model(device);
    let loaded = ModelFile::decode(&saved(&file), device).unwrap();
    assert_eq!(
        parameter_values(loaded.model().rbm().unwrap()),
        parameter_values(file.model().rbm().unwrap())
    );
    assert_eq!(loaded.preprocessing(), file.preprocessing());
    assert_eq!(loaded.column_names(), file.column_names());
    assert_eq!(
        (loaded.label_names(), loaded.image_shape()),
        (file.label_names(), Some([1, 4]))
    );
    // The file does not depend on the backend.
    assert_eq!(saved(&loaded), saved(&model(&default_device())));
}

#[test]
fn a_classifier_with_categories_comes_back_whole() {
    let device = default_device();
    let names = |text: &str| text.split(' ').map(String::from).collect::<Vec<_>>();
    let joint = Exact::random(2, [9, 3], 1.0)
        .rbm(&device)
        .with_visible_layer(mixed_layer());
    let model =
        Model::from(ClassRbm::from_joint(joint.unwrap().with_keep_rate(0.8).unwrap()).unwrap());
    let rates = model.base_rates(
        &layer_states(model.input_layer())
            .select(&[1, 2, 2])
            .tensor(&device),
    );
    let bare = ModelFile::new(model);
    assert!(bare.clone().with_label_names(names("x y")).is_err());
    assert!(
        bare.clone()
            .with_levels(vec![names("a b a"), names("d")])
            .is_err()
    );
    let file = (bare.with_label_names(names("x y z")))
        .and_then(|file| file.with_levels(vec![names("a b c"), names("d")]))
        .and_then(|file| file.with_column_names(names("p q r s")))
        .and_then(|file| file.with_base_rates(rates?))
        .unwrap()
        .with_label_column("kind".into())
        .with_pixel_order(PixelOrder::ByColumn);

    let loaded = ModelFile::decode(&saved(&file), &device).unwrap();
    let (rbm, Model::ClassRbm(_)) = (loaded.model().rbm().unwrap(), loaded.model()) else {
        panic!("it is no classifier")
    };
    assert_eq!(
        parameter_values(rbm),
        parameter_values(file.model().rbm().unwrap())
    );
    assert_eq!(
        (rbm.visible_layer(), rbm.keep_rate()),
        (&mixed_layer(), 0.8)
    );
    assert_eq!(
        (loaded.levels(), loaded.base_rates()),
        (file.levels(), file.base_rates())
    );
    assert_eq!(
        (loaded.label_column(), loaded.pixel_order()),
        (Some("kind"), PixelOrder::ByColumn)
    );
    assert_eq!(saved(&loaded), saved(&file));
}

#[test]
fn every_truncation_and_every_changed_byte_is_refused() {
    let device = default_device();
    let bytes = saved(&model(&device));
    for position in 0..bytes.len() {
        assert!(ModelFile::decode(&bytes[..position], &device).is_err());
        let mut changed = bytes.clone();
        changed[position] ^= 1;
        assert!(
            ModelFile::decode(&changed, &device).is_err(),
            "byte {position}"
        );
    }
}

#[test]
fn what_this_release_does_not_know_is_refused_by_name() {
    let device = default_device();
    let bytes = saved(&model(&device));
    for (known, unknown, reason) in [
        (r#"version\":1"#, r#"version\":7"#, "format version 7"),
        (r#"\"rbm\""#, r#"\"xyz\""#, "`xyz`"),
        ("bernoulli", "spherical", "`spherical`"),
        ("threshold", "whitening", "`whitening`"),
        ("burn-rbm", "somebody", "rbm import"),
    ] {
        let mut changed = bytes.clone();
        let position = bytes
            .windows(known.len())
            .position(|window| window == known.as_bytes())
            .unwrap();
        changed[position..][..known.len()].copy_from_slice(unknown.as_bytes());
        let error = ModelFile::decode(&changed, &device).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
    for (name, array, reason) in [
        ("extra", Array::new(&[1], &[0.0]), "unknown tensor"),
        ("weight", Array::new(&[0, 3], &[]), "shape [0, 3]"),
        (
            "hidden_bias",
            Array::new(&[1], &[0.0]),
            "expected 3 hidden biases",
        ),
        ("hidden_bias", Array::new(&[3], &[f32::NAN; 3]), "NaN"),
    ] {
        let (metadata, mut arrays) = container::decode::<metadata::Metadata>(&bytes).unwrap();
        arrays.insert(name.into(), array);
        let error = ModelFile::decode(&encoded(metadata, &arrays), &device).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn a_failed_save_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let occupied = folder.path().join("occupied");
    std::fs::create_dir(&occupied).unwrap();
    assert!(matches!(
        model(&default_device()).save(&occupied),
        Err(Error::Write { .. })
    ));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn preprocessing_follows_its_definition() {
    let mut values = [0.0, 127.0, 128.0, 255.0, f32::NAN];
    Preprocessing::ImageBytes.apply(&mut values);
    assert_eq!(values[..4], [0.0, 127.0 / 255.0, 128.0 / 255.0, 1.0]);
    Preprocessing::Threshold { at: 0.5 }.apply(&mut values);
    assert!(values[..4] == [0.0, 0.0, 1.0, 1.0] && values[4].is_nan());
}

pub(super) fn deep_models(device: &Device) -> [Model; 4] {
    let (dbn, rows) = (
        mixed_stack(Units::Gaussian, device),
        mixed_rows(0, 9).tensor(device),
    );
    let encoder = dbn
        .encoder()
        .with_activation(Activation::Relu, &rows)
        .unwrap();
    let classifier = DeepClassifier::new(encoder.clone(), 3).unwrap();
    let data = Labelled::new(&rows, &[0, 1, 2, 0, 1, 2, 0, 1, 2]).unwrap();
    let classifier = FineTunerConfig::new()
        .init()
        .unwrap()
        .fit_classifier(classifier, data);
    let autoencoder =
        dbn.unroll()
            .with_activations(Activation::Sigmoid, Activation::Identity, &rows);
    [
        dbn.into(),
        encoder.into(),
        classifier.unwrap().into_model().into(),
        autoencoder.unwrap().into(),
    ]
}

/// A convolutional stack, and a regressor on it.
pub(super) fn convolutional_models(device: &Device) -> [Model; 2] {
    let (stack, rows) = (conv_stack(device), colour_rows(0, 9).tensor(device));
    let targets = [Vec::from_iter((0..9).map(f64::from)), vec![5.0; 9]];
    let data = Quantities::new(&rows, &targets).unwrap();
    let regressor = DeepRegressor::new(stack.encoder(), data).unwrap();
    let tuner = FineTunerConfig::new().with_epochs(2).init().unwrap();
    [
        stack.into(),
        tuner
            .fit_regressor(regressor, data)
            .unwrap()
            .into_model()
            .into(),
    ]
}

#[test]
fn stacks_and_networks_come_back_whole() {
    let device = default_device();
    for model in deep_models(&device)
        .into_iter()
        .chain(convolutional_models(&device))
    {
        let rows = if model.windows().is_empty() {
            mixed_rows(1, 5)
        } else {
            colour_rows(1, 5)
        };
        let rows = rows.tensor(&device);
        let bytes = saved(&ModelFile::new(model.clone()));
        let loaded = ModelFile::decode(&bytes, &device).unwrap();
        assert_eq!(saved(&loaded), bytes);
        for output in [
            Output::Features,
            Output::Reconstruction,
            Output::ClassProbs,
            Output::Quantities,
        ] {
            let [found, expected] = [loaded.model(), &model].map(|model| {
                let mut batches = model.outputs(&rows, output).ok()?;
                Some(crate::tensors::values(batches.next()?.unwrap()))
            });
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn layers_that_do_not_fit_each_other_are_refused() {
    let device = default_device();
    for model in deep_models(&device)
        .into_iter()
        .chain(convolutional_models(&device))
    {
        let bytes = saved(&ModelFile::new(model));
        let (_, arrays) = container::decode::<metadata::Metadata>(&bytes).unwrap();
        let refused = |change: &dyn Fn(&mut metadata::Metadata, &mut Arrays)| {
            let (mut metadata, mut arrays) =
                container::decode::<metadata::Metadata>(&bytes).unwrap();
            change(&mut metadata, &mut arrays);
            ModelFile::decode(&encoded(metadata, &arrays), &device).is_err()
        };
        for (name, array) in &arrays {
            assert!(refused(&|_, arrays| drop(arrays.remove(name))), "{name}");
            for axis in 0..array.dims.len() {
                let mut dims = array.dims.clone();
                dims[axis] += 1;
                let wider = || Array::new(&dims, &vec![0.0; dims.iter().product()]);
                assert!(
                    refused(&|_, arrays| drop(arrays.insert(name.clone(), wider()))),
                    "{name}"
                );
            }
        }
        assert!(refused(&|metadata, _| metadata.kind = crate::ModelKind::Rbm));
        assert!(refused(&|metadata, _| metadata
            .activations
            .push(Activation::Relu)));
    }
}

pub(super) fn encoded(metadata: impl container::Header, arrays: &Arrays) -> Vec<u8> {
    let mut bytes = Vec::new();
    container::encode(metadata, arrays, &mut bytes).unwrap();
    bytes
}

#[cfg(unix)]
#[test]
fn a_save_writes_through_a_link_and_keeps_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (folder, device) = (
        tempfile::tempdir().unwrap(),
        crate::Backend::default().device().unwrap(),
    );
    let [real, link] = ["real", "link"].map(|name| folder.path().join(name));
    let file = |hidden| ModelFile::new(crate::RbmConfig::new(2, hidden).init(&device).unwrap());
    let permit = |mode| std::fs::set_permissions(&real, PermissionsExt::from_mode(mode)).unwrap();
    file(3).save(&real).unwrap();
    symlink(&real, &link).unwrap();
    permit(0o600);
    file(4).save(&link).unwrap();
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    permit(0o400);
    assert!(
        file(5)
            .save(&link)
            .unwrap_err()
            .to_string()
            .contains("read-only")
    );
    assert_eq!(
        ModelFile::load(&real, &device).unwrap().model().dims(),
        [2, 4]
    );
}
