//! Lists of ratings, and their IDs as a model's numbers.

use std::collections::HashMap;

use burn_rbm::{Generator, Pair, Rating, RatingNames, Ratings};
use burn_rbm_data::{KnownColumn, Listing, RatingList, ReadOptions, read_ratings};
use sha2::{Digest, Sha256};

use super::{Data, Selection, TableSettings};
use crate::error::{DataError, Result, SettingError};
use crate::observer::{Note, Observer, RatingsNote};

/// The chosen rows of a list.
pub(crate) struct RatingRows {
    pub(crate) name: String,
    pub(crate) list: RatingList,
    gap_value: Option<String>,
}

impl RatingRows {
    /// A header may have the `columns` that the training data had.
    pub(crate) fn read(
        selection: &Selection,
        listing: Listing,
        table: &TableSettings,
        columns: Option<&[String; 2]>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        if selection.labels.is_some() {
            return Err(SettingError::NotForRatings { setting: "labels" }.into());
        }
        let known = columns.into_iter().flatten();
        let known = known.map(|name| KnownColumn::new(Some(name.clone()), None));
        let mut options = ReadOptions::default()
            .with_encoding(table.encoding())
            .with_ignored_columns(table.ignore_columns.clone().unwrap_or_default())
            .with_known_columns(known.collect())
            .with_header(table.header());
        if let Some(value) = &table.gap_value {
            options = options.with_gap_value(value);
        }
        let data = &selection.data;
        let mut list = match data {
            Data::Source(source) => read_ratings(source, listing, &options)?,
            Data::Memory(memory) => memory.ratings(listing, &options)?,
            Data::Sample(_) => return Err(SettingError::NoRatings.into()),
        };
        for notice in list.notices() {
            observer.note(Note::Reading(notice.clone()));
        }
        if let Some(rows) = selection.rows {
            let rows = rows.within(data, list.pairs().len())?;
            list = list.select(rows);
        }
        Ok(Self {
            name: data.to_string(),
            list,
            gap_value: table.gap_value.clone(),
        })
    }

    /// Splits off a random share of the rows, at least one.
    pub(crate) fn hold_out(&self, share: f64, seed: u64) -> Result<[Self; 2]> {
        let rows = self.list.pairs().len();
        let count = ((rows as f64 * share).round() as usize).max(1);
        if count >= rows {
            let data = self.name.clone();
            return Err(DataError::TooFewRows { data, rows }.into());
        }
        let mut kept = Generator::new(seed).permutation(rows);
        let held_out = Vec::from_iter(kept.drain(..count));
        Ok([kept, held_out].map(|mut rows| {
            rows.sort_unstable();
            Self {
                name: self.name.clone(),
                list: self.list.select(rows),
                gap_value: self.gap_value.clone(),
            }
        }))
    }

    pub(crate) fn names(&self) -> RatingNames {
        RatingNames {
            users: self.list.users().to_vec(),
            items: self.list.items().to_vec(),
            columns: self.list.columns().cloned(),
            gap_value: self.gap_value.clone(),
        }
    }

    /// The ratings of the list's own users for those of its items that are among the `known` ones.
    pub(crate) fn ratings(&self, known: &[String], observer: &dyn Observer) -> Result<Ratings> {
        let items = places(self.list.items(), known);
        let rows = self.list.pairs().zip(self.list.ratings());
        let usable = rows.filter_map(|([user, item], &value)| {
            let item = items[item]?;
            Some(Rating { user, item, value })
        });
        let ratings = Ratings::new([self.list.users().len(), known.len()], usable.clone())?;

        let usable = usable.count();
        if let Some(unknown) = items.iter().position(Option::is_none) {
            observer.note(Note::Ratings(RatingsNote::UnknownItems {
                data: self.name.clone(),
                rows: self.list.pairs().len() - usable,
                example: self.list.items()[unknown].clone(),
            }));
        }
        if ratings.count() < usable {
            observer.note(Note::Ratings(RatingsNote::Repeats {
                data: self.name.clone(),
                repeats: usable - ratings.count(),
            }));
        }
        Ok(ratings)
    }

    /// Each row's places among these `users` and `items`.
    pub(crate) fn pairs(&self, users: &[String], items: &[String]) -> Vec<Pair> {
        let users = places(self.list.users(), users);
        let items = places(self.list.items(), items);
        let pair = |[user, item]: [usize; 2]| Pair {
            user: users[user],
            item: items[item],
        };
        self.list.pairs().map(pair).collect()
    }

    /// A digest of its IDs and ratings. Checkpoints hold it, so it must not change.
    pub(crate) fn fingerprint(&self) -> String {
        let mut hash = Sha256::new();
        for ([user, item], rating) in self.list.pairs().zip(self.list.ratings()) {
            for id in [&self.list.users()[user], &self.list.items()[item]] {
                // No text has this byte.
                hash.update(id);
                hash.update([u8::MAX]);
            }
            hash.update(rating.to_le_bytes());
        }
        format!("{:x}", hash.finalize())
    }
}

/// Where each of the `ids` is among the `known` ones, if it is.
fn places(ids: &[String], known: &[String]) -> Vec<Option<usize>> {
    let known: HashMap<&String, usize> = known.iter().zip(0..).collect();
    ids.iter().map(|id| known.get(id).copied()).collect()
}
