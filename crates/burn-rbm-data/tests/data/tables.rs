use burn_rbm_data::{Header, KnownColumn, read_bytes};

use crate::support::*;

#[test]
fn every_spelling_of_a_table_reads_the_same() {
    for text in [
        "a,b,c\n1,0.5,0\n0,-2,1\n",
        "a,b,c\r\n1,0.5,0\r\n0,-2,1",
        "a,b,c\r1,.5,0\r0,\u{2212}2,+1\r",
        "\u{feff}a;b;c\n1;0,5;0\n0;-2;1\n",
        "sep=;\na;b;c\n1;0.5;0\n0;-2;1\n",
        "a\tb\tc\n1\t0,5\t0\n0\t-2\t1\n",
        "a|b|c\n1|0.5|0\n0|-2|1\n",
        "  a    b  c\n  1  5e-1 0\n  0   -2  1\n",
        "a b c\n1 0,5 0\n0 -2,0 1\n",
        "# a b c\n1 0.5 0\n0 -2 1\n",
        "# made today\n# a,b,c\n1,0.5,0\n0,-2,1\n",
        "a, \"b\", c\n1, 0.5, 0\n0, -2, 1\n",
        "\"a\",\"b\",\"c\"\n\"1\",\"0,5\",\"0\"\n\"0\",\"-2\",\"1\"\n",
        "a,b,c\nTRUE,0.5,no\nfalse,-2,Yes\n",
        "Survey, wave 2\nRows,2\n\na,b,c\n\n1,0.5,0\n,,\n0,-2,1\n\n",
        "Survey,,\n,,\na,b,c\n1,0.5,0\n0,-2,1\n",
        "Run 3 of the survey\na b c\n1 0.5 0\n0 -2 1\n",
        "a,b,c,\n1,0.5,0,\n0,-2,1,\n",
        ",,,\n,a,b,c\n,1,0.5,0\n,0,-2,1\n",
        ",a,b,c\n0,1,0.5,0\n1,0,-2,1\n",
        "\"a\" \"b\" \"c\"\n\"1\" 1 0.5 0\n\"2\" 0 -2 1\n",
    ] {
        let dataset = parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(
            dataset.matrix().to_vec(),
            [1.0, 0.5, 0.0, 0.0, -2.0, 1.0],
            "{text:?}"
        );
        assert_eq!(dataset.column_names().unwrap(), ["a", "b", "c"], "{text:?}");
    }
}

