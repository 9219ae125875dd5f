//! Recognizing a list of ratings, which is not a table of examples.

use std::collections::{HashMap, HashSet};

use burn_rbm_data::{Listing, rating_columns};

use super::{Input, RatingRows, Selection, TableSettings};
use crate::error::{DataError, Error, Result};
use crate::observer::Silent;

/// A list has at least so many users and items, and a rating has at most so many values.
const FEWEST_IDS: usize = 10;
const MOST_GRADES: usize = 21;

/// Seconds since 1970 have been above this since 1973.
const EARLIEST_TIME: f32 = 1e8;

/// If chance would repeat so many pairs and none is repeated, the pairs are keys.
const TELLING_REPEATS: f64 = 10.0;

/// What shows that rows are a list, beside their pairs and ratings.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    None,
    /// A fourth column.
    Times,
    /// A header that says so.
    Names,
}

impl Input {
    /// Refuses rows of a user, an item, a rating and perhaps a time.
    pub(super) fn refuse_ratings(&self) -> Result<()> {
        let dataset = self.dataset();
        let matrix = dataset.matrix();
        let width = matrix.columns();
        // The test holds every row in memory.
        if !(3..=4).contains(&width) || matrix.block_rows().is_some() {
            return Ok(());
        }
        let values = matrix.to_vec();
        let rows = values.chunks_exact(width);
        let is_id = |value: &f32| *value >= 0.0 && value.fract() == 0.0;
        let is_date = |level: &String| level.starts_with(|mark: char| mark.is_ascii_digit());
        let has_dates =
            (dataset.levels(width - 1)).is_some_and(|levels| levels.iter().all(is_date));
        let fits = |row: &[f32]| {
            let has_time = has_dates || row[3..].iter().all(|&time| time >= EARLIEST_TIME);
            row[..2].iter().all(is_id) && has_time
        };
        let named = dataset.column_names().and_then(rating_columns);
        let sign = match named {
            Some(_) => Sign::Names,
            _ if dataset.levels(2).is_some() || !rows.clone().all(fits) => return Ok(()),
            _ if width == 4 => Sign::Times,
            _ => Sign::None,
        };
        let columns = named.unwrap_or([0, 1, 2]);
        let rows = rows.map(|row| columns.map(|column| row[column].to_bits()));
        refuse_list(self.name(), &Vec::from_iter(rows), sign)
    }
}

/// The `error` of reading some training data as a table, unless the cause is that it is a list.
pub(crate) fn unless_a_list(error: Error, selection: &Selection, table: &TableSettings) -> Error {
    use burn_rbm_data::Error::Content;

    // A pipe could not be read a second time.
    let data = &selection.data;
    let is_a_pipe = data.is_standard_input() || data.path().is_some_and(|path| !path.is_file());
    if is_a_pipe || !matches!(error.root(), Error::File(Content { .. })) {
        return error;
    }
    let Ok(rows) = RatingRows::read(selection, Listing::Ratings, table, None, &Silent) else {
        return error;
    };
    let list = &rows.list;
    let header = list
        .columns()
        .map(|[user, item]| [user, item, "rating"].map(str::to_owned));
    let sign = match header.and_then(|names| rating_columns(&names)) {
        Some(_) => Sign::Names,
        None => Sign::None,
    };
    let cells = (list.pairs().zip(list.ratings()))
        .map(|([user, item], rating)| [user as u32, item as u32, rating.to_bits()]);
    refuse_list(&rows.name, &Vec::from_iter(cells), sign)
        .err()
        .unwrap_or(error)
}

/// Each of the `rows` has a code for its user, its item and its rating.
fn refuse_list(name: &str, rows: &[[u32; 3]], sign: Sign) -> Result<()> {
    let [users, items, grades] = [0, 1, 2].map(|column| {
        let mut counts = HashMap::<u32, f64>::new();
        (rows.iter()).for_each(|row| *counts.entry(row[column]).or_default() += 1.0);
        Vec::from_iter(counts.into_values())
    });
    let pairs = HashSet::<_>::from_iter(rows.iter().map(|row| [row[0], row[1]]));
    let total = rows.len() as f64;
    let repeats = total - pairs.len() as f64;
    let same = |counts: &[f64]| counts.iter().map(|n| n * (n - 1.0)).sum::<f64>();
    let by_chance = same(&users) * same(&items) / (2.0 * total * total);
    let are_keys = sign == Sign::Times || by_chance >= TELLING_REPEATS * (1.0 + repeats);
    let recur = same(&users) + same(&items) >= total;
    // A value at every point of a grid is a picture or a field.
    let is_grid = pairs.len() == users.len() * items.len();
    let has_sizes = users.len().min(items.len()) >= FEWEST_IDS && grades.len() <= MOST_GRADES;
    if sign == Sign::Names || are_keys && recur && !is_grid && has_sizes {
        return Err(DataError::Ratings {
            data: name.to_owned(),
            users: users.len(),
            items: items.len(),
        }
        .into());
    }
    Ok(())
}
