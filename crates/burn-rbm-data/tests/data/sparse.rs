//! Sparse files, as SciPy and scikit-learn write them (see `fixtures/make.py`).

use std::fmt::Write;

use burn_rbm_data::{
    Categorical, Dataset, IndexBase, KnownColumn, Matrix, Orientation, ReadOptions, Result, read,
    read_bytes, read_label_bytes, read_labels,
};

use crate::support::*;

/// The nonzeros of the 5 × 60 matrix in most of the fixtures.
const COUNTS: [(usize, usize, f32); 4] = [(0, 1, 1.0), (0, 58, 5.0), (2, 30, 7.0), (3, 0, 2.0)];

fn counts(columns: usize, map: fn(f32) -> f32) -> Matrix {
    let mut values = vec![0.0; 5 * columns];
    for (row, column, value) in COUNTS {
        values[row * columns + column] = map(value);
    }
    Matrix::from_values(values, columns).unwrap()
}

fn sparse(name: &str, options: &ReadOptions) -> Result<Dataset> {
    read(&fixture(&format!("sparse/{name}")), options)
}

fn market(body: &str) -> String {
    format!("%%MatrixMarket matrix coordinate real general\n{body}")
}

fn read_text(text: &str, options: &ReadOptions) -> Result<Dataset> {
    read_bytes("input", text.as_bytes(), options)
}

#[test]
fn every_layout_reads_either_way_up() {
    let transposed = options().with_orientation(Orientation::ColumnPerExample);
    for (names, expected) in [
        (
            "coo.npz csr.npz csc.npz bsr.npz dia.npz stored.npz integer.mtx real.mtx array.mtx",
            counts(60, |count| count),
        ),
        ("pattern.mtx", counts(60, |_| 1.0)),
        ("zeros.npz", counts(60, |_| 0.0)),
    ] {
        for name in names.split(' ') {
            assert_eq!(
                sparse(name, &options()).unwrap().matrix(),
                &expected,
                "{name}"
            );
            let matrix = sparse(name, &transposed).unwrap().into_matrix();
            assert_eq!(matrix, expected.transposed(), "{name}");
            let packed = gzip(&fixture_bytes(&format!("sparse/{name}")));
            assert_eq!(parse(packed).unwrap().matrix(), &expected, "{name}");
        }
    }
}

#[test]
fn repeated_booleans_stay_true() {
    let summary = sparse("bool.npz", &options()).unwrap().matrix().summary();
    assert_eq!((summary.max(), summary.nonzero()), (1.0, 5));
}

#[test]
fn a_triangle_is_mirrored() {
    let values = |name| sparse(name, &options()).unwrap().matrix().to_vec();
    assert_eq!(values("symmetric.mtx"), [1.0, 0.5, 0.5, 0.0]);
    assert_eq!(values("skew.mtx"), [0.0, -0.5, 0.5, 0.0]);
    let array =
        |kind: &str, body: &str| parse(format!("%%MatrixMarket matrix array real {kind}\n{body}"));
    let symmetric = array("symmetric", "2 2\n1\n2\n3\n").unwrap();
    assert_eq!(symmetric.matrix().to_vec(), [1.0, 2.0, 2.0, 3.0]);
    let skew = array("skew-symmetric", "3 3\n1\n2\n3\n").unwrap();
    assert_eq!(
        skew.matrix().to_vec(),
        [0.0, -1.0, -2.0, 1.0, 0.0, -3.0, 2.0, 3.0, 0.0]
    );
    assert_error(array("general", "2 2\n1\n2\n3\n"), "as 4, but it is 3");
}

#[test]
fn a_vector_is_labels_or_one_column() {
    for name in ["vector_coo.npz", "vector_csr.npz"] {
        let labels = read_labels(&fixture(&format!("sparse/{name}")), &options()).unwrap();
        assert!(labels.iter().eq(["7", "0", "0.1"]), "{labels:?}");
        let matrix = sparse(name, &options()).unwrap().into_matrix();
        assert_eq!(
            (matrix.columns(), matrix.to_vec()),
            (1, vec![7.0, 0.0, 0.1])
        );
    }
    let row = market("1 3 1\n1 2 4\n");
    let labels = read_label_bytes("input", row.as_bytes(), &options()).unwrap();
    assert!(labels.iter().eq(["0", "4", "0"]));
}

