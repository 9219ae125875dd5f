//! Declaring a setting once: its name, type, default and help.
//!
//! From that, [`settings!`] makes a field, a `with_` method, a key of config files, a flag, and a
//! method that gives the value or the default.

#[cfg(feature = "clap")]
pub(crate) mod flags;
pub(crate) mod forms;
mod group;

pub(crate) use group::{Entry, Group, IntoValue, Named, Scope, Slot, settings};
