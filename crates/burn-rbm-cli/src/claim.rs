//! Keeping other runs out of a folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::launcher;

const LOCK: &str = ".lock";

/// The files that this process has a [`Claim`] by.
static CLAIMED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn claimed() -> MutexGuard<'static, Vec<PathBuf>> {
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
        if let Some((job, rank)) = launcher::job().zip(launcher::rank()) {
            let mark = folder.join(format!("{LOCK}-{job}"));
            if !is_first_to_mark(&mark, rank)? {
                return Ok(None);
            }
            claimed().push(mark);
        }
        claimed().push(lock);
        Ok(Some(Self { _file: file }))
    }

    pub(crate) fn is_taken(folder: &Path) -> bool {
        File::open(folder.join(LOCK))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Clears the lock from the folder that this process has claimed.
    pub(crate) fn abandon() {
        for lock in claimed().drain(..) {
            let _ = fs::remove_file(lock);
        }
    }
}

/// On a cluster's file system a lock often holds for one machine only, but a file is made only once.
/// The `mark` has the job in its name, so one that is left behind blocks no other job.
fn is_first_to_mark(mark: &Path, rank: usize) -> io::Result<bool> {
    let rank = rank.to_string();
    match File::create_new(mark) {
        Ok(mut file) => file.write_all(rank.as_bytes()).map(|()| true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            Ok(fs::read_to_string(mark).is_ok_and(|first| first == rank))
        }
        Err(error) => Err(error),
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        Self::abandon();
    }
}
