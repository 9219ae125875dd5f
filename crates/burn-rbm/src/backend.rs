//! The names of burn's backends.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One of burn's backends, whether or not it is compiled in.
///
/// Any burn [`Device`](burn::tensor::Device) works with this crate. This is a way to get one that reports a missing
/// feature or adapter as an error, where `Device::default()` panics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// burn's CPU backend.
    Flex,
    /// burn's older CPU backend.
    NdArray,
    /// A GPU, through Vulkan, Metal or DirectX.
    Wgpu,
    /// The first NVIDIA GPU.
    Cuda,
}

impl Default for Backend {
    /// The first of flex, ndarray, wgpu and CUDA that is compiled in.
    fn default() -> Self {
        if cfg!(feature = "flex") {
            Self::Flex
        } else if cfg!(feature = "ndarray") {
            Self::NdArray
        } else if cfg!(feature = "wgpu") {
            Self::Wgpu
        } else {
            Self::Cuda
        }
    }
}

impl fmt::Display for Backend {
    /// The name of the backend's cargo feature.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Flex => "flex",
            Self::NdArray => "ndarray",
            Self::Wgpu => "wgpu",
            Self::Cuda => "cuda",
        })
    }
}
