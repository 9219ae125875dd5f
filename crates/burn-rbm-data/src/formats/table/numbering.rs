//! Whether a row of numbers labels the columns, as years, wavelengths and pandas' integers do.

use std::collections::HashSet;

use super::cell::{self, Cell};
use super::header::{Verdict, are_distinct};
use super::rows::Row;

/// The most rows that a header has.
pub(super) const MOST_HEADER_ROWS: usize = 4;

/// Fewer rows than this say nothing of what their columns usually hold.
const FEWEST_ROWS: usize = 3;

pub(super) fn is_whole(text: &str) -> bool {
    text.parse::<i64>().is_ok()
}

/// Whether these cells count their rows. The count may start again, as in tables that were joined.
pub(super) fn counts<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let Ok(numbers) = Result::<Vec<i64>, _>::from_iter(cells.map(str::parse)) else {
        return false;
    };
    let is_step = |pair: &[i64]| pair[0].checked_add(1) == Some(pair[1]);
    let starts_again = |pair: &[i64]| pair[1] == 0 && numbers[0] == 0 && pair[0] >= 2;
    numbers.len() >= 3 && (numbers.windows(2)).all(|pair| is_step(pair) || starts_again(pair))
}

/// Judges a row that starts with an empty cell: the corner above an index, or a gap. `None` if
/// nothing speaks for an index.
pub(super) fn judge_corner(first: &Row, rest: &[Row]) -> Option<Verdict> {
    let corner = first
        .cells
        .iter()
        .take_while(|cell| cell.is_empty())
        .count();
    let labels = first.cells.get(corner..first.width())?;
    let is_gap = |text: &str| Cell::parse(text) == Cell::Missing;
    if corner == 0 || labels.iter().any(|label| is_gap(label)) {
        return None;
    }
    let lower_levels = rest.iter().take_while(|row| row.get(0).is_empty()).count();
    let rest = &rest[lower_levels..];
    // A sheet merges the cells of the outer levels, so only the innermost is in every row.
    let index = || rest.iter().map(|row| row.get(corner - 1));
    let header = || Some(Verdict::header_because("which has no cell above the index"));
    let labels_differ = are_distinct(labels.iter().map(String::as_str));
    if counts(index()) && lower_levels < MOST_HEADER_ROWS && (labels_differ || lower_levels > 0) {
        return header();
    }
    let mut seen = HashSet::new();
    let rows_differ = rest.iter().all(|row| seen.insert(row.cells.get(..corner)));
    if !labels_differ || !rows_differ || lower_levels > 0 || rest.is_empty() || index().any(is_gap)
    {
        return None;
    }
    let numbers = Numbers::of(first, rest);
    let are_names = index().all(cell::is_text);
    let are_labels = (labels.iter()).all(|label| is_whole(label) || cell::is_text(label));
    let count_from_zero =
        (labels.iter().zip(0..)).all(|(label, n): (_, usize)| *label == n.to_string());
    let is_index = are_names || index().all(is_whole);
    let times = Vec::from_iter(index().filter_map(number));
    if count_from_zero || (are_names && are_labels) || (is_index && numbers.stand_out()) {
        header()
    } else if is_index || (times.len() >= 3 && is_monotonic(&times)) {
        (are_labels || is_monotonic(&numbers.own())).then_some(Verdict::Ambiguous)
    } else {
        None
    }
}

fn number(text: &str) -> Option<f64> {
    match Cell::parse(text) {
        Cell::Number(value, _) => Some(value.into()),
        _ => None,
    }
}

fn is_monotonic(numbers: &[f64]) -> bool {
    numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b)
}

/// The step from each number to the next, if it is always the same.
fn even_step(numbers: &[f64]) -> Option<f64> {
    let step = numbers.get(1)? - numbers[0];
    let is_same = |pair: &[f64]| (pair[1] - pair[0] - step).abs() < 0.01 * step.abs();
    numbers.windows(2).all(is_same).then_some(step.abs())
}

/// The numbers of a row, beside the rows below it.
pub(super) struct Numbers<'a> {
    row: &'a Row,
    rest: &'a [Row],
    columns: Vec<usize>,
}

impl<'a> Numbers<'a> {
    pub(super) fn of(row: &'a Row, rest: &'a [Row]) -> Self {
        let columns = (0..row.width()).filter(|&column| number(row.get(column)).is_some());
        let columns = columns.collect();
        Self { row, rest, columns }
    }

    /// Whether they differ, and are too unlike the rows below to be taken as data unasked.
    pub(super) fn stand_out(&self) -> bool {
        self.differ() && (self.are_unlike() || self.are_in_order_alone())
    }

