//! Arrays on disk are converted as they are read, with the same result as when read whole.

use burn_rbm_data::{Dataset, Matrix, Result, read};

use crate::support::*;

fn from_disk(bytes: &[u8]) -> Result<Dataset> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input");
    std::fs::write(&path, bytes).unwrap();
    read(&path.as_path().into(), &options())
}

fn floats(shape: &[u32], values: &[f32]) -> Vec<u8> {
    let bytes = values.iter().flat_map(|value| value.to_be_bytes());
    idx(0x0d, shape, &Vec::from_iter(bytes))
}

#[test]
fn the_storage_may_change_from_block_to_block() {
    // Zeros, then bits, then bytes, and one float at the very end.
    let mut values = Vec::from_iter((0..400 * 323).map(|index| match index / 323 {
        0..100 => 0.0,
        100..200 => (index % 2) as f32,
        _ => (index % 251) as f32,
    }));
    *values.last_mut().unwrap() = 0.5;
    let bytes = floats(&[400, 17, 19], &values);
    for bytes in [gzip(&bytes), bytes] {
        let dataset = from_disk(&bytes).unwrap();
        assert_eq!(dataset.matrix().to_vec(), values);
        assert_eq!(dataset.image_shape(), Some([17, 19]));
    }
}

#[test]
fn signed_bytes_are_bytes_only_while_none_is_negative() {
    let matrix = from_disk(&idx(0x09, &[2, 2], &[1, 127, 0, 255])).unwrap();
    let expected = Matrix::from_values(vec![1.0, 127.0, 0.0, -1.0], 2).unwrap();
    assert_eq!(matrix.matrix(), &expected);
}

#[test]
fn faults_late_in_a_file_are_still_explained() {
    let mut values = vec![1.0; 100_000];
    let sound = floats(&[1000, 100], &values);
    assert_error(from_disk(&sound[..sound.len() - 1]), "truncated");
    assert_error(from_disk(&[&sound[..], &[0]].concat()), "save one array");
    let mut packed = gzip(&sound);
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert_error(from_disk(&packed), "damaged");
    values[99_998] = f32::NAN;
    assert_error(
        from_disk(&floats(&[1000, 100], &values)),
        "row 1000, column 99: NaN",
    );
    assert_error(
        from_disk(&gzip(&idx(0x08, &[1, 1 << 29], &[0]))),
        "truncated",
    );
}
