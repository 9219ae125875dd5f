//! `rbm evaluate --likelihood`, and stopping on the likelihood.

use burn_rbm_tests::Sandbox;

use crate::{assert_close, number};

/// A run on the bars, with the mean of their `−F` and `ln Z` by a sum over all 2¹⁶ pictures.
fn enumerated() -> (Sandbox, f64, f64) {
    let sandbox = Sandbox::with_bars();
    sandbox
        .rbm("train bars.csv --hidden 5 --learning-rate 1 --epochs 60 --out run")
        .succeeded();
    sandbox.rbm("export run --out run.npz").succeeded();
    let [w, b, c] = ["weight", "visible_bias", "hidden_bias"]
        .map(|name| sandbox.values(&format!("run.npz:{name}")));
    let log_weight = |state: usize| {
        let on = || (0..16).filter(|pixel| state >> pixel & 1 == 1);
        let input =
            |unit: usize| f64::from(c[unit] + on().map(|pixel| w[5 * pixel + unit]).sum::<f32>());
        on().map(|pixel| f64::from(b[pixel])).sum::<f64>()
            + (0..5).map(|unit| input(unit).exp().ln_1p()).sum::<f64>()
    };
    let log_z = (0..1 << 16)
        .map(|state| log_weight(state).exp())
        .sum::<f64>()
        .ln();
    let bars = (0..4).flat_map(|bar| [0xF << (4 * bar), 0x1111 << bar]);
    let mean = bars.map(log_weight).sum::<f64>() / 8.0;
    (sandbox, mean, log_z)
}

#[test]
fn both_methods_agree_with_a_sum_over_every_picture() {
    let (sandbox, mean, log_z) = enumerated();
    let exact = sandbox
        .rbm("evaluate run bars.csv --likelihood --json")
        .json();
    assert!(exact["method"] == "exact" && exact["binarization"]["method"] == "given");
    // Each pixel is on in a quarter of the 96 rows, and one imagined row of each value is added.
    let baseline = 4.0 * (25.0f64 / 98.0).ln() + 12.0 * (73.0f64 / 98.0).ln();
    let found = ["log_z", "log_likelihood", "baseline_log_likelihood"]
        .map(|key| number(&exact, &format!("/{key}")) as f32);
    assert_close(
        &found,
        &[log_z, mean - log_z, baseline].map(|value| value as f32),
        1e-4,
    );

    let annealed = sandbox
        .rbm("evaluate run bars.csv --likelihood --method ais --temperatures 1000 --json")
        .json();
    let found = ["/log_likelihood", "/annealing/reverse_log_likelihood"]
        .map(|key| number(&annealed, key) as f32);
    assert_close(&found, &[(mean - log_z) as f32; 2], 0.15);

    let hasty = sandbox
        .rbm("evaluate run bars.csv --likelihood --method ais --temperatures 1")
        .succeeded();
    assert!(
        hasty.stderr.contains("nats apart") && hasty.stderr.contains("--temperatures 4"),
        "{hasty:#?}"
    );
    assert!(hasty.stdout.contains("nats a row") && hasty.stdout.contains("binary as given"));
}

#[test]
fn grey_values_need_a_choice_and_the_report_names_it() {
    let sandbox = Sandbox::with_bars();
    sandbox.write("grey.csv", sandbox.text("bars.csv").replace('1', "0.75"));
    sandbox
        .rbm("train grey.csv --visible bernoulli --hidden 3 --epochs 2 --out run")
        .succeeded();
    let choices = [
        "row 1, column 1 is 0.75",
        "--binarize threshold",
        "--binarize sample",
    ];
    sandbox
        .rbm("evaluate run grey.csv --likelihood")
        .failed(1, &choices);
    sandbox
        .rbm("train grey.csv --visible bernoulli --stop-on likelihood --out new")
        .failed(1, &choices);

    let evaluate = |rest: &str| {
        sandbox
            .rbm(&format!("evaluate {rest} --likelihood --json"))
            .json()
    };
    let (bars, thresholded) = (
        evaluate("run bars.csv"),
        evaluate("run grey.csv --binarize threshold"),
    );
    assert_eq!(thresholded["binarization"]["at"], 0.5);
    assert_eq!(thresholded["log_likelihood"], bars["log_likelihood"]);

    sandbox
        .rbm("train grey.csv --binarize sample --hidden 3 --epochs 2 --patience 1 --out drawn")
        .succeeded();
    let [first, second] = [0, 1].map(|seed| evaluate(&format!("drawn grey.csv --seed {seed}")));
    assert_eq!(first["binarization"]["method"], "sample");
    assert_ne!(first["log_likelihood"], second["log_likelihood"]);
}

