//! Several ranks, against one process.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

use burn::Tensor;
use burn::tensor::Device;

use crate::regularizer::{LassoConfig, SparsityConfig, WeightDecayConfig};
use crate::testing::{Plain, assert_close, default_device, on_ranks, parameter_values};
use crate::{
    Checkpoint, Distributed, Examples, InputMode, Labelled, Length, Objective, Progress, Rbm,
    RbmConfig, Result, RowWeights, Sampler, Stop, Team, TrainerConfig, Units, VarianceMode,
    VisibleLayer, Weighted, WithGaps,
};

on_every_backend!(a_step_of_a_session_is_that_of_one_process);

/// Neither 2 nor 3 ranks divide a batch, and the last has fewer rows than ranks.
const ROWS: usize = 23;
const BATCH_SIZE: usize = 11;
const WIDTH: usize = 70;

/// The first sends its gradient dense, and the second as thin factors.
const SHAPES: [[usize; 2]; 2] = [[6, 5], [WIDTH, 66]];

fn config() -> TrainerConfig {
    let config = TrainerConfig::new().with_batch_size(BATCH_SIZE);
    config
        .with_epochs(2)
        .with_learning_rate(0.05)
        .with_momentum(0.5)
}

fn rows(width: usize) -> Tensor<2> {
    Plain::binary(1, [ROWS, width], 0.3).tensor(&default_device())
}

fn first_model(config: RbmConfig) -> Rbm {
    config.init(&default_device()).unwrap()
}

/// Two and three ranks end with one model to the bit, which is one process's within rounding.
#[track_caller]
fn assert_as_one_process(train: impl Fn(&Team) -> Vec<f32> + Sync) {
    let expected = train(&Team::default());
    for ranks in [2, 3] {
        let found = on_ranks(ranks, |team| train(&team));
        assert!(found.iter().all(|own| *own == found[0]));
        assert_close(&found[0], &expected, 2e-5);
    }
}

fn fit(config: &TrainerConfig, rbm: Rbm, data: &dyn Examples, team: &Team) -> Vec<f32> {
    let data = Distributed::new(data, team).unwrap();
    let trainer = config.init().unwrap().with_validation(&data);
    let trained = trainer.fit(rbm, &data).unwrap();
    let last = trained.history().last().unwrap();
    let figures = last.validation.map(|figure| figure / 1000.0).into_iter();
    let figures = figures
        .chain(last.swap_rates.clone())
        .map(|figure| figure as f32);
    parameter_values(trained.model())
        .into_iter()
        .chain(figures)
        .collect()
}

fn a_step_of_a_session_is_that_of_one_process(device: &Device) {
    assert_as_one_process(|team| {
        let rows = rows(WIDTH).to_device(device);
        let rbm = RbmConfig::new(WIDTH, 66).init(device).unwrap();
        let data = Distributed::new(&rows, team).unwrap();
        let trainer = config().init().unwrap();
        let mut session = trainer.session(rbm, &data, Length::Open).unwrap();
        session.step(rows.clone()).unwrap();
        parameter_values(&session.model().unwrap())
    });
}

#[test]
fn every_sampler_and_mask_gives_the_run_of_one_process() {
    let persistent = |sampler, chains| config().with_sampler(sampler).with_chains(Some(chains));
    let configs = [
        config().with_gibbs_steps(3).with_centered(true),
        config().with_dropout(0.3).with_centered(true),
        config()
            .with_dropconnect(0.3)
            .with_inputs(InputMode::Sampled),
        persistent(Sampler::Pcd, 7).with_dropout(0.2),
        persistent(Sampler::Pcd, 2),
        persistent(Sampler::Renewed, 101),
        persistent(Sampler::Trajectory, 7),
        persistent(Sampler::Tempering, 5).with_temperatures(3),
    ];
    for config in &configs {
        for [visible, hidden] in SHAPES {
            let rbm = || first_model(RbmConfig::new(visible, hidden));
            assert_as_one_process(|team| fit(config, rbm(), &rows(visible), team));
        }
    }
}

#[test]
fn every_type_of_unit_gives_the_run_of_one_process() {
    let layer = VisibleLayer::default()
        .then(Units::Gaussian, 2)
        .then(Units::Categorical, 2)
        .then(Units::Ordinal(3), 1);
    let uniforms = Plain::uniform(2, [ROWS, 6]);
    let rows = Plain::from_fn([ROWS, 6], |row, column| match column {
        0 | 1 => uniforms.at(row, column),
        2 | 3 => ((row + column) % 2) as f64,
        _ => (4.0 * uniforms.at(row, column)).floor(),
    });
    let config = config()
        .with_variance(VarianceMode::Learned)
        .with_centered(true);
    for (last, hidden) in [
        (Units::Count, Units::Bernoulli),
        (Units::Gaussian, Units::Gaussian),
        (Units::Gaussian, Units::Drelu),
    ] {
        assert_as_one_process(|team| {
            let rows = rows.tensor(&default_device());
            let rbm = RbmConfig::for_layer(layer.clone().then(last, 1), 4)
                .with_hidden_units(Some(hidden));
            let data = Distributed::new(&rows, team).unwrap();
            let rbm = first_model(rbm).with_base_rates_of(&data).unwrap();
            fit(&config, rbm, &rows, team)
        });
    }
}

