//! Which columns of a table are categorical because they hold words.

use super::amounts;
use super::body::{self, Table};
use super::cell::{self, Cell};
use crate::error::{Parsed, Problem, counted, problem, quoted};
use crate::formats::coding::Coding;
use crate::roles::column_place;
use crate::{Categorical, Dataset, Header, Hint, ReadOptions};

/// Words are looked for only once reading without them has failed, so a table of numbers pays
/// nothing for inference, and one with a fault keeps its error.
pub(super) fn dataset(text: &str, options: &ReadOptions) -> Parsed<Dataset> {
    match body::dataset(text, options) {
        Err(fault) if options.infers_categories() => with_words(text, options)?.ok_or(fault),
        outcome => outcome,
    }
}

/// The same for a `table` whose layout is known.
pub(super) fn dataset_in(text: &str, table: Table, options: &ReadOptions) -> Parsed<Dataset> {
    let coding = Coding::plan(options, &table.roles, table.layout.names.as_deref())?;
    match body::read(text, table.clone(), coding, options) {
        Err(fault) if options.infers_categories() => {
            read_words(text, table, None, options)?.ok_or(fault)
        }
        outcome => outcome,
    }
}

/// `None` if no column holds words, other than those that were named.
fn with_words(text: &str, options: &ReadOptions) -> Parsed<Option<Dataset>> {
    // The delimiter and the header are found by other rules among words.
    let among_words = match options.has_categories() {
        true => options.clone(),
        false => options.clone().with_categorical(Categorical::All),
    };
    let (table, doubt) = match body::locate(text, &among_words) {
        Ok(table) => (table, None),
        // The rows below a doubtful header still show whether the doubt is the fault to report.
        Err(doubt) => {
            let below = body::locate(text, &among_words.with_header(Header::Present));
            match below.or_else(|_| body::locate(text, options)) {
                Ok(table) => (table, Some(doubt)),
                Err(_) => return Ok(None),
            }
        }
    };
    read_words(text, table, doubt, options)
}

/// A `doubt` about the header counts only if there are words.
fn read_words(
    text: &str,
    table: Table,
    doubt: Option<Problem>,
    options: &ReadOptions,
) -> Parsed<Option<Dataset>> {
    let (tallies, fault) = tally(text, &table, options);
    let holds_words = |&column: &usize| tallies[column].holds_words();
    let mut columns: Vec<usize> = table.roles.values().filter(holds_words).collect();
    if columns.is_empty() {
        return Ok(None);
    }
    doubt.map_or(fault, Err)?;

    let (roles, names) = (table.roles.clone(), table.layout.names.clone());
    let mut coding = Coding::plan(options, &roles, names.as_deref())?;
    columns.retain(|&column| !coding.is_categorical(column));
    for &column in &columns {
        coding.add(column)?;
    }
    let dataset = body::read(text, table, coding, options)?;
    check_levels(&dataset, &columns, names.as_deref())?;
    Ok(Some(dataset))
}

/// Refuses any of these `columns` of the file, which hold words, whose words are no categories.
pub(crate) fn check_levels(
    dataset: &Dataset,
    columns: &[usize],
    names: Option<&[String]>,
) -> Parsed<()> {
    for &column in columns {
        let name = names.map(|names| &names[column]);
        let levels = dataset.levels(dataset.roles.values_before(column));
        check_recurrence(levels.unwrap_or_default(), dataset.matrix().rows())
            .map_err(|problem| problem.at(column_place(column, name)))?;
    }
    Ok(())
}

/// Whether so many different words in so many rows are rather names or free text.
pub(crate) fn hardly_recur(words: usize, rows: usize) -> bool {
    /// A short table may well have this many true levels, with few rows for each.
    const FEW: usize = 10;
    words == rows || (words > FEW && 2 * words > rows)
}

/// How many cells of each kind a column has.
#[derive(Clone, Default)]
struct Tally {
    numbers: usize,
    booleans: usize,
    words: usize,
}

impl Tally {
    /// Among yes and no, a rare word is a typo, and a common one is a third answer.
    fn holds_words(&self) -> bool {
        let is_common = self.words >= 2 && 20 * self.words >= self.words + self.booleans;
        self.numbers == 0 && self.words > 0 && (self.booleans == 0 || is_common)
    }
}

/// A tally for each column, as far as the first row that does not fit the table.
fn tally(text: &str, table: &Table, options: &ReadOptions) -> (Vec<Tally>, Parsed<()>) {
    let mut tallies = vec![Tally::default(); table.layout.columns];
    let outcome = body::for_each_row(text, &table.layout, |cells, _| {
        for (tally, cell) in tallies.iter_mut().zip(cells) {
            match Cell::parse(cell) {
                parsed if parsed.is(options.gap_value.as_ref(), cell) => {}
                _ if cell::is_two_faced(cell) => {}
                Cell::Number(..) => tally.numbers += 1,
                Cell::Boolean(_) => tally.booleans += 1,
                Cell::Text if amounts::dress(cell).is_some() => tally.numbers += 1,
                Cell::Text => tally.words += 1,
                Cell::Missing => {}
            }
        }
        Ok(())
    });
    (tallies, outcome.map(drop))
}

fn check_recurrence(levels: &[String], rows: usize) -> Parsed<()> {
    /// Each level is a unit, so a column with more would outweigh all the others.
    const MANY: usize = 1000;
    let count = levels.len();
    match levels.first() {
        Some(example) if hardly_recur(count, rows) => Err(problem!(
            "its cells, such as {}, are not numbers and hardly recur ({} in {})",
            quoted(example),
            counted(count, "value"),
            counted(rows, "row")
        )
        .pass([Hint::IdColumn], "if they identify the rows")
        .pass([Hint::Categorical], "if they are categories")
        .pass([Hint::IGNORED_COLUMNS], "")),
        Some(example) if count > MANY => Err(problem!(
            "its cells, such as {}, have {count} different values, and each would be a unit",
            quoted(example)
        )
        .pass(
            [Hint::IdColumn, Hint::IGNORED_COLUMNS],
            "if they are codes or free text",
        )
        .pass([Hint::Categorical], "if they are categories")),
        _ => Ok(()),
    }
}
