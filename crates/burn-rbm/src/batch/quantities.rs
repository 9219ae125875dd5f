//! Examples with numbers to predict.

use std::iter::zip;

use serde::Serialize;

use super::{Examples, Weighing, require_order};
use crate::Result;
use crate::error::{require, require_size, require_some};

/// A network works in `f32`, where the square of a larger number overflows.
const LARGEST: f64 = 1e18;

/// Examples, each with a number for each of one or more targets.
#[derive(Clone, Copy)]
pub struct Quantities<'a> {
    pub(crate) examples: &'a dyn Examples,
    pub(crate) targets: &'a [Vec<f64>],
}

/// How far the predictions of one target miss it. Rows count by their weights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RegressionError {
    /// The root of the mean squared error, in the target's units.
    pub rmse: f64,
    /// 1 less the mean squared error over the target's variance. It is 0 for a constant target.
    pub r_squared: f64,
}

impl<'a> Quantities<'a> {
    /// Each of the `targets` has a number for each row.
    pub fn new(examples: &'a dyn Examples, targets: &'a [Vec<f64>]) -> Result<Self> {
        require_order(examples)?;
        require_some("the number of targets", targets.len())?;
        for target in targets {
            require_size("quantities", examples.dims()[0], target.len())?;
            for &value in target {
                require(value.abs() < LARGEST, "a quantity", "below 1e18", value)?;
            }
        }
        Ok(Self { examples, targets })
    }

    /// The errors of some `predictions`, which are laid out as the targets are.
    pub fn errors(self, predictions: &[Vec<f64>]) -> Result<Vec<RegressionError>> {
        require_size("targets", self.targets.len(), predictions.len())?;
        let weights = Weighing::of(self.examples)?;
        let of_one = |(target, given): (&Vec<f64>, &Vec<f64>)| {
            require_size("predictions", target.len(), given.len())?;
            let mean = weights.mean(target.iter().copied());
            let variance = weights.mean(target.iter().map(|value| (value - mean).powi(2)));
            let squares =
                weights.mean(zip(target, given).map(|(own, given)| (own - given).powi(2)));
            let varies = variance > (1e-12 * mean).powi(2);
            Ok(RegressionError {
                rmse: squares.sqrt(),
                r_squared: if varies {
                    1.0 - squares / variance
                } else {
                    0.0
                },
            })
        };
        zip(self.targets, predictions).map(of_one).collect()
    }

    /// The targets of these `rows` alone.
    pub(crate) fn of_rows(self, rows: &[usize]) -> Vec<Vec<f64>> {
        let part = |target: &Vec<f64>| rows.iter().map(|&row| target[row]).collect();
        self.targets.iter().map(part).collect()
    }
}
