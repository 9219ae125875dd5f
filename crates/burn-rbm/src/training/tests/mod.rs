mod gaps;
mod gaussian;
mod masks;
mod resuming;
mod runs;
#[cfg(feature = "wgpu")]
mod wgpu;
