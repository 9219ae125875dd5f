//! Trains in a loop of your own, with persistent chains, a penalty and burn's Adam.

#![allow(clippy::print_stdout)]

use burn_rbm::burn::optim::AdamConfig;
use burn_rbm::regularizer::EntropyConfig;
use burn_rbm::{Backend, ContrastiveDivergenceConfig, RbmConfig, Sampler};
use burn_rbm_examples::{PIXELS, bars};

fn main() -> burn_rbm::Result<()> {
    let device = Backend::default().device()?.autodiff();
    let (pictures, _) = bars(240, &device);

    let mut rbm = RbmConfig::new(PIXELS, 24).init(&device)?;
    let mut optimizer = AdamConfig::new().init();
    let mut step = ContrastiveDivergenceConfig::new()
        .with_sampler(Sampler::Pcd)
        .init()?
        .with_regularizer(EntropyConfig::new(1e-4).init()?);

    for epoch in 1..=50 {
        for batch in pictures.clone().split(24, 0) {
            let gradients = step.gradients(&rbm, batch)?;
            rbm = optimizer.step(0.01, rbm, gradients);
        }
        if epoch % 10 == 0 {
            let error = rbm.evaluate(&pictures)?.squared_error;
            println!("epoch {epoch}: squared reconstruction error {error:.3}");
        }
    }
    Ok(())
}
