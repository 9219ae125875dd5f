//! `--classifier`, `rbm predict` and categorical columns.

use burn_rbm_tests::Sandbox;

use crate::{assert_close, number};

#[test]
fn a_classifier_tells_rows_from_columns_and_gives_the_labels_back() {
    let sandbox = Sandbox::with_bars();
    let run = "train labelled.csv --id-column id --label-column kind --classifier --hidden 64 --out run --json";
    assert_eq!(
        number(&sandbox.rbm(run).json(), "/classifier/train_error"),
        0.0
    );

    // The model knows which column held the labels.
    let predict =
        "predict run labelled.csv --id-column id --out labels.csv --probabilities probs.npy --json";
    let report = sandbox.rbm(predict).json();
    assert_eq!(
        (&report["error"], &report["classes"]),
        (&0.0.into(), &serde_json::json!(["column", "row"]))
    );
    let ends = |line: &str| {
        format!(
            "{},{}\n",
            line.split(',').next().unwrap(),
            line.rsplit(',').next().unwrap()
        )
    };
    assert_eq!(
        sandbox.text("labels.csv"),
        sandbox
            .text("labelled.csv")
            .lines()
            .map(ends)
            .collect::<String>()
    );
    for (row, probs) in sandbox.values("probs.npy").chunks(2).enumerate() {
        assert_close(&[probs[0] + probs[1]], &[1.0], 1e-5);
        assert_eq!(probs[0] > 0.5, row % 8 < 4);
    }

    sandbox
        .rbm("predict run bars.csv --out labels.txt")
        .succeeded();
    let evaluate = "evaluate run bars.csv --labels labels.txt --json";
    assert_eq!(sandbox.rbm(evaluate).json()["class_error"], 0.0);
}

#[test]
fn numeric_labels_keep_their_values_and_their_order() {
    let sandbox = Sandbox::empty();
    sandbox.write("rows.csv", "1,0,0\n0,1,0\n0,0,1\n".repeat(10));
    sandbox.write("labels.txt", "10\n-1\n9\n".repeat(10));
    sandbox
        .rbm("train rows.csv --hidden 8 --epochs 30 --learning-rate 1 --out rbm")
        .succeeded();
    let run = "train rows.csv --labels labels.txt --init rbm --classifier discriminative --stop-on likelihood --epochs 100 --out run";
    sandbox.rbm(run).succeeded();
    assert!(
        sandbox
            .text("run/history.csv")
            .contains("valid_class_log_likelihood")
    );
    sandbox
        .rbm("predict run rows.csv --out found.txt --probabilities probs.csv")
        .succeeded();
    assert_eq!(sandbox.text("found.txt"), sandbox.text("labels.txt"));
    assert!(sandbox.text("probs.csv").starts_with("-1,9,10\n"));
}

/// Three kinds of row, in the proportions 2 : 1 : 1.
fn with_fruit() -> Sandbox {
    let sandbox = Sandbox::empty();
    let rows = "red,round,1\nred,round,1\nyellow,long,1\ngreen,round,0\n".repeat(25);
    sandbox.write("fruit.csv", format!("colour,shape,ripe\n{rows}"));
    let run = "train fruit.csv --categorical colour,shape --hidden 6 --learning-rate 0.5 --gibbs-steps 10 --epochs 80 --out run";
    sandbox.rbm(run).succeeded();
    sandbox
}

#[test]
fn categorical_columns_are_learned_as_one_hot_groups() {
    let sandbox = with_fruit();
    let report = sandbox
        .rbm("evaluate run fruit.csv --likelihood --json")
        .json();
    let best = -1.5 * 2f64.ln();
    assert!(
        (best - 0.5..best).contains(&number(&report, "/log_likelihood")),
        "{report:#}"
    );

    // Other data is matched by name, and coded by the model's levels and not its own.
    sandbox.write("one.csv", "ripe,colour,shape\n1,yellow,long\n");
    sandbox
        .rbm("reconstruct run one.csv --out means.csv")
        .succeeded();
    let header = "colour=green,colour=red,colour=yellow,shape=long,shape=round,ripe\n";
    assert!(sandbox.text("means.csv").starts_with(header));
    assert_close(
        &sandbox.values("means.csv"),
        &[0.0, 0.0, 1.0, 1.0, 0.0, 1.0],
        0.15,
    );
}

#[test]
fn an_unseen_level_is_named() {
    let sandbox = with_fruit();
    sandbox.write("new.csv", "colour,shape,ripe\nred,round,1\nblue,round,0\n");
    sandbox
        .rbm("transform run new.csv --out out.csv")
        .failed(1, &["\"blue\"", "colour"]);
    sandbox
        .rbm("train fruit.csv --visible categorical --valid new.csv --epochs 30 --out more")
        .failed(1, &["\"blue\""]);
    sandbox
        .rbm("train fruit.csv --visible bernoulli --out more")
        .failed(1, &["--categorical"]);
}

#[test]
fn a_classifier_goes_on_with_its_own_objective_and_exports_what_it_needs() {
    let sandbox = Sandbox::with_bars();
    let data = "labelled.csv --id-column id --label-column kind --epochs 1";
    for (name, flags) in [
        ("generative", ""),
        ("hybrid", "--generative-weight 0.5 --dropout 0"),
    ] {
        sandbox
            .rbm(&format!(
                "train {data} --hidden 3 --classifier {name} {flags} --out {name}"
            ))
            .succeeded();
        sandbox
            .rbm(&format!("train {data} --init {name} --out {name}2"))
            .succeeded();
        let settings = |run: &str| {
            let config = sandbox.text(&format!("{run}/config.toml"));
            Vec::from_iter(
                config
                    .lines()
                    .filter(|line| !line.starts_with("init"))
                    .map(str::to_owned),
            )
        };
        assert_eq!(settings(name), settings(&format!("{name}2")));
    }
    sandbox
        .rbm(&format!(
            "train {data} --init hybrid --visible categorical --out new"
        ))
        .failed(2, &["0 categorical"]);

    sandbox
        .rbm(&format!("train {data} --hidden 3 --classifier --out run"))
        .succeeded();
    sandbox.rbm("export run --out run.npz").succeeded();
    assert_eq!(
        [
            sandbox.values("run.npz:groups"),
            sandbox.values("run.npz:keep_rate")
        ],
        [vec![16.0, 18.0], vec![0.75]]
    );
}
