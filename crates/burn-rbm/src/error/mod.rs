//! What can go wrong.

mod checks;
mod kind;
mod variants;

pub(crate) use checks::{
    require, require_depth, require_deviations, require_device, require_finite, require_size,
    require_some, require_strength,
};
pub use kind::{ModelKind, Side};
pub use variants::{Error, Result};
