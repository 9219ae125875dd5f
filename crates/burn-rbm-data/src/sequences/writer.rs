//! Writing sequences.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::atomic::{self, AtomicFile, failed};

/// The endings of a file's name that promise FASTA.
pub const EXTENSIONS: [&str; 8] = ["fasta", "fa", "faa", "fna", "fas", "afa", "a2m", "a3m"];

/// Whether the file's name has one of the [`EXTENSIONS`].
pub fn is_fasta(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|own| extension.eq_ignore_ascii_case(own))
}

/// Writes FASTA, with each sequence on one line. Nothing appears or is replaced until
/// [`finish`](Self::finish).
#[derive(Debug)]
pub struct FastaWriter {
    path: PathBuf,
    file: AtomicFile,
}

impl FastaWriter {
    /// Starts a file.
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            file: atomic::create(path).map_err(failed(path))?,
        })
    }

    /// Appends a sequence. A line break in its `header` becomes a space.
    pub fn write(&mut self, header: &str, sequence: &str) -> Result<()> {
        let header = header.replace(['\n', '\r'], " ");
        writeln!(self.file, ">{header}\n{sequence}").map_err(failed(&self.path))
    }

    /// Puts the file in place.
    pub fn finish(self) -> Result<()> {
        atomic::commit(self.file).map_err(failed(&self.path))
    }
}
