//! Real-valued columns, alone and among others.

use burn_rbm_tests::Sandbox;

use crate::{assert_close, number};

/// `people.csv`: two kinds of people, told apart by each column but the constant `site`.
fn with_people() -> Sandbox {
    let mut table = "id,height,city,smoker,site,share,kind\n".to_owned();
    for row in 0..120 {
        let (kind, wobble) = (row % 2, f64::from(row * 37 % 11) - 5.0);
        let height = 160.0 + 30.0 * f64::from(kind) + wobble;
        let share = 0.3 + 0.4 * f64::from(kind) + f64::from(row * 5 % 7) / 100.0;
        let city = ["Oslo", "Lima"][kind as usize];
        table += &format!("p{row},{height},{city},{kind},12,{share},k{kind}\n");
    }
    let sandbox = Sandbox::empty();
    sandbox.write("people.csv", table);
    sandbox
}

const PEOPLE: &str = "people.csv --id-column id --label-column kind";

fn gaussian_units(sandbox: &Sandbox, run: &str) -> Vec<f32> {
    sandbox
        .rbm(&format!("export {run} --out {run}.npz"))
        .succeeded();
    sandbox.values(&format!("{run}.npz:gaussian"))
}

#[test]
fn a_mixed_table_is_typed_by_its_values_and_comes_back_in_its_own_units() {
    let sandbox = with_people();
    let outcome = sandbox
        .rbm(&format!(
            "train {PEOPLE} --hidden 8 --epochs 100 --variance learned --no-probe --out run"
        ))
        .succeeded();
    let note =
        r#"3 Gaussian ("height", "site", "share"), 1 categorical ("city"), 1 binary ("smoker")"#;
    assert!(
        outcome.stderr.contains(note) && !outcome.stderr.contains("warning"),
        "{outcome:#?}"
    );
    assert!(
        sandbox
            .text("run/config.toml")
            .contains("preset = \"gaussian\"")
    );

    // One row has no deviation of its own, so its scale can only be the model's.
    sandbox.write(
        "one.csv",
        "share,height,city,smoker,site\n0.73,190,Lima,1,12\n",
    );
    sandbox
        .rbm("reconstruct run one.csv --out back.csv")
        .succeeded();
    let back = sandbox.values("back.csv");
    assert_close(&back[..1], &[190.0], 4.0);
    // Without the row, each of these three would be ½.
    assert_close(&back[1..4], &[1.0, 0.0, 1.0], 0.2);
    assert_close(&back[4..], &[12.0, 0.73], 0.1);

    let report = sandbox
        .rbm(&format!("evaluate run {PEOPLE} --likelihood --json"))
        .json();
    assert!(number(&report, "/log_likelihood") > number(&report, "/baseline_log_likelihood") + 1.0);
    assert!(report["pseudo_likelihood"].is_null());

    sandbox
        .rbm("train --config run/config.toml --out again")
        .succeeded();
    assert_eq!(
        sandbox.bytes("run/model.safetensors"),
        sandbox.bytes("again/model.safetensors")
    );
}

#[test]
fn columns_are_typed_by_name_or_by_their_position_in_the_file() {
    let sandbox = with_people();
    for (run, flags, expected) in [
        ("a", "--bernoulli share", &[1., 0., 0., 0., 1., 0.][..]),
        (
            "b",
            "--gaussian 4 --categorical site",
            &[1., 0., 0., 1., 0., 1.],
        ),
        ("c", "--visible gaussian", &[1., 0., 0., 1., 1., 1.]),
        (
            "d",
            "--visible bernoulli --categorical city --gaussian height,site",
            &[1., 0., 0., 0., 1., 0.],
        ),
    ] {
        let train = format!("train {PEOPLE} {flags} --hidden 2 --epochs 1 --no-probe --out {run}");
        sandbox.rbm(&train).succeeded();
        assert_eq!(gaussian_units(&sandbox, run), expected, "{flags}");
    }
    for (flags, code, phrase) in [
        ("--gaussian weight", 1, "no column \"weight\""),
        ("--gaussian 1", 1, "labels or IDs"),
        ("--gaussian city", 2, "holds words"),
        ("--gaussian share --bernoulli share", 2, "another setting"),
        (
            "--bernoulli height",
            1,
            "row 1, column 1 (\"height\") is 155",
        ),
        (
            "--variance learned --gaussian-step mean",
            2,
            "--gaussian-step sample",
        ),
        ("--initial-variance 0", 2, "the variance"),
        ("--init a --gaussian smoker", 2, "cannot change"),
    ] {
        sandbox
            .rbm(&format!("train {PEOPLE} {flags} --out bad"))
            .failed(code, &[phrase]);
    }
}

