//! A sweep's progress, and the time that it has left.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::contest::Turn;
use super::group::Design;
use super::job::{Job, RunId};
use super::record::{Criterion, Record};
use super::shard::Shard;
use crate::console::Console;

pub(super) struct Tally {
    console: Console,
    bar: Option<ProgressBar>,
    started: Instant,
    select: Option<Criterion>,
    /// The runs of the stages to come, as many as the plan allows for.
    ahead: Vec<Load>,
    /// The weights of this stage's runs that are still to do.
    open: HashMap<RunId, f64>,
    done: Load,
    warned: HashSet<String>,
}

#[derive(Clone, Copy, Default)]
struct Load {
    runs: usize,
    weight: f64,
}

impl Tally {
    pub(super) fn new(design: &Design, shard: Option<Shard>, console: Console) -> Result<Self> {
        let shards = shard.map_or(1, Shard::count);
        let ahead = (0..design.stages()).map(|stage| {
            let mut load = Load::default();
            for group in &design.groups {
                let weight = group
                    .typical_jobs(stage)
                    .first()
                    .map_or(0.0, |job| job.weight);
                load.runs += group.runs(stage);
                load.weight += weight * group.runs(stage) as f64 / shards as f64;
            }
            Load {
                runs: load.runs.div_ceil(shards),
                ..load
            }
        });
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} runs{msg}")?;
        Ok(Self {
            console,
            bar: console
                .bar()
                .map(|bar| bar.with_style(style).with_finish(ProgressFinish::AndClear)),
            started: Instant::now(),
            select: design.select,
            ahead: ahead.collect(),
            open: HashMap::new(),
            done: Load::default(),
            warned: HashSet::new(),
        })
    }

    pub(super) fn begin<'a>(&mut self, stage: usize, jobs: impl Iterator<Item = &'a Job>) {
        self.ahead[stage] = Load::default();
        self.open = jobs.map(|job| (job.id.clone(), job.weight)).collect();
        self.draw();
    }

    pub(super) fn skip(&mut self, job: &Job) {
        self.open.remove(&job.id);
        self.draw();
    }

    pub(super) fn finish(&mut self, turn: &Turn<'_>, record: &Record, mut warnings: Vec<String>) {
        self.done.runs += 1;
        self.done.weight += turn.job.weight;
        self.skip(turn.job);
        warnings.retain(|warning| self.warned.insert(warning.clone()));
        warnings.extend(
            record
                .message
                .iter()
                .map(|message| format!("failed: {message}")),
        );
        let criteria = self.select.into_iter().chain(Criterion::PREFERRED);
        let figure = criteria
            .map(Criterion::figure)
            .find(|figure| record.valid.contains_key(figure));
        let outcome = match figure.filter(|_| record.is_sound()) {
            Some(figure) => {
                let (name, factor) = figure.shown();
                format!("validation {name} {:.2}", factor * record.valid[&figure])
            }
            None => record.status.to_string(),
        };
        let say = || {
            let done = self.done.runs;
            let all = self.runs();
            let left = self.time_left();
            self.console.progress(format_args!(
                "run {done}/{all}{left}: {}: {outcome}",
                turn.name
            ));
            warnings
                .iter()
                .for_each(|warning| self.console.warn(format_args!("{}: {warning}", turn.name)));
        };
        match &self.bar {
            Some(bar) => bar.suspend(say),
            None => say(),
        }
    }

    fn runs(&self) -> usize {
        self.done.runs + self.open.len() + self.ahead.iter().map(|load| load.runs).sum::<usize>()
    }

    /// It takes a run's time to go by its most epochs.
    fn time_left(&self) -> String {
        let left: f64 = self
            .open
            .values()
            .chain(self.ahead.iter().map(|load| &load.weight))
            .sum();
        match Duration::try_from_secs_f64(
            self.started.elapsed().as_secs_f64() * left / self.done.weight,
        ) {
            Ok(time) if left > 0.0 => format!(", about {} left", HumanDuration(time)),
            _ => String::new(),
        }
    }

    fn draw(&self) {
        if let Some(bar) = &self.bar {
            bar.set_length(self.runs() as u64);
            bar.set_position(self.done.runs as u64);
            bar.set_message(self.time_left());
        }
    }
}
