//! Bad input gets one clear line and changes no file.

use burn_rbm_tests::Sandbox;

/// Checks each call in a folder that holds a run, an output and some damaged files.
fn refuses(code: i32, calls: &[(&str, &[&str])]) {
    let sandbox = Sandbox::with_bars();
    let run = "train bars.csv --hidden 3 --epochs 1 --out run";
    sandbox.rbm(run).succeeded();
    let transform = "transform run bars.csv --out kept.npy";
    sandbox.rbm(transform).succeeded();
    for (whole, cut) in [
        ("kept.npy", "cut.npy"),
        ("run/model.safetensors", "cut.safetensors"),
    ] {
        let bytes = sandbox.bytes(whole);
        sandbox.write(cut, &bytes[..bytes.len() - 7]);
    }
    for (name, contents) in [
        ("empty.csv", ""),
        ("narrow.csv", "1,0,1\n0,1,1\n"),
        ("ragged.csv", "1,0,1\n0,1,1\n1,1\n"),
        ("infinite.csv", "1,0,1\n0,1,inf\n"),
        ("seven.csv", "1,0,1\n0,1,1\n1,7,0\n"),
        ("negative.csv", "1,0,1\n-0.5,1,1\n"),
        ("people.csv", "age,height,smoker\n34,180,1\n51,165,0\n"),
        ("header.toml", "label-column = 3\nepochs = 2\nheader = 7"),
        ("misspelt.toml", "hiden = 3"),
        ("mistyped.toml", "epochs = 2\nhidden = 'many'"),
    ] {
        sandbox.write(name, contents);
    }

    let before = sandbox.snapshot();
    for (call, phrases) in calls {
        sandbox.rbm(call).failed(code, phrases);
        assert!(sandbox.snapshot() == before, "`rbm {call}` changed a file");
    }
}

#[test]
#[rustfmt::skip]
fn bad_files_exit_with_1() {
    refuses(1, &[
        ("train missing.csv --out new", &["missing.csv"]),
        ("train empty.csv --out new", &["empty.csv"]),
        ("train cut.npy --out new", &["cut.npy", "truncated"]),
        ("train ragged.csv --out new", &["ragged.csv", "3"]),
        ("train infinite.csv --out new", &["row 2", "column 3"]),
        ("train seven.csv --visible bernoulli --out new", &["row 3, column 2 is 7", "--divide-by 7"]),
        ("train negative.csv --visible bernoulli --out new", &["row 2, column 1 is -0.5", "--binarize"]),
        ("train people.csv --visible bernoulli --out new", &["row 1, column 1 (\"age\") is 34"]),
        ("import --weight x --visible-bias y --hidden-bias z --out run/model.safetensors", &["belongs to a run"]),
        ("import --weight x --visible-bias y --hidden-bias z --out bars.csv", &["not a model"]),
        ("train bars.csv --valid narrow.csv --out new", &["3 columns", "takes 16"]),
        ("train bars.csv --out run", &["already holds a run"]),
        ("train bars.csv --out kept.npy", &["cannot write", "kept.npy"]),
        ("train --config missing.toml --out new", &["missing.toml"]),
        ("transform run narrow.csv --out kept.npy", &["3 columns", "takes 16"]),
        ("transform cut.safetensors bars.csv --out kept.npy", &["truncated"]),
        ("transform missing bars.csv --out kept.npy", &["missing"]),
        ("evaluate bars.csv bars.csv", &["not a usable model"]),
        ("predict run bars.csv --out new.csv", &["no classifier", "--classifier"]),
        ("train labelled.csv --id-column id --label-column kind --rows 0..4 --classifier --out new", &["two classes"]),
        ("probe run bars.csv bars.csv", &["no labels", "--labels"]),
        ("import --weight bars.csv --visible-bias bars.csv --hidden-bias bars.csv --out new", &["a bias is"]),
    ]);
}

