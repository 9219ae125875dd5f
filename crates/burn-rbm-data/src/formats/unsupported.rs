//! Formats that we can name but not read.

use super::{FORMATS, Input, safetensors, text};
use crate::error::{Parsed, Problem, problem};

const MAGIC_NUMBERS: &[(&[u8], &str)] = &[
    (b"\x89HDF", "an HDF5 file"),
    (b"PARE\x15", "an encrypted Parquet file"),
    (b"ARROW1\0", "an Arrow or Feather file"),
    (
        b"\xd0\xcf\x11\xe0",
        "an .xls workbook, or one with a password",
    ),
    (b"%PDF-", "a PDF document"),
    (b"\x89PNG", "a PNG picture"),
    (b"\xff\xd8\xff", "a JPEG picture"),
    (b"GIF87a", "a GIF picture"),
    (b"GIF89a", "a GIF picture"),
    (b"II*\0", "a TIFF picture"),
    (b"MM\0*", "a TIFF picture"),
    (b"\x80\x02", "a Python pickle"),
    (b"\x80\x03", "a Python pickle"),
    (b"\x80\x04", "a Python pickle"),
    (b"\x80\x05", "a Python pickle"),
    (b"\x1f\x8b", "a gzip file within an archive"),
    (b"7z\xbc\xaf", "a 7-Zip archive"),
    (b"Rar!\x1a", "a RAR archive"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive"),
    (b"\xff\xfe\0\0", "UTF-32 text"),
    (b"\0\0\xfe\xff", "UTF-32 text"),
    (b"# STOCKHOLM 1", "a Stockholm alignment"),
    (b"CLUSTAL ", "a Clustal alignment"),
    (b"<!DOCTYPE", "a web page"),
    (b"<!doctype", "a web page"),
    (b"<html", "a web page"),
    (b"<?xml", "an XML file"),
    (b"{\"", "a JSON file"),
    (b"[{", "a JSON file"),
    (b"[[", "a JSON file"),
];

/// Fails if the file is in one of these formats.
pub(super) fn check(input: Input) -> Parsed<()> {
    if safetensors::recognises(input) {
        return Ok(());
    }
    let mut formats = MAGIC_NUMBERS.iter();
    if let Some((_, name)) = formats.find(|(magic, _)| input.bytes.starts_with(magic)) {
        return Err(refuse(name));
    }
    if input
        .bytes
        .get(257..)
        .is_some_and(|rest| rest.starts_with(b"ustar\0") || rest.starts_with(b"ustar  \0"))
    {
        return Err(problem!(
            "this is a tar archive, which is not supported; unpack it first"
        ));
    }
    let start = text::start(input);
    let lines = text::lines(&start).map(|(line, _)| line.trim());
    let lines =
        Vec::from_iter(lines.filter(|line| !line.is_empty() && !line.starts_with(['#', ';'])));
    if has_double_colons(&lines) && !lines[0].starts_with('>') {
        return Err(problem!(
            "its cells are separated by \"::\", as in MovieLens' list of ratings"
        )
        .remedy("to train on ratings, use", [crate::Hint::Ratings], ""));
    }
    Ok(())
}

pub(super) fn has_double_colons(lines: &[&str]) -> bool {
    let is_record = |line: &&str| {
        let cells = Vec::from_iter(line.split("::"));
        cells.len() > 2 && (cells[0].parse::<u64>().is_ok() || cells[2].parse::<f32>().is_ok())
    };
    // The first line may be a header.
    lines.iter().take(2).any(is_record)
}

pub(super) fn refuse(name: &str) -> Problem {
    let supported: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
    problem!(
        "this is {name}, which is not supported; convert it to one of: {} (compressed or not)",
        supported.join(", ")
    )
}
