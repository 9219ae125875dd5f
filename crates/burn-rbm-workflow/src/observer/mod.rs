//! What the work has to tell while it goes on.

mod narration;
mod note;
mod progress;
mod ratings;
mod warning;

pub use narration::{Line, Narrator, measure_name};
pub use note::{BinaryValues, GapFate, Kind, Note};
pub use progress::{Derived, Meter, Observer, Silent, Start, Subject, Watch, Work};
pub use ratings::{RatingsNote, RatingsWarning};
pub use warning::{Flaw, Misfit, Warning};
