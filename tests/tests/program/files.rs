//! Weights, gap values, Parquet and transposed tables, from the flags to the results.

use burn_rbm_tests::Sandbox;
use burn_rbm_workflow::{Data, Fitted, Selection};

const TRAIN: &str = "--hidden 4 --epochs 2";

/// Forty rows in which `_` marks a gap.
fn table() -> String {
    let row = |row: usize| {
        let stars = ["1", "_", "4", "5", "2"][row % 5];
        let kind = ["cat", "owl", "_", "owl"][row % 4];
        format!("r{row},{stars},{kind},{}.5,{}\n", row % 7, row % 3)
    };
    "id,stars,kind,size,w\n".to_owned() + &String::from_iter((0..40).map(row))
}

#[test]
fn a_model_finds_its_weight_column_in_new_data() {
    let sandbox = Sandbox::empty();
    let text = table().replace('_', "");
    sandbox.write("data.csv", &text);
    let without = text.lines().map(|line| line.rsplit_once(',').unwrap().0);
    sandbox.write("plain.csv", Vec::from_iter(without).join("\n"));
    let flags = "--id-column id --weight-column w --valid plain.csv";
    sandbox
        .rbm(&format!("train data.csv {flags} {TRAIN} --out run"))
        .succeeded();

    let fitted = Fitted::load(sandbox.path("run")).unwrap();
    assert_eq!(fitted.input_columns().names, ["stars", "kind", "size"]);
    let data = |name: &str| Selection::new(Data::from(sandbox.path(name).as_path()));
    let weights = |data: Selection| {
        let input = fitted
            .read_examples(data.with_rows("1..5".parse().ok()))
            .unwrap();
        input.dataset().weights().map(<[_]>::to_vec)
    };
    // A row of weight 0 is no row.
    assert_eq!(weights(data("data.csv")).unwrap(), [1.0, 2.0, 1.0]);
    assert_eq!(weights(data("plain.csv")), None);
    let own = Data::array(&Vec::from_iter(0..40), &[40]).unwrap();
    assert_eq!(
        weights(data("plain.csv").with_weights(own)).unwrap(),
        [1.0, 2.0, 3.0, 4.0]
    );

    // Only a measure needs them.
    sandbox.write("new.csv", "stars,kind,size,w\n1,cat,2.5,1\n4,owl,0.5,\n");
    sandbox
        .rbm("transform run new.csv --out new.npy")
        .succeeded();
    sandbox
        .rbm("evaluate run new.csv")
        .failed(1, &["row 2", "the weight is missing"]);
    sandbox
        .rbm("evaluate run data.csv --rows 0..1")
        .failed(1, &["the weights are all 0"]);
    sandbox.write("w.txt", "1\n-2\n");
    sandbox.write("two.csv", "stars,kind,size\n1,cat,2.5\n4,owl,0.5\n");
    sandbox
        .rbm("evaluate run two.csv --row-weights w.txt")
        .failed(1, &["w.txt: row 2", "negative"]);
}

#[test]
fn a_model_remembers_its_gap_value() {
    let sandbox = Sandbox::empty();
    for (name, gap, flag) in [("empty", "", ""), ("coded", "-999", "--gap-value -999")] {
        sandbox.write(&format!("{name}.csv"), table().replace('_', gap));
        for call in [
            format!("train {name}.csv {flag} {TRAIN} --out {name}"),
            format!("impute {name} {name}.csv --out {name}-filled.csv"),
            format!("reconstruct {name} {name}.csv --out {name}-means.csv"),
        ] {
            sandbox.rbm(&format!("{call} --id-column id")).succeeded();
        }
    }
    for file in ["filled", "means"] {
        let [empty, coded] =
            ["empty", "coded"].map(|name| sandbox.text(&format!("{name}-{file}.csv")));
        assert_eq!(empty, coded);
    }
}

#[test]
fn parquet_holds_what_csv_does() {
    let sandbox = Sandbox::empty();
    sandbox.write("data.csv", table().replace('_', ""));
    let flags = "--id-column id --label-column w --classifier";
    sandbox
        .rbm(&format!("train data.csv {flags} {TRAIN} --out run"))
        .succeeded();
    for call in [
        "impute run data.csv --id-column id",
        "transform run data.csv --id-column id",
        "predict run data.csv --id-column id",
        "sample run --count 30 --gibbs-steps 5",
    ] {
        let [text, binary] = ["out.csv", "out.parquet"].map(|out| {
            sandbox.rbm(&format!("{call} --out {out}")).succeeded();
            let words = burn_rbm_data::Categorical::All;
            let options = burn_rbm_data::ReadOptions::default().with_categorical(words);
            let options = options.with_header(burn_rbm_data::Header::Present);
            burn_rbm_data::read_bytes(out, &sandbox.bytes(out), &options).unwrap()
        });
        assert_eq!(text.column_names(), binary.column_names(), "{call}");
        assert_eq!(text.matrix(), binary.matrix(), "{call}");
        for column in 0..text.matrix().columns() {
            assert_eq!(text.levels(column), binary.levels(column), "{call}");
        }
    }
}

#[test]
fn a_transposed_table_gives_the_same_model() {
    let sandbox = Sandbox::empty();
    let text = table().replace('_', "");
    let rows = Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split(','))));
    let line = |column: usize| Vec::from_iter(rows.iter().map(|row| row[column])).join("\t") + "\n";
    sandbox.write("rows.csv", &text);
    sandbox.write("columns.tsv", String::from_iter((0..5).map(line)));
    for (data, flag, out) in [
        ("rows.csv", "--id-column id", "a"),
        ("columns.tsv", "--transpose", "b"),
    ] {
        sandbox
            .rbm(&format!(
                "train {data} {flag} --label-column w {TRAIN} --no-probe --out {out}"
            ))
            .succeeded();
        sandbox
            .rbm(&format!("transform a {data} {flag} --out {out}.csv"))
            .succeeded();
    }
    assert!(sandbox.bytes("a/model.safetensors") == sandbox.bytes("b/model.safetensors"));
    assert_eq!(sandbox.text("a.csv"), sandbox.text("b.csv"));
}
