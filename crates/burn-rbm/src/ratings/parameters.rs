//! The machine's parameters on the host, and its two conditionals.

use super::symmetric::{Cholesky, Symmetric, add_scaled};
use super::{Pair, Ratings};
use crate::Result;
use crate::error::{require, require_deviations, require_finite};
use crate::state::{State, unfit};

/// The training ratings' moments and range.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub(super) mean: f32,
    pub(super) deviation: f32,
    pub(super) lowest: f32,
    pub(super) highest: f32,
}

impl Scale {
    pub(super) fn of(ratings: &Ratings) -> Self {
        let mean = ratings.mean();
        let values = || ratings.iter().map(|rating| rating.value);
        let squares = values().map(|value| (f64::from(value) - mean).powi(2));
        Self {
            mean: mean as f32,
            deviation: (squares.sum::<f64>() / ratings.count() as f64).sqrt() as f32,
            lowest: values().fold(f32::MAX, f32::min),
            highest: values().fold(f32::MIN, f32::max),
        }
    }

    pub(super) fn from_values(values: &[f32]) -> Self {
        Self {
            mean: values[0],
            deviation: values[1],
            lowest: values[2],
            highest: values[3],
        }
    }

    pub(super) fn values(self) -> [f32; 4] {
        [self.mean, self.deviation, self.lowest, self.highest]
    }

    pub(super) fn standardized(self, rating: f32) -> f64 {
        (f64::from(rating) - f64::from(self.mean)) / f64::from(self.deviation)
    }

    /// A standardized value as a rating within the range.
    pub(super) fn rating(self, value: f64) -> f32 {
        let rating = f64::from(self.mean) + f64::from(self.deviation) * value;
        (rating as f32).max(self.lowest).min(self.highest)
    }
}

/// See [`RatingsRbm`](super::RatingsRbm). The matrices are row-major, with a row for each visible unit.
#[derive(Clone, Debug)]
pub(crate) struct Parameters {
    pub(super) hidden: usize,
    pub(super) weight: Vec<f32>,
    pub(super) visible_bias: Vec<f32>,
    pub(super) rated_bias: Vec<f32>,
    pub(super) weight_variance: Vec<f32>,
    pub(super) variance: f32,
    pub(super) scale: Scale,
}

/// The normal distribution of a user's hidden units.
pub(super) struct Posterior {
    pub(super) mean: Vec<f64>,
    /// The mean that follows from which items the user has rated, whatever the ratings.
    pub(super) prior_mean: Vec<f64>,
    pub(super) precision: Cholesky,
}

/// Each rated item's share in the hidden bias. It keeps that bias about as large for any user.
pub(super) fn share(rated: usize) -> f64 {
    1.0 / (rated.max(1) as f64).sqrt()
}

impl Parameters {
    /// The known items. One more visible unit stands for all others.
    pub(super) fn items(&self) -> usize {
        self.visible_bias.len() - 1
    }

    pub(super) fn row<'a>(&self, matrix: &'a [f32], unit: usize) -> &'a [f32] {
        &matrix[unit * self.hidden..][..self.hidden]
    }

    /// `p(h | ratings)`, with the unrated items summed out.
    pub(super) fn posterior(&self, rated: &[(u32, f32)]) -> Posterior {
        let deviation = f64::from(self.variance).sqrt();
        let share = share(rated.len());
        let mut precision = Symmetric::zeros(self.hidden);
        let mut input = vec![0.0; self.hidden];
        let mut prior_mean = vec![0.0; self.hidden];
        let mut doubts = vec![0.0; self.hidden];
        let mut scaled = vec![0.0; self.hidden];
        for &(item, rating) in rated {
            let item = item as usize;
            let weights = self.row(&self.weight, item);
            let biases = self.row(&self.rated_bias, item);
            let variances = self.row(&self.weight_variance, item);
            for unit in 0..self.hidden {
                scaled[unit] = f64::from(weights[unit]) / deviation;
                prior_mean[unit] += share * f64::from(biases[unit]);
                doubts[unit] += f64::from(variances[unit]);
            }
            let residual = self.scale.standardized(rating) - f64::from(self.visible_bias[item]);
            add_scaled(&mut input, residual / deviation, &scaled);
            precision.add_outer(&scaled);
        }
        for (unit, doubt) in doubts.into_iter().enumerate() {
            precision.add_to_diagonal(unit, 1.0 + doubt / f64::from(self.variance));
        }
        add_scaled(&mut input, 1.0, &prior_mean);
        let precision = precision.cholesky();
        Posterior {
            mean: precision.solve(input),
            prior_mean,
            precision,
        }
    }

    /// The means of a user's hidden units.
    pub(super) fn features(&self, rated: &[(u32, f32)]) -> Vec<f32> {
        narrowed(&self.posterior(rated).mean).collect()
    }

    /// The standardized mean of a visible unit. No `features` are as good as zeros.
    pub(super) fn visible_mean(&self, features: &[f32], unit: usize) -> f64 {
        let terms = self.row(&self.weight, unit).iter().zip(features);
        let input: f64 = terms.map(|(&a, &b)| f64::from(a) * f64::from(b)).sum();
        f64::from(self.visible_bias[unit]) + input
    }

    /// `features` has a row for each user.
    pub(super) fn predict(&self, features: &[f32], pair: Pair) -> f32 {
        let features = pair.user.map(|user| self.row(features, user));
        let unit = pair.item.unwrap_or(self.items());
        self.scale
            .rating(self.visible_mean(features.unwrap_or_default(), unit))
    }

    pub(crate) fn save(&self, state: &mut State) {
        let dims = [self.visible_bias.len(), self.hidden];
        state.put_array("weight", &dims, &self.weight);
        state.put_array("visible_bias", &dims[..1], &self.visible_bias);
        state.put_array("rated_bias", &dims, &self.rated_bias);
        state.put_array("weight_variance", &dims, &self.weight_variance);
        state.put_array("variance", &[1], &[self.variance]);
        state.put_array("scale", &[4], &self.scale.values());
    }

    /// Refuses arrays that are not those of a model of so many `items` and `hidden` units.
    pub(crate) fn restore(state: &State, items: usize, hidden: usize) -> Result<Self> {
        let dims = [items + 1, hidden];
        let parameters = Self {
            hidden,
            weight: Self::array(state, "weight", &dims)?,
            visible_bias: Self::array(state, "visible_bias", &dims[..1])?,
            rated_bias: Self::array(state, "rated_bias", &dims)?,
            weight_variance: Self::array(state, "weight_variance", &dims)?,
            variance: Self::array(state, "variance", &[1])?[0],
            scale: Scale::from_values(&Self::array(state, "scale", &[4])?),
        };
        require_deviations(&[parameters.variance, parameters.scale.deviation])?;
        let least = (parameters.weight_variance.iter().copied()).fold(0.0, f32::min);
        require(least >= 0.0, "a weight's variance", "at least 0", least)?;
        Ok(parameters)
    }

    /// The finite values of the array with this `name`, which must have these `dims`.
    pub(crate) fn array(state: &State, name: &str, dims: &[usize]) -> Result<Vec<f32>> {
        let array = state.arrays.get(name);
        let array = array.filter(|array| array.dims == dims && !dims.contains(&0));
        let values = array.ok_or_else(|| unfit(name))?.values();
        require_finite("parameters", &values)?;
        Ok(values)
    }
}

pub(super) fn narrowed(values: &[f64]) -> impl Iterator<Item = f32> {
    values.iter().map(|&value| value as f32)
}