#[test]
fn a_part_of_a_scipy_file_can_be_named() {
    let shape = sparse("csr.npz:shape", &options()).unwrap();
    assert_eq!(shape.matrix().to_vec(), [5.0, 60.0]);
}

/// The same cells as a Matrix Market file and as an array of signed bytes.
fn sparse_and_dense(rows: usize, columns: usize) -> [Vec<u8>; 2] {
    let (mut cells, mut lines) = (vec![0; rows * columns], String::new());
    for (entry, index) in (0..cells.len()).step_by(97).enumerate() {
        let value = [3i8, 1, 2, 1, 5, 1, -1][entry % 7];
        cells[index] = value as u8;
        writeln!(
            lines,
            "{} {} {value}",
            index / columns + 1,
            index % columns + 1
        )
        .unwrap();
    }
    let text = market(&format!(
        "{rows} {columns} {}\n{lines}",
        lines.lines().count()
    ));
    [
        text.into_bytes(),
        idx(0x09, &[rows as u32, columns as u32], &cells),
    ]
}

#[test]
fn labels_ids_and_levels_are_as_in_a_dense_file() {
    let (rows, columns) = (30, 200);
    let known = |levels: &[&str]| {
        let column = |column: usize| {
            KnownColumn::new(None, column.is_multiple_of(50).then(|| names(levels)))
        };
        options().with_known_columns((0..columns).map(column).collect())
    };
    let describe = |dataset: Dataset| {
        let levels = (0..columns).map(|column| dataset.levels(column).map(<[_]>::to_vec));
        let fewer = dataset.select(&[0, 7, 29]).without_unused_levels();
        let parts = (dataset.labels().cloned(), dataset.ids().cloned());
        (
            dataset.matrix().to_vec(),
            Vec::from_iter(levels),
            parts,
            fewer.matrix().to_vec(),
        )
    };
    for options in [
        options().with_label_column("98").with_id_column("1"),
        options()
            .with_label_column("1")
            .with_categorical(Categorical::All),
        options().with_categorical(Categorical::Columns(names(&["1", "183", "last"]))),
        known(&["0", "1", "2", "3", "5", "-1"]),
        known(&["3", "-1", "0", "1", "2", "5"]),
    ] {
        let [sparse, dense] = sparse_and_dense(rows, columns)
            .map(|bytes| read_bytes("input", &bytes, &options).map(describe).unwrap());
        assert_eq!(sparse, dense);
    }
    let [text, _] = sparse_and_dense(rows, columns);
    assert_error(
        read_bytes("input", &text, &known(&["3"])),
        "row 2, column 1: the model has not seen the level \"0\"",
    );
}

#[test]
fn a_negative_level_gives_the_zeros_of_its_column_a_code() {
    let text = market("3 400 2\n2 2 -1\n1 3 9\n");
    let dataset = read_text(&text, &options().with_categorical(Categorical::All)).unwrap();
    assert_eq!(dataset.levels(1).unwrap(), ["-1", "0"]);
    let values = dataset.matrix().to_vec();
    let starts = Vec::from_iter(values.chunks(400).map(|row| &row[..3]));
    assert_eq!(starts, [[0.0, 1.0, 1.0], [0.0; 3], [0.0, 1.0, 0.0]]);
    assert_eq!(dataset.matrix().summary().nonzero(), 3);
}

#[test]
fn a_table_of_mostly_zeros_is_sparse_and_its_columns_can_be_reordered() {
    let header = Vec::from_iter((0..60).map(|column| format!("c{column}")));
    let mut table = header.join(",");
    let expected = counts(60, |count| count).to_vec();
    for row in expected.chunks(60) {
        write!(
            table,
            "\n{}",
            Vec::from_iter(row.iter().map(f32::to_string)).join(",")
        )
        .unwrap();
    }
    let backwards = Vec::from_iter(header.into_iter().rev());
    let matrix = parse(table)
        .unwrap()
        .with_columns(&backwards)
        .unwrap()
        .into_matrix();
    assert_eq!(format!("{matrix:?}"), "Matrix(5 × 60 sparse bytes)");
    let reversed = expected.chunks(60).flat_map(|row| row.iter().rev());
    assert!(matrix.to_vec().iter().eq(reversed));
}

