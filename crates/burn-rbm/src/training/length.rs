//! The length of a session.

use super::{Contrastive, Schedule};
use crate::error::require;
use crate::{Error, Result};

/// How long a [`Session`](super::Session) goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// So many steps, which the [`Schedule`] and any averaging follow.
    Steps(u64),
    /// For as long as data comes. The schedule must be constant or one of burn's, with no averaging.
    Open,
}

impl Length {
    pub(super) fn check(self, method: &Contrastive) -> Result<()> {
        let config = &method.config;
        let falls = config.schedule != Schedule::Constant && method.scheduler.is_none();
        let setting = match self {
            Self::Steps(steps) => {
                return require(steps > 0, "the length", "at least 1 step", steps);
            }
            Self::Open if falls => "a falling schedule",
            Self::Open if config.averaging > 0.0 => "averaging",
            Self::Open => return Ok(()),
        };
        Err(Error::OpenLength { setting })
    }

    pub(super) fn steps(self) -> u64 {
        match self {
            Self::Steps(steps) => steps,
            Self::Open => u64::MAX,
        }
    }
}
