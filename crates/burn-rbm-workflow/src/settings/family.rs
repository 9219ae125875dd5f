//! The settings of the preset `family` that follow from the data.

use super::rules::{Draft, Profile, fill};

const STEPS: f64 = 40_000.0;

/// A run does at most the work of so many rows through 784 × 500 weights.
const MOST_ROWS: f64 = 8e6;

impl Draft {
    pub(super) fn family(&mut self, profile: &Profile) {
        fill!(self.batch_size = profile.rows.min(100));
        self.epochs(profile, STEPS, MOST_ROWS);
    }
}
