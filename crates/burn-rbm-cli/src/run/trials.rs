//! Choosing the lasso's strength for a small run by trials.

use std::ops::ControlFlow;

use anyhow::Result;
use burn_rbm::{Binarized, Error, Examples, LikelihoodConfig, LikelihoodMethod, Progress};

use super::Setup;
use crate::console::Console;
use crate::settings::Settings;

/// With more rows the strength matters little, and more steps times weights take too long.
const ROWS: std::ops::RangeInclusive<usize> = 50..=5000;
const MOST_WORK: f64 = 2e9;

const HELD_OUT: f64 = 0.2;
const FACTOR: f64 = 3.0;
const MOST_MOVES: usize = 2;
/// The first, one move that fails, and the moves the other way.
const MOST_TRIALS: f64 = 2.0 + MOST_MOVES as f64;
/// A weaker lasso mixes worse, so it must gain this many nats.
const MARGIN: f64 = 0.05;

/// If the data gave the strength, and trials are cheap: the settings with the one that gives held-out
/// training rows the best likelihood.
pub(crate) fn with_best_lasso(
    settings: Settings,
    setup: &Setup,
    console: Console,
) -> Result<Settings> {
    let [rows, width] = setup.train.dims();
    let steps = settings.epochs as f64 * rows.div_ceil(settings.batch_size) as f64;
    let is_cheap = ROWS.contains(&rows) && steps * (width * settings.hidden) as f64 <= MOST_WORK;
    let has_likelihood = !setup.train.has_gaps() && settings.objective().is_none();
    let Some(first) = settings
        .derived_strength("lasso")
        .filter(|_| is_cheap && has_likelihood)
    else {
        return Ok(settings);
    };
    let mut meter =
        console.meter("choosing the lasso's strength by trials on a part of the training rows")?;
    let mut trials = 0.0;
    let [train, held] = setup.train.hold_out(HELD_OUT, settings.seed)?;
    let (model, held) = (
        setup.file.model(),
        Binarized::new(&held, train.layer(), settings.seed)?,
    );
    let rates = model.base_rates(&train)?;
    let mut likelihood = |strength: f64| -> Result<f64> {
        // Fewer rows need more strength for the same prior.
        let trial = settings.with_lasso(strength / (1.0 - HELD_OUT));
        let show = |progress: Progress<'_>| {
            if let Progress::Step { done, total, .. } = progress {
                meter((trials + done as f64 / total as f64) / MOST_TRIALS);
            }
            ControlFlow::Continue(())
        };
        let trainer = trial.unwatched().trainer(train.dims()[0])?;
        let outcome = (trainer.with_callback(show)).fit(model.rbm()?.clone(), &train);
        trials += 1.0;
        let trained = match outcome {
            Err(Error::Diverged { .. }) => return Ok(f64::NEG_INFINITY),
            trained => trained?,
        };
        let config = LikelihoodConfig::new()
            .with_method(LikelihoodMethod::Annealing)
            .with_temperatures(2000);
        let mut estimator = config
            .with_chains(50)
            .init()?
            .with_base_rates(rates.clone());
        Ok(estimator
            .measure(trained.into_model(), &held)?
            .lower_log_likelihood())
    };
    let mut best = (first, likelihood(first)?);
    for (factor, margin) in [(FACTOR.recip(), MARGIN), (FACTOR, 0.0)] {
        for _ in 0..MOST_MOVES {
            let next = (best.0 * factor, likelihood(best.0 * factor)?);
            if next.1 <= best.1 + margin || next.1.is_nan() {
                break;
            }
            best = next;
        }
        if best.0 != first {
            break;
        }
    }
    Ok(settings.with_lasso(best.0))
}
