//! Tables as people have them, from training to prediction.

use burn_rbm_tests::Sandbox;

#[test]
fn columns_that_are_not_data_are_left_out() {
    let sandbox = Sandbox::with_bars();
    let run = "--hidden 3 --epochs 2 --out";
    let clean = format!("train labelled.csv --ignore-columns id,kind {run} run");
    sandbox.rbm(&clean).succeeded();
    sandbox
        .rbm(&format!("train bars.csv {run} plain"))
        .succeeded();
    sandbox
        .rbm("transform plain bars.csv --out expected.npy")
        .succeeded();
    // The model knows its columns, so new data needs no flag.
    let notes = sandbox
        .rbm("transform run labelled.csv --out found.npy")
        .succeeded()
        .stderr;
    assert!(notes.contains("does not know: \"id\", \"kind\""), "{notes}");
    assert_eq!(sandbox.values("found.npy"), sandbox.values("expected.npy"));
}

#[test]
fn other_data_does_not_inherit_the_labels_in_a_config_file() {
    let sandbox = Sandbox::with_bars();
    sandbox.write("kinds.txt", "a\nb\n".repeat(48));
    sandbox.write("other.csv", sandbox.text("bars.csv"));
    let config =
        "data = 'bars.csv'\nlabels = 'kinds.txt'\nhidden = 2\nepochs = 1\nclassifier = 'hybrid'";
    sandbox.write("run.toml", config);
    sandbox
        .rbm("train bars.csv --config run.toml --out same")
        .succeeded();
    (sandbox.rbm("train other.csv --config run.toml --out other")).failed(2, &["needs labels"]);
}

#[test]
fn names_and_labels_stay_text_in_what_is_written() {
    let sandbox = Sandbox::with_bars();
    let table = sandbox
        .text("labelled.csv")
        .replace(",row", ",=1+1")
        .replace("p0,", "@SUM(A1),");
    sandbox.write("x.csv", table.replace("bar0,", "+cmd,"));
    let table = "x.csv --id-column id --label-column kind";
    let train = format!("train {table} --classifier --hidden 8 --epochs 60 --out run");
    sandbox.rbm(&train).succeeded();
    for (command, guarded) in [("predict", "'=1+1"), ("reconstruct", "'@SUM(A1)")] {
        sandbox
            .rbm(&format!("{command} run {table} --out out.csv"))
            .succeeded();
        let text = sandbox.text("out.csv");
        let mut cells = text.split([',', '\n']).map(|cell| cell.trim_matches('"'));
        assert!(text.contains(guarded) && text.contains("'+cmd"), "{text}");
        assert!(
            cells.all(|cell| !cell.starts_with(['=', '@', '+'])),
            "{text}"
        );
    }
}
