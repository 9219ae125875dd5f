//! What a model of ratings gives.

use std::path::Path;
use std::sync::Arc;

use burn_rbm::{Pair, RatingsFile, Recommendation};
use burn_rbm_data::{RatingList, RowWriter, write_id_rows};
use serde::Serialize;

use crate::error::Result;

/// How many rows have a user or an item of which the model knows nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Unknowns {
    /// Rows whose user has no ratings to go by. Such a user is taken for an average one.
    pub unknown_users: usize,
    /// Rows whose item was not in training. Such an item is taken for a typical seldom rated one.
    pub unknown_items: usize,
}

impl Unknowns {
    pub(super) fn of(pairs: &[Pair]) -> Self {
        Self {
            unknown_users: pairs.iter().filter(|pair| pair.user.is_none()).count(),
            unknown_items: pairs.iter().filter(|pair| pair.item.is_none()).count(),
        }
    }
}

/// How far predictions are from known ratings, in the ratings' own units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RatingErrors {
    /// The ratings that were predicted.
    pub ratings: usize,
    /// The model's root mean squared error.
    pub rmse: f64,
    /// That of [regularized biases](burn_rbm::RatingBiases), which had the same ratings to go by.
    pub baseline_rmse: f64,
    /// The rows that got a fallback. They count in both errors.
    #[serde(flatten)]
    pub unknowns: Unknowns,
}

/// A rating for each row of a list of pairs.
#[derive(Clone, Debug)]
pub struct PredictedRatings {
    pub(super) pairs: RatingList,
    pub(super) ratings: Vec<f32>,
    pub(super) unknowns: Unknowns,
}

impl PredictedRatings {
    /// The ratings, in the order of the rows.
    pub fn ratings(&self) -> &[f32] {
        &self.ratings
    }

    /// Each row's user, item and rating.
    pub fn rows(&self) -> impl Iterator<Item = (&str, &str, f32)> {
        let users = self.pairs.users();
        let items = self.pairs.items();
        (self.pairs.pairs().zip(&self.ratings))
            .map(|([user, item], &rating)| (&*users[user], &*items[item], rating))
    }

    /// The rows that got a fallback.
    pub fn unknowns(&self) -> Unknowns {
        self.unknowns
    }

    /// Writes the columns `user`, `item` and `rating` as CSV or Parquet, or the ratings alone to a `.npy` file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if is_npy(path) {
            return write_npy(path, &["rating".to_owned()], &self.ratings);
        }
        let rows = self
            .rows()
            .map(|(user, item, rating)| ([user, item], [rating]));
        Ok(write_id_rows(path, &["user", "item", "rating"], rows)?)
    }
}

/// The best unrated items for each user of a list.
#[derive(Clone, Debug)]
pub struct Recommendations {
    pub(super) file: Arc<RatingsFile>,
    pub(super) users: Vec<String>,
    pub(super) lists: Vec<Vec<Recommendation>>,
    pub(super) unused_ratings: usize,
}

impl Recommendations {
    /// The users, in the order of their first rows.
    pub fn users(&self) -> &[String] {
        &self.users
    }

    /// A user, an item, its rank from 1 and its expected rating, for each user's items in turn.
    pub fn rows(&self) -> impl Iterator<Item = (&str, &str, usize, f32)> {
        let items = &self.file.names().items;
        self.users
            .iter()
            .zip(&self.lists)
            .flat_map(move |(user, list)| {
                let ranked = list.iter().zip(1..);
                ranked.map(move |(each, rank)| (&**user, &*items[each.item], rank, each.rating))
            })
    }

    /// The given ratings that are of items which were not in training, and so were not used.
    pub fn unknown_items(&self) -> usize {
        self.unused_ratings
    }

    /// Writes the columns `user`, `item`, `rank` and `rating` as CSV or Parquet.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let names = ["user", "item", "rank", "rating"];
        let rows =
            (self.rows()).map(|(user, item, rank, rating)| ([user, item], [rank as f32, rating]));
        Ok(write_id_rows(path.as_ref(), &names, rows)?)
    }
}

/// The hidden units of each user of a list.
#[derive(Clone, Debug)]
pub struct UserFeatures {
    pub(super) users: Vec<String>,
    pub(super) values: Vec<f32>,
}

impl UserFeatures {
    /// Users and hidden units.
    pub fn dims(&self) -> [usize; 2] {
        [self.users.len(), self.values.len() / self.users.len()]
    }

    /// Each user and their features, in the order of the users' first rows.
    pub fn rows(&self) -> impl Iterator<Item = (&str, &[f32])> {
        let users = self.users.iter().map(String::as_str);
        users.zip(self.values.chunks(self.dims()[1]))
    }

    /// Writes the column `user` and the features as CSV or Parquet, or the features alone to a `.npy` file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let units = (0..self.dims()[1]).map(|unit| format!("h{unit}"));
        let names = Vec::from_iter(["user".to_owned()].into_iter().chain(units));
        if is_npy(path) {
            return write_npy(path, &names[1..], &self.values);
        }
        let rows = self.rows().map(|(user, features)| ([user], features));
        Ok(write_id_rows(path, &names, rows)?)
    }
}

fn is_npy(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

fn write_npy(path: &Path, names: &[String], values: &[f32]) -> Result<()> {
    let mut writer = RowWriter::create(path, values.len() / names.len(), names, None)?;
    writer.write(values)?;
    Ok(writer.finish()?)
}
