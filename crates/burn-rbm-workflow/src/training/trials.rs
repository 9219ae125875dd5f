//! Choosing the lasso's strength for a small run by trials.

use std::ops::ControlFlow;

use burn_rbm::{
    Binarized, Error, Examples, LikelihoodConfig, LikelihoodMethod, OnDivergence, Progress, Sampler,
};

use super::setup::Setup;
use crate::error::Result;
use crate::observer::{Observer, Work};
use crate::settings::{HiddenUnits, Resolved, StopOn};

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
pub(super) fn with_best_lasso(
    resolved: Resolved,
    on_divergence: OnDivergence,
    setup: &Setup,
    observer: &dyn Observer,
) -> Result<Resolved> {
    let settings = &resolved.settings;
    let [_, width] = setup.data.train.dims();
    let rows = setup.data.train.epoch_rows();
    let steps = settings.epochs() as f64 * rows.div_ceil(settings.batch_size()) as f64;
    let is_rectified = matches!(
        settings.hidden_units(),
        HiddenUnits::Relu | HiddenUnits::Drelu
    );
    let is_cheap = !is_rectified
        && settings.sampler() != Sampler::Trajectory
        && ROWS.contains(&rows)
        && steps * (width * settings.hidden_count()) as f64 <= MOST_WORK;
    let has_likelihood = !setup.data.train.has_gaps() && settings.objective().is_none();
    let Some(first) = resolved
        .derived_strength("lasso")
        .filter(|_| is_cheap && has_likelihood)
    else {
        return Ok(resolved);
    };
    let mut meter = observer.meter(Work::LassoTrials);
    let mut trials = 0.0;
    let [train, held] = setup.data.train.hold_out(HELD_OUT, settings.seed())?;
    let model = setup.file.model();
    let held = Binarized::new(&held, train.layer(), settings.seed())?;
    let rates = model.base_rates(&train)?;
    let mut likelihood = |strength: f64| -> Result<f64> {
        // Fewer rows need more strength for the same prior.
        let trial = resolved.clone().with_lasso(strength / (1.0 - HELD_OUT));
        let show = |progress: Progress<'_>| {
            if let Progress::Step { done, total, .. } = progress {
                meter((trials + done as f64 / total as f64) / MOST_TRIALS);
            }
            ControlFlow::Continue(())
        };
        let trainer = trial
            .settings
            .with_stop_on(StopOn::None)
            .trainer(train.epoch_rows(), on_divergence)?;
        let outcome = trainer
            .with_callback(show)
            .fit(model.rbm()?.clone(), &train);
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
        let figures = estimator.measure(trained.into_model(), &held)?;
        Ok(train.team().first(figures.lower_log_likelihood())?)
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
    Ok(resolved.with_lasso(best.0))
}
