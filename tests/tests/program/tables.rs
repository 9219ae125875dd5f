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
fn the_note_on_a_column_that_training_ignored_names_the_flag_that_ends_it() {
    let sandbox = Sandbox::with_bars();
    let flags = "labelled.csv --id-column id";
    let ignored = "--ignore-columns kind";
    sandbox
        .rbm(&format!(
            "train {flags} {ignored} --hidden 3 --epochs 1 --out run"
        ))
        .succeeded();
    let notes = |more: &str| {
        let call = format!("transform run {flags} {more} --out features.csv");
        sandbox.rbm(&call).succeeded().stderr
    };
    let note = notes("");
    assert!(note.contains("\"kind\"; pass --ignore-columns"), "{note}");
    assert!(!note.contains("--id-column"), "{note}");
    assert_eq!(notes(ignored), "");
}

#[test]
fn samples_have_the_words_of_a_yes_or_no_column_that_is_declared_categorical() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "answers.csv",
        "smokes,drinks\n".to_owned() + &"yes,no\nno,yes\n".repeat(10),
    );
    sandbox
        .rbm("train answers.csv --categorical smokes --hidden 2 --epochs 1 --out run")
        .succeeded();
    sandbox
        .rbm("sample run --count 20 --gibbs-steps 2 --out rows.csv")
        .succeeded();
    let rows = sandbox.text("rows.csv");
    assert_eq!(rows.lines().count(), 21);
    for row in rows.lines().skip(1) {
        assert!(row.starts_with("yes,") || row.starts_with("no,"), "{rows}");
    }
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

#[test]
fn an_empty_row_gets_a_row_of_output_and_is_not_trained_on() {
    let sandbox = Sandbox::empty();
    sandbox.write("clean.csv", "a,b\n1,0\n0,1\n1,1\n");
    sandbox.write("spaced.csv", "a,b\n,\n1,0\n0,1\n1,1\n,\n");
    sandbox.write("kinds.txt", "x\ny\nx\n");
    for name in ["clean", "spaced"] {
        let flags = "--labels kinds.txt --hidden 2 --epochs 2";
        (sandbox.rbm(&format!("train {name}.csv {flags} --out {name}"))).succeeded();
        (sandbox.rbm(&format!("transform {name} {name}.csv --out {name}.npy"))).succeeded();
    }
    let features = sandbox.values("spaced.npy");
    assert_eq!(features.len(), 5 * 2);
    for (found, expected) in features[2..8].iter().zip(sandbox.values("clean.npy")) {
        assert!((found - expected).abs() < 1e-6, "{found}, not {expected}");
    }
    (sandbox.rbm("impute clean spaced.csv --out filled.csv")).succeeded();
    let filled = sandbox.dataset("filled.csv");
    assert_eq!(filled.matrix().rows(), 5);
    (sandbox.rbm("evaluate clean spaced.csv --likelihood")).succeeded();
}

#[test]
fn another_encoding_is_named_and_written_again() {
    let sandbox = Sandbox::empty();
    let rows = b"1,\xca\xe0\xe7\xe0\xed\xfc\n0,\xd3\xf4\xe0\n".repeat(8);
    let table = [b"x,town\n", &rows[..], b",\xd3\xf4\xe0\n"].concat();
    sandbox.write("towns.csv", &table);
    let train = "train towns.csv --hidden 2 --epochs 2 --out run";
    sandbox.rbm(train).failed(1, &["line 2", "--encoding"]);
    (sandbox.rbm(&format!("{train} --encoding windows-1251"))).succeeded();
    (sandbox.rbm("impute run towns.csv --encoding cp1251 --out filled.csv")).succeeded();
    let mut filled = sandbox.bytes("filled.csv");
    assert!(b"01".contains(&filled.remove(table.len() - 5)));
    assert_eq!(filled, table);
}

#[test]
fn an_encoding_may_be_added_on_resuming() {
    let sandbox = Sandbox::with_bars();
    let train = "train bars.csv --hidden 2 --out run";
    sandbox.rbm(&format!("{train} --epochs 1")).succeeded();
    let resume = format!("{train} --epochs 2 --resume --encoding windows-1252");
    sandbox.rbm(&resume).succeeded();
    assert!(sandbox.text("run/config.toml").contains("windows-1252"));
}

#[test]
fn svmlight_indices_line_up_with_any_model() {
    let sandbox = Sandbox::empty();
    sandbox.write("train.svm", "1 1:1 3:1\n0 1:1 2:1\n".repeat(8));
    sandbox.write("test.svm", "1 1:1\n0 2:1\n");
    sandbox.write("test.csv", "1,0,0\n0,1,0\n");
    (sandbox.rbm("train train.svm --index-base 1 --hidden 2 --epochs 5 --out run")).succeeded();
    sandbox.rbm("export run --out run.npz").succeeded();
    let biases = "--visible-bias run.npz:visible_bias --hidden-bias run.npz:hidden_bias";
    (sandbox.rbm(&format!(
        "import --weight run.npz:weight {biases} --out foreign"
    )))
    .succeeded();
    let features = |arguments: &str| {
        (sandbox.rbm(&format!("transform {arguments} --out f.npy"))).succeeded();
        sandbox.values("f.npy")
    };
    assert_eq!(features("run test.svm"), features("run test.csv"));
    assert_eq!(features("foreign train.svm"), features("run train.svm"));
    (sandbox.rbm("transform foreign test.svm --out f.npy")).failed(1, &["--index-base 1"]);
    assert_eq!(
        features("foreign test.svm --index-base 1"),
        features("foreign test.csv")
    );
}
