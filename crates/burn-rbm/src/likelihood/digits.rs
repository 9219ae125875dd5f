//! Counting through the states of some variables.

use std::ops::Range;

use crate::Units;

/// A variable with a finite number of states.
pub(super) struct Digit {
    pub(super) units: Units,
    pub(super) span: Range<usize>,
    pub(super) arity: usize,
}

impl Digit {
    pub(super) fn of((units, span): (Units, Range<usize>)) -> Option<Self> {
        let arity = units.variable().arity(span.len())?;
        Some(Self { units, span, arity })
    }
}

pub(super) fn combinations(digits: &[Digit]) -> usize {
    digits.iter().map(|digit| digit.arity).product()
}

/// Gives those variables of `row` the states that are the `digits` of this `index`.
pub(super) fn set_states(digits: &[Digit], mut index: usize, row: &mut [f32]) {
    for Digit { units, span, arity } in digits {
        let own = &mut row[span.clone()];
        own.fill(0.0);
        units.variable().set_state(index % arity, own);
        index /= arity;
    }
}
