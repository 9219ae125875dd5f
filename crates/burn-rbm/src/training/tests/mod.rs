#[cfg(feature = "wgpu")]
mod feed;
mod masks;
mod runs;
