//! Splitting and weighing rows by their classes.

use std::collections::BTreeMap;
use std::iter::zip;

use super::{Labelled, RowWeights, Weighing};
use crate::{Generator, Result};

impl Labelled<'_> {
    /// The rows to keep and those to hold out, which are a random `share` of each class to within a row.
    /// A class has a row in both if it has two, and is otherwise kept. Rows that weigh nothing are in neither.
    pub fn stratified(self, share: f64, generator: &mut Generator) -> [Vec<usize>; 2] {
        let weights = self.examples.weights();
        let mut order = generator.permutation(self.classes.len());
        order.retain(|&row| weights.is_none_or(|all| all.values().get(row) > Some(&0.0)));
        let mut sizes = BTreeMap::<usize, usize>::new();
        for &row in &order {
            *sizes.entry(self.classes[row]).or_default() += 1;
        }
        for size in sizes.values_mut() {
            *size = ((*size as f64 * share).round() as usize)
                .max(1)
                .min(*size - 1);
        }
        let is_kept = |&row: &usize| {
            let wanted = sizes.entry(self.classes[row]).or_default();
            wanted.checked_sub(1).map(|rest| *wanted = rest).is_none()
        };
        <[_; 2]>::from(order.into_iter().partition::<Vec<_>, _>(is_kept))
    }

    /// Weights that give every class the same total, and keep the proportions of any weights within one.
    pub fn balancing_weights(self) -> Result<RowWeights> {
        let own = Weighing::of(self.examples)?;
        let mut totals = BTreeMap::<usize, f64>::new();
        for (&class, weight) in zip(self.classes, own.each()) {
            *totals.entry(class).or_default() += weight;
        }
        // Whole numbers would be taken for counts.
        let balanced =
            |(class, weight): (&usize, f64)| 0.5 * weight / totals[class].max(f64::MIN_POSITIVE);
        RowWeights::new(zip(self.classes, own.each()).map(balanced))
    }
}
