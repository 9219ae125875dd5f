//! Ordinal and count columns, and hidden units that are not binary.

use std::iter::zip;

use burn_rbm_tests::{Draws, Sandbox, table};

use crate::{assert_close, number};

const SHORT: &str = "--hidden 4 --epochs 3";
const FEW_DRAWS: &str = "--count 300 --gibbs-steps 10";

fn with_rows(rows: &[Vec<f64>]) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("train.csv", table(rows));
    sandbox
}

/// Two kinds of row. The first columns are stars from 1 to 5, the third has half stars, and the last is a count.
fn survey() -> Vec<Vec<f64>> {
    let mut draws = Draws::new(1);
    let row = |index: usize| {
        let share = [0.2, 0.8][index % 2];
        let mut successes = |trials| (0..trials).filter(|_| draws.chance(share)).count() as f64;
        let grades = [
            1.0 + successes(4),
            5.0 - successes(4),
            0.5 + successes(9) / 2.0,
        ];
        Vec::from_iter(grades.into_iter().chain([draws.count(20.0 * share)]))
    };
    (0..200).map(row).collect()
}

/// Five columns that one factor nearly determines, with heavy tails.
fn lines(count: usize) -> Vec<Vec<f64>> {
    let mut draws = Draws::new(2);
    let row = |_| {
        let factor = draws.normal().exp();
        Vec::from_iter(
            [1.0, -2.0, 30.0, 0.5, 4.0].map(|slope| slope * (factor + 0.2 * draws.normal())),
        )
    };
    (0..count).map(row).collect()
}

const SURVEY: &str = "train.csv --visible ordinal --count c3";

