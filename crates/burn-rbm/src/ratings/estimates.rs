//! What training believes of the items' parameters, before and after it has seen their ratings.

use super::symmetric::dot;

/// A variance of 0 could never grow again.
const LEAST_VARIANCE: f64 = 1e-9;

/// A normal prior for one parameter of every item. Its mean is a line in the item's popularity,
/// since people mostly rate what they like.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prior {
    pub(super) intercept: f32,
    pub(super) slope: f32,
    pub(super) variance: f32,
    /// The popularity of the least rated item. The line says nothing of any below it.
    pub(super) floor: f32,
}

impl Prior {
    pub(super) fn around_zero(variance: f32) -> Self {
        Self {
            intercept: 0.0,
            slope: 0.0,
            variance,
            floor: 0.0,
        }
    }

    /// For an item with so many `raters`.
    pub(super) fn mean(self, raters: usize) -> f64 {
        let place = popularity(raters).max(self.floor.into());
        f64::from(self.intercept) + f64::from(self.slope) * place
    }

    pub(super) fn precision(self) -> f64 {
        1.0 / f64::from(self.variance)
    }
}

fn popularity(raters: usize) -> f64 {
    (raters as f64).ln_1p()
}

/// The posterior means and variances of some parameters of one item.
pub(super) struct Estimate {
    pub(super) raters: usize,
    pub(super) means: Vec<f64>,
    pub(super) variances: Vec<f64>,
}

impl Estimate {
    /// Takes the parameters of the hidden units, which come first, to other `axes`.
    pub(super) fn rotate(&mut self, axes: &[Vec<f64>]) {
        let spread = |axis: &Vec<f64>| -> f64 {
            let terms = axis.iter().zip(&self.variances);
            terms.map(|(part, variance)| part * part * variance).sum()
        };
        let means = Vec::from_iter(axes.iter().map(|axis| dot(axis, &self.means)));
        let variances = Vec::from_iter(axes.iter().map(spread));
        self.means[..axes.len()].copy_from_slice(&means);
        self.variances[..axes.len()].copy_from_slice(&variances);
    }
}

/// The prior under which the rated items' parameter at `index` is likeliest.
pub(super) fn fitted_prior(estimates: &[Estimate], index: usize) -> Prior {
    let rated = estimates.iter().filter(|estimate| estimate.raters > 0);
    let points = Vec::from_iter(rated.map(|estimate| {
        let place = popularity(estimate.raters);
        [place, estimate.means[index], estimate.variances[index]]
    }));
    let count = points.len() as f64;
    let mean =
        |term: &dyn Fn([f64; 3]) -> f64| points.iter().copied().map(term).sum::<f64>() / count;

    let middle = mean(&|[place, ..]| place);
    // Items that are all about as popular tell nothing of the slope, which then stays near 0.
    let spread = mean(&|[place, ..]| (place - middle).powi(2)) + 1.0 / count;
    let slope = mean(&|[place, value, _]| (place - middle) * value) / spread;
    let intercept = mean(&|[_, value, _]| value) - slope * middle;
    let variance =
        mean(&|[place, value, variance]| (value - intercept - slope * place).powi(2) + variance);
    let floor = (points.iter()).fold(f64::MAX, |least, point| least.min(point[0]));
    Prior {
        intercept: intercept as f32,
        slope: slope as f32,
        variance: variance.max(LEAST_VARIANCE) as f32,
        floor: floor as f32,
    }
}
