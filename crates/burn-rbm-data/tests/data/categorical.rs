//! Categorical columns, when training and when applying a model.

use burn_rbm_data::{
    Categorical, Dataset, Header, KnownColumn, ReadOptions, Result, read, read_bytes,
};

use crate::support::*;

const SHIRTS: &str = "colour,size\nred,small\nblue,big\nred,big\nblue,small\n";

fn all() -> ReadOptions {
    options().with_categorical(Categorical::All)
}

fn only(columns: &[&str]) -> ReadOptions {
    options().with_categorical(Categorical::Columns(names(columns)))
}

/// A model of colour, weight and size, whose levels are not in sorted order.
fn model(column_names: Option<[&str; 3]>) -> ReadOptions {
    let levels = [
        Some(&["red", "blue"][..]),
        None,
        Some(&["small", "big", "7"]),
    ];
    let columns = (0..3).map(|column| {
        let name = column_names.map(|all| all[column].to_owned());
        KnownColumn::new(name, levels[column].map(names))
    });
    options().with_known_columns(columns.collect())
}

fn named_model() -> ReadOptions {
    model(Some(["colour", "weight", "size"]))
}

fn table(text: &str, options: &ReadOptions) -> Result<Dataset> {
    read_bytes("input", text.as_bytes(), options)
}

/// The cells, with codes turned back into levels.
fn decoded(dataset: &Dataset) -> String {
    let values = dataset.matrix().to_vec();
    let rows = values.chunks(dataset.matrix().columns()).map(|row| {
        let cells = row
            .iter()
            .enumerate()
            .map(|(column, &value)| match dataset.levels(column) {
                Some(levels) => levels[value as usize].clone(),
                None => value.to_string(),
            });
        Vec::from_iter(cells).join(",")
    });
    Vec::from_iter(rows).join("/")
}

#[test]
fn levels_are_canonical_and_sorted() {
    let text = "n,w,x\n10,None,0.5\n7.0,none,1\n-2,10,2\n07,9,3\n";
    let dataset = table(text, &only(&["n", "2"])).unwrap();
    assert_eq!(dataset.levels(0).unwrap(), ["-2", "7", "10"]);
    assert_eq!(dataset.levels(1).unwrap(), ["10", "9", "None", "none"]);
    assert!(notices(&dataset)[0].contains("\"7.0\" and \"07\""));
    assert!(notices(&dataset)[1].contains("\"None\" and \"none\" differ only in case"));
    assert_eq!((dataset.levels(2), dataset.levels(3)), (None, None));
    assert_eq!(
        dataset.matrix().to_vec(),
        [2.0, 2.0, 0.5, 1.0, 3.0, 1.0, 0.0, 0.0, 2.0, 1.0, 1.0, 3.0]
    );
}

#[test]
fn levels_that_are_one_number_stay_apart() {
    let dataset = read_table("v\n1.10\n1.1\n2.50\n1.10\n", &only(&["v"]));
    let levels = dataset.levels(0).unwrap();
    assert_eq!(levels, ["1.1", "1.10", "2.5"]);
    assert_eq!(dataset.matrix().to_vec(), [1.0, 0.0, 2.0, 1.0]);
    assert!(notices(&dataset)[0].contains("are taken as two codes"));
    for (levels, codes) in [
        (levels.to_vec(), [1.0, 2.0]),
        (names(&["1.1", "2.5"]), [0.0, 1.0]),
    ] {
        let model =
            options().with_known_columns(vec![KnownColumn::new(Some("v".into()), Some(levels))]);
        assert_eq!(
            read_table("v\n1.10\n2.50\n", &model).matrix().to_vec(),
            codes
        );
    }
}

#[test]
fn all_leaves_out_the_labels_and_ids() {
    let options = all().with_id_column("who").with_label_column("y");
    let dataset = table("who,y,pet\nann,a,cat\nbob,b,ant\n", &options).unwrap();
    assert_eq!(dataset.matrix().to_vec(), [1.0, 0.0]);
    assert_eq!(dataset.levels(0).unwrap(), ["ant", "cat"]);
}

