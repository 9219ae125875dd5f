//! A unit type of your own, on both sides of a machine. Four formulas give it training, sampling and
//! an exact likelihood.

#![allow(clippy::print_stdout)]

use burn_rbm::burn::Tensor;
use burn_rbm::burn::module::Module;
use burn_rbm::burn::tensor::activation::sigmoid;
use burn_rbm::{
    Backend, Generator, LikelihoodConfig, RbmConfig, Side, TrainerConfig, UnitType, Units,
    VisibleLayer,
};

/// A vote: −1 against, 0 to abstain, 1 in favour. Its potential is `κx²`, so each unit learns a
/// readiness `κ` to abstain.
#[derive(Debug)]
struct Vote;

impl Vote {
    /// The logarithm of the odds that the unit votes at all.
    fn log_odds(inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        let size = inputs.abs();
        size.clone() + (size * -2.0).exp().log1p() - shape[0].clone()
    }
}

impl UnitType for Vote {
    fn potential(&self, values: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        values.square() * shape[0].clone()
    }

    fn log_partition(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        Self::log_odds(inputs, shape).exp().log1p()
    }

    fn mean(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        sigmoid(Self::log_odds(inputs.clone(), shape)) * inputs.tanh()
    }

    fn draw(&self, inputs: Tensor<2>, shape: &[Tensor<2>], generator: &mut Generator) -> Tensor<2> {
        let mut flip = |logits: Tensor<2>| {
            generator
                .uniform_like(&logits)
                .lower(sigmoid(logits))
                .float()
        };
        let votes = flip(Self::log_odds(inputs.clone(), shape));
        let is_in_favour = flip(inputs * 2.0);
        votes * (is_in_favour * 2.0 - 1.0)
    }

    fn initial_shape(&self) -> Vec<f32> {
        vec![0.0]
    }

    fn states(&self) -> Option<Vec<f32>> {
        Some(vec![-1.0, 0.0, 1.0])
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Backend::default().device()?;
    // Two parties of two members each, and a fifth member who mostly abstains.
    let ballots = [
        [1., 1., -1., -1., 0.],
        [-1., -1., 1., 1., 0.],
        [1., 1., -1., -1., 0.],
        [-1., -1., 1., 1., 1.],
    ];
    let ballots = Tensor::<2>::from_floats(ballots, &device).repeat_dim(0, 10);

    let votes = Units::custom(&Vote);
    let config = RbmConfig::for_layer(VisibleLayer::default().then(votes, 5), 3)
        .with_hidden_units(Some(votes));
    let trainer = TrainerConfig::new().with_epochs(100).init()?;
    let rbm = trainer.fit(config.init(&device)?, &ballots)?.into_model();

    // burn's records hold the model, once it is built alike.
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("votes.bpk");
    rbm.save_file(&path)?;
    let rbm = config.init(&device)?.try_load_file(&path)?;

    if let Some(shape) = rbm.shape(Side::Visible) {
        println!("readiness to abstain: {:.1}", shape.into_data());
    }
    let found = LikelihoodConfig::new().init()?.measure(rbm, &ballots)?;
    println!("log-likelihood {:.2}", found.log_likelihood);
    Ok(())
}
