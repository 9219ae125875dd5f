use burn::Tensor;
use burn::module::Module;
use burn::nn::{Linear, LinearConfig};
use burn::tensor::Device;
use burn::tensor::activation::sigmoid;

use crate::tensors::values;
use crate::testing::{
    Plain, assert_close, default_device, mixed_rows, mixed_stack, stack_features,
};
use crate::{Activation, Dbn, Error, Model, ModelFile, Output, Preprocessing, Units};

on_every_backend!(
    plain_layers_give_the_stacks_features_from_raw_inputs,
    an_unrolled_stack_reconstructs_as_the_stack_does,
);

fn through(layers: &[Linear], inputs: Tensor<2>) -> Vec<f32> {
    values((layers.iter()).fold(inputs, |inputs, layer| sigmoid(layer.forward(inputs))))
}

fn outputs(model: impl Into<Model>, rows: &Tensor<2>, output: Output) -> Vec<f32> {
    let model = model.into();
    let batches = model.outputs(rows, output).unwrap();
    batches.flat_map(|batch| values(batch.unwrap())).collect()
}

fn plain_layers_give_the_stacks_features_from_raw_inputs(device: &Device) {
    let (dbn, rows) = (mixed_stack(Units::Gaussian, device), mixed_rows(0, 9));
    let expected = stack_features(dbn.layers(), &rows).values;
    let inputs = rows.tensor(device);
    assert_close(
        &values(dbn.hidden_probs(inputs.clone()).unwrap()),
        &expected,
        1e-5,
    );
    assert_close(
        &outputs(dbn.clone(), &inputs, Output::Features),
        &expected,
        1e-5,
    );
    assert_close(
        &values(dbn.encoder().forward(inputs.clone()).unwrap()),
        &expected,
        1e-5,
    );

    // Only the binary units' columns are scaled.
    let raw = Plain::from_fn(rows.dims, |row, column| {
        rows.at(row, column) * if column < 2 { 255.0 * 2.0 } else { 1.0 }
    });
    let steps = vec![Preprocessing::ImageBytes, Preprocessing::Divide { by: 2.0 }];
    let file = ModelFile::new(dbn.clone())
        .with_preprocessing(steps)
        .unwrap();
    let linears = file.encoder().unwrap().linears();
    assert_close(&through(&linears, raw.tensor(device)), &expected, 1e-4);

    let lower = Model::from(dbn.encoder()).truncated(2).unwrap();
    let expected = stack_features(&dbn.layers()[..2], &rows).values;
    assert_close(&outputs(lower, &inputs, Output::Features), &expected, 1e-5);
}

fn an_unrolled_stack_reconstructs_as_the_stack_does(device: &Device) {
    let (dbn, inputs) = (
        mixed_stack(Units::Bernoulli, device),
        mixed_rows(1, 9).tensor(device),
    );
    let expected = values(dbn.reconstruct(inputs.clone()).unwrap());
    assert_close(
        &outputs(dbn.clone(), &inputs, Output::Reconstruction),
        &expected,
        1e-4,
    );
    let autoencoder = dbn.unroll();
    assert_close(
        &values(autoencoder.reconstruct(inputs.clone()).unwrap()),
        &expected,
        1e-4,
    );

    let codes = autoencoder.encoder().forward(inputs).unwrap();
    assert_close(
        &values(autoencoder.decode(codes.clone()).unwrap()),
        &expected,
        1e-4,
    );
    let [first, second, last] = &autoencoder.decoder_linears()[..] else {
        panic!("the decoder mirrors three layers");
    };
    let logits = last.forward(sigmoid(second.forward(sigmoid(first.forward(codes)))));
    let reals = expected.chunks(7).flat_map(|row| [row[2], row[3]]);
    assert_close(
        &values(logits.narrow(1, 2, 2)),
        &Vec::from_iter(reals),
        1e-4,
    );
}

#[test]
fn a_gaussian_upper_layer_unrolls_into_the_sigmoid_that_touches_its_mean() {
    let device = default_device();
    let dbn = mixed_stack(Units::Gaussian, &device).truncated(2).unwrap();
    let codes = Plain::uniform(0, [6, 4]).tensor(&device);
    let means = dbn.layers()[1].visible_means(codes.clone()).unwrap();
    let logits = dbn.unroll().decoder_linears()[0].forward(codes);
    assert_close(&values(logits * 0.25 + 0.5), &values(means), 1e-5);
}

