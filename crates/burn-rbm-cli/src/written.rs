//! The result of a command that writes one file.

use std::path::Path;

use serde::Serialize;

#[derive(Serialize, derive_more::Display)]
#[display("wrote {what} to {out}")]
pub(crate) struct Written {
    out: String,
    #[serde(skip)]
    what: String,
}

impl Written {
    pub(crate) fn new(out: &Path, what: impl Into<String>) -> Self {
        Self {
            out: out.display().to_string(),
            what: what.into(),
        }
    }
}