#[test]
fn grades_and_counts_come_back_on_their_own_scales() {
    let rows = survey();
    let sandbox = with_rows(&rows);
    let run = sandbox
        .rbm(&format!("train {SURVEY} --hidden 8 --epochs 150 --out run"))
        .succeeded();
    assert!(
        run.stderr
            .contains(r#"3 ordinal ("c0", "c1", "c2"), on several scales, 1 count ("c3")"#),
        "{run:#?}"
    );
    let figures = sandbox
        .rbm("evaluate run train.csv --likelihood --json")
        .json();
    assert_eq!(figures["method"], "exact");
    let gain = number(&figures, "/log_likelihood") - number(&figures, "/baseline_log_likelihood");
    assert!(gain > 2.0, "{gain}");

    sandbox
        .rbm(&format!("sample run {FEW_DRAWS} --out new.csv"))
        .succeeded();
    sandbox
        .rbm("reconstruct run train.csv --out again.csv")
        .succeeded();
    let drawn = sandbox.values("new.csv");
    let again = sandbox.values("again.csv");
    for (column, lowest, highest, step) in
        [(0, 1.0, 5.0, 1.0), (2, 0.5, 5.0, 0.5), (3, 0.0, 60.0, 1.0)]
    {
        let mut own = drawn.iter().skip(column).step_by(4);
        assert!(own.all(|value| (lowest..=highest).contains(value) && value % step == 0.0));
        let mean = rows.iter().map(|row| row[column] as f32).sum::<f32>() / 200.0;
        let found = again.iter().skip(column).step_by(4).sum::<f32>() / 200.0;
        assert_close(&[found / mean], &[1.0], 0.05);
    }

    sandbox
        .rbm(&format!(
            "sample run {FEW_DRAWS} --fix c2=4.5 --fix c3=17 --out held.csv"
        ))
        .succeeded();
    let held = sandbox.values("held.csv");
    assert!(held.chunks(4).all(|row| row[2..] == [4.5, 17.0]));
    assert!(held.iter().step_by(4).sum::<f32>() / 300.0 > 3.7);
    sandbox
        .rbm("sample run --fix c0=2.5 --out bad.csv")
        .failed(2, &["from 1 to 5"]);
    sandbox
        .rbm("sample run --fix c3=-1 --out bad.csv")
        .failed(2, &["whole number"]);

    sandbox.write("gaps.csv", "c0,c1,c2,c3\n,1,,18\n");
    sandbox
        .rbm("impute run gaps.csv --out filled.csv")
        .succeeded();
    let filled = sandbox.values("filled.csv");
    assert!(
        filled[0] == 4.0 && [4.0, 4.5].contains(&filled[2]),
        "{filled:?}"
    );
    sandbox
        .rbm("impute run gaps.csv --mean --out means.csv")
        .succeeded();
    assert_close(&sandbox.values("means.csv"), &[4.2, 1.0, 4.1, 18.0], 0.3);
}

#[test]
fn a_new_grade_off_the_scale_is_its_end_or_a_gap() {
    let sandbox = with_rows(&survey());
    sandbox
        .rbm(&format!("train {SURVEY} {SHORT} --out run"))
        .succeeded();
    let features = |rows: &str| {
        sandbox.write("new.csv", format!("c0,c1,c2,c3\n{rows}\n"));
        sandbox
            .rbm("transform run new.csv --out features.csv")
            .succeeded();
        sandbox.values("features.csv")
    };
    assert_eq!(features("6,0,3,9"), features("5,1,3,9"));
    assert_eq!(features("-999,2,3,9"), features(",2,3,9"));
}

#[test]
fn a_column_shares_only_a_scale_that_it_nearly_spans() {
    let row = |index: usize| {
        vec![
            index % 11,
            index * 3 % 11,
            index * 5 % 11,
            1 + index % 10,
            1 + index % 5,
            index % 2,
        ]
    };
    let sandbox = Sandbox::empty();
    sandbox.write("train.csv", table(&Vec::from_iter((0..110).map(row))));
    sandbox
        .rbm(&format!(
            "train train.csv --visible ordinal {SHORT} --out run"
        ))
        .succeeded();
    sandbox.rbm("export run --out arrays.npz").succeeded();
    assert_eq!(
        sandbox.values("arrays.npz:ordinal"),
        [10.0, 10.0, 10.0, 10.0, 4.0, 1.0]
    );

    let arrays = "--weight arrays.npz:weight --visible-bias arrays.npz:visible_bias --hidden-bias arrays.npz:hidden_bias";
    sandbox
        .rbm(&format!("import {arrays} --out binary.safetensors"))
        .failed(1, &["other units than binary"]);
    sandbox.write("new.csv", table(&[vec![1.0, 1.0, 1.0, 1.0, 2.5, 1.0]]));
    sandbox
        .rbm("evaluate run new.csv --likelihood")
        .failed(1, &[r#"("c4") is 2.5"#, "between the grades"]);
}

#[test]
fn scores_that_vary_far_more_than_their_units_noise_get_a_warning() {
    let scores = Vec::from_iter((0..=200).map(|score| vec![f64::from(score); 2]));
    for (rows, is_wide) in [(&scores[..], true), (&scores[..11], false)] {
        let run = with_rows(rows).rbm(&format!(
            "train train.csv --visible ordinal {SHORT} --out run"
        ));
        assert_eq!(run.succeeded().stderr.contains("hardly mix"), is_wide);
    }
}

#[test]
fn a_negative_value_among_inferred_counts_is_a_gap() {
    let mut draws = Draws::new(3);
    let row = |_| Vec::from_iter((1..=8).map(|column| draws.count(f64::from(column))));
    let sandbox = with_rows(&Vec::from_iter((0..100).map(row)));
    let run = sandbox
        .rbm(&format!("train train.csv {SHORT} --out run"))
        .succeeded();
    assert!(run.stderr.contains("8 count"), "{run:#?}");
    let features = |first: f64| {
        sandbox.write(
            "new.csv",
            table(&[vec![first, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]]),
        );
        sandbox
            .rbm("transform run new.csv --out features.csv")
            .succeeded();
        sandbox.values("features.csv")
    };
    assert_eq!(features(-1.0), features(f64::NAN));
    let run = sandbox
        .rbm(&format!(
            "train train.csv {SHORT} --hidden-units relu --out real"
        ))
        .succeeded();
    assert!(run.stderr.contains("8 Gaussian"), "{run:#?}");
}

#[test]
fn what_makes_no_sense_is_refused_by_name() {
    let sandbox = with_rows(&survey());
    sandbox.write("lines.csv", table(&lines(20)));
    for (call, phrase) in [
        (
            "train lines.csv --visible ordinal",
            r#"column "c0" cannot be ordinal"#,
        ),
        (
            "train train.csv --visible count",
            r#"column "c2" has a fraction"#,
        ),
        (
            "train train.csv --count c3 --hidden-units drelu",
            "count visible units cannot be paired with drelu",
        ),
        (
            "train lines.csv --hidden-units relu --regularizer sparsity=1",
            "sparsity is for binary hidden units",
        ),
        (
            "train lines.csv --hidden-units gaussian --dropout 0.5",
            "dropout cannot take Gaussian hidden units",
        ),
        (
            "train train.csv --label-column c0 --classifier --hidden-units relu",
            "classifier cannot take relu",
        ),
        (
            "pretrain lines.csv --hidden 3,2 --hidden-units relu --layer 2:visible=bernoulli",
            "make them Gaussian",
        ),
    ] {
        let outcome = sandbox.rbm(&format!("{call} --out refused"));
        assert!(outcome.stderr.contains(phrase), "{outcome:#?}");
        assert!(!sandbox.path("refused/model.safetensors").exists());
    }
}

#[test]
fn real_hidden_units_resume_and_keep_their_type() {
    let sandbox = with_rows(&lines(60));
    for units in ["gaussian", "relu", "drelu"] {
        let call = format!("train train.csv --hidden-units {units} --schedule constant");
        sandbox
            .rbm(&format!("{call} --epochs 6 --out whole-{units}"))
            .succeeded();
        sandbox
            .rbm(&format!("{call} --epochs 3 --out {units}"))
            .succeeded();
        sandbox
            .rbm(&format!("train --resume --epochs 6 --out {units}"))
            .succeeded();
        let model = |run: &str| sandbox.bytes(&format!("{run}/model.safetensors"));
        assert!(model(units) == model(&format!("whole-{units}")), "{units}");

        sandbox
            .rbm(&format!(
                "train train.csv --init {units} --epochs 1 --out on-{units}"
            ))
            .succeeded();
        let config = sandbox.text(&format!("on-{units}/config.toml"));
        assert!(
            config.contains(&format!("hidden-units = \"{units}\"")),
            "{config}"
        );
    }
    let other = sandbox.rbm("train train.csv --init relu --hidden-units drelu --out other");
    other.failed(2, &["has relu hidden units"]);
}

#[test]
fn a_stack_of_real_hidden_units_samples_and_is_fine_tuned() {
    let mut rows = lines(120);
    for row in &mut rows {
        row.push(f64::from(row[0] > 1.0));
    }
    let sandbox = with_rows(&rows);
    let data = "train.csv --label-column last";
    for units in ["gaussian", "relu", "drelu"] {
        let stack = format!("--hidden 6,4 --hidden-units {units} --epochs 60");
        sandbox
            .rbm(&format!("pretrain {data} {stack} --out {units}"))
            .succeeded();
        sandbox
            .rbm(&format!(
                "sample {units} --count 5 --gibbs-steps 5 --out new.csv"
            ))
            .succeeded();
        assert_eq!(sandbox.values("new.csv").len(), 5 * 5);
        sandbox
            .rbm(&format!(
                "finetune {units} {data} --epochs 60 --out net-{units}"
            ))
            .succeeded();
        let figures = sandbox
            .rbm(&format!("evaluate net-{units} train.csv --json"))
            .json();
        assert!(
            number(&figures, "/class_error") < 0.15,
            "{units}: {figures:#}"
        );
        let unrolled =
            format!("finetune {units} {data} --autoencoder --epochs 2 --out coder-{units}");
        sandbox.rbm(&unrolled).succeeded();
    }
    sandbox
        .rbm("export relu --out relu.npz")
        .failed(1, &["relu hidden units", "finetune"]);
}

#[test]
fn a_standardized_flag_among_measurements_gets_its_mean() {
    let mut rows = lines(60);
    for (index, row) in rows.iter_mut().enumerate() {
        row[3] = [-0.8, -0.8, 1.25][index % 3];
        row[4] = [2.5, 2.5, 7.5][index % 3];
    }
    let sandbox = with_rows(&rows);
    sandbox
        .rbm(&format!("train train.csv {SHORT} --out run"))
        .succeeded();
    sandbox.write(
        "gaps.csv",
        table(&[vec![1.0, -2.0, 30.0, f64::NAN, f64::NAN]]),
    );
    sandbox
        .rbm("impute run gaps.csv --out filled.csv")
        .succeeded();
    let filled = sandbox.values("filled.csv");
    assert_close(&filled[3..4], &[-0.12], 0.3);
    assert_eq!(filled[4], 2.5);
}

/// The error of the gaps' fills over the columns' deviations, and the run's config.
fn imputed(rows: &[Vec<f64>]) -> (f64, String) {
    let mut draws = Draws::new(4);
    let hide = |row: &Vec<f64>| {
        Vec::from_iter(
            row.iter()
                .map(|&value| if draws.chance(0.15) { f64::NAN } else { value }),
        )
    };
    let given = Vec::from_iter(rows.iter().map(hide));
    let sandbox = with_rows(&given);
    sandbox
        .rbm("train train.csv --preset generative --out run")
        .succeeded();
    let model = sandbox.bytes("run/model.safetensors");
    sandbox
        .rbm("train --config run/config.toml --out again")
        .succeeded();
    assert!(model == sandbox.bytes("again/model.safetensors"));
    sandbox
        .rbm("train train.csv --preset generative --resume --out run")
        .succeeded();
    assert!(model == sandbox.bytes("run/model.safetensors"));

    sandbox
        .rbm("impute run train.csv --out filled.csv")
        .succeeded();
    let variances = Vec::from_iter((0..rows[0].len()).map(|column| {
        let mean =
            |power| rows.iter().map(|row| row[column].powi(power)).sum::<f64>() / rows.len() as f64;
        mean(2) - mean(1).powi(2)
    }));
    let cells = zip(
        zip(sandbox.values("filled.csv"), rows.concat()),
        variances.iter().cycle(),
    );
    let squares =
        cells.map(|((found, value), variance)| (f64::from(found) - value).powi(2) / variance);
    let gaps = given
        .concat()
        .into_iter()
        .filter(|value| value.is_nan())
        .count();
    (
        (squares.sum::<f64>() / gaps as f64).sqrt(),
        sandbox.text("run/config.toml"),
    )
}

#[test]
#[ignore = "trains full-sized models"]
fn a_trial_gives_lines_gaussian_hidden_units_and_clusters_binary_ones() {
    let (error, config) = imputed(&lines(400));
    assert!(config.contains(r#"hidden-units = "gaussian""#), "{config}");
    // The noise alone gives about 0.1.
    assert!(error < 0.15, "{error}");

    let mut draws = Draws::new(5);
    let centres = Vec::from_iter((0..12).map(|_| draws.normals(8, 1.0)));
    let row = |index: usize| {
        Vec::from_iter(
            centres[index % 12]
                .iter()
                .map(|centre| centre + 0.2 * draws.normal()),
        )
    };
    let (error, config) = imputed(&Vec::from_iter((0..400).map(row)));
    assert!(config.contains(r#"hidden-units = "bernoulli""#), "{config}");
    assert!(error < 0.5, "{error}");
}
