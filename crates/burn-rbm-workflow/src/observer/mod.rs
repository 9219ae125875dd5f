//! What the work has to tell while it goes on.

mod note;
mod progress;
mod warning;

pub use note::{BinaryValues, GapFate, Kind, Note};
pub use progress::{Derived, Meter, Observer, Silent, Start, Subject, Watch, Work};
pub use warning::{Flaw, Misfit, Warning};
