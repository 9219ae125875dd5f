//! The calls that all ranks make together.
//!
//! Each begins with an exchange of what every rank is about to do. A rank that has failed says so
//! there, and so the others end with its message and do not wait for it.

use std::fmt::{self, Display};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Link;
use super::threads::ThreadLink;
use crate::{Error, Result};

/// One process's place among those that train one model. Its [`Default`] is a process alone.
///
/// Give it to a trainer with [`Distributed`](crate::Distributed) data. Every rank must make the same
/// calls in the same order. If one [fails](Self::fail), or drops the last clone of its team, the
/// others get [`Error::Rank`] from their next call.
#[derive(Clone, Default)]
pub struct Team(Option<Arc<Member>>);

struct Member {
    link: Box<dyn Link>,
    end: OnceLock<End>,
    bytes: AtomicU64,
}

enum End {
    Left,
    Failed { rank: usize, message: String },
}

#[derive(Clone, Copy)]
enum Call {
    Gather,
    Sum,
    Leave,
    Fail,
}

impl Team {
    /// The team at the ends of this `link`.
    pub fn new(link: impl Link + 'static) -> Self {
        Self((link.ranks() > 1).then(|| {
            Arc::new(Member {
                link: Box::new(link),
                end: OnceLock::new(),
                bytes: AtomicU64::new(0),
            })
        }))
    }

    /// The places of a team within this process, one for each of so many threads. It lets you try
    /// distributed code without a cluster.
    pub fn of_threads(ranks: NonZeroUsize) -> Vec<Self> {
        ThreadLink::all(ranks.get()).map(Self::new).collect()
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.0.as_ref().map_or(0, |member| member.link.rank())
    }

    /// The number of processes that it began with.
    pub fn ranks(&self) -> usize {
        self.0.as_ref().map_or(1, |member| member.link.ranks())
    }

    /// Whether it has no others, or has [left](Self::leave) them.
    pub fn is_alone(&self) -> bool {
        self.member().is_none()
    }

    /// The bytes of all that it has gathered and summed.
    pub fn bytes(&self) -> u64 {
        let count = |member: &Arc<Member>| member.bytes.load(Ordering::Relaxed);
        self.0.as_ref().map_or(0, count)
    }

    /// This rank's part of so many things. The parts follow one another in the ranks' order.
    pub fn share(&self, count: usize) -> Range<usize> {
        if self.is_alone() {
            return 0..count;
        }
        let start = |rank: usize| (rank * count).div_ceil(self.ranks());
        start(self.rank())..start(self.rank() + 1)
    }

    /// The rank whose [`share`](Self::share) of so many things has the one at `index`.
    pub(crate) fn owner(&self, index: usize, count: usize) -> usize {
        index * self.ranks() / count
    }

    /// The bytes of each rank.
    pub fn gather(&self, own: Vec<u8>) -> Result<Vec<Vec<u8>>> {
        let Some(member) = self.member() else {
            return Ok(vec![own]);
        };
        let lengths = member.announce(Call::Gather, &own)?;
        member.gather(&own, &lengths)
    }

    /// The value of each rank.
    pub fn all<T: Serialize + DeserializeOwned>(&self, own: T) -> Result<Vec<T>> {
        if self.is_alone() {
            return Ok(vec![own]);
        }
        let mut bytes = Vec::new();
        ciborium::into_writer(&own, &mut bytes).map_err(link_error)?;
        let read = |bytes: Vec<u8>| ciborium::from_reader(&bytes[..]).map_err(link_error);
        self.gather(bytes)?.into_iter().map(read).collect()
    }

    /// The value of rank 0. It is for a figure that steers the run, since processors round differently.
    pub fn first<T: Serialize + DeserializeOwned>(&self, own: T) -> Result<T> {
        Ok(self.all(own)?.swap_remove(0))
    }

