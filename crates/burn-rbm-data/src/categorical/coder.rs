//! The cells of one column, turned into the indices of their levels.

use std::collections::HashMap;

use crate::codes::{self, value_of};
use crate::error::{Parsed, listed, problem, quoted};
use crate::spelling::{is_missing, sort_names, spelled};
use crate::{UnseenLevels, limits};

/// What a cell of a categorical column comes to.
pub(crate) enum Code {
    Level(usize),
    /// A level that the model has not seen, and that is to be a gap.
    Unseen(String),
}

#[derive(Default)]
pub(crate) struct Coder {
    levels: Vec<String>,
    /// The index of each level, under every spelling met so far.
    codes: HashMap<String, usize>,
    /// The same for small integers, which are most cells of most arrays.
    byte_codes: Vec<Option<u32>>,
    origin: Origin,
}

#[derive(Default, PartialEq)]
enum Origin {
    /// Levels are added as they are met, and sorted at the end.
    #[default]
    File,
    /// The levels and their order are fixed.
    Model(UnseenLevels),
}

impl Coder {
    pub(crate) fn known(levels: &[String], unseen: UnseenLevels) -> Self {
        let codes = levels.iter().cloned().zip(0..).collect();
        Self {
            levels: levels.to_vec(),
            codes,
            byte_codes: Vec::new(),
            origin: Origin::Model(unseen),
        }
    }

    pub(crate) fn level_count(&self) -> usize {
        self.levels.len()
    }

    pub(crate) fn has_level(&self, text: &str) -> bool {
        self.codes.contains_key(text)
    }

    /// Whether a cell that holds this level would be a gap.
    pub(crate) fn is_gap(&self, level: &str) -> bool {
        self.origin == Origin::Model(UnseenLevels::Gap) && !self.codes.contains_key(level)
    }

    /// The cell's code, which holds until [`finish`](Self::finish).
    pub(crate) fn code(&mut self, text: &str) -> Parsed<Code> {
        if let Some(&code) = self.codes.get(text) {
            return Ok(Code::Level(code));
        }
        self.code_level(codes::code(spelled("value", text)?, text), text)
    }

    /// The same for a file with nulls of its own, in which `NA` is a word like any other.
    pub(crate) fn code_word(&mut self, text: &str) -> Parsed<Code> {
        match is_missing(text) {
            true => self.code_level(text.to_owned(), text),
            false => self.code(text),
        }
    }

    fn code_level(&mut self, level: String, text: &str) -> Parsed<Code> {
        let known = (self.codes.get(&level)).or_else(|| {
            self.codes
                .get(value_of(&level))
                .filter(|_| self.origin != Origin::File)
        });
        let code = match known {
            Some(&code) => code,
            None if self.origin == Origin::Model(UnseenLevels::Gap) => {
                return Ok(Code::Unseen(level));
            }
            None => self.add(level)?,
        };
        self.codes.insert(text.to_owned(), code);
        Ok(Code::Level(code))
    }

    #[inline]
    pub(crate) fn code_byte(&mut self, byte: u8) -> Parsed<Code> {
        let index = usize::from(byte);
        if let Some(&Some(code)) = self.byte_codes.get(index) {
            return Ok(Code::Level(code as usize));
        }
        let code = self.code(&byte.to_string())?;
        if let Code::Level(code) = code {
            self.byte_codes
                .resize(self.byte_codes.len().max(index + 1), None);
            self.byte_codes[index] = Some(code as u32);
        }
        Ok(code)
    }

    /// The levels, and the index among them of each code that was given out.
    pub(crate) fn finish(self) -> (Vec<String>, Vec<usize>) {
        let mut coded: Vec<(String, usize)> = self.levels.into_iter().zip(0..).collect();
        if self.origin == Origin::File {
            drop_needless_zeros(&mut coded);
            sort_names(&mut coded, |(level, _)| level);
        }
        let mut indices = vec![0; coded.len()];
        for (index, &(_, code)) in coded.iter().enumerate() {
            indices[code] = index;
        }
        (coded.into_iter().map(|(level, _)| level).collect(), indices)
    }

    fn add(&mut self, level: String) -> Parsed<usize> {
        if self.origin != Origin::File {
            return Err(problem!(
                "the model has not seen the level {}; it knows {}; correct the cell or remove the row",
                quoted(&level),
                listed(self.levels.iter().map(|level| quoted(level)))
            ));
        }
        let code = self.levels.len();
        limits::check_column_levels(code + 1)?;
        self.codes.insert(level.clone(), code);
        self.levels.push(level);
        Ok(code)
    }
}

/// Leaves the zeros at the end of a fraction only where they tell two levels apart.
fn drop_needless_zeros(levels: &mut [(String, usize)]) {
    let mut counts = HashMap::<String, usize>::new();
    for (level, _) in &*levels {
        *counts.entry(value_of(level).to_owned()).or_default() += 1;
    }
    for (level, _) in levels {
        if counts[value_of(level)] == 1 {
            level.truncate(value_of(level).len());
        }
    }
}
