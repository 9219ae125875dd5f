//! How the free energy changes with a few letters.

use std::iter::zip;

use super::description::letters_of;
use crate::error::{require, require_size};
use crate::primitives::{Primitives, with_primitives};
use crate::tensors::{tensor, values};
use crate::{Rbm, Result};

/// The hidden inputs that are held at once.
const BATCH_VALUES: usize = 1 << 20;

/// A letter at a site. Both are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mutation {
    /// Where it is.
    pub site: usize,
    /// What the site becomes.
    pub letter: u8,
}

/// The free energy of a family's model, in a form where changing a letter costs one row of weights.
///
/// ```
/// use burn_rbm::family::{Landscape, Mutation};
/// use burn_rbm::{Backend, RbmConfig, Units, VisibleLayer};
///
/// let layer = VisibleLayer::default().then(Units::Categorical, 5).then(Units::Categorical, 5);
/// let rbm = RbmConfig::for_layer(layer, 3).init(&Backend::default().device()?)?;
/// let variants = [vec![], vec![Mutation { site: 1, letter: 3 }]];
/// let scores = Landscape::new(&rbm)?.scores(&[0, 2], &variants)?;
/// assert!(scores[0] == 0.0 && scores[1] != 0.0);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
pub struct Landscape {
    pub(super) letters: usize,
    pub(super) hidden: usize,
    weight: Vec<f32>,
    bias: Vec<f32>,
    /// From rows of the hidden units' inputs to `Σⱼ Γⱼ` for each.
    pub(super) log_partitions: Box<dyn Fn(Vec<f32>) -> Vec<f32>>,
}

impl Landscape {
    /// That of an RBM whose visible units are categorical groups of one size.
    pub fn new(rbm: &Rbm) -> Result<Self> {
        let letters = letters_of(rbm.visible_layer())?;
        let rbm = rbm.mask_averaged();
        let [_, hidden] = rbm.dims();
        let tensors = rbm.plain_tensors();
        let device = rbm.device().without_autodiff();
        let log_partitions: Box<dyn Fn(Vec<f32>) -> Vec<f32>> = with_primitives!(&device, |ops| {
            let layer = rbm.machine(ops.clone()).hidden;
            Box::new(move |inputs| {
                let dims = [inputs.len() / hidden, hidden];
                values(layer.log_partition(&ops.load(tensor(inputs, dims, ops.device()))))
            })
        });
        Ok(Self {
            letters,
            hidden,
            weight: values(tensors.weight),
            bias: values(tensors.visible_bias),
            log_partitions,
        })
    }

    /// The number of sites.
    pub fn sites(&self) -> usize {
        self.bias.len() / self.letters
    }

    /// For each of the `variants`, the free energy of the `reference` less its own. So a higher
    /// score is a likelier sequence. Of two mutations at one site, the later counts.
    pub fn scores(&self, reference: &[u8], variants: &[Vec<Mutation>]) -> Result<Vec<f32>> {
        require_size("sites", self.sites(), reference.len())?;
        self.check(reference)?;
        let base = self.inputs(reference);
        let own = (self.log_partitions)(base.clone())[0];
        let mut scores = Vec::with_capacity(variants.len());
        let mut sequence = reference.to_vec();
        for batch in variants.chunks((BATCH_VALUES / self.hidden).max(1)) {
            let mut inputs = base.repeat(batch.len());
            let mut gains = vec![0.0; batch.len()];
            let rows = zip(inputs.chunks_exact_mut(self.hidden), &mut gains);
            for (variant, (inputs, gain)) in zip(batch, rows) {
                for &Mutation { site, letter } in variant {
                    let expected = "below the number of sites";
                    require(site < self.sites(), "a site", expected, site)?;
                    self.check(&[letter])?;
                    *gain += self.replace(inputs, site, [sequence[site], letter]);
                    sequence[site] = letter;
                }
                for &Mutation { site, .. } in variant {
                    sequence[site] = reference[site];
                }
            }
            let pairs = zip(gains, (self.log_partitions)(inputs));
            scores.extend(pairs.map(|(gain, log_partition)| gain + (log_partition - own)));
        }
        Ok(scores)
    }

    pub(super) fn check(&self, letters: &[u8]) -> Result<()> {
        let last = letters.iter().copied().max().unwrap_or_default();
        let expected = "below the number of a site's units";
        require(usize::from(last) < self.letters, "a letter", expected, last)
    }

    /// What a sequence sends to the hidden units.
    pub(super) fn inputs(&self, sequence: &[u8]) -> Vec<f32> {
        let mut inputs = vec![0.0; self.hidden];
        for (site, &letter) in sequence.iter().enumerate() {
            let weights = self.weights(self.unit(site, letter));
            zip(&mut inputs, weights).for_each(|(input, weight)| *input += weight);
        }
        inputs
    }

    /// Changes the hidden `inputs` as a site goes from one letter to another, and gives the gain in bias.
    pub(super) fn replace(&self, inputs: &mut [f32], site: usize, letters: [u8; 2]) -> f32 {
        let [old, new] = letters.map(|letter| self.unit(site, letter));
        for (input, (old, new)) in zip(inputs, zip(self.weights(old), self.weights(new))) {
            *input += new - old;
        }
        self.bias[new] - self.bias[old]
    }

    fn unit(&self, site: usize, letter: u8) -> usize {
        site * self.letters + usize::from(letter)
    }

    fn weights(&self, unit: usize) -> &[f32] {
        &self.weight[unit * self.hidden..][..self.hidden]
    }
}
