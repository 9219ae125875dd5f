//! The Rust blocks, each word for word amid what it takes for granted. The README's is a doctest.

use std::sync::Arc;
use std::time::Duration;

use burn_rbm::burn::Tensor;
use burn_rbm::burn::data::dataloader::batcher::Batcher;
use burn_rbm::burn::data::dataloader::{DataLoader, DataLoaderBuilder};
use burn_rbm::burn::data::dataset::InMemDataset;
use burn_rbm::burn::nn::{Linear, LinearConfig};
use burn_rbm::burn::optim::AdamConfig;
use burn_rbm::burn::tensor::{Device, TensorData};
use burn_rbm::burn::train::metric::LossMetric;
use burn_rbm::burn::train::{Learner, SupervisedTraining};
use burn_rbm::pipeline::{DatasetRows, LoaderRows, Trainee};
use burn_rbm::regularizer::*;
use burn_rbm::*;
use burn_rbm_tests::{Sandbox, blocks};

use crate::assert_close;

#[test]
fn every_rust_block_is_in_this_file() {
    let bare = |code: &str| code.replace(char::is_whitespace, "");
    let here = bare(include_str!("rust.rs"));
    for block in blocks() {
        let is_wanted = block.language == "rust" && block.page != "README";
        assert!(
            !is_wanted || here.contains(&bare(&block.code)),
            "{block:#?}"
        );
    }
}

fn flex() -> Device {
    Backend::Flex.device().unwrap()
}

/// Rows whose ones are in their even or their odd columns, by turns.
fn stripes(rows: usize, columns: usize) -> Tensor<2> {
    let cells = (0..rows * columns).map(|cell| ((cell / columns + cell % columns) % 2) as f32);
    Tensor::from_data(TensorData::new(cells.collect(), [rows, columns]), &flex())
}

fn values<const AXES: usize>(tensor: Tensor<AXES>) -> Vec<f32> {
    tensor.try_into_vec_as().unwrap()
}

#[test]
#[rustfmt::skip]
fn library() -> Result<()> {
    let (device, train, valid) = (flex(), stripes(2, 784), stripes(2, 784));
    let layer = VisibleLayer::binary(10).then(Units::Categorical, 4);
    let rbm = RbmConfig::for_layer(layer, 32).init(&device)?;
    assert_eq!(rbm.dims(), [14, 32]);

    let trained = TrainerConfig::new()
        .with_epochs(20)
        .with_early_stopping(Some(EarlyStopping::new(5)))
        .init()?
        .with_regularizer(EntropyConfig::new(1e-4).init()?)
        .with_validation(&valid)
        .fit(RbmConfig::new(784, 500).init(&device)?.with_base_rates_of(&train)?, &train)?;
    assert!(trained.model().evaluate(&valid)?.squared_error < 19.6, "a tenth of that of the means");
    Ok(())
}

#[test]
#[rustfmt::skip]
fn checkpoints() -> Result<()> {
    let (sandbox, train) = (Sandbox::empty(), stripes(4, 6));
    let (path, rbm) = (sandbox.path("checkpoint"), RbmConfig::new(6, 3).init(&flex())?);
    let config = TrainerConfig::new().with_epochs(3);
    let whole = config.clone().with_epochs(6).init()?.fit(rbm.clone(), &train)?;

    let trainer = config.init()?.with_checkpoints(Duration::from_secs(60), |checkpoint| checkpoint.save(&path));
    trainer.fit(rbm.clone(), &train)?;
    let longer = config.with_epochs(6).init()?.resuming(Checkpoint::load(&path)?).fit(rbm, &train)?;
    assert_eq!(values(longer.model().weight()), values(whole.model().weight()));
    Ok(())
}

