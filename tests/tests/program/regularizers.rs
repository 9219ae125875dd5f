//! Penalties, their warm-up, and the max-norm.

use burn_rbm_tests::Sandbox;

use crate::assert_close;

fn weights(sandbox: &Sandbox, run: &str) -> Vec<f32> {
    sandbox
        .rbm(&format!("export {run} --out {run}.npz"))
        .succeeded();
    sandbox.values(&format!("{run}.npz:weight"))
}

#[test]
fn a_step_with_a_penalty_differs_by_the_rate_times_its_gradient() {
    let sandbox = Sandbox::with_bars();
    sandbox
        .rbm("train bars.csv --hidden 3 --epochs 10 --out start")
        .succeeded();
    let step = |name: &str, rest: &str| {
        let run = format!(
            "train bars.csv --init start --preset plain --epochs 1 --batch-size 96 {rest} --out {name}"
        );
        sandbox.rbm(&run).succeeded();
        weights(&sandbox, name)
    };
    let (w, without) = (weights(&sandbox, "start"), step("without", ""));
    let excess = |j: usize, k: usize| {
        w.chunks(3).map(|row| row[j] * row[k]).sum::<f32>() - f32::from(j == k)
    };
    // ∇Ω = 2W(WᵀW − I).
    let gradient = |index: usize| {
        (0..3)
            .map(|k| 2.0 * w[index / 3 * 3 + k] * excess(k, index % 3))
            .sum::<f32>()
    };
    let expected: Vec<f32> = (0..48)
        .map(|index| without[index] - 0.1 * (0.05 * gradient(index) + 0.5 * w[index]))
        .collect();
    let both = "--regularizer orthonormal=0.05 --regularizer weight-decay=0.5";
    assert_close(&step("with", both), &expected, 1e-5);
    let ramps = format!("{both} --warm-up orthonormal=2 --warm-up weight-decay=1..1");
    assert_close(&step("cold", &ramps), &without, 1e-7);
    let rare = format!("{both} --every orthonormal=2 --every weight-decay=3");
    assert_close(&step("rare", &rare), &without, 1e-7);
}

#[test]
fn a_penalty_in_every_second_step_counts_twice_there_and_the_config_repeats_it() {
    let sandbox = Sandbox::with_bars();
    let run = "train bars.csv --preset plain --hidden 3 --batch-size 96";
    let rare = "--regularizer weight-decay=0.5 --every weight-decay=2";
    for rest in [
        "--epochs 1 --out one".to_owned(),
        "--epochs 2 --out two".to_owned(),
        format!("--epochs 2 {rare} --out rare"),
        format!("--epochs 2 {rare} --centered --out centered"),
    ] {
        sandbox.rbm(&format!("{run} {rest}")).succeeded();
    }
    let pairs = weights(&sandbox, "two")
        .into_iter()
        .zip(weights(&sandbox, "one"));
    let expected: Vec<f32> = pairs
        .map(|(two, one)| two - 0.1 * 2.0 * 0.5 * one)
        .collect();
    assert_close(&weights(&sandbox, "rare"), &expected, 1e-7);

    for (flag, like) in [("", "centered"), ("--centered=false", "rare")] {
        let again = format!("train --config centered/config.toml {flag} --out like-{like}");
        sandbox.rbm(&again).succeeded();
        assert_eq!(
            weights(&sandbox, &format!("like-{like}")),
            weights(&sandbox, like)
        );
    }
    assert_ne!(weights(&sandbox, "centered"), weights(&sandbox, "rare"));
}

#[test]
fn the_history_has_each_term_apart() {
    let sandbox = Sandbox::with_bars();
    let names = [
        "entropy",
        "variance",
        "orthonormal",
        "reconstruction",
        "sparsity",
        "weight-decay",
    ];
    let flags = names
        .map(|name| format!("--regularizer {name}=1e-3"))
        .join(" ");
    let run = format!(
        "train bars.csv --hidden 4 --epochs 2 {flags} --warm-up weight-decay=1..5 --out run"
    );
    sandbox.rbm(&run).succeeded();
    let history = sandbox.dataset("run/history.csv");
    assert_eq!(history.column_names().unwrap()[5..], names);
    // The ramp has not begun after one epoch, and is a quarter of the way after two.
    let decay = 0.25
        * 1e-3
        * weights(&sandbox, "run")
            .iter()
            .map(|w| w * w / 2.0)
            .sum::<f32>();
    let history = history.matrix().to_vec();
    assert_close(&[history[10], history[21] / decay], &[0.0, 1.0], 1e-4);
}

#[test]
fn sparsity_reaches_its_target_and_the_max_norm_holds() {
    let sandbox = Sandbox::with_bars();
    let run = "train bars.csv --hidden 6 --epochs 30 --regularizer sparsity=10 --sparsity-target 0.2 --max-norm 0.5 --out run --json";
    let activation = crate::number(&sandbox.rbm(run).json(), "/train/mean_activation");
    assert_close(&[activation as f32], &[0.2], 0.02);
    let weights = weights(&sandbox, "run");
    let norm = |unit: usize| {
        weights[unit..]
            .iter()
            .step_by(6)
            .map(|w| w * w)
            .sum::<f32>()
            .sqrt()
    };
    assert!((0..6).all(|unit| norm(unit) < 0.50001));
}
