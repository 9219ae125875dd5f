use std::path::Path;
use std::sync::Arc;

use burn::Tensor;
use burn::data::dataloader::batcher::Batcher;
use burn::data::dataloader::{DataLoader, DataLoaderBuilder};
use burn::data::dataset::InMemDataset;
use burn::optim::SgdConfig;
use burn::tensor::Device;
use burn::train::metric::LossMetric;
use burn::train::metric::store::{Aggregate, Direction, Split};
use burn::train::{
    InferenceStep, Learner, LearningResult, MetricEarlyStoppingStrategy, StoppingCondition,
    SupervisedTraining,
};

use super::*;
use crate::regularizer::{Every, SparsityConfig, WarmUp};
use crate::tensors::{tensor, values};
use crate::testing::{Exact, Plain, assert_close, default_device, parameter_values};
use crate::{
    ContrastiveDivergenceConfig, DbnConfig, Examples, Labelled, RbmConfig, Sampler, TrainerConfig,
};

on_every_backend!(a_loaders_rows_arrive_whole_and_in_its_order);

#[derive(Clone, Debug)]
struct Batch {
    rows: Tensor<2>,
}

struct Stacker;

impl Batcher<Vec<f32>, Batch> for Stacker {
    fn batch(&self, items: Vec<Vec<f32>>, device: &Device) -> Batch {
        let dims = [items.len(), items[0].len()];
        Batch {
            rows: tensor(items.concat(), dims, device),
        }
    }
}

fn dataset(rows: &Plain) -> InMemDataset<Vec<f32>> {
    InMemDataset::new(
        rows.rows()
            .map(|row| row.iter().map(|&value| value as f32).collect())
            .collect(),
    )
}

fn loader(rows: &Plain, size: usize, device: &Device) -> Arc<dyn DataLoader<Batch>> {
    DataLoaderBuilder::new(Stacker)
        .batch_size(size)
        .set_device(device.clone())
        .build(dataset(rows))
}

fn rows_of(loader: Arc<dyn DataLoader<Batch>>) -> LoaderRows<Batch> {
    LoaderRows::new(loader, |batch| batch.rows).unwrap()
}

/// Two patterns, one three times as common as the other.
fn patterns(count: usize) -> Plain {
    Plain::from_fn([count, 4], |row, column| {
        f64::from((row % 4 == 0) == (column < 2))
    })
}

fn a_loaders_rows_arrive_whole_and_in_its_order(device: &Device) {
    let plain = Plain::uniform(0, [23, 3]);
    let rows = rows_of(loader(&plain, 7, device));
    for height in [1, 5, 7, 23, usize::MAX] {
        let found = crate::batch::recut(&rows, height, device).unwrap();
        let found = Vec::from_iter(found.map(|batch| Plain::from_tensor(batch.unwrap()).values));
        assert_eq!(
            found,
            Vec::from_iter(plain.values.chunks(height.saturating_mul(3)))
        );
    }
    let picked = Plain::from_tensor(rows.batch(&[22, 0, 9, 0], device).unwrap());
    assert_eq!(picked.values, plain.select(&[22, 0, 9, 0]).values);
}

#[test]
fn a_dataset_trains_as_its_tensor_does() {
    let (device, plain) = (default_device(), Plain::binary(0, [30, 5], 0.4));
    let items = dataset(&plain);
    let rows = DatasetRows::new(&items, &device, |items, device| {
        Stacker.batch(items, device).rows
    })
    .unwrap();
    let fit = |data: &dyn Examples| {
        let rbm = RbmConfig::new(5, 3).init(&device).unwrap();
        parameter_values(
            TrainerConfig::new()
                .init()
                .unwrap()
                .fit(rbm, data)
                .unwrap()
                .model(),
        )
    };
    assert_eq!(fit(&rows), fit(&plain.tensor(&device)));
    assert!(rows.batch(&[30], &device).is_err());
}

