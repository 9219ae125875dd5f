//! A table's own text, written again with its gaps filled.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::body;
use super::cell::{self, Cell, Mark};
use super::delimiter::Delimiter;
use super::layout::Layout;
use super::rows::Rows;
use crate::dataset::{KeptText, Refill};
use crate::error::Parsed;
use crate::form::Form;
use crate::roles::Roles;
use crate::write::parquet::{self, TextColumn};
use crate::{Dataset, spreadsheet};

#[derive(Debug)]
struct TableText {
    text: String,
    layout: Layout,
    /// If the examples are its columns.
    corner: Option<Corner>,
}

/// The rows of IDs and the columns of names that a file with an example a column starts with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Corner {
    pub(super) rows: usize,
    pub(super) columns: usize,
}

/// How a table writes its values.
struct Style {
    has_decimal_commas: bool,
    /// For each position in an example that holds yes and no or the like, its words for 0 and 1.
    words: HashMap<usize, [String; 2]>,
}

pub(super) fn kept(text: &str, layout: &Layout, roles: &Roles) -> KeptText {
    let table = TableText {
        text: text.to_owned(),
        layout: layout.clone(),
        corner: None,
    };
    let cells = roles.values().map(|column| layout.margin + column);
    KeptText {
        table: Arc::new(table),
        form: Form::PLAIN,
        cells: cells.collect(),
    }
}

/// The file's own text, for a table that was read with its rows and columns exchanged.
pub(super) fn transposed(text: &str, layout: Layout, corner: Corner) -> Arc<dyn Refill> {
    Arc::new(TableText {
        text: text.to_owned(),
        layout,
        corner: Some(corner),
    })
}

impl Refill for TableText {
    fn as_text(&self, dataset: &Dataset, cells: &[usize], fills: &[f32]) -> Parsed<String> {
        let style = self.style(cells);
        let mut changes = Vec::new();
        dataset.for_each_fill(fills, |row, column, value| {
            changes.push((self.place(row, cells[column]), column, value));
        });
        changes.sort_unstable_by_key(|&(place, ..)| place);

        let text = &*self.text;
        let mut filled = String::with_capacity(text.len());
        let mut written = 0;
        let offsets = self.row_offsets();
        for changes in changes.chunk_by(|a, b| a.0[0] == b.0[0]) {
            let ([row, last], ..) = changes[changes.len() - 1];
            let spans = self.spans(offsets[row], last + 1);
            for &([_, cell], column, value) in changes {
                filled.push_str(&text[written..spans[cell].start]);
                filled.push_str(&match dataset.level(column, value) {
                    Some(level) => self.level(level),
                    None => self.number(value, cells[column], &style),
                });
                written = spans[cell].end;
            }
        }
        filled.push_str(&text[written..]);
        Ok(filled)
    }

    fn as_parquet(&self, dataset: &Dataset, cells: &[usize], fills: &[f32]) -> Parsed<Vec<u8>> {
        let text = self.as_text(dataset, cells, fills)?;
        let mut columns = vec![TextColumn::default(); self.layout.columns];
        body::for_each_row(&text, &self.layout, |cells, _| {
            for (column, cell) in columns.iter_mut().zip(cells) {
                column.push(&cell::plain(cell));
            }
            Ok(())
        })?;
        let numbered = || {
            (0..columns.len())
                .map(|column| format!("v{column}"))
                .collect()
        };
        let names = self.layout.names.clone().unwrap_or_else(numbered);
        parquet::table(&names, &columns).map_err(|error| error.to_string().into())
    }
}

