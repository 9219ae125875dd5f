//! The processes that `mpirun` or `srun` has started.

use std::num::NonZeroUsize;
use std::thread::available_parallelism;

use burn_rbm::Team;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::error::Result;

/// This process's place in an MPI job. It needs the feature `mpi`.
#[derive(Debug)]
pub struct Mpi {
    team: Team,
    /// The ranks on this machine.
    neighbours: usize,
}

impl Mpi {
    /// Waits for the other ranks, and forms a team for one run. It starts MPI unless the process
    /// already has. Call it on the main thread.
    #[cfg(feature = "mpi")]
    pub fn join() -> Result<Self> {
        let link = super::link::MpiLink::start()?;
        Ok(Self {
            neighbours: link.neighbours(),
            team: Team::new(link),
        })
    }

    /// Says that this build has no MPI.
    #[cfg(not(feature = "mpi"))]
    pub fn join() -> Result<Self> {
        Err(crate::error::SettingError::NoMpi.into())
    }

    /// The team for [`Training::distributed`](crate::Training::distributed).
    pub fn team(&self) -> &Team {
        &self.team
    }

    /// The threads that this rank can use without crowding the others on its machine.
    pub fn threads(&self) -> NonZeroUsize {
        let cpus = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
        let share = System::new_with_specifics(cpus).cpus().len() / self.neighbours;
        let allowed = available_parallelism().map_or(1, NonZeroUsize::get);
        NonZeroUsize::new(share.min(allowed)).unwrap_or(NonZeroUsize::MIN)
    }

    /// Ends MPI, if [`join`](Self::join) started it. Call it on the main thread before the process
    /// exits, or the launcher takes that for a crash. It waits for the other ranks.
    pub fn finalize() {
        #[cfg(feature = "mpi")]
        super::link::MpiLink::finalize();
    }
}
