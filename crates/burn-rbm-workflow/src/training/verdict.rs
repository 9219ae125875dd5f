//! A run's check of its own model.

use burn_rbm::{Evaluation, Model, ModelFile};

use crate::data::Input;
use crate::error::Result;
use crate::fitted::Fitted;
use crate::observer::{Flaw, Warning};
use crate::settings::Resolved;

/// A model that gains fewer nats a row than these, times the root of its columns, has learned
/// nothing of use.
const LEAST_GAIN: f64 = 0.01;

/// That of an RBM which was trained to model its inputs, and has these `figures` on them. `file` has
/// their base rates.
pub(super) fn flaw_of(
    model: &Model,
    figures: &Evaluation,
    file: &ModelFile,
    train: &Input,
) -> Result<Option<Flaw>> {
    if figures.constant_units == model.dims()[1] {
        return Ok(Some(Flaw::ConstantFeatures));
    }
    // Filled gaps are the model's own work, and would vouch for it.
    let Some(rates) = file.base_rates().filter(|_| train.gap_count() == 0) else {
        return Ok(None);
    };
    let columns = train.layer().variables().count() as f64;
    let gain = model.gain_bound(train, rates)?;
    Ok((gain < LEAST_GAIN * columns.sqrt()).then_some(Flaw::NoBetterThanIndependentColumns))
}

/// A warning, if the user's penalties have killed most hidden units, or if more than a fifth tell no
/// training rows apart.
pub(super) fn idle_units(
    figures: &Evaluation,
    fitted: &Fitted,
    resolved: &Resolved,
) -> Option<Warning> {
    let hidden = fitted.file().model().dims()[1];
    let killed = (hidden - figures.live_units).max(figures.constant_units);
    if 2 * killed > hidden && resolved.named_penalties().next().is_some() {
        return Some(Warning::KilledUnits { killed, hidden });
    }
    let dead = figures.dead_units;
    let saturated = figures.saturated_units;
    let is_stuck = resolved.settings.objective().is_none() && 5 * (dead + saturated) > hidden;
    (is_stuck && fitted.gives_probabilities()).then_some(Warning::StuckUnits {
        dead,
        saturated,
        hidden,
    })
}