#[test]
fn arrays_have_levels_too() {
    let array = |name| read(&fixture(&format!("deflated.npz:{name}")), &all());
    for (name, levels, codes) in [
        ("words", ["7", "cat", "é"], [1.0, 2.0, 0.0]),
        ("classes", ["0", "0.1", "7"], [2.0, 1.0, 0.0]),
        (
            "long",
            ["-1", "9007199254740992", "9007199254740993"],
            [2.0, 1.0, 0.0],
        ),
    ] {
        let dataset = array(name).unwrap();
        assert_eq!(dataset.levels(0).unwrap(), levels);
        assert_eq!(dataset.matrix().to_vec(), codes);
    }
    assert_error(array("nan"), "row 2, column 3: the value is missing");
    let bytes = idx(0x08, &[2, 3], &[1, 200, 7, 2, 30, 9]);
    let dataset = read_bytes("input", &bytes, &only(&["2"]).with_id_column("1")).unwrap();
    assert_eq!(dataset.matrix().to_vec(), [1.0, 7.0, 0.0, 9.0]);
    assert_eq!(dataset.levels(0).unwrap(), ["30", "200"]);
}

#[test]
fn levels_follow_their_rows_and_columns() {
    let text = "colour,x,size\nred,5,small\nblue,6,big\ngreen,1,big\n";
    let dataset = table(text, &only(&["colour", "last"])).unwrap();
    let part = dataset.select(&[2, 0]);
    let part = part.with_columns(&names(&["x", "size", "colour"])).unwrap();
    assert_eq!(part.levels(2).unwrap(), ["blue", "green", "red"]);
    let tight = part.without_unused_levels();
    assert_eq!(tight.levels(2).unwrap(), ["green", "red"]);
    for dataset in [part, tight] {
        assert_eq!(decoded(&dataset), "1,big,green/5,small,red");
    }
}

#[test]
fn every_spelling_of_a_table_of_words_reads_the_same() {
    let indexed = ",colour,size\n0,red,small\n1,blue,big\n2,red,big\n3,blue,small\n";
    for text in [
        SHIRTS.to_owned(),
        SHIRTS.replace(',', ";"),
        SHIRTS.replace(',', "\t"),
        SHIRTS.replace(',', "  "),
        SHIRTS.replace(',', ", "),
        SHIRTS.replace('\n', ",\r\n"),
        format!("Shirts\n\n{SHIRTS}"),
        format!("Rows, 4\n{}", SHIRTS.replace(',', ";")),
        format!("# {SHIRTS}"),
        indexed.to_owned(),
        indexed[1..].to_owned(),
    ] {
        let dataset = table(&text, &all()).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(
            dataset.column_names().unwrap(),
            ["colour", "size"],
            "{text:?}"
        );
        assert_eq!(decoded(&dataset), "red,small/blue,big/red,big/blue,small");
    }
}

#[test]
fn a_first_row_of_levels_is_kept() {
    for text in [
        "red,small\nblue,big\nred,big\nblue,small\n",
        "more,low\n2,low\nmore,high\n",
        "ann,red\nbob,red\neve,blue\n",
        "yes,red\nno,blue\n",
        "1,5\n2,5\n1,4\n",
    ] {
        let dataset = table(text, &all()).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(decoded(&dataset), text.trim().replace('\n', "/"));
    }
}

#[test]
fn a_doubtful_first_row_needs_the_flag() {
    for text in [
        "colour,size\nred,small\nblue,big\n".to_owned(),
        format!("smoker,size\n{}", "smoker,big\nnever,small\n".repeat(9)),
        format!("sex,1,2\n{}", "m,1,2\nf,2,1\n".repeat(9)),
        format!("2019,2020\n{}", "1,2\n2,1\n".repeat(9)),
        format!("0,1\n{}", "red,big\nblue,small\n".repeat(9)),
    ] {
        assert_error(table(&text, &all()), "`Header::");
        for (header, skipped) in [(Header::Present, 1), (Header::Absent, 0)] {
            let dataset = table(&text, &all().with_header(header)).unwrap();
            assert_eq!(dataset.matrix().rows(), text.lines().count() - skipped);
        }
    }
    let text = format!("q1,q2\ncolour,size\n{}", "red,big\nblue,small\n".repeat(9));
    assert_error(table(&text, &all()), "lines 1 and 2 both look like headers");
}

