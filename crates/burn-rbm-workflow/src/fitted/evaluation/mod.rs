//! Measuring a model on data.

mod binarization;
mod figures;
mod likelihood;
mod measuring;
mod predictions;
mod samples;

pub use binarization::Binarization;
pub use figures::{DeepEvaluation, Evaluated, RbmEvaluation};
pub use likelihood::{BaselineRows, LikelihoodFigures, LikelihoodSettings, Method};
pub use measuring::EvaluationSettings;
pub use predictions::{ClassRow, ClassTable, TargetError};
