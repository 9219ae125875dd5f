//! The blocks that use the library by itself.

use burn_rbm_tests::Sandbox;

use super::{flex, new_rbm, stripes, tensor, values};
use crate::assert_close;

#[test]
#[rustfmt::skip]
fn training() -> burn_rbm::Result<()> {
    let sandbox = Sandbox::empty();
    let path = sandbox.path("model.safetensors");
    let train = stripes(2, 784);
    let valid = stripes(2, 784);

    use burn_rbm::regularizer::WeightDecayConfig;
    use burn_rbm::{Backend, EarlyStopping, ModelFile, RbmConfig, TrainerConfig};

    let device = Backend::default().device()?;
    let rbm = RbmConfig::new(784, 500).init(&device)?.with_base_rates_of(&train)?;
    let trainer = TrainerConfig::new()
        .with_epochs(20)
        .with_early_stopping(Some(EarlyStopping::new(5)))
        .init()?
        .with_regularizer(WeightDecayConfig::new(1e-4).init()?)
        .with_validation(&valid);
    let rbm = trainer.fit(rbm, &train)?.into_model();
    let features = rbm.hidden_probs(valid)?;
    ModelFile::new(rbm).save(&path)?;

    let saved = ModelFile::load(&path, &device)?.into_model();
    assert_eq!(features.dims(), [2, 500]);
    assert!(saved.evaluate(&train)?.squared_error < 19.6, "a tenth of that of the means");
    Ok(())
}

#[test]
#[rustfmt::skip]
fn chunks() -> burn_rbm::Result<()> {
    let rbm = new_rbm(6, 3);
    let chunks = vec![stripes(20, 6); 3];
    let config = burn_rbm::TrainerConfig::new().with_sampler(Sampler::Pcd).with_epochs(3);
    let whole = config.init()?.fit(rbm.clone(), &chunks[0])?;

    use burn_rbm::{Length, Sampler, TrainerConfig};

    let trainer = TrainerConfig::new().with_sampler(Sampler::Pcd).init()?;
    let mut session = trainer.session(rbm, &chunks[0], Length::Open)?;
    for chunk in &chunks {
        session.pass(chunk)?;
    }
    let rbm = session.model()?;

    assert_eq!(values(rbm.weight()), values(whole.model().weight()));
    Ok(())
}

