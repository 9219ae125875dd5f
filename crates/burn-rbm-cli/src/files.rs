//! The paths that commands share.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::failure::wrong_call;

/// Refuses an `--out` that would replace one of the command's inputs, or cannot be written. Every
/// command calls it before its work.
pub(crate) fn prepare_output<'a>(
    out: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    if let Ok(target) = identity(out)
        && inputs
            .into_iter()
            .any(|input| identity(input).is_ok_and(|input| input == target))
    {
        return Err(wrong_call!(
            "{} is an input of this command; choose another name",
            out.display()
        ));
    }
    Ok(burn_rbm_data::prepare_output(out)?)
}

/// What all the names of a file have in common.
#[cfg(unix)]
fn identity(path: &Path) -> io::Result<[u64; 2]> {
    use std::os::unix::fs::MetadataExt;

    // Only the open file has its own device number on every system.
    let file = match path.metadata()? {
        file if file.is_file() => std::fs::File::open(path)?.metadata()?,
        other => other,
    };
    Ok([file.dev(), file.ino()])
}

#[cfg(not(unix))]
fn identity(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// Whether two files to write are one, by whatever links their folders are reached.
pub(crate) fn are_same_output(first: &Path, second: &Path) -> Result<bool> {
    let resolved = |path: &Path| -> io::Result<PathBuf> {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        Ok(folder.join(path.file_name().unwrap_or_default()))
    };
    Ok(resolved(first)? == resolved(second)?)
}

/// Whether a file to write has a place for IDs and for words, which an array has not.
pub(crate) fn is_table(path: &Path) -> bool {
    has_extension(path, "csv") || has_extension(path, "parquet")
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Refuses a file to write whose name promises another format.
pub(crate) fn require_extension(flag: &str, out: &Path, extensions: &[&str]) -> Result<()> {
    if extensions.iter().any(|each| has_extension(out, each)) {
        return Ok(());
    }
    Err(wrong_call!(
        "{flag} {} must end in .{}",
        out.display(),
        extensions.join(" or .")
    ))
}
