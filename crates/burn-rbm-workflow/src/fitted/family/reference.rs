//! The sequence that mutants are compared with, and that numbers the residues.

use burn_rbm::family::Mutation;
use burn_rbm_data::sequences::{Alphabet, Residue, Sequence, Substitution};

use crate::data::Data;
use crate::error::{FamilyError, Result};
use crate::fitted::Fitted;

/// Fewer different residues than these would fit some other numbering by chance.
const FEWEST_FOR_A_SHIFT: usize = 4;

/// A sequence that is aligned to a model's sites. [`Fitted::reference`] reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub(super) alphabet: Alphabet,
    sequence: Sequence,
    /// The level at each site.
    pub(super) letters: Vec<u8>,
}

impl Fitted {
    /// The first sequence of a FASTA or A2M file, which may be the whole alignment. It must have the
    /// model's sites.
    pub fn reference(&self, data: &Data) -> Result<Reference> {
        let alphabet = self.require_alphabet("‹reference›")?;
        let dataset = self.reader().with_text_kept().dataset(data)?;
        let data = data.to_string();
        let sequence = dataset
            .sequence(0)
            .ok_or(FamilyError::NoReference { data })?;
        let mut letters = vec![alphabet.gap(); dataset.matrix().columns()];
        for &Residue { letter, site, .. } in &sequence.residues {
            let Some(site) = site else { continue };
            letters[site] = alphabet.level(letter).ok_or_else(|| {
                let name = sequence.name.clone();
                FamilyError::AmbiguousReference { name, letter, site }
            })?;
        }
        Ok(Reference {
            alphabet,
            sequence,
            letters,
        })
    }
}

impl Reference {
    /// Gives its first residue this `number`, whatever its name says.
    #[must_use]
    pub fn with_first_residue(mut self, number: u32) -> Self {
        self.sequence.first_number = number as usize;
        self
    }

    /// The first word of its header.
    pub fn name(&self) -> &str {
        &self.sequence.name
    }

    /// For each site, the number of its residue there, unless it has a gap. Its insertions count.
    pub fn site_numbers(&self) -> Vec<Option<usize>> {
        let mut numbers = vec![None; self.letters.len()];
        for (number, residue) in self.numbered() {
            residue.site.inspect(|&site| numbers[site] = Some(number));
        }
        numbers
    }

    pub(super) fn numbered(&self) -> impl Iterator<Item = (usize, Residue)> {
        (self.sequence.first_number..).zip(self.sequence.residues.iter().copied())
    }

    /// The numbers of its first and last residues.
    pub(super) fn range(&self) -> [usize; 2] {
        let first = self.sequence.first_number;
        [
            first,
            (first + self.sequence.residues.len()).saturating_sub(1),
        ]
    }

    /// The letter that it has in place of the one that a substitution starts from.
    pub(super) fn contradicts(&self, change: &Substitution) -> Option<char> {
        let own = self.residue(change.number)?.letter;
        (!self.are_alike(own, change.from)).then_some(own)
    }

    /// What a substitution does to the sites, unless the model cannot tell.
    pub(super) fn mutation(&self, change: &Substitution) -> Option<Mutation> {
        Some(Mutation {
            site: self.residue(change.number)?.site?,
            letter: self
                .alphabet
                .level(change.to)
                .filter(|_| change.to != '*')?,
        })
    }

    /// The only number for its first residue with which it has all the letters that these start from.
    pub(super) fn fitting_start(&self, changes: &[Substitution]) -> Option<usize> {
        let mut known = Vec::from_iter(changes.iter().map(|each| (each.number, each.from)));
        known.sort_unstable();
        known.dedup();
        let &(lowest, _) = known
            .first()
            .filter(|_| known.len() >= FEWEST_FOR_A_SHIFT)?;
        let residues = &self.sequence.residues;
        let fits = |&start: &usize| {
            known.iter().all(|&(number, letter)| {
                let own = residues.get(number - start);
                own.is_some_and(|own| self.are_alike(own.letter, letter))
            })
        };
        let mut starts = (lowest.saturating_sub(residues.len())..=lowest).filter(fits);
        starts.next().filter(|_| starts.next().is_none())
    }

    fn residue(&self, number: usize) -> Option<&Residue> {
        let place = number.checked_sub(self.sequence.first_number)?;
        self.sequence.residues.get(place)
    }

    /// T is U among nucleotides.
    fn are_alike(&self, first: char, second: char) -> bool {
        let level = self.alphabet.level(first);
        first == second || level.is_some() && level == self.alphabet.level(second)
    }
}
