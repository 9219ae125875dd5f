//! MAT files, as SciPy writes them (see `fixtures/make.py`) and as MATLAB does.

use burn_rbm_data::{
    Categorical, Dataset, Labels, Orientation, ReadOptions, Result, read, read_label_bytes,
    read_labels,
};

use crate::mat_bytes::*;
use crate::support::*;

fn scipy(name: &str, options: &ReadOptions) -> Result<Dataset> {
    read(&fixture(&format!("compressed.mat:{name}")), options)
}

fn scipy_labels(name: &str) -> Result<Labels> {
    read_labels(&fixture(&format!("compressed.mat:{name}")), &options())
}

fn transposed() -> ReadOptions {
    options().with_orientation(Orientation::ColumnPerExample)
}

/// What `make.py` put at each index of a 6 × 4 variable.
fn value(name: &str, index: f32) -> f32 {
    let is_third = f32::from(index % 3.0 == 0.0);
    match name {
        "logical" | "sparse_logical" => is_third,
        "sparse_bytes" => is_third * index,
        "sparse_floats" => is_third * index / -4.0,
        "sparse_zeros" => 0.0,
        _ if name.starts_with('u') => index,
        _ if name.starts_with('i') => index - 12.0,
        _ => (index - 12.0) / 4.0,
    }
}

#[test]
fn every_class_reads_either_way_up_compressed_or_not() {
    let names = "u1 u2 u4 u8 i1 i2 i4 i8 f4 f8 logical sparse_logical sparse_bytes sparse_floats sparse_zeros";
    for name in names.split(' ') {
        let values = (0..24u8).map(|index| value(name, index.into())).collect();
        // Equal matrices also have the same storage, which is the smallest.
        let expected = burn_rbm_data::Matrix::from_values(values, 4).unwrap();
        for file in ["plain.mat", "compressed.mat"] {
            let matrix = |options| {
                read(&fixture(&format!("{file}:{name}")), &options)
                    .unwrap()
                    .into_matrix()
            };
            assert_eq!(matrix(options()), expected, "{name}");
            assert_eq!(matrix(transposed()), expected.transposed(), "{name}");
        }
    }
}

#[test]
fn a_sparse_matrix_has_labels_and_levels_like_any_other() {
    let options = options().with_label_column("2");
    let dataset = scipy("sparse_bytes", &options).unwrap();
    assert_eq!(
        dataset.matrix().to_vec()[..9],
        [0.0, 0.0, 3.0, 0.0, 6.0, 0.0, 0.0, 0.0, 0.0]
    );
    assert!(
        dataset
            .labels()
            .unwrap()
            .iter()
            .eq(["0", "0", "9", "0", "0", "21"])
    );
    let dataset = scipy("sparse_bytes", &options.with_categorical(Categorical::All)).unwrap();
    assert_eq!(dataset.levels(2).unwrap(), ["0", "3", "15"]);
}

#[test]
fn labels_lie_either_way_and_may_be_text() {
    for (name, expected) in [
        ("row", ["7", "0", "0.1"]),
        ("column", ["7", "0", "0.1"]),
        ("sparse_row", ["7", "0", "0.1"]),
        ("small", ["7", "0", "9"]),
        ("chars", ["cat", "é𝄞", "7"]),
        ("cells", ["cat", "é𝄞", "7"]),
    ] {
        assert_eq!(Vec::from_iter(scipy_labels(name).unwrap().iter()), expected);
    }
    assert_error(scipy_labels("u1"), "4 columns");
    assert_error(scipy_labels("mixed"), "row 2: the cell is not one string");
    assert_error(scipy_labels("gap"), "row 2: the label is missing");
}

#[test]
fn square_images_settle_which_axis_counts_examples() {
    for (name, [rows, columns], image_shape, notice) in [
        (
            "first",
            [2, 16],
            Some([4, 4]),
            "2 examples of 4 × 4 along the first axis",
        ),
        (
            "last",
            [2, 16],
            Some([4, 4]),
            "2 examples of 4 × 4 along the last axis",
        ),
        (
            "channel",
            [2, 16],
            Some([4, 4]),
            "2 examples of 4 × 4 × 1 along the last",
        ),
        (
            "batches",
            [6, 256],
            None,
            "6 examples of 256 values (case × value × batch)",
        ),
    ] {
        for options in [options(), options().with_expected_columns(columns)] {
            let dataset = scipy(name, &options).unwrap();
            let expected = (0..rows * columns).map(|index| (index % 251) as f32);
            assert!(dataset.matrix().to_vec().into_iter().eq(expected), "{name}");
            assert_eq!(
                (dataset.matrix().rows(), dataset.image_shape()),
                (rows, image_shape)
            );
            assert!(
                notices(&dataset)[0].contains(notice),
                "{:?}",
                dataset.notices()
            );
        }
    }
}

