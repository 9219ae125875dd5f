//! `--resume`. Its oracle is the unbroken run.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use burn_rbm_tests::{Outcome, Sandbox};

const TRAIN: &str = "train bars.csv --preset features --hidden 5 --batch-size 20 --sampler pcd --momentum 0.5 \
    --regularizer entropy=0.01 --regularizer sparsity=1 --stop-on reconstruction --patience 1000";
const PRETRAIN: &str = "pretrain bars.csv --hidden 5,4,3 --batch-size 20 --layer 2:sampler=pcd";
const FINETUNE: &str =
    "finetune stack labelled.csv --label-column kind --id-column id --patience 1000";

fn with_stack() -> Sandbox {
    let sandbox = Sandbox::with_bars();
    sandbox
        .rbm("pretrain bars.csv --hidden 5,4 --epochs 1 --out stack")
        .succeeded();
    sandbox
}

/// The model, the settings, and the history without its times.
fn results(sandbox: &Sandbox, out: &str) -> (Vec<u8>, String, Vec<String>) {
    let history = sandbox.text(&format!("{out}/history.csv"));
    let seconds = history
        .split(',')
        .position(|name| name == "seconds")
        .unwrap();
    let timeless = |line: &str| {
        let mut cells = Vec::from_iter(line.split(','));
        cells.remove(seconds);
        cells.join(",")
    };
    (
        sandbox.bytes(&format!("{out}/model.safetensors")),
        sandbox.text(&format!("{out}/config.toml")),
        history.lines().map(timeless).collect(),
    )
}

/// Sends the `signal` once lines that start with each of the `cues` have come. It gives whether the
/// run was still there to be ended.
#[cfg(unix)]
fn end(sandbox: &Sandbox, call: &str, cues: &[&str], signal: &str) -> bool {
    let mut child = (sandbox
        .command(call)
        .stdout(Stdio::null())
        .stderr(Stdio::piped()))
    .spawn()
    .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(
        cues.iter()
            .all(|cue| lines.any(|line| line.starts_with(cue)))
    );
    crate::signal(&child, signal);
    lines.for_each(drop);
    !child.wait().unwrap().success()
}

#[cfg(unix)]
#[test]
fn a_run_goes_on_after_a_signal_and_after_a_kill() {
    let sandbox = with_stack();
    for (name, call, cues) in [
        ("train", TRAIN, &["epoch 2/"][..]),
        ("pretrain", PRETRAIN, &["layer 2 of", "epoch 2/"]),
        ("finetune", FINETUNE, &["epoch 2/"]),
    ] {
        sandbox
            .rbm(&format!("{call} --epochs 120 --out {name}-whole"))
            .succeeded();
        let call = format!("{call} --epochs 120 --out {name} --resume");
        assert!(end(&sandbox, &call, cues, "TERM"));
        end(&sandbox, &call, &["resuming after", "epoch "], "KILL");
        let last = sandbox
            .rbm(&format!("{name} --resume --out {name}"))
            .succeeded();
        assert!(last.stderr.contains("resuming after") && !last.stderr.contains("after 0 steps"));
        assert!(
            results(&sandbox, name) == results(&sandbox, &format!("{name}-whole")),
            "{name}"
        );
    }
}

#[test]
fn a_finished_run_takes_more_epochs() {
    let sandbox = with_stack();
    for (name, call) in [
        ("train", TRAIN),
        ("pretrain", PRETRAIN),
        ("finetune", FINETUNE),
    ] {
        let call = format!("{call} --schedule constant");
        sandbox
            .rbm(&format!("{call} --epochs 5 --out {name}-whole"))
            .succeeded();
        sandbox
            .rbm(&format!("{call} --epochs 3 --out {name}"))
            .succeeded();
        let more = sandbox
            .rbm(&format!("{call} --epochs 5 --out {name} --resume"))
            .succeeded();
        assert!(
            more.stderr
                .lines()
                .find(|line| line.starts_with("epoch "))
                .unwrap()
                .starts_with("epoch 4/5")
        );
        assert!(
            results(&sandbox, name) == results(&sandbox, &format!("{name}-whole")),
            "{name}"
        );
    }
}