#[test]
fn faults_are_explained() {
    assert_error(parse("a,b\n1,red\n"), "`with_categorical`");
    assert_error(
        table(SHIRTS, &only(&["color"])),
        "`with_categorical`: there is no column \"color\"; the columns are",
    );
    assert_error(
        table(SHIRTS, &only(&["size"]).with_label_column("size")),
        "holds the labels or IDs",
    );
    for (row, expected) in [
        (
            "red,?",
            "row 5 (line 6), column 2 (\"size\"): the value is missing",
        ),
        (",big", "the cell is empty"),
        ("red", "it has 1 cell"),
        ("red,\"big\nred,big", "close its quote"),
        ("red,\"1,000\"", "decimals or thousands"),
    ] {
        assert_error(table(&format!("{SHIRTS}{row}\n"), &all()), expected);
    }
}

#[test]
fn a_column_has_at_most_ten_thousand_levels() {
    let column = |levels: i32| {
        let data: Vec<u8> = (0..levels).rev().flat_map(i32::to_be_bytes).collect();
        read_bytes("input", &idx(0x0c, &[levels as u32], &data), &all())
    };
    let codes = column(10_000).unwrap().matrix().to_vec();
    assert!(codes.into_iter().eq((0..10_000u16).rev().map(f32::from)));
    assert_error(
        column(10_001),
        "pass `with_id_column` or `with_ignored_columns`",
    );
}

#[test]
fn known_columns_fix_the_codes_the_order_and_the_header() {
    for (text, options) in [
        ("colour,weight,size\nblue,0.5,7.0\n", named_model()),
        ("size,colour,weight\n7,blue,0.5\n", named_model()),
        ("blue,0.5,7\n", named_model()),
        ("blue,0.5,7\n", model(None)),
        ("a,b,c\nblue,0.5,7\n", model(None)),
        ("ann,blue,0.5,7\n", named_model().with_id_column("1")),
        (
            "y,size,colour,weight\n,7,blue,0.5\n",
            named_model().with_optional_label_column("y"),
        ),
        (
            "blue,0.5,7\n",
            named_model().with_optional_label_column("blue"),
        ),
    ] {
        let dataset = table(text, &options).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(dataset.matrix().to_vec(), [1.0, 0.5, 2.0], "{text:?}");
        assert_eq!(dataset.levels(2).unwrap(), ["small", "big", "7"]);
    }
}

#[test]
fn known_names_reveal_a_header_of_numbers() {
    let years = |count: u32| Vec::from_iter((2000..2000 + count).map(|year| year.to_string()));
    let read = |count| {
        let known = years(count)
            .into_iter()
            .map(|name| KnownColumn::new(Some(name), None));
        let text = format!(
            "{}\n{}\n",
            years(count).join(","),
            vec!["1"; count as usize].join(",")
        );
        table(&text, &options().with_known_columns(known.collect()))
    };
    assert_eq!(read(8).unwrap().matrix().rows(), 1);
    assert_error(read(2), "`Header::");
}

#[test]
fn data_that_the_model_cannot_take_is_explained() {
    for (text, expected) in [
        (
            "size,colour,weight\nbig,red,1\nbig,pink,1\n",
            "input: row 2 (line 3), column 2 (\"colour\"): the model has not seen the level \"pink\"; it knows \"red\", \"blue\"",
        ),
        (
            "pink,1,big\nred,1,big\n",
            "row 1 (line 1), column 1: the model has not seen",
        ),
        (
            "colour,mass,size\nred,1,big\n",
            "missing \"weight\"; extra \"mass\"",
        ),
        ("red,1\n", "2 columns, but the model takes 3"),
        ("red,1,big,x\nred,1,big,y\n", "`with_label_column`"),
        ("colour,weight,size\n", "no rows of data"),
    ] {
        assert_error(table(text, &named_model()), expected);
    }
    let upright = idx(0x08, &[3, 2], &[0; 6]);
    assert_error(
        read_bytes("input", &upright, &named_model()),
        "`Orientation::ColumnPerExample`",
    );
}
