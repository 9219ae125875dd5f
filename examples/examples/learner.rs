//! Trains with persistent chains under burn's `Learner`, with metrics, checkpoints and early stopping.

#![allow(clippy::print_stdout)]

use std::sync::Arc;

use burn_rbm::burn::optim::AdamConfig;
use burn_rbm::burn::train::metric::LossMetric;
use burn_rbm::burn::train::metric::store::{Aggregate, Direction, Split};
use burn_rbm::burn::train::{
    Learner, MetricEarlyStoppingStrategy, StoppingCondition, SupervisedTraining,
};
use burn_rbm::pipeline::{Figure, FigureMetric, LoaderRows, Trainee};
use burn_rbm::{Backend, ContrastiveDivergenceConfig, RbmConfig, Sampler};
use burn_rbm_examples::{BATCH_SIZE, PIXELS, bar_loader};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Backend::default().device()?.autodiff();
    let train = Arc::new(LoaderRows::new(bar_loader(240, &device), |batch| {
        batch.pictures
    })?);
    let valid = Arc::new(LoaderRows::new(bar_loader(24, &device), |batch| {
        batch.pictures
    })?);

    let rbm = RbmConfig::new(PIXELS, 24)
        .init(&device)?
        .with_base_rates_of(&train)?;
    let step = ContrastiveDivergenceConfig::new()
        .with_sampler(Sampler::Pcd)
        .init()?;
    let learner = Learner::new(
        Trainee::new(rbm, step, BATCH_SIZE)?,
        AdamConfig::new().init(),
        0.02,
    );

    let folder = tempfile::tempdir()?;
    let patience = StoppingCondition::NoImprovementSince { n_epochs: 3 };
    let result = SupervisedTraining::new(folder.path(), train, valid.clone())
        .metric_train_numeric(FigureMetric::new(Figure::FreeEnergy))
        .metric_valid_numeric(FigureMetric::new(Figure::FreeEnergy))
        .metric_valid_numeric(LossMetric::new())
        .early_stopping(MetricEarlyStoppingStrategy::new(
            &LossMetric::new(),
            Aggregate::Mean,
            Direction::Lowest,
            Split::Valid,
            patience,
        ))
        .with_default_checkpointers()
        .num_epochs(20)
        .summary()
        .launch(learner);
    if let Some(error) = result.error {
        return Err(error.into());
    }
    let error = result.model.rbm().evaluate(&valid)?.squared_error;
    println!("squared reconstruction error {error:.3}");
    Ok(())
}