#[test]
fn scores_and_log_z_make_a_density_over_the_files_own_values() {
    const SPACING: f64 = 0.5;
    let sandbox = Sandbox::empty();
    let lines = |values: Vec<f64>| {
        values
            .iter()
            .fold("x\n".to_owned(), |text, x| format!("{text}{x}\n"))
    };
    sandbox.write(
        "x.csv",
        lines(
            (0..200)
                .map(|row| f64::from(row % 2 * 40 + row % 9))
                .collect(),
        ),
    );
    sandbox.write(
        "grid.csv",
        lines(
            (-400..500)
                .map(|point| f64::from(point) * SPACING)
                .collect(),
        ),
    );
    sandbox
        .rbm("train x.csv --hidden 3 --epochs 30 --out run")
        .succeeded();
    let log_z = number(
        &sandbox.rbm("evaluate run x.csv --likelihood --json").json(),
        "/log_z",
    );
    sandbox
        .rbm("score run grid.csv --out scores.npy")
        .succeeded();
    let densities = sandbox
        .values("scores.npy")
        .into_iter()
        .map(|score| (-f64::from(score) - log_z).exp());
    assert_close(&[(densities.sum::<f64>() * SPACING) as f32], &[1.0], 1e-4);
}

#[test]
fn exported_arrays_give_the_features_by_the_documented_formula() {
    let sandbox = Sandbox::empty();
    sandbox.write("x.csv", "a,b\n10,-3\n20,5\n35,-1.5\n");
    sandbox
        .rbm("train x.csv --hidden 1 --epochs 300 --learning-rate 0.1 --out run")
        .succeeded();
    sandbox
        .rbm("transform run x.csv --out features.npy")
        .succeeded();
    assert_eq!(gaussian_units(&sandbox, "run"), [1.0, 1.0]);
    let [weight, bias, logs, mean, deviation] =
        ["weight", "hidden_bias", "log_variance", "mean", "deviation"]
            .map(|name| sandbox.values(&format!("run.npz:{name}")));
    let feature = |row: &[f32]| {
        let input = |i: usize| (row[i] - mean[i]) / deviation[i] / logs[i].exp() * weight[i];
        1.0 / (1.0 + (-input(0) - input(1) - bias[0]).exp())
    };
    assert!(logs.iter().any(|log| log.abs() > 0.1));
    let expected = Vec::from_iter(sandbox.values("x.csv").chunks(2).map(feature));
    assert_close(&sandbox.values("features.npy"), &expected, 1e-5);
}

#[test]
fn a_classifier_takes_real_columns() {
    let sandbox = with_people();
    let train = format!(
        "train {PEOPLE} --classifier --hidden 4 --epochs 3 --holdout 0.25 --out run --json"
    );
    assert_eq!(
        number(&sandbox.rbm(&train).json(), "/classifier/validation_error"),
        0.0
    );
}

#[test]
fn slips_counts_and_measurements_are_told_apart_and_none_is_refused() {
    let sandbox = Sandbox::empty();
    type Cell = fn(usize, usize) -> f64;
    let bit: Cell = |row, column| f64::from((row + column) % 16 == 0);
    let cases: [(&str, Cell, &str); 5] = [
        (
            "codes",
            |row, column| {
                if column == 1 && row % 9 == 0 {
                    -999.0
                } else {
                    f64::NAN
                }
            },
            "such values (9 in all) are read as gaps",
        ),
        (
            "counts",
            |row, column| {
                if (row + column) % 20 == 0 {
                    (row % 7) as f64
                } else {
                    0.0
                }
            },
            "70 Gaussian;",
        ),
        (
            "stray",
            |row, column| match (row, column) {
                (_, 0) => row as f64,
                (5, 1) => 2.0,
                (_, 1) => (row % 2) as f64,
                _ => f64::NAN,
            },
            "2 Gaussian, 68 binary",
        ),
        (
            "dummies",
            |row, column| {
                if column == 0 {
                    (20 + row) as f64
                } else {
                    f64::NAN
                }
            },
            "1 Gaussian, 69 binary",
        ),
        ("above", |row, _| (row % 13) as f64 / 10.0, "70 Gaussian;"),
    ];
    for (name, cell, note) in cases {
        let value = |row, column| {
            Some(cell(row, column))
                .filter(|value| !value.is_nan())
                .unwrap_or(bit(row, column))
        };
        let line = |row| {
            Vec::from_iter((0..70).map(|column| value(row, column).to_string())).join(",") + "\n"
        };
        sandbox.write(
            &format!("{name}.csv"),
            (0..80).map(line).collect::<String>(),
        );
        let outcome = sandbox.rbm(&format!(
            "train {name}.csv --hidden 2 --epochs 1 --out {name}"
        ));
        let said = outcome.succeeded().stderr;
        assert!(said.contains(note), "{said}");
    }
}

#[test]
fn values_in_other_units_draw_a_warning_and_init_keeps_a_fixed_variance() {
    let sandbox = with_people();
    let flags = "--hidden 2 --epochs 1 --no-probe";
    sandbox
        .rbm(&format!(
            "train {PEOPLE} {flags} --variance fixed --out run"
        ))
        .succeeded();
    sandbox.write(
        "metres.csv",
        "height,city,smoker,site,share\n1.9,Lima,1,12,0.7\n",
    );
    let warning = sandbox
        .rbm("score run metres.csv --out scores.csv")
        .succeeded()
        .stderr;
    assert!(
        warning.contains("column \"height\" has the mean 1.9"),
        "{warning}"
    );
    sandbox
        .rbm(&format!("train {PEOPLE} {flags} --init run --out more"))
        .succeeded();
    assert!(
        sandbox
            .text("more/config.toml")
            .contains("\nvariance = \"fixed\"")
    );
}
