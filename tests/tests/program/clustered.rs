//! Data with clusters that no chain crosses between. The oracle is the mixture that made it.

use burn_rbm_tests::{Draws, Sandbox, table};

use crate::{assert_close, number};

const WIDTH: usize = 36;
const SHARES: [f32; 3] = [0.7, 0.25, 0.05];
const NOTE: &str = "has clusters that chains cannot cross between";

/// Each cluster has a third of the columns on, and its share of every 20 rows.
fn mixture(seed: u64) -> String {
    let mut draws = Draws::new(seed);
    let mut row = |index: usize| {
        let cluster = usize::from(index % 20 >= 14) + usize::from(index % 20 == 19);
        Vec::from_iter(
            (0..WIDTH).map(|column| u8::from((column % 3 == cluster) != draws.chance(0.02))),
        )
    };
    table(&Vec::from_iter((0..400).map(&mut row)))
}

fn shares(rows: &[f32]) -> [f32; 3] {
    let mut shares = [0.0; 3];
    for row in rows.chunks(WIDTH) {
        let ones = |cluster: usize| row[cluster..].iter().step_by(3).sum::<f32>() as usize;
        shares[(0..3).max_by_key(|&cluster| ones(cluster)).unwrap()] +=
            WIDTH as f32 / rows.len() as f32;
    }
    shares
}

#[test]
fn generative_keeps_the_shares_of_binary_clusters() {
    let sandbox = Sandbox::empty();
    sandbox.write("train.csv", mixture(0));
    sandbox.write("test.csv", mixture(1));
    let train =
        "train train.csv --valid test.csv --preset generative --hidden 12 --epochs 60 --out run";
    assert!(sandbox.rbm(train).succeeded().stderr.contains(NOTE));
    assert!(sandbox.text("run/samples.svg").contains("samples (400)"));

    sandbox
        .rbm("sample run --count 2000 --gibbs-steps 200 --out samples.csv")
        .succeeded();
    assert_close(&shares(&sandbox.values("samples.csv")), &SHARES, 0.03);

    let evaluate = |flags| {
        sandbox
            .rbm(&format!("evaluate run test.csv --json {flags}"))
            .json()
    };
    let exact = evaluate("--likelihood");
    let annealed = evaluate("--likelihood --method ais --temperatures 600");
    let history = sandbox.text("run/history.csv");
    let [header, .., last] = Vec::from_iter(history.lines())[..] else {
        panic!("{history}");
    };
    let mut cells = header.split(',').zip(last.split(','));
    let (_, tracked) = cells.find(|(name, _)| name.starts_with("valid")).unwrap();
    let found = [
        tracked.parse().unwrap(),
        number(&annealed, "/log_likelihood") as f32,
    ];
    assert_close(&found, &[number(&exact, "/log_likelihood") as f32; 2], 0.1);

    let fidelity = evaluate("--samples samples.csv --out match.svg");
    assert_close(
        &[number(&fidelity, "/samples/adversarial_accuracy") as f32],
        &[0.5],
        0.06,
    );
    assert!(number(&fidelity, "/samples/covariances/correlation") > 0.99);
    assert!(sandbox.text("match.svg").contains("principal component"));

    // The config file names the sampler, and that is enough to find the clusters again.
    sandbox
        .rbm("train --config run/config.toml --out again")
        .succeeded();
    assert!(sandbox.bytes("again/model.safetensors") == sandbox.bytes("run/model.safetensors"));
}

#[test]
fn two_clouds_are_not_one_blob_whatever_the_preset() {
    let sandbox = Sandbox::empty();
    let mut draws = Draws::new(0);
    let mut row = |index| {
        vec![
            27.5 + 45.0 * f64::from(index % 2) + 3.0 * draws.normal(),
            3.0 * draws.normal(),
        ]
    };
    sandbox.write("clouds.csv", table(&Vec::from_iter((0..400).map(&mut row))));
    let entropy = 2f64.ln() + (std::f64::consts::TAU * std::f64::consts::E * 9.0).ln();
    for (run, flags) in [("plain", ""), ("generative", "--preset generative")] {
        sandbox
            .rbm(&format!(
                "train clouds.csv --hidden 8 --epochs 20 {flags} --out {run}"
            ))
            .succeeded();
        let figures = sandbox
            .rbm(&format!("evaluate {run} clouds.csv --likelihood --json"))
            .json();
        assert_close(
            &[number(&figures, "/log_likelihood") as f32],
            &[-entropy as f32],
            0.15,
        );
        sandbox
            .rbm(&format!(
                "sample {run} --count 500 --gibbs-steps 100 --out new.npy"
            ))
            .succeeded();
        let is_between = |row: &&[f32]| (40.0..60.0).contains(&row[0]);
        assert!(
            sandbox
                .values("new.npy")
                .chunks(2)
                .filter(is_between)
                .count()
                < 5
        );
    }
}

#[test]
fn a_sampler_that_is_given_stays_and_a_doubtful_likelihood_is_an_interval() {
    let sandbox = Sandbox::empty();
    sandbox.write("train.csv", mixture(0));
    let train = "train train.csv --preset generative --sampler pcd --hidden 12 --epochs 60 \
        --regularizer lasso=0 --out run";
    assert!(!sandbox.rbm(train).succeeded().stderr.contains(NOTE));
    let outcome = sandbox.rbm("sample run --sampler trajectory --out new.csv");
    outcome.failed(2, &["needs a model that was trained with it"]);

    let evaluate = "evaluate run train.csv --likelihood --method ais --temperatures 2";
    let outcome = sandbox.rbm(evaluate).succeeded();
    assert!(
        outcome.stdout.contains("log-likelihood, from")
            && outcome.stderr.contains("known only to lie")
    );
    let interval = sandbox.rbm(&format!("{evaluate} --json")).json();
    let [lowest, highest] =
        [0, 1].map(|end| number(&interval, &format!("/log_likelihood_interval/{end}")));
    let exact = sandbox
        .rbm("evaluate run train.csv --likelihood --json")
        .json();
    assert!((lowest..highest).contains(&number(&exact, "/log_likelihood")));
}

#[test]
fn samples_of_a_thresholded_model_are_compared_as_they_were_written() {
    let sandbox = Sandbox::with_bars();
    sandbox.write("bright.csv", sandbox.text("bars.csv").replace('1', "200"));
    sandbox
        .rbm("train bright.csv --threshold 100 --hidden 4 --epochs 1 --out run")
        .succeeded();
    let figures = sandbox
        .rbm("evaluate run bright.csv --samples bars.csv --json")
        .json();
    assert_eq!(number(&figures, "/samples/means/rmse"), 0.0);
    let outcome = sandbox.rbm("evaluate run bright.csv --samples bars.csv --out match.png");
    outcome.failed(2, &["must end in .svg"]);
}
