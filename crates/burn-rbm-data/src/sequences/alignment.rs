//! Sequences with the same sites.

use super::layout::{Layout, Small};
use super::record::Record;
use super::{Alphabet, Symbol};
use crate::error::{Parsed, Problem, counted, problem, quoted};
use crate::{Hint, Message, limits};

#[derive(Debug)]
pub(crate) struct Alignment {
    pub(crate) records: Vec<Record>,
    pub(crate) alphabet: Alphabet,
    layout: Layout,
}

/// One sequence without its gaps, and with its insertions.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sequence {
    /// The first word of its header.
    pub name: String,
    /// The number of its first residue: 24 if its name ends in `/24-286`, and else 1.
    pub first_number: usize,
    /// In their order.
    pub residues: Vec<Residue>,
}

/// A letter of a [`Sequence`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Residue {
    /// In upper case.
    pub letter: char,
    /// Counted from 0. An insertion has none.
    pub site: Option<usize>,
}

impl Alignment {
    /// It has the given `alphabet` and number of `sites`, or else those that the records show.
    pub(crate) fn new(
        records: Vec<Record>,
        alphabet: Option<Alphabet>,
        sites: Option<usize>,
    ) -> Parsed<Self> {
        require_letters(&records)?;
        let layout = Layout::find(&records, sites)?;
        if layout.sites == 0 {
            return Err(problem!("it has names, but no sequences below them"));
        }
        limits::check_sites(layout.sites)?;
        let sites = records.iter().flat_map(|record| layout.sites_of(record));
        Ok(Self {
            alphabet: alphabet.unwrap_or_else(|| Alphabet::of(sites)),
            records,
            layout,
        })
    }

    pub(crate) fn sites(&self) -> usize {
        self.layout.sites
    }

    /// The character at each site.
    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = u8> {
        self.layout.sites_of(&self.records[row])
    }

    /// The fault of a [foreign](Symbol::Foreign) character.
    pub(crate) fn foreign(&self, row: usize, site: usize, character: u8) -> Problem {
        problem!(
            "{} has {} at site {}, which is no letter of {}",
            self.records[row].cited(row),
            quoted(&char::from(character).to_string()),
            site + 1,
            self.alphabet
        )
    }

    /// What became of lower-case letters, where they stand among capitals.
    pub(crate) fn notice(&self) -> Option<Message> {
        let count = |is_counted: fn(&u8) -> bool| {
            let all = self.records.iter().flat_map(|record| &record.characters);
            all.filter(|character| is_counted(character)).count()
        };
        let small = count(u8::is_ascii_lowercase);
        if small == 0 || count(u8::is_ascii_uppercase) == 0 {
            return None;
        }
        let letters = counted(small, "lower-case letter");
        Some(Message::from(match self.layout.small {
            Small::Insertion => format!("left out {letters} as insertions, as in A2M"),
            Small::Site => format!("kept {letters} as sites, not as the insertions of A2M"),
        }))
    }

    pub(crate) fn sequence(&self, row: usize) -> Option<Sequence> {
        let record = self.records.get(row)?;
        let mut sites = 0..;
        let mut residues = Vec::new();
        for (character, is_site) in self.layout.marked(record) {
            let site = is_site.then(|| sites.next()).flatten();
            if character.is_ascii_alphabetic()
                || self.alphabet.symbol(character) == Symbol::Ambiguous
            {
                let letter = char::from(character.to_ascii_uppercase());
                residues.push(Residue { letter, site });
            }
        }
        Some(Sequence {
            name: record.name().to_owned(),
            first_number: first_number(record.name()).unwrap_or(1),
            residues,
        })
    }

    /// A record's characters, with each site's as `change` makes it.
    pub(crate) fn changed(&self, row: usize, change: impl Fn(usize, u8) -> u8) -> Vec<u8> {
        let mut site = 0;
        let character = |(character, is_site): (u8, bool)| {
            if !is_site {
                return character;
            }
            site += 1;
            change(site - 1, character)
        };
        let marked = self.layout.marked(&self.records[row]);
        marked.map(character).collect()
    }

    /// Advice for a foreign letter, where the alphabet was only a guess.
    pub(crate) fn doubt(problem: Problem) -> Problem {
        problem
            .advise("correct it")
            .remedy("name the alphabet with", [Hint::Alphabet], "")
    }
}

/// A digit or a stray mark would otherwise pass for a fault in the alignment.
fn require_letters(records: &[Record]) -> Parsed<()> {
    let is_odd = |character: &u8| !character.is_ascii_alphabetic() && !b"-.~*?".contains(character);
    for (row, record) in records.iter().enumerate() {
        if let Some(place) = record.characters.iter().position(is_odd) {
            let rest = String::from_utf8_lossy(&record.characters[place..]);
            return Err(problem!(
                "{} has {} at position {}, which is neither a letter nor a gap; correct it",
                record.cited(row),
                quoted(&String::from_iter(rest.chars().take(1))),
                place + 1
            ));
        }
    }
    Ok(())
}

/// A range that runs backwards is on a genome's other strand, and numbers no residues.
fn first_number(name: &str) -> Option<usize> {
    let (_, range) = name.rsplit_once('/')?;
    let (first, last) = range.split_once('-')?;
    let first = first.parse::<u32>().ok()?;
    (first <= last.parse().ok()?).then_some(first as usize)
}
