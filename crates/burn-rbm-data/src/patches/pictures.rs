//! Finding the pictures among files and folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::{Error, Result, listed, problem};

const EXTENSIONS: [&str; 7] = ["png", "jpg", "jpeg", "jpe", "jfif", "tif", "tiff"];

/// Files that should be pictures: at least one, and none twice. They have not been opened.
#[derive(Debug, Clone)]
pub struct Pictures {
    paths: Vec<PathBuf>,
    passed_over: usize,
}

impl Pictures {
    /// Takes each file, whatever its name, and searches each folder to any depth in sorted order.
    /// A search passes over hidden entries, and files without a PNG, JPEG or TIFF extension.
    pub fn find(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let inputs = Vec::from_iter(inputs.into_iter().map(|input| input.as_ref().to_owned()));
        for input in &inputs {
            fs::metadata(input).map_err(unreadable(input))?;
        }
        let (mut paths, mut passed_over) = (Vec::new(), 0);
        let mut pending = Vec::from_iter(inputs.iter().rev().cloned());
        let mut seen = HashSet::new();
        while let Some(path) = pending.pop() {
            // Links may lead to a place twice, or in a circle.
            if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                continue;
            }
            if path.is_dir() {
                let entries = sorted_entries(&path).map_err(unreadable(&path))?;
                for entry in entries.into_iter().rev() {
                    match is_wanted(&entry) {
                        true => pending.push(entry),
                        false => passed_over += 1,
                    }
                }
            } else {
                paths.push(path);
            }
        }
        if paths.is_empty() {
            let names = listed(inputs.iter().map(|input| input.display().to_string()));
            return Err(problem!(
                "found no pictures named .png, .jpg or .tif; give PNG, JPEG or TIFF files"
            )
            .in_file(names));
        }
        Ok(Self { paths, passed_over })
    }

    /// The files, in the order in which they are read.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// How many entries of the folders were hidden, or not named as pictures.
    pub fn passed_over(&self) -> usize {
        self.passed_over
    }
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

fn is_wanted(entry: &Path) -> bool {
    let name = entry.file_name().unwrap_or_default();
    let extension = entry.extension().unwrap_or_default();
    let is_named = EXTENSIONS
        .iter()
        .any(|each| extension.eq_ignore_ascii_case(each));
    !name.as_encoded_bytes().starts_with(b".")
        && match fs::metadata(entry) {
            // Opening a pipe could wait for ever.
            Ok(found) => found.is_dir() || (found.is_file() && is_named),
            // A broken link is a bad picture, which reading names.
            Err(_) => is_named,
        }
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::Read {
        path: path.to_owned(),
        cause,
    }
}
