//! Errors, each of which displays as one complete line.

use std::fmt::{self, Display};
use std::io;
use std::path::PathBuf;

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong. The message includes its cause, so there is no chain to print.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened or read.
    #[error("cannot read {}: {cause}", one_line(path.display()))]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// A file could not be written. Whatever was there before is unchanged.
    #[error("cannot write {}: {}", one_line(path.display()), one_line(cause))]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system reported, or what is wrong with the request.
        cause: io::Error,
    },
    /// Data is damaged, ambiguous, too large or in a format that is not supported.
    #[error("{}: {}", one_line(name), one_line(problem))]
    #[non_exhaustive]
    Content {
        /// The file or named set.
        name: String,
        /// Where it is wrong, how, and the fix.
        problem: String,
    },
    /// A file is not text in the encoding that it was read in. It may be in
    /// [another](crate::ReadOptions::with_encoding).
    #[error("{}: {}", one_line(name), one_line(problem))]
    #[non_exhaustive]
    Encoding {
        /// The file.
        name: String,
        /// Where it is wrong, and how.
        problem: String,
    },
    /// Text does not name a [`Source`](crate::Source).
    #[error("{} {problem}", quoted(text))]
    #[non_exhaustive]
    InvalidSource {
        /// The text given.
        text: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A file of a named set is not on this machine and could not be downloaded.
    #[error(
        "{file} is missing and {}; get it from {url} and put it in {}",
        one_line(reason),
        one_line(folder.display())
    )]
    #[non_exhaustive]
    Unavailable {
        /// The file's name.
        file: String,
        /// Why it was not downloaded.
        reason: String,
        /// Where it is published.
        url: String,
        /// Where it is looked for.
        folder: PathBuf,
    },
    /// A setting is out of its range.
    #[error("{name} {problem}")]
    #[non_exhaustive]
    Setting {
        /// The setting, spelled as its flag is, without the dashes in front.
        name: &'static str,
        /// What it must be, and what it is.
        problem: String,
    },
    /// Pictures are unreadable, too small, too large or flat.
    #[error(
        "{} cannot be used: {}",
        counted(faults.len(), "picture"),
        listed(faults.iter().map(|fault| format!("[{fault}]")))
    )]
    #[non_exhaustive]
    Pictures {
        /// For each of them, the error that names it.
        faults: Vec<Error>,
    },
}

impl Error {
    pub(crate) fn setting(name: &'static str, problem: String) -> Self {
        Self::Setting { name, problem }
    }
}

/// A fault found by code that does not know the name of the file it is reading.
#[derive(Debug)]
pub(crate) struct Problem {
    message: String,
    cause: Cause,
}

/// Which kind of [`Error`] it becomes.
#[derive(Debug)]
enum Cause {
    Content,
    Encoding,
}

pub(crate) type Parsed<T> = std::result::Result<T, Problem>;

impl Problem {
    pub(crate) fn new(message: String) -> Self {
        let cause = Cause::Content;
        Self { message, cause }
    }

    /// The same, as something that another encoding may mend.
    pub(crate) fn of_encoding(self) -> Self {
        let cause = Cause::Encoding;
        Self { cause, ..self }
    }

    pub(crate) fn at(self, place: impl Display) -> Self {
        let message = format!("{place}: {self}");
        Self { message, ..self }
    }

    pub(crate) fn in_file(self, name: impl Display) -> Error {
        let name = name.to_string();
        let problem = self.message;
        match self.cause {
            Cause::Content => Error::Content { name, problem },
            Cause::Encoding => Error::Encoding { name, problem },
        }
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

macro_rules! problem {
    ($($message:tt)*) => { $crate::error::Problem::new(format!($($message)*)) };
}
pub(crate) use problem;

/// Text from a file, made short and safe to show on a terminal.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("\"{}…\"", one_line(&text[..end])),
        None => format!("\"{}\"", one_line(text)),
    }
}

/// The first few items, and a count of the rest.
pub(crate) fn listed(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 12;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// "1 row" or "2 rows".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn one_line(text: impl Display) -> String {
    let mut line = String::new();
    for character in text.to_string().chars() {
        if character.is_control() {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}
