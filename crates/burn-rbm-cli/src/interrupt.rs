//! Ctrl-C, for work that has something to save or to clear away.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::SIGINT;
use signal_hook::iterator::Signals;

/// While this is set, Ctrl-C clears it. At any other time, and so the second time, Ctrl-C exits.
static WORKING: AtomicBool = AtomicBool::new(false);

/// While it lives, the first Ctrl-C only asks the work to wind up.
pub(crate) struct Interrupt(());

impl Interrupt {
    pub(crate) fn watch() -> Self {
        static HANDLER: Once = Once::new();
        WORKING.store(true, Ordering::Relaxed);
        HANDLER.call_once(|| {
            // Without the handler, Ctrl-C ends the process as usual; that is no reason not to work.
            let Ok(mut signals) = Signals::new([SIGINT]) else {
                return;
            };
            std::thread::spawn(move || {
                for _ in signals.forever() {
                    if !WORKING.swap(false, Ordering::Relaxed) {
                        std::process::exit(1);
                    }
                }
            });
        });
        Self(())
    }

    pub(crate) fn has_come(&self) -> bool {
        !WORKING.load(Ordering::Relaxed)
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        WORKING.store(false, Ordering::Relaxed);
    }
}
