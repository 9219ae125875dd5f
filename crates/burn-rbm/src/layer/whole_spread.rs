//! The size of ordinal and count values, which meet the weights as they are.

use std::iter::zip;

use super::{BaseRates, VisibleLayer};

/// A value for each unit of a layer. Those of other types have the mean 0 and the variance 1.
pub(crate) struct WholeSpread {
    pub(crate) means: Vec<f32>,
    /// None is below 1, since a rare count needs no more of a step than a binary unit does.
    pub(crate) variances: Vec<f32>,
}

impl WholeSpread {
    /// `None` for a layer without such units.
    pub(crate) fn of(layer: &VisibleLayer, rates: &BaseRates) -> Option<Self> {
        let moments = zip(rates.biases(), rates.deviations());
        let columns = zip(layer.units(), moments).map(|(units, (&mean, deviation))| {
            match units.variable().is_whole() {
                true => (mean, deviation.powi(2).max(1.0)),
                false => (0.0, 1.0),
            }
        });
        layer.has_whole_numbers().then(|| {
            let (means, variances) = columns.unzip();
            Self { means, variances }
        })
    }

    /// What the steps of each unit's weights are multiplied by, so that they curve as those of a
    /// standardized unit. Without centering, the mean adds to the curvature.
    pub(crate) fn step_factors(&self, is_centered: bool) -> Vec<f32> {
        let factor = |(mean, variance): (&f32, &f32)| match is_centered {
            true => variance.recip(),
            false => (variance + mean * mean).recip(),
        };
        zip(&self.means, &self.variances).map(factor).collect()
    }
}
