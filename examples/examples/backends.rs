//! One source for every backend. It runs on each that a feature has switched on:
//! `cargo run --release -p burn-rbm-examples --example backends --no-default-features --features wgpu`.

#![allow(clippy::print_stdout)]

use burn_rbm::burn::tensor::Device;
use burn_rbm::{Backend, Error, RbmConfig, TrainerConfig};
use burn_rbm_examples::{PIXELS, bars};

fn squared_error(device: &Device) -> burn_rbm::Result<f64> {
    let (pictures, _) = bars(48, device);
    let rbm = RbmConfig::new(PIXELS, 16)
        .init(device)?
        .with_base_rates_of(&pictures)?;
    let config = TrainerConfig::new().with_epochs(30).with_batch_size(12);
    let trained = config.with_learning_rate(1.0).init()?.fit(rbm, &pictures)?;
    Ok(trained.model().evaluate(&pictures)?.squared_error)
}

fn main() -> burn_rbm::Result<()> {
    for backend in [Backend::Flex, Backend::NdArray, Backend::Wgpu] {
        match backend.device() {
            Ok(device) => println!("{backend}: squared error {:.3}", squared_error(&device)?),
            Err(error @ Error::BackendMissing { .. }) => println!("{error}"),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
