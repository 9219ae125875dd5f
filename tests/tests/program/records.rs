//! The burn records and `Learner` checkpoints that release 0.1.0 wrote.

#[path = "fixtures/released/records.rs"]
mod released;

use std::fs;
use std::path::{Path, PathBuf};

use burn_rbm::burn::module::Module;

use crate::assert_close;

fn file(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/program/fixtures/released");
    folder.join("0.1.0").join(name)
}

fn numbers(name: &str) -> Vec<f32> {
    serde_json::from_slice(&fs::read(file(name)).unwrap()).unwrap()
}

#[test]
fn a_released_record_of_a_users_module_computes_what_it_did() {
    let other = released::Everything::new(1);
    assert_ne!(other.outputs(), numbers("record.json"));
    let loaded = other.try_load_file(file("record.bpk")).unwrap();
    assert_close(&loaded.outputs(), &numbers("record.json"), 1e-5);
}

#[test]
fn a_released_checkpoint_of_a_learner_resumes_to_the_weights_that_it_did() {
    let run = tempfile::tempdir().unwrap();
    let folder = run.path().join("checkpoint");
    fs::create_dir(&folder).unwrap();
    for name in ["model-2.bpk", "optim-2.bpk", "scheduler-2.bpk"] {
        fs::copy(file(&format!("learner-{name}")), folder.join(name)).unwrap();
    }
    let weights = released::learn(run.path(), Some(2), 4);
    assert_close(&weights, &numbers("learner.json"), 1e-5);
}
