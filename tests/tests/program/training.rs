//! What `rbm train` does and leaves behind.

use std::io::Cursor;

use burn_rbm_tests::Sandbox;
use safetensors::{Dtype, SafeTensors};

use crate::number;

#[test]
fn features_separate_what_raw_pixels_cannot() {
    let sandbox = Sandbox::with_bars();
    let table = "--label-column kind --id-column id --json";
    let run = sandbox.rbm(&format!(
        "train labelled.csv --valid labelled.csv --test labelled.csv --hidden 24 --epochs 100 \
         --learning-rate 0.5 --out run {table}"
    ));
    let run = run.json();
    assert_eq!(number(&run, "/probe/features/test_error"), 0.0);
    assert!(number(&run, "/probe/raw/test_error") > 0.1);

    let probe = format!("probe run labelled.csv labelled.csv --valid labelled.csv {table}");
    assert_eq!(sandbox.rbm(&probe).json(), run["probe"]);
}

#[test]
fn a_run_holds_the_model_its_history_and_pictures() {
    let sandbox = Sandbox::with_bars();
    let run = "train bars.csv --hidden 9 --epochs 3 --regularizer weight-decay=0.01 --out run";
    let outcome = sandbox.rbm(run).succeeded();
    assert!(outcome.stdout.starts_with("trained a 16 × 9 RBM"));
    assert!(outcome.stderr.contains("epoch 3/3"));

    let bytes = sandbox.bytes("run/model.safetensors");
    let model = SafeTensors::deserialize(&bytes).unwrap();
    for (name, shape) in [
        ("weight", &[16, 9][..]),
        ("visible_bias", &[16]),
        ("hidden_bias", &[9]),
    ] {
        let tensor = model.tensor(name).unwrap();
        assert_eq!((tensor.dtype(), tensor.shape()), (Dtype::F32, shape));
    }

    // The last row of the history describes the saved model.
    let history = sandbox.dataset("run/history.csv");
    assert_eq!(
        history.column_names().unwrap().join(","),
        "epoch,steps,seconds,learning_rate,train_cross_entropy,weight-decay"
    );
    let last = &history.matrix().to_vec()[2 * 6..];
    assert_eq!(last[..2], [3.0, 30.0]);
    let figures = sandbox.rbm("evaluate run bars.csv --json").json();
    assert!((f64::from(last[4]) - number(&figures, "/cross_entropy")).abs() < 1e-4);
    sandbox.rbm("export run --out model.npz").succeeded();
    let weights = sandbox.values("model.npz:weight");
    let decay = 0.005 * weights.iter().map(|weight| weight * weight).sum::<f32>();
    assert!((last[5] / decay - 1.0).abs() < 1e-4);

    sandbox.rbm("plot run --out again.png").succeeded();
    let picture = sandbox.bytes("run/filters.png");
    assert!(picture == sandbox.bytes("again.png"));
    assert!(png::Decoder::new(Cursor::new(picture)).read_info().is_ok());
    assert!(sandbox.text("run/curves.svg").contains("<polyline"));
}

#[test]
fn the_seed_fixes_the_model_whatever_the_thread_count() {
    let sandbox = Sandbox::empty();
    let model = |seed, threads| {
        let out = format!("run-{seed}-{threads}");
        sandbox
            .rbm(&format!(
                "train --rows 0..95 --holdout 0 --no-probe --test sample:valid --hidden 130 \
                 --epochs 1 --sampler pcd --binarize sample --momentum 0.5 \
                 --regularizer entropy=1e-3 --regularizer reconstruction=1e-4 \
                 --seed {seed} --threads {threads} --out {out}"
            ))
            .succeeded();
        sandbox.bytes(&format!("{out}/model.safetensors"))
    };
    let first = model(1, 1);
    assert!(first == model(1, 3));
    assert!(first != model(2, 1));
}

#[test]
fn early_stopping_saves_the_best_epoch() {
    let sandbox = Sandbox::with_bars();
    // The better a model knows the bars, the worse it does on these rows.
    sandbox.write("other.csv", "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1\n".repeat(3));
    let run = "train bars.csv --valid other.csv --hidden 12 --learning-rate 0.5 --epochs 200 \
               --stop-on reconstruction --patience 3 --out run --json";
    let run = sandbox.rbm(run).json();
    assert_eq!(run["stop"], "early");
    assert_eq!(number(&run, "/epochs"), number(&run, "/model_epoch") + 3.0);

    let history = sandbox.values("run/history.csv");
    let best = history.chunks(6).map(|row| row[5]).reduce(f32::min);
    let saved = sandbox.rbm("evaluate run other.csv --json").json();
    assert!((f64::from(best.unwrap()) - number(&saved, "/cross_entropy")).abs() < 1e-4);
}

#[test]
fn a_run_that_diverges_says_so_and_keeps_a_sound_model() {
    let sandbox = Sandbox::with_bars();
    sandbox
        .rbm("train bars.csv --hidden 8 --epochs 30 --learning-rate 0.2 --regularizer weight-decay=100 --out run")
        .failed(1, &["diverged", "--learning-rate", "holds the model"]);
    let figures = sandbox.rbm("evaluate run bars.csv --json").json();
    assert!(number(&figures, "/cross_entropy") < 16.0 * 2f64.ln());
}

#[test]
fn stuck_units_draw_a_warning_and_healthy_ones_do_not() {
    let sandbox = Sandbox::with_bars();
    let warnings = |rate| {
        let run = format!(
            "train bars.csv --hidden 20 --epochs 150 --learning-rate {rate} --out {rate} --quiet"
        );
        sandbox.rbm(&run).succeeded().stderr
    };
    assert!(warnings(300.0).starts_with("warning: of 20 hidden units"));
    assert_eq!(warnings(0.1), "");
}

/// The equivalent of scikit-learn's `partial_fit`.
#[test]
fn one_epoch_of_one_batch_is_one_step() {
    let sandbox = Sandbox::empty();
    sandbox.write("rows.csv", "1,0,1\n0,1,1\n1,1,0\n0,0,0\n".repeat(50));
    let train = "train rows.csv --preset plain --sampler pcd --epochs 1";
    let first = format!("{train} --hidden 2 --out first");
    sandbox.rbm(&first).succeeded();
    let next = format!("{train} --init first --batch-size 200 --out next");
    sandbox.rbm(&next).succeeded();
    let checkpoint = burn_rbm::Checkpoint::load(sandbox.path("next/checkpoint.safetensors"));
    assert_eq!(checkpoint.unwrap().steps(), 1);
}

#[cfg(unix)]
#[test]
fn a_run_keeps_others_out_of_its_folder_and_a_signal_saves_its_model() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let sandbox = Sandbox::with_bars();
    let mut run = sandbox.command("train bars.csv --hidden 4 --epochs 1000000 --out run");
    let mut child = run.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = (BufReader::new(child.stderr.take().unwrap()).lines()).map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("epoch 2/")));
    let rival = sandbox.rbm("train bars.csv --hidden 2 --epochs 1 --out run");
    crate::signal(&child, "TERM");
    assert!(lines.last().unwrap().starts_with("error: interrupted"));
    assert!(!child.wait().unwrap().success());
    rival.failed(1, &["another run is writing"]);
    assert_eq!(
        sandbox.rbm("evaluate run bars.csv --json").json()["hidden"],
        4
    );
    assert!(!sandbox.path("run/.lock").exists());
}
