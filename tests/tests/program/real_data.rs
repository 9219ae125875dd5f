//! Full-sized runs. They need MNIST under `RBM_DATA_DIR`, and a release build as `RBM_BIN`.

use burn_rbm_tests::Sandbox;

use crate::number;

#[test]
#[ignore = "needs a release build as RBM_BIN"]
fn the_first_command_beats_raw_pixels() {
    let run = Sandbox::empty().rbm("train --out run --json").json();
    let [features, raw] =
        ["features", "raw"].map(|on| number(&run, &format!("/probe/{on}/test_error")));
    assert!(features < raw - 0.02, "{run:#}");
}

#[test]
#[ignore = "needs RBM_DATA_DIR, and a release build as RBM_BIN"]
fn the_defaults_match_the_best_error_in_tomczaks_table() {
    let run = "train mnist:train --out run --json";
    let run = Sandbox::empty().rbm(run).json();
    assert_eq!(run["hidden"], 500);
    assert!(
        number(&run, "/probe/features/test_error") <= 0.0246,
        "{run:#}"
    );
    // Logistic regression on MNIST's pixels is known to err on 7 to 8 digits in 100.
    assert!(
        (0.07..0.08).contains(&number(&run, "/probe/raw/test_error")),
        "{run:#}"
    );
}

#[test]
#[ignore = "needs RBM_DATA_DIR, and a release build as RBM_BIN"]
fn a_full_epoch_gives_the_same_weights_on_any_number_of_threads() {
    for settings in ["--preset plain --binarize threshold", "--preset features"] {
        let [one, others @ ..] = [1, 2, 3].map(|threads| {
            let sandbox = Sandbox::empty();
            let run = format!(
                "train mnist:train {settings} --epochs 1 --no-probe --threads {threads} --out run"
            );
            sandbox.rbm(&run).succeeded();
            sandbox.bytes("run/model.safetensors")
        });
        assert!(others.iter().all(|model| *model == one), "{settings}");
    }
}