#[test]
fn a_table_without_a_header_keeps_every_row() {
    for (text, columns, expected) in [
        ("1,0\n0,1\n", 2, &[1.0, 0.0, 0.0, 1.0][..]),
        ("0,1\n1,0\n", 2, &[0.0, 1.0, 1.0, 0.0]),
        ("1,2,3\n4,5,6\n", 3, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
        ("My data\n1,0,1\n", 3, &[1.0, 0.0, 1.0]),
        ("yes,no\nno,no\n", 2, &[1.0, 0.0, 0.0, 0.0]),
        ("3\n4\n", 1, &[3.0, 4.0]),
    ] {
        let dataset = parse(text).unwrap();
        assert_eq!(dataset.matrix().to_vec(), expected, "{text:?}");
        assert_eq!(
            (dataset.matrix().columns(), dataset.column_names()),
            (columns, None)
        );
    }
}

#[test]
fn pandas_numbering_is_a_header_and_its_index_the_ids() {
    for text in ["0,1,2\n1,0,1\n0,0,1\n", ",0,1,2\n7,1,0,1\n9,0,0,1\n"] {
        let dataset = parse(text).unwrap();
        assert_eq!(dataset.matrix().to_vec(), [1.0, 0.0, 1.0, 0.0, 0.0, 1.0]);
        assert!(notices(&dataset)[0].contains("`Header::Absent`"));
        assert_eq!(
            dataset.ids().and_then(|ids| ids.get(1)),
            text.starts_with(',').then_some("9")
        );
    }
}

#[test]
fn the_header_option_settles_an_ambiguous_first_row() {
    for text in ["0,1,2\n3,4,5\n", "1,2,3\n0,1,1\n"] {
        assert_error(parse(text), "could be a header or data; pass `Header::");
        for (header, rows) in [(Header::Present, 1), (Header::Absent, 2)] {
            let dataset = read_bytes("input", text.as_bytes(), &options().with_header(header));
            assert_eq!(dataset.unwrap().matrix().rows(), rows);
        }
    }
}

#[test]
fn label_and_id_columns_leave_the_matrix() {
    for (text, id, label) in [
        (
            "who,a,b,kind\n007,1,0,New York\n\"x, y\",0,1,Oslo\n",
            "who",
            "kind",
        ),
        ("007,1,0,New York\n\"x, y\",0,1,Oslo\n", "1", "last"),
        (
            ";who;a;b;kind\n0;007;1;0;New\u{a0}York\n1;x, y;0;1;Oslo\n",
            "who",
            "Kind",
        ),
    ] {
        let options = options().with_id_column(id).with_label_column(label);
        let dataset = read_bytes("input", text.as_bytes(), &options)
            .unwrap()
            .select(&[1, 0]);
        assert_eq!(dataset.matrix().to_vec(), [0.0, 1.0, 1.0, 0.0]);
        assert_eq!(
            Vec::from_iter(dataset.labels().unwrap().iter()),
            ["Oslo", "New York"]
        );
        assert_eq!(
            [0, 1].map(|row| dataset.ids().unwrap().get(row).unwrap()),
            ["x, y", "007"]
        );
    }
}

#[test]
fn what_is_skipped_or_assumed_gets_a_notice() {
    for (text, expected) in [
        (
            "Survey\na,b\n1,0\n",
            "input: skipped 1 line above the table",
        ),
        ("a,b\n1,0\n,\n1,1\n", "skipped 1 row of empty cells"),
        ("1,0,\n1,1,\n", "left out empty columns"),
        (" a\n0 1\n1 1\n2 0\n", "taken as an index"),
        (",a\nx,1\n", "taken as an index"),
        ("a;b\n1,234;0\n", "read commas as decimal marks"),
        ("a;b\n1.234;0\n", "read points as decimal marks"),
        ("0,1\n1,1\n", "took the first row as data"),
    ] {
        let notices = notices(&parse(text).unwrap());
        assert!(
            matches!(&notices[..], [only] if only.contains(expected)),
            "{notices:?}"
        );
    }
    assert!(parse("a,b\n0.5,1\n\n").unwrap().notices().is_empty());
}

#[test]
fn faults_are_located() {
    for (text, expected) in [
        ("", "input: the file is empty"),
        ("\n,,\n", "no rows of data"),
        (
            "a,b\r\n1,2\r\n\r\n3,x\r\n",
            "row 2 (line 4), column 2 (\"b\"): \"x\" is not a number",
        ),
        (
            "1,NA\n3,4\n",
            "row 1 (line 1), column 2: the value is missing",
        ),
        ("a,b\nnan,nan\n3,4\n", "row 1 (line 2), column 1"),
        ("a,b,c\n1,2,\n3,4,\n", "column 3 (\"c\"): the cell is empty"),
        (
            "1\t\t2\n3\t4\t5\n",
            "row 1 (line 1), column 2: the cell is empty",
        ),
        ("1,2\n3,-inf\n", "\"-inf\" is not finite"),
        ("1,2\n3,1e39\n", "\"1e39\" is not finite"),
        ("1,0,1\n4", "row 2 (line 2): it has 1 cell"),
        ("1,0\n1,0,1\n1,1,1\n", "row 1 (line 1): it has 2 cells"),
        ("a,b\n1,0\n1,0,1\n", "row 2 (line 3): it has 3 cells"),
        (
            "a,b\n1,0,1,1\n",
            "line 1 has 2 names, but the rows below have 4 cells",
        ),
        ("a,b\nx,y\n1,0\n", "\"x\" is not a number"),
        ("1,x,0\n1,0,1\n", "\"x\" in column 2 is not a number"),
        ("a,b\n", "no rows of data"),
        ("\n\u{feff}\"", "no rows of data"),
        ("0,5\n1,05\n", "line 2 looks like one number"),
        ("weight\n0,5\n1,25\n", "decimal commas"),
        ("a\tb\n1,234\t5\n", "decimals or thousands"),
        ("a;b\n1.234;0,5\n", "one decimal mark"),
    ] {
        assert_error(parse(text), expected);
    }
    let labelled =
        |text: &str| read_bytes("input", text.as_bytes(), &options().with_label_column("y"));
    assert_error(labelled("a,y\n1,\"cat\n0,dog\n"), "close its quote");
    assert_error(
        labelled("a,y\n1,cat\n0,\n"),
        "row 2 (line 3), column 2 (\"y\"): the label is missing",
    );
    assert_error(
        labelled("a,b\n1,0\n"),
        "no column \"y\"; the columns are \"a\", \"b\"",
    );
    assert_error(labelled("a,y\n"), "no rows of data");
}

#[test]
fn columns_are_matched_by_name() {
    let dataset = parse("a,b,c\n1,2,3\n4,5,6\n").unwrap();
    let reordered = dataset.with_columns(&names(&["c", "a", "b"])).unwrap();
    assert_eq!(reordered.matrix().to_vec(), [3.0, 1.0, 2.0, 6.0, 4.0, 5.0]);
    assert_error(
        dataset.with_columns(&names(&["a", "b", "d"])),
        "missing \"d\"; extra \"c\"",
    );
    assert_error(
        parse("1,1\n").unwrap().with_columns(&names(&["a"])),
        "2 columns, not the expected 1",
    );
}

#[test]
fn a_model_finds_its_columns_in_any_case_order_and_company() {
    let known = ["caf\u{e9}", "Net weight"].map(|name| KnownColumn::new(Some(name.into()), None));
    let options = options().with_known_columns(known.to_vec());
    let read = |text: &str| read_bytes("input", text.as_bytes(), &options);

    let dataset = read("note,NET  WEIGHT,Cafe\u{301}\nlate,2,1\nsoon,4,3\n").unwrap();
    assert_eq!(dataset.matrix().to_vec(), [1.0, 2.0, 3.0, 4.0]);
    assert!(notices(&dataset)[0].contains("does not know: \"note\""));
    // Either of two could be meant.
    assert_error(
        read("CAF\u{c9},Caf\u{e9},Net weight\n1,2,3\n"),
        "missing \"caf\u{e9}\"",
    );
}

#[test]
fn ignored_columns_may_hold_anything() {
    let options = options().with_ignored_columns(names(&["when", "last"]));
    let text = "a,when,b,note\n1,1 May,0,\n0,?,1,\"ill, at home\"\n";
    let dataset = read_bytes("input", text.as_bytes(), &options).unwrap();
    assert_eq!(dataset.column_names().unwrap(), ["a", "b"]);
    assert_eq!(dataset.matrix().to_vec(), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn an_accent_composed_or_not_is_one_label() {
    let options = options().with_label_column("y");
    let text = "a,y\n1,caf\u{e9}\n0,cafe\u{301}\n";
    let dataset = read_bytes("input", text.as_bytes(), &options).unwrap();
    let labels = Vec::from_iter(dataset.labels().unwrap().iter());
    assert_eq!(labels, ["caf\u{e9}"; 2]);
}
