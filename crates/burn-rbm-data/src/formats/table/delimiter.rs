//! Finding what separates the cells.

use super::cell;
use super::extent::commonest;
use super::rows::{Row, Rows};
use crate::ReadOptions;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Delimiter(u8);

impl Delimiter {
    pub(super) const COMMA: Self = Self(b',');
    pub(super) const SEMICOLON: Self = Self(b';');
    /// A run of spaces counts as one.
    pub(super) const SPACES: Self = Self(b' ');
    pub(super) const TAB: Self = Self(b'\t');
    pub(super) const BAR: Self = Self(b'|');
    /// No text holds it.
    pub(super) const NONE: Self = Self(0);

    pub(super) fn byte(self) -> u8 {
        self.0
    }

    /// `None` if nothing separates cells: the table has one column.
    pub(super) fn detect(text: &str) -> Option<Self> {
        // Commas come late because they also occur within numbers.
        let trials = [Self::TAB, Self::SEMICOLON, Self::BAR, Self::COMMA]
            .map(|delimiter| Trial::run(text, delimiter));
        let spaces = Trial::run(text, Self::SPACES);
        let most = trials
            .iter()
            .map(|trial| trial.with_values)
            .max()
            .unwrap_or(0);
        match trials.iter().find(|trial| 2 * trial.with_values > most) {
            Some(trial)
                if trial.delimiter == Self::COMMA && spaces.only_values > trial.only_values =>
            {
                Some(Self::SPACES)
            }
            Some(trial) => Some(trial.delimiter),
            None if spaces.only_values > 0 => Some(Self::SPACES),
            None => match trials.iter().find(|trial| 2 * trial.split > trial.rows) {
                Some(trial) => Some(trial.delimiter),
                None => (2 * spaces.with_values > spaces.rows).then_some(Self::SPACES),
            },
        }
    }

    /// Like [`detect`](Self::detect), for a table that may hold no numbers. The delimiter is the
    /// one that gives the most rows the same width.
    pub(super) fn detect_among_words(text: &str, options: &ReadOptions) -> Option<Self> {
        let even_rows = |delimiter: Self| {
            let sample = Rows::new(text, 0, delimiter).sample();
            let widths = sample.iter().map(|row| row.cells.len());
            let (_, count) = commonest(&Vec::from_iter(widths.filter(|&width| width > 1)))?;
            (2 * count >= sample.len()).then_some((delimiter, count))
        };
        // Spaces also occur within levels, so they need numbers between them, or no rival.
        let spaces = Self::detect(text).filter(|&found| found == Self::SPACES);
        let candidates =
            spaces
                .into_iter()
                .chain([Self::TAB, Self::SEMICOLON, Self::BAR, Self::COMMA]);
        let is_one_column =
            options.known_columns.len() == 1 && options.requested_columns().count() == 0;
        (candidates.filter_map(even_rows).rev())
            .max_by_key(|&(_, count)| count)
            .or_else(|| even_rows(Self::SPACES))
            .map(|(delimiter, _)| delimiter)
            .filter(|&delimiter| !(is_one_column && delimiter == Self::SPACES))
    }
}

/// How many rows of the sample a delimiter makes sense of.
struct Trial {
    delimiter: Delimiter,
    rows: usize,
    /// Rows that it splits, if only into a value and a gap. It is 0 unless some row has two values.
    split: usize,
    /// Rows of two or more values that hold a number.
    with_values: usize,
    /// Those of them that hold nothing else.
    only_values: usize,
}

impl Trial {
    fn run(text: &str, delimiter: Delimiter) -> Self {
        let sample = Rows::new(text, 0, delimiter).sample();
        let split: Vec<&Row> = sample
            .iter()
            .filter(|row| row.filled().nth(1).is_some())
            .collect();
        Self {
            delimiter,
            rows: sample.len(),
            split: (sample.iter())
                .filter(|row| row.cells.len() > 1 && !split.is_empty())
                .count(),
            with_values: split.iter().filter(|row| row.has_value()).count(),
            only_values: split
                .iter()
                .filter(|row| row.filled().all(cell::is_value))
                .count(),
        }
    }
}
