//! Any file as the text of a list of ratings.

use super::registry::{format_of, unpacked};
use super::{Input, excel, parquet, table, text, unsupported};
use crate::error::{Parsed, problem};
use crate::options::Delimiting;
use crate::spreadsheet::push_line;
use crate::{Categorical, Dataset, Listing, RatingList, ReadOptions, csv_field};

/// An array of more columns has no list in it, and may be vast.
const MOST_ARRAY_COLUMNS: usize = 64;

/// Whole numbers from here up are not all different as `f32`.
const INEXACT: f32 = (1 << f32::MANTISSA_DIGITS) as f32;

/// What an array's cell says in place of a number that may have been rounded.
pub(super) const ROUNDED: &str = "\u{1}rounded";

pub(crate) fn rating_list(input: Input, listing: Listing) -> Parsed<RatingList> {
    let (text, delimiting) = unpacked(input, as_text)?;
    table::rating_list(&text, delimiting, listing, input.options)
}

fn as_text(input: Input) -> Parsed<(String, Delimiting)> {
    if text::is_text(input) && has_double_colons(input) {
        return Ok((
            text::decode(input)?.replace("::", "\t"),
            Delimiting::Unknown,
        ));
    }
    let format = format_of(input)?;
    if format.name == table::FORMAT.name {
        return Ok((text::decode(input)?.into_owned(), Delimiting::Unknown));
    }
    if format.name == excel::FORMAT.name {
        return Ok((excel::sheet_text(input)?, Delimiting::Commas));
    }
    if format.name == parquet::FORMAT.name {
        return Ok((parquet::text(input)?, Delimiting::Commas));
    }
    let options = &ReadOptions::default()
        .with_gaps()
        .with_categorical(Categorical::Inferred(Vec::new()));
    let dataset = (format.dataset)(Input { options, ..input })?;
    Ok((written_out(&dataset)?, Delimiting::Commas))
}

/// Whether most of the first lines have `::`. An ID may hold it too, but not beside its delimiter.
fn has_double_colons(input: Input) -> bool {
    let start = text::start(input);
    let lines = text::lines(&start).map(|(line, _)| line.trim());
    let lines = Vec::from_iter(lines.filter(|line| !line.is_empty()));
    let count = |is_so: fn(&str) -> bool| lines.iter().filter(|line| is_so(line)).count();
    let separated = count(|line| line.contains("::") && !line.contains(['\t', ',', ';']));
    2 * separated > lines.len() || unsupported::has_double_colons(&lines)
}

pub(super) fn written_out(dataset: &Dataset) -> Parsed<String> {
    let matrix = dataset.matrix();
    let columns = matrix.columns();
    if columns > MOST_ARRAY_COLUMNS {
        return Err(problem!(
            "it has {columns} columns, but a list has a user, an item and a rating in each row"
        ));
    }
    let mut text = String::new();
    if let Some(names) = dataset.column_names() {
        push_line(&mut text, names);
    }
    let mut values = vec![0.0; columns];
    let mut gaps = vec![0.0; columns];
    for row in 0..matrix.rows() {
        matrix.copy_row(row, &mut values);
        if let Some(all) = dataset.gaps() {
            all.copy_row(row, &mut gaps);
        }
        let cell = |(column, &value): (usize, &f32)| match dataset.levels(column) {
            _ if gaps[column] != 0.0 => String::new(),
            Some(levels) => csv_field(&levels[value as usize]).into_owned(),
            None if value.abs() >= INEXACT => ROUNDED.to_owned(),
            None => value.to_string(),
        };
        text += &Vec::from_iter(values.iter().enumerate().map(cell)).join(",");
        text.push('\n');
    }
    Ok(text)
}