#[test]
fn penalties_on_the_whole_batch_and_labels_give_the_run_of_one_process() {
    let classes = Vec::from_iter((0..ROWS).map(|row| row % 3));
    for [visible, hidden] in SHAPES {
        assert_as_one_process(|team| {
            let rows = rows(visible);
            let data = Distributed::new(&rows, team).unwrap();
            let trainer = (config().with_centered(true).init().unwrap())
                .with_regularizer(SparsityConfig::new(0.5).init().unwrap())
                .with_regularizer(LassoConfig::new(1e-3).init().unwrap())
                .with_regularizer(WeightDecayConfig::new(0.1).init().unwrap());
            let model = RbmConfig::new(visible, hidden).init_classifier(3, &default_device());
            let labelled = Labelled::new(&data, &classes).unwrap();
            let hybrid = Objective::Hybrid(0.5);
            let trained = trainer
                .fit_classifier(model.unwrap(), labelled, hybrid)
                .unwrap();
            parameter_values(trained.model().joint())
        });
    }
}

/// Rows that are read in blocks. It notes which.
struct Blocks(Tensor<2>, RefCell<Vec<usize>>);

impl Examples for Blocks {
    fn dims(&self) -> [usize; 2] {
        self.0.dims()
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        self.1.borrow_mut().extend(rows);
        self.0.batch(rows, device)
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        NonZeroUsize::new(2)
    }
}

#[test]
fn weights_and_gaps_give_the_run_of_one_process_from_memory_and_in_blocks() {
    let weights = RowWeights::new((0..ROWS).map(|row| 0.5 + (row % 3) as f64)).unwrap();
    let [whole, uniforms] = [
        Plain::binary(1, [ROWS, 6], 0.3),
        Plain::uniform(3, [ROWS, 6]),
    ];
    let cell = |row, column| match uniforms.at(row, column) < 0.2 {
        true => f64::NAN,
        false => whole.at(row, column),
    };
    for in_blocks in [false, true] {
        assert_as_one_process(|team| {
            let rows = Plain::from_fn([ROWS, 6], cell).tensor(&default_device());
            let blocks = Blocks(rows.clone(), RefCell::default());
            let rows = WithGaps::new(if in_blocks { &blocks } else { &rows });
            let data = Weighted::new(&rows, &weights).unwrap();
            let rbm = first_model(RbmConfig::new(6, 5));
            fit(&config().with_centered(true), rbm, &data, team)
        });
    }
}

#[test]
fn a_pass_in_blocks_reads_only_a_ranks_share_and_sends_bits() {
    let found = on_ranks(2, |team| {
        let blocks = Blocks(rows(WIDTH).narrow(0, 0, 20), RefCell::default());
        let data = Distributed::new(&blocks, &team).unwrap();
        let trainer = config().with_batch_size(10).init().unwrap();
        let rbm = first_model(RbmConfig::new(WIDTH, 66));
        let mut session = trainer.session(rbm, &data, Length::Open).unwrap();
        let before = team.bytes();
        session.pass(&data).unwrap();
        assert!(blocks.1.take().iter().all(|row| row / 10 == team.rank()));
        (team.bytes() - before) / 2
    });
    // The batch and the samples as bits, the hidden means of both, and three rows of sums.
    let expected = 2 * 10 * 16 + 2 * 10 * 66 * 4 + (70 + 66 + 66) * 4;
    assert!((expected..expected + 50).contains(&found[0]), "{found:?}");
}

#[test]
fn any_rank_stops_all_and_other_ranks_go_on_from_the_checkpoint() {
    let config = config()
        .with_sampler(Sampler::Tempering)
        .with_temperatures(2);
    let rbm = || first_model(RbmConfig::new(6, 5));
    let saved = on_ranks(3, |team| {
        let rows = rows(6);
        let saved = RefCell::new(None);
        let stop = |progress: Progress<'_>| match (progress, team.rank()) {
            (Progress::Step { done: 4, .. }, 2) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        let mut trainer = config.init().unwrap().with_callback(stop);
        if team.rank() == 0 {
            let save = |checkpoint: Checkpoint| {
                saved.replace(Some(checkpoint));
                Ok(())
            };
            trainer = trainer.with_checkpoints(Duration::from_secs(60), save);
        }
        let data = Distributed::new(&rows, &team).unwrap();
        assert_eq!(trainer.fit(rbm(), &data).unwrap().stop(), Stop::Interrupted);
        saved.into_inner()
    });
    let checkpoint = saved[0].clone().unwrap();
    assert_eq!(checkpoint.steps(), 4);
    let unbroken = config.init().unwrap().fit(rbm(), &rows(6)).unwrap();
    for ranks in [1, 2] {
        let found = on_ranks(ranks, |team| {
            let rows = rows(6);
            let trainer = config.init().unwrap().resuming(checkpoint.clone());
            let trained = trainer.fit(rbm(), &Distributed::new(&rows, &team).unwrap());
            parameter_values(trained.unwrap().model())
        });
        assert_close(&found[0], &parameter_values(unbroken.model()), 2e-5);
    }
}

#[test]
fn ranks_with_other_seeds_are_refused() {
    for error in on_ranks(2, |team| {
        let rows = rows(6);
        let trainer = config().with_seed(team.rank() as u64).init().unwrap();
        let data = Distributed::new(&rows, &team).unwrap();
        let outcome = trainer.fit(first_model(RbmConfig::new(6, 5)), &data);
        outcome.unwrap_err().to_string()
    }) {
        assert!(error.contains("same settings and data"), "{error}");
    }
}
