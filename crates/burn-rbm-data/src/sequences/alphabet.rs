//! The letters of a site.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Sequences are of nucleotides if at least this share of their letters are A, C, G, T, U or N.
const NUCLEOTIDE_SHARE: f64 = 0.9;

/// What sequences are made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Alphabet {
    /// The 20 amino acids.
    Protein,
    /// A, C, G and U. A T is read as U.
    Rna,
    /// A, C, G and T. A U is read as T.
    Dna,
}

/// What a character at a site stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Symbol {
    Level(u8),
    /// One of several letters, or a rare one that has no level.
    Ambiguous,
    Foreign,
}

impl Alphabet {
    /// The levels of a site, in their order. The gap, `-`, is the last.
    pub fn letters(self) -> &'static str {
        match self {
            Self::Protein => "ACDEFGHIKLMNPQRSTVWY-",
            Self::Rna => "ACGU-",
            Self::Dna => "ACGT-",
        }
    }

    /// The level of the gap, which is also the number of the other letters.
    pub fn gap(self) -> u8 {
        self.letters().len() as u8 - 1
    }

    /// The letter of a level. Any beyond the last is the gap.
    pub fn letter(self, level: u8) -> char {
        char::from(self.letters().as_bytes()[usize::from(level.min(self.gap()))])
    }

    /// The level of a letter in either case, or of a gap.
    pub fn level(self, letter: char) -> Option<u8> {
        match self.symbol(u8::try_from(letter).ok()?) {
            Symbol::Level(level) => Some(level),
            _ => None,
        }
    }

    pub(crate) fn symbol(self, character: u8) -> Symbol {
        let letter = match (self, character.to_ascii_uppercase()) {
            (_, b'.' | b'~' | b'*') => b'-',
            (Self::Rna, b'T') => b'U',
            (Self::Dna, b'U') => b'T',
            (_, letter) => letter,
        };
        let ambiguous: &[u8] = match self {
            Self::Protein => b"BJOUXZ?",
            Self::Rna | Self::Dna => b"BDHKMNRSVWXY?",
        };
        match self.letters().bytes().position(|own| own == letter) {
            Some(level) => Symbol::Level(level as u8),
            None if ambiguous.contains(&letter) => Symbol::Ambiguous,
            None => Symbol::Foreign,
        }
    }

    /// The one that suits these characters.
    pub(crate) fn of(characters: impl Iterator<Item = u8>) -> Self {
        let mut counts = [0_u64; 256];
        for character in characters {
            counts[usize::from(character.to_ascii_uppercase())] += 1;
        }
        let count = |letters: &str| -> u64 {
            let each = letters.bytes().map(|letter| counts[usize::from(letter)]);
            each.sum()
        };
        let nucleotides = count("ACGTUN");
        let all = nucleotides + count("BDEFHIJKLMOPQRSVWYZ");
        if (nucleotides as f64) < NUCLEOTIDE_SHARE * all as f64 {
            Self::Protein
        } else if count("U") > count("T") {
            Self::Rna
        } else {
            Self::Dna
        }
    }
}

impl fmt::Display for Alphabet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Protein => "protein",
            Self::Rna => "RNA",
            Self::Dna => "DNA",
        })
    }
}