#[test]
fn a_stack_pretrains_from_a_shuffling_loader_with_workers() {
    let (device, plain) = (default_device(), patterns(200));
    let loader = DataLoaderBuilder::new(Stacker)
        .batch_size(16)
        .shuffle(1)
        .num_workers(2);
    let rows = rows_of(loader.set_device(device.clone()).build(dataset(&plain)));
    let dbn = DbnConfig::new(4, vec![6, 4]).init(&device).unwrap();
    let dbn = dbn
        .pretrain(&rows, |_| {
            TrainerConfig::new()
                .with_epochs(25)
                .with_learning_rate(0.5)
                .init()
        })
        .unwrap();
    let found = values(dbn.reconstruct(plain.tensor(&device)).unwrap());
    assert_close(&found, &plain.values, 0.2);
    // Labels could not follow the shuffling.
    assert!(Labelled::new(&rows, &[0; 200]).is_err());
}

#[test]
fn a_loader_that_gives_other_rows_than_it_announces_is_refused() {
    let (device, plain) = (default_device(), patterns(20));
    let rbm = RbmConfig::new(4, 2).init(&device).unwrap();
    let doubled = LoaderRows::new(loader(&plain, 5, &device), |batch| {
        batch.rows.repeat_dim(0, 2)
    });
    let halved = LoaderRows::new(loader(&plain, 4, &device), |batch| {
        batch.rows.narrow(0, 0, 2)
    });
    for rows in [doubled, halved] {
        let error = rbm.check(&rows.unwrap()).unwrap_err().to_string();
        assert!(error.contains("expected 20 rows in a pass"), "{error}");
    }
}

fn trainee(sampler: Sampler) -> Trainee {
    let rbm = RbmConfig::new(4, 3)
        .init(&default_device().autodiff())
        .unwrap();
    Trainee::new(
        rbm,
        ContrastiveDivergenceConfig::new()
            .with_sampler(sampler)
            .init()
            .unwrap(),
        40,
    )
    .unwrap()
}

fn learn(
    folder: &Path,
    [train, valid]: [&Plain; 2],
    trainee: Trainee,
    configure: impl FnOnce(SupervisedTraining<Trainee>) -> SupervisedTraining<Trainee>,
) -> LearningResult<Trainee> {
    let [train, valid] =
        [train, valid].map(|rows| Arc::new(rows_of(loader(rows, 40, &default_device()))));
    let training = SupervisedTraining::new(folder, train, valid)
        .with_application_logger(None)
        .metric_train_numeric(FigureMetric::new(Figure::FreeEnergy))
        .metric_valid_numeric(LossMetric::new())
        .with_default_checkpointers();
    configure(training).launch(Learner::new(trainee, SgdConfig::new().init(), 0.3))
}

#[test]
fn a_learner_with_persistent_chains_raises_the_likelihood_and_resumes() {
    let (folder, data) = (tempfile::tempdir().unwrap(), patterns(800));
    let start = trainee(Sampler::Pcd);
    let first = learn(
        folder.path(),
        [&data, &patterns(4)],
        start.clone(),
        |training| training.num_epochs(12),
    );
    assert!(first.error.is_none());
    let best = 0.25 * 0.25f64.ln() + 0.75 * 0.75f64.ln();
    let found = Exact::of(first.model.rbm()).log_likelihood(&data);
    // Independent columns have four times the best.
    assert!(found > 2.0 * best, "{found} against {best}");

    // No epoch is left, so this is the checkpoint itself.
    let loaded = learn(
        folder.path(),
        [&data, &patterns(4)],
        trainee(Sampler::Pcd),
        |training| training.num_epochs(12).checkpoint(12),
    );
    let state = |trainee: &Trainee| {
        (
            parameter_values(trainee.rbm()),
            values(trainee.chains()),
            trainee.steps(),
        )
    };
    assert_eq!(state(&loaded.model), state(&first.model));
    let (_, chains, steps) = state(&loaded.model);
    assert!(steps == 12 * 20 && chains.contains(&1.0));

    let resume = |trainee| {
        learn(folder.path(), [&data, &patterns(4)], trainee, |training| {
            training.num_epochs(13).checkpoint(12)
        })
    };
    // A clone that has trained before takes its state from the checkpoint too.
    let used = learn(
        &folder.path().join("other"),
        [&data, &patterns(4)],
        start,
        |training| training,
    )
    .model;
    let more = resume(trainee(Sampler::Pcd));
    assert_eq!(state(&resume(used).model), state(&more.model));
    assert_eq!(more.model.steps(), 13 * 20);
    assert!(Exact::of(more.model.rbm()).log_likelihood(&data) > found);
}

