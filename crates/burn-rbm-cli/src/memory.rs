//! Refusing a model that the machine cannot hold, before any of it is made.

use anyhow::Result;
use sysinfo::{MemoryRefreshKind, System};

use crate::failure::wrong_call;

/// The bytes that training takes for a weight: in the first model, in the one that is stepped and in
/// the one that is kept, and in a checkpoint of the last two. Momentum takes more.
const TRAINING_BYTES: u64 = 5 * size_of::<f32>() as u64;

/// Less is not worth asking the system about.
const ALWAYS_FITS: u64 = 64 << 20;

/// For layers of these `[inputs, outputs]`.
pub(crate) fn require_room_to_train(layers: impl IntoIterator<Item = [usize; 2]>) -> Result<()> {
    let weights = layers
        .into_iter()
        .map(|[inputs, outputs]| (inputs as u64).saturating_mul(outputs as u64));
    let weights = weights.fold(0, u64::saturating_add);
    let needed = weights.saturating_mul(TRAINING_BYTES);
    match (needed > ALWAYS_FITS).then(capacity).flatten() {
        Some(capacity) if needed > capacity => Err(wrong_call!(
            "training {weights} weights takes at least {:.1} GB of memory, and there are {:.1} GB; lower --hidden, or use fewer columns",
            needed as f64 / 1e9,
            capacity as f64 / 1e9
        )),
        _ => Ok(()),
    }
}

/// The memory and the swap of the machine or of its container, if the system tells.
fn capacity() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::everything());
    let memory = system
        .cgroup_limits()
        .map_or(system.total_memory(), |limits| limits.total_memory);
    (memory > 0).then(|| memory.saturating_add(system.total_swap()))
}
