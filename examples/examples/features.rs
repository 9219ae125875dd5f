//! Learns features without labels, then shows that they make a linear classifier work.

#![allow(clippy::print_stdout)]

use burn_rbm::regularizer::WeightDecayConfig;
use burn_rbm::{Backend, Labelled, LinearProbeConfig, RbmConfig, TrainerConfig};
use burn_rbm_examples::{PIXELS, bars};

fn main() -> burn_rbm::Result<()> {
    let device = Backend::default().device()?;
    let (pictures, classes) = bars(240, &device);

    let rbm = RbmConfig::new(PIXELS, 24).init(&device)?;
    let trainer = TrainerConfig::new().with_epochs(60).init()?;
    let trainer = trainer.with_regularizer(WeightDecayConfig::new(1e-4).init()?);
    let rbm = trainer.fit(rbm, &pictures)?.into_model();
    let features = rbm.hidden_probs(pictures.clone())?;

    // There are only twelve different pictures, so none is held out.
    for (name, inputs) in [("pixels", pictures), ("features", features)] {
        let data = Labelled::new(&inputs, &classes)?;
        let probe = LinearProbeConfig::new().fit(data, data, &device)?;
        println!("error on {name}: {:.0}%", 100.0 * probe.error(data)?);
    }
    Ok(())
}
