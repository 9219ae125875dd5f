//! The settings of the preset `family` that follow from the data. They were chosen by the
//! pseudo-likelihood of held-out clusters of sequences.

use super::rules::{Draft, Profile, fill, rounded};
use super::{HiddenUnits, Penalty, Widths};
use crate::declaration::Named;

/// A run does at most the work of so many rows through 784 × 500 weights.
const MOST_ROWS: f64 = 3e6;

/// With more visible units than these, that work is better spent on steps than on hidden units.
const WIDE: usize = 3000;

/// With fewer visible units than these, the penalty is weaker in proportion.
const NARROW: f64 = 550.0;

impl Draft {
    pub(super) fn family_model(&mut self, profile: &Profile) {
        let hidden = match profile.layer.width() {
            WIDE.. => 128,
            width => width.min(192),
        };
        fill!(self.hidden = Widths(vec![hidden]));
    }

    pub(super) fn family(&mut self, profile: &Profile) {
        // Binary units vary less, and so bear a higher rate and need larger weights. Rectified ones
        // grow two peaks that chains hardly cross, and so need a lower rate.
        let (rate_share, penalty_share) = match self.settings.hidden_units() {
            HiddenUnits::Bernoulli => (2.0, 0.15),
            HiddenUnits::Gaussian => (1.0, 1.0),
            _ => (0.6, 1.0),
        };
        fill!(self.batch_size = profile.rows.min(100));
        let rate = (0.75 / profile.curvature()).min(0.2);
        fill!(self.learning_rate = rounded(rate_share * rate));

        // A small family soon has no more to teach, and going on only makes its chains mix slowly.
        let sequences = profile.rows as f64 * profile.effective_share;
        let steps = (400.0 * sequences.sqrt()).min(40_000.0);
        self.epochs(profile, steps, MOST_ROWS);

        // A prior on the weights counts for less the more letters there are.
        let sites = profile.layer.variables().count() as f64;
        let alphabet = profile.layer.width() as f64 / sites;
        let for_proteins = 25_000.0 / (sequences * sites.max(50.0));
        let strength = (for_proteins * (21.0 / alphabet).sqrt()).clamp(0.005, 5.0);
        // The penalty divides by the visible units, and so would crush a model with few of them.
        let narrowness = (profile.layer.width() as f64 / NARROW).min(1.0);
        fill!(
            self.regularizer["l1b"] = Penalty::new,
            rounded(penalty_share * narrowness * strength)
        );
    }
}