#[test]
fn patience_stops_on_the_likelihood_and_saves_the_likeliest_epoch() {
    let sandbox = Sandbox::with_bars();
    let run = "train bars.csv --rows 0..5 --valid bars.csv --hidden 8 --epochs 300 --patience 3 --out run --json";
    assert_eq!(sandbox.rbm(run).json()["stop"], "early");
    assert!(
        sandbox
            .text("run/history.csv")
            .contains("valid_log_likelihood")
    );
    let best = sandbox
        .values("run/history.csv")
        .chunks(6)
        .map(|row| row[5])
        .reduce(f32::max);
    let saved = sandbox
        .rbm("evaluate run bars.csv --likelihood --json")
        .json();
    assert_close(
        &[best.unwrap()],
        &[number(&saved, "/log_likelihood") as f32],
        1e-4,
    );
}

#[test]
fn a_dropout_model_is_likelier_than_independent_columns() {
    let sandbox = Sandbox::with_bars();
    sandbox
        .rbm("train bars.csv --preset plain --dropout 0.5 --hidden 24 --epochs 200 --out run")
        .succeeded();
    let report = (sandbox.rbm("evaluate run bars.csv --likelihood --json")).json();
    let baseline = number(&report, "/baseline_log_likelihood");
    assert!(number(&report, "/log_likelihood") > baseline, "{report:#}");
    sandbox
        .rbm("train bars.csv --init run --epochs 1 --out more")
        .succeeded();
    assert_eq!(
        sandbox.rbm("evaluate more bars.csv --json").json()["keep_rate"],
        0.5
    );
}

/// The bars, with three pixels missing from each row. `all.csv` has each row's eight fillings.
fn with_gaps(sandbox: &Sandbox) {
    let mut gaps = String::new();
    let mut all = String::new();
    for (row, line) in sandbox.text("bars.csv").lines().enumerate() {
        let mut cells = Vec::from_iter(line.split(','));
        let lost = [0, 5, 7].map(|offset| (row + offset) % 16);
        for filling in 0..8 {
            for (bit, &pixel) in lost.iter().enumerate() {
                cells[pixel] = ["0", "1"][filling >> bit & 1];
            }
            all += &(cells.join(",") + "\n");
        }
        lost.iter().for_each(|&pixel| cells[pixel] = "NA");
        gaps += &(cells.join(",") + "\n");
    }
    sandbox.write("gaps.csv", gaps);
    sandbox.write("all.csv", all);
}

#[test]
fn a_row_with_gaps_is_as_likely_as_all_its_fillings_together() {
    let (sandbox, _, log_z) = enumerated();
    with_gaps(&sandbox);
    let [found, fillings] = ["gaps", "all"].map(|name| {
        sandbox
            .rbm(&format!("score run {name}.csv --out {name}.npy"))
            .succeeded();
        sandbox.values(&format!("{name}.npy"))
    });
    let together = |own: &[f32]| -own.iter().map(|energy| (-energy).exp()).sum::<f32>().ln();
    let expected = Vec::from_iter(fillings.chunks(8).map(together));
    assert_close(&found, &expected, 1e-3);

    let report = sandbox
        .rbm("evaluate run gaps.csv --likelihood --json")
        .json();
    assert!(report["method"] == "exact" && report["gaps"]["rows"] == 96);
    assert!(report["pseudo_likelihood"].is_null());
    let mean = -expected.iter().sum::<f32>() / 96.0 - log_z as f32;
    assert_close(&[number(&report, "/log_likelihood") as f32], &[mean], 1e-3);
}

#[test]
fn runs_and_sweeps_watch_the_likelihood_of_rows_with_gaps() {
    let sandbox = Sandbox::with_bars();
    with_gaps(&sandbox);
    let settings = "data = 'gaps.csv'\nvalid = 'gaps.csv'\ntest = 'gaps.csv'\npreset = 'plain'\n\
        hidden = 4\nepochs = 5\nlearning-rate = 0.5\nstop-on = 'likelihood'\n";
    sandbox.write("one.toml", settings);
    sandbox.rbm("train --config one.toml --out run").succeeded();
    let report = sandbox.rbm("evaluate run gaps.csv --likelihood --json");
    let expected = number(&report.json(), "/log_likelihood") as f32;
    let column = |file: &str, name: &str| {
        let text = sandbox.text(file);
        let mut rows = text.lines().map(|line| Vec::from_iter(line.split(',')));
        let place = rows.next().unwrap().iter().position(|own| *own == name);
        let place = place.unwrap_or_else(|| panic!("no {name} in {text}"));
        rows.map(|row| row[place].parse().unwrap())
            .fold(f32::MIN, f32::max)
    };
    let watched = column("run/history.csv", "valid_log_likelihood");

    sandbox.write(
        "plan.toml",
        format!("{settings}likelihood = true\n[grid]\nseed = [0]\n"),
    );
    sandbox.rbm("sweep plan.toml --out sweep").succeeded();
    let swept = column("sweep/summary.csv", "test_log_likelihood_mean");
    assert_close(&[watched, swept], &[expected; 2], 1e-3);
}