/// As dense floats, this would take 3.6 GB.
#[test]
fn no_step_fills_in_the_zeros() {
    let text = market("30000 30000 2\n1 30000 0.5\n29999 2 3\n");
    let matrix = parse(&text).unwrap().into_matrix();
    assert_eq!(format!("{matrix:?}"), "Matrix(30000 × 30000 sparse floats)");
    assert_eq!((matrix.summary().min(), matrix.summary().max()), (0.0, 3.0));
    assert_eq!(matrix.transposed().select(&[1]).to_vec()[29_998], 3.0);

    let options = options()
        .with_label_column("2")
        .with_categorical(Categorical::All);
    let dataset = read_text(&text, &options).unwrap().without_unused_levels();
    assert_eq!(dataset.labels().unwrap().get(29_998).unwrap(), "3");
    assert_eq!(dataset.levels(29_998).unwrap(), ["0", "0.5"]);
    assert_eq!(dataset.matrix().summary().nonzero(), 1);
}

#[test]
fn absurd_sizes_are_refused() {
    for (size, expected) in [
        (
            "50000000 50000000 1",
            "50000000 columns, over the limit of 2000000",
        ),
        (
            "18446744073709551615 1 1",
            "rows, over the limit of 50000000",
        ),
        ("50000000 2000000 1", "has only 1 nonzero in"),
        ("9 9 18446744073709551615", "limit of 1024 MiB"),
        ("0 9 1", "empty: its shape is 0 × 9"),
    ] {
        assert_error(parse(market(&format!("{size}\n1 1 1\n"))), expected);
    }
    assert_error(
        parse("1 18446744073709551614:1\n"),
        "over the limit of 2000000",
    );
    let negatives = String::from_iter((1..=300).map(|column| format!("1 {column} -1\n")));
    let text = market(&format!("1000000 300 300\n{negatives}"));
    assert_error(
        read_text(&text, &options().with_categorical(Categorical::All)),
        "0 is not the first level",
    );
}

#[test]
fn faulty_scipy_files_are_explained() {
    assert_error(sparse("cube.npz", &options()), "has 3 axes");

    let parts = |name: &str| unzip(&fixture_bytes(&format!("sparse/{name}.npz")));
    for (name, part, from, expected) in [
        ("csr", "indptr.npy", "coo", "has no array \"indptr\""),
        ("csr", "indptr.npy", "csc", "lengths of its arrays"),
        ("coo", "data.npy", "stored", "lengths of its arrays"),
        ("csc", "indices.npy", "csr", "do not fit its shape"),
    ] {
        let mut mixed = parts(name);
        mixed.retain(|file| file.0 != part);
        mixed.extend(parts(from).into_iter().filter(|file| file.0 == part));
        assert_error(parse(zip(&mixed)), expected);
    }
}

#[test]
fn faulty_matrix_market_files_are_explained() {
    for (body, expected) in [
        ("% nothing\n", "ends before its shape"),
        ("2 2\n", "line 2: \"2 2\" is not the numbers"),
        ("2 2 2\n1 1 1\n", "entries as 2, but it is 1"),
        ("2 2 1\n1 1 1\n2 2 1\n", "entries as 1, but it is 2"),
        ("2 2 1\n\n0 1 1\n", "line 4: \"0 1 1\" is outside"),
        ("2 2 1\n1 3 1\n", "outside the 2 × 2"),
        ("2 2 1\n1 1\n", "not a row, a column and a number"),
        ("2 2 1\n1 1 1 5\n", "not a row, a column and a number"),
        ("2 2 1\n2 1 nan\n", "row 2, column 1: NaN"),
        (
            "2 2 2\n1 2 3e38\n1 2 3e38\n",
            "row 1, column 2: 6e38 is too large",
        ),
    ] {
        assert_error(parse(market(body)), expected);
    }
    let changed = |from, to| parse(market("2 3 0\n").replace(from, to));
    assert_error(changed("real", "complex"), "is not supported");
    assert_error(
        changed("coordinate", "array"),
        "not the numbers of rows and columns",
    );
    assert_error(changed("%%", "title\n%%"), "the first line \"title\"");
    assert_error(changed("general", "symmetric"), "cannot be 2 × 3");
    let long = market("1 2 1\n1 1 9007199254740993\n").replace("real", "integer");
    assert_error(read_text(&long, &options().with_id_column("1")), "too long");
}

