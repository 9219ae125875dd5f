//! A sweep: a plan becomes groups of candidates, whose runs are done stage by stage and reported.

mod config;
mod contest;
mod folder;
mod grid;
mod group;
mod job;
mod listing;
mod measuring;
mod plan;
mod pool;
mod record;
mod report;
mod shard;
mod tally;
mod worker;

pub(crate) use contest::Contest;
pub(crate) use folder::SweepFolder;
pub(crate) use group::Design;
pub(crate) use listing::Listing;
pub(crate) use plan::Plan;
pub(crate) use pool::Pool;
pub(crate) use report::Report;
pub(crate) use shard::Shard;
pub(crate) use worker::work;
