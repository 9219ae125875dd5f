//! The value that the kernels are methods of.

use std::num::NonZeroUsize;

use crate::{Isa, pool};

/// Operations on a line (a few nanoseconds each) that make it worth waking one more thread.
const WORK_PER_THREAD: usize = 256;

/// An instruction set and a number of threads to run the kernels with.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    isa: Isa,
    threads: NonZeroUsize,
}

impl Cpu {
    /// The fastest instruction set, on every core.
    pub fn detect() -> Self {
        Self {
            isa: Isa::best(),
            threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
        }
    }

    /// Uses this instruction set.
    pub fn with_isa(self, isa: Isa) -> Self {
        Self { isa, ..self }
    }

    /// Uses at most this many threads, the caller's included.
    pub fn with_threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// The instruction set in use.
    pub fn isa(self) -> Isa {
        self.isa
    }

    /// What `task` gives for each number below `count`. The threads share those out, and a kernel that
    /// a task calls then keeps to that task's thread.
    pub fn map<T: Send>(self, count: usize, task: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let mut slots = Vec::from_iter((0..count).map(|index| (index, None)));
        self.for_each(&mut slots, usize::MAX, |(index, slot)| {
            *slot = Some(task(*index))
        });
        slots.into_iter().filter_map(|(_, slot)| slot).collect()
    }

    /// Runs `task` on every item. Each thread gets a consecutive run of them, the same run every
    /// time, so that it finds its panels in its own cache. `work` counts operations on a line.
    pub(crate) fn for_each<T: Send>(
        self,
        items: &mut [T],
        work: usize,
        task: impl Fn(&mut T) + Sync,
    ) {
        self.for_each_share(items, work, move |share| share.iter_mut().for_each(&task));
    }

    /// [`for_each`](Self::for_each), for a task that prepares something once a thread.
    pub(crate) fn for_each_share<T: Send>(
        self,
        items: &mut [T],
        work: usize,
        task: impl Fn(&mut [T]) + Sync,
    ) {
        let threads = (self.threads.get().min(items.len())).min(work / WORK_PER_THREAD);
        if threads <= 1 {
            task(items);
        } else {
            pool::for_each_share(items, threads, task);
        }
    }
}
