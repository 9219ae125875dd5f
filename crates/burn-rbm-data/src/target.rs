//! Whether labels name classes or measure a quantity.

use std::collections::{HashMap, HashSet};

use crate::Labels;

/// So few different whole numbers are classes, however seldom they recur.
const FEW_VALUES: usize = 10;

/// A value that at most so many rows have hardly recurs.
const SELDOM: usize = 2;

/// Over so many whole numbers that lie far apart, as prices do, are classes only if each has so
/// many rows on average.
const MANY_VALUES: usize = 20;
const OFTEN: usize = 10;

/// What a set of [`Labels`] looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// Words, codes, or whole numbers that recur.
    Classes,
    /// A quantity, since some are not whole numbers.
    Fractions,
    /// A quantity, since there are many whole numbers of which most hardly recur.
    Scattered,
}

impl Labels {
    /// Whether they look like classes or like a quantity.
    pub fn target(&self) -> Target {
        let mut counts = HashMap::<&str, usize>::new();
        for label in self.iter().filter(|label| !label.is_empty()) {
            *counts.entry(label).or_default() += 1;
        }
        let Some(numbers) = counts
            .keys()
            .map(|label| number(label))
            .collect::<Option<Vec<_>>>()
        else {
            return Target::Classes;
        };
        // `1.1` beside `1.10` shows codes, since no program writes one number in two ways. So does `007`.
        let distinct = HashSet::<u64>::from_iter(numbers.iter().map(|number| number.to_bits()));
        let is_padded =
            |label: &&str| matches!(self.as_given(label).as_bytes(), [b'0', b'0'..=b'9', ..]);
        let are_codes = distinct.len() < numbers.len() || counts.keys().any(is_padded);
        let seldom = counts.values().filter(|&&count| count <= SELDOM).count();
        let largest = numbers
            .iter()
            .fold(0.0, |largest, number| number.abs().max(largest));
        let are_amounts = counts.len() > MANY_VALUES
            && largest > 2.0 * counts.len() as f64
            && counts.values().sum::<usize>() < OFTEN * counts.len()
            && !are_codes;
        if are_amounts || counts.len() > FEW_VALUES && 2 * seldom > counts.len() {
            match numbers.iter().all(|number| number.fract() == 0.0) {
                true => Target::Scattered,
                false => Target::Fractions,
            }
        } else if !are_codes && numbers.iter().any(|number| number.fract() != 0.0) {
            Target::Fractions
        } else {
            Target::Classes
        }
    }

    /// Each row's label as a number, or else the first label that is not one.
    pub fn numbers(&self) -> Result<Vec<f64>, &str> {
        self.iter()
            .map(|label| number(label).ok_or(label))
            .collect()
    }
}

fn number(label: &str) -> Option<f64> {
    label.parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ReadOptions, read_bytes};

    fn target_of(labels: impl IntoIterator<Item = impl ToString>) -> Target {
        let rows = labels
            .into_iter()
            .map(|label| format!("0,{}\n", label.to_string()));
        let table = "x,y\n".to_owned() + &String::from_iter(rows);
        let options = ReadOptions::default().with_label_column("y");
        let dataset = read_bytes("table.csv", table.as_bytes(), &options).unwrap();
        dataset.labels().unwrap().target()
    }

    #[test]
    fn words_and_whole_numbers_that_recur_are_classes() {
        assert_eq!(target_of((0..505).map(|row| row % 101)), Target::Classes);
        assert_eq!(target_of(["1.0", "2.0", "7.0"]), Target::Classes);
        assert_eq!(target_of(["0.5", "high"]), Target::Classes);
        assert_eq!(target_of(["007", "12.50"]), Target::Classes);
        assert_eq!(target_of(["1.1", "1.10", "1.2"]), Target::Classes);
    }

    #[test]
    fn fractions_and_scattered_numbers_are_a_quantity() {
        let stars = (0..100).map(|row| f64::from(row % 10) / 2.0);
        assert_eq!(target_of(stars), Target::Fractions);
        let prices = (0..600).map(|row| 100_000 + row % 150 * 1000);
        assert_eq!(target_of(prices), Target::Scattered);
        assert_eq!(
            target_of((0..400).map(|row| row / 2 * 3)),
            Target::Scattered
        );
    }
}
