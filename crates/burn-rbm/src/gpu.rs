//! What a GPU's driver tells of its limits.

use burn::tensor::Device;

use crate::{Error, Result};

pub(crate) struct Gpu {
    /// In `f32` values.
    pub(crate) largest_buffer: usize,
    /// Whether burn rounds the factors of an `f32` product to TF32, which has 10 bits of mantissa.
    pub(crate) rounds_factors: bool,
}

impl Gpu {
    /// `None` for a device of another kind.
    #[cfg(feature = "gpu")]
    pub(crate) fn of(device: &Device) -> Option<Self> {
        use burn_dispatch::DispatchDevice;
        use cubecl::ir::{ElemType, FloatKind};

        let device = device.clone().without_autodiff();
        let client = match device.as_dispatch() {
            DispatchDevice::Cube(device) => device.client(),
            #[allow(unreachable_patterns)]
            _ => return None,
        };
        let properties = client.properties();
        let bytes = usize::try_from(properties.memory.max_page_size).unwrap_or(usize::MAX);
        Some(Self {
            largest_buffer: bytes / size_of::<f32>(),
            rounds_factors: properties.supports_type(ElemType::Float(FloatKind::TF32)),
        })
    }

    #[cfg(not(feature = "gpu"))]
    pub(crate) fn of(_device: &Device) -> Option<Self> {
        None
    }
}

/// The most `f32` values that one tensor on `device` can hold.
pub(crate) fn largest_buffer(device: &Device) -> usize {
    Gpu::of(device).map_or(usize::MAX, |gpu| gpu.largest_buffer)
}

/// Refuses a tensor of these `dims` that no buffer of `device` can hold.
pub(crate) fn require_buffer(what: &'static str, dims: &[usize], device: &Device) -> Result<()> {
    let values = dims.iter().copied().fold(1, usize::saturating_mul);
    let largest = largest_buffer(device);
    if values <= largest {
        return Ok(());
    }
    Err(Error::BufferTooLarge {
        what,
        bytes: values.saturating_mul(size_of::<f32>()),
        largest: largest * size_of::<f32>(),
    })
}
