//! Tables unlike MNIST get their right results from the defaults.
//!
//! The tests that give no flag at all train full-sized models, and so need a release build.

use burn_rbm_tests::{Draws, Sandbox, table};

use crate::number;

/// `train.csv` with two thirds of the rows, and `test.csv` with the rest.
fn with_split(rows: &[Vec<f64>]) -> Sandbox {
    let (train, test) = rows.split_at(rows.len() * 2 / 3);
    let sandbox = Sandbox::empty();
    sandbox.write("train.csv", table(train));
    sandbox.write("test.csv", table(test));
    sandbox
}

/// Four inputs, and a last column that is linear in two of them, with noise of 0.5.
fn with_quantity() -> Sandbox {
    let mut draws = Draws::new(3);
    let row = |_| {
        let mut row = draws.normals(4, 1.0);
        row.push(30.0 + 4.0 * row[0] - 3.0 * row[1] + 0.5 * draws.normal());
        row
    };
    with_split(&Vec::from_iter((0..300).map(row)))
}

/// Rows around the `centres` in turn, each followed by the index of its own.
fn clusters(centres: &[Vec<f64>], count: usize, draws: &mut Draws) -> Vec<Vec<f64>> {
    let row = |index: usize| {
        let class = index % centres.len();
        let values = centres[class].iter().map(|centre| centre + draws.normal());
        Vec::from_iter(values.chain([class as f64]))
    };
    (0..count).map(row).collect()
}

fn rmse(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let squares = Vec::from_iter(pairs.map(|(found, wanted)| (found - wanted).powi(2)));
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}

const LABELLED: &str = "train.csv --label-column last --test test.csv";

#[test]
fn a_quantity_gets_a_ridge_probe_and_is_never_made_into_classes() {
    let sandbox = with_quantity();
    let small = "--hidden 8 --epochs 2";
    let run = sandbox.rbm(&format!("train {LABELLED} {small} --json --out run"));
    assert!(run.stderr.contains("are a quantity"), "{run:#?}");
    let rmse = number(&run.json(), "/probe/raw/test_rmse");
    assert!((0.4..0.6).contains(&rmse), "{rmse}");
    let probe = sandbox.rbm("probe run train.csv test.csv --json").json();
    assert_eq!(number(&probe, "/raw/test_rmse"), rmse);

    let refusal = sandbox.rbm(&format!(
        "train --classifier=hybrid {LABELLED} --out refused"
    ));
    refusal.failed(1, &["a quantity", "regression", "--task classify"]);
    let forced = format!("finetune run {LABELLED} --task classify --epochs 1 --json --out forced");
    assert_eq!(
        number(&sandbox.rbm(&forced).json(), "/classifier/test_error"),
        1.0
    );
}

#[test]
fn a_run_that_diverges_at_a_rate_of_its_own_choice_ends_as_one_at_a_lower_rate_does() {
    let mut draws = Draws::new(4);
    let centres = [3.0, 3.0, 3.0].map(|deviation| draws.normals(40, deviation));
    let sandbox = with_split(&clusters(&centres, 150, &mut draws));
    let call = "train train.csv --preset plain --hidden 300 --epochs 10";
    let given = sandbox.rbm(&format!("{call} --learning-rate 0.1 --out given"));
    given.failed(1, &["diverged"]);

    let open = sandbox.rbm(&format!("{call} --out open")).succeeded();
    assert!(open.stderr.contains("starts again"), "{open:#?}");
    sandbox
        .rbm("train --config open/config.toml --out again")
        .succeeded();
    let [open, again] =
        ["open", "again"].map(|run| sandbox.bytes(&format!("{run}/model.safetensors")));
    assert!(open == again);
    let figures = sandbox.rbm("evaluate open test.csv --json").json();
    // The columns' means leave about 280.
    assert!(number(&figures, "/squared_error") < 200.0, "{figures}");
}

