//! Known ratings, and the pairs that one is wanted for.

use crate::Result;
use crate::error::{require, require_finite};

/// What a user has given an item. Both are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are the three parts")]
pub struct Rating {
    pub user: usize,
    pub item: usize,
    pub value: f32,
}

/// A user and an item. `None` is one of which nothing is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are the two parts")]
pub struct Pair {
    pub user: Option<usize>,
    pub item: Option<usize>,
}

/// The known entries of a table with a row for each user and a column for each item.
#[derive(Clone, Debug, PartialEq)]
pub struct Ratings {
    /// Each user's items, rising, with their ratings.
    rows: Vec<Vec<(u32, f32)>>,
    items: usize,
}

impl Ratings {
    /// `dims` is `[users, items]`. A pair that is rated several times gets the mean.
    pub fn new(dims: [usize; 2], ratings: impl IntoIterator<Item = Rating>) -> Result<Self> {
        let [users, items] = dims;
        for count in dims {
            let fits = u32::try_from(count).is_ok();
            require(fits, "the number of users or items", "below 2³²", count)?;
        }
        let mut rows = vec![Vec::new(); users];
        for Rating { user, item, value } in ratings {
            let pair = Pair {
                user: Some(user),
                item: Some(item),
            };
            pair.check(dims)?;
            require_finite("ratings", &[value])?;
            rows[user].push((item as u32, value));
        }
        let rows = rows.into_iter().map(without_repeats).collect();
        Ok(Self { rows, items })
    }

    /// `[users, items]`.
    pub fn dims(&self) -> [usize; 2] {
        [self.rows.len(), self.items]
    }

    /// The number of pairs that have a rating.
    pub fn count(&self) -> usize {
        self.rows.iter().map(Vec::len).sum()
    }

    /// Every rating, by user and then by item.
    pub fn iter(&self) -> impl Iterator<Item = Rating> + '_ {
        self.rows.iter().enumerate().flat_map(|(user, row)| {
            row.iter().map(move |&(item, value)| Rating {
                user,
                item: item as usize,
                value,
            })
        })
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &[(u32, f32)]> {
        self.rows.iter().map(Vec::as_slice)
    }

    pub(super) fn row(&self, user: usize) -> &[(u32, f32)] {
        &self.rows[user]
    }

    /// The users who have rated each item.
    pub(super) fn raters(&self) -> Vec<Vec<u32>> {
        let mut raters = vec![Vec::new(); self.items];
        for rating in self.iter() {
            raters[rating.item].push(rating.user as u32);
        }
        raters
    }

    pub(super) fn mean(&self) -> f64 {
        let sum: f64 = self.iter().map(|rating| f64::from(rating.value)).sum();
        sum / self.count().max(1) as f64
    }
}

fn without_repeats(mut row: Vec<(u32, f32)>) -> Vec<(u32, f32)> {
    row.sort_by_key(|&(item, _)| item);
    let merged = row.chunk_by(|a, b| a.0 == b.0).map(|repeats| {
        let sum: f64 = repeats.iter().map(|&(_, value)| f64::from(value)).sum();
        (repeats[0].0, (sum / repeats.len() as f64) as f32)
    });
    merged.collect()
}

impl Pair {
    pub(super) fn check(self, [users, items]: [usize; 2]) -> Result<()> {
        if let Some(user) = self.user {
            require(user < users, "a user", "below the number of users", user)?;
        }
        if let Some(item) = self.item {
            require(item < items, "an item", "below the number of items", item)?;
        }
        Ok(())
    }
}

/// The root mean squared error of predicted ratings, each beside the true one.
pub fn rating_error(ratings: impl IntoIterator<Item = (f32, f32)>) -> f64 {
    let mut sum = 0.0;
    let mut count = 0.0;
    for (predicted, actual) in ratings {
        sum += (f64::from(predicted) - f64::from(actual)).powi(2);
        count += 1.0;
    }
    (sum / count).sqrt()
}
