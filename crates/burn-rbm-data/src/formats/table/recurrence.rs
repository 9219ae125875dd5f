//! Whether a row above categorical columns is a header. Levels recur in their column, and names
//! do not.

use crate::{Hint, Message};
use std::collections::HashMap;

use super::cell::{self, Cell};
use super::header::{Verdict, are_distinct, judge_numbers};
use super::rows::Row;

// Bounds on the chance that a row of data would be as new as the row in question.
const UNLIKELY: f64 = 0.125;
const VERY_UNLIKELY: f64 = 0.01;

/// The chance of a word among numbers, or a number among words.
const OTHER_KIND: f64 = 0.01;

/// How a row compares with the rows below it.
struct Novelty {
    /// Its cells that occur again in their column.
    recurring: usize,
    /// Its cells that do not, in columns where others do.
    new: usize,
    /// Those of them that are words, in columns where a new level is unlikely.
    odd_words: usize,
    /// The chance that a row of data has new cells in all the columns where this one has.
    chance: f64,
}

impl Novelty {
    fn of(first: &Row, rest: &[Row]) -> Self {
        let mut novelty = Self {
            recurring: 0,
            new: 0,
            odd_words: 0,
            chance: 1.0,
        };
        for column in 0..first.width() {
            let text = first.get(column);
            let mut counts: HashMap<&str, usize> = HashMap::new();
            let is_known = |text: &&str| Cell::parse(text) != Cell::Missing;
            for below in rest.iter().map(|row| row.get(column)).filter(is_known) {
                *counts.entry(below).or_default() += 1;
            }
            if !is_known(&text) || counts.is_empty() {
                continue;
            } else if counts.contains_key(text) {
                novelty.recurring += 1;
                continue;
            }
            let is_other_kind = match Cell::parse(text) {
                Cell::Text => counts.keys().all(|below| cell::is_value(below)),
                Cell::Number(..) => counts.keys().all(|below| cell::is_text(below)),
                _ => false,
            };
            // Good and Turing: a new level is about as likely as one that was seen once.
            let singles = counts.values().filter(|&&count| count == 1).count();
            let chance = match is_other_kind {
                true => OTHER_KIND,
                false => (singles + 1) as f64 / (counts.values().sum::<usize>() + 1) as f64,
            };
            novelty.new += usize::from(chance < 1.0);
            novelty.odd_words += usize::from(chance <= UNLIKELY && cell::is_text(text));
            novelty.chance *= chance;
        }
        novelty
    }

    /// Whether the new cells are few enough, or likely enough, to be rare levels.
    fn suits_data(&self) -> bool {
        self.recurring >= 3 * self.new || (self.recurring >= self.new && self.chance > UNLIKELY)
    }
}

pub(super) fn judge(first: &Row, rest: &[Row]) -> Verdict {
    let novelty = Novelty::of(first, rest);
    if first.has_value() {
        return judge_mixed(first, rest, &novelty);
    }
    let has_index = first.get(0).is_empty() && are_distinct(rest.iter().map(|row| row.get(0)));
    match novelty.recurring {
        _ if has_index => Verdict::Header(None),
        0 if novelty.chance <= VERY_UNLIKELY => Verdict::Header(None),
        0 if novelty.chance <= UNLIKELY => {
            Verdict::header_because("whose cells do not recur below")
        }
        1.. if novelty.suits_data() => Verdict::Data(are_distinct(first.filled()).then(|| {
            Message::from("took the first row, whose cells recur below, as data")
                .pass([Hint::HEADER], "if it names the columns")
        })),
        _ => Verdict::Ambiguous,
    }
}

/// Whether the first of these rows, which follow a header, is much like a header too.
pub(super) fn starts_with_names(rows: &[Row]) -> bool {
    rows.split_first().is_some_and(|(first, rest)| {
        let novelty = Novelty::of(first, rest);
        !first.has_value() && novelty.recurring == 0 && novelty.chance <= VERY_UNLIKELY
    })
}

/// A row with numbers is judged as in a table of numbers, unless recurrence says otherwise.
fn judge_mixed(first: &Row, rest: &[Row], novelty: &Novelty) -> Verdict {
    let word_recurs = |column: usize| {
        let text = first.get(column);
        cell::is_text(text) && rest.iter().any(|row| row.get(column) == text)
    };
    let has_level = (0..first.width()).any(word_recurs);
    // Questions called 1, 2, 3 recur among answers from 1 to 5, so a word outweighs numbers.
    let is_surprising = (novelty.odd_words > 0 && !has_level)
        || (novelty.chance <= VERY_UNLIKELY && novelty.new > novelty.recurring);
    match judge_numbers(first, rest) {
        Verdict::Header(_) if has_level => Verdict::Ambiguous,
        Verdict::Data(_) if is_surprising => Verdict::Ambiguous,
        // In a categorical column, a word among numbers is no fault.
        Verdict::StrayWord(_) => Verdict::Ambiguous,
        verdict => verdict,
    }
}
