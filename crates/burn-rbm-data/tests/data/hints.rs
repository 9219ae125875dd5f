//! Messages point to options by typed hints, which each caller spells for itself.

use std::fs;
use std::path::Path;

use burn_rbm_data::{Error, Hint};

use crate::support::*;

fn word_among_numbers() -> Error {
    parse("a,b\n1,red\n").unwrap_err()
}

#[test]
fn an_error_lists_its_hints_and_takes_any_spelling() {
    let error = word_among_numbers();
    let ignored = Hint::IgnoredColumns(Vec::new());
    let expected = [
        &Hint::Categorical,
        &Hint::LabelColumn,
        &Hint::IdColumn,
        &ignored,
    ];
    assert_eq!(error.hints(), expected);
    assert_eq!(error.spelled(&Hint::to_string), error.to_string());
    let text = error.spelled(&|hint| format!("{hint:?}"));
    let advice = "is not a number; correct it, or pass Categorical if the column holds categories, \
        or LabelColumn, IdColumn or IgnoredColumns([]) if it is not data";
    assert!(text.ends_with(advice), "{text}");
}

#[test]
fn advice_that_cannot_be_followed_is_left_out() {
    let mut error = word_among_numbers();
    error.retain_hints(&|hint| *hint == Hint::IdColumn);
    let advice = "correct it, or pass `with_id_column` if it is not data";
    assert!(error.to_string().ends_with(advice), "{error}");
    error.retain_hints(&|_| false);
    assert!(error.to_string().ends_with("is not a number; correct it"));
}

#[test]
fn the_source_names_no_flag_and_no_command() {
    assert_names_none(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
}

fn assert_names_none(path: &Path) {
    // Some unit tests pass flags to the test harness.
    if path.file_stem().is_some_and(|name| name == "tests") {
        return;
    }
    if let Ok(folder) = path.read_dir() {
        return folder.for_each(|entry| assert_names_none(&entry.unwrap().path()));
    }
    for line in fs::read_to_string(path).unwrap().lines() {
        let is_name = |rest: &str| rest.starts_with(|first: char| first.is_ascii_lowercase());
        let names_one = ["--", "`rbm ", " rbm "]
            .iter()
            .any(|start| line.split(start).skip(1).any(is_name));
        assert!(!names_one, "{}: {line}", path.display());
    }
}
