//! Columns that are categorical because they hold words.

use burn_rbm_data::{Categorical, Dataset, Header, KnownColumn, ReadOptions, Result, read_bytes};

use crate::support::*;

fn inferred(named: &[&str]) -> ReadOptions {
    options().with_categorical(Categorical::Inferred(names(named)))
}

fn table(text: &str, options: &ReadOptions) -> Result<Dataset> {
    read_bytes("input", text.as_bytes(), options)
}

/// Each column's levels, or `-` if it has none.
fn types(dataset: &Dataset) -> String {
    let columns = (0..dataset.matrix().columns()).map(|column| dataset.levels(column));
    let columns = columns.map(|levels| levels.map_or("-".to_owned(), |levels| levels.join("/")));
    Vec::from_iter(columns).join(" ")
}

const SHIRTS: &str =
    "colour,price,sold,size\nred,3.5,yes,1\nblue,2,no,2\nred,4,no,1\nblue,1.5,yes,2\n";

#[test]
fn words_are_levels_and_the_rest_are_numbers() {
    for delimiter in [",", ";", "\t", "|", " "] {
        let dataset = table(&SHIRTS.replace(',', delimiter), &inferred(&[])).unwrap();
        assert_eq!(types(&dataset), "blue/red - - -");
        assert_eq!(dataset.column_names().unwrap()[3], "size");
        assert_eq!(
            dataset.matrix().to_vec()[..8],
            [1.0, 3.5, 1.0, 1.0, 0.0, 2.0, 0.0, 2.0]
        );
    }
    let named = table(SHIRTS, &inferred(&["size"])).unwrap();
    assert_eq!(types(&named), "blue/red - - 1/2");
    assert_error(table(SHIRTS, &inferred(&["sise"])), "no column \"sise\"");
}

#[test]
fn amounts_are_not_levels() {
    for amount in ["12%", "$7", "\"3,400.50\"", "5 €"] {
        let text = format!("x,amount\n{}", format!("1.5,{amount}\n").repeat(4));
        assert_error(table(&text, &inferred(&[])), "column 2");
    }
}

#[test]
fn labels_and_ids_are_not_inferred() {
    let text = "id,kind,x,colour\na,cat,1,red\nb,owl,2,blue\nc,eel,3,red\n";
    let options = inferred(&[]).with_id_column("id").with_label_column("kind");
    let dataset = table(text, &options).unwrap();
    assert_eq!(types(&dataset), "- blue/red");
    assert_eq!(dataset.labels().unwrap().get(2).unwrap(), "eel");
    assert_eq!(dataset.ids().unwrap().get(1).unwrap(), "b");
}

#[test]
fn headers_are_found_among_words() {
    for (header, rows) in [
        ("colour,size\n", "red,small\nblue,big\nred,big\n"),
        ("x,colour\n", "1.5,red\n2.5,blue\n0.5,red\n"),
        ("colour\n", "red\nblue\nred\n"),
    ] {
        let rows = rows.repeat(4);
        let with = table(&format!("{header}{rows}"), &inferred(&[])).unwrap();
        let without = table(&rows, &inferred(&[])).unwrap();
        assert_eq!(with.column_names().unwrap().join(","), header.trim());
        assert_eq!(without.column_names(), None);
        assert_eq!(with.matrix().rows(), 12);
        assert_eq!(with.matrix().to_vec(), without.matrix().to_vec());
    }
    let doubtful = "green,big\nred,big\nred,small\nred,small\nblue,big\nblue,big\n";
    let doubtful = format!("{doubtful}{}", "red,big\n".repeat(9));
    assert_error(
        table(&doubtful, &inferred(&[])),
        "could be a header or data",
    );
    let settled = table(&doubtful, &inferred(&[]).with_header(Header::Absent));
    assert_eq!(types(&settled.unwrap()), "blue/green/red big/small");
}

#[test]
fn a_faulty_table_of_numbers_keeps_its_error() {
    let late = format!("x,y\n{}abc,1\n", "1,2\n".repeat(500));
    let early = format!("x,y\n{}3,1\n", "abc,2\n".repeat(500));
    for text in [
        "x,y\n3.1,1\nabc,2\n2.7,3\n",
        "x,y\nabc,1\n3.1,2\n2.7,3\n",
        "abc,1\n3.1,2\n2.7,3\n",
        "x,y\n3.1,1\nNA,2\n2.7,3\n",
        "x,y\n2,1\nmore,2\nmore,3\n",
        "x,y\nyes,1\nyse,2\nno,3\n",
        "x,y\ncm,kg\n1,2\n3,4\n",
        "x;y\n1,5;2\n-;3\n-;4\n",
        "x,y\n1,2\n3\n4,5\n",
        "",
        &late,
        &early,
    ] {
        let expected = parse(text).unwrap_err().to_string();
        assert_error(table(text, &inferred(&[])), &expected);
    }
}

#[test]
fn a_fault_beside_words_is_named() {
    for (old, new, expected) in [
        (
            "3.5",
            "abc",
            "row 1 (line 2), column 2 (\"price\"): \"abc\" is not a number",
        ),
        (
            ",4,",
            ",NA,",
            "row 3 (line 4), column 2 (\"price\"): the value is missing",
        ),
        (
            "blue,2",
            "NA,2",
            "row 2 (line 3), column 1 (\"colour\"): the value is missing",
        ),
        ("colour", "looks,sales,,\ncolour", "line 1 has 2 names"),
        ("red,4,", "red,", "row 3 (line 4): it has 3 cells"),
    ] {
        assert_error(table(&SHIRTS.replace(old, new), &inferred(&[])), expected);
    }
}

#[test]
fn a_common_third_answer_makes_yes_and_no_levels() {
    let answers = |pairs| format!("x,a\n{}1,maybe\n2,maybe\n", "1,yes\n2,no\n".repeat(pairs));
    let dataset = table(&answers(19), &inferred(&[])).unwrap();
    assert_eq!(types(&dataset), "- maybe/no/yes");
    assert_error(
        table(&answers(20), &inferred(&[])),
        "row 41 (line 42), column 2",
    );
}

#[test]
fn words_that_hardly_recur_must_be_named() {
    let days = |rows: usize, days: usize| {
        let rows = (0..rows).map(|row| format!("{row},2024-01-{:02}\n", 1 + row % days));
        format!("x,day\n{}", String::from_iter(rows))
    };
    for text in [days(4, 4), days(30, 16)] {
        for phrase in [
            "column 2 (\"day\")",
            "`with_id_column`",
            "`with_categorical`",
        ] {
            assert_error(table(&text, &inferred(&[])), phrase);
        }
        assert!(
            table(&text, &inferred(&["day"]))
                .unwrap()
                .levels(1)
                .is_some()
        );
        let as_ids = table(&text, &inferred(&[]).with_id_column("day")).unwrap();
        assert_eq!(types(&as_ids), "-");
    }
    let recurring = table(&days(30, 15), &inferred(&[])).unwrap();
    assert_eq!(recurring.levels(1).unwrap().len(), 15);
}

#[test]
fn arrays_and_models_are_not_inferred() {
    let array = idx(8, &[2, 2], &[5, 7, 9, 7]);
    let read = |named| types(&read_bytes("input", &array, &inferred(named)).unwrap());
    assert_eq!((&*read(&[]), &*read(&["1"])), ("- -", "5/9 -"));

    let model = inferred(&[]).with_known_columns(vec![KnownColumn::new(None, None); 4]);
    assert_error(table(SHIRTS, &model), "\"red\" is not a number");
}