#[test]
fn other_data_or_settings_are_refused_by_name_and_lose_nothing() {
    let sandbox = with_stack();
    sandbox
        .rbm(&format!("{TRAIN} --epochs 2 --out run"))
        .succeeded();
    sandbox
        .rbm(&format!("{FINETUNE} --epochs 2 --out net"))
        .succeeded();
    sandbox
        .rbm("pretrain bars.csv --hidden 5,4 --epochs 2 --out other")
        .succeeded();
    sandbox.write(
        "changed.csv",
        sandbox.text("bars.csv").replace("\n1,", "\n0,"),
    );
    sandbox.write(
        "relabelled.csv",
        sandbox
            .text("labelled.csv")
            .replace("row", "column")
            .replacen("column", "row", 40),
    );
    let before = sandbox.snapshot();
    for (call, code, phrase) in [
        (
            "train --out run --momentum 0.9",
            2,
            "momentum was 0.5, and is now 0.9",
        ),
        (
            "train --out run --regularizer lasso=1",
            2,
            "regularizer was",
        ),
        (
            "train --out run --chains 3",
            2,
            "chains was unset, and is now 3",
        ),
        ("train --out run --epochs 1", 2, "reached epoch 2"),
        (
            "train changed.csv --out run",
            1,
            "training data is not the same",
        ),
        ("pretrain --out run", 2, "a run of `rbm train`"),
        (
            "pretrain --out stack --layer 2:dropout=0.5",
            2,
            "layer.2.dropout was 0.0",
        ),
        ("pretrain --out stack --hidden 5", 2, "hidden was"),
        ("finetune --out net --freeze 1", 2, "freeze was 0"),
        (
            "finetune other --out net",
            1,
            "starting model is not the same",
        ),
        (
            "finetune stack relabelled.csv --out net",
            1,
            "training data is not the same",
        ),
    ] {
        sandbox
            .rbm(&format!("{call} --resume"))
            .failed(code, &[phrase]);
    }
    sandbox
        .rbm("train bars.csv --out run")
        .failed(1, &["--resume"]);
    sandbox
        .rbm("score run/checkpoint.safetensors bars.csv --out x.csv")
        .failed(1, &["it is a checkpoint"]);
    assert!(sandbox.snapshot() == before);

    // The same values may come from another file.
    sandbox.write("moved.tsv", sandbox.text("bars.csv").replace(',', "\t"));
    sandbox
        .rbm("train moved.tsv --out run --resume --threads 1")
        .succeeded();

    let mut bytes = sandbox.bytes("run/checkpoint.safetensors");
    *bytes.last_mut().unwrap() ^= 1;
    sandbox.write("run/checkpoint.safetensors", bytes);
    sandbox
        .rbm("train --out run --resume")
        .failed(1, &["not a usable checkpoint", "damaged"]);
    std::fs::remove_file(sandbox.path("run/checkpoint.safetensors")).unwrap();
    sandbox
        .rbm("train --out run --resume")
        .failed(1, &["no checkpoint"]);
}

/// A limit on the size of a file makes a write fail halfway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_keeps_the_last_good_checkpoint() {
    let sandbox = Sandbox::with_bars();
    sandbox
        .rbm(&format!("{TRAIN} --epochs 2 --out run"))
        .succeeded();
    let (before, rbm) = (
        sandbox.snapshot(),
        sandbox.command("train --epochs 4 --out run --resume"),
    );
    let mut limited = Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh"])
        .arg(rbm.get_program())
        .args(rbm.get_args());
    Outcome::from(limited.current_dir(sandbox.path("")).output().unwrap())
        .failed(1, &["cannot write", "checkpoint"]);
    assert!(sandbox.snapshot() == before);
    sandbox
        .rbm("train --epochs 4 --out run --resume")
        .succeeded();
}
