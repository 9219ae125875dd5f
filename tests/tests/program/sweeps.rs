//! `rbm sweep`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use burn_rbm_tests::Sandbox;

use crate::number;

const BASE: &str = r#"
data = "labelled.csv"
test = "labelled.csv"
label-column = "kind"
id-column = "id"
preset = "plain"
hidden = 4
epochs = 2
no-probe = true
"#;

const STAGED: &str = r#"
[grid]
learning-rate = [0.001, 0.5, 0.1]
[compare]
momentum = [0, 0.5]
[[stage]]
keep = 2
[[stage]]
epochs = 3
seeds = [1, 2]
"#;

const REPORT: [&str; 5] = [
    "results.csv",
    "summary.csv",
    "summary.md",
    "validation.svg",
    "test.svg",
];

type Row = BTreeMap<String, String>;

fn with_plan(rest: &str) -> Sandbox {
    let sandbox = Sandbox::with_bars();
    sandbox.write("plan.toml", format!("{BASE}{rest}"));
    sandbox
}

fn rows(sandbox: &Sandbox, name: &str) -> Vec<Row> {
    let text = sandbox.text(name);
    let mut lines = text.lines().map(|line| line.split(',').map(str::to_owned));
    let header = lines.next().unwrap();
    lines
        .map(|cells| header.clone().zip(cells).collect())
        .collect()
}

