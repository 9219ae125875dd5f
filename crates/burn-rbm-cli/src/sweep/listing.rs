//! What `--dry-run` prints.

use std::fmt;

use serde::Serialize;

use super::config::Config;
use super::contest::{Contest, turns};
use super::group::Design;
use super::record::Status;
use super::shard::Shard;

#[derive(Serialize)]
pub(crate) struct Listing {
    runs: Vec<Run>,
    /// The most runs, in all shards, whose settings depend on results still to come.
    later_runs: usize,
}

#[derive(Serialize)]
struct Run {
    run: String,
    stage: usize,
    status: Status,
    name: String,
    settings: Config,
}

impl Listing {
    pub(crate) fn new(design: &Design, contests: &[Contest<'_>], shard: Option<Shard>) -> Self {
        let mut runs = Vec::new();
        for stage in 0..design.stages() {
            let turns = turns(contests, stage).into_iter().enumerate();
            let own = turns.filter(|(position, _)| shard.is_none_or(|shard| shard.owns(*position)));
            runs.extend(own.map(|(_, turn)| Run {
                run: turn.job.id.to_string(),
                stage: stage + 1,
                status: turn.record.status,
                name: turn.name,
                settings: turn.job.task.config.clone(),
            }));
        }
        let open = contests.iter().filter(|contest| contest.is_open());
        let later = open.flat_map(|Contest { group, rounds }| {
            (rounds.len()..group.keeps.len()).map(|stage| group.runs(stage))
        });
        Self {
            runs,
            later_runs: later.sum(),
        }
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Run {
            run,
            stage,
            status,
            name,
            ..
        } in &self.runs
        {
            writeln!(out, "{run}  stage {stage}  {status:<8}  {name}")?;
        }
        let open = self
            .runs
            .iter()
            .filter(|run| matches!(run.status, Status::Pending | Status::Failed));
        write!(out, "{} of {} runs to do", open.count(), self.runs.len())?;
        match self.later_runs {
            0 => Ok(()),
            later => write!(out, ", and up to {later} more in later stages"),
        }
    }
}
