//! IDX, and NPY and NPZ as NumPy writes them (see `fixtures/make.py`).

use burn_rbm_data::{Dataset, Orientation, Result, read, read_bytes, read_labels};

use crate::support::*;

fn numpy(array: &str) -> Result<Dataset> {
    read(&fixture(&format!("deflated.npz:{array}")), &options())
}

fn counting(value: impl Fn(f32) -> f32) -> Vec<f32> {
    (0..24u8).map(|index| value(index.into())).collect()
}

#[test]
fn every_dtype_reads_in_every_order() {
    for code in "u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8".split(' ') {
        let expected = counting(|index| match &code[..1] {
            "u" => index,
            "i" => index - 12.0,
            _ => (index - 12.0) / 4.0,
        });
        for order in ["little", "big", "fortran"] {
            let dataset = numpy(&format!("{code}_{order}")).unwrap();
            assert_eq!(dataset.matrix().to_vec(), expected, "{code} {order}");
            assert_eq!(
                (dataset.matrix().rows(), dataset.image_shape()),
                (2, Some([3, 4]))
            );
        }
    }
    assert_eq!(
        numpy("bool").unwrap().matrix().to_vec(),
        counting(|index| f32::from(index % 3.0 == 0.0))
    );
}

#[test]
fn a_single_array_needs_no_name_and_may_be_gzipped() {
    for bytes in ["stored.npz", "plain.npy"].map(fixture_bytes) {
        for bytes in [gzip(&bytes), bytes] {
            assert_eq!(
                parse(bytes).unwrap().matrix().to_vec(),
                counting(|index| index)
            );
        }
    }
}

#[test]
fn labels_are_canonical_and_exact() {
    for (array, expected) in [
        ("words", ["cat", "é", "7"]),
        ("words_big", ["cat", "é", "7"]),
        ("ascii", ["cat", "e", "7"]),
        ("classes", ["7", "0.1", "0"]),
        ("long", ["9007199254740993", "9007199254740992", "-1"]),
    ] {
        let labels = read_labels(&fixture(&format!("deflated.npz:{array}")), &options()).unwrap();
        assert_eq!(Vec::from_iter(labels.iter()), expected);
    }
    assert_error(read_labels(&fixture("plain.npy"), &options()), "4 columns");
}

