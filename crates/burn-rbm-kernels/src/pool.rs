//! A fork-join pool for tasks of a few microseconds.
//!
//! A training step forks five times in 150 µs. Work-stealing pools let their threads sleep
//! between forks and move tasks between cores, which costs more than the second core brings.
//! Here each worker polls a mailbox of its own, and sleeps only after a quiet millisecond. The
//! caller takes back a share that its worker has not started, so a busy machine does not stall it.

#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, PoisonError, TryLockError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

const SPINS_BEFORE_YIELDING: u32 = 512;
const QUIET_BEFORE_SLEEPING: Duration = Duration::from_millis(1);

const EMPTY: u8 = 0;
const OFFERED: u8 = 1;
const RUNNING: u8 = 2;

/// Runs the share with the given index. It never unwinds.
type Job<'a> = &'a (dyn Fn(usize) + Sync);

#[repr(align(128))]
struct Mailbox {
    state: AtomicU8,
    job: UnsafeCell<Option<Job<'static>>>,
}

// SAFETY: `job` is written only while `state` is EMPTY, by the holder of the `WORKERS` lock, and
// read only while it is RUNNING, by the one worker. The changes of `state` order the two.
unsafe impl Sync for Mailbox {}

struct Worker {
    mailbox: Arc<Mailbox>,
    thread: Thread,
    /// The one that started the thread.
    process: u32,
}

static WORKERS: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

/// Items that the threads share out among themselves by index.
struct Items<T>(*mut T, usize);

impl<T> Items<T> {
    /// Makes a closure capture the wrapper, and not its fields.
    fn whole(&self) -> &Self {
        self
    }
}

// SAFETY: the items are `Send`, and each is used by one thread only; see `for_each_share`.
unsafe impl<T: Send> Sync for Items<T> {}

/// Runs `task` on each of `shares` consecutive runs of the items, whose lengths differ by at most one.
/// The last is among the longer, since a matrix's last panel is its narrowest.
pub(crate) fn for_each_share<T: Send>(
    items: &mut [T],
    shares: usize,
    task: impl Fn(&mut [T]) + Sync,
) {
    let items = Items(items.as_mut_ptr(), items.len());
    let panics = &Mutex::new(Vec::new());
    // All that a worker needs is moved in: each reference that it follows is a cache miss.
    fork(shares, &move |share| {
        let Items(first, length) = items.whole();
        let [start, end] = [share, share + 1].map(|share| share * length / shares);
        // SAFETY: `fork` runs each share below `shares` once, and returns only after all have ended.
        // The ranges are disjoint, and within the slice that this function borrows mutably.
        let items = unsafe { std::slice::from_raw_parts_mut(first.add(start), end - start) };
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| task(items))) {
            // Dropping a payload may panic too, so none is dropped while the job is lent out.
            let mut panics = panics.lock().unwrap_or_else(PoisonError::into_inner);
            panics.push(ManuallyDrop::new(payload));
        }
    });
    // The other payloads leak, since a panic in their drop would abort the unwinding of this one.
    if let Some(payload) = panics.lock().unwrap_or_else(PoisonError::into_inner).pop() {
        resume_unwind(ManuallyDrop::into_inner(payload));
    }
}

fn fork(shares: usize, job: Job<'_>) {
    let mut workers = match WORKERS.try_lock() {
        Ok(workers) => workers,
        Err(TryLockError::Poisoned(workers)) => workers.into_inner(),
        // Another thread has the pool, so the cores are busy anyway.
        Err(TryLockError::WouldBlock) => return (0..shares).for_each(job),
    };
    while workers.len() + 1 < shares {
        let Some(worker) = Worker::spawn(workers.len() + 1) else {
            break;
        };
        workers.push(worker);
    }
    let helpers = &workers[..workers.len().min(shares - 1)];

    // SAFETY: only the lifetime changes. A job never unwinds, and this function returns only
    // once every mailbox is EMPTY again, after which no worker uses the reference.
    let erased = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
    for Worker {
        mailbox, thread, ..
    } in helpers
    {
        // SAFETY: every mailbox is EMPTY between forks, and we hold the lock.
        unsafe { *mailbox.job.get() = Some(erased) };
        mailbox.state.store(OFFERED, Ordering::Release);
        thread.unpark();
    }
    job(0);
    (helpers.len() + 1..shares).for_each(job);
    let mut were_late = false;
    for (index, Worker { mailbox, .. }) in helpers.iter().enumerate() {
        if mailbox.claim(EMPTY) {
            were_late = true;
            job(index + 1);
        }
    }
    for Worker { mailbox, .. } in helpers {
        while !mailbox.spin_until(EMPTY) {
            thread::yield_now();
        }
    }
    // A child process inherits the list of the workers, but not their threads.
    if were_late && workers[0].process != process::id() {
        workers.clear();
    }
}

