//! What an evaluation finds.

use burn_rbm::{
    Evaluation, Examples, Fidelity, GroupLayout, Model, Output, Preprocessing, RowWeights,
    Topography,
};
use serde::Serialize;

use super::{Binarization, ClassTable, LikelihoodFigures, TargetError};
use crate::error::Result;

/// A model's figures on some data, by its kind.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Evaluated {
    /// Of one RBM, which may be a classifier.
    Rbm(Box<RbmEvaluation>),
    /// Of a stack or a fine-tuned network.
    Deep(DeepEvaluation),
}

impl Evaluated {
    /// A classifier's figures for each class, if the data has labels.
    pub fn classes(&self) -> Option<&ClassTable> {
        match self {
            Self::Rbm(figures) => figures.classes.as_ref(),
            Self::Deep(figures) => figures.classes.as_deref(),
        }
    }

    /// How well the samples match the data, if any were given.
    pub fn samples(&self) -> Option<&Fidelity> {
        match self {
            Self::Rbm(figures) => figures.samples.as_ref(),
            Self::Deep(figures) => figures.samples.as_deref(),
        }
    }
}

/// The figures of one RBM.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RbmEvaluation {
    /// Its input units.
    pub visible: usize,
    /// Its hidden units.
    pub hidden: usize,
    /// The share of them that dropout kept in training.
    pub keep_rate: f64,
    /// What was done to the values of binary units.
    pub preprocessing: Vec<Preprocessing>,
    /// How they became zeros and ones.
    pub binarization: Binarization,
    /// Of its reconstructions and its hidden units.
    #[serde(flatten)]
    pub figures: Evaluation,
    /// Those of its hidden units, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub groups: Option<GroupLayout>,
    /// The order within them.
    #[serde(flatten)]
    pub topography: Option<Topography>,
    /// For a classifier on data with labels, the share of the rows that it gets wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_error: Option<f64>,
    /// The same for each class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<ClassTable>,
    /// If it was asked for.
    #[serde(flatten)]
    pub likelihood: Option<LikelihoodFigures>,
    /// How well the samples match the data, if any were given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<Fidelity>,
}

/// The figures of a stack or a fine-tuned network.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeepEvaluation {
    /// Its inputs.
    pub visible: usize,
    /// Its hidden layers.
    pub widths: Vec<usize>,
    /// Those that were measured.
    pub rows: usize,
    /// If they have weights, the number of rows that they stand for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_weight: Option<f64>,
    /// Of the reconstruction through all the layers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub squared_error: Option<f64>,
    /// For a classifier on data with labels, the share of the rows that it gets wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_error: Option<f64>,
    /// The same for each class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<Box<ClassTable>>,
    /// For a regressor on data with its targets, how far it misses each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<TargetError>,
    /// Each RBM of a stack, on the features of those below it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<Evaluation>,
    /// How well the samples match the data, if any were given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<Box<Fidelity>>,
}

impl DeepEvaluation {
    pub(super) fn new(
        model: &Model,
        data: &dyn Examples,
        class_error: Option<f64>,
        samples: Option<Fidelity>,
    ) -> Result<Self> {
        let mut layers = Vec::new();
        if let Model::Dbn(dbn) = model {
            for (index, rbm) in dbn.layers().iter().enumerate() {
                layers.push(match index {
                    0 => rbm.evaluate(data)?,
                    _ => rbm.evaluate(&dbn.truncated(index)?.features(data)?)?,
                });
            }
        }
        let reconstructs = model.check_output(Output::Reconstruction).is_ok();
        Ok(Self {
            visible: model.dims()[0],
            widths: model.widths(),
            rows: data.dims()[0],
            total_weight: data.weights().map(RowWeights::total),
            squared_error: reconstructs
                .then(|| model.squared_error(data))
                .transpose()?,
            class_error,
            classes: None,
            targets: Vec::new(),
            layers,
            samples: samples.map(Box::new),
        })
    }
}