#[test]
fn a_column_of_an_array_can_be_the_labels() {
    let bytes = idx(0x08, &[2, 3], &[1, 2, 7, 3, 4, 9]);
    let dataset = read_bytes("input", &bytes, &options().with_label_column("last")).unwrap();
    assert_eq!(dataset.matrix().to_vec(), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(Vec::from_iter(dataset.labels().unwrap().iter()), ["7", "9"]);
}

#[test]
fn faulty_arrays_are_explained() {
    for (array, expected) in [
        ("nan", "deflated.npz:nan: row 2, column 3: NaN"),
        ("huge", "1e300 is too large"),
        ("objects", "pickled"),
        ("complex", "\"<c16\" is not supported"),
        ("records", "named fields"),
        ("empty", "empty: its shape is 0 × 3"),
        ("words", "holds text"),
        (
            "absent",
            "no array \"absent\"; it holds u1_little (2 × 3 × 4)",
        ),
    ] {
        assert_error(numpy(array), expected);
    }
    assert_error(
        parse(fixture_bytes("deflated.npz")),
        "several arrays: u1_little (2 × 3 × 4)",
    );
    assert_error(read(&fixture("plain.npy:x"), &options()), "no named arrays");
}

#[test]
fn every_idx_type_reads() {
    for (code, data, expected) in [
        (0x08, &[200u8][..], 200.0),
        (0x09, &(-56i8).to_be_bytes(), -56.0),
        (0x0b, &(-300i16).to_be_bytes(), -300.0),
        (0x0c, &70_000i32.to_be_bytes(), 70_000.0),
        (0x0d, &0.1f32.to_be_bytes(), 0.1),
        (0x0e, &(-2.5f64).to_be_bytes(), -2.5),
    ] {
        let matrix = parse(idx(code, &[2], &data.repeat(2)))
            .unwrap()
            .into_matrix();
        assert_eq!((matrix.columns(), matrix.to_vec()), (1, vec![expected; 2]));
    }
}

#[test]
fn absurd_sizes_are_refused() {
    assert_error(parse(idx(0x08, &[u32::MAX, 784], &[0])), "truncated");
    assert_error(parse(idx(0x08, &[u32::MAX; 4], &[0])), "impossible shape");
    assert_error(
        parse(idx(0x08, &[1], &[0, 0])),
        "needs 1 bytes, but there are 2",
    );

    let mut archive = fixture_bytes("stored.npz");
    let directory = archive
        .windows(4)
        .position(|bytes| bytes == b"PK\x01\x02")
        .unwrap();
    archive[directory + 24..][..4].copy_from_slice(&3_000_000_000u32.to_le_bytes());
    assert_error(parse(archive), "limit of 1024 MiB");
}

#[test]
fn the_headers_of_other_writers_read() {
    for dictionary in [
        "{'descr': '<u2', 'fortran_order': False, 'shape': (1L, 2L), }  \n",
        "{\"shape\":(1,2,),\n\"descr\":\"=u2\",\"fortran_order\":False}\n\0\0",
    ] {
        let dataset = parse(npy(dictionary, &[7, 0, 0, 1])).unwrap();
        assert_eq!(dataset.matrix().to_vec(), [7.0, 256.0]);
    }
}

#[test]
fn hostile_npy_headers_are_refused() {
    for shape in [
        "(".repeat(9000),
        format!("{}1{}", "[".repeat(60), "]".repeat(60)),
        format!("({})", "1,".repeat(65)),
        format!("({})", "1,".repeat(100_000)),
        "(4294967296, 4294967296, 4294967296)".to_owned(),
        "(0xffffffffffff, 4_294_967_296)".to_owned(),
        "(18446744073709551615, 1+1)".to_owned(),
        "(-1,)".to_owned(),
    ] {
        let dictionary = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}");
        assert_error(
            parse(npy(&dictionary, &[0])),
            "header is truncated or damaged",
        );
    }
    assert_error(parse(b"\x93NUMPY\x02\0\xff\xff\xff\xff{}"), "truncated");
}

#[test]
fn a_flipped_bit_in_an_archive_fails_its_checksum() {
    let mut archive = fixture_bytes("stored.npz");
    let values = archive
        .windows(4)
        .position(|bytes| bytes == [20, 21, 22, 23])
        .unwrap();
    archive[values] ^= 1;
    assert_error(parse(archive), "damaged");
}

#[test]
fn other_formats_are_named() {
    assert_error(
        parse(b"\x89HDF\r\n"),
        "an HDF5 file, which is not supported; convert it to one of: safetensors, IDX, NPY, Parquet, XLSX, NPZ, MAT, Matrix Market, FASTA, svmlight, CSV",
    );
    assert_error(parse(b"\x89PNG\r\n"), "a PNG picture");
    assert_error(parse([1, 2, 3, 0, 0, 0]), "a binary file of unknown kind");
}

#[test]
fn examples_may_lie_along_the_last_axis() {
    let options = options().with_orientation(Orientation::ColumnPerExample);
    let bytes = idx(0x08, &[3, 2], &[1, 2, 3, 4, 7, 9]);
    let dataset = read_bytes("input", &bytes, &options.clone().with_label_column("last")).unwrap();
    assert_eq!(dataset.matrix().to_vec(), [1.0, 3.0, 2.0, 4.0]);
    assert_eq!(Vec::from_iter(dataset.labels().unwrap().iter()), ["7", "9"]);
    for order in ["little", "fortran"] {
        let images = read(&fixture(&format!("deflated.npz:u1_{order}")), &options).unwrap();
        let expected = counting(|index| index % 6.0 * 4.0 + (index / 6.0).floor());
        assert_eq!(images.matrix().to_vec(), expected);
        assert_eq!(images.image_shape(), Some([2, 3]));
    }
}
