//! Telling a table of counts from other tables of whole numbers.
//!
//! On such a table count units give held-out rows a far higher likelihood than Gaussian ones. They
//! suit neither grades, which have a top, nor amounts such as prices, which vary far more than a
//! Poisson count does.

use std::ops::RangeInclusive;

use super::census::Tally;

/// Of a column's variance over its mean, which is 1 for a Poisson count. Hidden units explain the rest.
const USUAL_DISPERSION: RangeInclusive<f64> = 0.8..=20.0;
const ANY_DISPERSION: RangeInclusive<f64> = 0.5..=100.0;

/// Larger counts are as good as normal.
const HIGHEST_COUNT: f32 = 10_000.0;

/// Whether the column could be one of the counts of such a table.
pub(super) fn could_be_counts(tally: &Tally) -> bool {
    let is_in_range = tally.min >= 0.0 && tally.min < tally.max && tally.max <= HIGHEST_COUNT;
    tally.is_whole && is_in_range && ANY_DISPERSION.contains(&tally.dispersion())
}

/// Whether nearly all the columns of more than two values could be counts, the middle one varies as
/// counts do, half of them reach down to 0 or 1, and under a third share the highest value.
pub(super) fn are_counts(tallies: &[&Tally]) -> bool {
    let graded = tallies.iter().filter(|tally| tally.is_graded());
    let fitting = Vec::from_iter(graded.clone().filter(|tally| could_be_counts(tally)));
    if fitting.is_empty() || 10 * fitting.len() < 9 * graded.count() {
        return false;
    }
    let mut dispersions = Vec::from_iter(fitting.iter().map(|tally| tally.dispersion()));
    dispersions.sort_by(f64::total_cmp);
    let top = fitting.iter().map(|tally| tally.max).fold(0.0, f32::max);
    let at_top = fitting.iter().filter(|tally| tally.max == top).count();
    let low = fitting.iter().filter(|tally| tally.min <= 1.0).count();
    USUAL_DISPERSION.contains(&dispersions[dispersions.len() / 2])
        && 2 * low >= fitting.len()
        && 3 * at_top < fitting.len()
}
