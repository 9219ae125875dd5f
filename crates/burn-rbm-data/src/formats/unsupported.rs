//! Formats that we can name but not read.

use super::FORMATS;
use crate::error::{Problem, problem};

const MAGIC_NUMBERS: &[(&[u8], &str)] = &[
    (b"\x89HDF", "an HDF5 file"),
    (b"PAR1\x15", "a Parquet file"),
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
    (b"BZh91AY", "a bzip2 archive"),
    (b"\xfd7zXZ", "an xz archive"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive"),
    (b"\xff\xfe\0\0", "UTF-32 text"),
    (b"\0\0\xfe\xff", "UTF-32 text"),
    (b"<!DOCTYPE", "a web page"),
    (b"<!doctype", "a web page"),
    (b"<html", "a web page"),
    (b"<?xml", "an XML file"),
    (b"{\"", "a JSON file"),
    (b"[{", "a JSON file"),
    (b"[[", "a JSON file"),
];

pub(super) fn identify(bytes: &[u8]) -> Option<&'static str> {
    MAGIC_NUMBERS
        .iter()
        .find_map(|(magic, name)| bytes.starts_with(magic).then_some(*name))
}

pub(super) fn refuse(name: &str) -> Problem {
    let supported: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
    problem!(
        "this is {name}, which is not supported; convert it to one of: {} (gzipped or not)",
        supported.join(", ")
    )
}
