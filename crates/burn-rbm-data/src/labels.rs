//! Class labels, spelled the same way whatever format they came from.

use std::collections::{HashMap, HashSet};

use crate::ReadOptions;
use crate::codes::{self, value_of};
use crate::error::Parsed;
use crate::spelling::{canonical, case_notice, is_missing, sort_names, spelled};

/// A label a row, as text. Numbers are canonical: `7`, `7.0` and a byte 7 are all `"7"`. Where a
/// file has both `1.1` and `1.10`, they are codes, and stay two labels.
///
/// A row [without a label](ReadOptions::with_unlabelled_rows) has the empty text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    /// The [code](codes) of each row.
    rows: Vec<String>,
    /// How the file first spells each code.
    spellings: HashMap<String, String>,
    /// The one code of each value, or `None` if it has several.
    codes: HashMap<String, Option<String>>,
    merged: Option<[String; 2]>,
}

impl Labels {
    /// Adds a row with the label that a file spells as `text`.
    pub(crate) fn push(&mut self, text: &str, options: &ReadOptions) -> Parsed<()> {
        let text = text.trim();
        if options.unlabelled_rows && is_missing(text) {
            self.rows.push(String::new());
            return Ok(());
        }
        let label = spelled(options.listing.noun(), text)?;
        if options.unlabelled.as_ref() == Some(&label) {
            self.rows.push(String::new());
            return Ok(());
        }
        let code = codes::code(label, text);
        match self.spellings.get(&code) {
            None => {
                self.spellings.insert(code.clone(), text.to_owned());
                (self.codes.entry(value_of(&code).to_owned()))
                    .and_modify(|only| *only = None)
                    .or_insert_with(|| Some(code.clone()));
            }
            // `7` and `7.0` are no surprise.
            Some(first) if first != text && first.contains('.') && text.contains('.') => {
                self.merged.get_or_insert([first.clone(), text.to_owned()]);
            }
            Some(_) => {}
        }
        self.rows.push(code);
        Ok(())
    }

    /// Two spellings that count as one label, such as `7.0` and `7.00`.
    pub fn merged(&self) -> Option<&[String; 2]> {
        self.merged.as_ref()
    }

    /// A line for the user, if two labels differ only in their letter case.
    pub fn case_notice(&self) -> Option<String> {
        let words = self
            .spellings
            .keys()
            .filter(|code| code.contains(char::is_alphabetic));
        let mut words = Vec::from_iter(words.cloned());
        words.sort_unstable();
        case_notice("labels", &words)
    }

    /// A label as its file first spells it, such as `007` for `7`.
    pub fn as_given<'a>(&'a self, label: &'a str) -> &'a str {
        let only = self.codes.get(label).and_then(Option::as_deref);
        (self.spellings.get(only.unwrap_or(label))).map_or(label, String::as_str)
    }

    /// For each row, the position of its label among `names`, however they spell it.
    pub fn positions(&self, names: &[String]) -> Vec<Option<usize>> {
        let mut by_code = HashMap::new();
        let mut by_value = HashMap::new();
        for (position, name) in names.iter().enumerate() {
            let Ok(value) = canonical(name) else { continue };
            by_code.insert(codes::code(value.clone(), name), position);
            (by_value.entry(value))
                .and_modify(|only| *only = None)
                .or_insert(Some(position));
        }
        let position = |code: &String| match by_code.get(code) {
            None if !self.has_twin(code) => *by_value.get(value_of(code))?,
            found => found.copied(),
        };
        self.rows.iter().map(position).collect()
    }

    /// Whether another code has the same value.
    fn has_twin(&self, code: &str) -> bool {
        matches!(self.codes.get(value_of(code)), Some(None))
    }

    fn label<'a>(&self, code: &'a str) -> &'a str {
        match value_of(code) {
            value if value.len() == code.len() || self.has_twin(code) => code,
            value => value,
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The label of a row, if there is such a row.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.rows.get(row).map(|code| self.label(code))
    }

    /// The labels in row order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.rows.iter().map(|code| self.label(code))
    }

    /// Each label once, sorted: by value if all are numbers, and else by code point.
    pub fn distinct(&self) -> Vec<String> {
        let names: HashSet<&str> = self.iter().filter(|row| !row.is_empty()).collect();
        let mut names: Vec<String> = names.into_iter().map(String::from).collect();
        sort_names(&mut names, |name| name);
        names
    }

    /// The labels of the given rows, in the given order.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Labels {
        Self {
            rows: rows.iter().map(|&row| self.rows[row].clone()).collect(),
            spellings: self.spellings.clone(),
            codes: self.codes.clone(),
            merged: self.merged.clone(),
        }
    }
}
