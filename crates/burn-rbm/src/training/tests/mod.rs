#[cfg(feature = "wgpu")]
mod feed;
#[cfg(feature = "wgpu")]
mod launches;
mod masks;
mod runs;
