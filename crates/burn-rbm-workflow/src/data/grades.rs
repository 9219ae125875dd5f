//! The scale of each ordinal column, and the test that a column of counts has counts.

use std::collections::BTreeMap;

use burn_rbm::{Choice, Coding, Units};
use burn_rbm_data::Dataset;

use super::census::Tally;
use super::columns::cited_name;
use super::typing::Column;
use crate::error::{DataError, Result};

/// A draw of an ordinal unit takes longer the more steps it has, and soon is a Gaussian one's.
const MOST_STEPS: u16 = 1000;

/// What stands for any ordinal unit until its column has been seen.
pub(crate) const ORDINAL: Units = Units::Ordinal(1);

/// The units as a setting names them.
pub(crate) fn kind_of(units: Units) -> Units {
    match units {
        Units::Ordinal(_) => ORDINAL,
        units => units,
    }
}

/// Gives each of the ordinal `columns` its number of steps, and the values at its ends.
///
/// Answers to one survey share a scale, of which a column may by chance lack an end. So a column takes
/// the scale of most if its values span nearly all of it, and otherwise one of its own.
pub(super) fn grade(columns: &mut [Column], tallies: &[Tally], dataset: &Dataset) -> Result<()> {
    let is_ordinal = |&index: &usize| columns[index].0 == ORDINAL;
    let ordinal = Vec::from_iter((0..columns.len()).filter(is_ordinal));
    let mut scales = Vec::new();
    for &index in &ordinal {
        let scale = Scale::of(&tallies[index]).ok_or_else(|| DataError::NotGrades {
            column: cited_name(dataset, index),
            most: MOST_STEPS,
        })?;
        scales.push(scale);
    }
    let common = Scale::of_most(&scales);
    for (index, own) in ordinal.into_iter().zip(scales) {
        let scale = common.filter(|common| common.is_nearly(own)).unwrap_or(own);
        columns[index] = scale.column()?;
    }
    Ok(())
}

/// Refuses a column that is to have a count unit, and has a fraction or a negative value.
pub(super) fn require_counts(
    columns: &[Column],
    tallies: &[Tally],
    dataset: &Dataset,
) -> Result<()> {
    let is_odd = |&index: &usize| {
        columns[index].0 == Units::Count && (!tallies[index].is_whole || tallies[index].min < 0.0)
    };
    match (0..columns.len()).find(is_odd) {
        Some(index) => Err(DataError::NotCounts {
            column: cited_name(dataset, index),
        }
        .into()),
        None => Ok(()),
    }
}

#[derive(Clone, Copy)]
struct Scale {
    lowest: f32,
    highest: f32,
    /// 1, or ½ as for half stars.
    step: f32,
}

impl Scale {
    fn of(tally: &Tally) -> Option<Self> {
        let scale = Self {
            lowest: tally.min,
            highest: tally.max,
            step: if tally.is_whole { 1.0 } else { 0.5 },
        };
        (tally.is_in_halves && scale.steps() <= MOST_STEPS.into()).then_some(scale)
    }

    /// The scale of at least half the columns, and of two at least.
    fn of_most(scales: &[Self]) -> Option<Self> {
        let mut counts = BTreeMap::new();
        for scale in scales {
            let key = [scale.lowest, scale.highest, scale.step].map(f32::to_bits);
            counts.entry(key).or_insert((0, *scale)).0 += 1;
        }
        let (count, scale) = counts.into_values().max_by_key(|(count, _)| *count)?;
        (count >= 2 && 2 * count >= scales.len()).then_some(scale)
    }

    /// Whether the `other` is this scale without a step, or without a quarter of a long one.
    fn is_nearly(self, other: Self) -> bool {
        let is_inside = self.lowest <= other.lowest && other.highest <= self.highest;
        let lacking = self.steps() - other.steps();
        is_inside && self.step == other.step && lacking <= (self.steps() / 4.0).max(1.0)
    }

    /// A constant column gets one, so that its unit has two ends.
    fn steps(self) -> f32 {
        ((self.highest - self.lowest) / self.step).ceil().max(1.0)
    }

    /// Its ends are the training rows' whoever chose the type, so new rows may lie beyond them.
    fn column(self) -> Result<Column> {
        let ends = [self.lowest, self.lowest + self.steps() * self.step];
        let coding = Coding::new(Choice::Inferred).with_range(ends)?;
        Ok((Units::Ordinal(self.steps() as u16), coding))
    }
}
