//! How much each row counts.

use crate::Labels;
use crate::error::{Parsed, Problem, problem, quoted};
use crate::spelling::is_missing;

/// The weight that a cell spells.
pub(crate) fn parse(text: &str) -> Parsed<f32> {
    let text = text.trim();
    if is_missing(text) {
        return Err(problem!(
            "the weight is missing ({}); fill it in, or write 0 to leave the row out",
            quoted(text)
        ));
    }
    let number = text
        .replace('\u{2212}', "-")
        .parse()
        .map_err(|_| problem!("the weight {} is not a number; correct it", quoted(text)))?;
    checked(number, text)
}

/// The weights in a file that was read as a list of labels.
pub(crate) fn listed_in(list: &Labels) -> Parsed<Vec<f32>> {
    let weight = |(row, text)| parse(text).map_err(at_row(row));
    let weights = Parsed::<Vec<_>>::from_iter(list.iter().enumerate().map(weight))?;
    check(&weights)?;
    Ok(weights)
}

/// Weights are finite and not negative, and some row must count.
pub(crate) fn check(weights: &[f32]) -> Parsed<()> {
    let is_sound = |weight: &f32| (0.0..f32::INFINITY).contains(weight);
    if let Some(row) = weights.iter().position(|weight| !is_sound(weight)) {
        checked(weights[row], &weights[row].to_string()).map_err(at_row(row))?;
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        return Err(problem!(
            "the weights are all 0, so no row counts; give some row a positive weight"
        ));
    }
    Ok(())
}

fn checked(weight: f32, written: &str) -> Parsed<f32> {
    let fault = match weight {
        _ if !weight.is_finite() => "is not finite as a 32-bit float; replace it",
        _ if weight < 0.0 => "is negative; a weight must be 0 or more",
        _ => return Ok(weight),
    };
    Err(problem!("the weight {} {fault}", quoted(written)))
}

fn at_row(row: usize) -> impl FnOnce(Problem) -> Problem {
    move |problem| problem.at(format_args!("row {}", row + 1))
}

/// The cells of a weight column, as its rows are read.
#[derive(Default)]
pub(crate) struct WeightList {
    weights: Vec<f32>,
    /// The first, which is kept for the end because it may not matter.
    fault: Option<Problem>,
}

impl WeightList {
    pub(crate) fn push(&mut self, weight: Parsed<f32>, place: impl FnOnce() -> String) {
        match weight {
            Ok(weight) => self.weights.push(weight),
            Err(fault) => {
                self.fault.get_or_insert_with(|| fault.at(place()));
            }
        }
    }

    pub(crate) fn finish(self) -> Parsed<Vec<f32>> {
        self.fault.map_or_else(|| check(&self.weights), Err)?;
        Ok(self.weights)
    }
}
