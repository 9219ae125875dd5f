//! The simple predictor that a model of ratings has to beat.

use super::{Pair, Ratings};
use crate::Result;
use crate::error::require_size;

/// A bias is shrunk as if it had so many more ratings that showed none.
const SHRINKAGE: f64 = 2.5;
const SWEEPS: usize = 20;

/// Regularized biases: a rating is the mean, plus a bias for its user and one for its item.
#[derive(Clone, Debug, PartialEq)]
pub struct RatingBiases {
    pub(crate) mean: f32,
    pub(crate) users: Vec<f32>,
    pub(crate) items: Vec<f32>,
}

impl RatingBiases {
    /// Fits them by alternating least squares.
    pub fn fit(ratings: &Ratings) -> Self {
        let [users, items] = ratings.dims();
        let mut biases = Self {
            mean: ratings.mean() as f32,
            users: vec![0.0; users],
            items: vec![0.0; items],
        };
        for _ in 0..SWEEPS {
            let residuals = (ratings.iter()).map(|rating| {
                (
                    rating.item,
                    biases.residual(rating.value, biases.users[rating.user]),
                )
            });
            biases.items = shrunk_means(items, residuals);
            biases.users = biases.of_users(ratings);
        }
        biases
    }

    /// The same items' biases, with those of the users in other `ratings`.
    pub fn for_users(&self, ratings: &Ratings) -> Result<Self> {
        require_size("items", self.items.len(), ratings.dims()[1])?;
        Ok(Self {
            mean: self.mean,
            users: self.of_users(ratings),
            items: self.items.clone(),
        })
    }

    /// The rating of a pair. An unknown user or item has no bias.
    pub fn predict(&self, pair: Pair) -> Result<f32> {
        pair.check([self.users.len(), self.items.len()])?;
        let user = pair.user.map_or(0.0, |user| self.users[user]);
        let item = pair.item.map_or(0.0, |item| self.items[item]);
        Ok(self.mean + user + item)
    }

    fn of_users(&self, ratings: &Ratings) -> Vec<f32> {
        let residuals = (ratings.iter()).map(|rating| {
            (
                rating.user,
                self.residual(rating.value, self.items[rating.item]),
            )
        });
        shrunk_means(ratings.dims()[0], residuals)
    }

    fn residual(&self, rating: f32, bias: f32) -> f64 {
        f64::from(rating) - f64::from(self.mean) - f64::from(bias)
    }
}

fn shrunk_means(groups: usize, values: impl Iterator<Item = (usize, f64)>) -> Vec<f32> {
    let mut sums = vec![0.0; groups];
    let mut counts = vec![SHRINKAGE; groups];
    for (group, value) in values {
        sums[group] += value;
        counts[group] += 1.0;
    }
    let means = sums.iter().zip(counts).map(|(sum, count)| sum / count);
    means.map(|mean| mean as f32).collect()
}
