mod distributed;
mod gaps;
mod gauge;
mod gaussian;
mod masks;
mod resuming;
mod runs;
mod sessions;
mod streamed_gaps;
#[cfg(feature = "wgpu")]
mod wgpu;
