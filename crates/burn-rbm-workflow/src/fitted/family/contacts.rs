//! The pairs of sites that may touch.

use std::path::Path;

use burn_rbm::family::{Family, contact_scores};
use burn_rbm_data::RowWriter;

use super::Reference;
use crate::error::{FamilyError, Result};
use crate::fitted::{Columns, Fitted, Values};

/// Sites that are nearer than this along the chain touch in any fold, and so are not ranked as a rule.
pub const MIN_SEPARATION: usize = 5;

/// A score for each pair of sites. The higher it is, the likelier they are to touch.
#[derive(Clone, Debug, PartialEq)]
pub struct Contacts {
    sites: usize,
    scores: Vec<f32>,
}

/// One pair of sites.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// Counted from 0, with the lower first.
    pub sites: [usize; 2],
    /// Its score.
    pub score: f32,
}

impl Fitted {
    /// How strongly a family's model couples each pair of sites, as
    /// [`contact_scores`](burn_rbm::family::contact_scores) defines it.
    pub fn contacts(&self) -> Result<Contacts> {
        let rbm = self.family_rbm("‹contacts()›")?;
        let variances = self.file().family().and_then(Family::hidden_variances);
        Ok(Contacts {
            sites: rbm.visible_layer().variables().count(),
            scores: contact_scores(rbm, variances.ok_or(FamilyError::NoVariances)?)?,
        })
    }
}

impl Contacts {
    /// The number of sites.
    pub fn sites(&self) -> usize {
        self.sites
    }

    /// The symmetric matrix, row after row. Its diagonal is 0.
    pub fn scores(&self) -> &[f32] {
        &self.scores
    }

    /// The pairs that are at least so far apart, with the highest score first.
    pub fn ranked(&self, min_separation: usize) -> Vec<Contact> {
        let mut pairs = Vec::new();
        for first in 0..self.sites {
            let seconds = first.saturating_add(min_separation.max(1))..self.sites;
            pairs.extend(seconds.map(|second| Contact {
                sites: [first, second],
                score: self.scores[first * self.sites + second],
            }));
        }
        pairs.sort_by(|a, b| b.score.total_cmp(&a.score));
        pairs
    }

    /// The [ranked](Self::ranked) pairs as `site_i`, `site_j` and `score`, with the sites counted
    /// from 1. A `reference` adds its own numbers as `residue_i` and `residue_j`, or NaN at its gaps.
    pub fn ranking(&self, min_separation: usize, reference: Option<&Reference>) -> Values {
        let mut names = vec!["site_i", "site_j", "score"];
        let numbers = reference.map(Reference::site_numbers);
        if numbers.is_some() {
            names.extend(["residue_i", "residue_j"]);
        }
        let mut values = Vec::new();
        for Contact { sites, score } in self.ranked(min_separation) {
            values.extend(sites.map(|site| (site + 1) as f32));
            values.push(score);
            if let Some(numbers) = &numbers {
                let number = |site: usize| Some((*numbers.get(site)?)? as f32);
                values.extend(sites.map(|site| number(site).unwrap_or(f32::NAN)));
            }
        }
        let columns = Columns::of_numbers(names.into_iter().map(String::from).collect());
        Values { columns, values }
    }

    /// Writes the matrix as `.npy`, `.csv` or `.parquet`, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let names = Vec::from_iter((1..=self.sites).map(|site| format!("site{site}")));
        let mut writer = RowWriter::create(path.as_ref(), self.sites, &names, None)?;
        writer.write(&self.scores)?;
        Ok(writer.finish()?)
    }
}
