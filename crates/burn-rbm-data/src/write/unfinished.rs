//! The temporary files of writes that are under way, or were killed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

const SUFFIX: &str = ".tmp";

/// Those of this process.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the temporary file of every write that is under way, for a process that is about to end
/// without unwinding. While the result lives, no other write begins or ends.
#[must_use]
pub fn abandon_writes() -> AbandonedWrites {
    let paths = unfinished();
    for path in paths.iter() {
        let _ = fs::remove_file(path);
    }
    AbandonedWrites(paths)
}

/// See [`abandon_writes`].
#[derive(Debug)]
pub struct AbandonedWrites(MutexGuard<'static, BTreeSet<PathBuf>>);

impl AbandonedWrites {
    /// Whether no write was under way.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// While it lives, [`abandon_writes`] knows of a temporary file.
#[derive(Debug)]
pub(super) struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

/// A new file in `folder` that is to become `target`.
pub(super) fn create_temporary(
    folder: &Path,
    target: &Path,
) -> io::Result<(NamedTempFile, Listed)> {
    let mut paths = unfinished();
    // `File::create_new` obeys the umask, where tempfile's own files are private.
    let file = tempfile::Builder::new()
        .prefix(&prefix(target))
        .suffix(SUFFIX)
        .make_in(folder, |path| File::create_new(path))?;
    // The lock tells a live write from a killed one. Some file systems have none.
    let _ = file.as_file().try_lock();
    paths.insert(file.path().to_owned());
    let listed = Listed(file.path().to_owned());
    Ok((file, listed))
}

/// Removes what killed writes of `target` have left in its `folder`.
pub(super) fn remove_leftovers(folder: &Path, target: &Path) {
    let prefix = prefix(target);
    let is_temporary = |name: &str| name.starts_with(&prefix) && name.ends_with(SUFFIX);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_temporary)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock_shared().is_ok())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Each target has its own, since a lock may not be seen from another machine that writes to the
/// same folder.
fn prefix(target: &Path) -> String {
    let name = target.file_name().unwrap_or_default();
    format!(".rbm-{:.8x}-", Sha256::digest(name.as_encoded_bytes()))
}
