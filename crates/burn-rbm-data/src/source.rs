//! The meaning of a DATA argument.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::named::{NamedSet, Split};

/// A file, an array or sheet in a file (`digits.npz:train`), part of a named set (`mnist:train`), or standard
/// input (`-`).
///
/// Other text that is the name of an existing file always means that file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source(pub(crate) Location);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Location {
    File {
        path: PathBuf,
        array: Option<String>,
    },
    Named(&'static NamedSet, Split),
    StandardInput,
}

impl Source {
    /// Another split of the same named set.
    pub fn sibling(&self, split: Split) -> Option<Source> {
        match self.0 {
            Location::Named(set, _) => Some(Self(Location::Named(set, split))),
            _ => None,
        }
    }

    /// The split, if this is a named set.
    pub fn split(&self) -> Option<Split> {
        match self.0 {
            Location::Named(_, split) => Some(split),
            _ => None,
        }
    }

    /// The file, if this is one.
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            Location::File { path, .. } => Some(path),
            _ => None,
        }
    }

    /// Whether this is standard input, which can be read only once.
    pub fn is_standard_input(&self) -> bool {
        self.0 == Location::StandardInput
    }

    /// The same data, named in a way that works from any folder.
    pub fn absolute(&self) -> Source {
        let mut source = self.clone();
        if let Location::File { path, .. } = &mut source.0
            && let Ok(absolute) = std::path::absolute(&path)
        {
            *path = absolute;
        }
        source
    }

    /// An array in the same file.
    pub(crate) fn with_array(&self, name: &str) -> Source {
        let mut source = self.clone();
        if let Location::File { array, .. } = &mut source.0 {
            *array = Some(name.to_owned());
        }
        source
    }
}

impl From<&Path> for Source {
    fn from(path: &Path) -> Self {
        Self(Location::File {
            path: path.to_owned(),
            array: None,
        })
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let invalid = |problem| Error::InvalidSource {
            text: text.to_owned(),
            problem,
        };
        if text.is_empty() {
            return Err(invalid(
                "is empty; give a file or a named set such as mnist:train".into(),
            ));
        }
        if text == "-" {
            return Ok(Self(Location::StandardInput));
        }
        if is_file(text) {
            return Ok(Path::new(text).into());
        }
        let (name, split) = text.split_once(':').unwrap_or((text, ""));
        match (NamedSet::find(name), Split::find(split)) {
            (Some(set), Some(split)) => Ok(Self(Location::Named(set, split))),
            (Some(_), None) => Err(invalid(format!(
                "does not name a split; use {name}:train, {name}:valid or {name}:test"
            ))),
            (None, split) => match split_array(text) {
                Some((path, array)) => Ok(Self(Location::File {
                    path: path.into(),
                    array: Some(array.to_owned()),
                })),
                None if split.is_some() && !is_drive(name) && !name.contains(['.', '/', '\\']) => {
                    Err(invalid(format!(
                        "is neither a file nor a named set; the sets are: {}",
                        NamedSet::names()
                    )))
                }
                None => Ok(Path::new(text).into()),
            },
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Location::File { path, array: None } => write!(f, "{}", path.display()),
            Location::File {
                path,
                array: Some(array),
            } => write!(f, "{}:{array}", path.display()),
            Location::Named(set, split) => write!(f, "{}:{split}", set.name),
            Location::StandardInput => f.write_str("-"),
        }
    }
}

/// Splits at the first colon that follows a file, or what looks like an archive's name.
fn split_array(text: &str) -> Option<(&str, &str)> {
    text.match_indices(':')
        .map(|(colon, _)| (&text[..colon], &text[colon + 1..]))
        .find(|(path, array)| {
            let name = path.to_ascii_lowercase();
            let is_archive = [".npz", ".mat", ".xlsx", ".zip"]
                .iter()
                .any(|end| name.ends_with(end));
            !array.is_empty() && !is_drive(path) && (is_archive || is_file(path))
        })
}

/// Pipes count as files.
fn is_file(path: &str) -> bool {
    std::fs::metadata(path).is_ok_and(|metadata| !metadata.is_dir())
}

fn is_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter] if letter.is_ascii_alphabetic())
}
