//! Arrays, sparse matrices and frames that another library holds in memory.

mod buffer;
mod columns;
mod sparse;
mod values;

pub use buffer::Buffer;
pub use columns::FrameColumn;
pub use values::Held;
