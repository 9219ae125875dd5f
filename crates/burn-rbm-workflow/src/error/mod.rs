//! What can go wrong.

mod data;
mod family;
mod model;
mod ratings;
mod resume;
mod root;
mod setting;

pub use data::{Cell, ClassifierKind, DataError, LikelihoodUse, WidthHint};
pub use family::FamilyError;
pub use model::ModelError;
pub use ratings::RatingsError;
pub use resume::ResumeError;
pub(crate) use root::Within;
pub use root::{Error, Place, Result};
pub use setting::{Load, SettingError};
