//! Text split into rows of cells.

use csv::{Reader, ReaderBuilder, StringRecord};

use super::cell;
use super::delimiter::Delimiter;
use crate::formats::text::line_after;

pub(super) struct Rows<'a> {
    text: &'a str,
    start: usize,
    delimiter: Delimiter,
    reader: Reader<&'a [u8]>,
    record: StringRecord,
}

/// Trimmed cells: borrowed while streaming, owned in a sample.
pub(super) struct Row<Text = String> {
    /// Where the row starts in the text.
    pub(super) offset: usize,
    pub(super) cells: Vec<Text>,
}

impl<'a> Rows<'a> {
    pub(super) fn new(text: &'a str, start: usize, delimiter: Delimiter) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(delimiter.byte())
            .has_headers(false)
            .flexible(true)
            .from_reader(&text.as_bytes()[start..]);
        Self {
            text,
            start,
            delimiter,
            reader,
            record: StringRecord::new(),
        }
    }

    pub(super) fn next(&mut self) -> Option<Row<&str>> {
        let position = self.start + self.reader.position().byte() as usize;
        // Valid UTF-8 in memory, with rows of any length, leaves the reader nothing to fail on.
        if !self.reader.read_record(&mut self.record).ok()? {
            return None;
        }
        let rest = self.text.as_bytes()[position..].iter();
        let offset = position
            + rest
                .take_while(|byte| matches!(byte, b'\r' | b'\n'))
                .count();
        let mut cells: Vec<&str> = self.record.iter().map(trim).collect();
        if self.delimiter == Delimiter::SPACES {
            cells.retain(|cell| !cell.is_empty());
        }
        Some(Row { offset, cells })
    }

    /// The first rows that are not blank.
    pub(super) fn sample(mut self) -> Vec<Row> {
        const ENOUGH_ROWS: usize = 100;
        const FEWEST_ROWS: usize = 8;
        const ENOUGH_BYTES: usize = 1 << 16;
        let mut sample: Vec<Row> = Vec::new();
        while let Some(row) = self.next() {
            let bytes = row.offset - sample.first().map_or(0, |first| first.offset);
            if sample.len() == ENOUGH_ROWS || (sample.len() >= FEWEST_ROWS && bytes > ENOUGH_BYTES)
            {
                break;
            }
            if row.width() > 0 {
                let cells = row.cells.into_iter().map(String::from).collect();
                sample.push(Row {
                    offset: row.offset,
                    cells,
                });
            }
        }
        sample
    }
}

impl<Text: AsRef<str>> Row<Text> {
    /// The number of cells, up to the last that is not empty.
    pub(super) fn width(&self) -> usize {
        self.cells
            .iter()
            .rposition(|cell| !cell.as_ref().is_empty())
            .map_or(0, |last| last + 1)
    }

    /// Empty beyond the end of the row.
    pub(super) fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", Text::as_ref)
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells
            .iter()
            .map(Text::as_ref)
            .filter(|cell| !cell.is_empty())
    }

    pub(super) fn has_value(&self) -> bool {
        self.filled().any(cell::is_value)
    }

    /// The line of `text` on which the row starts, from 1. This scans all that comes before.
    pub(super) fn line(&self, text: &str) -> usize {
        line_after(&text[..self.offset])
    }
}

#[inline]
fn trim(cell: &str) -> &str {
    if matches!(
        cell.as_bytes(),
        [b'0'..=b'9'] | [b'0'..=b'9', .., b'0'..=b'9']
    ) {
        return cell;
    }
    let is_padding =
        |character: char| character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}');
    let trimmed = cell.trim_matches(is_padding);
    // After `, ` the reader takes quotes as part of the cell.
    let unquoted = trimmed
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    unquoted
        .filter(|_| cell.starts_with(is_padding))
        .unwrap_or(trimmed)
}
