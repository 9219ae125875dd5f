//! What a GPU is asked to do, as burn's fusion log tells it. That log is one for the process and is
//! switched on at its start, so the test runs the work in a process of its own.

use std::env;
use std::ops::ControlFlow;
use std::process::Command;

use burn::tensor::Device;
use burn_rbm_kernels::{Noise, Thinning};

use crate::primitives::{Portable, Primitives};
use crate::testing::{Plain, device};
use crate::{Backend, Progress, RbmConfig, Schedule, TrainerConfig};

const TEST: &str = "launches::a_draw_is_one_kernel_and_a_step_uploads_nothing";
const LOG: &str = "BURN_FUSION_LOG";

/// Ends a section of the log.
fn mark(device: &Device, name: &str) {
    device.sync().unwrap();
    eprintln!("§{name}");
}

fn work(device: &Device) {
    let ops = Portable::new(device);
    let [matrix, bias] = [4, 1].map(|rows| Plain::uniform(0, [rows, 8]).tensor(device));
    for (seed, name) in [(0, "upload"), (1, "plan"), (2, "draw")] {
        let noise = Noise::new(seed);
        let thinning = Thinning {
            keep: 0.5,
            scale: 1.0,
            fill: 0.0,
            noise,
        };
        let draws: [&dyn Fn() -> Vec<_>; _] = [
            &|| vec![ops.draw(matrix.clone(), 0.5, &bias, noise)],
            &|| ops.logistic_and_draw(matrix.clone(), &bias, noise).into(),
            &|| vec![ops.bernoulli(&matrix, noise)],
            &|| vec![ops.thin(&matrix, thinning)],
        ];
        for draw in draws {
            let _kept = draw();
            mark(device, name);
        }
    }

    let config = TrainerConfig::new().with_epochs(1).with_batch_size(4);
    let trainer = config.with_schedule(Schedule::Linear).init().unwrap();
    let trainer = trainer.with_callback(|progress| {
        if let Progress::Step { done, .. } = progress {
            mark(device, if done == 4 { "step" } else { "other" });
        }
        ControlFlow::Continue(())
    });
    let rbm = RbmConfig::new(64, 8).init(device).unwrap();
    let data = Plain::uniform(0, [20, 64]).tensor(device);
    trainer.fit(rbm, &data).unwrap();
}

/// The fused kernels in a section, and the operations outside them that are more than views.
fn launches(section: &str) -> usize {
    let mut is_fused = false;
    let is_launch = |line: &&str| {
        let starts_kernel = line.contains("▸ fused");
        is_fused = starts_kernel || (is_fused && !line.contains('▸'));
        let is_free = ["Drop", "Expand", "Slice", "SwapDims"].map(|name| line.contains(name));
        starts_kernel || !(is_fused || is_free.contains(&true))
    };
    let is_operation = |line: &&str| line.starts_with(|first: char| first.is_ascii_digit());
    let operations = section.lines().filter(is_operation);
    operations.filter(is_launch).count()
}

#[test]
fn a_draw_is_one_kernel_and_a_step_uploads_nothing() {
    let Some(device) = device(Backend::Wgpu) else {
        return;
    };
    if env::var_os(LOG).is_some() {
        return work(&device);
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let output = (child.args([TEST, "--nocapture"]).env(LOG, "full").output()).unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");

    let parts: Vec<_> = log.split('§').collect();
    let sections = |name| (parts.windows(2)).filter(move |pair| pair[1].starts_with(name));
    let counts = |name| Vec::from_iter(sections(name).map(|pair| launches(pair[0])));
    assert_eq!(counts("draw"), [1; 4]);
    // Five products with what follows each, two sums of columns and two biases.
    assert!(
        matches!(counts("step")[..], [9..=11]),
        "{:?}",
        counts("step")
    );
    for pair in sections("draw").chain(sections("step")) {
        // The keys and the rate are new, but the plans are not.
        assert!(!pair[0].contains("exploration") && !pair[0].contains("Init::"));
    }
}
