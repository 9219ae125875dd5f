//! The argument of `--shard`.
//!
//! The reports hold no times, so those of a sweep in shards equal those of a whole one.

use std::str::FromStr;

/// `I/N`, with I from 1.
#[derive(Clone, Copy)]
pub(crate) struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Whether a stage's run at this `position`, from 0, is its to do.
    pub(super) fn owns(self, position: usize) -> bool {
        position % self.count == self.index
    }

    pub(super) fn count(self) -> usize {
        self.count
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self {
                index: number - 1,
                count,
            }),
            _ => Err("it must be I/N with I from 1 to N, such as 1/4"),
        }
    }
}
