//! Full-sized runs. They need the data sets under `RBM_DATA_DIR`, and a release build as `RBM_BIN`.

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

#[test]
#[ignore = "needs RBM_DATA_DIR, and a release build as RBM_BIN"]
fn the_published_model_has_its_published_likelihood() {
    let sandbox = Sandbox::empty();
    let folder =
        std::path::PathBuf::from(std::env::var_os("RBM_DATA_DIR").unwrap()).join("rbm_cd25");
    for (from, to) in [("mnistvh_CD25.mat", "m.mat"), ("testdata.mat", "test.mat")] {
        std::fs::copy(folder.join(from), sandbox.path(to)).unwrap();
    }
    let import = "import --weight m.mat:vishid --visible-bias m.mat:visbiases --hidden-bias m.mat:hidbiases --out model";
    sandbox.rbm(import).succeeded();
    let report = sandbox
        .rbm("evaluate model test.mat:testbatchdata --likelihood --json")
        .json();
    // Salakhutdinov and Murray (2008).
    assert!(
        (number(&report, "/log_z") - 451.28).abs() < 0.3,
        "{report:#}"
    );
    assert!(
        (number(&report, "/log_likelihood") + 86.34).abs() < 0.3,
        "{report:#}"
    );
    assert_eq!(report["directions_disagree"], false);
}

#[test]
#[ignore = "needs RBM_DATA_DIR, and a release build as RBM_BIN"]
fn the_discriminative_classifier_is_near_its_published_error() {
    let run = Sandbox::empty()
        .rbm("train mnist:train --classifier discriminative --out run --json")
        .json();
    assert_eq!(run["hidden"], 500);
    assert!(number(&run, "/classifier/test_error") <= 0.02, "{run:#}");
}

#[test]
#[ignore = "needs RBM_DATA_DIR, and a release build as RBM_BIN"]
fn every_row_of_tomczaks_tables_is_trained_and_measured_in_its_three_ways() {
    let sandbox = Sandbox::empty();
    let presets = sandbox.rbm("presets --json").json();
    let names = presets
        .as_array()
        .unwrap()
        .iter()
        .map(|each| each["name"].as_str().unwrap());
    for name in names.filter(|name| name.starts_with("tomczak-")) {
        let run = format!(
            "train newsgroups:train --preset {name} --hidden 100 --learning-rate 0.1 --epochs 5 --out {name} --json"
        );
        let run = sandbox.rbm(&run).json();
        let error = ["/probe/features/test_error", "/classifier/test_error"]
            .into_iter()
            .find_map(|key| run.pointer(key)?.as_f64());
        // The paper's errors are from 18.7 to 19.7%, and the commonest class leaves 66%.
        assert!(error.unwrap() < 0.25, "{name}: {run:#}");
        let report = sandbox
            .rbm(&format!(
                "evaluate {name} newsgroups:test --likelihood --temperatures 1000 --json"
            ))
            .json();
        assert!(
            number(&report, "/log_likelihood") < -12.0 && number(&report, "/active_units") > 0.0,
            "{name}: {report:#}"
        );
    }
}

#[test]
#[ignore = "needs RBM_DATA_DIR, and a release build as RBM_BIN"]
fn two_commands_take_pictures_to_an_ordered_map() {
    let data = std::path::PathBuf::from(std::env::var_os("RBM_DATA_DIR").unwrap());
    for pictures in ["natural_images", "dunhuang_murals"] {
        let sandbox = Sandbox::empty();
        let mut cut = sandbox.command("patches --size 14 --count 20000 --out patches.npy");
        assert!(
            cut.arg(data.join(pictures))
                .output()
                .unwrap()
                .status
                .success()
        );
        let train = "train patches.npy --preset topographic --json";
        let order = |run| {
            ["same", "next", "far"].map(|pairs| number(run, &format!("/topography/order/{pairs}")))
        };

        let run = sandbox.rbm(&format!("{train} --out run")).json();
        let [same, next, far] = order(&run);
        assert!(
            same >= 3.0 * far && next >= 1.5 * far && far > 0.0,
            "{run:#}"
        );
        assert!(number(&run, "/train/live_units") >= 0.85 * 256.0, "{run:#}");
        // Normal noise has a sparseness of 0.21.
        assert!(number(&run, "/train/weight_sparseness") > 0.35, "{run:#}");

        let off = ["group-sparsity", "group-weight", "topographic"]
            .map(|name| format!("--regularizer {name}=0"));
        let plain = sandbox
            .rbm(&format!("{train} {} --out plain", off.join(" ")))
            .json();
        let [same, next, far] = order(&plain);
        assert!(
            [same, next]
                .iter()
                .all(|near| (near / far - 1.0).abs() < 0.3),
            "{plain:#}"
        );
    }
}

#[test]
#[ignore = "needs RBM_DATA_DIR, and a release build as RBM_BIN"]
fn the_generative_preset_beats_the_best_likelihood_in_tomczaks_table() {
    let sandbox = Sandbox::empty();
    let train = "train newsgroups:train --preset generative --no-probe --out run";
    sandbox.rbm(train).succeeded();
    let report = sandbox
        .rbm("evaluate run newsgroups:test --likelihood --json")
        .json();
    assert!(number(&report, "/log_likelihood") > -13.79, "{report:#}");
    assert_eq!(report["directions_disagree"], false);
}
