//! Files that are compressed or zipped.

use std::io::Write;

use burn_rbm_data::read;
use bzip2::write::BzEncoder;

use crate::support::*;

const TABLE: &[u8] = b"a,b\n1,2\n3,4\n";

#[track_caller]
fn assert_table(bytes: &[u8]) {
    assert_eq!(
        parse(bytes).unwrap().matrix().to_vec(),
        [1.0, 2.0, 3.0, 4.0]
    );
}

fn bzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    zip(&Vec::from_iter(
        files
            .iter()
            .map(|&(name, bytes)| (name.to_owned(), bytes.to_vec())),
    ))
}

#[test]
fn every_compression_reads_the_same() {
    let (start, end) = TABLE.split_at(6);
    for bytes in [
        bzip(TABLE),
        [bzip(start), bzip(end)].concat(),
        fixture_bytes("table.csv.xz"),
        [gzip(start), gzip(end)].concat(),
    ] {
        assert_table(&bytes);
        assert_error(parse(&bytes[..bytes.len() - 3]), "truncated or damaged");
    }
}

#[test]
fn zeros_may_pad_a_gzip_file() {
    let (start, end) = TABLE.split_at(6);
    assert_table(&[gzip(TABLE), vec![0; 512]].concat());
    assert_table(&[gzip(start), vec![0; 3], gzip(end), vec![0]].concat());
    assert_error(parse([&gzip(TABLE)[..], b"\0\0more"].concat()), "damaged");
}

#[test]
fn the_only_file_of_a_zip_archive_needs_no_name() {
    assert_table(&archive(&[("t.csv", TABLE)]));
    assert_table(&archive(&[
        ("d/", b""),
        ("d/t.csv", TABLE),
        ("d/.DS_Store", b"x"),
        ("__MACOSX/d/._t.csv", b"x"),
    ]));
    assert_error(parse(archive(&[])), "empty");
    assert_error(
        parse(archive(&[("m/data.pkl", b"x"), ("m/0", b"x")])),
        "PyTorch",
    );
}

#[test]
fn one_of_several_zipped_files_is_chosen_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("set.zip");
    std::fs::write(
        &path,
        archive(&[("d/train.csv", TABLE), ("d/test.csv", b"a,b\n5,6\n")]),
    )
    .unwrap();
    let member = |name: &str| {
        read(
            &format!("{}{name}", path.display()).parse().unwrap(),
            &options(),
        )
    };
    for name in [":test.csv", ":d/test.csv"] {
        assert_eq!(member(name).unwrap().matrix().to_vec(), [5.0, 6.0]);
    }
    assert_error(member(""), "several files: \"d/train.csv\", \"d/test.csv\"");
    assert_error(member(":valid.csv"), "there is no file \"valid.csv\"");
}
