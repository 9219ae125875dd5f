//! What is particular to data that is an alignment.

use std::sync::Arc;

use burn_rbm::family::{self, Relatives};
use burn_rbm::{Examples, Generator, ModelFile};
use burn_rbm_data::sequences::Alphabet;

use super::Input;
use super::filling::Filling;
use crate::error::Result;
use crate::observer::{Note, Observer, Work};

/// For the weights, an ambiguous letter agrees only with another such.
const UNKNOWN: u8 = u8::MAX;

/// One ambiguous letter in so many is too rare to be worth drawing at each step.
const RARE: u64 = 1000;

impl Input {
    /// Its letters, if it is an alignment.
    pub(crate) fn alphabet(&self) -> Option<Alphabet> {
        self.dataset.alphabet()
    }

    /// Says what an alignment is. Unless it has weights or `identity` is 0, each sequence gets 1 ÷ the
    /// number of its relatives.
    pub(crate) fn reweighted(mut self, identity: f64, observer: &dyn Observer) -> Result<Self> {
        let Some(alphabet) = self.alphabet() else {
            return Ok(self);
        };
        let sites = self.dataset.matrix().columns();
        let mut effective = None;
        if self.weights.is_none() && identity > 0.0 {
            let meter = observer.meter(Work::Reweighting);
            let relatives = Relatives::find(&self.letters(), sites, identity, meter)?;
            effective = Some((relatives.effective_number(), identity));
            if relatives.counts().iter().any(|&count| count > 1) {
                self.weights = Some(relatives.weights()?);
                self.relatives = Some(Arc::new(relatives));
            }
        }
        observer.note(Note::Family {
            data: self.name().to_owned(),
            alphabet,
            sequences: self.dims()[0],
            sites,
            effective,
        });
        Ok(self)
    }

    /// For reweighted sequences: those that are kept, and a `share` that has no relative among them.
    pub(super) fn split_relatives(&self, share: f64, seed: u64) -> Option<[Self; 2]> {
        let generator = &mut Generator::new(seed);
        let parts = self.relatives.as_ref()?.split(share, generator)?;
        Some(parts.map(|rows| self.select(&rows)))
    }

    /// The same for training, with a neighbour's letter for each ambiguous one if those are rare.
    pub(crate) fn without_rare_ambiguity(mut self, observer: &dyn Observer) -> Self {
        let matrix = self.dataset.matrix();
        let letters = (matrix.rows() * matrix.columns()) as u64;
        let count = self.gap_count();
        if self.alphabet().is_some() && count > 0 && count * RARE <= letters {
            let data = self.name().to_owned();
            observer.note(Note::RareAmbiguity { data, count });
            self.filling = Filling::StandIns;
        }
        self
    }

    /// Row after row.
    fn letters(&self) -> Vec<u8> {
        let matrix = self.dataset.matrix();
        let mut letters = vec![0; matrix.rows() * matrix.columns()];
        for (row, letters) in letters.chunks_exact_mut(matrix.columns()).enumerate() {
            matrix.for_each_nonzero(row, |site, level| letters[site] = level as u8);
            if let Some(gaps) = self.gaps() {
                gaps.for_each_nonzero(row, |site, _| letters[site] = UNKNOWN);
            }
        }
        letters
    }
}

/// The letters of a model of a family.
pub(crate) fn alphabet_of(file: &ModelFile) -> Option<Alphabet> {
    Some(match file.family()?.alphabet() {
        family::Alphabet::Protein => Alphabet::Protein,
        family::Alphabet::Rna => Alphabet::Rna,
        family::Alphabet::Dna => Alphabet::Dna,
    })
}

/// Records in the model that its data is an alignment, if it is.
pub(crate) fn with_alphabet(file: ModelFile, train: &Input) -> Result<ModelFile> {
    let alphabet = match train.alphabet().or(alphabet_of(&file)) {
        None => return Ok(file),
        Some(Alphabet::Protein) => family::Alphabet::Protein,
        Some(Alphabet::Rna) => family::Alphabet::Rna,
        Some(Alphabet::Dna) => family::Alphabet::Dna,
    };
    Ok(file.with_family(family::Family::new(alphabet))?)
}

/// Records what the contacts of a trained family need, so that they need no data.
pub(crate) fn with_hidden_variances(file: ModelFile, train: &Input) -> Result<ModelFile> {
    let Some(family) = file.family().cloned() else {
        return Ok(file);
    };
    match file.model().truncated(1)? {
        burn_rbm::Model::Rbm(rbm) => Ok(file.with_family(family.measured(&rbm, train)?)?),
        _ => Ok(file),
    }
}
