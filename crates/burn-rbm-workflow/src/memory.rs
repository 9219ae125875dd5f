//! How much memory there is, and refusing work that it cannot hold before any of it is begun.

use std::env;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::error::{Load, Result, SettingError};

const FLOAT: f64 = size_of::<f32>() as f64;

/// Training holds a weight in the first model, in the one that is stepped and in the one that is
/// kept, and in a checkpoint of the last two. Momentum takes more.
const COPIES_OF_A_WEIGHT: f64 = 5.0;

/// A step holds each unit of a row for the data, for the chains, and as a draw.
const COPIES_OF_A_UNIT: f64 = 3.0;

/// Less is not worth asking the system about.
const ALWAYS_FITS: f64 = (64 << 20) as f64;

/// Data is copied once when rows are held out, and the model needs room too.
const PARTS_FOR_DATA: u64 = 3;

/// The bytes that the process may have, for a limit that the system does not tell of.
const LIMIT_VARIABLE: &str = "RBM_MEMORY_LIMIT";

/// The most bytes that one data set may take, if that is known. A larger one stays in its file.
pub(crate) fn room_for_data() -> Result<Option<u64>> {
    Ok(capacity()?.map(|bytes| bytes / PARTS_FOR_DATA))
}

/// For layers of these `[inputs, outputs]`, and steps on so many `rows` or chains.
pub(crate) fn require_room_to_train(layers: &[[usize; 2]], rows: usize) -> Result<()> {
    let sizes = layers.iter().map(|layer| layer.map(|size| size as f64));
    let weights: f64 = sizes.clone().map(|[below, above]| below * above).sum();
    let units = sizes
        .map(|[below, above]| below + above)
        .fold(0.0, f64::max);
    let for_weights = weights * COPIES_OF_A_WEIGHT * FLOAT;
    let for_a_step = rows as f64 * units * COPIES_OF_A_UNIT * FLOAT;
    require_room(for_weights, Load::Weights { weights })?;
    require_room(for_weights + for_a_step, Load::Step { rows, units })
}

/// For a probe of so many `rows` of `features`, which it holds all at once.
pub(crate) fn require_room_to_probe(rows: usize, features: usize) -> Result<()> {
    require_room(
        rows as f64 * features as f64 * FLOAT,
        Load::Probe { rows, features },
    )
}

/// For training on ratings, which holds a triangle of `f64` sums for each item, and several rows.
pub(crate) fn require_room_for_ratings(users: usize, items: usize, hidden: usize) -> Result<()> {
    let [users, items, hidden] = [users, items, hidden].map(|count| count as f64);
    let weights = items * hidden;
    let floats = weights * (hidden + 20.0) + 4.0 * users * hidden;
    require_room(floats * FLOAT, Load::Weights { weights })
}

fn require_room(needed: f64, load: Load) -> Result<()> {
    if needed <= ALWAYS_FITS {
        return Ok(());
    }
    match capacity()? {
        Some(capacity) if needed > capacity as f64 => Err(SettingError::Memory {
            load,
            needed,
            capacity,
        }
        .into()),
        _ => Ok(()),
    }
}

/// The bytes that this process may have, if the user or the system tells.
fn capacity() -> Result<Option<u64>> {
    let Some(value) = env::var_os(LIMIT_VARIABLE).filter(|value| !value.is_empty()) else {
        return Ok(system_capacity());
    };
    let value = value.to_string_lossy().into_owned();
    match value.parse() {
        Ok(bytes) => Ok(Some(bytes)),
        Err(_) => Err(SettingError::MemoryLimit { value }.into()),
    }
}

fn system_capacity() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::everything());
    let own = sysinfo::get_current_pid().ok()?;
    let processes = ProcessesToUpdate::Some(&[own]);
    system.refresh_processes_specifics(processes, false, ProcessRefreshKind::nothing());
    // The first is a job's limit. The second is a container's, where the job's group is hidden.
    let limits = [
        system.process(own).and_then(|own| own.cgroup_limits()),
        system.cgroup_limits(),
    ];
    let limits = limits.into_iter().flatten();
    let limit = limits.map(|limits| limits.total_memory).min();
    usable(system.total_memory(), system.total_swap(), limit)
}

/// The machine's swap is not promised to a process whose memory has a `limit`.
fn usable(memory: u64, swap: u64, limit: Option<u64>) -> Option<u64> {
    let limit = limit.filter(|&limit| limit < memory);
    (memory > 0).then(|| limit.unwrap_or(memory.saturating_add(swap)))
}

#[cfg(test)]
mod tests {
    use super::usable;

    #[test]
    fn swap_counts_only_without_a_limit() {
        assert_eq!(usable(64, 32, None), Some(96));
        assert_eq!(usable(64, 32, Some(64)), Some(96));
        assert_eq!(usable(64, 32, Some(8)), Some(8));
        assert_eq!(usable(0, 0, None), None);
    }
}
