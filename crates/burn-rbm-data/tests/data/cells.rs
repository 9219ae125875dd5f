//! Cells that are easy to misread.

use burn_rbm_data::{Categorical, KnownColumn, write_filled};

use crate::support::*;

#[test]
fn a_database_null_is_a_gap_and_nan_may_be_a_name() {
    let text = "x,who,y\n1,Nan,\\N\n\\N,Bo,a\nNan,\\N,b\nnull,Nan,Nan\nNa,Infinity,a\n-nan,Bo,b\n";
    let dataset = read_table(text, &lenient().with_label_column("y"));
    assert_eq!(dataset.levels(1).unwrap(), ["Bo", "Infinity", "Nan"]);
    let gaps = [0, 0, 1, 0, 1, 1, 1, 0, 1, 0, 1, 0].map(|gap| gap as f32);
    assert_eq!(dataset.gaps().unwrap().to_vec(), gaps);
    assert!(
        dataset
            .labels()
            .unwrap()
            .iter()
            .eq(["", "a", "b", "Nan", "a", "b"])
    );
}

#[test]
fn a_model_that_has_the_null_as_a_level_keeps_it() {
    let known = KnownColumn::new(Some("who".into()), Some(names(&["Bo", "\\N"])));
    let dataset = read_table("who\n\\N\nBo\n", &lenient().with_known_columns(vec![known]));
    assert_eq!(dataset.matrix().to_vec(), [1.0, 0.0]);
    assert!(dataset.gaps().is_none());
}

#[test]
fn a_quoted_cell_may_have_several_lines() {
    let text = "id,x,town\n\"a\n1\",1,\"St \"\"J\"\"\r\nEast\"\nb,2,Oslo\nc,3,\"St \"\"J\"\"\nEast\"\nd,4,\n";
    let dataset = read_table(text, &lenient().with_id_column("id").with_text_kept());
    assert_eq!(dataset.ids().unwrap().get(0), Some("a\n1"));
    assert_eq!(dataset.levels(1).unwrap(), ["Oslo", "St \"J\"\nEast"]);
    assert_eq!(
        dataset.matrix().to_vec()[..6],
        [1.0, 1.0, 2.0, 0.0, 3.0, 1.0]
    );

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    write_filled(&path, &dataset, &[1.0]).unwrap();
    let expected = text.replace("d,4,", "d,4,\"St \"\"J\"\"\nEast\"");
    assert_eq!(std::fs::read_to_string(path).unwrap(), expected);
}

#[test]
fn an_unclosed_quote_is_located() {
    let late = format!("x,y\n{}2,\"b\n3,a\n", "1,a\n".repeat(200));
    for (text, line) in [
        ("x,\"y\n1,2\n3,4\n", 1),
        ("x,y\n1,2\n\"3,4\n5,6\n", 3),
        ("x,y\n1,\"a\n2,\"b\"\n3,\"a\"\n", 2),
        (&late, 202),
    ] {
        assert_refused(text, &lenient(), &format!("line {line} ("));
        assert_refused(text, &lenient(), "opens a quote that is not closed");
    }
}

#[test]
fn a_thousands_separator_is_named() {
    for (text, place) in [
        ("x,y\n5.5,2\n\"1,803.7\",3\n", "line 3"),
        ("x,y\n5.5,2\n6.5,2\n1,803.7,3\n", "line 4"),
        ("x,y\n1,803.7,3\n4,100.2,5\n", "line 1"),
        ("x;y\n1.803,7;3\n1.204.100;3\n", "line 2"),
        ("x\ty\n5,5\t2\n1\u{202f}803,7\t3\n", "line 3"),
    ] {
        assert_refused(text, &lenient(), place);
        assert_refused(text, &lenient(), "thousands separator");
    }
    assert_refused("x,y\n1,12%\n2,3%\n", &lenient(), "percent or currency");
}

#[test]
fn a_column_of_codes_is_named() {
    let table = |codes: usize| {
        let rows = (0..4 * codes).map(|row| format!("{},c{}\n", row % 7, row % codes));
        format!("x,customer\n{}", String::from_iter(rows))
    };
    for text in [table(1001), table(10_001)] {
        assert_refused(&text, &lenient(), "(\"customer\")");
        assert_refused(
            &text,
            &lenient(),
            "`with_id_column` or `with_ignored_columns`",
        );
    }
    let named = lenient().with_categorical(Categorical::Inferred(names(&["customer"])));
    for (codes, options) in [(1001, named), (101, lenient())] {
        let dataset = read_table(&table(codes), &options);
        assert_eq!(dataset.levels(1).unwrap().len(), codes);
        assert!(notices(&dataset)[0].contains(&format!("\"customer\" has {codes} levels")));
    }
}

#[test]
fn a_number_that_may_be_misread_is_named() {
    for (text, cause) in [
        ("a;b\n950;1\n1.200;0\n", "decimals or thousands"),
        ("a,b\n1.5,1\n(2.30),0\n", "with a minus in front"),
        ("a,b\n1.5,1\n2.30-,0\n", "with a minus in front"),
        ("a,b\ncm,kg\n1,2\n3,4\n", "if the row holds units"),
    ] {
        assert_refused(text, &lenient(), cause);
    }
    let apart = read_table("a;b\n1.250;950\n1.200;800\n", &lenient());
    assert_eq!(apart.matrix().to_vec(), [1.25, 950.0, 1.2, 800.0]);
}

#[test]
fn labels_that_differ_only_in_case_get_a_notice() {
    let dataset = read_table("x,y\n1,dog\n2,Dog\n", &lenient().with_label_column("y"));
    assert!(notices(&dataset)[0].contains("labels \"Dog\" and \"dog\" differ only in case"));
}
