//! Where a list's rows begin, and which of its columns are the user, the item and the rating.

use super::super::cell::{self, Cell};
use super::super::extent::commonest;
use super::super::rows::Row;
use super::names;
use crate::columns::folded;
use crate::error::{Parsed, counted, listed, problem, quoted};
use crate::roles::position;
use crate::{Header, Hint, Listing, Message, ReadOptions};

const ROLES: [&str; 3] = ["user", "item", "rating"];

pub(super) struct Layout {
    /// Where the first row of data starts in the text.
    pub(super) start: usize,
    pub(super) width: usize,
    /// The columns of the user, of the item and, if one is wanted, of the rating.
    pub(super) columns: Vec<usize>,
    pub(super) names: Option<Vec<String>>,
    pub(super) notices: Vec<Message>,
}

impl Layout {
    /// From a `sample` of the first rows of the `text`.
    pub(super) fn find(
        text: &str,
        sample: &[Row],
        listing: Listing,
        options: &ReadOptions,
    ) -> Parsed<Self> {
        let lengths = Vec::from_iter(sample.iter().rev().map(|row| row.cells.len()));
        let usual = commonest(&lengths).map_or(0, |(length, _)| length);
        let titles = titles(sample, usual, options);
        let [first, below @ ..] = &sample[titles..] else {
            return Err(problem!("it has no row with a user and an item"));
        };
        let mut notices = Vec::new();
        if titles > 0 {
            let title = sample[0].shown(text);
            notices.push(problem!(
                "skipped {} above the list: {title}",
                counted(titles, "line")
            ));
        }
        let has_header = match options.header {
            Header::Present => true,
            Header::Absent => false,
            _ => is_named(first, options) || stands_over_numbers(first, below),
        };
        let names = has_header.then(|| names_over(first, below, usual));
        if !has_header && options.header != Header::Absent && counts_from_zero(first) {
            let notice = problem!(
                "read line {} ({}) as data",
                first.line(text),
                first.shown(text)
            );
            notices.push(notice.pass([Hint::HEADER], "if it numbers the columns"));
        }
        let mut layout = Self {
            start: if has_header { first.end } else { first.offset },
            width: names.as_ref().map_or(usual, Vec::len),
            columns: Vec::new(),
            names,
            notices,
        };
        let free = layout.free_columns(&sample[titles..], options)?;
        layout.choose(free, listing, options)?;
        Ok(layout)
    }

    /// Those that are not ignored, empty or times.
    fn free_columns(&self, rows: &[Row], options: &ReadOptions) -> Parsed<Vec<usize>> {
        let names = self.names.as_deref();
        let ignored =
            (options.ignored_columns.iter()).map(|name| position(name, names, self.width));
        let ignored = ignored.collect::<Parsed<Vec<_>>>();
        let ignored = ignored.map_err(|problem| problem.about(Hint::IGNORED_COLUMNS))?;
        let is_filled = |&column: &usize| rows.iter().any(|row| !row.get(column).is_empty());
        // An empty column between others is one of missing values, and no margin.
        let margin = (0..self.width).find(is_filled).unwrap_or_default();
        let end = (0..self.width).rfind(is_filled).map_or(0, |last| last + 1);
        let end = end.max(self.width.min(margin + ROLES.len()));
        let is_time = |column: usize| names.is_some_and(|names| names::is_time(&names[column]));
        let is_free = |column: &usize| !ignored.contains(column) && !is_time(*column);
        Ok((margin..end).filter(is_free).collect())
    }

    /// Columns go by their names, and those that are left by their order.
    fn choose(
        &mut self,
        mut free: Vec<usize>,
        listing: Listing,
        options: &ReadOptions,
    ) -> Parsed<()> {
        let wanted = match listing {
            Listing::Ratings => 3,
            Listing::Pairs => 2,
        };
        let names = self.names.as_deref();
        let named = [0, 1, 2].map(|role| {
            let column = named_column(role, names?, &free, options)?;
            free.retain(|&other| other != column);
            Some(column)
        });
        let open = named[..wanted]
            .iter()
            .filter(|column| column.is_none())
            .count();
        if let (Some(names), Some(&first)) = (names, free.first())
            && (names[first].is_empty() || free.len() > open && names::is_index(&names[first]))
        {
            free.remove(0);
        }
        // One column to spare is taken for a time.
        let most = named.iter().filter(|column| column.is_none()).count() + 1;
        if open > 0 && !(open..=most).contains(&free.len()) {
            return Err(self.unclear(wanted, free.len() > most));
        }
        let mut free = free.into_iter();
        let columns = named[..wanted]
            .iter()
            .filter_map(|column| column.or_else(|| free.next()));
        self.columns = columns.collect();
        if let Some(names) = names.filter(|_| open > 0) {
            let parts = (self.columns.iter().zip(ROLES))
                .map(|(&column, role)| format!("{} as the {role}", quoted(&names[column])));
            self.notices.push(problem!(
                "read {}; to choose otherwise, name the columns user, item and rating",
                listed(parts)
            ));
        }
        Ok(())
    }

