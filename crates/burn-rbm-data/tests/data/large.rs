//! An array that stays in its file gives what the same array gives in memory.

use std::fs::{self, File};
use std::path::Path;

use burn_rbm_data::{Dataset, KnownColumn, ReadOptions, Result, read};
use proptest::prelude::*;
use tempfile::{NamedTempFile, TempPath};

use crate::support::*;

const ROWS: usize = 4000;
const COLUMNS: usize = 6;

/// A block then has 3 rows, so that every pass crosses many.
const LIMIT: u64 = 80_000;

fn header(dtype: &str, order: &str, shape: &str) -> String {
    format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': {shape}}}")
}

fn saved(bytes: &[u8]) -> TempPath {
    let path = NamedTempFile::new().unwrap().into_temp_path();
    fs::write(&path, bytes).unwrap();
    path
}

/// Pictures of 2 × 3 as float64, with these values by position.
fn array(value: impl Fn(usize) -> f64) -> TempPath {
    let values = (0..ROWS * COLUMNS).flat_map(|index| value(index).to_le_bytes());
    let header = header("<f8", "False", &format!("({ROWS}, 2, 3)"));
    saved(&npy(&header, &Vec::from_iter(values)))
}

fn fraction(index: usize) -> f64 {
    (index % 997) as f64 / 4.0 - 7.0
}

fn limited(path: &Path, options: ReadOptions) -> Result<Dataset> {
    read(&path.into(), &options.with_memory_limit(LIMIT))
}

/// On the disk, and in memory.
fn both(path: &Path) -> [Dataset; 2] {
    let on_disk = limited(path, lenient()).unwrap();
    let in_memory = read(&path.into(), &lenient()).unwrap();
    assert!(on_disk.matrix().block_rows().is_some());
    assert!(in_memory.matrix().block_rows().is_none());
    [on_disk, in_memory]
}

#[test]
fn the_values_are_those_in_memory() {
    let path = array(fraction);
    let [on_disk, in_memory] = both(&path);
    assert_eq!(on_disk.matrix().to_vec(), in_memory.matrix().to_vec());
    assert_eq!(on_disk.matrix().summary(), in_memory.matrix().summary());
    assert_eq!(on_disk.image_shape(), Some([2, 3]));
    assert!(on_disk.gaps().is_none() && on_disk.matrix().check().is_ok());
}

#[test]
fn every_dtype_stays_on_the_disk_in_either_byte_order() {
    for (name, bytes) in unzip(&fixture_bytes("deflated.npz")) {
        let is_numbers =
            name == "bool.npy" || name[2..].starts_with("_little") || name[2..].starts_with("_big");
        if is_numbers {
            let path = saved(&bytes);
            let dataset = read(&(*path).into(), &options().with_memory_limit(0)).unwrap();
            assert!(dataset.matrix().block_rows().is_some(), "{name}");
            assert_eq!(dataset.matrix(), parse(&bytes).unwrap().matrix(), "{name}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn selections_of_selections_are_those_in_memory(
        ranges in prop::collection::vec((0..ROWS - 50, 1..50usize), 1..20),
        picks in prop::collection::vec(any::<prop::sample::Index>(), 0..200),
    ) {
        let path = array(fraction);
        let ranges = Vec::from_iter(ranges.into_iter().map(|(start, count)| start..start + count));
        let [on_disk, in_memory] = both(&path).map(|dataset| {
            let some = dataset.select_ranges(&ranges);
            let count = some.matrix().rows();
            let later = some.select_ranges(&[count / 2..count, 0..count / 3]);
            let rows = picks.iter().map(|pick| pick.index(later.matrix().rows()));
            later.select(&Vec::from_iter(rows)).into_matrix()
        });
        prop_assert!(on_disk.block_rows().is_some());
        prop_assert_eq!(on_disk.to_vec(), in_memory.to_vec());
        prop_assert_eq!(on_disk.summary(), in_memory.summary());
    }
}

#[test]
fn a_gap_holds_the_first_known_value_of_its_column() {
    let is_gap = |index: usize| index.is_multiple_of(7) || index % COLUMNS == 5;
    let path = array(|index| {
        if is_gap(index) {
            f64::NAN
        } else {
            fraction(index)
        }
    });
    let [on_disk, in_memory] = both(&path);
    let gaps = [&on_disk, &in_memory].map(|dataset| dataset.gaps().unwrap());
    assert_eq!(gaps[0], gaps[1]);
    assert_eq!(gaps[0].summary(), gaps[1].summary());
    for (index, value) in on_disk.matrix().to_vec().into_iter().enumerate() {
        let mut column = (index % COLUMNS..ROWS * COLUMNS).step_by(COLUMNS);
        let expected = match is_gap(index) {
            true => column.find(|&cell| !is_gap(cell)).map_or(0.0, fraction),
            false => fraction(index),
        };
        assert_eq!(f64::from(value), expected);
    }
    assert_error(limited(&path, options()), "row 1, column 1: NaN");
}

#[test]
fn what_is_small_in_memory_or_has_no_plain_rows_is_read_whole() {
    let bits = array(|index| (index % 2) as f64);
    let fractions = array(fraction);
    for (path, options) in [
        (&bits, options()),
        (&fractions, options().with_label_column("1")),
    ] {
        assert!(
            limited(path, options)
                .unwrap()
                .matrix()
                .block_rows()
                .is_none()
        );
    }
}

#[test]
fn faults_are_found_before_the_rows_are_used() {
    let path = array(|index| if index == 9001 { 1e300 } else { 0.5 });
    assert_error(
        limited(&path, lenient()),
        "row 1501, column 2: 1e300 is too large",
    );
    let path = array(fraction);
    let narrower = options().with_known_columns(vec![KnownColumn::new(None, None); 4]);
    assert_error(limited(&path, narrower), "6 columns, but the model takes 4");
    resize(&path, 100_000);
    assert_error(limited(&path, options()), "truncated");
}

#[test]
fn a_file_that_shrinks_in_use_is_reported() {
    let path = array(fraction);
    let matrix = limited(&path, options()).unwrap().into_matrix();
    resize(&path, 1000);
    matrix.copy_row(1500, &mut [0.0; COLUMNS]);
    assert_error(matrix.check(), "row 1501 cannot be read");
}

/// The files are holes, which take no room.
#[cfg(unix)]
#[test]
fn other_files_over_the_limit_are_told_what_would_be_read() {
    let fortran = npy(&header("|u1", "True", "(9000000, 1000)"), &[]);
    for start in [&fortran[..], b"a,b\n", &gzip(b"")] {
        let path = saved(start);
        resize(&path, start.len() as u64 + 9_000_000_000);
        let refusal = read(&(*path).into(), &options());
        assert_error(
            refusal,
            "must be read in blocks: an uncompressed NPY file in C order",
        );
    }
}

fn resize(path: &Path, bytes: u64) {
    let file = File::options().write(true).open(path).unwrap();
    file.set_len(bytes).unwrap();
}
