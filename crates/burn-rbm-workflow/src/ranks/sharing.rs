//! How the ranks of a run divide its data.

use std::ops::Range;
use std::sync::Arc;

use burn_rbm::Team;
use burn_rbm_data::{ReadOptions, Readers};

#[derive(Clone, Debug, Default)]
pub(crate) struct Sharing {
    pub(crate) team: Team,
    pub(crate) reading: Reading,
}

/// What a rank reads of a large array. It bears on the order of the rows, and so a run keeps to it
/// however many ranks go on with it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Reading {
    #[default]
    Whole,
    OwnShare,
}

impl Sharing {
    pub(crate) fn apply(&self, options: ReadOptions) -> ReadOptions {
        match self.reading {
            Reading::Whole => options,
            Reading::OwnShare => options.with_readers(Arc::new(self.clone())),
        }
    }
}

impl Readers for Sharing {
    fn share(&self, rows: usize) -> Range<usize> {
        self.team.share(rows)
    }

    /// The team keeps a failure, and gives it again at its next call.
    fn gather(&self, own: Vec<u8>) -> Option<Vec<Vec<u8>>> {
        self.team.gather(own).ok()
    }
}
