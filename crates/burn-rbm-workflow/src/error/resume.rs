//! A run that cannot go on.

use std::path::PathBuf;

/// The checkpoint in `folder` is not of the run that is to go on from it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum ResumeError {
    #[error("the checkpoint in {} is not from rbm", folder.display())]
    Foreign { folder: PathBuf },
    #[error("the checkpoint in {} has no settings", folder.display())]
    NoSettings { folder: PathBuf },
    #[error("{} holds a run of ‹{found}()›, not of ‹{expected}()›", folder.display())]
    OtherKind {
        folder: PathBuf,
        found: String,
        expected: &'static str,
    },
    /// Each change names a key of the config file, with both values.
    #[error("cannot resume {} with other settings: {}", folder.display(), changes.join("; "))]
    OtherSettings {
        folder: PathBuf,
        changes: Vec<String>,
    },
    #[error("cannot resume {}: the {input} is not the same as before", folder.display())]
    OtherInput {
        folder: PathBuf,
        input: &'static str,
    },
}
