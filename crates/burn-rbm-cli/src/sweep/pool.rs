//! Doing the runs that are missing, several at a time.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use burn_rbm::{Checkpoint, Error};
use burn_rbm_workflow::Checkpoints;

use super::contest::{Contest, Turn, turns};
use super::folder::{POLL, SweepFolder};
use super::group::Design;
use super::job::Task;
use super::record::{Criterion, Record, Status};
use super::shard::Shard;
use super::tally::Tally;
use super::worker;
use crate::console::Console;
use crate::failure::wrong_call;
use crate::interrupt::{self, Interrupt};

use super::config::Config;

const INTERRUPTED: &str = "interrupted; the same command goes on from there";

pub(crate) struct Pool<'a> {
    pub(crate) design: &'a Design,
    pub(crate) folder: &'a SweepFolder,
    pub(crate) shard: Option<Shard>,
    /// The most runs at a time, and the threads that they share.
    pub(crate) jobs: NonZeroUsize,
    pub(crate) threads: NonZeroUsize,
}

impl Pool<'_> {
    pub(crate) fn run(&self, console: Console) -> Result<()> {
        let tally = Mutex::new(Tally::new(self.design, self.shard, console)?);
        let interrupt = Interrupt::watch();
        for stage in 0..self.design.stages() {
            let turns = turns(&Contest::all(self.design, Some(self.folder)), stage);
            turns
                .iter()
                .try_for_each(|turn| self.require_criterion(&turn.record))?;
            let mut own = VecDeque::new();
            let mut others = VecDeque::new();
            for (position, turn) in turns.into_iter().enumerate() {
                match self.shard.is_none_or(|shard| shard.owns(position)) {
                    true if !turn.record.is_settled() => own.push_back(turn),
                    false if turn.record.status == Status::Pending => others.push_front(turn),
                    _ => {}
                }
            }
            locked(&tally).begin(stage, own.iter().map(|turn| turn.job));
            // The next stage depends on all of this one. To wait for a shard that has not started
            // could be to wait for ever, so its runs are taken over, from the far end.
            if stage + 1 < self.design.stages() {
                own.append(&mut others);
            }
            let queue = Mutex::new(own);
            let count = self.jobs.get().min(locked(&queue).len());
            let threads = Config::of("threads", (self.threads.get() / count.max(1)).max(1) as i64)?;
            thread::scope(|scope| {
                let work = || {
                    self.drain(&queue, &threads, &tally)
                        .inspect_err(|_| locked(&queue).clear())
                };
                let lanes = Vec::from_iter((0..count).map(|_| scope.spawn(work)));
                lanes
                    .into_iter()
                    .try_for_each(|lane| lane.join().ok().context("a run's thread failed")?)
            })?;
        }
        drop(interrupt);
        ensure!(!interrupt::has_come(), INTERRUPTED);
        Ok(())
    }

    fn drain(
        &self,
        queue: &Mutex<VecDeque<Turn<'_>>>,
        threads: &Config,
        tally: &Mutex<Tally>,
    ) -> Result<()> {
        let next = || locked(queue).pop_front();
        while let Some(turn) = next() {
            ensure!(!interrupt::has_come(), INTERRUPTED);
            let id = &turn.job.id;
            let Some(_lock) = self.folder.try_lock(id)? else {
                locked(queue).push_back(turn);
                thread::sleep(POLL);
                continue;
            };
            // Another shard, or an equal run of this one, may have done it meanwhile.
            let status = self.folder.record(id).status;
            if status != turn.record.status && status != Status::Pending {
                locked(tally).skip(turn.job);
                continue;
            }
            let out = self.folder.run(id);
            let checkpoint = Checkpoints::path(&out, 0);
            // However a run ended, it goes on from its checkpoint, unless that is damaged.
            let is_resumable = match Checkpoint::load(&checkpoint) {
                Err(Error::CheckpointFile { .. }) => false,
                _ => checkpoint.exists(),
            };
            if out.exists() && !is_resumable {
                fs::remove_dir_all(&out)
                    .with_context(|| format!("cannot clear {}", out.display()))?;
            }
            let config = turn.job.task.config.clone().under(threads);
            let (record, warnings) = worker::start(
                &Task {
                    config,
                    ..turn.job.task
                },
                &out,
            )?;
            // A run that stopped with the whole sweep has not failed.
            ensure!(record.is_settled() || !interrupt::has_come(), INTERRUPTED);
            self.folder.save(id, &record)?;
            if record.is_settled() {
                let _ = fs::remove_file(checkpoint);
            }
            locked(tally).finish(&turn, &record, warnings);
            self.require_criterion(&record)?;
        }
        Ok(())
    }

    /// Only the data shows whether it has labels, so the first run that ends has to.
    fn require_criterion(&self, record: &Record) -> Result<()> {
        match self.design.select {
            Some(Criterion::Error)
                if record.is_sound() && Criterion::Error.loss(record).is_none() =>
            {
                Err(wrong_call!(
                    "select = \"error\" needs labels, and a probe or a classifier"
                ))
            }
            _ => Ok(()),
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
