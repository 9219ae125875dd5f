//! Pretrains a ReLU network of your own from your own `DataLoader`, then trains it as usual.

#![allow(clippy::print_stdout)]

use burn_rbm::burn::module::Module;
use burn_rbm::burn::nn::loss::CrossEntropyLossConfig;
use burn_rbm::burn::nn::{Linear, LinearConfig};
use burn_rbm::burn::optim::{AdamConfig, GradientsParams};
use burn_rbm::burn::tensor::activation::relu;
use burn_rbm::burn::{self, Tensor};
use burn_rbm::pipeline::LoaderRows;
use burn_rbm::{Activation, Backend, DbnConfig, TrainerConfig};
use burn_rbm_examples::{PIXELS, bar_loader};

#[derive(Module, Debug)]
struct Network {
    first: Linear,
    second: Linear,
    head: Linear,
}

impl Network {
    fn forward(&self, pictures: Tensor<2>) -> Tensor<2> {
        let hidden = relu(self.first.forward(pictures));
        self.head.forward(relu(self.second.forward(hidden)))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Backend::default().device()?.autodiff();
    let loader = bar_loader(240, &device);
    let [first, second, head] = [(PIXELS, 24), (24, 16), (16, 2)]
        .map(|(inputs, outputs)| LinearConfig::new(inputs, outputs).init(&device));
    let mut network = Network {
        first,
        second,
        head,
    };

    // The pretraining is these five lines.
    let pictures = LoaderRows::new(loader.clone(), |batch| batch.pictures)?;
    let dbn = DbnConfig::new(PIXELS, vec![24, 16]).init(&device)?;
    let dbn = dbn.pretrain(&pictures, |_| TrainerConfig::new().with_epochs(40).init())?;
    let encoder = dbn.encoder().with_activation(Activation::Relu, &pictures)?;
    encoder.initialize([&mut network.first, &mut network.second])?;

    let (mut optimizer, loss) = (
        AdamConfig::new().init(),
        CrossEntropyLossConfig::new().init(&device),
    );
    for epoch in 1..=5 {
        let mut sum = 0.0;
        for batch in loader.iter() {
            let batch = batch?;
            let loss = loss.forward(network.forward(batch.pictures), batch.classes);
            sum += loss.clone().into_scalar::<f32>();
            let gradients = GradientsParams::from_grads(loss.backward(), &network);
            network = optimizer.step(0.01, network, gradients);
        }
        println!("epoch {epoch}: the batches' losses sum to {sum:.3}");
    }
    Ok(())
}
