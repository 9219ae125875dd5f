use std::fs;
use std::path::Path;

use burn_rbm_data::{
    Ids, RowWriter, prepare_output, read, read_bytes, read_labels, write_atomically, write_labels,
    write_npz,
};
use proptest::prelude::*;

use crate::matrix::values_and_columns;
use crate::support::*;

fn write(path: &Path, values: &[f32], names: &[String], ids: Option<&Ids>) {
    let mut writer = RowWriter::create(path, values.len() / names.len(), names, ids).unwrap();
    for rows in values.chunks(2 * names.len()) {
        writer.write(rows).unwrap();
    }
    writer.finish().unwrap();
}

/// Byte for byte, but for the spaces in the header and a comma at the end of the shape.
#[track_caller]
fn assert_like_numpy(path: &Path, fixture: &str) {
    let parts = |bytes: Vec<u8>| {
        let (header, values) = bytes.split_at(128);
        let header = header.escape_ascii().to_string().replace(' ', "");
        (header.replace(",)", ")"), values.to_vec())
    };
    let written = fs::read(path).unwrap();
    assert_eq!(parts(written), parts(fixture_bytes(fixture)));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn what_is_written_reads_back_exactly((values, columns) in values_and_columns()) {
        let folder = tempfile::tempdir().unwrap();
        let names: Vec<_> = (0..columns).map(|column| format!("h{column}")).collect();
        let paths = ["a.npy", "a.CSV", "a.npz"].map(|name| folder.path().join(name));
        write(&paths[0], &values, &names, None);
        write(&paths[1], &values, &names, None);
        write_npz(&paths[2], &[("a", &[values.len() / columns, columns], &values)]).unwrap();
        for path in paths {
            let matrix = read(&path.as_path().into(), &options()).unwrap().into_matrix();
            prop_assert_eq!((&matrix.to_vec(), matrix.columns()), (&values, columns));
        }
    }
}

#[test]
fn npy_is_what_numpy_writes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    write(
        &path,
        &Vec::from_iter((0..24u8).map(f32::from)),
        &names(&["a"; 4]),
        None,
    );
    assert_like_numpy(&path, "plain.npy");
}

#[test]
fn csv_text_is_never_a_formula_and_reads_back() {
    let options = options().with_id_column("1");
    let input = read_bytes("input", b"@who,a\n=1+1,0\n-5,0\n\"x,\"\"y\",0\n", &options).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    write(&path, &[0.1, 1e-30, -2.0], &names(&["+a"]), input.ids());
    let text = fs::read_to_string(&path).unwrap();
    assert_eq!(text, "'@who,'+a\n'=1+1,0.1\n-5,1e-30\n\"x,\"\"y\",-2\n");

    let output = read_bytes("output", text.as_bytes(), &options).unwrap();
    assert_eq!(output.ids(), input.ids());
    assert_eq!(output.column_names().unwrap(), ["+a"]);
}

#[test]
fn a_failure_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    write_atomically(&path, b"old").unwrap();
    let mut writer = RowWriter::create(&path, 2, &names(&["a", "b"]), None).unwrap();
    writer.write(&[1.0; 2]).unwrap();
    assert_error(writer.write(&[1.0; 3]), "do not fill rows");
    assert_error(writer.write(&[1.0; 4]), "more than the 2");
    assert_error(writer.finish(), "only 1 of 2 rows");
    assert_error(
        write_npz(&path, &[("a", &[2], &[1.0])]),
        "do not fill shape [2]",
    );
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_bad_destination_fails_at_once() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("taken.csv")).unwrap();
    for (name, expected) in [
        ("a.txt", ".npy or .csv"),
        ("absent/a.csv", "folder does not exist"),
        ("taken.csv", "it is a folder"),
    ] {
        assert_error(
            RowWriter::create(&folder.path().join(name), 1, &names(&["a"]), None),
            expected,
        );
    }
}

#[test]
fn a_name_that_passes_the_trial_can_be_written() {
    let folder = tempfile::tempdir().unwrap();
    let [longest, longer] = [247, 248].map(|length| folder.path().join("x".repeat(length)));
    prepare_output(&longest).unwrap();
    write_atomically(&longest, b"").unwrap();
    assert_error(prepare_output(&longer), "too long");
}

#[test]
fn files_get_ordinary_permissions() {
    let folder = tempfile::tempdir().unwrap();
    let [ours, ordinary] = ["ours", "ordinary"].map(|name| folder.path().join(name));
    write_atomically(&ours, b"").unwrap();
    fs::write(&ordinary, b"").unwrap();
    assert_eq!(
        ours.metadata().unwrap().permissions(),
        ordinary.metadata().unwrap().permissions()
    );
}

#[test]
fn labels_read_back_from_every_format() {
    let folder = tempfile::tempdir().unwrap();
    for labels in [
        ["-1", "7", "9007199254740993"],
        ["-1", "0.1", "7"],
        ["0.5", "9007199254740993", "0.5"],
        ["-1", "cat", "é"],
        ["class 1", "class 2", "class 1"],
        ["+", "-", "=1+1"],
    ] {
        for name in ["a.csv", "a.TXT", "a.npy"] {
            let path = folder.path().join(name);
            write_labels(&path, "prediction", &labels, None).unwrap();
            let read = read_labels(&path.as_path().into(), &options().with_expected_rows(3));
            assert_eq!(Vec::from_iter(read.unwrap().iter()), labels, "{name}");
        }
    }
}

#[test]
fn labels_in_npy_are_what_numpy_writes() {
    let folder = tempfile::tempdir().unwrap();
    for (name, labels) in [
        ("integers.npy", ["-1", "7"]),
        ("floats.npy", ["-1", "0.1"]),
        ("strings.npy", ["é", "cat"]),
    ] {
        let path = folder.path().join(name);
        write_labels(&path, "y", &labels, None).unwrap();
        assert_like_numpy(&path, name);
    }
}

#[test]
fn labels_in_csv_follow_their_ids_and_are_never_formulas() {
    let options = options().with_id_column("who");
    let input = read_bytes("input", b"who,a\nann,0\n007,0\neve,0\n", &options).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    let labels = ["=1+1", "-1", "a,\nb"];
    write_labels(&path, "y", &labels, input.ids()).unwrap();

    assert_error(write_labels(&path, "y", &["a"], input.ids()), "3 IDs for 1");
    let list = path.with_extension("txt");
    assert_error(write_labels(&list, "y", &["a\nb"], None), "not one line");
    assert_error(
        write_labels(&path.with_extension("xls"), "y", &labels, None),
        ".csv, .parquet, .txt or .npy",
    );
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    let text = fs::read_to_string(&path).unwrap();
    assert_eq!(text, "who,y\nann,'=1+1\n007,-1\neve,\"a,\nb\"\n");
    let read = read_labels(&path.as_path().into(), &options).unwrap();
    assert_eq!(Vec::from_iter(read.iter()), labels);
}