#[test]
#[rustfmt::skip]
fn classifier() -> Result<()> {
    let (device, inputs, classes, new_inputs) = (flex(), stripes(2, 784), [3, 7], stripes(1, 784));
    let trainer = TrainerConfig::new().init()?;
    let data = Labelled::new(&inputs, &classes)?;
    let model = RbmConfig::new(784, 500).init_classifier(10, &device)?;
    let model = trainer.fit_classifier(model, data, Objective::Discriminative)?.into_model();
    let probabilities = model.class_probs(new_inputs)?;
    assert!(values(probabilities)[3] > 0.5);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn deep_nets() -> Result<()> {
    struct Network { first: Linear, second: Linear }
    let (device, pictures) = (flex(), stripes(4, 784));
    let [first, second] = [(784, 500), (500, 200)].map(|(from, to)| LinearConfig::new(from, to).init(&device));
    let mut network = Network { first, second };
    let dbn = DbnConfig::new(784, vec![500, 200]).init(&device)?;
    let dbn = dbn.pretrain(&pictures, |_layer| TrainerConfig::new().with_epochs(20).init())?;
    let encoder = dbn.encoder().with_activation(Activation::Relu, &pictures)?;
    encoder.initialize([&mut network.first, &mut network.second])?;
    let hidden = network.first.forward(pictures.clone()).clamp_min(0.0);
    assert_close(&values(network.second.forward(hidden).clamp_min(0.0)), &values(encoder.forward(pictures)?), 1e-3);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn gaussian() -> Result<()> {
    let device = flex();
    let train = Tensor::<2>::from_floats([[9., 2., 3., 40., 1., 0., 0.], [7., 4., 1., 50., 0., 0., 1.]], &device);
    let layer = VisibleLayer::gaussian(4).then(Units::Categorical, 3);
    let rbm = RbmConfig::for_layer(layer, 32).init(&device)?.with_base_rates_of(&train)?;
    let trainer = TrainerConfig::new().with_variance(VarianceMode::Learned).with_centered(true).with_learning_rate(0.03);
    let rbm = trainer.init()?.fit(rbm, &train)?.into_model();
    assert_close(&values(rbm.reconstruct(train)?.mean_dim(0))[..4], &[8., 3., 2., 45.], 1.0);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn generating() -> Result<()> {
    let (train, rows) = (stripes(2, 4), Tensor::<2>::from_floats([[1., 0., f32::NAN, f32::NAN]], &flex()));
    let rbm = TrainerConfig::new().with_epochs(500).init()?.fit(RbmConfig::new(4, 3).init(&flex())?, &train)?.into_model();
    let (rates, model) = (rbm.base_rates(&train)?, Model::from(rbm));
    let mut simulator = SimulatorConfig::new().with_temperatures(Some(30)).init()?.with_base_rates(rates);
    let samples = simulator.sample(&model, 100)?;
    let filled = simulator.impute(&model, &WithGaps::new(&rows), Fill::Mode)?.collect::<Result<Vec<_>>>()?;
    assert_close(&values(samples.rows.mean_dim(0)), &[0.5; 4], 0.25);
    assert_eq!(values(filled[0].clone()), [1., 0., 1., 0.]);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn topographic() -> Result<()> {
    let (config, patches) = (TrainerConfig::new().with_epochs(2), stripes(20, 4));
    let rbm = RbmConfig::for_layer(VisibleLayer::gaussian(4), 256).init(&flex())?;
    let ring = Groups::new(GroupLayout::Ring { size: 8, stride: 4 }, 256)?;
    let trainer = config.init()?
        .with_regularizer(GroupSparsityConfig::new(0.7, ring.clone()).init()?)
        .with_regularizer(TopographicConfig::new(5.0, ring.clone()).init()?);
    let order = Model::from(trainer.fit(rbm, &patches)?.into_model()).topography(&patches, &ring)?.order;
    assert!(order.same.is_some_and(f64::is_finite), "{order:?}");
    Ok(())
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

fn picture_loader(device: &Device) -> Arc<dyn DataLoader<Pictures>> {
    let builder = DataLoaderBuilder::new(PictureBatcher).batch_size(2);
    builder.set_device(device.clone()).build(pictures())
}

#[test]
#[rustfmt::skip]
fn pipeline_data() -> Result<()> {
    let (device, dataset, batcher, loader) = (flex(), pictures(), PictureBatcher, picture_loader(&flex()));
    let loaded = LoaderRows::new(loader.clone(), |batch| batch.images.flatten(1, 2))?;
    let stored = DatasetRows::new(&dataset, &device, |items, device| batcher.batch(items, device).images.flatten(1, 2))?;
    let rbm = RbmConfig::new(4, 3).init(&device)?;
    let error = |data: &dyn Examples| rbm.evaluate(data).map(|figures| figures.cross_entropy as f32);
    assert_close(&[error(&loaded)?, error(&stored)?], &[error(&stripes(8, 4))?; 2], 1e-5);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn pipeline_learner() -> Result<()> {
    let (device, sandbox) = (flex().autodiff(), Sandbox::empty());
    let rows = || LoaderRows::new(picture_loader(&device), |batch| batch.images.flatten(1, 2));
    let (rbm, batch_size, folder, train, valid) = (RbmConfig::new(4, 8).init(&device)?, 2, sandbox.path(""), rows()?, rows()?);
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
fn pipeline_penalties() -> Result<()> {
    struct Network { encoder: Linear }
    let zeros = LinearConfig::new(4, 2).with_initializer(burn::nn::Initializer::Zeros);
    let (inputs, model, error) = (stripes(2, 4), Network { encoder: zeros.init(&flex()) }, Tensor::<1>::zeros([1], &flex()));
    let (entropy, orthonormal) = (EntropyConfig::new(1.0).init()?, OrthonormalConfig::new(1.0).init()?);
    let context = Context::of_linear(inputs.clone(), &model.encoder)?;
    let loss = error + entropy.penalty(&context) + orthonormal.penalty(&context);
    // Two fair coins, and ½‖I‖².
    assert_close(&values(loss), &[1.0 - 2.0 * std::f32::consts::LN_2], 1e-5);
    Ok(())
}