    /// Refuses ranks that do not all have this value of `what`.
    pub fn require_same<T>(&self, what: &'static str, own: T) -> Result<()>
    where
        T: Serialize + DeserializeOwned + PartialEq,
    {
        let all = self.all(own)?;
        match all.iter().position(|value| *value != all[0]) {
            Some(rank) => Err(Error::RanksDiffer { what, rank }),
            None => Ok(()),
        }
    }

    /// Whether it holds on any rank.
    pub(crate) fn any(&self, holds: bool) -> Result<bool> {
        Ok(self.all(holds)?.contains(&true))
    }

    /// Replaces each value by its sum over the ranks.
    pub(crate) fn sum(&self, values: &mut [f32]) -> Result<()> {
        let Some(member) = self.member() else {
            return Ok(());
        };
        let lengths = member.announce(Call::Sum, bytemuck::cast_slice(values))?;
        if let Some(rank) = lengths.iter().position(|&length| length != lengths[0]) {
            return Err(member.failed(rank, OUT_OF_STEP));
        }
        member.count(lengths[0]);
        member.link.sum(values).map_err(link_error)
    }

    /// Waits until all ranks have done their work together. From then on it is alone.
    pub fn leave(&self) -> Result<()> {
        self.member().map_or(Ok(()), Member::leave)
    }

    /// Ends the work of all ranks with this `message`. If another rank has failed before it, or a
    /// lower one at the same time, that rank's error is the one to report and comes back.
    pub fn fail(&self, message: impl Display) -> Option<Error> {
        let message = message.to_string();
        let outcome = self.member()?.announce(Call::Fail, message.as_bytes());
        let is_own =
            |error: &Error| matches!(error, Error::Rank { rank, .. } if *rank == self.rank());
        outcome.err().filter(|error| !is_own(error))
    }

    fn member(&self) -> Option<&Member> {
        let is_in = |member: &&Member| !matches!(member.end.get(), Some(End::Left));
        self.0.as_deref().filter(is_in)
    }
}

const OUT_OF_STEP: &str = "it is out of step with the other ranks";
const GONE: &str = "it has stopped before the other ranks";

impl Member {
    /// Says what it is about to do with this `payload`, and gives the length of each rank's.
    fn announce(&self, call: Call, payload: &[u8]) -> Result<Vec<usize>> {
        if let Some(End::Failed { rank, message }) = self.end.get() {
            return Err(self.failed(*rank, message));
        }
        let own = [call as u64, payload.len() as u64];
        let sizes = vec![size_of_val(&own); self.link.ranks()];
        let headers = self.link.gather(bytemuck::bytes_of(&own), &sizes);
        let headers: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&headers.map_err(link_error)?);
        let first_to = |call: Call| headers.iter().position(|&[own, _]| own == call as u64);

        if let Some(rank) = first_to(Call::Fail) {
            let mut lengths = vec![0; headers.len()];
            lengths[rank] = headers[rank][1] as usize;
            let own = &payload[..lengths[self.link.rank()]];
            let message = self.link.gather(own, &lengths).map_err(link_error)?;
            return Err(self.failed(rank, &String::from_utf8_lossy(&message)));
        }
        if let Some(rank) = headers.iter().position(|[own, _]| *own != headers[0][0]) {
            return Err(match first_to(Call::Leave) {
                Some(rank) => self.failed(rank, GONE),
                None => self.failed(rank, OUT_OF_STEP),
            });
        }
        Ok(headers.iter().map(|&[_, length]| length as usize).collect())
    }

    fn gather(&self, own: &[u8], lengths: &[usize]) -> Result<Vec<Vec<u8>>> {
        let all = self.link.gather(own, lengths).map_err(link_error)?;
        self.count(all.len());
        let mut rest = &all[..];
        let cut = |&length: &usize| rest.split_off(..length).map(<[u8]>::to_vec);
        let parts = lengths.iter().map(cut).collect::<Option<_>>();
        parts.ok_or_else(|| link_error("too few bytes came"))
    }

    fn leave(&self) -> Result<()> {
        self.announce(Call::Leave, &[])?;
        self.end.get_or_init(|| End::Left);
        Ok(())
    }

    /// Notes that the work has ended because of this `rank`.
    fn failed(&self, rank: usize, message: &str) -> Error {
        let message = message.to_owned();
        self.end.get_or_init(|| End::Failed {
            rank,
            message: message.clone(),
        });
        Error::Rank { rank, message }
    }

    fn count(&self, bytes: usize) {
        self.bytes.fetch_add(bytes as u64, Ordering::Relaxed);
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        if self.end.get().is_none() {
            let _ = self.leave();
        }
    }
}

impl fmt::Debug for Team {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Team(rank {} of {})", self.rank(), self.ranks())
    }
}

fn link_error(cause: impl Display) -> Error {
    Error::Link {
        cause: cause.to_string(),
    }
}
