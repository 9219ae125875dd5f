//! Row weights, from a column or from a file of their own.

use burn_rbm_data::{Dataset, KnownColumn, Matrix, ReadOptions, read_bytes, read_weight_bytes};

use crate::support::{assert_error, assert_refused, lenient, names, npy, options, read_table};

fn weighted() -> ReadOptions {
    lenient().with_weight_column("w")
}

fn array(shape: &str, values: &[f32]) -> Vec<u8> {
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape})}}");
    npy(&header, bytemuck::cast_slice(values))
}

#[test]
fn the_column_is_no_input_and_follows_the_rows() {
    for text in [
        "a,w,b\n1,2,5\n3,0.5,6\n4,0,7\n",
        "Survey\n\na;W;b\r\n1;2;5\r\n3;0,5;6\r\n4;0;7\r\n",
        "a,w,b\n1,2,5\n,,\n3,0.5,6\n4,0,7\n",
    ] {
        let dataset = read_table(text, &weighted()).without_empty_rows();
        assert_eq!(dataset.matrix().to_vec(), [1.0, 5.0, 3.0, 6.0, 4.0, 7.0]);
        assert_eq!(dataset.column_names().unwrap(), names(&["a", "b"]));
        assert_eq!(dataset.weights().unwrap(), [2.0, 0.5, 0.0]);
        assert_eq!(dataset.select(&[1, 0]).weights().unwrap(), [0.5, 2.0]);
        let ends = dataset.select_ranges(&[2..3, 0..1]);
        assert_eq!(ends.weights().unwrap(), [0.0, 2.0]);
    }

    let last = options().with_weight_column("last");
    let dataset = read_bytes("input", &array("2, 2", &[1.0, 2.0, 3.0, 4.0]), &last).unwrap();
    assert_eq!(dataset.matrix().to_vec(), [1.0, 3.0]);
    assert_eq!(dataset.weights().unwrap(), [2.0, 4.0]);
}

#[test]
fn a_faulty_weight_is_refused_with_its_row() {
    for (cell, fault) in [
        ("-1", "is negative"),
        ("inf", "is not finite"),
        ("1e39", "is not finite"),
        ("NA", "is missing"),
        ("heavy", "is not a number"),
    ] {
        let table = format!("kind,w\ncat,1\ncat,{cell}\ndog,2\ndog,1\n");
        let list = format!("w\n1\n{cell}\n2\n");
        let three = options().with_expected_rows(3);
        for expected in ["row 2", "the weight", fault] {
            assert_refused(&table, &weighted(), expected);
            assert_error(read_weight_bytes("w", list.as_bytes(), &three), expected);
        }
        let dataset = read_table(&table, &weighted().with_faulty_weights_dropped());
        assert_eq!((dataset.matrix().columns(), dataset.weights()), (1, None));
    }
    assert_refused("a,w\n1,0\n2,0\n", &weighted(), "the weights are all 0");
    let twice = weighted().with_label_column("2");
    assert_refused("a,w\n1,1\n", &twice, "are the same column");

    let rows = || Dataset::from(Matrix::from_values(vec![0.0; 2], 1).unwrap());
    assert_error(
        rows().with_weights(vec![1.0, f32::NAN]),
        "row 2: the weight",
    );
    assert_error(rows().with_weights(vec![1.0]), "is given 1 weight");
}

#[test]
fn a_file_of_weights_is_a_column_or_a_vector() {
    let three = options().with_expected_rows(3);
    let read = |bytes: &[u8]| read_weight_bytes("w", bytes, &three);
    for bytes in [
        &b"2\n0.25\n0\n"[..],
        b"weight\r\n2\r\n0.25\r\n0\r\n\r\n",
        b"0\n2\n0.25\n0\n",
        b",weight\n0,2\n1,0.25\n2,0\n",
        &array("3,", &[2.0, 0.25, 0.0]),
    ] {
        assert_eq!(read(bytes).unwrap(), [2.0, 0.25, 0.0]);
    }
    assert_error(read(b"1\n2\n"), "2 weights, but the data has 3 rows");
    assert_error(read(b"1\n\n2\n"), "row 2: the weight is missing");
    assert_error(read(b"a,b\n1,2\n3,4\n5,6\n"), "weights are one column");
}

#[test]
fn new_data_may_have_a_models_weight_column() {
    let known = vec![KnownColumn::new(Some("a".into()), None)];
    let options = lenient().with_known_columns(known);
    let options = options.with_optional_weight_column("w");
    let with = read_table("w,a\n2,5\n3,6\n", &options);
    assert_eq!(with.weights().unwrap(), [2.0, 3.0]);
    assert!(with.notices().is_empty());
    let without = read_table("a\n5\n6\n", &options);
    assert_eq!((without.matrix(), without.weights()), (with.matrix(), None));
    let ignoring = options.with_ignored_columns(names(&["w"]));
    assert_eq!(read_table("w,a\n2,5\n3,6\n", &ignoring).weights(), None);
}
