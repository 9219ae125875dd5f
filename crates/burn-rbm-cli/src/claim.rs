//! Keeping other runs out of a folder.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

const LOCK: &str = ".lock";

/// The lock that this process has a [`Claim`] by.
static CLAIMED: Mutex<Option<PathBuf>> = Mutex::new(None);

fn claimed() -> MutexGuard<'static, Option<PathBuf>> {
    CLAIMED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The system drops the lock with the process, so a run that was killed blocks no later one.
pub(crate) struct Claim {
    _file: File,
}

impl Claim {
    /// `None` if another process has the `folder`.
    pub(crate) fn take(folder: &Path) -> io::Result<Option<Self>> {
        let lock = folder.join(LOCK);
        let file = File::create(&lock)?;
        // A file system that has no locks is no reason not to train.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Ok(None);
        }
        *claimed() = Some(lock);
        Ok(Some(Self { _file: file }))
    }

    pub(crate) fn is_taken(folder: &Path) -> bool {
        File::open(folder.join(LOCK))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Clears the lock from the folder that this process has claimed.
    pub(crate) fn abandon() {
        if let Some(lock) = claimed().take() {
            let _ = fs::remove_file(lock);
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        Self::abandon();
    }
}
