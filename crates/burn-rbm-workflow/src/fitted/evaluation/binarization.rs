//! How the data that is measured comes to be zeros and ones, if it does.

use burn_rbm::{Binarized, Examples, Model, ModelFile, Preprocessing};
use serde::Serialize;

use crate::data::{Input, takes_big_values};
use crate::error::Result;
use crate::settings::Binarize;

/// The model with this binarization in place of its own.
pub(super) fn rebinarized(
    file: ModelFile,
    binarize: Option<Binarize>,
    threshold: Option<f64>,
) -> Result<ModelFile> {
    let Some(binarize) = Binarize::implied(binarize, threshold)? else {
        return Ok(file);
    };
    let stored = Binarization::threshold(file.preprocessing()).map(f64::from);
    let step = binarize.step(threshold.or(stored));
    let mut steps = file.preprocessing().to_vec();
    steps.retain(|stored| match stored {
        Preprocessing::Threshold { .. } | Preprocessing::Sample => false,
        // As in training, a threshold of 1 or more is meant for the bytes themselves.
        Preprocessing::ImageBytes => !takes_big_values(step.as_slice()),
        _ => true,
    });
    steps.extend(step);
    Ok(file.with_preprocessing(steps)?)
}

/// How the values of binary units were made zeros and ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, derive_more::Display)]
#[non_exhaustive]
#[serde(tag = "method", rename_all = "kebab-case")]
pub enum Binarization {
    /// The data is zeros and ones as it comes.
    #[display("binary as given")]
    Given,
    /// By a threshold.
    #[display("thresholded at {at}")]
    Threshold {
        /// Values above it became 1.
        at: f32,
    },
    /// By one draw.
    #[display("binarized by one draw (seed {seed})")]
    Sample {
        /// That of the draw.
        seed: u64,
    },
    /// Values between the two are kept.
    #[serde(rename = "none")]
    #[display("not binarized")]
    Grey,
}

impl Binarization {
    /// A model that was trained on draws is measured on one if `draws`, and else on their means.
    pub(super) fn of(input: &Input, draws: bool, seed: u64) -> Self {
        match Self::threshold(input.steps()) {
            Some(at) => Self::Threshold { at },
            None if input.is_binary() => Self::Given,
            None if draws && input.steps().contains(&Preprocessing::Sample) => {
                Self::Sample { seed }
            }
            None => Self::Grey,
        }
    }

    /// The `input` with any draw made. Its other steps are its own.
    pub(super) fn apply<'a>(
        self,
        input: &'a Input,
        model: &Model,
    ) -> Result<Box<dyn Examples + 'a>> {
        Ok(match self {
            Self::Sample { seed } => Box::new(Binarized::new(input, model.input_layer(), seed)?),
            _ => Box::new(input),
        })
    }

    pub(super) fn threshold(steps: &[Preprocessing]) -> Option<f32> {
        steps.iter().find_map(|step| match step {
            Preprocessing::Threshold { at } => Some(*at),
            _ => None,
        })
    }
}