    /// Whether none recurs in its column, and each is whole above fractions or far outside it. That
    /// is enough to doubt a row that also counts from 0.
    pub(super) fn are_strangers(&self) -> bool {
        let is_stranger = |&column: &usize| {
            let cells = Vec::from_iter(self.below(column).filter(|text| cell::is_value(text)));
            let whole = cells.iter().filter(|text| is_whole(text)).count();
            let are_bits = cells.iter().all(|text| ["0", "1"].contains(text));
            let recurs = cells.contains(&self.row.get(column));
            !recurs && !are_bits && (2 * whole < cells.len() || self.is_far(column))
        };
        self.rest.len() >= FEWEST_ROWS && self.columns.iter().all(is_stranger)
    }

    fn differ(&self) -> bool {
        are_distinct(self.columns.iter().map(|&column| self.row.get(column)))
    }

    pub(super) fn are_whole(&self) -> bool {
        (self.columns.iter()).all(|&column| is_whole(self.row.get(column)))
    }

    /// Whether they are in order, and each lies far outside its column.
    pub(super) fn are_all_far(&self) -> bool {
        is_monotonic(&self.own())
            && self.are_unlike()
            && self.columns.iter().all(|&column| self.is_far(column))
    }

    /// Whether so many are whole above fractions, or far outside their column, that it is no chance.
    pub(super) fn are_unlike(&self) -> bool {
        const UNLIKELY: f64 = 0.01;
        let are_whole = self.are_whole();
        let own = self.own();
        // An outlier is far out in many columns too, but seldom in order.
        let is_in_order = is_monotonic(&own);
        let chance = |&column: &usize| {
            let cells = Vec::from_iter(self.below(column).filter(|text| number(text).is_some()));
            let alike = match is_in_order && self.is_far(column) {
                true => 0,
                false if are_whole => cells.iter().filter(|text| is_whole(text)).count(),
                false => cells.len(),
            };
            // Laplace's rule of succession.
            (2 * alike < cells.len()).then(|| (alike + 1) as f64 / (cells.len() + 2) as f64)
        };
        let chances = Vec::from_iter(self.columns.iter().filter_map(chance));
        let fewest = match are_whole && own.is_sorted() {
            true => own.len().div_ceil(2),
            false => own.len(),
        };
        let are_bits = own.iter().all(|number| [0.0, 1.0].contains(number));
        !are_bits && chances.len() >= fewest.max(2) && chances.iter().product::<f64>() <= UNLIKELY
    }

    /// Whether they rise or fall further, or more evenly, than the numbers of any row below.
    fn are_in_order_alone(&self) -> bool {
        // One row in 20,000 has this many numbers in order by chance.
        const LONG: usize = 8;
        const UNLIKELY: f64 = 1e-4;
        let own = self.own();
        let rows = Vec::from_iter(self.rest.iter().map(|row| self.in_row(row)));
        if own.len() < 3 || rows.len() < 2 || !is_monotonic(&own) {
            return false;
        }
        let spread = range(rows.iter().flatten().copied()).map_or(0.0, |[low, high]| high - low);
        let is_even_alone = even_step(&own).is_some_and(|step| {
            let is_even = |row: &Vec<f64>| row.len() > 2 && even_step(row).is_some();
            (step / spread).powf(own.len() as f64 - 1.0) <= UNLIKELY && !rows.iter().any(is_even)
        });
        // The numbers of columns stay close together when some are dropped.
        let span = own[own.len() - 1] - own[0];
        let is_close = self.are_whole()
            && (0.0..2.0 * own.len() as f64).contains(&span)
            && 10.0 * span < spread;
        let enough = if is_close { LONG / 2 } else { LONG };
        let is_in_order = |row: &Vec<f64>| row.len() >= own.len().min(LONG) && is_monotonic(row);
        is_even_alone || (own.len() >= enough && !rows.iter().any(is_in_order))
    }

    /// Whether the number lies outside its column by the column's range or more.
    fn is_far(&self, column: usize) -> bool {
        let bounds = range(self.below(column).filter_map(number));
        let bounds = bounds.filter(|_| self.rest.len() >= FEWEST_ROWS);
        (bounds.zip(number(self.row.get(column))))
            .is_some_and(|([low, high], own)| (low - own).max(own - high) >= (high - low).max(1.0))
    }

    fn own(&self) -> Vec<f64> {
        self.in_row(self.row)
    }

    fn in_row(&self, row: &Row) -> Vec<f64> {
        let cells = self.columns.iter().map(|&column| row.get(column));
        cells.filter_map(number).collect()
    }

    fn below(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rest.iter().map(move |row| row.get(column))
    }
}

fn range(numbers: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let bounds = numbers.map(|number| [number; 2]);
    bounds.reduce(|[low, high], [number, _]| [low.min(number), high.max(number)])
}
