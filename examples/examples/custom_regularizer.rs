//! A regularizer of your own. It states a penalty; autodiff finds the gradient, and on the CPU the
//! step stays on the SIMD kernels.

#![allow(clippy::print_stdout)]

use burn_rbm::burn::{self, Tensor, module::Module};
use burn_rbm::regularizer::{Context, Reach, Regularizer};
use burn_rbm::{Backend, RbmConfig, TrainerConfig};
use burn_rbm_examples::{PIXELS, bars};

/// Asks for a given number of active hidden units in every row.
#[derive(Module, Debug)]
struct Quota {
    active: f64,
    strength: f64,
}

impl Regularizer for Quota {
    fn name(&self) -> &str {
        "quota"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        let counts = context.hidden_probs(Reach::WeightsAndBias).sum_dim(1);
        (counts - self.active).square().mean() * self.strength
    }
}

fn main() -> burn_rbm::Result<()> {
    let device = Backend::default().device()?;
    let (pictures, _) = bars(240, &device);
    let rbm = RbmConfig::new(PIXELS, 24).init(&device)?;

    for strength in [0.0, 0.01] {
        let trainer = TrainerConfig::new().with_epochs(40).init()?;
        let trainer = trainer.with_regularizer(Quota {
            active: 5.0,
            strength,
        });
        let figures = trainer
            .fit(rbm.clone(), &pictures)?
            .model()
            .evaluate(&pictures)?;
        println!(
            "strength {strength}: {:.1} active units, squared error {:.2}",
            figures.active_units, figures.squared_error
        );
    }
    Ok(())
}
