//! A file that replaces its target only when it is complete.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::unfinished::{Listed, create_temporary, remove_leftovers};
use crate::error::{Error, Result};

/// Writes a file so that a failure, a crash or a power cut leaves what was there before, or all
/// of the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// Fails as writing `path` would, so that no work is done in vain. It also removes the temporary
/// files that killed writes of `path` have left.
pub fn prepare_output(path: &Path) -> Result<()> {
    let trial = AtomicFile::create(path).map_err(failed(path))?;
    let target = trial.target.clone();
    drop(trial);
    if let Some(folder) = target.parent() {
        remove_leftovers(folder, &target);
    }
    Ok(())
}

/// [`fs::create_dir_all`], with folders that outlast a power cut.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let missing = path.ancestors().take_while(|folder| !folder.exists());
    let missing = Vec::from_iter(missing);
    fs::create_dir_all(&path)?;
    missing.into_iter().for_each(sync_name);
    Ok(())
}

/// A name is on the disk only when its folder is. Windows and some file systems cannot be asked.
fn sync_name(path: &Path) {
    if let Some(Ok(folder)) = path.parent().map(File::open) {
        let _ = folder.sync_all();
    }
}

pub(super) fn write_with(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        let mut file = AtomicFile::create(path)?;
        write(&mut file.writer)?;
        file.commit()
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

/// Dropping it uncommitted removes what was written.
#[derive(Debug)]
pub(super) struct AtomicFile {
    pub(super) writer: BufWriter<File>,
    temporary: TempPath,
    target: PathBuf,
    _listed: Listed,
}

impl AtomicFile {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        // Resolving links writes through them, where a rename would replace them.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let existing = match fs::metadata(&target) {
            Err(error) if error.kind() == ErrorKind::InvalidFilename => return Err(error),
            outcome => outcome.ok(),
        };
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        match &existing {
            _ if names_folder => return Err(invalid("it is a folder; name a file")),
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
        let (file, listed) = create_temporary(folder, &target)?;
        let (file, temporary) = file.into_parts();
        if let Some(old) = existing {
            // Some file systems have no permissions to keep.
            file.set_permissions(old.permissions()).ok();
        }
        Ok(Self {
            writer: BufWriter::new(file),
            temporary,
            target,
            _listed: listed,
        })
    }

    /// When it returns, the contents and the name are on the disk.
    pub(super) fn commit(self) -> io::Result<()> {
        let file = self.writer.into_inner()?;
        file.sync_all()?;
        self.temporary.persist(&self.target)?;
        sync_name(&self.target);
        Ok(())
    }
}
