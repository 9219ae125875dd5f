//! A [`Checkpoint`] to bytes and back.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::container::{self, Header};
use crate::state::State;
use crate::{Checkpoint, Error, Result};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Metadata {
    version: u32,
    checksum: String,
    notes: BTreeMap<String, String>,
    state: BTreeMap<String, serde_json::Value>,
}

impl Header for Metadata {
    const KEY: &str = container::CHECKPOINT_KEY;
    const VERSION: u32 = 1;

    fn checksum(&mut self) -> &mut String {
        &mut self.checksum
    }
}

impl Checkpoint {
    /// Writes it atomically: a failure leaves an earlier file at `path` as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        container::write(path.as_ref(), self.metadata(), &self.state.arrays)
    }

    /// Reads one, and refuses a file that is damaged or from a newer release.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(&container::read(path)?).map_err(|reason| Error::CheckpointFile {
            path: path.to_owned(),
            reason,
        })
    }

    #[cfg(feature = "train")]
    pub(crate) fn encode(&self) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        container::encode(self.metadata(), &self.state.arrays, &mut bytes)?;
        Ok(bytes)
    }

    /// The error is the reason why the bytes are no checkpoint.
    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, String> {
        let (metadata, arrays) = container::decode::<Metadata>(bytes)?;
        let values = metadata.state;
        Ok(Self {
            state: State { values, arrays },
            notes: metadata.notes,
        })
    }

    fn metadata(&self) -> Metadata {
        Metadata {
            version: Metadata::VERSION,
            checksum: String::new(),
            notes: self.notes.clone(),
            state: self.state.values.clone(),
        }
    }
}