/// Two classes that overlap, so that a network can only learn its training rows by heart.
fn with_overlap() -> Sandbox {
    let centres = [vec![0.0; 60], vec![0.2; 60]];
    let sandbox = with_split(&clusters(&centres, 450, &mut Draws::new(11)));
    let pretrain = "pretrain train.csv --label-column last --hidden 24 --epochs 20 --out stack";
    sandbox.rbm(pretrain).succeeded();
    sandbox
}

#[test]
fn fine_tuning_keeps_the_network_from_before_it_began_to_overfit() {
    let sandbox = with_overlap();
    let run = |flags: &str, out: &str| {
        let call = format!("finetune stack {LABELLED} --batch-size 6 {flags}");
        let summary = sandbox.rbm(&format!("{call} --json --out {out}")).json();
        let epochs = ["/epochs", "/model_epoch"].map(|key| number(&summary, key));
        (epochs, sandbox.bytes(&format!("{out}/model.safetensors")))
    };
    let (_, first) = run("--epochs 30", "first");
    assert!(run("", "tried") == ([30.0, 30.0], first.clone()));
    let ([epochs, kept], watched) = run("--valid test.csv", "watched");
    assert!(epochs > 30.0 && kept == 30.0 && watched == first);
    assert!(run("--valid test.csv --resume", "watched") == ([epochs, kept], first));
}

#[test]
fn a_run_says_when_its_model_has_learned_nothing() {
    let sandbox = Sandbox::with_bars();
    let flaw = |flags: &str, out: &str| {
        let run = sandbox.rbm(&format!("train {flags} --hidden 16 --json --out {out}"));
        let said = run.stderr.clone();
        (run.json()["flaw"].as_str().map(str::to_owned), said)
    };
    assert_eq!(flaw("bars.csv --epochs 150", "bars").0, None);
    let (found, said) = flaw("bars.csv --epochs 1 --learning-rate 1e-9", "idle");
    assert_eq!(found.as_deref(), Some("constant-features"));
    assert!(
        said.contains("warning: the features are constant"),
        "{said}"
    );

    let mut draws = Draws::new(5);
    sandbox.write(
        "noise.csv",
        table(&Vec::from_iter((0..600).map(|_| draws.normals(3, 1.0)))),
    );
    let (found, said) = flaw("noise.csv --epochs 5", "noise");
    assert!(found.is_some() && said.contains("warning: the"), "{said}");
}

#[test]
fn a_step_that_no_machine_could_hold_is_refused_with_its_size() {
    let call = "train bars.csv --sampler pcd --chains 1000000 --hidden 1000000 --out run";
    Sandbox::with_bars()
        .rbm(call)
        .failed(2, &["1000000 rows", "GB of memory", "--batch-size"]);
}

#[test]
#[ignore = "needs a release build"]
fn measurements_scaled_to_the_unit_range_give_good_features() {
    let mut draws = Draws::new(6);
    let centres = [2.0; 3].map(|deviation| draws.normals(8, deviation));
    let mut rows = clusters(&centres, 450, &mut draws);
    for column in 0..8 {
        let seen = || rows[..300].iter().map(|row| row[column]);
        let low = seen().fold(f64::INFINITY, f64::min);
        let high = seen().fold(f64::NEG_INFINITY, f64::max);
        rows.iter_mut()
            .for_each(|row| row[column] = (row[column] - low) / (high - low));
    }
    let run = with_split(&rows)
        .rbm(&format!("train {LABELLED} --json --out run"))
        .json();
    assert!(number(&run, "/probe/features/test_error") < 0.015, "{run}");
    assert!(run["flaw"].is_null(), "{run}");
}

