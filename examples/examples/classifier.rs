//! A classification RBM, with its error and the exact likelihood that it gives the pictures.

#![allow(clippy::print_stdout)]

use burn_rbm::{Backend, Labelled, LikelihoodConfig, Objective, RbmConfig, TrainerConfig};
use burn_rbm_examples::{PIXELS, bars};

fn main() -> burn_rbm::Result<()> {
    let device = Backend::default().device()?;
    let (pictures, classes) = bars(240, &device);
    let data = Labelled::new(&pictures, &classes)?;

    let model = RbmConfig::new(PIXELS, 16).init_classifier(2, &device)?;
    let trainer = TrainerConfig::new().with_epochs(60).init()?;
    let model = trainer
        .fit_classifier(model, data, Objective::Hybrid(1.0))?
        .into_model();
    println!("error: {:.0}%", 100.0 * model.error(data)?);

    let found = LikelihoodConfig::new().init()?.measure(model, &pictures)?;
    println!(
        "log-likelihood: {:.2} nats a row, against {:.2} for independent pixels",
        found.log_likelihood, found.baseline
    );
    Ok(())
}
