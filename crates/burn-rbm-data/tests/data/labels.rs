//! Tables of labels.

use burn_rbm_data::{
    Header, Labels, ReadOptions, Result, read_bytes, read_label_bytes, read_labels, write_labels,
};

use crate::support::*;

fn labels(text: &str, options: &ReadOptions) -> Result<String> {
    let labels = read_label_bytes("input", text.as_bytes(), options)?;
    Ok(Vec::from_iter(labels.iter()).join("|"))
}

#[test]
fn clear_cases_need_no_help() {
    for (text, expected) in [
        ("7\n07\n7.0\n7.000000000000000000e+00\n", "7|7|7|7"),
        (";y\n0;7,0\n1;0,5\n", "7|0.5"),
        ("digit\n0\n1\n", "0|1"),
        ("cat\ndog\ncat\n", "cat|dog|cat"),
        ("label\ncat\ndog\n", "cat|dog"),
        ("class 1\nclass 2\nclass 1\n", "class 1|class 2|class 1"),
        ("maybe\nyes\nno\nmaybe\n", "maybe|yes|no|maybe"),
        (",0\n0,cat\n1,dog\n", "cat|dog"),
        (",kind\na,cat\nb,dog\n", "cat|dog"),
    ] {
        assert_eq!(labels(text, &options()).unwrap(), expected, "{text:?}");
    }
}

#[test]
fn the_row_count_or_the_flag_settles_the_header() {
    let text = "owl\ncat\ndog\n";
    assert_error(labels(text, &options()), "`Header::");
    for (options, expected) in [
        (options().with_expected_rows(3), "owl|cat|dog"),
        (options().with_expected_rows(2), "cat|dog"),
        (options().with_header(Header::Absent), "owl|cat|dog"),
        (options().with_header(Header::Present), "cat|dog"),
    ] {
        assert_eq!(labels(text, &options).unwrap(), expected);
    }
    let two = options().with_expected_rows(2);
    assert_eq!(labels("0\n5\n0\n", &two).unwrap(), "5|0");
    assert_eq!(
        labels("My pets\nkind\ncat\ndog\n", &two).unwrap(),
        "cat|dog"
    );
}

#[test]
fn a_wrong_count_is_not_mistaken_for_a_header() {
    let two = options().with_expected_rows(2);
    assert_error(
        labels("7\n5\n0\n", &two),
        "3 labels, but the data has 2 rows",
    );
    assert_error(labels("cat\ndog\ncat\n", &two), "3 labels");
    assert_error(labels("digit\n5\n", &two), "`Header::");
    assert_error(labels("label\ncat\n", &two), "`Header::");
    let three = read_label_bytes("labels", b"1\n2\n3\n", &options()).unwrap();
    assert_error(
        parse("1,1\n").unwrap().with_labels(three),
        "1 row but is given 3 labels",
    );
}

#[test]
fn a_wider_table_needs_its_column_named() {
    let text = "who,kind\nann,cat\nbob,dog\n";
    assert_eq!(
        labels(text, &options().with_label_column("kind")).unwrap(),
        "cat|dog"
    );
    assert_error(labels(text, &options()), "2 columns");
    assert_error(labels("0 1 0\n1 0 0\n", &options()), "3 columns");
    assert_error(
        labels("1\nNA\n", &options()),
        "row 2 (line 2), column 1: the label is missing",
    );
}

#[test]
fn an_optional_label_column_is_taken_only_by_its_name() {
    let options = options().with_optional_label_column("kind");
    let read = |text: &str| read_bytes("input", text.as_bytes(), &options).unwrap();
    let labelled = read("a,kind,b\n1,cat,0\n").select(&[0]);
    assert_eq!(labelled.matrix().to_vec(), [1.0, 0.0]);
    assert_eq!(labelled.labels().unwrap().get(0).unwrap(), "cat");
    assert_eq!(labelled.label_column(), Some("kind"));
    assert_eq!(read("a,Kind\n1,0\n").label_column(), Some("Kind"));
    for text in ["a,kinds\n1,0\n", "1,0\n"] {
        let dataset = read(text);
        assert_eq!((dataset.matrix().columns(), dataset.labels()), (2, None));
    }
    let array = read_bytes("input", &idx(0x08, &[1, 2], &[1, 0]), &options).unwrap();
    assert_eq!(array.matrix().columns(), 2);

    for text in [
        "a,b,kind\n1,0,\n0,1,\n1,1,\n",
        "a,b,kind\n1,0,cat\n0,1,\n1,1,\n",
        "kind,a,b\n?,1,0\n3,0,1\nNA,1,1\n",
    ] {
        let dataset = read(text);
        assert_eq!(dataset.matrix().to_vec(), [1.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
        assert_eq!((dataset.labels(), dataset.label_column()), (None, None));
        assert!(notices(&dataset)[0].contains("left out the column \"kind\""));
    }
}

#[test]
fn the_label_column_is_reported_by_its_name_in_the_header() {
    let options = options().with_label_column("last");
    for (text, name) in [("a,kind\n1,cat\n", Some("kind")), ("1,cat\n", None)] {
        let dataset = read_bytes("input", text.as_bytes(), &options).unwrap();
        assert_eq!(dataset.label_column(), name);
    }
}

fn coded(cells: &str) -> Labels {
    let options = options().with_header(Header::Absent);
    read_label_bytes("input", cells.replace(' ', "\n").as_bytes(), &options).unwrap()
}

#[test]
fn codes_that_are_one_number_stay_apart() {
    let labels = coded("1.10 1.2 1.1 2.50 1.10 7.0 7");
    assert!(
        labels
            .iter()
            .eq(["1.10", "1.2", "1.1", "2.5", "1.10", "7", "7"])
    );
    let distinct = labels.distinct();
    let classes = Vec::from_iter(
        distinct
            .iter()
            .map(|label| labels.as_given(label).to_owned()),
    );
    assert_eq!(classes, ["1.1", "1.10", "1.2", "2.50", "7.0"]);
    assert_eq!(labels.positions(&classes), [1, 2, 0, 3, 1, 4, 4].map(Some));
    // A file that has only one of them still means that one.
    assert_eq!(coded("1.10 2.5 7").positions(&classes), [1, 3, 4].map(Some));
    assert_eq!(coded("1.1 1.20").positions(&classes), [0, 2].map(Some));
    assert_eq!(
        coded("1.1 1.10").positions(&names(&["1.1"])),
        [Some(0), None]
    );

    let folder = tempfile::tempdir().unwrap();
    for name in ["out.npy", "out.txt", "out.csv"] {
        let path = folder.path().join(name);
        write_labels(&path, "y", &["1.1", "1.10"], None).unwrap();
        let read = read_labels(&path.as_path().into(), &options().with_expected_rows(2));
        assert!(read.unwrap().iter().eq(["1.1", "1.10"]), "{name}");
    }
}
