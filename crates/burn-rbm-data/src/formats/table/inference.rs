//! Which columns of a table are categorical because they hold words.

use super::amounts;
use super::body::{self, Table};
use super::cell::{self, Cell};
use crate::error::{Parsed, counted, problem, quoted};
use crate::formats::coding::Coding;
use crate::{Categorical, Dataset, Header, Hint, ReadOptions};

/// Words are looked for only once reading without them has failed, so a table of numbers pays
/// nothing for inference, and one with a fault keeps its error.
pub(crate) fn dataset(text: &str, options: &ReadOptions) -> Parsed<Dataset> {
    match body::dataset(text, options) {
        Err(fault) if options.infers_categories() => with_words(text, options)?.ok_or(fault),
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
    for column in columns {
        let levels = dataset.levels(roles.values_before(column));
        let name = (names.as_ref()).map(|names| format!(" ({})", quoted(&names[column])));
        check_recurrence(levels.unwrap_or_default(), dataset.matrix().rows()).map_err(
            |problem| problem.at(format!("column {}{}", column + 1, name.unwrap_or_default())),
        )?;
    }
    Ok(Some(dataset))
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
    /// A short table may well have this many true levels, with few rows for each.
    const FEW: usize = 10;
    /// Each level is a unit, so a column with more would outweigh all the others.
    const MANY: usize = 1000;
    let count = levels.len();
    match levels.first() {
        Some(example) if count == rows || (count > FEW && 2 * count > rows) => Err(problem!(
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
