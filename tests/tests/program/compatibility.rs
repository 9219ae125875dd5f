//! What each release wrote, which every later one must open whole. `fixtures/released/make.sh` made it.

use std::fs;
use std::iter::zip;
use std::path::Path;

use burn_rbm::{Backend, ModelFile};
use burn_rbm_tests::Sandbox;

use crate::assert_close;

const RELEASED: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/program/fixtures/released"
);
const RELEASES: [&str; 2] = ["0.1.0", "0.2.0"];

fn with_files_of(release: &str) -> Sandbox {
    let (sandbox, folder) = (Sandbox::empty(), Path::new(RELEASED));
    for entry in folder.join(release).read_dir().unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), sandbox.path("").join(entry.file_name())).unwrap();
    }
    fs::copy(folder.join("table.csv"), sandbox.path("table.csv")).unwrap();
    sandbox
}

/// The header, and the numbers beside each row's IDs.
fn table(text: &str) -> (&str, Vec<f32>) {
    let (header, rows) = text.split_once('\n').unwrap();
    let ids = 1 + usize::from(header.starts_with("user,item"));
    let cells = rows.lines().flat_map(|row| row.split(',').skip(ids));
    (header, cells.map(|cell| cell.parse().unwrap()).collect())
}

/// The `call` ends with a flag that takes the file to write.
fn assert_writes(sandbox: &Sandbox, call: &str, expected: &str) {
    sandbox.rbm(&format!("{call} out.csv")).succeeded();
    let [found, expected] = ["out.csv", expected].map(|name| sandbox.text(name));
    assert_eq!(table(&found).0, table(&expected).0, "{call}");
    assert_close(&table(&found).1, &table(&expected).1, 1e-4);
}

#[test]
fn a_released_model_of_each_kind_computes_what_it_did() {
    for sandbox in RELEASES.map(with_files_of) {
        let check = |command: &str, model: &str, flags: &str, expected: &str| {
            let call = format!("{command} {model}.safetensors table.csv --id-column id {flags}");
            assert_writes(&sandbox, &call, expected);
        };
        for kind in ["rbm", "class-rbm", "dbn", "deep-classifier", "autoencoder"] {
            check("transform", kind, "--out", &format!("{kind}.features.csv"));
        }
        check("transform", "encoder", "--out", "dbn.features.csv");
        for kind in ["rbm", "autoencoder"] {
            check(
                "reconstruct",
                kind,
                "--out",
                &format!("{kind}.reconstruction.csv"),
            );
        }
        for kind in ["class-rbm", "deep-classifier"] {
            let flags = "--out labels.csv --probabilities";
            check("predict", kind, flags, &format!("{kind}.probabilities.csv"));
        }
    }
}

#[test]
fn the_kinds_that_came_with_the_second_release_compute_what_they_did() {
    for sandbox in RELEASES[1..].iter().copied().map(with_files_of) {
        let pictures = "pictures.csv --id-column id";
        let calls = [
            ("transform", "ladder", pictures, "features"),
            ("transform", "conv-stack", pictures, "features"),
            ("transform", "drelu", "table.csv --id-column id", "features"),
            (
                "predict",
                "regressor",
                "table.csv --id-column id",
                "predictions",
            ),
            ("predict", "ratings", "ratings.csv", "predictions"),
        ];
        for (command, kind, data, output) in calls {
            let call = format!("{command} {kind}.safetensors {data} --out");
            assert_writes(&sandbox, &call, &format!("{kind}.{output}.csv"));
        }
        let call = format!(
            "predict conv-classifier.safetensors {pictures} --out labels.csv --probabilities"
        );
        assert_writes(&sandbox, &call, "conv-classifier.probabilities.csv");

        let device = Backend::Flex.device().unwrap();
        let file = ModelFile::load(sandbox.path("ladder.safetensors"), &device).unwrap();
        assert_eq!(file.model().rbm().unwrap().rungs(), 5);
    }
}

#[test]
fn a_released_model_keeps_its_description() {
    for sandbox in RELEASES.map(with_files_of) {
        let device = Backend::Flex.device().unwrap();
        let file = ModelFile::load(sandbox.path("rbm.safetensors"), &device).unwrap();
        assert_eq!(file.column_names().unwrap(), ["height", "smoker", "colour"]);
        assert_eq!(file.levels().unwrap(), [["blue", "green", "red"]]);
        assert_eq!(file.label_column(), Some("kind"));
        assert_eq!(file.groups().unwrap().layout().to_string(), "ring:2:1");
        assert_eq!(file.model().rbm().unwrap().keep_rate(), 0.75);
        assert!(file.base_rates().is_some());
    }
}

#[test]
fn a_released_preparation_cuts_the_same_patches() {
    for sandbox in RELEASES.map(with_files_of) {
        let cut = "patches picture.png --like patches.preparation.json --count 5 --seed 1 --out found.npy";
        sandbox.rbm(cut).succeeded();
        assert_close(
            &sandbox.values("found.npy"),
            &sandbox.values("like.npy"),
            1e-4,
        );
    }
}

#[test]
fn a_released_checkpoint_resumes_and_its_config_repeats_the_run() {
    // The first release exported the units' own weights under another name.
    for (release, key) in zip(RELEASES, ["weight", "unit_weight"]) {
        let sandbox = with_files_of(release);
        fs::create_dir(sandbox.path("resumed")).unwrap();
        sandbox.write(
            "resumed/checkpoint.safetensors",
            sandbox.bytes("checkpoint.safetensors"),
        );
        let run = sandbox
            .rbm("train --resume --epochs 4 --out resumed")
            .succeeded();
        assert!(run.stderr.contains("resuming after 9 steps"), "{run:#?}");
        sandbox
            .rbm("train --config config.toml --epochs 4 --out repeated")
            .succeeded();
        for run in ["resumed", "repeated"] {
            sandbox
                .rbm(&format!("export {run} --out found.npz"))
                .succeeded();
            let [found, expected] = ["found.npz:unit_weight", &format!("resumed.npz:{key}")]
                .map(|name| sandbox.values(name));
            assert_close(&found, &expected, 1e-4);
        }
    }
}
