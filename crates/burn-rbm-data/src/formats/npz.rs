//! NumPy's `.npz`: a zip archive of `.npy` files.

use std::io::{Cursor, Read};

use npyz::npz::file_name_from_array_name;
use zip::ZipArchive;
use zip::result::ZipError;

use super::entries::Entries;
use super::{Format, Input, array, compression, npy, scipy, stream};
use crate::error::{Parsed, Problem, listed, problem, quoted};
use crate::{Dataset, Labels, limits};

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(super) const FORMAT: Format = Format {
    name: "NPZ",
    has_named_arrays: true,
    recognises: |input| {
        input.bytes.starts_with(b"PK\x03\x04") || input.bytes.starts_with(b"PK\x05\x06")
    },
    header: None,
    dataset,
    labels,
};

fn dataset(input: Input) -> Parsed<Dataset> {
    let mut archive = ZipArchive::new(Cursor::new(input.bytes)).map_err(damaged)?;
    if let Some(entries) = sparse(&mut archive, input)? {
        return entries.dataset(input.options);
    }
    let name = choose(&mut archive, input.array)?;
    let limit = limits::inflated_bytes(input.bytes.len());
    let streamed = archive
        .by_name(&file_name_from_array_name(&name))
        .ok()
        .filter(|file| file.size() <= limit)
        .and_then(|file| stream::array(file, limit, input.options));
    match streamed {
        Some(dataset) => Ok(dataset),
        None => npy::parse(&extract(&mut archive, &name, input)?)?.dataset(input.options),
    }
}

fn labels(input: Input) -> Parsed<Labels> {
    let mut archive = ZipArchive::new(Cursor::new(input.bytes)).map_err(damaged)?;
    if let Some(entries) = sparse(&mut archive, input)? {
        return entries.labels(input.options);
    }
    let name = choose(&mut archive, input.array)?;
    npy::parse(&extract(&mut archive, &name, input)?)?.labels(input.options)
}

/// The matrix, if the arrays are the parts of a sparse one and none of them was asked for.
fn sparse(archive: &mut Archive, input: Input) -> Parsed<Option<Entries>> {
    let has = |archive: &Archive, name: &str| {
        archive
            .index_for_name(&file_name_from_array_name(name))
            .is_some()
    };
    if input.array.is_some() || !scipy::COMMON_ARRAYS.iter().all(|name| has(archive, name)) {
        return Ok(None);
    }
    let mut load = |name: &str| {
        let is_there = has(archive, name);
        is_there.then(|| extract(archive, name, input)).transpose()
    };
    scipy::entries(&mut load, input.bytes.len()).map(Some)
}

fn extract(archive: &mut Archive, name: &str, input: Input) -> Parsed<Vec<u8>> {
    let file = archive
        .by_name(&file_name_from_array_name(name))
        .map_err(damaged)?;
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
        .filter_map(|file| Some(file.ok()?.strip_suffix(".npy")?.to_owned()))
        .collect();
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    match (wanted, &names[..]) {
        (_, []) => Err(problem!(
            "it is a zip archive within another; unpack it first"
        )),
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
    let file = archive.by_name(&file_name_from_array_name(name)).ok()?;
    let mut start = Vec::new();
    file.take(HEADER_BYTES).read_to_end(&mut start).ok()?;
    npy::shape(&start)
}

pub(super) fn damaged(error: ZipError) -> Problem {
    problem!("the archive is truncated or damaged ({error}); copy or save it again")
}
