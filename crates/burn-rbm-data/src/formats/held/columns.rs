//! The columns of a frame.

use super::Buffer;
use crate::error::{Parsed, problem};
use crate::formats::element::Kind;
use crate::formats::typed::{Column, Field, Form, Frame, Value};
use crate::limits;

/// From here up, not every integer is a float.
const FIRST_INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// One column of a [frame](crate::Held::frame).
#[derive(Clone, PartialEq)]
pub struct FrameColumn {
    cells: Cells,
    is_categorical: bool,
}

#[derive(Clone, PartialEq)]
enum Cells {
    Numbers(Buffer),
    Words { words: Vec<String>, codes: Buffer },
}

impl FrameColumn {
    /// Numbers or truth values. NaN is a gap.
    pub fn numbers(values: Buffer) -> Self {
        Self {
            cells: Cells::Numbers(values),
            is_categorical: false,
        }
    }

    /// Each row's code is a position among the `words`. Any other code is a gap.
    pub fn words(words: Vec<String>, codes: Buffer) -> Self {
        Self {
            cells: Cells::Words { words, codes },
            is_categorical: false,
        }
    }

    /// Makes its values categories, whatever they look like.
    pub fn categorical(self) -> Self {
        Self {
            is_categorical: true,
            ..self
        }
    }

    fn len(&self) -> usize {
        let (Cells::Numbers(buffer) | Cells::Words { codes: buffer, .. }) = &self.cells;
        buffer.numbers().len()
    }

    fn decoded(&self) -> Parsed<Column> {
        match &self.cells {
            Cells::Numbers(values) => of_numbers(values),
            Cells::Words { words, codes } => {
                let mut column = Column::new(Form::Words);
                for row in 0..self.len() {
                    let code = codes.numbers().natural(row);
                    let word = code.and_then(|code| words.get(code));
                    column.push(word.map(|word| Value::Text(word.into())));
                }
                Ok(column)
            }
        }
    }
}

fn of_numbers(values: &Buffer) -> Parsed<Column> {
    let element = values.element;
    let is_float = element.kind() == Kind::Float;
    let mut column = Column::new(match element.kind() {
        Kind::Bool => Form::Boolean,
        Kind::Float if element.size() <= size_of::<f32>() => Form::Single,
        _ => Form::Number,
    });
    for cell in values.bytes.chunks(element.size()) {
        let number = element.wide(cell);
        column.push(Some(
            match number.filter(|number| is_float || number.abs() < FIRST_INEXACT) {
                Some(number) => Value::Number(number),
                None => Value::Text(element.text(cell)?.into()),
            },
        ));
    }
    Ok(column)
}

#[derive(Clone, PartialEq)]
pub(super) struct Columns {
    pub(super) names: Option<Vec<String>>,
    pub(super) columns: Vec<FrameColumn>,
}

impl Columns {
    pub(super) fn checked(&self) -> Parsed<&Self> {
        let rows = self.rows();
        if rows == 0 {
            return Err(problem!("there are no rows of data"));
        }
        limits::check_text_rows(rows)?;
        if self.columns.iter().any(|column| column.len() != rows) {
            return Err(problem!("its columns differ in length"));
        }
        match &self.names {
            Some(names) if names.len() != self.columns.len() => {
                Err(problem!("it does not have one name for each column"))
            }
            _ => Ok(self),
        }
    }
}

impl Frame for Columns {
    fn rows(&self) -> usize {
        self.columns.first().map_or(0, FrameColumn::len)
    }

    fn fields(&self) -> Vec<Field<'_>> {
        let fields = self
            .columns
            .iter()
            .enumerate()
            .map(|(index, column)| Field {
                name: self.names.as_ref().map(|names| &names[index]),
                is_index: false,
                is_categorical: column.is_categorical,
            });
        fields.collect()
    }

    fn columns(&self, wanted: &[usize]) -> Parsed<Vec<Column>> {
        let decoded = |&index: &usize| self.columns[index].decoded();
        wanted.iter().map(decoded).collect()
    }
}
