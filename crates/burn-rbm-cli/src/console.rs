//! Results go to standard output; everything else goes to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::hints::{flagged, with_flags};

static IS_MUTE: AtomicBool = AtomicBool::new(false);

/// Leaves all messages to another process.
pub(crate) fn mute() {
    IS_MUTE.store(true, Ordering::Relaxed);
}

fn is_mute() -> bool {
    IS_MUTE.load(Ordering::Relaxed)
}

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Everywhere")]
pub(crate) struct Console {
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Print no progress and no notes; warnings and errors still appear
    #[arg(long, short, global = true)]
    quiet: bool,
}

impl Console {
    /// A progress bar, if there is a terminal to show it on.
    pub(crate) fn bar(self) -> Option<ProgressBar> {
        let style =
            ProgressStyle::with_template("{bar:40} {percent:>3}% {eta:>3} left\n{wide_msg}")
                .ok()?;
        let shown = !self.quiet && !is_mute() && io::stderr().is_terminal();
        shown.then(|| ProgressBar::no_length().with_style(style))
    }

    /// Prints a command's result. A reader that has gone away is no error.
    pub(crate) fn result(self, result: &(impl Serialize + Display)) -> Result<()> {
        let text = if self.json {
            serde_json::to_string_pretty(result)?
        } else {
            result.to_string()
        };
        match writeln!(io::stdout(), "{}", text.trim_end()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.context("cannot write to standard output"),
        }
    }

    pub(crate) fn progress(self, message: impl Display) {
        if !self.quiet {
            say(message);
        }
    }

    pub(crate) fn note(self, message: impl Display) {
        self.progress(format_args!("note: {message}"));
    }

    pub(crate) fn warn(self, message: impl Display) {
        say(format_args!("warning: {message}"));
    }

    pub(crate) fn error(self, error: &anyhow::Error) {
        say(format_args!("error: {}", with_flags(error)));
    }
}

/// One line, whatever the message holds. If standard error is closed there is nobody to tell.
fn say(message: impl Display) {
    if is_mute() {
        return;
    }
    let _ = writeln!(
        io::stderr(),
        "{}",
        flagged(message).replace(char::is_control, " ")
    );
}
