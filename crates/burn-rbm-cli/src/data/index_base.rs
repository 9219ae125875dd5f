//! Which index of an svmlight file is a model's first input.

use burn_rbm::{IndexBase, ModelFile, Units};
use burn_rbm_data::{Dataset, ReadOptions};
use serde::{Deserialize, Serialize};

/// The value of `--index-base`.
#[derive(Clone, Copy, Debug, clap::ValueEnum, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub(super) enum FirstIndex {
    #[value(name = "0")]
    Zero,
    #[value(name = "1")]
    One,
}

impl FirstIndex {
    pub(super) fn apply(self, options: ReadOptions) -> ReadOptions {
        options.with_index_base(match self {
            Self::Zero => burn_rbm_data::IndexBase::Zero,
            Self::One => burn_rbm_data::IndexBase::One,
        })
    }

    /// `None` if the model does not tell.
    pub(super) fn of(file: &ModelFile) -> Option<Self> {
        match file.index_base() {
            Some(IndexBase::Zero) => Some(Self::Zero),
            Some(IndexBase::One) => Some(Self::One),
            None => has_idle_first_input(file).then_some(Self::Zero),
        }
    }
}

/// A file that counts from 1 and is read from 0 leaves the first input empty, or with one level.
fn has_idle_first_input(file: &ModelFile) -> bool {
    let variables = file.model().input_layer().variables();
    match (variables.clone().next(), file.base_rates()) {
        (Some((Units::Categorical, levels)), _) => levels.len() == 1,
        (Some((kind, _)), Some(rates)) => {
            let means = rates.means();
            let mut alike = variables.filter(|(units, _)| *units == kind);
            alike.all(|(_, span)| means[0].abs() <= means[span.start].abs())
        }
        _ => false,
    }
}

/// Records in the model how the indices of its training data were counted, if it had any.
pub(crate) fn with_index_base(file: ModelFile, train: &Dataset) -> ModelFile {
    match train.index_base() {
        Some(burn_rbm_data::IndexBase::Zero) => file.with_index_base(IndexBase::Zero),
        Some(burn_rbm_data::IndexBase::One) => file.with_index_base(IndexBase::One),
        None => file,
    }
}

impl TryFrom<u8> for FirstIndex {
    type Error = &'static str;

    fn try_from(index: u8) -> Result<Self, Self::Error> {
        match index {
            0 => Ok(Self::Zero),
            1 => Ok(Self::One),
            _ => Err("expected 0 or 1"),
        }
    }
}

impl From<FirstIndex> for u8 {
    fn from(index: FirstIndex) -> Self {
        index as u8
    }
}
