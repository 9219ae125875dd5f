use std::fmt::Debug;
use std::io::{Cursor, Read, Write};

use burn_rbm_data::{
    Categorical, Dataset, Matrix, ReadOptions, Result, Source, Store, read_bytes, write_filled,
};
use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::test_runner::{Config, RngSeed};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

pub(crate) const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/fixtures");

/// Options that can never start a download.
pub(crate) fn options() -> ReadOptions {
    ReadOptions::default().with_store(Store::offline(FIXTURES))
}

pub(crate) fn parse(bytes: impl AsRef<[u8]>) -> Result<Dataset> {
    read_bytes("input", bytes.as_ref(), &options())
}

/// Options as the program has them for training.
pub(crate) fn lenient() -> ReadOptions {
    let options = options().with_gaps().with_unlabelled_rows();
    options.with_categorical(Categorical::Inferred(Vec::new()))
}

#[track_caller]
pub(crate) fn read_table(text: &str, options: &ReadOptions) -> Dataset {
    read_bytes("input", text.as_bytes(), options)
        .unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

#[track_caller]
pub(crate) fn assert_refused(text: &str, options: &ReadOptions, expected: &str) {
    assert_error(read_bytes("input", text.as_bytes(), options), expected);
}

/// They have the same values, gaps and levels.
#[track_caller]
pub(crate) fn assert_alike(found: &Dataset, expected: &Dataset) {
    assert_eq!(found.gaps(), expected.gaps());
    assert_eq!(found.matrix(), expected.matrix());
    for column in 0..expected.matrix().columns() {
        assert_eq!(found.levels(column), expected.levels(column));
    }
}

/// The file with this `extension` that has these `fills` in the gaps.
pub(crate) fn filled(dataset: &Dataset, fills: &[f32], extension: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("filled").with_extension(extension);
    write_filled(&path, dataset, fills).unwrap();
    std::fs::read(path).unwrap()
}

pub(crate) fn notices(dataset: &Dataset) -> Vec<String> {
    dataset.notices().iter().map(ToString::to_string).collect()
}

pub(crate) fn fixture(name: &str) -> Source {
    format!("{FIXTURES}/{name}").parse().unwrap()
}

pub(crate) fn fixture_bytes(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/{name}")).unwrap()
}

pub(crate) fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The name and the contents of each file in an archive.
pub(crate) fn unzip(bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let files = (0..archive.len()).map(|index| {
        let (mut file, mut contents) = (archive.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut contents).unwrap();
        (file.name().unwrap().into_owned(), contents)
    });
    files.collect()
}

pub(crate) fn zip(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        archive
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// An NPY file with this text for its dictionary.
pub(crate) fn npy(dictionary: &str, data: &[u8]) -> Vec<u8> {
    let length = (dictionary.len() as u32).to_le_bytes();
    [b"\x93NUMPY\x02\0", &length[..], dictionary.as_bytes(), data].concat()
}

/// An NPY file of float32, with a shape such as `3, 2`.
pub(crate) fn floats(shape: &str, values: &[f32]) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape})}}");
    npy(&header, bytemuck::cast_slice(values))
}

pub(crate) fn idx(code: u8, shape: &[u32], data: &[u8]) -> Vec<u8> {
    let mut bytes = vec![0, 0, code, shape.len() as u8];
    bytes.extend(shape.iter().flat_map(|length| length.to_be_bytes()));
    bytes.extend(data);
    bytes
}

/// So many cases from one seed. To fuzz, `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override both.
pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

#[track_caller]
pub(crate) fn assert_error<T: Debug>(result: Result<T>, expected: &str) {
    let message = result.expect_err(expected).to_string();
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    assert!(!message.contains('\n'), "{message:?}");
}

/// The sums of integer values, of each times its row, and of each times its column.
pub(crate) fn moments(matrix: &Matrix) -> [u64; 3] {
    let (mut sums, columns) = ([0; 3], matrix.columns() as u64);
    for (value, index) in matrix.to_vec().into_iter().zip(0..) {
        for (sum, weight) in sums.iter_mut().zip([1, index / columns, index % columns]) {
            *sum += value as u64 * weight;
        }
    }
    sums
}