#[test]
fn svmlight_has_labels_and_takes_its_width_from_the_model() {
    let dataset = sparse("counts.svm", &options()).unwrap();
    assert_eq!(dataset.matrix(), &counts(59, |count| count));
    assert!(
        dataset
            .labels()
            .unwrap()
            .iter()
            .eq(["1", "-1", "2.5", "1", "0"])
    );
    assert!(dataset.notices().is_empty());
    let labels = read_labels(&fixture("sparse/counts.svm"), &options()).unwrap();
    assert_eq!(dataset.labels(), Some(&labels));

    let width = |columns| sparse("counts.svm", &options().with_expected_columns(columns));
    assert_eq!(width(70).unwrap().matrix(), &counts(70, |count| count));
    assert_error(
        width(58),
        "line 5: index 58 is beyond the expected 58 columns",
    );
}

#[test]
fn svmlight_indices_are_never_shifted() {
    let dataset = parse("\u{feff}-1\r\n+1\t2:.5 1:3 # why\r\n").unwrap();
    assert_eq!(dataset.matrix().to_vec(), [0.0, 0.0, 0.0, 0.0, 3.0, 0.5]);
    assert!(dataset.labels().unwrap().iter().eq(["-1", "1"]));
    assert!(notices(&dataset)[0].contains("the first column is empty"));
}

#[test]
fn svmlight_indices_may_count_from_one() {
    let from_one = options().with_index_base(IndexBase::One);
    let dataset = read_table("1 1:3 2:4\n", &from_one);
    assert_eq!(dataset.matrix().to_vec(), [3.0, 4.0]);
    assert_eq!(dataset.index_base(), Some(IndexBase::One));
    let wider = read_table("1 1:3\n", &from_one.clone().with_expected_columns(3));
    assert_eq!(wider.matrix().to_vec(), [3.0, 0.0, 0.0]);
    assert_refused("1 1:3\n1 0:1\n", &from_one, "line 2: index 0 is used");
    assert_refused(
        "1 3:1\n",
        &options().with_expected_columns(3),
        "`IndexBase::One`",
    );
}

#[test]
fn an_unknown_index_base_is_never_guessed() {
    let unknown = options().with_unknown_index_base().with_expected_columns(3);
    let values = |text| read_table(text, &unknown).matrix().to_vec();
    assert_eq!(values("1 1:5 3:7\n"), [5.0, 0.0, 7.0]);
    assert_eq!(values("1 0:5 1:7\n"), [5.0, 7.0, 0.0]);
    assert_refused("1 1:5 2:7\n", &unknown, "pass `IndexBase::One`");
    assert_refused("1 0:5 3:7\n", &unknown, "beyond the expected 3 columns");
}

#[test]
fn svmlight_with_several_classes_to_a_row_has_no_labels() {
    let dataset = parse("1,2 0:1\n 1:1\n").unwrap();
    assert_eq!(dataset.matrix().to_vec(), [1.0, 0.0, 0.0, 1.0]);
    assert!(dataset.labels().is_none());
    assert!(notices(&dataset)[0].contains("line 1: \"1,2\" is not one class"));
}

#[test]
fn faulty_svmlight_files_are_explained() {
    for (line, expected) in [
        ("1 2:", "line 2: \"2:\" is not a pair"),
        ("1 -2:1", "is not a pair"),
        ("1 2:1 3:1 2:1", "index 2 is given twice"),
        ("total 2:1", "label \"total\" is not a number"),
        ("1 2:inf", "row 2, column 3: inf"),
    ] {
        assert_error(parse(format!("0 0:1\n{line}")), expected);
    }
    assert_error(
        read_text("0 0:1\n", &options().with_label_column("1")),
        "leave out",
    );
}

#[test]
fn a_table_with_times_is_not_svmlight() {
    let options = options().with_id_column("2");
    let dataset = read_text("1\t12:30\t0.5\n0\t12:45\t1\n", &options).unwrap();
    assert_eq!(dataset.matrix().to_vec(), [1.0, 0.5, 0.0, 1.0]);
}
