//! The rows of a table, read into a matrix, labels and IDs.

use super::delimiter::Delimiter;
use super::empty_rows::EmptyTally;
use super::fields::{self, add_label};
use super::layout::{Layout, no_rows};
use super::marks::Marks;
use super::rows::{Row, Rows};
use super::spellings::Spellings;
use super::{amounts, cell, filling, index, label_list};
use crate::error::{Parsed, Problem, counted, listed, problem, quoted};
use crate::formats::coding::Coding;
use crate::matrix::MatrixBuilder;
use crate::options::Delimiting;
use crate::roles::Roles;
use crate::spelling::is_missing;
use crate::weights::WeightList;
use crate::{
    Dataset, Header, Hint, Ids, Labels, Message, Orientation, ReadOptions, columns, limits,
};

/// A table whose layout is settled, and whose rows are yet to be read.
pub(super) struct Table {
    pub(super) layout: Layout,
    pub(super) roles: Roles,
}

pub(super) fn dataset(text: &str, options: &ReadOptions) -> Parsed<Dataset> {
    let table = locate(text, options)?;
    let coding = Coding::plan(options, &table.roles, table.layout.names.as_deref())?;
    read(text, table, coding, options)
}

pub(super) fn locate(text: &str, options: &ReadOptions) -> Parsed<Table> {
    if options.orientation == Orientation::ColumnPerExample {
        let fault = " is for arrays, and this is a table; save it with an example a row, or as NPY";
        return Err(Message::from(Hint::ColumnPerExample).then(fault));
    }
    let delimiter = match options.delimiting {
        Delimiting::Commas => None,
        Delimiting::Unknown if options.has_categories() => {
            Delimiter::detect_among_words(text, options)
        }
        Delimiting::Unknown => Delimiter::detect(text),
    };
    let delimiter = delimiter.unwrap_or(Delimiter::COMMA);
    let mut layout = Layout::detect(text, delimiter, options)?;
    let roles = roles(&mut layout, options)?;
    roles.value_columns()?;
    Ok(Table { layout, roles })
}

pub(super) fn read(
    text: &str,
    table: Table,
    mut coding: Coding,
    options: &ReadOptions,
) -> Parsed<Dataset> {
    let Table { mut layout, roles } = table;
    let columns = roles.value_columns()?;
    let (mut builder, mut marks) = (MatrixBuilder::new(columns), Marks::default());
    let (mut labels, mut ids) = (Labels::default(), Vec::new());
    let mut spellings = Spellings::default();
    let mut weights = WeightList::default();
    let mut row = 0;
    let may_lack_labels = options.label_column.is_none() && !options.unlabelled_rows;
    let counts = for_each_row(text, &layout, |cells, place| {
        for (column, &text) in cells.iter().enumerate() {
            let located = |problem: Problem| problem.at(place(column));
            if Some(column) == roles.label
                || (options.known_columns.is_empty() && coding.is_categorical(column))
            {
                spellings.note(column, text);
            }
            if Some(column) == roles.label {
                if !(may_lack_labels && is_missing(text)) {
                    add_label(&mut labels, text, options).map_err(located)?;
                }
            } else if Some(column) == roles.id {
                ids.push(fields::id(text));
            } else if Some(column) == roles.weight {
                let weight = match cells.iter().all(|cell| cell.is_empty()) {
                    true => Ok(0.0),
                    false => fields::weight(text, column, &mut marks, place),
                };
                weights.push(weight, || place(column));
            } else if roles.is_value(column) {
                let value = fields::value(text, [row, column], &mut coding, &mut marks, place);
                let is_units = || {
                    row == 0
                        && cell::is_text(text)
                        && !cells.iter().any(|text| cell::is_value(text))
                };
                builder.push(value.map_err(|problem| match is_units() {
                    true => {
                        located(problem.then("; if the row holds units or more names, remove it"))
                    }
                    false => located(problem),
                })?);
            }
        }
        row += 1;
        Ok(())
    })?;

    let empty_notices = counts.empty.notices(text, &layout);
    let mut dataset = Dataset::from(builder.finish());
    dataset.text = (options.keeps_text).then(|| filling::kept(text, &layout, &roles));
    let name_of = |column: usize| layout.names.as_ref().map(|names| names[column].clone());
    match roles.label.map(name_of) {
        Some(name) if labels.len() == counts.rows => {
            dataset.labels = Some(labels);
            dataset.label_column = name.filter(|name| !name.is_empty());
        }
        Some(name) => layout.notices.push(
            format!(
                "left out the column {}, which has no label in {}",
                quoted(&name.unwrap_or_default()),
                counted(counts.rows - labels.len(), "row")
            )
            .into(),
        ),
        None => {}
    }
    dataset.ids = roles
        .id
        .map(|column| Ids::new(name_of(column).unwrap_or_default(), ids));
    if let Some(column) = roles.weight {
        dataset.set_weights(weights, name_of(column), options)?;
    }
    dataset.column_names = roles.values().map(name_of).collect();
    dataset.roles = roles;
    dataset.notices = layout.notices;
    dataset
        .notices
        .extend(spellings.into_notice().map(Message::from));
    coding.finish(&mut dataset);
    dataset
        .notices
        .extend(marks.judge(layout.delimiter)?.map(Message::from));
    dataset
        .notices
        .extend(empty_notices.into_iter().map(Message::from));
    dataset.empty_rows = counts.empty.examples;
    Ok(dataset)
}

