//! Trains on data that comes in chunks. The session keeps its chains and momentum between them.

#![allow(clippy::print_stdout)]

use burn_rbm::{Backend, Length, RbmConfig, Sampler, TrainerConfig};
use burn_rbm_examples::{PIXELS, bars};

fn main() -> burn_rbm::Result<()> {
    let device = Backend::default().device()?;
    let (first, _) = bars(240, &device);
    let rbm = RbmConfig::new(PIXELS, 24)
        .init(&device)?
        .with_base_rates_of(&first)?;

    let config = TrainerConfig::new()
        .with_sampler(Sampler::Pcd)
        .with_momentum(0.5);
    let mut session = config
        .with_learning_rate(0.05)
        .init()?
        .session(rbm, &first, Length::Open)?;
    for round in 1..=40 {
        let (chunk, _) = bars(240, &device);
        session.pass(&chunk)?;
        if round % 10 == 0 {
            let error = session.model()?.evaluate(&chunk)?.squared_error;
            println!(
                "{} steps: squared reconstruction error {error:.3}",
                session.steps()
            );
        }
    }
    Ok(())
}