#[test]
#[rustfmt::skip]
fn real_and_categorical_columns() -> burn_rbm::Result<()> {
    let device = flex();
    let train = tensor([[9., 2., 3., 40., 1., 0., 0.], [7., 4., 1., 50., 0., 0., 1.]].concat(), 7);

    use burn_rbm::{RbmConfig, TrainerConfig, Units, VarianceMode, VisibleLayer};

    let layer = VisibleLayer::gaussian(4).then(Units::Categorical, 3);
    let rbm = RbmConfig::for_layer(layer, 32).init(&device)?.with_base_rates_of(&train)?;
    let config = TrainerConfig::new().with_variance(VarianceMode::Learned).with_centered(true).with_learning_rate(0.03);
    let rbm = config.init()?.fit(rbm, &train)?.into_model();

    assert_close(&values(rbm.reconstruct(train)?.mean_dim(0))[..4], &[8., 3., 2., 45.], 1.0);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn checkpoints() -> burn_rbm::Result<()> {
    let sandbox = Sandbox::empty();
    let path = sandbox.path("checkpoint");
    let train = stripes(4, 6);
    let rbm = new_rbm(6, 3);
    let config = burn_rbm::TrainerConfig::new().with_epochs(3);
    let whole = config.clone().with_epochs(6).init()?.fit(rbm.clone(), &train)?;

    use burn_rbm::Checkpoint;
    use std::time::Duration;

    let trainer = config.init()?.with_checkpoints(Duration::from_secs(60), |checkpoint| checkpoint.save(&path));
    trainer.fit(rbm.clone(), &train)?;
    let longer = config.with_epochs(6).init()?.resuming(Checkpoint::load(&path)?).fit(rbm, &train)?;

    assert_eq!(values(longer.model().weight()), values(whole.model().weight()));
    Ok(())
}

#[test]
#[rustfmt::skip]
fn classifier() -> burn_rbm::Result<()> {
    let device = flex();
    let inputs = stripes(2, 784);
    let classes = [3, 7];
    let new_inputs = stripes(1, 784);

    use burn_rbm::{Labelled, Objective, RbmConfig, TrainerConfig};

    let data = Labelled::new(&inputs, &classes)?;
    let model = RbmConfig::new(784, 500).init_classifier(10, &device)?;
    let trainer = TrainerConfig::new().init()?;
    let model = trainer.fit_classifier(model, data, Objective::Discriminative)?.into_model();
    let probabilities = model.class_probs(new_inputs)?;

    assert!(values(probabilities)[3] > 0.5);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn generating() -> burn_rbm::Result<()> {
    let train = stripes(2, 4);
    let rows = tensor(vec![1., 0., f32::NAN, f32::NAN], 4);
    let trainer = burn_rbm::TrainerConfig::new().with_epochs(500).init()?;
    let rbm = trainer.fit(new_rbm(4, 3), &train)?.into_model();

    use burn_rbm::{Fill, Model, Result, SimulatorConfig, WithGaps};

    let rates = rbm.base_rates(&train)?;
    let model = Model::from(rbm);
    let mut simulator = SimulatorConfig::new().init()?.with_base_rates(rates);
    let samples = simulator.sample(&model, 100)?;
    let filled = simulator.impute(&model, &WithGaps::new(&rows), Fill::Mode)?.collect::<Result<Vec<_>>>()?;

    assert_close(&values(samples.rows.mean_dim(0)), &[0.5; 4], 0.25);
    assert_eq!(values(filled[0].clone()), [1., 0., 1., 0.]);
    Ok(())
}

#[test]
#[rustfmt::skip]
fn own_regularizer() -> burn_rbm::Result<()> {
    let train = stripes(400, 8);
    let rbm = new_rbm(8, 24);
    let plain = burn_rbm::TrainerConfig::new().init()?.fit(rbm.clone(), &train)?;

    use burn_rbm::TrainerConfig;
    use burn_rbm::burn::{self, Tensor, module::Module};
    use burn_rbm::regularizer::{Context, Reach, Regularizer};

    #[derive(Module, Debug)]
    struct Quota {
        strength: f64,
    }

    impl Regularizer for Quota {
        fn name(&self) -> &str {
            "quota"
        }

        fn penalty(&self, context: &Context) -> Tensor<1> {
            let active = context.hidden_probs(Reach::WeightsAndBias).sum_dim(1);
            (active - 5.0).square().mean() * self.strength
        }
    }

    let trainer = TrainerConfig::new().init()?.with_regularizer(Quota { strength: 0.1 });
    let trained = trainer.fit(rbm, &train)?;

    let with_quota = 24.0 * trained.model().evaluate(&train)?.mean_activation;
    let without = 24.0 * plain.model().evaluate(&train)?.mean_activation;
    assert!((with_quota - 5.0).abs() < 0.5 * (without - 5.0).abs(), "{with_quota} and {without}");
    Ok(())
}

#[test]
#[rustfmt::skip]
fn topographic() -> burn_rbm::Result<()> {
    let config = burn_rbm::TrainerConfig::new().with_epochs(2);
    let patches = stripes(20, 4);
    let rbm = burn_rbm::RbmConfig::for_layer(burn_rbm::VisibleLayer::gaussian(4), 256).init(&flex())?;

    use burn_rbm::regularizer::{GroupSparsityConfig, TopographicConfig};
    use burn_rbm::{GroupLayout, Groups, Model};

    let ring = Groups::new(GroupLayout::Ring { size: 8, stride: 4 }, 256)?;
    let trainer = config.init()?
        .with_regularizer(GroupSparsityConfig::new(0.7, ring.clone()).init()?)
        .with_regularizer(TopographicConfig::new(5.0, ring.clone()).init()?);
    let model = Model::from(trainer.fit(rbm, &patches)?.into_model());
    let order = model.topography(&patches, &ring)?.order;

    assert!(order.same.is_some_and(f64::is_finite), "{order:?}");
    Ok(())
}
