//! Presets, config files and flags.

use burn_rbm_tests::Sandbox;

use crate::{assert_close, number};

#[test]
fn the_saved_config_repeats_the_run_from_another_folder() {
    let (first, second) = (Sandbox::with_bars(), Sandbox::empty());
    let run = "train labelled.csv --label-column kind --id-column id --no-probe --rows 3..90 \
               --holdout 0.2 --hidden 7 --epochs 2 --batch-size 8 --sampler pcd --gibbs-steps 2 \
               --momentum 0.5 --schedule cosine --regularizer entropy=0.01 --warm-up entropy=0.5..1.5 \
               --regularizer sparsity=0.1 --dropout 0.1 --dropconnect 0.2 --max-norm 1 \
               --categorical p3,5 --classifier hybrid --seed 5 --out run";
    first.rbm(run).succeeded();
    second.write("config.toml", first.text("run/config.toml"));
    let again = "train --config config.toml --out run";
    second.rbm(again).succeeded();
    for name in ["run/model.safetensors", "run/config.toml"] {
        assert!(first.bytes(name) == second.bytes(name), "{name}");
    }
}

#[test]
fn flags_override_the_file_and_the_file_overrides_the_preset() {
    let sandbox = Sandbox::with_bars();
    sandbox.write("my.toml", "preset = 'plain'\nhidden = 3\nbatch-size = 96");
    let run = "train bars.csv --config my.toml --hidden 5 --out run --json";
    let run = sandbox.rbm(run).json();
    let preset = sandbox.rbm("presets plain --json").json();
    assert_eq!(run["hidden"], 5);
    assert_eq!(run["steps"], preset["settings"]["epochs"]);
}

#[test]
fn each_printed_preset_is_a_config_file_for_that_preset() {
    let sandbox = Sandbox::with_bars();
    let presets = sandbox.rbm("presets --json").json();
    let presets = presets.as_array().unwrap();
    assert!(
        presets
            .iter()
            .filter(|each| each["name"].as_str().unwrap().starts_with("tomczak-"))
            .count()
            == 14
    );
    for name in presets.iter().map(|each| each["name"].as_str().unwrap()) {
        let printed = sandbox.rbm(&format!("presets {name}")).succeeded().stdout;
        sandbox.write("printed.toml", printed);
        let config = |settings: &str, out: &str| {
            let run = format!(
                "train labelled.csv --label-column kind --id-column id --no-probe --hidden 16 --epochs 1 {settings} --out {out}"
            );
            sandbox.rbm(&run).succeeded();
            sandbox.text(&format!("{out}/config.toml"))
        };
        assert_eq!(
            config("--config printed.toml", &format!("{name}-printed")),
            config(&format!("--preset {name}"), name)
        );
    }
}

#[test]
fn init_continues_from_the_given_parameters() {
    let sandbox = Sandbox::with_bars();
    let first = "train bars.csv --hidden 6 --epochs 30 --learning-rate 0.5 --out first";
    sandbox.rbm(first).succeeded();
    let second = "train bars.csv --init first --epochs 1 --learning-rate 1e-7 --out second --json";
    assert_eq!(number(&sandbox.rbm(second).json(), "/hidden"), 6.0);
    let [first, second] = ["first", "second"].map(|run| {
        let export = format!("export {run} --out {run}.npz");
        sandbox.rbm(&export).succeeded();
        sandbox.values(&format!("{run}.npz:weight"))
    });
    assert_close(&second, &first, 1e-5);
}

#[test]
fn other_data_does_not_inherit_a_named_sets_validation_and_test_data() {
    let sandbox = Sandbox::with_bars();
    let first = "train --rows 0..20 --hidden 2 --epochs 1 --no-probe --out first --json";
    assert_eq!(sandbox.rbm(first).json()["valid"]["rows"], 500);
    let second = "train bars.csv --config first/config.toml --holdout 0.25 --out second --json";
    let second = sandbox.rbm(second).json();
    assert!(second["valid"]["rows"] == 5 && second["test"].is_null());
}

#[test]
fn a_threshold_in_bytes_replaces_the_scaling_of_the_init_model() {
    let sandbox = Sandbox::empty();
    sandbox.write("bytes.csv", "0,200,255\n130,20,0\n");
    sandbox
        .rbm("train bytes.csv --hidden 2 --epochs 30 --out first")
        .succeeded();
    sandbox
        .rbm("train bytes.csv --init first --epochs 30 --threshold 127 --out second")
        .succeeded();
    let steps = &sandbox.rbm("evaluate second bytes.csv --json").json()["preprocessing"];
    assert_eq!(
        *steps,
        serde_json::json!([{ "step": "threshold", "at": 127.0 }])
    );
}
