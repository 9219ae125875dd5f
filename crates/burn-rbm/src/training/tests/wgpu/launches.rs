//! What a GPU is asked to do, as burn's fusion log tells it. That log is one for the process and is
//! switched on at its start, so the test runs the work in a process of its own.

use std::env;
use std::ops::ControlFlow;
use std::process::Command;

use burn::tensor::Device;
use burn_rbm_kernels::{Noise, Thinning};

use crate::primitives::{Fused, Portable, Primitives};
use crate::sampling::{Bridge, Ensemble};
use crate::testing::{Plain, device};
use crate::{
    Backend, Generator, Progress, Rbm, RbmConfig, Schedule, TrainerConfig, Units, VisibleLayer,
};

const TEST: &str = "launches::draws_sweeps_and_steps_take_few_launches_and_upload_nothing";
const LOG: &str = "BURN_FUSION_LOG";

/// Ends a section of the log.
fn mark(device: &Device, name: &str) {
    device.sync().unwrap();
    eprintln!("§{name}");
}

/// A sweep as training takes it, and one as sampling does.
fn sweeps(rbm: &Rbm, device: &Device) {
    let machine = rbm.machine(Fused::new(device).unwrap());
    let [visible, hidden] = rbm
        .dims()
        .map(|units| Plain::binary(0, [4, units], 0.5).tensor(device));
    let bridge = Bridge::new(&machine, None);
    let mut chains = Ensemble::new(hidden, 1);
    let mut sweepers = chains.sweepers(&bridge);
    let mut generator = Generator::new(0);
    for name in ["upload", "plan", "sweep"] {
        let _kept = machine.gibbs(visible.clone(), 1, &mut generator);
        mark(device, name);
        let _kept = chains.step(&bridge, &mut sweepers, 1.0, None, &mut generator);
        mark(device, name);
    }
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

    let one_hot = VisibleLayer::binary(2).then(Units::Categorical, 4);
    for (visible, hidden) in [
        (VisibleLayer::binary(6), Units::Bernoulli),
        (VisibleLayer::gaussian(6), Units::Relu),
        (one_hot.clone(), Units::Gaussian),
        (one_hot, Units::Drelu),
    ] {
        let config = RbmConfig::for_layer(visible, 8).with_hidden_units(Some(hidden));
        sweeps(&config.init(device).unwrap(), device);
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
    operations(section).filter(is_launch).count()
}

fn operations(section: &str) -> impl Iterator<Item = &str> {
    let is_operation = |line: &&str| line.starts_with(|first: char| first.is_ascii_digit());
    section.lines().filter(is_operation)
}

#[test]
fn draws_sweeps_and_steps_take_few_launches_and_upload_nothing() {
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
    assert_eq!(counts("sweep"), [3, 4, 4, 4, 4, 4, 4, 4]);
    // Three products with what follows each, two sums of columns, and a step of each parameter.
    assert_eq!(counts("step"), [8]);
    for pair in sections("step") {
        assert!(operations(pair[0]).count() <= 20, "{}", pair[0]);
    }
    for pair in ["draw", "sweep", "step"].into_iter().flat_map(sections) {
        // The keys and the rate are new, but the plans are not.
        assert!(!pair[0].contains("exploration") && !pair[0].contains("Init::"));
    }
}
