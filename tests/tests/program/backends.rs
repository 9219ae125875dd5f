//! `--backend`.

use burn_rbm::Backend;
use burn_rbm_tests::{Outcome, Sandbox};

use crate::{assert_close, number};

fn learns_and_agrees_with_flex(backend: Backend) {
    let sandbox = Sandbox::with_bars();
    let run = sandbox.rbm(&format!(
        "train bars.csv --hidden 12 --epochs 30 --batch-size 24 --learning-rate 2 --out run --json \
         --backend {backend}"
    ));
    // Independent pixels cost 9.0 nats a row.
    assert!(number(&run.json(), "/train/cross_entropy") < 4.0);
    let [own, flex] = [backend, Backend::Flex].map(|backend| {
        let call = format!("transform run bars.csv --backend {backend} --out features.npy");
        sandbox.rbm(&call).succeeded();
        sandbox.values("features.npy")
    });
    assert_close(&own, &flex, 1e-5);
}

#[test]
fn ndarray() {
    learns_and_agrees_with_flex(Backend::NdArray);
}

#[test]
fn wgpu() {
    match Backend::Wgpu.device() {
        Err(error) if std::env::var_os("RBM_REQUIRE_WGPU").is_none() => {
            eprintln!("skipped: {error}");
        }
        _ => learns_and_agrees_with_flex(Backend::Wgpu),
    }
}

#[test]
fn one_that_is_not_compiled_in_names_its_feature() {
    let sandbox = Sandbox::empty();
    let outcome = sandbox.rbm("train --backend cuda --out run");
    outcome.failed(1, &["not compiled in", "--features cuda"]);
    assert!(sandbox.snapshot().is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn no_adapter_is_an_error() {
    let sandbox = Sandbox::empty();
    let mut command = sandbox.command("train missing.csv --backend wgpu --out run");
    // Vulkan's drivers under the loader's new and old name, then OpenGL's.
    for drivers in [
        "VK_DRIVER_FILES",
        "VK_ICD_FILENAMES",
        "__EGL_VENDOR_LIBRARY_FILENAMES",
    ] {
        command.env(drivers, sandbox.path("none.json"));
    }
    Outcome::from(command.output().unwrap()).failed(1, &["wgpu", "no adapter"]);
    assert!(sandbox.snapshot().is_empty());
}
