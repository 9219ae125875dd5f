//! Damaged input gives a one-line error or a consistent result, and never a panic.

use burn_rbm_data::{Categorical, Header, KnownColumn, Orientation, read_bytes, read_label_bytes};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::mat_bytes::*;
use crate::support::*;

fn binary_files() -> Vec<Vec<u8>> {
    let images = idx(0x0b, &[2, 2, 2], &[1; 16]);
    vec![
        gzip(&images),
        images,
        fixture_bytes("plain.npy"),
        fixture_bytes("stored.npz"),
        fixture_bytes("sparse/coo.npz"),
    ]
}

/// Each has one variable, so that it is read without being named.
fn mat_files() -> Vec<Vec<u8>> {
    let text = part(16, "aébc".as_bytes());
    let variables = [
        doubles("x", &[2, 2, 3], &[1; 12]),
        variable("x", DOUBLE, &[1, 2], &[part(9, &[0x3f; 16])]),
        sparse_logical("x", &[3, 2], &[0, 2, 1], &[0, 2, 3]),
        variable("x", CHAR, &[2, 2], &[text]),
        cells("x", &names(&["cat", "é"])),
    ];
    let mut files = Vec::from_iter(variables.map(|variable| file(&[variable])));
    files.push(fixture_bytes("one.mat"));
    files
}

fn read_in_every_way(bytes: &[u8]) {
    for options in [
        options(),
        options().with_header(Header::Present).with_id_column("1"),
        options().with_header(Header::Absent),
        lenient(),
        options().with_label_column("last").with_expected_rows(2),
        options().with_orientation(Orientation::ColumnPerExample),
        options().with_optional_label_column("a"),
        options().with_categorical(Categorical::All),
        options()
            .with_categorical(Categorical::Columns(names(&["last"])))
            .with_id_column("1"),
        options()
            .with_optional_label_column("é")
            .with_known_columns(vec![
                KnownColumn::new(Some("a".into()), Some(names(&["a", "1"]))),
                KnownColumn::new(Some("0".into()), None),
            ]),
    ] {
        match read_bytes("input", bytes, &options) {
            Ok(dataset) => {
                let matrix = dataset.matrix();
                assert!(matrix.rows() > 0 && matrix.to_vec().iter().all(|value| value.is_finite()));
                let first = dataset.select(&[0]).without_unused_levels();
                assert!(first.levels(0).is_none_or(|levels| levels.len() == 1));
                assert!(
                    dataset
                        .labels()
                        .is_none_or(|labels| labels.len() == matrix.rows())
                );
                assert!(
                    dataset
                        .column_names()
                        .is_none_or(|names| names.len() == matrix.columns())
                );
                // One changed byte can give a sparse matrix millions of empty rows. Once is slow enough.
                if matrix.rows() > 100_000 {
                    return;
                }
            }
            error => assert_error(error, "input: "),
        }
        if let error @ Err(_) = read_label_bytes("input", bytes, &options) {
            assert_error(error, "input: ");
        }
    }
}

#[test]
fn every_truncation_of_a_binary_file_is_an_error() {
    for bytes in [binary_files(), mat_files()].concat() {
        for length in 0..bytes.len() {
            assert_error(parse(&bytes[..length]), "input: ");
        }
    }
}

const TABLE_PIECES: &[&str] = &[
    "0", "1", "2", "0.5", "a", "é", "NA", "yes", "-", "\u{2212}", "#", "# ", "'", "\"", ",", ",",
    ",", ";", "\t", " ", "\n", "\n", "\n", "\r", "\u{feff}",
];

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn mutated_binary_files(
        mut bytes in select(binary_files()),
        changes in vec(any::<(Index, u8)>(), 1..4),
    ) {
        for (index, byte) in changes {
            *index.get_mut(&mut bytes) = byte;
        }
        read_in_every_way(&bytes);
    }

    #[test]
    fn mutated_mat_files(
        mut bytes in select(mat_files()),
        // Small numbers make valid types, classes and sizes, which get further than noise.
        changes in vec((any::<Index>(), prop_oneof![0..20u8, any::<u8>()]), 1..4),
        is_compressed: bool,
    ) {
        for (index, byte) in changes {
            *index.get_mut(&mut bytes[128..]) = byte;
        }
        if is_compressed {
            bytes = file(&[compressed(&bytes[128..])]);
        }
        read_in_every_way(&bytes);
    }

    #[test]
    fn mutated_old_mat_files(changes in vec((any::<Index>(), prop_oneof![0..4u8, any::<u8>()]), 1..4)) {
        // The sparse variable, with its header of 20 bytes.
        let file = fixture_bytes("version4.mat");
        let name = file.windows(7).position(|name| name == b"sparse\0").unwrap();
        let mut bytes = file[name - 20..][..27 + 8 * 3 * 8].to_vec();
        prop_assert!(parse(&bytes).is_ok());
        for (index, byte) in changes {
            *index.get_mut(&mut bytes) = byte;
        }
        read_in_every_way(&bytes);
    }

    #[test]
    fn mutated_sparse_text(
        name in select(&["integer.mtx", "skew.mtx", "array.mtx", "counts.svm"][..]),
        changes in vec((any::<Index>(), select(&b"0129-.:, \n#%e\xff"[..])), 1..4),
        length in prop_oneof![Just(usize::MAX), 0..200usize],
    ) {
        let mut bytes = fixture_bytes(&format!("sparse/{name}"));
        for (index, byte) in changes {
            *index.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(length);
        read_in_every_way(&bytes);
    }

    /// The parts are changed before they are packed, so that no checksum notices.
    #[test]
    fn mutated_scipy_parts(
        name in select(&["coo", "csr", "csc", "bsr", "dia", "vector_coo", "vector_csr"][..]),
        part: Index,
        word in 1..12usize,
        value in -1..70i32,
    ) {
        let mut parts = unzip(&fixture_bytes(&format!("sparse/{name}.npz")));
        let bytes = &mut part.get_mut(&mut parts).1;
        let start = bytes.len() - 4 * word;
        bytes[start..][..4].copy_from_slice(&value.to_le_bytes());
        read_in_every_way(&zip(&parts));
    }

    #[test]
    fn mutated_workbook_parts(
        name in select(&["openpyxl", "report"][..]),
        part: Index,
        changes in vec((any::<Index>(), select(&b"0129-.eAZ<>/\"st "[..])), 1..4),
    ) {
        let mut parts = unzip(&fixture_bytes(&format!("excel/{name}.xlsx")));
        parts.retain(|(name, _)| !name.contains("theme") && !name.starts_with("docProps"));
        for (index, byte) in changes {
            *index.get_mut(&mut part.get_mut(&mut parts).1) = byte;
        }
        read_in_every_way(&zip(&parts));
    }

    #[test]
    fn scrambled_tables(pieces in vec(select(TABLE_PIECES), 0..30)) {
        read_in_every_way(pieces.concat().as_bytes());
    }
}
