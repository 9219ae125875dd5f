//! Workbooks as pandas, openpyxl and XlsxWriter write them.

use burn_rbm_data::{Dataset, ReadOptions, Result, read, read_labels};

use crate::support::*;

fn workbook(name: &str, options: &ReadOptions) -> Result<Dataset> {
    read(&fixture(&format!("excel/{name}")), options)
}

#[test]
fn every_workbook_reads_as_the_clean_table() {
    let clean = parse("a,b,c\n1,0.5,0\n0,-2,1\n").unwrap();
    for name in ["openpyxl.xlsx", "xlsxwriter.xlsx", "report.xlsx"] {
        let dataset = workbook(name, &options()).unwrap();
        assert_eq!(dataset.matrix().to_vec(), clean.matrix().to_vec(), "{name}");
        assert_eq!(dataset.column_names(), clean.column_names(), "{name}");
        assert_eq!(dataset.ids().is_some(), name == "openpyxl.xlsx");
    }
}

#[test]
fn a_sheet_is_chosen_by_name() {
    assert_error(
        workbook("sheets.xlsx", &options()),
        "several sheets: \"People\", \"Labels\"",
    );
    assert_error(
        workbook("sheets.xlsx:Pets", &options()),
        "no sheet \"Pets\"; it holds \"People\"",
    );
    assert_error(workbook("report.xlsx:Empty", &options()), "sheet is empty");
    let hidden = workbook("report.xlsx:Hidden", &options()).unwrap();
    assert_eq!(hidden.matrix().to_vec(), [7.0, 8.0]);
    let labels = read_labels(&fixture("excel/sheets.xlsx:Labels"), &options()).unwrap();
    assert_eq!(
        Vec::from_iter(labels.iter()),
        ["big cat; wild", "small dog; tame"]
    );
}

#[test]
fn dates_are_words_and_a_failed_lookup_is_a_gap() {
    let options = options().with_label_column("town").with_gaps();
    assert_error(
        workbook("sheets.xlsx:People", &options),
        "\"2024-02-29\" is not a number",
    );
    let people = workbook("sheets.xlsx:People", &options.with_id_column("day")).unwrap();
    assert_eq!(people.column_names().unwrap(), ["height, \"cm\""]);
    assert_eq!(people.ids().unwrap().get(1).unwrap(), "1999-01-02");
    assert_eq!(people.gaps().unwrap().to_vec(), [0.0, 1.0]);
    assert_eq!(
        Vec::from_iter(people.labels().unwrap().iter()),
        ["Oslo, N", "Bern"]
    );
}

#[test]
fn a_formula_without_a_true_result_is_never_read_in_silence() {
    assert_error(
        workbook("formula.xlsx", &options()),
        "cell AB2 holds a formula without its result",
    );
    assert_error(
        workbook("sheets.xlsx:Faulty", &options()),
        "(line 4), column 1: \"#DIV/0!\" is not a number",
    );
    let zeros = workbook("sheets.xlsx:Uncomputed", &options()).unwrap();
    assert!(notices(&zeros)[0].contains("every formula gives 0"));
}

#[test]
fn a_small_workbook_cannot_take_much_memory() {
    assert_error(
        workbook("sheets.xlsx:Corner", &options()),
        "cell XFD1048576, the sheet takes more than the limit",
    );
    // In the archive's directory, the first file claims 4 GB.
    let mut bytes = fixture_bytes("excel/openpyxl.xlsx");
    let entry = bytes.windows(4).position(|start| start == b"PK\x01\x02");
    bytes[entry.unwrap() + 24..][..4].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    assert_error(parse(bytes), "too large to decompress");
}