#[test]
fn otherwise_the_width_or_the_orientation_must() {
    assert_error(
        scipy("images", &options()),
        "reshape(permute(images, [1 3 2]), 2, []) for 2 examples of 3 × 4 along the first axis, or \
         reshape(permute(images, [3 2 1]), 4, []) for 4 examples of 2 × 3 along the last axis, or \
         reshape(permute(images, [1 3 2]), 8, []) for 8 examples of 3 values",
    );
    let width = |columns| options().with_expected_columns(columns);
    for (options, start) in [
        (width(12), [0.0, 1.0, 2.0, 3.0]),
        (width(6), [0.0, 4.0, 8.0, 12.0]),
        (transposed(), [0.0, 4.0, 8.0, 12.0]),
        (width(3), [0.0, 4.0, 8.0, 12.0]),
        (width(11).with_label_column("1"), [1.0, 2.0, 3.0, 4.0]),
    ] {
        assert_eq!(
            scipy("images", &options).unwrap().matrix().to_vec()[..4],
            start
        );
    }
    assert_error(scipy("images", &width(5)), "gives the expected 5 columns");
    assert_error(scipy("cube", &options()), "several ways");
    assert_error(scipy("cube", &width(9)), "several ways");
}

#[test]
fn the_only_array_of_numbers_needs_no_name() {
    let bytes = fixture_bytes("one.mat");
    for bytes in [gzip(&bytes), bytes] {
        let dataset = parse(bytes).unwrap();
        assert_eq!(dataset.matrix(), scipy("u1", &options()).unwrap().matrix());
        assert!(notices(&dataset)[0].contains("read x (6 × 4)"));
    }
}

#[test]
fn what_cannot_be_read_is_explained() {
    for (name, expected) in [
        (
            "absent",
            "no array \"absent\"; it holds u1 (6 × 4), u2 (6 × 4)",
        ),
        (
            "cells",
            "cells (1 × 3 cell array) is not an array of real numbers",
        ),
        ("chars", "text can only be labels"),
        ("record", "'-struct', 'record'"),
        ("complex", "real(complex)"),
        ("empty", "empty (0 × 3) is empty"),
        ("sparse_nan", "row 2, column 3: NaN"),
    ] {
        assert_error(scipy(name, &options()), expected);
    }
    assert_error(
        parse(fixture_bytes("plain.mat")),
        "several arrays: u1 (6 × 4)",
    );
    assert_error(parse(file(&[])), "no variables");
    let table = part(
        14,
        &[part(6, &words(&[17, 0])), part(1, b"t"), part(1, b"MCOS")].concat(),
    );
    assert_error(
        parse(file(&[table, doubles("", &[1, 2], &[0, 0])])),
        "t (object) is not",
    );
}

#[test]
fn other_versions_are_to_be_saved_again() {
    let hdf5 = format!("{:124}\x00\x02IM", "MATLAB 7.3 MAT-file");
    for (bytes, name) in [
        (hdf5.into_bytes(), "v7.3 (HDF5)"),
        (
            b"# Created by Octave 9\n# name: x\n1 0\n".to_vec(),
            "Octave",
        ),
    ] {
        assert_error(parse(&bytes), name);
        assert_error(parse(&bytes), "'-v7'");
    }
}

#[test]
fn big_endian_files_read_with_types_narrower_than_their_class() {
    let shorts: Vec<u8> = [1i16, -300, 0, 2]
        .iter()
        .flat_map(|value| value.to_be_bytes())
        .collect();
    let eight_rows = [0, 1, 2, 3, 0, 1, 2, 3];
    for (variable, expected) in [
        (
            doubles("x", &[2, 2], &[1, 2, 3, 4]),
            &[1.0, 3.0, 2.0, 4.0][..],
        ),
        (
            variable("x", DOUBLE, &[2, 2], &[part(3, &shorts)]),
            &[1.0, 0.0, -300.0, 2.0],
        ),
        (
            sparse_logical("x", &[2, 2], &[1], &[0, 1, 1]),
            &[0.0, 0.0, 1.0, 0.0],
        ),
        (
            sparse_logical("x", &[4, 2], &eight_rows, &[0, 4, 8]),
            &[1.0; 8],
        ),
    ] {
        for variable in [compressed(&variable), variable] {
            assert_eq!(
                parse(file(&[variable])).unwrap().matrix().to_vec(),
                expected
            );
        }
    }
    let bytes = file(&[cells("y", &names(&["cat", "é𝄞"]))]);
    let labels = read_label_bytes("input", &bytes, &options()).unwrap();
    assert!(labels.iter().eq(["cat", "é𝄞"]));
}

