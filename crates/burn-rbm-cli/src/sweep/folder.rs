//! The folder of a sweep, which several machines may share.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use burn_rbm_data::{create_folder, prepare_output, write_atomically};

use super::job::RunId;
use super::record::{Record, Status};

const RUNS: &str = "runs";
const LOCKS: &str = ".locks";
const RECORD: &str = "result.json";

pub(crate) struct SweepFolder(PathBuf);

/// It is held until it is dropped, or the process ends.
pub(super) struct Lock {
    _file: File,
}

impl SweepFolder {
    /// A folder to look into, which need not exist.
    pub(crate) fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    /// Makes the folder, unless it holds files that are not a sweep's and would be replaced.
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let folder = Self::at(path);
        let mut names = super::report::FILES.into_iter().chain([RUNS]);
        if let Some(name) = names.find(|name| path.join(name).exists())
            && !path.join(LOCKS).exists()
        {
            bail!(
                "{} already holds {name}, and is not a sweep's folder; choose another --out",
                path.display()
            );
        }
        for name in [LOCKS, RUNS] {
            create_folder(&path.join(name)).with_context(|| folder.unwritable())?;
        }
        tempfile::tempfile_in(path).with_context(|| folder.unwritable())?;
        for name in super::report::FILES {
            prepare_output(&path.join(name))?;
        }
        Ok(folder)
    }

    fn unwritable(&self) -> String {
        format!("cannot write to the folder {}", self.0.display())
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    pub(super) fn run(&self, id: &RunId) -> PathBuf {
        self.0.join(RUNS).join(id.to_string())
    }

    /// A run whose record is missing or damaged is pending.
    pub(super) fn record(&self, id: &RunId) -> Record {
        let bytes = fs::read(self.run(id).join(RECORD)).ok();
        (bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
            .unwrap_or(Record::bare(Status::Pending))
    }

    pub(super) fn save(&self, id: &RunId, record: &Record) -> Result<()> {
        create_folder(&self.run(id)).with_context(|| self.unwritable())?;
        Ok(write_atomically(
            &self.run(id).join(RECORD),
            &serde_json::to_vec_pretty(record)?,
        )?)
    }

    /// The lock of this name, unless another process has it. A file system that has no locks is no
    /// reason not to sweep.
    pub(super) fn try_lock(&self, name: impl ToString) -> Result<Option<Lock>> {
        let file = File::create(self.0.join(LOCKS).join(name.to_string()))
            .with_context(|| self.unwritable())?;
        let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_taken).then_some(Lock { _file: file }))
    }

    /// Waits for the lock of this name.
    pub(super) fn lock(&self, name: &str) -> Result<Lock> {
        loop {
            match self.try_lock(name)? {
                Some(lock) => return Ok(lock),
                None => std::thread::sleep(POLL),
            }
        }
    }
}

/// How often a lock is tried again.
pub(super) const POLL: std::time::Duration = std::time::Duration::from_millis(200);
