//! Damaged files, on some of which the library panics.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::error::{Parsed, Problem, problem};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Turns a panic in `work` into an error, and keeps it from being printed. Others are printed as before.
pub(super) fn guarded<T>(work: impl FnOnce() -> Parsed<T>) -> Parsed<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() {
                usual(info);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(was_guarded);
    outcome.unwrap_or_else(|_| Err(damaged("it cannot be decoded")))
}

pub(super) fn damaged(cause: impl Display) -> Problem {
    let cause = cause.to_string();
    let cause = cause.trim_start_matches("Parquet error: ");
    problem!("the Parquet file is truncated or damaged ({cause}); copy or save it again")
}

#[cfg(test)]
mod tests {
    use super::guarded;

    #[test]
    fn a_panic_becomes_an_error() {
        let fault = guarded::<()>(|| panic!("out of bounds")).unwrap_err();
        assert!(fault.to_string().contains("truncated or damaged"));
        assert_eq!(guarded(|| Ok(7)), Ok(7));
    }
}
