//! Which characters of a file's sequences are sites.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::record::Record;
use crate::error::{Parsed, Problem, counted, problem};

/// What a lower-case letter or a dot is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Small {
    /// As in aligned FASTA, where a dot is a gap.
    Site,
    /// As in A2M and A3M.
    Insertion,
}

/// What a `*` at the end of a sequence is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stop {
    Site,
    End,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Layout {
    pub(super) small: Small,
    stop: Stop,
    pub(super) sites: usize,
}

impl Layout {
    /// The one that gives all `records` the same number of sites: the `wanted` one, if several do.
    pub(super) fn find(records: &[Record], wanted: Option<usize>) -> Parsed<Self> {
        let has =
            |is_so: fn(&u8) -> bool| records.iter().any(|each| each.characters.iter().any(is_so));
        let smalls: &[Small] = match has(u8::is_ascii_uppercase) {
            false => &[Small::Site],
            true if has(u8::is_ascii_lowercase) && has_whole_insertions(records) => {
                &[Small::Insertion, Small::Site]
            }
            true => &[Small::Site, Small::Insertion],
        };
        let readings = smalls.iter().flat_map(|&small| {
            [Stop::End, Stop::Site].map(|stop| Self::commonest(records, small, stop, wanted))
        });
        let readings = Vec::from_iter(readings);
        let mut whole = readings.iter().filter(|(_, odd)| *odd == 0);
        if let Some(&(layout, _)) = whole.next() {
            return Ok(layout);
        }
        let nearest = readings.iter().min_by_key(|(_, odd)| *odd);
        let (layout, odd) = *nearest.unwrap_or(&readings[0]);
        Err(layout.unaligned(records, odd, wanted))
    }

    /// Each character of the `record`, and whether it is a site.
    pub(super) fn marked(self, record: &Record) -> impl Iterator<Item = (u8, bool)> {
        let end = match (self.stop, record.characters.last()) {
            (Stop::End, Some(b'*')) => record.characters.len() - 1,
            _ => record.characters.len(),
        };
        let characters = record.characters.iter().enumerate();
        characters.map(move |(place, &character)| {
            let is_inserted = self.small == Small::Insertion && is_small(character);
            (character, place < end && !is_inserted)
        })
    }

    pub(super) fn sites_of(self, record: &Record) -> impl Iterator<Item = u8> {
        let marked = self.marked(record);
        marked.filter_map(|(character, is_site)| is_site.then_some(character))
    }

    /// The layout with the `wanted` number of sites, or else the commonest one, and how many
    /// records have another.
    fn commonest(
        records: &[Record],
        small: Small,
        stop: Stop,
        wanted: Option<usize>,
    ) -> (Self, usize) {
        let mut layout = Self {
            small,
            stop,
            sites: 0,
        };
        let lengths = Vec::from_iter(records.iter().map(|each| layout.sites_of(each).count()));
        let mut counts = HashMap::<usize, usize>::new();
        for &length in &lengths {
            *counts.entry(length).or_default() += 1;
        }
        let commonest = lengths.iter().min_by_key(|length| Reverse(counts[length]));
        layout.sites = wanted.or(commonest.copied()).unwrap_or_default();
        let alike = counts.get(&layout.sites).copied().unwrap_or_default();
        (layout, records.len() - alike)
    }

    fn unaligned(self, records: &[Record], odd: usize, wanted: Option<usize>) -> Problem {
        let lengths = records.iter().map(|record| self.sites_of(record).count());
        let mut lengths = lengths.enumerate();
        let (row, length) = lengths
            .find(|&(_, length)| length != self.sites)
            .unwrap_or_default();
        let first = format!(
            "{} has {}",
            records[row].cited(row),
            counted(length, "site")
        );
        let sites = self.sites;
        match wanted {
            Some(_) => problem!(
                "{first}, but the model has {sites}; align it to the model's family, with gaps as - and insertions in lower case"
            ),
            None => problem!(
                "the sequences are not aligned: {first}, but {} of the {} have {sites}; align them first, as MAFFT or hmmalign does",
                records.len() - odd,
                records.len()
            ),
        }
    }
}

fn is_small(character: u8) -> bool {
    character.is_ascii_lowercase() || character == b'.'
}

/// Whether small characters fill whole columns, as in A2M. Elsewhere they are masked or unsure letters.
fn has_whole_insertions(records: &[Record]) -> bool {
    records.array_windows().all(|[above, below]| {
        let mut columns = above.characters.iter().zip(&below.characters);
        columns.all(|(&above, &below)| is_small(above) == is_small(below))
    })
}
