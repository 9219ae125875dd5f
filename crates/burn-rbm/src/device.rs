//! Choosing a device without risking a panic.

use burn::tensor::Device;

use crate::{Backend, Error, Result};

impl Backend {
    /// This backend's default device.
    pub fn device(self) -> Result<Device> {
        match self {
            #[cfg(feature = "flex")]
            Self::Flex => Ok(Device::flex()),
            #[cfg(feature = "ndarray")]
            #[allow(deprecated)]
            Self::NdArray => Ok(Device::ndarray()),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => wgpu(),
            #[cfg(feature = "cuda")]
            Self::Cuda => cuda(),
            #[allow(unreachable_patterns)]
            backend => Err(Error::BackendMissing { backend }),
        }
    }

    /// Whether `device` is that of flex or ndarray, whose tensors are in the CPU's memory.
    pub fn is_cpu(device: &Device) -> bool {
        let owns = |backend: Self| backend.device().is_ok_and(|own| own == *device);
        owns(Self::Flex) || owns(Self::NdArray)
    }
}

/// burn lets a wgpu device be initialized only once, so the outcome is kept.
#[cfg(feature = "wgpu")]
fn wgpu() -> Result<Device> {
    static DEVICE: std::sync::OnceLock<Result<Device, String>> = std::sync::OnceLock::new();
    let outcome = DEVICE.get_or_init(|| {
        Device::wgpu_options()
            .init()
            .map_err(|error| error.to_string())
    });
    outcome.clone().map_err(|reason| Error::NoAdapter {
        backend: Backend::Wgpu,
        reason,
    })
}

#[cfg(feature = "cuda")]
fn cuda() -> Result<Device> {
    if Device::enumerate(burn::tensor::DeviceType::Cuda).is_empty() {
        return Err(Error::NoAdapter {
            backend: Backend::Cuda,
            reason: "there is no NVIDIA GPU, or its driver is not installed".to_owned(),
        });
    }
    Ok(Device::cuda(0))
}