impl Mailbox {
    /// Takes an offered job, leaving the state `next`.
    fn claim(&self, next: u8) -> bool {
        let state = &self.state;
        state.load(Ordering::Relaxed) == OFFERED
            && (state.compare_exchange(OFFERED, next, Ordering::Acquire, Ordering::Relaxed)).is_ok()
    }

    fn spin_until(&self, state: u8) -> bool {
        (0..SPINS_BEFORE_YIELDING).any(|_| {
            let reached = self.state.load(Ordering::Acquire) == state;
            if !reached {
                std::hint::spin_loop();
            }
            reached
        })
    }

    fn wait_for_offer(&self) {
        let mut quiet_since = None;
        while !self.spin_until(OFFERED) {
            if quiet_since.get_or_insert_with(Instant::now).elapsed() < QUIET_BEFORE_SLEEPING {
                thread::yield_now();
            } else {
                thread::park();
                quiet_since = None;
            }
        }
    }

    fn serve(&self, share: usize) {
        loop {
            self.wait_for_offer();
            if self.claim(RUNNING) {
                // SAFETY: the state is RUNNING, so `fork` neither writes the job nor returns.
                if let Some(job) = unsafe { *self.job.get() } {
                    job(share);
                }
                self.state.store(EMPTY, Ordering::Release);
            }
        }
    }
}

impl Worker {
    fn spawn(share: usize) -> Option<Self> {
        let mailbox = Arc::new(Mailbox {
            state: AtomicU8::new(EMPTY),
            job: UnsafeCell::new(None),
        });
        let own = Arc::clone(&mailbox);
        let builder = thread::Builder::new().name(format!("rbm-kernels-{share}"));
        let thread = builder
            .spawn(move || own.serve(share))
            .ok()?
            .thread()
            .clone();
        Some(Self {
            mailbox,
            thread,
            process: process::id(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn for_each<T: Send>(items: &mut [T], threads: usize, task: impl Fn(&mut T) + Sync + Send) {
        for_each_share(items, threads, |share| share.iter_mut().for_each(&task));
    }

    #[test]
    fn concurrent_callers_visit_every_item_once() {
        thread::scope(|scope| {
            for threads in 2..6 {
                scope.spawn(move || {
                    let mut counts = [0u32; 13];
                    for _ in 0..2000 {
                        for_each(&mut counts, threads, |count| *count += 1);
                    }
                    assert_eq!(counts, [2000; 13]);
                });
            }
        });
    }

    #[test]
    fn a_panic_reaches_the_caller_and_leaves_the_pool_usable() {
        let failed = catch_unwind(|| for_each(&mut [0, 1], 2, |item| assert_eq!(*item, 0)));
        assert!(failed.is_err());
        let mut items = [1, 2, 3];
        for_each(&mut items, 3, |item| *item *= 2);
        assert_eq!(items, [2, 4, 6]);
    }

    #[test]
    fn every_share_runs_though_the_payloads_panic_when_dropped() {
        struct Bomb;

        impl Drop for Bomb {
            fn drop(&mut self) {
                panic!("the payload was dropped");
            }
        }

        let mut visits = [0; 4];
        let failed = catch_unwind(AssertUnwindSafe(|| {
            for_each(&mut visits, 4, |count| {
                *count += 1;
                std::panic::panic_any(Bomb);
            });
        }));
        let payload = ManuallyDrop::new(failed.unwrap_err());
        assert!(payload.is::<Bomb>());
        for_each(&mut visits, 4, |count| *count += 1);
        assert_eq!(visits, [2; 4]);
    }
}
