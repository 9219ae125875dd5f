//! Ctrl-C, for work that has something to save or to clear away.

use std::sync::atomic::{AtomicBool, Ordering};

/// While this is set, Ctrl-C clears it. At any other time, and so the second time, Ctrl-C exits.
static WORKING: AtomicBool = AtomicBool::new(false);

/// While it lives, the first Ctrl-C only asks the work to wind up.
pub(crate) struct Interrupt(());

impl Interrupt {
    pub(crate) fn watch() -> Self {
        WORKING.store(true, Ordering::Relaxed);
        // Without the handler, Ctrl-C ends the process as usual; that is no reason not to work.
        let _ = ctrlc::set_handler(|| {
            if !WORKING.swap(false, Ordering::Relaxed) {
                std::process::exit(1);
            }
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
