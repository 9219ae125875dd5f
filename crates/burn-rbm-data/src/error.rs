//! Errors, each of which displays as one complete line.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use crate::{Hint, Message};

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
        problem: Message,
    },
    /// A file is not text in the encoding that it was read in. It may be in
    /// [another](crate::ReadOptions::with_encoding).
    #[error("{}: {}", one_line(name), one_line(problem))]
    #[non_exhaustive]
    Encoding {
        /// The file.
        name: String,
        /// Where it is wrong, how, and the fix.
        problem: Message,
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
        /// The setting, such as `max_side`.
        name: &'static str,
        /// What it must be, and what it is.
        problem: String,
    },
    /// Pictures are unreadable, too small, too large or flat.
    #[error("{}", unusable(faults, &Hint::to_string))]
    #[non_exhaustive]
    Pictures {
        /// For each of them, the error that names it.
        faults: Vec<Error>,
    },
}

impl Error {
    /// The options that it names, in order.
    pub fn hints(&self) -> Vec<&Hint> {
        match self {
            Self::Content { problem, .. } | Self::Encoding { problem, .. } => {
                problem.hints().collect()
            }
            Self::Pictures { faults } => faults.iter().flat_map(Self::hints).collect(),
            _ => Vec::new(),
        }
    }

    /// The line that it displays as, but with each option as `spell` names it.
    pub fn spelled(&self, spell: &dyn Fn(&Hint) -> String) -> String {
        match self {
            Self::Content { name, problem } | Self::Encoding { name, problem } => {
                one_line(format_args!("{name}: {}", problem.spelled(spell)))
            }
            Self::Pictures { faults } => unusable(faults, spell),
            _ => self.to_string(),
        }
    }

    /// See [`Message::retain_hints`].
    pub fn retain_hints(&mut self, can_be_set: &dyn Fn(&Hint) -> bool) {
        match self {
            Self::Content { problem, .. } | Self::Encoding { problem, .. } => {
                problem.retain_hints(can_be_set);
            }
            Self::Pictures { faults } => {
                for fault in faults {
                    fault.retain_hints(can_be_set);
                }
            }
            _ => {}
        }
    }

    pub(crate) fn setting(name: &'static str, problem: String) -> Self {
        Self::Setting { name, problem }
    }
}

fn unusable(pictures: &[Error], spell: &dyn Fn(&Hint) -> String) -> String {
    let count = counted(pictures.len(), "picture");
    let faults = pictures.iter().map(|fault| fault.spelled(spell));
    let faults = listed(faults.map(|fault| format!("[{fault}]")));
    format!("{count} cannot be used: {faults}")
}

/// A fault found by code that does not know the name of the file it is reading.
pub(crate) type Problem = Message;

pub(crate) type Parsed<T> = std::result::Result<T, Problem>;

impl Problem {
    /// The same, as something that another encoding may mend.
    pub(crate) fn of_encoding(self) -> Self {
        let examples = "(such as windows-1252, windows-1251, gbk, shift_jis or utf-16le)";
        self.advise("if it is text, save it as UTF-8").remedy(
            "name its encoding with",
            [Hint::Encoding],
            examples,
        )
    }

    pub(crate) fn in_file(self, name: impl Display) -> Error {
        let name = name.to_string();
        let is_of_encoding = self.hints().any(|hint| *hint == Hint::Encoding);
        let problem = self;
        match is_of_encoding {
            true => Error::Encoding { name, problem },
            false => Error::Content { name, problem },
        }
    }
}

macro_rules! problem {
    ($($message:tt)*) => { $crate::Message::from(format!($($message)*)) };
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