pub(crate) fn labels(text: &str, options: &ReadOptions) -> Parsed<Labels> {
    let text = &*label_list::with_gaps_marked(text, options)?;
    // In a list of labels, spaces are part of "class 1".
    let splits_words = |delimiter| {
        let sample = Rows::new(text, 0, delimiter).sample();
        delimiter == Delimiter::SPACES
            && sample
                .last()
                .is_some_and(|row| row.filled().any(cell::is_text))
    };
    let has_two_cells = |&delimiter: &Delimiter| {
        let mut rows = Rows::new(text, 0, delimiter);
        rows.next().is_some_and(|row| row.cells.len() > 1)
    };
    let delimiter = match options.delimiting {
        Delimiting::Commas => Some(Delimiter::COMMA).filter(has_two_cells),
        Delimiting::Unknown => Delimiter::detect(text)
            .filter(|&delimiter| options.label_column.is_some() || !splits_words(delimiter)),
    };
    let (layout, column) = match delimiter {
        Some(delimiter) => {
            let find = |options: &ReadOptions| {
                let mut layout = Layout::detect(text, delimiter, options)?;
                let column = roles(&mut layout, options)?.label_or_only_column(options.listing)?;
                Parsed::Ok((layout, column))
            };
            // Too many columns are a fault whatever the first row is, so that is the one to report.
            let with_header = options.clone().with_header(Header::Present);
            find(options).or_else(|doubt| find(&with_header).and(Err(doubt)))?
        }
        None => (label_list::layout(text, options)?, 0),
    };
    let mut labels = Labels::default();
    for_each_row(text, &layout, |cells, place| {
        add_label(&mut labels, cells[column], options).map_err(|problem| problem.at(place(column)))
    })?;
    Ok(labels)
}

fn roles(layout: &mut Layout, options: &ReadOptions) -> Parsed<Roles> {
    let mut roles = Roles::find(options, layout.names.as_deref(), layout.columns)?;
    if let Some(names) = &layout.names {
        layout
            .notices
            .extend(index::set_aside(names, &mut roles, options));
    }
    if let (Some(names), Some(known)) = (&layout.names, options.known_names()) {
        let values = Vec::from_iter(roles.values());
        let own = Vec::from_iter(values.iter().map(|&column| names[column].clone()));
        let extra = Vec::from_iter(
            columns::unwanted(&own, &known)
                .into_iter()
                .map(|index| values[index]),
        );
        if !extra.is_empty() {
            let notice = Message::from(format!(
                "left out {} that the model does not know: {}",
                counted(extra.len(), "column"),
                listed(extra.iter().map(|&column| quoted(&names[column])))
            ));
            let mut notice = notice.pass([Hint::IGNORED_COLUMNS], "if that is meant");
            if options.id_column.is_none() {
                notice = notice.pass([Hint::IdColumn], "if one names the rows");
            }
            layout.notices.push(notice);
        }
        roles.ignore(extra);
    }
    Ok(roles)
}

#[derive(Default)]
pub(super) struct Counts {
    rows: usize,
    empty: EmptyTally,
}

/// Calls `visit` with each row's cells, and a way to describe where a column of that row is.
pub(super) fn for_each_row(
    text: &str,
    layout: &Layout,
    mut visit: impl FnMut(&[&str], &dyn Fn(usize) -> String) -> Parsed<()>,
) -> Parsed<Counts> {
    let mut rows = layout.rows(text);
    let mut counts = Counts::default();
    while let Some(row) = rows.next() {
        row.check_quotes(text)?;
        let kind = layout.kind_of(&row, text);
        counts.empty.note(kind, row.offset, counts.rows);
        if !kind.is_example() {
            continue;
        }
        counts.rows += 1;
        limits::check_text_rows(counts.rows)?;
        let row_place = || format!("row {} (line {})", counts.rows, row.line(text));
        let cells = cells_within(&row, layout).map_err(|problem| problem.at(row_place()))?;
        visit(cells, &|column| {
            let name = layout
                .names
                .as_ref()
                .map(|names| format!(" ({})", quoted(&names[column])));
            format!(
                "{}, column {}{}",
                row_place(),
                column + 1,
                name.unwrap_or_default()
            )
        })?;
    }
    if counts.rows == 0 {
        return Err(no_rows());
    }
    Ok(counts)
}

fn cells_within<'a>(row: &'a Row<&str>, layout: &Layout) -> Parsed<&'a [&'a str]> {
    let (start, end) = (layout.margin, layout.margin + layout.columns);
    let found = match row.cells.get(start..end) {
        Some(_) if row.cells[..start].iter().any(|cell| !cell.is_empty()) => {
            return Err(problem!(
                "it fills a first column that the rows above leave empty; fill it in or remove it"
            ));
        }
        Some(cells) if row.width() <= end => return Ok(cells),
        _ => row.width().saturating_sub(start),
    };
    let advice = match found > layout.columns && layout.delimiter == Delimiter::COMMA {
        true => amounts::split_advice(&row.cells),
        false => String::new(),
    };
    let first = quoted(row.filled().next().unwrap_or_default());
    Err(problem!(
        "it has {} (starting with {first}), but the table has {}; correct or remove the row{advice}",
        counted(found, "cell"),
        counted(layout.columns, "column")
    ))
}
