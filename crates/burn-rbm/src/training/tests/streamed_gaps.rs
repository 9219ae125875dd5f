//! Gaps in rows that have no numbers, as a loader's have none.

use std::cell::{Cell, RefCell};
use std::iter::once_with;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

use burn::Tensor;
use burn::tensor::Device;

use crate::testing::{Exact, Plain, assert_close, default_device, parameter_values};
use crate::{
    Batches, Examples, Generator, Progress, Rbm, RbmConfig, Result, Sampler, Schedule,
    TrainerConfig,
};

const ROWS: usize = 400;
const COLUMNS: usize = 9;
const RARE_SHARE: f64 = 0.3;

#[derive(Clone, Copy)]
enum Passes {
    Alike,
    Shuffled,
    /// No row comes twice.
    Augmented,
    /// It is no stream, and is read in blocks.
    Blocks,
}

/// The first column is a grey value of no meaning. The others are all on in the rare rows and all
/// off in the rest, and are missing together from four rows in five, whatever they held.
struct Loader {
    passes: Passes,
    count: Cell<u64>,
}

impl Loader {
    fn new(passes: Passes) -> Self {
        Self {
            passes,
            count: Cell::new(0),
        }
    }

    fn rows(seed: u64) -> Plain {
        let greys = Plain::uniform(seed, [ROWS, 1]);
        Plain::from_fn([ROWS, COLUMNS], |row, column| match column {
            0 => greys.at(row, 0),
            _ if row % 5 > 0 => f64::NAN,
            _ => f64::from(row / 5 % 10 < (10.0 * RARE_SHARE) as usize),
        })
    }

    fn pass(&self) -> Plain {
        let seed = self.count.replace(self.count.get() + 1);
        let order = Generator::new(seed).permutation(ROWS);
        match self.passes {
            Passes::Alike | Passes::Blocks => Self::rows(0),
            Passes::Shuffled => Self::rows(0).select(&order),
            Passes::Augmented => Self::rows(seed).select(&order),
        }
    }
}

impl Examples for Loader {
    fn dims(&self) -> [usize; 2] {
        [ROWS, COLUMNS]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        Ok(Self::rows(0).select(rows).tensor(device))
    }

    fn has_gaps(&self) -> bool {
        true
    }

    fn stream(&self) -> Option<Batches<'_>> {
        let pass = || Ok(self.pass().tensor(&default_device()));
        match self.passes {
            Passes::Blocks => None,
            _ => Some(Box::new(once_with(pass))),
        }
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        NonZeroUsize::new(ROWS / 2).filter(|_| matches!(self.passes, Passes::Blocks))
    }
}

fn first_model() -> Rbm {
    let config = RbmConfig::new(COLUMNS, 4).with_weight_deviation(0.5);
    config.init(&default_device()).unwrap()
}

/// The mean over three seeds, each of which strays by about 0.04, with gaps or without.
///
/// Chains hardly cross between the two kinds of row. Gaps that start at the means therefore take the
/// commoner kind, and leave the other under half its share.
fn learned_share(passes: Passes) -> f64 {
    let share = |seed| -> f64 {
        let config = TrainerConfig::new()
            .with_seed(seed)
            .with_sampler(Sampler::Tempering)
            .with_temperatures(8)
            .with_centered(true)
            .with_batch_size(100)
            .with_epochs(150)
            .with_learning_rate(0.3)
            .with_schedule(Schedule::Linear);
        let trainer = config.init().unwrap();
        let trained = trainer.fit(first_model(), &Loader::new(passes)).unwrap();
        let shares = Exact::of(trained.model())
            .marginal()
            .into_iter()
            .enumerate();
        let rare = shares.filter(|(state, _)| state.count_ones() > 5);
        rare.map(|(_, share)| share).sum()
    };
    (0..3).map(share).sum::<f64>() / 3.0
}

#[test]
fn a_rare_kind_of_row_keeps_its_share() {
    assert_close(&[learned_share(Passes::Shuffled)], &[RARE_SHARE], 0.08);
}

#[test]
fn a_rare_kind_keeps_its_share_though_no_row_recurs() {
    assert_close(&[learned_share(Passes::Augmented)], &[RARE_SHARE], 0.08);
}

#[test]
fn a_rare_kind_keeps_its_share_in_data_that_is_read_in_blocks() {
    assert_close(&[learned_share(Passes::Blocks)], &[RARE_SHARE], 0.08);
}

#[test]
fn a_resumed_run_recalls_the_draws() {
    assert_resumes(Passes::Alike);
}

#[test]
fn a_run_on_blocks_resumes() {
    assert_resumes(Passes::Blocks);
}

fn assert_resumes(passes: Passes) {
    let data = Loader::new(passes);
    let config = TrainerConfig::new().with_batch_size(100).with_epochs(3);
    let whole = config.init().unwrap().fit(first_model(), &data).unwrap();

    let saved = RefCell::new(None);
    let broken = (config.init().unwrap())
        .with_checkpoints(Duration::ZERO, |checkpoint| {
            saved.replace(Some(checkpoint));
            Ok(())
        })
        .with_callback(|progress| match progress {
            Progress::Step { done: 6, .. } => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        });
    broken.fit(first_model(), &data).unwrap();
    let trainer = config.init().unwrap().resuming(saved.take().unwrap());
    let resumed = trainer.fit(first_model(), &data).unwrap();
    assert_eq!(
        parameter_values(resumed.model()),
        parameter_values(whole.model())
    );
}