fn value(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

fn report(sandbox: &Sandbox, out: &str) -> [String; 5] {
    REPORT.map(|name| sandbox.text(&format!("{out}/{name}")))
}

fn runs_done(stderr: &str) -> usize {
    stderr
        .lines()
        .filter(|line| line.starts_with("run "))
        .count()
}

#[test]
fn it_selects_on_validation_data_and_reports_what_single_runs_give() {
    // The test rows are the bars inverted, so the model that learns least is the best on them.
    let sandbox = Sandbox::with_bars();
    let swap = |letter| match letter {
        '0' => '1',
        '1' => '0',
        other => other,
    };
    sandbox.write(
        "inverse.csv",
        String::from_iter(sandbox.text("bars.csv").chars().map(swap)),
    );
    let settings = "data = 'bars.csv'\ntest = 'inverse.csv'\npreset = 'plain'\nhidden = 8\nepochs = 40\nholdout = 0.25\n";
    sandbox.write("one.toml", settings);
    let grid = "likelihood = true\n[grid]\nlearning-rate = [1e-4, 0.5, 1e9]\nseed = [3, 4]\n";
    sandbox.write("plan.toml", [settings, grid].concat());
    let result = sandbox.rbm("sweep plan.toml --out sweep --json").json();

    let alone = |rate: &str, seed: u32| {
        let out = format!("alone-{rate}-{seed}");
        sandbox
            .rbm(&format!(
                "train --config one.toml --learning-rate {rate} --seed {seed} --out {out}"
            ))
            .succeeded();
        number(
            &sandbox
                .rbm(&format!("evaluate {out} inverse.csv --likelihood --json"))
                .json(),
            "/log_likelihood",
        )
    };
    let [first, second] = [3, 4].map(|seed| alone("0.5", seed));
    assert!(alone("1e-4", 3) > first);
    assert_eq!(result["selected"][0]["settings"]["learning-rate"], "0.5");
    let summary = &rows(&sandbox, "sweep/summary.csv")[0];
    assert!((value(summary, "test_log_likelihood_mean") - (first + second) / 2.0).abs() < 1e-3);
    let deviation = (first - second).abs() / 2f64.sqrt();
    assert!((value(summary, "test_log_likelihood_deviation") - deviation).abs() < 1e-3);
    assert!(
        sandbox
            .text("sweep/summary.md")
            .contains(&format!("{:.2} ± {deviation:.2}", (first + second) / 2.0))
    );

    let runs = rows(&sandbox, "sweep/results.csv");
    let column = |name: &str| Vec::from_iter(runs.iter().map(|row| row[name].clone()));
    assert_eq!(
        column("status"),
        ["ok", "ok", "ok", "ok", "diverged", "diverged"]
    );
    let shown = Vec::from_iter(
        column("test_log_likelihood")
            .iter()
            .map(|cell| !cell.is_empty()),
    );
    assert_eq!(shown, [false, false, true, true, false, false]);
    let model = format!("sweep/runs/{}/model.safetensors", runs[2]["run"]);
    assert_eq!(
        sandbox.bytes(&model),
        sandbox.bytes("alone-0.5-3/model.safetensors")
    );
}

#[test]
fn a_stage_passes_on_its_best_and_each_case_has_its_own_winner() {
    let sandbox = with_plan(STAGED);
    let listing = sandbox.rbm("sweep plan.toml --dry-run --json").json();
    assert_eq!(
        (
            listing["runs"].as_array().unwrap().len(),
            number(&listing, "/later_runs")
        ),
        (6, 8.0)
    );
    sandbox.rbm("sweep plan.toml --out sweep").succeeded();
    let runs = rows(&sandbox, "sweep/results.csv");
    for momentum in ["0", "0.5"] {
        let stage = |stage| {
            Vec::from_iter(
                runs.iter()
                    .filter(|row| row["momentum"] == momentum && row["stage"] == stage),
            )
        };
        let worst = stage("1").into_iter().max_by(|a, b| {
            value(a, "valid_cross_entropy").total_cmp(&value(b, "valid_cross_entropy"))
        });
        let last = stage("2");
        assert_eq!(last.len(), 4);
        assert!(last.iter().all(
            |row| row["learning-rate"] != worst.unwrap()["learning-rate"]
                && row["epochs_run"] == "3"
        ));
        let sum = |selected| -> f64 {
            let rows = last.iter().filter(|row| row["selected"] == selected);
            rows.map(|row| value(row, "valid_cross_entropy")).sum()
        };
        assert!(0.0 < sum("true") && sum("true") < sum("false"));
    }
}

#[test]
fn labels_make_the_probes_error_the_criterion_and_lambda_sets_every_penalty() {
    let sandbox = Sandbox::with_bars();
    let rest = r#"
        probe-l2 = [0.5]
        stop-on = "reconstruction"
        grid.lambda = [1e-3, 1e-2]
        compare.scheme = [
            { name = "=none" },
            { name = "<b>|two", regularizer = ["entropy=1", "weight-decay=1"] },
        ]
    "#;
    sandbox.write("plan.toml", BASE.replace("no-probe = true", rest));
    let result = sandbox.rbm("sweep plan.toml --out sweep --json").json();
    assert_eq!(result["selected"][1]["selected_on"], "error");
    let runs = rows(&sandbox, "sweep/results.csv");
    assert_eq!(
        Vec::from_iter(runs.iter().map(|row| &row["lambda"])),
        ["", "0.001", "0.01"]
    );
    assert!(
        runs.iter()
            .all(|row| row["capped"] == "true" && row["probe_l2"] == "0.5")
    );
    let config = format!("sweep/runs/{}/config.toml", runs[2]["run"]);
    assert!(
        sandbox
            .text(&config)
            .contains(r#"["entropy=0.01", "weight-decay=0.01"]"#)
    );
    let alone = sandbox
        .rbm(&format!("train --config {config} --out alone --json"))
        .json();
    assert!(
        (number(&alone, "/probe/features/validation_error") - value(&runs[2], "valid_error")).abs()
            < 1e-6
    );

    assert_eq!(runs[0]["scheme"], "'=none");
    assert!(sandbox.text("sweep/summary.md").contains(r"| \<b\>\|two |"));
    assert!(sandbox.text("sweep/test.svg").contains("&lt;b&gt;|two"));
}

#[test]
fn after_a_kill_or_a_change_it_does_only_what_is_missing() {
    let sandbox = with_plan(STAGED);
    let whole = runs_done(
        &sandbox
            .rbm("sweep plan.toml --out whole")
            .succeeded()
            .stderr,
    );
    let mut child = sandbox
        .command("sweep plan.toml --out broken --jobs 1")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("run 3/")));
    child.kill().unwrap();
    child.wait().unwrap();
    let rest = runs_done(
        &sandbox
            .rbm("sweep plan.toml --out broken")
            .succeeded()
            .stderr,
    );
    assert!(rest <= whole - 3, "{rest} of {whole}");
    assert_eq!(report(&sandbox, "broken"), report(&sandbox, "whole"));

    let again = || {
        runs_done(
            &sandbox
                .rbm("sweep plan.toml --out whole")
                .succeeded()
                .stderr,
        )
    };
    assert_eq!(again(), 0);
    sandbox.write(
        "plan.toml",
        format!("{BASE}{}", STAGED.replace("0.001,", "0.001, 1e9,")),
    );
    assert_eq!(again(), 2);
    sandbox.write(
        "labelled.csv",
        sandbox.text("labelled.csv").replacen(",1,", ",0,", 1),
    );
    assert_eq!(again(), whole + 2);
}

#[test]
fn shards_share_the_runs_and_give_the_same_report() {
    for (rest, counts) in [("grid.seed = [0, 1, 2, 3]", [2, 1, 1]), (STAGED, [9, 3, 2])] {
        let sandbox = with_plan(rest);
        sandbox.rbm("sweep plan.toml --out whole").succeeded();
        // A shard that runs alone has to do all of an early stage.
        let shard = |index| {
            runs_done(
                &sandbox
                    .rbm(&format!("sweep plan.toml --out parts --shard {index}/3"))
                    .succeeded()
                    .stderr,
            )
        };
        assert_eq!([1, 2, 3].map(shard), counts);
        assert_eq!(report(&sandbox, "parts"), report(&sandbox, "whole"));
    }
}

