//! NumPy's `.npz`: a zip archive of `.npy` files.

use std::io::{Cursor, Read};

use zip::ZipArchive;
use zip::result::ZipError;

use super::{Format, Input, array, compression, npy, unsupported};
use crate::error::{Parsed, Problem, listed, problem, quoted};

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(super) const FORMAT: Format = Format {
    name: "NPZ",
    has_named_arrays: true,
    recognises: |bytes| bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06"),
    dataset: |input| npy::parse(&extract(input)?)?.dataset(input.options),
    labels: |input| npy::parse(&extract(input)?)?.labels(input.options),
};

fn extract(input: Input) -> Parsed<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(input.bytes)).map_err(damaged)?;
    let name = choose(&mut archive, input.array)?;
    let file = archive.by_name(&format!("{name}.npy")).map_err(damaged)?;
    let claimed = file.size();
    // One byte more, so that the archive reaches the end and verifies its checksum.
    compression::inflate(
        file.take(claimed.saturating_add(1)),
        claimed,
        input.bytes.len(),
    )
}

fn choose(archive: &mut Archive, wanted: Option<&str>) -> Parsed<String> {
    let names: Vec<String> = archive
        .file_names()
        .filter_map(|file| Some(file.strip_suffix(".npy")?.to_owned()))
        .collect();
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    match (wanted, &names[..]) {
        (_, []) if archive.index_for_name("xl/workbook.xml").is_some() => {
            Err(unsupported::refuse("an Excel workbook"))
        }
        (_, []) => Err(unsupported::refuse("a zip archive without NumPy arrays")),
        (None, _) if has("format") && has("shape") && has("data") => {
            Err(unsupported::refuse("a SciPy sparse matrix"))
        }
        (None, [only]) => Ok(only.clone()),
        (None, _) => Err(problem!(
            "it holds several arrays: {}; choose one as FILE:ARRAY",
            catalogue(archive, &names)
        )),
        (Some(wanted), _) if has(wanted) => Ok(wanted.to_owned()),
        (Some(wanted), _) => Err(problem!(
            "there is no array {}; it holds {}",
            quoted(wanted),
            catalogue(archive, &names)
        )),
    }
}

fn catalogue(archive: &mut Archive, names: &[String]) -> String {
    listed(names.iter().map(|name| match shape(archive, name) {
        Some(shape) => format!("{name} ({})", array::describe(&shape)),
        None => name.clone(),
    }))
}

fn shape(archive: &mut Archive, name: &str) -> Option<Vec<u64>> {
    const HEADER_BYTES: u64 = 1024;
    let file = archive.by_name(&format!("{name}.npy")).ok()?;
    let mut start = Vec::new();
    file.take(HEADER_BYTES).read_to_end(&mut start).ok()?;
    npy::shape(&start)
}

fn damaged(error: ZipError) -> Problem {
    problem!("the archive is truncated, damaged or not NumPy's ({error}); copy or save it again")
}
