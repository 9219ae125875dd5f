//! A table's own text, written again with its gaps filled.

use std::ops::Range;
use std::sync::Arc;

use super::cell::{Cell, Mark};
use super::delimiter::Delimiter;
use super::layout::Layout;
use super::rows::Rows;
use crate::dataset::{KeptText, Refill};
use crate::form::Form;
use crate::roles::Roles;
use crate::{Dataset, spreadsheet};

#[derive(Debug)]
struct TableText {
    text: String,
    layout: Layout,
}

/// How a table writes its values.
struct Style {
    has_decimal_commas: bool,
    /// For each column of yes and no or the like, its words for 0 and 1.
    words: Vec<Option<[String; 2]>>,
}

pub(super) fn kept(text: &str, layout: &Layout, roles: &Roles) -> KeptText {
    let table = TableText {
        text: text.to_owned(),
        layout: layout.clone(),
    };
    let cells = roles.values().map(|column| layout.margin + column);
    KeptText {
        table: Arc::new(table),
        form: Form::PLAIN,
        cells: cells.collect(),
    }
}

impl Refill for TableText {
    fn filled(&self, dataset: &Dataset, cells: &[usize], fill: &mut dyn FnMut() -> f32) -> String {
        let style = self.style(cells);
        let text = &*self.text;
        let mut filled = String::with_capacity(text.len());
        let (mut rows, mut number, mut written) = (self.rows(), 0, 0);
        while let Some((row, gaps)) = rows.next().zip(dataset.gaps()) {
            if !self.layout.kind_of(&row, text).is_example() {
                continue;
            }
            let mut changes = Vec::new();
            gaps.for_each_nonzero(number, |column, _| {
                let value = fill();
                if dataset.unseen_level(number, column).is_some() {
                    return;
                }
                let cell = match dataset
                    .levels(column)
                    .and_then(|levels| levels.get(value as usize))
                {
                    Some(level) => self.level(level),
                    None => self.number(value, column, &style),
                };
                changes.push((cells[column], cell));
            });
            changes.sort();
            let spans = self.spans(row.offset, changes.last().map_or(0, |(cell, _)| cell + 1));
            for (cell, new) in changes {
                filled.push_str(&text[written..spans[cell].start]);
                filled.push_str(&new);
                written = spans[cell].end;
            }
            number += 1;
        }
        filled.push_str(&text[written..]);
        filled
    }
}

impl TableText {
    fn rows(&self) -> Rows<'_> {
        self.layout.rows(&self.text)
    }

    fn style(&self, cells: &[usize]) -> Style {
        let mut style = Style {
            has_decimal_commas: false,
            words: vec![None; cells.len()],
        };
        let mut rows = self.rows();
        while let Some(row) = rows.next() {
            for (words, &cell) in style.words.iter_mut().zip(cells) {
                match Cell::parse(row.get(cell)) {
                    Cell::Number(_, mark) => style.has_decimal_commas |= mark == Mark::Comma,
                    Cell::Boolean(_) if words.is_none() => *words = Some(words_like(row.get(cell))),
                    _ => {}
                }
            }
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

    fn number(&self, value: f32, column: usize, style: &Style) -> String {
        match &style.words[column] {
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
