//! The meaning of a DATA argument.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::file::DataFile;
use crate::named::{NamedSet, SETS, Split};

/// A file, an array or sheet in a file (`digits.npz:train`), part of a named set (`mnist:train`), or standard
/// input (`-`).
///
/// Other text that is the name of an existing file always means that file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source(pub(crate) Location);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Location {
    File(DataFile),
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
            Location::File(file) => Some(&file.path),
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
        if let Location::File(DataFile { path, .. }) = &mut source.0
            && let Ok(absolute) = std::path::absolute(&path)
        {
            *path = absolute;
        }
        source
    }
}

impl From<&Path> for Source {
    fn from(path: &Path) -> Self {
        Self(Location::File(path.to_owned().into()))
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
        let set = SETS.iter().find(|set| set.name == name);
        match (set, Split::find(split)) {
            (Some(set), Some(split)) => Ok(Self(Location::Named(set, split))),
            (Some(_), None) => Err(invalid(format!(
                "does not name a split; use {name}:train, {name}:valid or {name}:test"
            ))),
            (None, split) => match split_array(text) {
                Some((path, array)) => Ok(Self(Location::File(DataFile {
                    path: path.into(),
                    array: Some(array.to_owned()),
                }))),
                None if split.is_some() && !is_drive(name) && !name.contains(['.', '/', '\\']) => {
                    Err(invalid(format!(
                        "is neither a file nor a named set; the sets are: {}",
                        Vec::from_iter(SETS.iter().map(|set| set.name)).join(", ")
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
            Location::File(file) => file.fmt(f),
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