#[test]
fn rectified_layers_keep_most_of_the_features_variance() {
    let device = default_device();
    let (dbn, rows) = (mixed_stack(Units::Bernoulli, &device), mixed_rows(2, 400));
    let (dbn, inputs) = (dbn.truncated(2).unwrap(), rows.tensor(&device));
    let features = dbn.hidden_probs(inputs.clone()).unwrap();
    let power = |tensor: Tensor<2>| values(tensor.square().mean())[0];
    let variance = power(features.clone() - features.clone().mean_dim(0));
    for activation in [Activation::Relu, Activation::Identity] {
        let encoder = dbn.encoder().with_activation(activation, &inputs).unwrap();
        let found =
            encoder
                .linears()
                .iter()
                .fold(inputs.clone(), |inputs, layer| match activation {
                    Activation::Relu => layer.forward(inputs).clamp_min(0.0),
                    _ => layer.forward(inputs),
                });
        assert_close(
            &values(encoder.forward(inputs.clone()).unwrap()),
            &values(found.clone()),
            1e-4,
        );
        let error = power(found - features.clone());
        assert!(
            error < 0.4 * variance,
            "{activation}: {error} of {variance}"
        );
        let back = encoder.with_activation(Activation::Sigmoid, &inputs);
        assert!(matches!(back, Err(Error::NotSigmoid { index: 0, .. })));
    }
}

#[test]
fn a_users_layers_take_the_values_or_stay_as_they_were() {
    let device = default_device();
    let (dbn, rows) = (mixed_stack(Units::Gaussian, &device), mixed_rows(3, 4));
    let own = device.clone().autodiff();
    let mut layers =
        [(7, 5), (5, 4), (4, 3), (4, 2)].map(|(i, o)| LinearConfig::new(i, o).init(&own));
    let (id, before) = (layers[0].weight.id, values(layers[0].weight.val()));
    let [first, second, third, narrow] = &mut layers;
    let mut unbiased = LinearConfig::new(4, 3).with_bias(false).init(&own);
    for (last, message) in [
        (
            Some(narrow),
            "layer 3 has 4 inputs and 2 outputs, but must have 4 and 3",
        ),
        (Some(&mut unbiased), "layer 3, which has none"),
        (None, "expected 3 layers to initialize, found 2"),
    ] {
        let error = dbn
            .encoder()
            .initialize([&mut *first, &mut *second].into_iter().chain(last));
        let error = error.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_eq!(values(first.weight.val()), before);
    }

    dbn.encoder().initialize([first, second, third]).unwrap();
    let expected = stack_features(dbn.layers(), &rows).values;
    assert_close(&through(&layers[..3], rows.tensor(&own)), &expected, 1e-4);
    assert!(layers[0].weight.id == id && layers[0].weight.val().is_require_grad());
    assert_eq!(
        dbn.encoder().num_params(),
        layers[..3].to_vec().num_params() + 2 * 7
    );
}

#[test]
fn what_cannot_be_stacked_or_folded_is_refused() {
    let dbn = mixed_stack(Units::Bernoulli, &default_device());
    let pick = |indices: &[usize]| {
        Dbn::new(
            indices
                .iter()
                .map(|&index| dbn.layers()[index].clone())
                .collect(),
        )
    };
    assert!(matches!(pick(&[0, 2]), Err(Error::Layer { index: 1, .. })));
    assert!(pick(&[]).is_err() && dbn.truncated(0).is_err() && dbn.truncated(4).is_err());
    let file = ModelFile::new(dbn).with_preprocessing(vec![Preprocessing::Threshold { at: 0.5 }]);
    let folded = file.unwrap().encoder();
    assert!(matches!(folded, Err(Error::ThresholdInLayer { .. })));
}

#[test]
fn an_encoder_of_raw_values_is_fitted_to_another_activation_on_those() {
    let device = default_device();
    let dbn = crate::DbnConfig::new(5, vec![4, 3]).init(&device).unwrap();
    let fractions = Plain::uniform(0, [30, 5]).tensor(&device);
    let bytes = fractions.clone() * 255.0;
    let features = |encoder: crate::Encoder, rows: &burn::Tensor<2>| {
        let encoder = encoder.with_activation(Activation::Relu, rows)?;
        encoder.forward(rows.clone()).map(values)
    };
    assert!(features(dbn.encoder(), &bytes).is_err());
    let expected = features(dbn.encoder(), &fractions).unwrap();
    let file = ModelFile::new(dbn).with_preprocessing(vec![Preprocessing::ImageBytes]);
    assert_close(
        &features(file.unwrap().encoder().unwrap(), &bytes).unwrap(),
        &expected,
        1e-4,
    );
}
