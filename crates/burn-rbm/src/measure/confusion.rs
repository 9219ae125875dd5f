//! Which classes a classifier takes for which.

use std::collections::BTreeMap;
use std::iter::zip;

use serde::Serialize;

use crate::batch::Weighing;
use crate::error::require_size;
use crate::{Labelled, Result};

/// How many rows of each class got each prediction. Rows count by their weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Confusion(BTreeMap<[usize; 2], f64>);

/// How a classifier does on one class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClassFigures {
    /// The rows that are of it.
    pub rows: f64,
    /// The share of those predicted as it that are of it. `None` if it was never predicted.
    pub precision: Option<f64>,
    /// The share of its rows that are predicted as it. `None` if it has none.
    pub recall: Option<f64>,
}

impl Confusion {
    /// Counts the `predictions`, one for each row of `data`.
    pub fn new(data: Labelled<'_>, predictions: &[usize]) -> Result<Self> {
        require_size("predictions", data.classes.len(), predictions.len())?;
        let mut counts = BTreeMap::new();
        for ((&class, &predicted), weight) in zip(
            zip(data.classes, predictions),
            Weighing::of(data.examples)?.each(),
        ) {
            *counts.entry([class, predicted]).or_default() += weight;
        }
        Ok(Self(counts))
    }

    /// The rows of this `class` that got this `prediction`.
    pub fn count(&self, class: usize, prediction: usize) -> f64 {
        self.0.get(&[class, prediction]).copied().unwrap_or(0.0)
    }

    /// The figures of the first so many `classes`.
    pub fn by_class(&self, classes: usize) -> Vec<ClassFigures> {
        let mut sums = vec![[0.0; 2]; classes];
        for (pair, count) in &self.0 {
            for (side, &class) in pair
                .iter()
                .enumerate()
                .filter(|(_, class)| **class < classes)
            {
                sums[class][side] += count;
            }
        }
        let figures = |(class, [rows, predicted]): (usize, [f64; 2])| {
            let share_of = |all: f64| (all > 0.0).then(|| self.count(class, class) / all);
            ClassFigures {
                rows,
                precision: share_of(predicted),
                recall: share_of(rows),
            }
        };
        sums.into_iter().enumerate().map(figures).collect()
    }
}
