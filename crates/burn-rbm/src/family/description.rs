//! What a model file knows of a family.

use serde::{Deserialize, Serialize};

use crate::batch::Weighing;
use crate::error::{require, require_finite};
use crate::layer::Values;
use crate::tensors::values;
use crate::{Examples, Rbm, Result, Units, VisibleLayer};

/// Half the step over which `Γ″` is taken as the slope of `Γ′`.
const STEP: f32 = 0.02;

/// What a family's sequences are made of. A site has a unit for each letter, and then one for the gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Alphabet {
    /// `ACDEFGHIKLMNPQRSTVWY`.
    Protein,
    /// `ACGU`.
    Rna,
    /// `ACGT`.
    Dna,
}

impl Alphabet {
    /// The number of a site's units.
    pub fn size(self) -> usize {
        match self {
            Self::Protein => 21,
            Self::Rna | Self::Dna => 5,
        }
    }
}

/// What a [`ModelFile`](crate::ModelFile) of aligned sequences knows of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Family {
    alphabet: Alphabet,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hidden_variances: Option<Vec<f32>>,
}

impl Family {
    /// One whose model is yet to be trained.
    pub fn new(alphabet: Alphabet) -> Self {
        Self {
            alphabet,
            hidden_variances: None,
        }
    }

    /// Records the [`hidden_variances`](Self::hidden_variances) of an `rbm` on its training `data`.
    pub fn measured(self, rbm: &Rbm, data: &dyn Examples) -> Result<Self> {
        let rbm = rbm.mask_averaged();
        let [below, above] = [-STEP, STEP].map(|shift| {
            let mut tensors = rbm.plain_tensors();
            tensors.hidden_bias = tensors.hidden_bias + shift;
            rbm.clone().with_tensors(tensors)
        });
        let [_, hidden] = rbm.dims();
        let mut sums = vec![0.0; hidden];
        let all = Weighing::of(data)?;
        for chunk in all.along(rbm.checked_batches(data, Values::Means)?) {
            let (rows, weights) = chunk?;
            let rows = rows.into_tensor(&rbm.device().without_autodiff());
            let rises = values(above.hidden_probs(rows.clone())? - below.hidden_probs(rows)?);
            for (row, weight) in weights.present(rises.chunks_exact(hidden)) {
                for (sum, &rise) in sums.iter_mut().zip(row) {
                    *sum += weight * f64::from(rise);
                }
            }
        }
        let mean = |sum: f64| (sum / all.total()) as f32 / (2.0 * STEP);
        let variances = Vec::from_iter(sums.into_iter().map(mean));
        Ok(Self {
            hidden_variances: require_finite("variances", &variances)
                .ok()
                .map(|()| variances),
            ..self
        })
    }

    /// Its letters.
    pub fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    /// Each hidden unit's variance given a sequence, `Γ″`, on average over the training sequences. It
    /// says how strongly the unit couples two sites.
    pub fn hidden_variances(&self) -> Option<&[f32]> {
        self.hidden_variances.as_deref()
    }

    /// Refuses a `layer` that is not a group over the alphabet for each site.
    pub(crate) fn check(&self, layer: &VisibleLayer) -> Result<()> {
        let letters = letters_of(layer)?;
        let expected = "a unit for each letter and the gap";
        require(letters == self.alphabet.size(), "a site", expected, letters)?;
        require_finite("variances", self.hidden_variances().unwrap_or_default())
    }
}

/// The size of a `layer`'s groups, which must be all that it has and all alike.
pub(super) fn letters_of(layer: &VisibleLayer) -> Result<usize> {
    let letters = layer.variables().next().map_or(0, |(_, span)| span.len());
    for (units, span) in layer.variables() {
        require(
            units == Units::Categorical && span.len() == letters && letters <= 256,
            "the visible units of a family",
            "categorical groups of one size, which is at most 256",
            format_args!("{} {units} units", span.len()),
        )?;
    }
    Ok(letters)
}
