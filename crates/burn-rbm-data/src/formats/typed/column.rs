//! The cells of one column, in as little memory as holds them exactly.

use std::borrow::Cow;
use std::collections::HashMap;

/// What a column's values are, as far as their spelling goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::formats) enum Form {
    Boolean,
    /// Floats of at most 32 bits.
    Single,
    Number,
    Words,
}

pub(in crate::formats) enum Value<'a> {
    Number(f64),
    /// A word, or a number that a float would not hold exactly.
    Text(Cow<'a, str>),
}

pub(in crate::formats) struct Column {
    pub(in crate::formats) form: Form,
    cells: Cells,
}

/// Among numbers, NaN is a null.
enum Cells {
    Singles(Vec<f32>),
    Doubles(Vec<f64>),
    Texts(Texts),
}

struct Texts {
    /// The empty text comes first, and is a null.
    distinct: Vec<String>,
    known: HashMap<String, u32>,
    /// For each row, its place among the distinct texts.
    codes: Vec<u32>,
}

impl Texts {
    fn new() -> Self {
        Self {
            distinct: vec![String::new()],
            known: HashMap::from([(String::new(), 0)]),
            codes: Vec::new(),
        }
    }

    fn push(&mut self, text: &str) {
        let code = self.known.get(text).copied().unwrap_or_else(|| {
            let code = self.distinct.len() as u32;
            self.distinct.push(text.to_owned());
            self.known.insert(text.to_owned(), code);
            code
        });
        self.codes.push(code);
    }
}

impl Column {
    pub(in crate::formats) fn new(form: Form) -> Self {
        let cells = Cells::Singles(Vec::new());
        Self { form, cells }
    }

    pub(in crate::formats) fn push(&mut self, value: Option<Value>) {
        match value {
            None => self.push_number(f64::NAN),
            Some(Value::Number(number)) => self.push_number(number),
            Some(Value::Text(text)) => self.push_text(&text),
        }
    }

    pub(in crate::formats) fn len(&self) -> usize {
        match &self.cells {
            Cells::Singles(numbers) => numbers.len(),
            Cells::Doubles(numbers) => numbers.len(),
            Cells::Texts(texts) => texts.codes.len(),
        }
    }

    /// The cell, unless it is held as text. A null is NaN.
    #[inline]
    pub(in crate::formats) fn number(&self, row: usize) -> Option<f64> {
        match &self.cells {
            Cells::Singles(numbers) => Some(numbers[row].into()),
            Cells::Doubles(numbers) => Some(numbers[row]),
            Cells::Texts(_) => None,
        }
    }

    pub(in crate::formats) fn is_null(&self, row: usize) -> bool {
        self.number(row)
            .map_or_else(|| self.text(row).trim().is_empty(), f64::is_nan)
    }

    /// The cell as it would be typed, with no digits lost. A null is empty.
    pub(in crate::formats) fn text(&self, row: usize) -> Cow<'_, str> {
        match &self.cells {
            Cells::Singles(numbers) => spelled(numbers[row].into(), self.form),
            Cells::Doubles(numbers) => spelled(numbers[row], self.form),
            Cells::Texts(texts) => texts.distinct[texts.codes[row] as usize].as_str().into(),
        }
    }

    /// Each of its texts once.
    pub(in crate::formats) fn distinct(&self) -> &[String] {
        match &self.cells {
            Cells::Texts(texts) => &texts.distinct[1..],
            _ => &[],
        }
    }

    #[inline]
    fn push_number(&mut self, number: f64) {
        let is_single = f64::from(number as f32) == number || number.is_nan();
        match &mut self.cells {
            Cells::Singles(numbers) if is_single => numbers.push(number as f32),
            Cells::Singles(numbers) => {
                let wide = numbers.iter().map(|&own| f64::from(own));
                self.cells = Cells::Doubles(wide.chain([number]).collect());
            }
            Cells::Doubles(numbers) => numbers.push(number),
            Cells::Texts(texts) => texts.push(&spelled(number, self.form)),
        }
    }

    fn push_text(&mut self, text: &str) {
        if let Cells::Texts(texts) = &mut self.cells {
            return texts.push(text);
        }
        let mut texts = Texts::new();
        (0..self.len()).for_each(|row| texts.push(&self.text(row)));
        texts.push(text);
        self.cells = Cells::Texts(texts);
    }
}

fn spelled(number: f64, form: Form) -> Cow<'static, str> {
    match form {
        _ if number.is_nan() => "".into(),
        // As pandas writes them to CSV, so that a model takes either file.
        Form::Boolean if number == 0.0 => "False".into(),
        Form::Boolean => "True".into(),
        Form::Single => (number as f32).to_string().into(),
        _ => number.to_string().into(),
    }
}
