//! A table with an example a column, such as one of genes by cells. Its rows and columns are
//! exchanged, and it is then read as any other table is.

use std::collections::HashSet;

use super::body::{self, Table};
use super::delimiter::Delimiter;
use super::empty_rows::EmptyRows;
use super::filling::{self, Corner};
use super::header::are_distinct;
use super::layout::{Layout, Origin, no_rows};
use super::{casting, cell, index, inference};
use crate::error::{Parsed, problem};
use crate::options::Delimiting;
use crate::spreadsheet::unguarded;
use crate::{Dataset, Header, Hint, Message, ReadOptions};

/// So many whole numbers seldom all differ by chance.
const MANY_CODES: usize = 50;

/// The file's columns, each as a line.
struct Lines {
    delimiter: Delimiter,
    lines: Vec<String>,
    /// The cells of the file's first two columns, which show whether the first holds names.
    leading: [Vec<String>; 2],
}

pub(super) fn dataset(text: &str, options: &ReadOptions) -> Parsed<Dataset> {
    let file = locate(text, options)?;
    let mut lines = Lines::new(&file);
    file.names.iter().for_each(|ids| lines.push(ids));
    let counts = body::for_each_row(text, &file, |cells, _| {
        lines.push(cells);
        Ok(())
    })?;
    let corner = Corner {
        rows: usize::from(file.names.is_some()),
        columns: usize::from(lines.starts_with_names(file.names.is_some())),
    };
    if corner.columns == file.columns {
        return Err(no_rows());
    }

    let mut notices = file.notices.clone();
    notices.extend(
        counts
            .empty
            .notices(text, &file)
            .into_iter()
            .map(Message::from),
    );
    notices.push(notice(corner));
    let mut dataset =
        read(lines, corner, options).map_err(|problem| problem.at("once transposed"))?;
    dataset.notices.splice(..0, notices);
    if let Some(kept) = &mut dataset.text {
        kept.table = filling::transposed(text, file, corner);
    }
    Ok(dataset)
}

/// The table as it lies in the file. Its header, if it has one, holds the IDs.
fn locate(text: &str, options: &ReadOptions) -> Parsed<Layout> {
    let delimiter = match options.delimiting {
        Delimiting::Commas => None,
        Delimiting::Unknown => Delimiter::detect(text),
    };
    let detect = |header| {
        // The other options speak of the table once it is transposed.
        let options = ReadOptions {
            header,
            delimiting: options.delimiting,
            gaps: options.gaps,
            gap_value: options.gap_value.clone(),
            ..ReadOptions::default()
        };
        Layout::detect(text, delimiter.unwrap_or(Delimiter::COMMA), &options)
    };
    let has_words = |layout: &Layout| layout.names.iter().flatten().all(|id| !cell::is_value(id));
    // Rows differ in scale and in kind here, so a first row of words settles any doubt about those below.
    let mut layout = detect(options.header).or_else(|doubt| match options.header {
        Header::Detect => detect(Header::Present).ok().filter(has_words).ok_or(doubt),
        _ => Err(doubt),
    })?;
    if let Some([corner, ids @ ..]) = layout.names.as_deref() {
        let recur = !corner.is_empty() && !mostly_differ(ids) && !ids.is_empty();
        if options.takes(corner) || (recur && options.header == Header::Detect) {
            layout = detect(Header::Absent)?;
        }
    }
    layout.empty_rows = EmptyRows::Spacing;
    Ok(layout)
}

fn read(mut lines: Lines, corner: Corner, options: &ReadOptions) -> Parsed<Dataset> {
    let [first, _] = &lines.leading;
    let columns = first.len();
    let names = first.iter().map(|name| unguarded(name).to_owned());
    let mut names = (corner.columns == 1).then(|| Vec::from_iter(names));
    let mut notices = Vec::new();
    let roles = casting::roles(
        names.as_deref(),
        columns,
        corner.rows,
        options,
        &mut notices,
    )?;
    roles.value_columns()?;
    // The word in the corner says what the file's rows are, and so does not name the IDs.
    if let Some(names) = names
        .as_mut()
        .filter(|_| roles.id == Some(0) && options.id_column.is_none())
    {
        names[0].clear();
    }
    let layout = Layout {
        origin: Origin::Transposed,
        delimiter: lines.delimiter,
        start: 0,
        margin: 0,
        columns,
        names,
        empty_rows: EmptyRows::Gaps,
        notices,
    };
    let mut text = String::new();
    for line in lines.lines.drain(corner.columns..) {
        text.push_str(if line.is_empty() { "NA" } else { &line });
        text.push('\n');
    }
    inference::dataset_in(&text, Table { layout, roles }, options)
}

impl Lines {
    fn new(file: &Layout) -> Self {
        Self {
            // Semicolons tell that a comma marks decimals.
            delimiter: match file.delimiter {
                Delimiter::SEMICOLON => Delimiter::SEMICOLON,
                _ => Delimiter::COMMA,
            },
            lines: vec![String::new(); file.columns],
            leading: Default::default(),
        }
    }

    /// Adds a row of the file, a cell to each line.
    fn push(&mut self, cells: &[impl AsRef<str>]) {
        let delimiter = char::from(self.delimiter.byte());
        let separator = (!self.leading[0].is_empty()).then_some(delimiter);
        for (line, cell) in self.lines.iter_mut().zip(cells) {
            line.extend(separator);
            match cell.as_ref() {
                cell if cell.contains([delimiter, '"', '\r', '\n']) => {
                    line.push_str(&format!("\"{}\"", cell.replace('"', "\"\"")));
                }
                cell => line.push_str(cell),
            }
        }
        for (column, cell) in self.leading.iter_mut().zip(cells) {
            column.push(cell.as_ref().to_owned());
        }
    }

    /// Whether the file's first column names its rows.
    fn starts_with_names(&self, has_header: bool) -> bool {
        let [first, second] = (self.leading.each_ref())
            .map(|cells| cells.get(usize::from(has_header)..).unwrap_or_default());
        let corner = &self.leading[0][0];
        let is_unnamed = corner.is_empty() || index::is_made_up(corner);
        let words = first.iter().filter(|name| cell::is_text(name)).count();
        let are_words = 2 * words > first.len() && mostly_differ(first);
        are_words || (has_header && (is_unnamed || (are_codes(first) && !are_codes(second))))
    }
}

/// A few genes may share a name.
fn mostly_differ(cells: &[String]) -> bool {
    4 * HashSet::<&String>::from_iter(cells).len() > 3 * cells.len()
}

/// Whether they are whole numbers that all differ, and not by chance.
fn are_codes(cells: &[String]) -> bool {
    let numbers = Option::<Vec<u64>>::from_iter(cells.iter().map(|cell| cell.parse().ok()));
    let is_telling = |numbers: Vec<u64>| {
        numbers.len() >= MANY_CODES || (numbers.len() > 7 && numbers.is_sorted())
    };
    numbers.is_some_and(is_telling) && are_distinct(cells.iter().map(String::as_str))
}

fn notice(corner: Corner) -> Message {
    let first_row = ["data", "the IDs"][corner.rows];
    let first_column = ["an example", "the names of the rows"][corner.columns];
    let notice =
        problem!("took the first row as {first_row}, and the first column as {first_column}");
    match corner.rows {
        0 => notice.pass([Hint::HEADER], "if that row holds IDs"),
        _ => notice,
    }
}