#[test]
#[ignore = "needs GNU parallel"]
fn shards_under_gnu_parallel_give_the_same_report() {
    let sandbox = with_plan(STAGED);
    let whole = runs_done(
        &sandbox
            .rbm("sweep plan.toml --out whole")
            .succeeded()
            .stderr,
    );
    let shard = sandbox.command("sweep plan.toml --out parts --threads 1 --shard {}/4");
    let mut parallel = Command::new("parallel");
    parallel
        .args(["--jobs", "3"])
        .arg(shard.get_program())
        .args(shard.get_args())
        .args([":::", "1", "2", "3", "4"]);
    let outcome =
        burn_rbm_tests::Outcome::from(parallel.current_dir(sandbox.path("")).output().unwrap());
    assert_eq!(runs_done(&outcome.succeeded().stderr), whole);
    assert_eq!(report(&sandbox, "parts"), report(&sandbox, "whole"));
}

#[test]
fn a_run_that_fails_is_a_row_and_is_tried_again() {
    let sandbox = with_plan("grid.rows = ['0..50', '500..600']");
    for runs in [2, 1] {
        let outcome = sandbox.rbm("sweep plan.toml --out sweep");
        assert_eq!(runs_done(&outcome.stderr), runs);
        outcome.failed(1, &["1 of 2 runs failed", "500"]);
    }
    let runs = rows(&sandbox, "sweep/results.csv");
    assert_eq!(
        [&runs[0]["selected"], &runs[1]["status"]],
        ["true", "failed"]
    );
}

#[test]
fn a_wrong_plan_is_refused_before_any_work() {
    let many = format!("{:?}", Vec::from_iter(1..400));
    for (rest, code, phrase) in [
        ("momentun = 0.5", 2, "\"momentun\""),
        ("[grid]\nlerning-rate = [0.1]", 2, "\"lerning-rate\""),
        (
            "[[stage]]\n[[stage]]\nepocs = 3",
            2,
            "stage 2: unknown key \"epocs\"",
        ),
        (
            "[[compare.scheme]]\nname = 'a'\ndropuot = 0.5",
            2,
            "\"dropuot\"",
        ),
        ("likelihood.temperature = 5", 2, "temperature"),
        ("grid.regularizer.entropi = [1]", 2, "entropi"),
        ("grid.momentum = 0.5", 2, "must be a list"),
        ("grid.momentum = []", 2, "must be a list"),
        ("grid.momentum = [0.5, 2]", 2, "momentum 2"),
        ("grid.momentum = ['much']", 2, "momentum"),
        ("grid.lambda = [0.1]", 2, "lambda needs a regularizer"),
        ("seeds = [1, 1]", 2, "twice"),
        ("holdout = 0", 2, "validation data"),
        ("select = 'test-error'", 2, "select"),
        ("valid = 'absent.csv'", 1, "absent.csv"),
        (
            &format!("[grid]\nhidden = {many}\nepochs = {many}"),
            2,
            "more than 100000 runs",
        ),
    ] {
        let sandbox = with_plan(rest);
        sandbox
            .rbm("sweep plan.toml --out sweep")
            .failed(code, &[phrase]);
        assert!(!sandbox.path("sweep").exists());
    }
    let sandbox = with_plan("select = 'error'");
    sandbox
        .rbm("sweep plan.toml --out sweep")
        .failed(2, &["needs labels"]);
    sandbox
        .rbm("sweep plan.toml --out sweep --shard 0/2")
        .failed(2, &["I from 1 to N"]);
    sandbox.write("results.csv", "mine");
    sandbox
        .rbm("sweep plan.toml --out .")
        .failed(1, &["is not a sweep's folder"]);
}

#[test]
fn the_example_plans_are_valid() {
    let sandbox = Sandbox::empty();
    for (plan, runs, later) in [
        (include_str!("../../../examples/plans/quick.toml"), 18, 0.0),
        (
            include_str!("../../../examples/plans/tomczak.toml"),
            3 * (9 * 15 + 9 + 4 * 3),
            14.0 * 9.0,
        ),
    ] {
        sandbox.write("plan.toml", plan);
        let listing = sandbox.rbm("sweep plan.toml --dry-run --json").json();
        assert_eq!(
            (
                listing["runs"].as_array().unwrap().len(),
                number(&listing, "/later_runs")
            ),
            (runs, later)
        );
    }
}
