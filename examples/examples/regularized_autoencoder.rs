//! Puts `entropy` and `orthonormal` on an ordinary autoencoder, as terms of its loss.

#![allow(clippy::print_stdout)]

use burn_rbm::Backend;
use burn_rbm::burn;
use burn_rbm::burn::module::Module;
use burn_rbm::burn::nn::{Linear, LinearConfig};
use burn_rbm::burn::optim::{AdamConfig, GradientsParams};
use burn_rbm::burn::tensor::activation::sigmoid;
use burn_rbm::regularizer::{Context, EntropyConfig, OrthonormalConfig, Regularizer};
use burn_rbm_examples::{PIXELS, bars};

#[derive(Module, Debug)]
struct Autoencoder {
    encoder: Linear,
    decoder: Linear,
}

fn main() -> burn_rbm::Result<()> {
    let device = Backend::default().device()?.autodiff();
    let (pictures, _) = bars(12, &device);
    let mut model = Autoencoder {
        encoder: LinearConfig::new(PIXELS, 16).init(&device),
        decoder: LinearConfig::new(16, PIXELS).init(&device),
    };
    let (entropy, orthonormal) = (
        EntropyConfig::new(0.01).init()?,
        OrthonormalConfig::new(0.01).init()?,
    );
    let mut optimizer = AdamConfig::new().init();

    for step in 0..=300 {
        let code = sigmoid(model.encoder.forward(pictures.clone()));
        let error = (model.decoder.forward(code) - pictures.clone())
            .square()
            .sum_dim(1)
            .mean();
        let context = Context::of_linear(pictures.clone(), &model.encoder)?;
        let penalty = entropy.penalty(&context) + orthonormal.penalty(&context);
        if step % 100 == 0 {
            let [error, penalty] = [&error, &penalty].map(|term| term.clone().into_scalar::<f32>());
            println!("step {step}: squared error {error:.3}, penalty {penalty:.3}");
        }
        let gradients = GradientsParams::from_grads((error + penalty).backward(), &model);
        model = optimizer.step(0.02, model, gradients);
    }
    Ok(())
}
