//! What every command does about the file that it is to write.

use burn_rbm_tests::Sandbox;

use crate::assert_close;

#[cfg(unix)]
fn with_run() -> Sandbox {
    let sandbox = Sandbox::with_bars();
    let train = "train bars.csv --hidden 3 --epochs 1 --out run";
    sandbox.rbm(train).succeeded();
    sandbox
}

/// No input exists, so an error about the output shows that it was tried before any work.
#[test]
fn every_command_tries_its_output_first() {
    let sandbox = Sandbox::empty();
    sandbox.write("file", "");
    let before = sandbox.snapshot();
    let long_name = format!("sample model --out {}.csv", "x".repeat(300));
    for call in [
        "sample model --out nope/x.png",
        "sample model --out nope/x.csv",
        "sample model --out x.csv/",
        &long_name,
        "impute model data.csv --out nope/x.csv",
        "transform model data.csv --out nope/x.npy",
        "reconstruct model data.csv --out file/x.npy",
        "score model data.csv --out nope/x.csv",
        "predict model data.csv --out nope/x.csv",
        "predict model data.csv --out x.csv --probabilities nope/x.csv",
        "plot model --out nope/x.png",
        "plot model --activations data.csv --out nope/x.svg",
        "export model --out nope/x.npz",
        "import --weight w.csv --visible-bias b.csv --hidden-bias c.csv --out nope/x",
        "train data.csv --out file/run",
        "pretrain data.csv --hidden 2,2 --out file/run",
    ] {
        sandbox.rbm(call).failed(1, &["cannot write"]);
        assert!(sandbox.snapshot() == before, "{call}");
    }
}

#[cfg(unix)]
#[test]
fn no_command_replaces_its_input_under_any_name() {
    let sandbox = with_run();
    sandbox.write("model.npz", sandbox.bytes("run/model.safetensors"));
    sandbox.write("model.png", sandbox.bytes("run/model.safetensors"));
    std::os::unix::fs::symlink("run", sandbox.path("link")).unwrap();
    let before = sandbox.snapshot();
    for (call, phrase) in [
        ("transform run - --out bars.csv", "is an input"),
        ("score run /dev/stdin --out bars.csv", "is an input"),
        ("impute run - --out ./bars.csv", "is an input"),
        ("predict run - --out bars.csv", "is an input"),
        ("export model.npz --out model.npz", "is an input"),
        ("sample model.png --out model.png", "is an input"),
        ("plot model.png --out model.png", "is an input"),
        (
            "predict run - --out run/x.csv --probabilities link/x.csv",
            "two files",
        ),
    ] {
        let bars = std::fs::File::open(sandbox.path("bars.csv")).unwrap();
        let output = sandbox.command(call).stdin(bars).output().unwrap();
        burn_rbm_tests::Outcome::from(output).failed(2, &[phrase]);
        assert!(sandbox.snapshot() == before, "{call}");
    }
}

/// A power cut spares a file whose contents were synced before its renaming, and its folder after.
#[cfg(target_os = "linux")]
#[test]
fn every_output_is_synced_with_its_folder() {
    let sandbox = Sandbox::with_bars();
    let traced = |program: &str| {
        let mut strace = sandbox.beside_rbm("strace");
        strace.args(["-f", "-y", "-o", "calls", "-e", "trace=fsync,/^rename"]);
        let output = strace.args(program.split(' ')).output();
        output.is_ok_and(|output| output.status.success())
    };
    if !traced("true") {
        eprintln!("skipped: strace does not run here");
        return;
    }
    for (call, name) in [
        (
            "train bars.csv --hidden 3 --epochs 1 --out run",
            "model.safetensors",
        ),
        ("transform run bars.csv --out run/rows.csv", "rows.csv"),
        ("sample run --gibbs-steps 2 --out run/rows.png", "rows.png"),
        ("export run --out run/arrays.npz", "arrays.npz"),
    ] {
        assert!(traced(&format!("rbm {call}")), "{call}");
        let calls = sandbox.text("calls");
        let calls = Vec::from_iter(calls.lines().filter(|line| line.contains('/')));
        let renaming = calls.iter().position(|line| line.contains(name)).unwrap();
        let syncs = |line: &str, file: &str| line.contains("fsync(") && line.contains(file);
        // The file has no name yet, or a hidden one.
        let syncs_contents = ["/run/#", "/run/."].map(|file| syncs(calls[renaming - 1], file));
        assert!(syncs_contents.contains(&true), "{calls:#?}");
        assert!(syncs(calls[renaming + 1], "/run>"), "{calls:#?}");
    }
}

/// Without weights each column is a coin of its own, and a wide hidden layer makes the batches short.
#[test]
fn samples_of_several_batches_are_all_new_draws() {
    let sandbox = Sandbox::empty();
    sandbox.write("w.csv", format!("{}0\n", "0,".repeat(4095)).repeat(40));
    sandbox.write("b.csv", "0\n".repeat(40));
    sandbox.write("c.csv", "0\n".repeat(4096));
    let import = "import --weight w.csv --visible-bias b.csv --hidden-bias c.csv --out model";
    sandbox.rbm(import).succeeded();
    for flags in ["", "--temperatures 3"] {
        let sample = format!("sample model --count 2501 --gibbs-steps 2 --fix 1=1 {flags}");
        sandbox.rbm(&format!("{sample} --out rows.npy")).succeeded();
        let values = sandbox.values("rows.npy");
        let mut rows = Vec::from_iter(values.chunks(40));
        let mean = |column: usize| rows.iter().map(|row| row[column]).sum::<f32>() / 2501.0;
        assert_eq!(mean(0), 1.0);
        assert_close(&Vec::from_iter((1..40).map(mean)), &[0.5; 39], 0.045);
        rows.sort_by(|a, b| a.partial_cmp(b).unwrap());
        rows.dedup();
        assert_eq!(rows.len(), 2501);
    }
}
