//! A model that takes raw data, and all that it does with it.

mod chains;
mod decoding;
mod evaluation;
mod export;
mod family;
mod fixed;
mod import;
mod imputation;
mod loadings;
mod model;
mod outputs;
mod probe;
mod ratings;
mod sampling;
mod values;

pub use chains::{ChainSampler, ChainSettings};
pub use evaluation::{
    BaselineRows, Binarization, DeepEvaluation, Evaluated, EvaluationSettings, LikelihoodFigures,
    LikelihoodSettings, Method, RbmEvaluation,
};
pub use evaluation::{ClassRow, ClassTable, TargetError};
pub use export::{Array, Export};
pub use family::{
    Contact, Contacts, MIN_SEPARATION, Motifs, MutationMap, MutationRow, Reference, VariantScores,
};
pub use fixed::Fixed;
pub use import::WeightLayout;
pub use imputation::{Imputation, ImputeSettings, Imputer};
pub use loadings::{Loadings, Overview};
pub use model::{Fitted, MODEL_FILE, model_path};
pub use outputs::Prediction;
pub use probe::ProbeSettings;
pub use ratings::{
    PredictedRatings, RatingErrors, Recommendations, Recommender, Unknowns, UserFeatures,
};
pub use sampling::{Drawn, SampleSettings};
pub use values::{Columns, Values};
