//! How well mutants of a reference fit the family.

use std::path::Path;

use burn_rbm::family::{Landscape, Mutation};
use burn_rbm_data::sequences::{Alphabet, Substitution, substitutions};
use burn_rbm_data::write_id_rows;

use super::Reference;
use crate::data::Data;
use crate::error::{FamilyError, Result};
use crate::fitted::Fitted;
use crate::observer::Warning;

const WORK: &str = "‹mutations()›";

/// The scores of some variants: each the reference's free energy less its own, so that a higher one
/// is fitter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VariantScores {
    /// Such as `V29A`.
    pub names: Vec<String>,
    /// One for each. It is NaN for a variant that the model cannot judge.
    pub scores: Vec<f32>,
}

/// The score of every letter at every residue of a reference that lies at a site.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MutationMap {
    /// The reference's name.
    pub name: String,
    /// What it is made of.
    pub alphabet: Alphabet,
    /// In the reference's order.
    pub rows: Vec<MutationRow>,
}

/// The scores at one residue.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MutationRow {
    /// As the reference counts.
    pub number: usize,
    /// The reference's letter, whose score is 0.
    pub wild_type: char,
    /// For each of the alphabet's letters, without the gap.
    pub scores: Vec<f32>,
}

impl Fitted {
    /// Scores all single mutants of the `reference`.
    pub fn mutation_map(&self, reference: &Reference) -> Result<MutationMap> {
        let alphabet = reference.alphabet;
        let residues = reference.numbered();
        let residues = residues.filter_map(|(number, residue)| Some((number, residue.site?)));
        let residues = Vec::from_iter(residues);
        if residues.is_empty() {
            let name = reference.name().to_owned();
            return Err(FamilyError::EmptyReference { name }.into());
        }
        let singles = |&(_, site): &(usize, usize)| {
            (0..alphabet.gap()).map(move |letter| vec![Mutation { site, letter }])
        };
        let variants = Vec::from_iter(residues.iter().flat_map(singles));
        let scores = self
            .landscape(reference)?
            .scores(&reference.letters, &variants)?;
        let row = |(&(number, site), scores): (&(usize, usize), &[f32])| MutationRow {
            number,
            wild_type: alphabet.letter(reference.letters[site]),
            scores: scores.to_vec(),
        };
        let rows = residues.iter().zip(scores.chunks(alphabet.gap().into()));
        Ok(MutationMap {
            name: reference.name().to_owned(),
            alphabet,
            rows: rows.map(row).collect(),
        })
    }

    /// Scores the `variants` of a `reference`, in their order. They are a list, or a column of a
    /// table, with names as [`substitutions`] reads them.
    ///
    /// A wrong wild-type letter is an error. A variant gets NaN, with a warning, if it has a stop or
    /// changes a residue that lies at no site.
    pub fn score_variants(&self, reference: &Reference, variants: &Data) -> Result<VariantScores> {
        let landscape = self.landscape(reference)?;
        let names = self.reader().variants(variants)?;
        let changes = names
            .iter()
            .map(|name| substitutions(name).unwrap_or_default());
        let changes = Vec::from_iter(changes);
        let data = variants.to_string();
        require_fit(reference, &data, &names, &changes)?;

        let mutations = |changes: &Vec<Substitution>| {
            let each = changes.iter().map(|change| reference.mutation(change));
            each.collect::<Option<Vec<_>>>()
        };
        let mutations = Vec::from_iter(changes.iter().map(mutations));
        let known = Vec::from_iter(mutations.iter().flatten().cloned());
        if let Some(first) = mutations.iter().position(Option::is_none) {
            let example = names[first].clone();
            let range = reference.range();
            if known.is_empty() {
                let fitting_start = reference.fitting_start(&changes.concat());
                let error = FamilyError::NoScores {
                    data,
                    example,
                    range,
                    fitting_start,
                };
                return Err(error.into());
            }
            self.observer().warn(Warning::UnscoredVariants {
                data,
                count: names.len() - known.len(),
                example,
                range,
            });
        }
        let mut found = landscape.scores(&reference.letters, &known)?.into_iter();
        let score = |own: &Option<_>| own.as_ref().and_then(|_| found.next()).unwrap_or(f32::NAN);
        let scores = mutations.iter().map(score).collect();
        Ok(VariantScores { names, scores })
    }

    fn landscape(&self, reference: &Reference) -> Result<Landscape> {
        let rbm = self.family_rbm(WORK)?;
        if self.alphabet() != Some(reference.alphabet) {
            return Err(FamilyError::OtherReference.into());
        }
        Ok(Landscape::new(rbm)?)
    }
}

/// Refuses variants that cannot be of this `reference`.
fn require_fit(
    reference: &Reference,
    data: &str,
    names: &[String],
    changes: &[Vec<Substitution>],
) -> Result<(), FamilyError> {
    for (name, own) in names.iter().zip(changes) {
        let variant = || format!("{data}: {name}");
        for (index, change) in own.iter().enumerate() {
            let &Substitution { number, to, .. } = change;
            if let Some(found) = reference.contradicts(change) {
                return Err(FamilyError::WildType {
                    variant: variant(),
                    number,
                    found,
                    range: reference.range(),
                    fitting_start: reference.fitting_start(&changes.concat()),
                });
            }
            if reference.alphabet.level(to).is_none() {
                return Err(FamilyError::MutantLetter {
                    variant: variant(),
                    letter: to,
                    alphabet: reference.alphabet,
                });
            }
            if own[..index].iter().any(|earlier| earlier.number == number) {
                let variant = variant();
                return Err(FamilyError::ChangedTwice { variant, number });
            }
        }
    }
    Ok(())
}

impl MutationMap {
    /// Each single mutant by its name, residue after residue.
    pub fn variants(&self) -> VariantScores {
        let mut names = Vec::new();
        let mut scores = Vec::new();
        for row in &self.rows {
            for (letter, &score) in self.alphabet.letters().chars().zip(&row.scores) {
                if letter != row.wild_type {
                    names.push(format!("{}{}{letter}", row.wild_type, row.number));
                    scores.push(score);
                }
            }
        }
        VariantScores { names, scores }
    }
}

impl VariantScores {
    /// Writes the columns `mutant` and `score` atomically: as Parquet if `path` ends in `.parquet`,
    /// and else as CSV.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let rows = self.names.iter().zip(&self.scores);
        let rows = rows.map(|(name, &score)| ([name.as_str()], [score]));
        Ok(write_id_rows(path.as_ref(), &["mutant", "score"], rows)?)
    }
}
