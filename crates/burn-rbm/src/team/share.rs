//! One rank's rows of a batch, or its chains.

use std::ops::Range;

use super::Team;

/// The ranks take consecutive rows, in their order. With fewer rows than ranks some are idle. Those
/// work on the first row and count it as nothing, since no matrix is without rows.
#[derive(Clone, Debug)]
pub(crate) struct Share {
    pub(crate) team: Team,
    /// The rows of all the ranks.
    pub(crate) total: usize,
    own: Range<usize>,
}

impl Share {
    pub(crate) fn new(team: &Team, total: usize) -> Self {
        Self {
            team: team.clone(),
            total,
            own: team.share(total),
        }
    }

    /// Those that it works on.
    pub(crate) fn rows(&self) -> Range<usize> {
        match self.is_idle() {
            true => 0..1,
            false => self.own.clone(),
        }
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.own.is_empty()
    }

    /// What each of its rows counts for in a mean over all the rows that is to have this `weight`.
    pub(crate) fn of_mean(&self, weight: f32) -> f32 {
        match self.is_idle() {
            true => 0.0,
            false => weight / self.total as f32,
        }
    }
}
