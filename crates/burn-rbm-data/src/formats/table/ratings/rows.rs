//! Reading the rows of a list.

use super::super::cell::{self, Cell};
use super::super::delimiter::Delimiter;
use super::super::rows::{Row, Rows};
use super::layout::Layout;
use crate::error::{Parsed, counted, problem, quoted};
use crate::formats::ratings::ROUNDED;
use crate::options::Delimiting;
use crate::rating_list::ListBuilder;
use crate::spelling::is_missing;
use crate::spreadsheet::unguarded;
use crate::{Hint, Listing, RatingList, ReadOptions, limits};

/// Seconds since 1970 are above this, and so are dates such as 19980101.
const EARLIEST_TIME: f32 = 1e7;

pub(in crate::formats) fn rating_list(
    text: &str,
    delimiting: Delimiting,
    listing: Listing,
    options: &ReadOptions,
) -> Parsed<RatingList> {
    let delimiter = match delimiting {
        Delimiting::Commas => None,
        _ => Delimiter::detect_among_words(text, options),
    };
    let delimiter = delimiter.unwrap_or(Delimiter::COMMA);
    let sample = Rows::new(text, 0, delimiter).sample();
    sample.iter().try_for_each(|row| row.check_quotes(text))?;
    let layout = Layout::find(text, &sample, listing, options)?;

    let mut builder = ListBuilder::default();
    let mut unrated = 0;
    let mut rows = Rows::new(text, layout.start, delimiter);
    while let Some(row) = rows.next() {
        if row.width() == 0 {
            continue;
        }
        row.check_quotes(text)?;
        let record = record(&row, &layout, options).map_err(|problem| {
            problem.at(format_args!(
                "line {} ({})",
                row.line(text),
                row.shown(text)
            ))
        })?;
        match (record.rating, listing) {
            (None, Listing::Ratings) => unrated += 1,
            _ => builder.push(record.user, record.item, record.rating),
        }
        limits::check_text_rows(builder.rows())?;
    }
    match (builder.rows(), unrated) {
        (0, 0) => return Err(problem!("it has no rows below its header")),
        (0, _) => return Err(problem!("none of its rows has a rating")),
        _ => {}
    }

    let mut list = builder.finish();
    let name = |names: Vec<String>| [0, 1].map(|role| names[layout.columns[role]].clone());
    list.columns = layout.names.map(name);
    list.notices = layout.notices;
    if unrated > 0 {
        let rows = counted(unrated, "row");
        list.notices
            .push(problem!("left out {rows} without a rating"));
    }
    let mut ids = list.users().iter().chain(list.items());
    if let Some(id) = ids.find(|id| is_missing(id)).map(|id| quoted(id)) {
        list.notices.push(problem!(
            "read {id} as an ID like any other; remove its rows if it marks a missing one"
        ));
    }
    Ok(list)
}

struct Record<'a> {
    user: &'a str,
    item: &'a str,
    rating: Option<f32>,
}

fn record<'a>(row: &'a Row<&str>, layout: &Layout, options: &ReadOptions) -> Parsed<Record<'a>> {
    if row.width() > layout.width {
        return Err(problem!(
            "it has {} cells, and the list has {} columns; put quotes around a cell that holds the delimiter",
            row.width(),
            layout.width
        ));
    }
    let id = |role: &str, column: usize| match row.get(column) {
        "" => Err(problem!(
            "the {role} is missing; fill it in or remove the row"
        )),
        ROUNDED => Err(problem!(
            "the {role}'s ID is too long to be read exactly from an array; save the list as CSV"
        )),
        text => Ok(unguarded(text)),
    };
    let rating = layout
        .columns
        .get(2)
        .map(|&column| rating(row.get(column), options));
    Ok(Record {
        user: id("user", layout.columns[0])?,
        item: id("item", layout.columns[1])?,
        rating: rating.transpose()?.flatten(),
    })
}

fn rating(text: &str, options: &ReadOptions) -> Parsed<Option<f32>> {
    let too_large = |shown: &str| {
        problem!("{shown} is too large for a rating")
            .pass([Hint::IGNORED_COLUMNS], "if its column holds times or IDs")
    };
    match Cell::parse(text) {
        Cell::Missing => Ok(None),
        cell if cell.is(options.gap_value.as_ref(), text) => Ok(None),
        Cell::Text if cell::is_gap_among_numbers(text) => Ok(None),
        Cell::Text if text == ROUNDED => Err(too_large("its number")),
        Cell::Text => Err(problem!(
            "the rating {} is not a number; correct it, or put the columns in the order user, item, rating",
            quoted(text)
        )),
        Cell::Number(value, _) if value.abs() >= EARLIEST_TIME => Err(too_large(&quoted(text))),
        cell => Ok(cell.value()),
    }
}
