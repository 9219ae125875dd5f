//! Rows with weights. The oracle is the same command on a file in which the rows are repeated.

use burn_rbm::Generator;
use burn_rbm_tests::{Outcome, Sandbox};
use serde_json::Value;

use crate::{assert_close, number};

/// `counted.csv` has a column `n`, which is also in `n.txt` beside `distinct.csv`. Its first row
/// weighs nothing, and has a level and a size that no other has.
fn tables() -> Sandbox {
    let header = "size,colour,flag,kind";
    let mut counted = format!("{header},n\n");
    let [mut distinct, mut repeated] = [0; 2].map(|_| format!("{header}\n"));
    let mut counts = String::new();
    for (row, rank) in Generator::new(1).permutation(70).into_iter().enumerate() {
        let size = rank as f64 / 23.0 + (row % 2) as f64;
        let colour = ["red", "green", "blue"][rank % 3];
        let kind = if size > 2.0 || row % 9 == 1 {
            "big"
        } else {
            "small"
        };
        let line = match row {
            0 => "900.5,pink,0,odd".to_owned(),
            _ => format!("{size:.3},{colour},{},{kind}", row % 2),
        };
        let count = row * row % 7;
        counted += &format!("{line},{count}\n");
        distinct += &format!("{line}\n");
        repeated += &format!("{line}\n").repeat(count);
        counts += &format!("{count}\n");
    }
    let sandbox = Sandbox::empty();
    sandbox.write("counted.csv", counted);
    sandbox.write("distinct.csv", distinct);
    sandbox.write("repeated.csv", repeated);
    sandbox.write("n.txt", counts);
    sandbox
}

/// The numbers of a report, but for its times and its counts of rows.
fn figures(report: &Value) -> Vec<f32> {
    match report {
        Value::Array(items) => items.iter().flat_map(figures).collect(),
        Value::Object(fields) => {
            let counts = |name: &str| name.ends_with("rows") || name == "total_weight";
            let kept = fields.iter();
            let kept = kept.filter(|(name, _)| !counts(name) && !name.contains("seconds"));
            kept.flat_map(|(_, value)| figures(value)).collect()
        }
        other => Vec::from_iter(other.as_f64().map(|value| value as f32)),
    }
}

/// `{data}` stands for the file and its flags, and `{out}` for a name that tells the two apart.
#[track_caller]
fn assert_as_repeated(sandbox: &Sandbox, call: &str, weighted: &str) -> Value {
    let [found, expected] =
        [(weighted, "weighted"), ("repeated.csv", "repeated")].map(|(data, out)| {
            let call = call.replace("{data}", data).replace("{out}", out);
            sandbox
                .rbm(&format!("{call} --label-column kind --json"))
                .json()
        });
    assert!(figures(&expected).len() > 4, "{expected:#}");
    assert_close(&figures(&found), &figures(&expected), 2e-3);
    found
}

#[test]
fn counts_train_and_measure_as_the_repeated_rows_do() {
    let sandbox = tables();
    let train = "train {data} --hidden 5 --epochs 4 --valid repeated.csv --probe-l2 1 --out {out}";
    let report = assert_as_repeated(&sandbox, train, "counted.csv --weight-column n");
    assert!(report["train"]["rows"] == 60 && report["train"]["total_weight"] == 140.0);
    // The model finds its column of weights by itself.
    let evaluate = "evaluate weighted {data} --likelihood";
    assert_as_repeated(&sandbox, evaluate, "counted.csv");
    assert_as_repeated(&sandbox, evaluate, "distinct.csv --row-weights n.txt");
}

#[test]
fn so_do_classifiers_stacks_and_networks() {
    let sandbox = tables();
    let weighted = "distinct.csv --row-weights n.txt";
    for call in [
        "train {data} --classifier hybrid --hidden 4 --epochs 3 --out {out}-classifier",
        "evaluate repeated-classifier {data}",
        "pretrain {data} --hidden 5,3 --epochs 3 --out {out}-stack",
        "finetune {out}-stack {data} --valid repeated.csv --epochs 3 --out {out}-network",
        "finetune {out}-stack {data} --autoencoder --epochs 3 --out {out}-coder",
    ] {
        assert_as_repeated(&sandbox, call, weighted);
    }
}

#[test]
fn a_run_does_not_resume_with_other_weights() {
    let sandbox = tables();
    let train = "train distinct.csv --label-column kind --no-probe --hidden 3 --out run";
    sandbox
        .rbm(&format!("{train} --row-weights n.txt --epochs 2"))
        .succeeded();
    sandbox.write("moved.txt", sandbox.text("n.txt"));
    sandbox.write("other.txt", sandbox.text("n.txt").replace('4', "3"));
    let resume = |file| sandbox.rbm(&format!("{train} --resume --row-weights {file} --epochs 3"));
    resume("other.txt").failed(1, &["training data"]);
    resume("moved.txt").succeeded();
}

/// Two patterns make up most of a million rows, so whole rows could not be held out.
#[test]
fn a_share_of_large_counts_is_held_out() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "counts.csv",
        "a,b,n\n0,0,600000\n1,1,390000\n0,1,9000\n1,0,1000\n",
    );
    let call = "train counts.csv --weight-column n --hidden 2 --epochs 1 --batch-size 100 \
        --holdout 0.2 --out run --json";
    let report = sandbox.rbm(call).json();
    let [kept, held] =
        ["train", "valid"].map(|own| number(&report, &format!("/{own}/total_weight")));
    assert!(kept + held == 1e6 && (held - 2e5).abs() < 2000.0, "{held}");
    assert!(
        report["valid"]["rows"] == 4 && report["steps"] == 200,
        "{report:#}"
    );
}

#[test]
fn a_fault_names_its_row_in_the_file_whatever_rows_weigh_nothing() {
    let sandbox = Sandbox::empty();
    sandbox.write("x.csv", "a,b,n\n0,1,0\n1,0,0\n1,1,2\n0,7,1\n");
    let outcome = sandbox.rbm("train x.csv --weight-column n --visible bernoulli --out run");
    outcome.failed(1, &["row 4"]);
}

#[test]
fn a_file_that_stays_on_the_disk_keeps_its_weights() {
    let sandbox = Sandbox::empty();
    let names = vec![String::new(); 8];
    let path = sandbox.path("x.npy");
    let mut writer = burn_rbm_data::RowWriter::create(&path, 12_000, &names, None).unwrap();
    let values = (0..96_000).map(|cell| f32::from(cell / 8 % 3 == 0));
    writer.write(&Vec::from_iter(values)).unwrap();
    writer.finish().unwrap();
    sandbox.write("w.txt", "0.9\n0.1\n0\n".repeat(4000));
    let mut command = sandbox.command(
        "train x.npy --row-weights w.txt --preset plain --hidden 2 --epochs 2 --batch-size 50 \
        --holdout 0.1 --out run",
    );
    let outcome = Outcome::from(command.env("RBM_MEMORY_LIMIT", "9000").output().unwrap());
    assert!(
        outcome
            .succeeded()
            .stderr
            .contains("too large to hold in memory")
    );
    let report = sandbox.rbm("evaluate run x.npy --row-weights w.txt --likelihood --json");
    let report = report.json();
    let baseline = 8.0 * (0.9 * 0.9f64.ln() + 0.1 * 0.1f64.ln());
    assert!((number(&report, "/baseline_log_likelihood") - baseline).abs() < 0.01);
    assert!(number(&report, "/log_likelihood") > baseline, "{report:#}");
}
