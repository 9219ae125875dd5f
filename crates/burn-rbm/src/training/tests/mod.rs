mod gaps;
mod gaussian;
mod masks;
mod runs;
#[cfg(feature = "wgpu")]
mod wgpu;
