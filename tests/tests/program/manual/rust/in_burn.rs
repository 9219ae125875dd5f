//! The blocks that join the library to a user's own burn code.

use burn_rbm::burn::Tensor;
use burn_rbm::burn::data::dataloader::batcher::Batcher;
use burn_rbm::burn::data::dataloader::{DataLoader, DataLoaderBuilder};
use burn_rbm::burn::data::dataset::InMemDataset;
use burn_rbm::burn::nn::conv::{Conv2d, Conv2dConfig};
use burn_rbm::burn::nn::pool::MaxPool2dConfig;
use burn_rbm::burn::nn::{Initializer, Linear, LinearConfig};
use burn_rbm::burn::tensor::activation::sigmoid;
use burn_rbm::burn::tensor::{Device, TensorData};
use burn_rbm_tests::Sandbox;

use super::{flex, new_rbm, stripes, tensor, values};
use crate::assert_close;

struct Network {
    first: Linear,
    second: Linear,
}

impl Network {
    fn zeros([inputs, middle, outputs]: [usize; 3]) -> Self {
        let zeros =
            |config: LinearConfig| config.with_initializer(Initializer::Zeros).init(&flex());
        Self {
            first: zeros(LinearConfig::new(inputs, middle)),
            second: zeros(LinearConfig::new(middle, outputs)),
        }
    }

    fn forward(&self, rows: Tensor<2>) -> Tensor<2> {
        let hidden = self.first.forward(rows).clamp_min(0.0);
        self.second.forward(hidden).clamp_min(0.0)
    }
}

#[derive(Clone, Debug)]
struct Pictures {
    images: Tensor<3>,
}

struct PictureBatcher;

impl Batcher<[f32; 4], Pictures> for PictureBatcher {
    fn batch(&self, items: Vec<[f32; 4]>, device: &Device) -> Pictures {
        let images =
            Tensor::from_data(TensorData::new(items.concat(), [items.len(), 2, 2]), device);
        Pictures { images }
    }
}

fn pictures() -> InMemDataset<[f32; 4]> {
    InMemDataset::new([[0., 1., 0., 1.], [1., 0., 1., 0.]].repeat(16))
}

fn picture_loader(device: &Device) -> std::sync::Arc<dyn DataLoader<Pictures>> {
    let builder = DataLoaderBuilder::new(PictureBatcher).batch_size(2);
    builder.set_device(device.clone()).build(pictures())
}