#[test]
#[rustfmt::skip]
fn wrong_calls_exit_with_2() {
    refuses(2, &[
        ("train bars.csv", &["--out"]),
        ("train bars.csv --hidden 0 --out new", &["hidden units", "at least 1"]),
        ("train bars.csv --hidden 99999999999 --out new", &["weights"]),
        ("train bars.csv --epochs 0 --out new", &["epochs"]),
        ("train bars.csv --batch-size 0 --out new", &["batch size"]),
        ("train bars.csv --gibbs-steps 0 --out new", &["Gibbs steps"]),
        ("train bars.csv --learning-rate NaN --out new", &["learning rate"]),
        ("train bars.csv --momentum 1 --out new", &["momentum"]),
        ("train bars.csv --threads 0 --out new", &["--threads"]),
        ("train bars.csv --holdout 1 --out new", &["--holdout"]),
        ("train bars.csv --regularizer entropy=-1 --out new", &["strength"]),
        ("train bars.csv --regularizer ridge=1 --out new", &["ridge", "weight-decay"]),
        ("train bars.csv --config misspelt.toml --out new", &["unknown key", "hiden"]),
        ("train bars.csv --config mistyped.toml --out new", &["mistyped.toml", "line 2"]),
        ("train bars.csv --config header.toml --out new", &["header.toml", "line 3"]),
        ("train bars.csv --seed 18446744073709551615 --out new", &["--seed"]),
        ("train bars.csv --threshold 0.3 --binarize sample --out new", &["--threshold"]),
        ("train bars.csv --init run --hidden 4 --out new", &["has 3 hidden units"]),
        ("train bars.csv --classifier --out new", &["needs labels"]),
        ("train bars.csv --stop-on error --out new", &["needs --classifier"]),
        ("train bars.csv --dropout 1 --out new", &["dropout"]),
        ("train bars.csv --dropconnect -1 --out new", &["DropConnect"]),
        ("train bars.csv --max-norm -1 --out new", &["max-norm"]),
        ("train bars.csv --warm-up entropy=2 --out new", &["needs --regularizer entropy"]),
        ("train bars.csv --regularizer entropy=1 --warm-up entropy=3..1 --out new", &["START..END"]),
        ("train bars.csv --every orthonormal=2 --out new", &["needs --regularizer orthonormal"]),
        ("train bars.csv --regularizer entropy=1 --every entropy=2 --out new", &["depends on the batch"]),
        ("train bars.csv --regularizer orthonormal=1 --every orthonormal=0 --out new", &["NAME=K"]),
        ("train bars.csv --regularizer sparsity=1 --sparsity-target 1 --out new", &["sparsity target"]),
        ("evaluate run bars.csv --likelihood --chains 1", &["chains"]),
        ("evaluate run bars.csv --likelihood --temperatures 0", &["temperatures"]),
        ("predict run bars.csv --out new.csv --probabilities new.csv", &["two files"]),
        ("transform run bars.csv --out bars.csv", &["is an input"]),
        ("transform run bars.csv --out new.txt", &[".npy", ".csv"]),
        ("plot run --out new.jpg", &[".png"]),
    ]);
}

#[test]
fn likely_slips_draw_a_warning() {
    let sandbox = Sandbox::with_bars();
    sandbox.write("digits.csv", "label,a,b\n7,0,255\n3,255,40\n");
    sandbox.write("same.csv", "x\n".repeat(96));
    for (out, (call, phrase)) in [
        ("bars.csv --threshold 1", "makes them all 0"),
        ("bars.csv --divide-by 16", "at most 1 already"),
        ("digits.csv", "--label-column"),
        ("labelled.csv --visible categorical", "96 levels in 96 rows"),
        ("bars.csv --generative-weight 1", "no effect"),
        ("bars.csv --labels same.csv", "the probe shows nothing"),
        (
            "bars.csv --test bars.csv --test-labels same.csv",
            "no probe",
        ),
    ]
    .into_iter()
    .enumerate()
    {
        let run = format!("train {call} --hidden 2 --epochs 1 --quiet --out {out}");
        let warnings = sandbox.rbm(&run).succeeded().stderr;
        assert!(warnings.contains(phrase), "{call}: {warnings}");
    }
}

#[test]
fn a_file_of_labels_gets_no_advice_to_use_the_flags_of_the_data() {
    let sandbox = Sandbox::empty();
    sandbox.write("data.csv", "1,0\n0,1\n");
    for (labels, advice) in [
        ("1,0\n0,1\n", "; keep one"),
        ("digit\n5\n", "a label for each row"),
    ] {
        sandbox.write("labels.csv", labels);
        let outcome = sandbox.rbm("train data.csv --labels labels.csv --out run");
        assert!(!outcome.stderr.contains("--"), "{}", outcome.stderr);
        outcome.failed(1, &["labels.csv", advice]);
    }
}