#[test]
fn absurd_sizes_are_refused_but_only_if_asked_for() {
    let most = i32::MAX as u32;
    assert_error(
        parse(file(&[doubles("x", &[most; 4], &[0])])),
        "do not fill",
    );
    assert_error(
        parse(file(&[doubles("x", &[u32::MAX, 1], &[0])])),
        "impossible shape",
    );
    assert_error(
        parse(file(&[sparse_logical("x", &[most, 1], &[], &[0, 0])])),
        "limit of 50000000",
    );
    let zeros = sparse_logical("x", &[40_000_000, 400], &[], &[0; 401]);
    assert_error(parse(file(&[zeros])), "only 0 nonzeros");

    let claiming_gigabytes = |mut variable: Vec<u8>| {
        variable[4..8].copy_from_slice(&words(&[3_000_000_000]));
        compressed(&variable)
    };
    let small = doubles("x", &[1, 2], &[1, 0]);
    assert_error(
        parse(file(&[claiming_gigabytes(small.clone())])),
        "limit of 1024 MiB",
    );
    parse(file(&[
        claiming_gigabytes(cells("y", &names(&["a"]))),
        small,
    ]))
    .unwrap();
}

#[test]
fn version_four_is_read() {
    let source = |name: &str| fixture(&format!("version4.mat:{name}"));
    let values = |name| read(&source(name), &options()).unwrap().matrix().to_vec();
    let table = Vec::from_iter((0..24u8).map(f32::from));
    assert_eq!(values("x"), table);
    assert_eq!(values("bytes"), table);
    let thirds = table
        .iter()
        .map(|&value| if value % 3.0 == 0.0 { value } else { 0.0 });
    assert_eq!(values("sparse"), Vec::from_iter(thirds));
    let labels = |name| read_labels(&source(name), &options()).unwrap();
    assert!(labels("row").iter().eq(["7", "0", "0.1"]));
    assert!(labels("chars").iter().eq(["cat", "ox"]));
    assert_error(read(&source("complex"), &options()), "real(complex)");

    let header = [1030, 1, 2, 0, 2].map(i32::to_be_bytes);
    let big_endian = [header.as_flattened(), b"x\0\xff\xfe\x01\x00"].concat();
    assert_eq!(parse(&big_endian).unwrap().matrix().to_vec(), [-2.0, 256.0]);
    assert_error(parse(&big_endian[..25]), "truncated");
}

#[test]
fn sparse_entries_may_repeat_and_come_in_any_order() {
    let matrix = read(&fixture("repeats.mat"), &options())
        .unwrap()
        .into_matrix();
    assert_eq!(matrix.to_vec(), [2.0, 0.0, 0.0, 8.0, 5.0, 0.0]);
}

#[test]
fn damage_is_noticed() {
    for (rows, starts) in [
        ([0, 2], [0, 1, 2]),
        ([0, 1], [0, 2, 1]),
        ([0, 1], [0, 1, 3]),
    ] {
        assert_error(
            parse(file(&[sparse_logical("x", &[2, 2], &rows, &starts)])),
            "do not fit",
        );
    }
    let large = doubles("x", &[100, 100], &[1; 10_000]);
    assert_error(
        parse(file(&[compressed(&[&large[..], &[0; 64]].concat())])),
        "longer than it claims",
    );
    let mut bytes = file(&[compressed(&large)]);
    *bytes.last_mut().unwrap() ^= 1;
    assert_error(parse(bytes), "damaged");
}

/// The figures are SciPy's, from the same files.
#[test]
#[ignore = "needs RBM_DATA_DIR"]
fn real_published_model_and_its_test_set() {
    let real = |name: &str| {
        let path = format!("{}/rbm_cd25/{name}", std::env::var("RBM_DATA_DIR").unwrap());
        read(&path.parse().unwrap(), &options())
            .unwrap()
            .into_matrix()
    };
    for (name, size, second, sum) in [
        ("vishid", [784, 500], -0.142_453_6, -16_040.780_817),
        ("visbiases", [1, 784], -0.845_147_5, -735.196_475),
        ("hidbiases", [1, 500], 1.937_945_6, -596.453_010),
    ] {
        let matrix = real(&format!("mnistvh_CD25.mat:{name}"));
        let values = matrix.to_vec();
        assert_eq!(
            ([matrix.rows(), matrix.columns()], values[1]),
            (size, second)
        );
        assert!((values.into_iter().map(f64::from).sum::<f64>() - sum).abs() < 1e-5);
    }
    let digits = real("testdata.mat");
    assert_eq!(format!("{digits:?}"), "Matrix(10000 × 784 bits)");
    assert_eq!(moments(&digits), [1_038_371, 5_178_695_431, 421_336_657]);
}