#[test]
fn a_learner_resumes_to_the_same_weights_with_every_kind_of_state() {
    let trainee = || {
        let config = ContrastiveDivergenceConfig::new().with_sampler(Sampler::Tempering);
        let step = config
            .with_temperatures(3)
            .with_centered(true)
            .with_dropconnect(0.1);
        let sparsity = WarmUp::new(SparsityConfig::new(0.5).init().unwrap(), 2..20).unwrap();
        let step = step
            .init()
            .unwrap()
            .with_regularizer(Every::new(sparsity, 2).unwrap());
        let rbm = RbmConfig::new(4, 3).init(&default_device().autodiff());
        Trainee::new(rbm.unwrap(), step, 40).unwrap()
    };
    let data = [&Plain::binary(3, [200, 4], 0.3), &patterns(4)];
    let [whole, broken] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let unbroken = learn(whole.path(), data, trainee(), |run| run.num_epochs(5));
    learn(broken.path(), data, trainee(), |run| run.num_epochs(3));
    let resumed = learn(broken.path(), data, trainee(), |run| {
        run.num_epochs(5).checkpoint(3)
    });
    assert_eq!(resumed.model.steps(), 25);
    assert_eq!(
        parameter_values(resumed.model.rbm()),
        parameter_values(unbroken.model.rbm())
    );
}

#[test]
fn a_learner_stops_early_when_the_validation_loss_rises() {
    let (folder, unlike) = (
        tempfile::tempdir().unwrap(),
        Plain::from_fn([4, 4], |_, column| (column % 2) as f64),
    );
    let stopping = MetricEarlyStoppingStrategy::new(
        &LossMetric::new(),
        Aggregate::Mean,
        Direction::Lowest,
        Split::Valid,
        StoppingCondition::NoImprovementSince { n_epochs: 2 },
    );
    let result = learn(
        folder.path(),
        [&patterns(400), &unlike],
        trainee(Sampler::Cd),
        |training| training.num_epochs(50).early_stopping(stopping),
    );
    assert_eq!(result.model.steps(), 3 * 10);
}

#[test]
fn a_batchs_figures_are_the_models_and_a_wrong_batch_ends_the_run() {
    let (trainee, rows) = (trainee(Sampler::Cd), patterns(8).tensor(&default_device()));
    let (found, expected) = (
        trainee.step(rows.clone()),
        trainee.rbm().evaluate(&rows).unwrap(),
    );
    let found = [
        Figure::CrossEntropy,
        Figure::SquaredError,
        Figure::FreeEnergy,
    ]
    .map(|figure| found.get(figure));
    assert_close(
        &found,
        &[
            expected.cross_entropy,
            expected.squared_error,
            expected.free_energy,
        ],
        1e-6,
    );

    let (folder, bytes) = (
        tempfile::tempdir().unwrap(),
        patterns(8).map(|value| 255.0 * value),
    );
    let result = learn(folder.path(), [&bytes; 2], trainee, |training| {
        training.num_epochs(3)
    });
    let error = result.error.unwrap().to_string();
    assert!(error.contains("is 255, but binary units"), "{error}");
}
