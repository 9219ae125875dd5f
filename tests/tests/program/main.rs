//! The program `rbm`, from its arguments to its files.

#![cfg(test)]

mod applying;
mod backends;
mod bad_input;
mod classifying;
mod clustered;
mod column_types;
mod compatibility;
#[cfg(target_os = "linux")]
mod convolutional;
mod distributed;
mod families;
mod family_defaults;
mod faults;
mod files;
mod gaussian;
mod generating;
mod groups;
mod heat_maps;
mod in_memory;
mod large_data;
mod likelihood;
mod manual;
mod modules;
mod outputs;
mod own_data;
mod patches;
mod ratings;
mod real_data;
mod records;
mod regularizers;
mod resuming;
mod row_weights;
mod settings;
#[cfg(unix)]
mod signals;
mod stacks;
mod supervised;
mod sweeps;
mod tables;
mod terminal;
mod training;
mod unit_types;
mod workflow;

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        let error = (found - expected).abs();
        assert!(error <= tolerance, "value {index}: {found}, not {expected}");
    }
}

#[track_caller]
fn number(json: &serde_json::Value, pointer: &str) -> f64 {
    let found = json.pointer(pointer).and_then(serde_json::Value::as_f64);
    found.unwrap_or_else(|| panic!("no number at {pointer} in {json:#}"))
}

/// Sends a signal such as `INT`.
#[cfg(unix)]
fn signal(child: &std::process::Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    let status = std::process::Command::new("sh")
        .args(["-c", &kill])
        .status();
    assert!(status.unwrap().success());
}