#[test]
#[rustfmt::skip]
fn pretraining() -> burn_rbm::Result<()> {
    let device = flex();
    let pictures = stripes(4, 784);
    let mut network = Network::zeros([784, 500, 200]);

    use burn_rbm::{Activation, DbnConfig, TrainerConfig};

    let dbn = DbnConfig::new(784, vec![500, 200]).init(&device)?;
    let dbn = dbn.pretrain(&pictures, |_layer| TrainerConfig::new().with_epochs(20).init())?;
    let encoder = dbn.encoder().with_activation(Activation::Relu, &pictures)?;
    encoder.initialize([&mut network.first, &mut network.second])?;

    assert_close(&values(network.forward(pictures.clone())), &values(encoder.forward(pictures)?), 1e-3);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn convolutions() -> burn_rbm::Result<()> {
    struct Network { first: Conv2d, second: Conv2d }
    let device = flex();
    let pictures = stripes(2, 784);
    let [first, second] = [[1, 32], [32, 64]].map(|channels| Conv2dConfig::new(channels, [5, 5]).init(&device));
    let mut network = Network { first, second };

    use burn_rbm::regularizer::SparsityConfig;
    use burn_rbm::{Activation, ConvRbmConfig, ConvStack, PictureShape, TrainerConfig};

    let lower = ConvRbmConfig::new(PictureShape::grey(28, 28), 32, 5).init(&device)?;
    let upper = ConvRbmConfig::new(lower.output(), 64, 5).init(&device)?;
    let config = TrainerConfig::new().with_epochs(2).with_momentum(0.9).with_centered(true);
    let sparsity = SparsityConfig::new(0.1).with_target(0.02);
    let stack = ConvStack::new(vec![lower, upper], Vec::new())?;
    let stack = stack.pretrain(&pictures, |_layer| Ok(config.init()?.with_regularizer(sparsity.init()?)))?;
    let encoder = stack.encoder().with_activation(Activation::Relu, &pictures)?;
    encoder.initialize_convolutions([&mut network.first, &mut network.second])?;

    let pool = MaxPool2dConfig::new([2, 2]).with_strides([2, 2]).init();
    let layer = |maps, convolution: &Conv2d| pool.forward(convolution.forward(maps)).clamp_min(0.0);
    let maps = [&network.first, &network.second].into_iter().fold(pictures.clone().reshape([2, 1, 28, 28]), layer);
    assert_close(&values(maps), &values(encoder.forward(pictures)?), 1e-4);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn a_stack_from_the_program() -> burn_rbm::Result<()> {
    let sandbox = Sandbox::with_bars();
    sandbox.write("bytes.csv", sandbox.text("bars.csv").replace('1', "255"));
    sandbox.rbm("pretrain bytes.csv --divide-by 255 --hidden 12,6 --epochs 5 --out stack").succeeded();
    sandbox.rbm("transform stack bytes.csv --out features.npy").succeeded();
    let folder = sandbox.path("stack");
    let device = flex();
    let mut network = Network::zeros([16, 12, 6]);

    use burn_rbm::ModelFile;

    let encoder = ModelFile::load(folder.join("model.safetensors"), &device)?.encoder()?;
    encoder.initialize([&mut network.first, &mut network.second])?;

    let hidden = sigmoid(network.first.forward(tensor(sandbox.values("bytes.csv"), 16)));
    assert_close(&values(sigmoid(network.second.forward(hidden))), &sandbox.values("features.npy"), 1e-5);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn data_sets_and_loaders() -> burn_rbm::Result<()> {
    let device = flex();
    let dataset = pictures();
    let batcher = PictureBatcher;
    let loader = picture_loader(&device);

    use burn_rbm::pipeline::{DatasetRows, LoaderRows};

    let loaded = LoaderRows::new(loader.clone(), |batch| batch.images.flatten(1, 2))?;
    let stored = DatasetRows::new(&dataset, &device, |items, device| batcher.batch(items, device).images.flatten(1, 2))?;

    let rbm = new_rbm(4, 3);
    let error = |data: &dyn burn_rbm::Examples| rbm.evaluate(data).map(|figures| figures.cross_entropy as f32);
    assert_close(&[error(&loaded)?, error(&stored)?], &[error(&stripes(8, 4))?; 2], 1e-5);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn learner() -> burn_rbm::Result<()> {
    let device = flex().autodiff();
    let sandbox = Sandbox::empty();
    let folder = sandbox.path("");
    let rows = || burn_rbm::pipeline::LoaderRows::new(picture_loader(&device), |batch| batch.images.flatten(1, 2));
    let train = rows()?;
    let valid = rows()?;
    let rbm = burn_rbm::RbmConfig::new(4, 8).init(&device)?;
    let batch_size = 2;

    use burn_rbm::burn::optim::AdamConfig;
    use burn_rbm::burn::train::{Learner, SupervisedTraining, metric::LossMetric};
    use burn_rbm::{ContrastiveDivergenceConfig, Sampler, pipeline::Trainee};
    use std::sync::Arc;

    let step = ContrastiveDivergenceConfig::new().with_sampler(Sampler::Pcd).init()?;
    let learner = Learner::new(Trainee::new(rbm, step, batch_size)?, AdamConfig::new().init(), 0.02);
    let result = SupervisedTraining::new(folder, Arc::new(train), Arc::new(valid))
        .metric_valid_numeric(LossMetric::new())
        .with_default_checkpointers()
        .num_epochs(20)
        .launch(learner);
    let rbm = result.model.into_rbm();

    let error = rbm.evaluate(&rows()?)?.squared_error;
    assert!(error < 0.9, "{error}, and that of the means is 1");
    Ok(())
}

#[test]
#[rustfmt::skip]
fn penalties() -> burn_rbm::Result<()> {
    let inputs = stripes(2, 4);
    let network = Network::zeros([4, 2, 2]);
    let error = Tensor::<1>::ones([1], &flex());

    use burn_rbm::regularizer::{Context, OrthonormalConfig, Regularizer};

    let orthonormal = OrthonormalConfig::new(1e-3).init()?;
    let context = Context::of_linear(inputs.clone(), &network.first)?;
    let loss = error + orthonormal.checked_penalty(&context)?;

    // With zero weights the penalty is λ·½‖I‖², which is λ for two units.
    assert_close(&values(loss), &[1.001], 1e-6);
    Ok(())
}
