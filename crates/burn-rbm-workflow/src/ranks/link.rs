//! A team's link over MPI.

use std::io;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use burn_rbm::{Link, Team};
use mpi::collective::SystemOperation;
use mpi::datatype::PartitionMut;
use mpi::environment::{Universe, threading_support};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use mpi::{Count, Threading};

use crate::error::{Result, SettingError};

/// It is empty if other code started MPI. Holding it keeps two threads from calling MPI at once.
static UNIVERSE: Mutex<Option<Universe>> = Mutex::new(None);

/// MPI counts in 32 bits, so more values are summed in several calls.
const MOST_SUMMED: usize = 1 << 26;

fn universe() -> MutexGuard<'static, Option<Universe>> {
    UNIVERSE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct MpiLink {
    rank: usize,
    ranks: usize,
}

impl MpiLink {
    pub(super) fn start() -> Result<Self> {
        let mut universe = universe();
        if let Some((started, _)) = mpi::initialize_with_threading(Threading::Serialized) {
            *universe = Some(started);
        }
        if threading_support() < Threading::Serialized {
            return Err(SettingError::MpiThreads.into());
        }
        Ok(Self::of_world())
    }

    fn of_world() -> Self {
        let world = SimpleCommunicator::world();
        Self {
            rank: world.rank() as usize,
            ranks: world.size() as usize,
        }
    }

    /// The ranks that share this one's memory.
    pub(super) fn neighbours(&self) -> usize {
        static COUNT: OnceLock<usize> = OnceLock::new();
        let _turn = universe();
        *COUNT.get_or_init(|| SimpleCommunicator::world().split_shared(0).size() as usize)
    }

    pub(super) fn finalize() {
        if universe().is_none() {
            return;
        }
        // Ranks that have begun another run learn here that this one will not come.
        while Team::new(Self::of_world()).leave().is_err() {}
        drop(universe().take());
    }
}

impl Link for MpiLink {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    fn gather(&self, own: &[u8], lengths: &[usize]) -> io::Result<Vec<u8>> {
        let total: usize = lengths.iter().sum();
        if Count::try_from(total).is_err() {
            return Err(io::Error::other("MPI gathers at most 2 GiB at once"));
        }
        let counts = Vec::from_iter(lengths.iter().map(|&length| length as Count));
        let advance = |end: &mut Count, count| Some(std::mem::replace(end, *end + count));
        let starts = Vec::from_iter(counts.iter().scan(0, advance));
        let mut all = vec![0; total];
        let mut parts = PartitionMut::new(&mut all[..], counts, starts);
        let _turn = universe();
        SimpleCommunicator::world().all_gather_varcount_into(own, &mut parts);
        Ok(all)
    }

    fn sum(&self, values: &mut [f32]) -> io::Result<()> {
        let _turn = universe();
        for sums in values.chunks_mut(MOST_SUMMED) {
            let own = sums.to_vec();
            SimpleCommunicator::world().all_reduce_into(&own[..], sums, SystemOperation::sum());
        }
        Ok(())
    }
}
