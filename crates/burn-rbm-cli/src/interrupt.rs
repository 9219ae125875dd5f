//! Ctrl-C, SIGTERM and SIGHUP.
//!
//! Work that has something to save holds an [`Interrupt`], and winds up by itself. At any other time
//! the process ends at once. Either way it dies of the signal, since
//! only that stops a shell's loop.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

#[cfg(unix)]
use signal_hook::consts::SIGHUP;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::claim::Claim;

const SIGNALS: &[c_int] = &[
    SIGINT,
    SIGTERM,
    #[cfg(unix)]
    SIGHUP,
];

/// Windows has no way to wait for a signal, so every system looks this often.
pub(crate) const POLL: Duration = Duration::from_millis(20);

/// `timeout` and other wrappers send one signal twice, and that is no second Ctrl-C.
const ECHO: Duration = Duration::from_millis(200);

/// The signal that has come since the last look, or 0. A handler can do no more than set it.
static FRESH: AtomicUsize = AtomicUsize::new(0);

static STATE: Mutex<State> = Mutex::new(State {
    watchers: 0,
    first: None,
});

struct State {
    /// The [`Interrupt`]s that live.
    watchers: usize,
    /// The signal that the work is winding up for, and when it came.
    first: Option<(c_int, Instant)>,
}

impl State {
    /// Acts on a signal that has come.
    fn current() -> MutexGuard<'static, Self> {
        let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
        match (FRESH.swap(0, Ordering::SeqCst) as c_int, state.first) {
            (0, _) => {}
            (signal, None) if state.watchers > 0 => state.first = Some((signal, Instant::now())),
            (signal, None) => die_of(signal),
            (SIGINT, Some((_, came))) if came.elapsed() > ECHO => die_of(SIGINT),
            // A closing terminal sends several, and the save must outlast them.
            (_, Some(_)) => {}
        }
        state
    }
}

fn die_of(signal: c_int) -> ! {
    Claim::abandon();
    // The first process of a container is immune to a signal without a handler.
    if process::id() != 1 {
        let _ = low_level::emulate_default_handler(signal);
    }
    process::exit(128 + signal)
}

/// Takes over the signals. Without a thread or a handler they end the process as usual, which is no
/// reason not to work.
pub(crate) fn listen() {
    let look = || {
        loop {
            thread::sleep(POLL);
            drop(State::current());
        }
    };
    if thread::Builder::new().spawn(look).is_ok() {
        for &signal in SIGNALS.iter().filter(|&&signal| !is_ignored(signal)) {
            let _ = flag::register_usize(signal, &FRESH, signal as usize);
        }
    }
}

/// Whether the process was started to ignore a `signal`, as by `nohup`.
///
/// Safe code cannot call `sigaction`. Linux tells in a file. Elsewhere a child inherits the answer.
#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    match mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
        Some(mask) => mask & (1 << (signal - 1)) != 0,
        None => process::Command::new("/bin/sh")
            .args(["-c", &format!("kill -{signal} $$")])
            .output()
            .is_ok_and(|child| child.status.success()),
    }
}

#[cfg(not(unix))]
fn is_ignored(_signal: c_int) -> bool {
    false
}

/// Whether a signal has asked the work to wind up.
pub(crate) fn has_come() -> bool {
    State::current().first.is_some()
}

/// Acts as on SIGTERM.
pub(crate) fn wind_up() {
    FRESH.store(SIGTERM as usize, Ordering::SeqCst);
    drop(State::current());
}

/// Ends the process without saving.
pub(crate) fn die() -> ! {
    let _state = State::current();
    die_of(SIGTERM)
}

/// For the end of `main`.
pub(crate) fn die_if_signalled() {
    let state = State::current();
    if let Some((signal, _)) = state.first {
        die_of(signal);
    }
}

/// While it lives, a signal only asks the work to wind up. A second Ctrl-C still ends it at once.
#[must_use]
pub(crate) struct Interrupt(());

impl Interrupt {
    pub(crate) fn watch() -> Self {
        State::current().watchers += 1;
        Self(())
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        State::current().watchers -= 1;
    }
}
