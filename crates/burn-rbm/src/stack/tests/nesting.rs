//! Our modules as parts of a user's own.

use burn::Tensor;
use burn::module::Module;
use burn::nn::{Linear, LinearConfig};
use burn::optim::{GradientsParams, SgdConfig};
use burn::store::{ModuleSnapshot, SafetensorsStore};
use burn::tensor::Device;

use crate::tensors::{total, values};
use crate::testing::{
    Exact, Plain, assert_close, default_device, device, mixed_rows, mixed_stack, stack_features,
};
use crate::{Backend, Dbn, DbnConfig, Rbm, RbmConfig, Units};

on_every_backend!(gradients_reach_the_lowest_weights);

#[derive(Module, Debug)]
struct Own {
    dbn: Dbn,
    rbm: Rbm,
    head: Linear,
}

impl Own {
    fn new(dbn: Dbn, seed: u64) -> Self {
        let device = dbn.device();
        let rbm = Exact::random(seed, [3, 2], 2.0).rbm(&device);
        let head = LinearConfig::new(2, 1).init(&device);
        // burn draws a layer's weights at first use, and afresh for each clone before that.
        drop(head.forward(Tensor::<2>::zeros([1, 2], &device)));
        Self { dbn, rbm, head }
    }

    fn forward(&self, inputs: Tensor<2>) -> Tensor<2> {
        let features = self.dbn.hidden_probs(inputs).unwrap();
        self.head.forward(self.rbm.hidden_probs(features).unwrap())
    }
}

fn gradients_reach_the_lowest_weights(device: &Device) {
    let (rows, own) = (mixed_rows(0, 4), device.clone().autodiff());
    let net = Own::new(mixed_stack(Units::Bernoulli, &own), 4);
    let gradients =
        GradientsParams::from_grads(net.forward(rows.tensor(&own)).sum().backward(), &net);
    let found = values(
        gradients
            .get::<2>(net.dbn.layers()[0].ids().weight)
            .unwrap(),
    );

    let (cpu, head) = (default_device(), Plain::from_tensor(net.head.weight.val()));
    let mut layers = mixed_stack(Units::Bernoulli, &cpu).into_layers();
    layers.push(Exact::random(4, [3, 2], 2.0).rbm(&cpu));
    let weight = Plain::from_tensor(layers[0].weight());
    let loss = |index: usize, step: f64| {
        let (mut layers, mut weight) = (layers.clone(), weight.clone());
        weight.values[index] += step;
        let mut tensors = layers[0].tensors();
        tensors.weight = weight.tensor(&cpu);
        layers[0] = layers[0].clone().with_tensors(tensors);
        stack_features(&layers, &rows).times(&head).sum()
    };
    let expected =
        Vec::from_iter((0..35).map(|index| (loss(index, 1e-2) - loss(index, -1e-2)) / 2e-2));
    assert_close(&found, &expected, 1e-5);

    let means = |net: &Own| values(net.dbn.layers()[0].standardization().unwrap().means());
    let stepped = SgdConfig::new().init().step(0.5, net.clone(), gradients);
    assert!(total(stepped.forward(rows.tensor(&own))) < total(net.forward(rows.tensor(&own))));
    assert_eq!(means(&stepped), means(&net));
}

#[test]
fn it_moves_between_devices() {
    let (home, rows) = (default_device(), mixed_rows(1, 4));
    let net = Own::new(mixed_stack(Units::Gaussian, &home), 4);
    let expected = values(net.forward(rows.tensor(&home)));
    let others = [
        (Backend::NdArray, cfg!(feature = "ndarray")),
        (Backend::Wgpu, cfg!(feature = "wgpu")),
    ];
    let others = others
        .into_iter()
        .filter_map(|(backend, is_in)| is_in.then(|| device(backend))?);
    for other in others.chain([home]) {
        let moved = net.clone().to_device(&other);
        assert_eq!(moved.devices(), std::slice::from_ref(&other));
        assert_close(&values(moved.forward(rows.tensor(&other))), &expected, 1e-5);
    }
}

#[test]
fn it_comes_back_from_burns_stores() {
    let (device, folder) = (default_device(), tempfile::tempdir().unwrap());
    let (net, inputs) = (
        Own::new(mixed_stack(Units::Bernoulli, &device), 4),
        mixed_rows(2, 4).tensor(&device),
    );
    let blank = || {
        let units = net.dbn.layers()[0].visible_layer().clone();
        let config = DbnConfig::new(7, vec![5, 4, 3]).with_visible_layer(Some(units));
        Own {
            rbm: RbmConfig::new(3, 2).init(&device).unwrap(),
            ..Own::new(config.init(&device).unwrap(), 0)
        }
    };
    let (record, tensors) = (
        folder.path().join("net.bpk"),
        folder.path().join("net.safetensors"),
    );
    net.clone().save_file(&record).unwrap();
    net.save_into(&mut SafetensorsStore::from_file(&tensors))
        .unwrap();
    let mut stored = blank();
    stored
        .load_from(&mut SafetensorsStore::from_file(&tensors))
        .unwrap();
    let expected = values(net.forward(inputs.clone()));
    assert_ne!(values(blank().forward(inputs.clone())), expected);
    for loaded in [stored, blank().load_file(&record)] {
        assert_eq!(values(loaded.forward(inputs.clone())), expected);
    }
}
