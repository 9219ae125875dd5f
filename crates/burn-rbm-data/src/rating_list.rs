//! Rows of a user, an item and a rating.

use std::collections::HashMap;

use crate::Message;

/// What each row of a list must hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    /// A user, an item and a rating. A row whose rating is missing is left out, with a notice.
    Ratings,
    /// A user and an item. Every row is kept, and any rating is ignored.
    Pairs,
}

/// A list as [`read_ratings`](crate::read_ratings) gives it. IDs are text, exactly as written.
#[derive(Debug, Clone, Default)]
pub struct RatingList {
    users: Vec<String>,
    items: Vec<String>,
    pairs: Vec<[u32; 2]>,
    ratings: Vec<f32>,
    pub(crate) columns: Option<[String; 2]>,
    pub(crate) notices: Vec<Message>,
}

impl RatingList {
    /// Each user once, in the order of their first rows.
    pub fn users(&self) -> &[String] {
        &self.users
    }

    /// Each item once, likewise.
    pub fn items(&self) -> &[String] {
        &self.items
    }

    /// Each row's places among the users and among the items.
    pub fn pairs(&self) -> impl ExactSizeIterator<Item = [usize; 2]> + Clone {
        (self.pairs.iter()).map(|pair| pair.map(|place| place as usize))
    }

    /// Each row's rating. There are none for [`Listing::Pairs`].
    pub fn ratings(&self) -> &[f32] {
        &self.ratings
    }

    /// The header of the users' column and of the items', if there is one.
    pub fn columns(&self) -> Option<&[String; 2]> {
        self.columns.as_ref()
    }

    /// What the reader has decided, and a user may want to hear of.
    pub fn notices(&self) -> &[Message] {
        &self.notices
    }

    /// These rows, and only their users and items.
    ///
    /// # Panics
    ///
    /// If a row is out of range.
    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut builder = ListBuilder::default();
        for row in rows {
            let [user, item] = self.pairs[row].map(|place| place as usize);
            let rating = self.ratings.get(row).copied();
            builder.push(&self.users[user], &self.items[item], rating);
        }
        Self {
            columns: self.columns.clone(),
            ..builder.finish()
        }
    }
}

#[derive(Default)]
pub(crate) struct ListBuilder {
    users: Places,
    items: Places,
    pairs: Vec<[u32; 2]>,
    ratings: Vec<f32>,
}

impl ListBuilder {
    pub(crate) fn push(&mut self, user: &str, item: &str, rating: Option<f32>) {
        self.pairs.push([self.users.of(user), self.items.of(item)]);
        self.ratings.extend(rating);
    }

    pub(crate) fn rows(&self) -> usize {
        self.pairs.len()
    }

    pub(crate) fn finish(self) -> RatingList {
        RatingList {
            users: self.users.in_order(),
            items: self.items.in_order(),
            pairs: self.pairs,
            ratings: self.ratings,
            ..RatingList::default()
        }
    }
}

/// The place of each ID among those so far.
#[derive(Default)]
struct Places(HashMap<String, u32>);

impl Places {
    fn of(&mut self, id: &str) -> u32 {
        if let Some(&place) = self.0.get(id) {
            return place;
        }
        let place = self.0.len() as u32;
        self.0.insert(id.to_owned(), place);
        place
    }

    fn in_order(self) -> Vec<String> {
        let mut ids = Vec::from_iter(self.0);
        ids.sort_unstable_by_key(|&(_, place)| place);
        ids.into_iter().map(|(id, _)| id).collect()
    }
}
