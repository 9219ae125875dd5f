//! What each hidden unit looks for in a sequence.

use burn_rbm_data::sequences::Alphabet;

use crate::error::Result;
use crate::fitted::Fitted;

/// The weights of a family's model, with those of each site summing to zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Motifs {
    alphabet: Alphabet,
    sites: usize,
    /// Unit after unit.
    weights: Vec<f32>,
    order: Vec<usize>,
}

impl Fitted {
    /// The motif of each feature: exact for one layer, and rough for more.
    pub fn motifs(&self) -> Result<Motifs> {
        let alphabet = self.require_alphabet("a motif")?;
        let letters = alphabet.letters().len();
        let model = self.file().model();
        let mut weights: Vec<f32> = model.filters().transpose().try_into_vec_as()?;
        for site in weights.chunks_exact_mut(letters) {
            let mean = site.iter().sum::<f32>() / letters as f32;
            site.iter_mut().for_each(|weight| *weight -= mean);
        }
        let sites = model.dims()[0] / letters;
        // Large weights on one site alone act as biases, and those on gaps say little of the molecule.
        let strength = |motif: &[f32]| {
            let mut before = 0.0;
            let mut couplings = 0.0;
            for site in motif.chunks(letters) {
                let squares: f32 = site[..letters - 1].iter().map(|own| own * own).sum();
                couplings += squares * before;
                before += squares;
            }
            couplings
        };
        let strengths = Vec::from_iter(weights.chunks(sites * letters).map(strength));
        let mut order = Vec::from_iter(0..strengths.len());
        order.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
        Ok(Motifs {
            alphabet,
            sites,
            weights,
            order,
        })
    }
}

impl Motifs {
    /// The letters that a site has weights for.
    pub fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    /// The numbers of hidden units, sites and letters.
    pub fn dims(&self) -> [usize; 3] {
        [self.order.len(), self.sites, self.alphabet.letters().len()]
    }

    /// A hidden unit's weights, site after site. A positive one raises its input.
    ///
    /// # Panics
    /// If there is no such unit.
    pub fn weights(&self, unit: usize) -> &[f32] {
        let [_, sites, letters] = self.dims();
        &self.weights[unit * sites * letters..][..sites * letters]
    }

    /// All hidden units, with those first whose weights couple different sites most. Gaps do not count.
    pub fn strongest_units(&self) -> &[usize] {
        &self.order
    }
}
