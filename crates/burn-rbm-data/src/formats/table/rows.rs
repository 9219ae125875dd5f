//! Text split into rows of cells.

use csv::{Reader, ReaderBuilder, StringRecord};

use super::cell;
use super::delimiter::Delimiter;
use crate::error::{Parsed, problem, quoted};
use crate::formats::text::line_after;

pub(super) struct Rows<'a> {
    text: &'a str,
    start: usize,
    delimiter: Delimiter,
    reader: Reader<&'a [u8]>,
    record: StringRecord,
    /// Where the line after the last row starts.
    next_line: usize,
    /// Before this offset, an empty line is a row of one empty cell.
    empty_lines_end: usize,
}

/// Trimmed cells: borrowed while streaming, owned in a sample.
pub(super) struct Row<Text = String> {
    /// Where the row starts in the text.
    pub(super) offset: usize,
    /// Where the line after it starts.
    pub(super) end: usize,
    pub(super) cells: Vec<Text>,
    /// Whether a quote that is not closed has swallowed the lines after it.
    pub(super) has_open_quote: bool,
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
            next_line: start,
            empty_lines_end: 0,
        }
    }

    /// Gives the empty lines too, but for those that end the text.
    pub(super) fn with_empty_lines(self) -> Self {
        let empty_lines_end = self.text.trim_end().len();
        Self {
            empty_lines_end,
            ..self
        }
    }

    pub(super) fn next(&mut self) -> Option<Row<&str>> {
        if let Some(row) = self.empty_line() {
            return Some(row);
        }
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
        let read = &self.text[offset..self.start + self.reader.position().byte() as usize];
        let written = read.trim_end_matches(['\r', '\n']);
        let line_end = offset + written.len();
        self.next_line = line_end + line_break(&self.text[line_end..]);
        Some(Row {
            offset,
            end: self.next_line,
            cells,
            has_open_quote: has_open_quote(&self.record, written),
        })
    }

    fn empty_line(&mut self) -> Option<Row<&'static str>> {
        let offset = self.next_line;
        let length = line_break(&self.text[offset..]);
        if length == 0 || offset >= self.empty_lines_end {
            return None;
        }
        self.next_line += length;
        Some(Row {
            offset,
            end: self.next_line,
            cells: vec![""],
            has_open_quote: false,
        })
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
                sample.push(row.first_cells(usize::MAX));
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

    /// A copy with at most `count` cells.
    pub(super) fn first_cells(&self, count: usize) -> Row {
        let cells = self.cells.iter().take(count);
        Row {
            offset: self.offset,
            end: self.end,
            cells: cells.map(|cell| cell.as_ref().to_owned()).collect(),
            has_open_quote: self.has_open_quote,
        }
    }

    pub(super) fn check_quotes(&self, text: &str) -> Parsed<()> {
        if !self.has_open_quote {
            return Ok(());
        }
        Err(problem!(
            "line {} ({}) opens a quote that is not closed; close its quote, or remove it",
            self.line(text),
            self.shown(text)
        ))
    }

    /// Its first line as it is written, for a message.
    pub(super) fn shown(&self, text: &str) -> String {
        let mut lines = text[self.offset..].split(['\r', '\n']);
        quoted(lines.next().unwrap_or_default())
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

/// The length of the line break that `text` starts with, if any.
pub(super) fn line_break(text: &str) -> usize {
    match text.as_bytes() {
        // Python's `csv` module writes this on Windows, unless it is told not to.
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// A cell may run over several lines only if it is `written` between quotes from end to end.
fn has_open_quote(record: &StringRecord, written: &str) -> bool {
    let has_lines = |cell: &&str| cell.contains('\n') || cell.contains('\r');
    let is_closed = |cell: &str| written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
    has_lines(&record.as_slice()) && !record.iter().filter(has_lines).all(is_closed)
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
