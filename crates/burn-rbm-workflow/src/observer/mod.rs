//! What the work has to tell while it goes on.

mod note;
mod progress;
mod ratings;
mod warning;

pub use note::{BinaryValues, GapFate, Kind, Note};
pub use progress::{Derived, Meter, Observer, Silent, Start, Subject, Watch, Work};
pub use ratings::{RatingsNote, RatingsWarning};
pub use warning::{Flaw, Misfit, Warning};