impl TableText {
    fn rows(&self) -> Rows<'_> {
        self.layout.rows(&self.text)
    }

    /// Where each row of data starts.
    fn row_offsets(&self) -> Vec<usize> {
        let mut rows = self.rows();
        let mut offsets = Vec::new();
        while let Some(row) = rows.next() {
            if self.layout.kind_of(&row, &self.text).is_example() {
                offsets.push(row.offset);
            }
        }
        offsets
    }

    /// The file's row of data and cell that hold this `position` of an `example`.
    fn place(&self, example: usize, position: usize) -> [usize; 2] {
        match self.corner {
            None => [example, position],
            Some(corner) => [
                position - corner.rows,
                self.layout.margin + corner.columns + example,
            ],
        }
    }

    /// That of the values, which are at these `positions` of an example.
    fn style(&self, positions: &[usize]) -> Style {
        let mut style = Style {
            has_decimal_commas: false,
            words: HashMap::new(),
        };
        let mut note = |position: usize, text: &str| match Cell::parse(text) {
            Cell::Number(_, mark) => style.has_decimal_commas |= mark == Mark::Comma,
            Cell::Boolean(_) => {
                style
                    .words
                    .entry(position)
                    .or_insert_with(|| words_like(text));
            }
            _ => {}
        };
        let mut rows = self.rows();
        let Some(corner) = self.corner else {
            while let Some(row) = rows.next() {
                positions
                    .iter()
                    .for_each(|&position| note(position, row.get(position)));
            }
            return style;
        };
        let wanted = HashSet::<&usize>::from_iter(positions);
        let mut position = corner.rows;
        while let Some(row) = rows.next() {
            if wanted.contains(&position) {
                let values = row.cells.iter().skip(self.layout.margin + corner.columns);
                values.for_each(|text| note(position, text));
            }
            position += usize::from(self.layout.kind_of(&row, &self.text).is_example());
        }
        style
    }

    fn level(&self, level: &str) -> String {
        match spreadsheet::field(level) {
            bare if self.layout.delimiter == Delimiter::SPACES
                && bare.contains(' ')
                && !bare.starts_with('"') =>
            {
                format!("\"{bare}\"")
            }
            field => field.into_owned(),
        }
    }

    fn number(&self, value: f32, position: usize, style: &Style) -> String {
        match style.words.get(&position) {
            Some(words) if value == 0.0 || value == 1.0 => words[value as usize].clone(),
            _ if !style.has_decimal_commas => value.to_string(),
            _ if self.layout.delimiter == Delimiter::COMMA => {
                format!("\"{value}\"").replace('.', ",")
            }
            _ => value.to_string().replace('.', ","),
        }
    }

    /// The first `count` cells of the row at `offset`, as they are written.
    fn spans(&self, offset: usize, count: usize) -> Vec<Range<usize>> {
        let (text, delimiter) = (self.text.as_bytes(), self.layout.delimiter.byte());
        let (mut spans, mut start) = (Vec::new(), offset);
        while spans.len() < count {
            let (opens, mut is_quoted) = (text.get(start) == Some(&b'"'), false);
            let length = text[start..].iter().position(|&byte| {
                is_quoted ^= opens && byte == b'"';
                !is_quoted && [delimiter, b'\r', b'\n'].contains(&byte)
            });
            let end = length.map_or(text.len(), |length| start + length);
            let is_blank = self.layout.delimiter == Delimiter::SPACES
                && end < text.len()
                && self.text[start..end].trim_matches('"').trim().is_empty();
            spans.extend((!is_blank).then_some(start..end));
            start = text.len().min(end + 1);
        }
        spans
    }
}

/// If `word` is a yes or a no: the words for 0 and 1 that go with it, in its case.
pub fn answers_like(word: &str) -> Option<[String; 2]> {
    let is_answer = word.parse::<f32>().is_err() && super::plain_value(word).is_some();
    is_answer.then(|| words_like(word))
}

/// The words for 0 and 1 that go with this one, in its case.
fn words_like(word: &str) -> [String; 2] {
    let is_answer = word.len() <= "yes".len();
    let words = if is_answer {
        ["No", "Yes"]
    } else {
        ["False", "True"]
    };
    words.map(|new| match word.as_bytes() {
        [b'a'..=b'z', ..] => new.to_lowercase(),
        [_, b'A'..=b'Z', ..] => new.to_uppercase(),
        _ => new.to_owned(),
    })
}
