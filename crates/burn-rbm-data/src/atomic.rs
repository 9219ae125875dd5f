//! A file that replaces its target only when it is complete.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result};

/// A name has at most 255 bytes, and the file has 8 more in its name just before it is complete.
const LONGEST_NAME: usize = 247;

/// Writes a file so that a failure, a crash or a power cut leaves what was there before, or all
/// of the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, |file| file.write_all(bytes))
}

/// Fails as writing `path` would, so that no work is done in vain.
pub fn prepare_output(path: &Path) -> Result<()> {
    create(path).map(drop).map_err(failed(path))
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

pub(crate) fn write_with(
    path: &Path,
    write: impl FnOnce(&mut AtomicFile) -> io::Result<()>,
) -> Result<()> {
    let attempt = || {
        let mut file = create(path)?;
        write(&mut file)?;
        commit(file)
    };
    attempt().map_err(failed(path))
}

pub(crate) fn failed(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::Write {
        path: path.to_owned(),
        cause,
    }
}

pub(crate) fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, message.into())
}

/// Dropping it uncommitted removes what was written. Where Linux can, it has no name until then,
/// so that not even a kill leaves it behind.
pub(crate) type AtomicFile = BufWriter<AtomicWriteFile>;

pub(crate) fn create(path: &Path) -> io::Result<AtomicFile> {
    // Resolving links writes through them, where a rename would replace them.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    if target.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(invalid("it is a folder; name a file"));
    }
    if target.file_name().unwrap_or_default().len() > LONGEST_NAME {
        return Err(invalid("its name is too long; shorten it"));
    }
    match fs::metadata(&target) {
        Ok(old) if !old.is_file() => Err(invalid("it is not an ordinary file")),
        Ok(old) if old.permissions().readonly() => Err(io::Error::new(
            ErrorKind::PermissionDenied,
            "it is read-only",
        )),
        _ if !target.parent().is_some_and(Path::is_dir) => Err(io::Error::new(
            ErrorKind::NotFound,
            "its folder does not exist; create it first",
        )),
        _ => AtomicWriteFile::open(target).map(BufWriter::new),
    }
}

/// When it returns, the contents and the name are on the disk.
pub(crate) fn commit(file: AtomicFile) -> io::Result<()> {
    file.into_inner()?.commit()
}