    fn unclear(&self, wanted: usize, has_too_many: bool) -> Message {
        let found = match &self.names {
            Some(names) => format!(
                "its columns are {}",
                listed(names.iter().map(|name| quoted(name)))
            ),
            None => format!("it has {}", counted(self.width, "column")),
        };
        let roles = match wanted {
            2 => "a user and an item",
            _ => "a user, an item and a rating",
        };
        let problem = problem!("{found}, but a list has {roles} in each row");
        match has_too_many {
            true => problem
                .advise("name those columns user, item and rating in a header")
                .remedy("leave out the others with", [Hint::IGNORED_COLUMNS], ""),
            false => problem,
        }
    }
}

/// How many of the first rows are not yet the list.
fn titles(sample: &[Row], usual: usize, options: &ReadOptions) -> usize {
    let is_title =
        |row: &&Row| row.filled().nth(1).is_none() && (row.cells.len() < usual || !row.has_value());
    let titles = sample.iter().take_while(is_title).count();
    // A title that holds the delimiter shows only by the header below it.
    let is_record = |row: &Row| row.width() >= usual && row.has_value();
    let mut before_records = sample.iter().take_while(|row| !is_record(row));
    let header = before_records.position(|row| is_named(row, options));
    header
        .filter(|_| options.header != Header::Absent)
        .unwrap_or(titles)
}

/// Whether a row has names for the user and the item.
fn is_named(row: &Row, options: &ReadOptions) -> bool {
    let columns = Vec::from_iter(0..row.cells.len());
    (0..2).all(|role| named_column(role, &row.cells, &columns, options).is_some())
}

fn named_column(
    role: usize,
    names: &[String],
    columns: &[usize],
    options: &ReadOptions,
) -> Option<usize> {
    let known = options
        .known_columns
        .get(role)
        .and_then(|column| column.name.as_deref());
    // A number that named a column in training may well be an ID here.
    let known = known.filter(|name| cell::is_text(name)).map(folded);
    let is_known = |&column: &usize| Some(folded(&names[column])) == known;
    (columns.iter().copied().find(is_known)).or_else(|| names::find(role, names, columns))
}

/// Whether a row has only words, and one of them heads a column of numbers. pandas's numbered
/// columns count too, if they follow the empty corner of its index.
fn stands_over_numbers(row: &Row, below: &[Row]) -> bool {
    let is_number = |text: &str| matches!(Cell::parse(text), Cell::Number(..));
    let heads_numbers = |column: usize| {
        let cells = Vec::from_iter(below.iter().map(|row| Cell::parse(row.get(column))));
        let words = cells.iter().filter(|cell| **cell == Cell::Text).count();
        let numbers = cells.iter().filter(|cell| cell.value().is_some()).count();
        cell::is_text(row.get(column)) && numbers > 3 * words
    };
    let has_corner =
        below.first().is_some_and(|next| !next.get(0).is_empty()) && row.get(0).is_empty();
    !row.filled().any(is_number) && (0..row.cells.len()).any(heads_numbers)
        || has_corner && counts_from_zero(row)
}

fn counts_from_zero(row: &Row) -> bool {
    (row.filled().zip(0..)).all(|(cell, number)| cell.parse() == Ok(number))
}

/// R's header has no name for the column that numbers the rows.
fn names_over(header: &Row, below: &[Row], usual: usize) -> Vec<String> {
    let lacks_one = |row: &Row| row.width() == header.cells.len() + 1;
    let firsts = std::collections::HashSet::<_>::from_iter(below.iter().map(|row| row.get(0)));
    let has_row_names = usual == header.cells.len() + 1
        && below.iter().any(lacks_one)
        && firsts.len() == below.len();
    let corner = has_row_names.then(String::new);
    corner
        .into_iter()
        .chain(header.cells.iter().cloned())
        .collect()
}
