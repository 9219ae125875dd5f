//! Recognizing a list of ratings, which is not a table of examples.

use std::collections::{HashMap, HashSet};

use super::Input;
use crate::error::{DataError, Result};

/// A list has at least so many users and items, and a rating has at most so many values.
const FEWEST_IDS: usize = 10;
const MOST_GRADES: usize = 21;

/// Seconds since 1970 have been above this since 1973.
const EARLIEST_TIME: f32 = 1e8;

/// If chance would repeat so many pairs and none is repeated, the pairs are keys.
const TELLING_REPEATS: f64 = 10.0;

impl Input {
    /// Refuses rows of a user, an item, a rating and perhaps a time.
    pub(super) fn refuse_ratings(&self) -> Result<()> {
        let matrix = self.dataset().matrix();
        let width = matrix.columns();
        // The test holds every row in memory.
        if !(3..=4).contains(&width) || matrix.block_rows().is_some() {
            return Ok(());
        }
        let values = matrix.to_vec();
        let rows = || values.chunks_exact(width);
        let counts = |column: usize| {
            let mut counts = HashMap::<u32, f64>::new();
            rows().for_each(|row| *counts.entry(row[column].to_bits()).or_default() += 1.0);
            Vec::from_iter(counts.into_values())
        };
        let is_id = |value: &f32| *value >= 0.0 && value.fract() == 0.0;
        let is_rating = |row: &[f32]| {
            row[..2].iter().all(is_id) && row[3..].iter().all(|&time| time >= EARLIEST_TIME)
        };
        if !rows().all(is_rating) || counts(2).len() > MOST_GRADES {
            return Ok(());
        }
        let [users, items] = [0, 1].map(counts);
        let pairs = HashSet::<_>::from_iter(rows().map(|row| [row[0], row[1]].map(f32::to_bits)));
        let total = matrix.rows() as f64;
        let repeats = total - pairs.len() as f64;
        let same = |counts: &[f64]| counts.iter().map(|n| n * (n - 1.0)).sum::<f64>();
        let by_chance = same(&users) * same(&items) / (2.0 * total * total);
        let are_keys = width == 4 || by_chance >= TELLING_REPEATS * (1.0 + repeats);
        let recur = same(&users) + same(&items) >= total;
        // A value at every point of a grid is a picture or a field.
        let is_grid = pairs.len() == users.len() * items.len();
        if are_keys && recur && !is_grid && users.len().min(items.len()) >= FEWEST_IDS {
            return Err(DataError::Ratings {
                data: self.name().to_owned(),
                users: users.len(),
                items: items.len(),
            }
            .into());
        }
        Ok(())
    }
}
