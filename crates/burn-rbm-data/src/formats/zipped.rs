//! A data file within a zip archive.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::{Input, compression, npz, unsupported};
use crate::error::{Parsed, listed, problem, quoted};

/// Formats that are zip archives inside and that we do not read, by a file that each has.
const DOCUMENTS: &[(&str, &str)] = &[
    ("content.xml", "an OpenDocument file"),
    ("[Content_Types].xml", "an Office document other than .xlsx"),
    ("data.pkl", "a PyTorch file"),
];

pub(super) struct Member<'a> {
    pub(super) bytes: Vec<u8>,
    /// The name after the colon, unless that chose the file.
    pub(super) array: Option<&'a str>,
}

/// The file that is meant. `None` if this is no archive, or is an NPZ file or a workbook.
pub(super) fn member(input: Input<'_>) -> Parsed<Option<Member<'_>>> {
    if !(npz::FORMAT.recognises)(input) {
        return Ok(None);
    }
    let mut archive = ZipArchive::new(Cursor::new(input.bytes)).map_err(npz::damaged)?;
    let paths = archive
        .file_names()
        .filter_map(|path| Some(path.ok()?.into_owned()));
    let paths = Vec::from_iter(paths.filter(|path| is_data(path)));
    let named = input.array.and_then(|wanted| find(&paths, wanted));
    let is_format = |path: &String| path.ends_with(".npy") || path == "xl/workbook.xml";
    if named.is_none() && paths.iter().any(is_format) {
        return Ok(None);
    }
    if let Some((_, name)) = DOCUMENTS
        .iter()
        .find(|(file, _)| find(&paths, file).is_some())
    {
        return Err(unsupported::refuse(name));
    }
    let catalogue = || listed(paths.iter().map(|path| quoted(path)));
    let path = match (named, &paths[..], input.array) {
        (Some(path), ..) | (None, [path], _) => path,
        (None, [], _) => return Err(problem!("the zip archive is empty")),
        (None, _, None) => {
            return Err(problem!(
                "it holds several files: {}; choose one as FILE:NAME",
                catalogue()
            ));
        }
        (None, _, Some(wanted)) => {
            return Err(problem!(
                "there is no file {}; it holds {}",
                quoted(wanted),
                catalogue()
            ));
        }
    };
    let file = archive.by_name(path).map_err(|error| {
        problem!(
            "{} cannot be unpacked ({error}); unpack it first",
            quoted(path)
        )
    })?;
    let claimed = file.size();
    // One byte more, so that the archive reaches the end and verifies its checksum.
    let contents = file.take(claimed.saturating_add(1));
    Ok(Some(Member {
        bytes: compression::inflate(contents, claimed, input.bytes.len())?,
        array: input.array.filter(|_| named.is_none()),
    }))
}

/// Whether it is a file, and not one of those that macOS adds.
fn is_data(path: &str) -> bool {
    let name = file_name(path);
    !name.is_empty() && !name.starts_with('.') && !path.starts_with("__MACOSX/")
}

/// The file with this path, or else the only one with this name in any folder.
fn find<'a>(paths: &'a [String], wanted: &str) -> Option<&'a String> {
    let mut alike = paths.iter().filter(|path| file_name(path) == wanted);
    let only = alike.next().filter(|_| alike.next().is_none());
    paths.iter().find(|path| *path == wanted).or(only)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
