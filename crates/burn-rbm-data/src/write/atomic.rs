//! A file that replaces its target only when it is complete.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, Result};

/// Writes a file so that a failure or a crash leaves what was there before.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

pub(super) fn write_with(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        let mut file = AtomicFile::create(path)?;
        write(&mut file.writer)?;
        file.commit(Durability::OnDisk)
    };
    attempt().map_err(failed(path))
}

pub(super) fn failed(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::Write {
        path: path.to_owned(),
        cause,
    }
}

pub(super) fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, message.into())
}

/// How far the contents have got when a file takes its name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Durability {
    /// A power cut leaves the old file or the new one.
    OnDisk,
    /// With the operating system, which saves waiting for the disk. A power cut may lose them.
    Cached,
}

/// Dropping it uncommitted removes what was written.
#[derive(Debug)]
pub(super) struct AtomicFile {
    pub(super) writer: BufWriter<File>,
    temporary: TempPath,
    target: PathBuf,
}

impl AtomicFile {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        // Resolving links writes through them, where a rename would replace them.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let existing = fs::metadata(&target).ok();
        match &existing {
            Some(old) if old.is_dir() => return Err(invalid("it is a folder; name a file")),
            Some(old) if !old.is_file() => return Err(invalid("it is not an ordinary file")),
            Some(old) if old.permissions().readonly() => {
                return Err(io::Error::new(
                    ErrorKind::PermissionDenied,
                    "it is read-only",
                ));
            }
            _ => {}
        }
        let Some(folder) = target.parent().filter(|folder| folder.is_dir()) else {
            return Err(io::Error::new(
                ErrorKind::NotFound,
                "its folder does not exist; create it first",
            ));
        };
        // `File::create_new` obeys the umask, where tempfile's own files are private.
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".rbm-")
            .suffix(".tmp")
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        if let Some(old) = existing {
            // Some file systems have no permissions to keep.
            file.set_permissions(old.permissions()).ok();
        }
        Ok(Self {
            writer: BufWriter::new(file),
            temporary,
            target,
        })
    }

    pub(super) fn commit(self, durability: Durability) -> io::Result<()> {
        let file = self.writer.into_inner()?;
        if durability == Durability::OnDisk {
            file.sync_all()?;
        }
        drop(file);
        Ok(self.temporary.persist(&self.target)?)
    }
}
