//! Tables of labels.

use burn_rbm_data::{Header, ReadOptions, Result, read_label_bytes};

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
    assert_error(labels(text, &options()), "--header");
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
    assert_error(labels("digit\n5\n", &two), "--header");
    assert_error(labels("label\ncat\n", &two), "--header");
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
    assert_error(labels("0 1 0\n1 0 0\n", &options()), "3 columns");
    assert_error(
        labels("1\nNA\n", &options()),
        "row 2 (line 2), column 1: the label is missing",
    );
}
