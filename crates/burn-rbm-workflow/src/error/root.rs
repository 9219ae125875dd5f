//! The crate's error, which sorts the causes by who can mend them.

use std::io;
use std::path::PathBuf;

use super::{DataError, ModelError, ResumeError, SettingError};
use crate::spelling::mention;

const CENTERING: &str = "; Gaussian units are steadier with ‹centered›, as in ‹preset = gaussian›";

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message is one complete line, in which [`spell`](crate::spell) finds the settings.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// The settings are at fault.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// The data does not suit the model or the work.
    #[error(transparent)]
    Data(#[from] DataError),
    /// The model does not suit the work.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The model, the reference or the variants do not suit work on a family of sequences.
    #[error(transparent)]
    Family(#[from] super::FamilyError),
    /// The ratings do not suit the work.
    #[error(transparent)]
    Ratings(#[from] super::RatingsError),
    /// A run cannot go on from its checkpoint.
    #[error(transparent)]
    Resume(#[from] ResumeError),
    /// From the mathematics, or from a model's file.
    #[error(transparent)]
    Library(#[from] burn_rbm::Error),
    /// From reading or writing data.
    #[error("{}", .0.spelled(&mention))]
    File(burn_rbm_data::Error),
    /// The values of a tensor did not come back from its device.
    #[error(transparent)]
    Tensor(#[from] burn_rbm::burn::tensor::TensorReadError),
    /// A config file or a model could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    /// The folder for the checkpoints could not be made.
    #[error("cannot write to the folder {}: {cause}", path.display())]
    Folder { path: PathBuf, cause: io::Error },
    /// The parameters ran off. Gaussian units without centering are prone to it.
    #[error(
        "training diverged in epoch {epoch}; lower ‹learning_rate› or each strength in ‹regularizer› tenfold{}",
        if *has_uncentered_gaussians { CENTERING } else { "" }
    )]
    Diverged {
        epoch: usize,
        has_uncentered_gaussians: bool,
    },
    /// The same in fine-tuning.
    #[error("training diverged in epoch {epoch}; lower ‹learning_rate› tenfold")]
    NetworkDiverged { epoch: usize },
    /// Another error, and where it arose.
    #[error("{place}: {cause}")]
    Within { place: Place, cause: Box<Error> },
}

/// What an error is about, where its own message does not say.
#[derive(Debug, derive_more::Display)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Place {
    #[display("{_0}")]
    Data(String),
    #[display("{}", _0.display())]
    Config(PathBuf),
    /// Counted from 1.
    #[display("layer {_0}")]
    Layer(usize),
    #[display("[layer.{_0}]")]
    LayerTable(String),
    #[display("‹{_0}›")]
    Setting(&'static str),
    #[display("‹regularizer = {_0}›")]
    Regularizer(&'static str),
    #[display("{labels} does not fit {data}")]
    Labels { labels: String, data: String },
    #[display(
        "the columns are not the model's (name any others with ‹label_column› or ‹id_column›)"
    )]
    ModelColumns,
    #[display("the probe failed")]
    Probe,
}

// `#[from]` would make it a source too, and a printed chain would then repeat it.
impl From<burn_rbm_data::Error> for Error {
    fn from(cause: burn_rbm_data::Error) -> Self {
        Self::File(cause)
    }
}

impl Error {
    /// The error without the places that it arose [within](Self::Within).
    pub fn root(&self) -> &Self {
        match self {
            Self::Within { cause, .. } => cause.root(),
            root => root,
        }
    }

    /// Whether the settings are at fault, and not the data or the machine.
    pub fn is_wrong_call(&self) -> bool {
        use burn_rbm::Error as Library;
        matches!(
            self.root(),
            Self::Setting(_)
                | Self::Resume(ResumeError::OtherKind { .. } | ResumeError::OtherSettings { .. })
                | Self::Library(
                    Library::Setting { .. }
                        | Library::Groups(_)
                        | Library::CheckpointOfOtherRun { .. }
                        | Library::CheckpointBeyondEnd { .. }
                        | Library::CheckpointEntry { .. }
                )
        )
    }
}

/// Says where an error arose.
pub(crate) trait Within<T> {
    fn within(self, place: Place) -> Result<T>;
}

impl<T, E: Into<Error>> Within<T> for Result<T, E> {
    fn within(self, place: Place) -> Result<T> {
        self.map_err(|cause| Error::Within {
            place,
            cause: Box::new(cause.into()),
        })
    }
}