#[test]
#[ignore = "needs a release build"]
fn counts_give_good_features() {
    let mut draws = Draws::new(7);
    let means = [0.7; 3].map(|deviation| draws.normals(80, deviation));
    let row = |index: usize| {
        let counts = means[index % 3]
            .iter()
            .map(|log| draws.count((1.0 + log).exp()));
        Vec::from_iter(counts.chain([(index % 3) as f64]))
    };
    let mut rows = Vec::from_iter((0..300).map(row));
    rows[0][0] = 140.0;
    let run = with_split(&rows)
        .rbm(&format!("train {LABELLED} --json --out run"))
        .json();
    assert_eq!(number(&run, "/probe/features/test_error"), 0.0);
}

#[test]
#[ignore = "needs a release build"]
fn ratings_with_four_fifths_missing_are_filled_better_than_by_their_means() {
    let mut draws = Draws::new(8);
    let films = Vec::from_iter((0..40).map(|_| draws.normals(3, 0.6)));
    let user = |_| {
        let taste = draws.normals(3, 0.6);
        let stars =
            |film: &Vec<f64>| 3.5 + film[0] + taste[0] + film[1] * taste[1] + film[2] * taste[2];
        Vec::from_iter(films.iter().map(|film| stars(film).round().clamp(1.0, 5.0)))
    };
    let truth = Vec::from_iter((0..300).map(user));
    let mut given = truth.clone();
    for stars in given.iter_mut().flatten().filter(|_| draws.chance(0.8)) {
        *stars = f64::NAN;
    }
    let sandbox = Sandbox::empty();
    sandbox.write("given.csv", table(&given));
    sandbox.rbm("train given.csv --out run").succeeded();
    sandbox
        .rbm("impute run given.csv --out filled.csv")
        .succeeded();

    let filled = sandbox.values("filled.csv");
    let gaps = || (0..300 * 40).filter(|at| given[at / 40][at % 40].is_nan());
    let mean = |film: usize| truth.iter().map(|row| row[film]).sum::<f64>() / 300.0;
    let of_model = rmse(gaps().map(|at| (filled[at].into(), truth[at / 40][at % 40])));
    let of_means = rmse(gaps().map(|at| (mean(at % 40), truth[at / 40][at % 40])));
    assert!(of_model < 0.8 * of_means, "{of_model} and {of_means}");
}

#[test]
#[ignore = "needs a release build"]
fn heavy_tails_do_not_blow_a_model_up() {
    let mut draws = Draws::new(9);
    let row = |index: usize| {
        let size = 2.0 * draws.normal();
        let shift = |column: usize| 3.0 * f64::from(column % 2 == index % 2);
        let amounts = (0..20).map(|column| (size + shift(column) + draws.normal()).exp());
        Vec::from_iter(amounts)
    };
    let rows = Vec::from_iter((0..900).map(row));
    let sandbox = with_split(&rows);
    sandbox.rbm("train train.csv --out run").succeeded();
    sandbox
        .rbm("reconstruct run train.csv --out back.csv")
        .succeeded();
    let values = Vec::from_iter(rows[..600].iter().flatten().copied());
    let back = sandbox.values("back.csv").into_iter().map(f64::from);
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    assert!(rmse(back.zip(values.clone())) < rmse(values.iter().map(|&value| (mean, value))));
}

#[test]
#[ignore = "needs a release build"]
fn fine_tuning_goes_on_until_it_has_found_a_faint_class() {
    let mut draws = Draws::new(10);
    let mut centres = Vec::from_iter((0..6).map(|_| draws.normals(50, 8.0)));
    centres[..2].fill(vec![0.0; 50]);
    centres[1][0] = 7.0;
    centres[2][0] = 150.0;
    let sandbox = with_split(&clusters(&centres, 4500, &mut draws));
    sandbox
        .rbm("pretrain train.csv --label-column last --hidden 64,64 --out stack")
        .succeeded();
    let error = |flags: &str| {
        let run = sandbox.rbm(&format!("finetune stack {LABELLED} --json {flags}"));
        number(&run.json(), "/classifier/test_error")
    };
    assert!(error("--epochs 50 --out short") > 0.05);
    assert!(error("--out converged") < 0.005);
}
