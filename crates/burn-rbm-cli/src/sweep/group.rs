//! Every run that a plan could call for, each checked before any is started.

use std::collections::HashSet;

use anyhow::{Context, Result};
use burn_rbm::Backend;

use super::config::Config;
use super::grid::{Change, Choice, LAMBDA, MOST_RUNS, product, too_many};
use super::job::{Job, Jobs, Task};
use super::plan::{Part, Plan, Stage};
use super::record::Criterion;
use crate::failure::wrong_call;
use crate::runtime::Runtime;

pub(crate) struct Design {
    /// The names of the comparisons, and the keys of the grids.
    pub(super) comparisons: Vec<String>,
    pub(super) keys: Vec<String>,
    pub(super) groups: Vec<Group>,
    pub(super) select: Option<Criterion>,
}

/// One case of each comparison. It gets one winner.
pub(super) struct Group {
    pub(super) cases: Vec<String>,
    /// For each stage, how many candidates it passes on.
    pub(super) keeps: Vec<usize>,
    pub(super) candidates: Vec<Candidate>,
}

/// A point of a grid.
pub(super) struct Candidate {
    choices: Vec<Choice>,
    /// For each stage, a run for each seed.
    pub(super) jobs: Vec<Vec<Job>>,
}

impl Design {
    /// A `backend` from the command line overrides the plan's.
    pub(crate) fn new(plan: &Plan, backend: Option<Backend>) -> Result<Self> {
        let backend = backend.map(|name| Config::of("backend", toml::Value::try_from(name)?));
        let mut maker = Maker {
            flags: backend.transpose()?.unwrap_or_default(),
            select: plan.select,
            jobs: Jobs::default(),
            count: 0,
            uses_lambda: None,
        };
        let mut groups = Vec::new();
        for cases in product(plan.comparisons.iter().map(|each| &each.cases[..]))? {
            let part = cases
                .iter()
                .fold(plan.base.clone(), |part, case| part.under(&case.part));
            let names = Vec::from_iter(cases.iter().map(|case| case.name.clone()));
            groups.push(maker.group(names, part)?);
        }
        if maker.uses_lambda == Some(false) {
            return Err(wrong_call!(
                "{LAMBDA} needs a regularizer, or a preset that names one"
            ));
        }
        let mut keys = Vec::new();
        for candidate in groups.iter().flat_map(|group| &group.candidates) {
            for Choice { key, .. } in &candidate.choices {
                keys.extend((!keys.contains(key)).then(|| key.clone()));
            }
        }
        Ok(Self {
            comparisons: plan
                .comparisons
                .iter()
                .map(|each| each.name.clone())
                .collect(),
            keys,
            groups,
            select: plan.select,
        })
    }

    pub(crate) fn stages(&self) -> usize {
        self.groups
            .iter()
            .map(|group| group.keeps.len())
            .max()
            .unwrap_or(0)
    }

    /// The backend and the threads of each run.
    pub(crate) fn runtimes(&self) -> impl Iterator<Item = Runtime> {
        let candidates = self.groups.iter().flat_map(|group| &group.candidates);
        candidates.flat_map(|candidate| candidate.jobs.iter().flatten().map(|job| job.runtime))
    }
}

impl Group {
    /// The most candidates that a stage can have.
    pub(super) fn places(&self, stage: usize) -> usize {
        self.keeps[..stage]
            .iter()
            .copied()
            .fold(self.candidates.len(), usize::min)
    }

    /// The runs of one candidate in a stage, if the group has that stage.
    pub(super) fn typical_jobs(&self, stage: usize) -> &[Job] {
        self.candidates[0]
            .jobs
            .get(stage)
            .map_or(&[], Vec::as_slice)
    }

    /// The most runs that a stage can have.
    pub(super) fn runs(&self, stage: usize) -> usize {
        match self.typical_jobs(stage).len() {
            0 => 0,
            seeds => seeds * self.places(stage),
        }
    }

    /// Its cases, followed by `rest`.
    pub(super) fn describe(&self, rest: impl IntoIterator<Item = String>) -> String {
        let parts = self
            .cases
            .iter()
            .cloned()
            .chain(rest)
            .filter(|part| !part.is_empty());
        Vec::from_iter(parts).join(", ")
    }
}

impl Candidate {
    pub(super) fn label(&self, key: &str) -> Option<&str> {
        let choice = self.choices.iter().find(|choice| choice.key == key);
        choice.map(|choice| choice.label.as_str())
    }

    /// `learning-rate 0.1, hidden 64`.
    pub(super) fn describe(&self) -> String {
        describe(&self.choices)
    }
}

fn describe(choices: &[Choice]) -> String {
    let parts = choices
        .iter()
        .map(|choice| format!("{} {}", choice.key, choice.label));
    Vec::from_iter(parts).join(", ")
}

struct Maker {
    flags: Config,
    select: Option<Criterion>,
    jobs: Jobs,
    count: usize,
    /// Whether any run has a penalty for `lambda` to set, once one has had that key.
    uses_lambda: Option<bool>,
}

impl Maker {
    fn group(&mut self, cases: Vec<String>, mut part: Part) -> Result<Group> {
        let axes = std::mem::take(&mut part.axes);
        let mut stages = std::mem::take(&mut part.stages);
        if stages.is_empty() {
            stages.push(Stage {
                part: Part::default(),
                keep: 1,
            });
        }
        let keeps = stages.iter().map(|stage| stage.keep).collect();
        let mut group = Group {
            cases,
            keeps,
            candidates: Vec::new(),
        };
        let mut seen = HashSet::new();
        for choices in product(axes.iter().map(|axis| &axis.0[..]))? {
            let choices = Vec::from_iter(choices.into_iter().cloned());
            let place = group.describe([describe(&choices)]);
            let candidate = match self.candidate(&part, choices, &stages) {
                Err(error) if !place.is_empty() => return Err(error.context(place)),
                candidate => candidate?,
            };
            // Values that change nothing, as lambda does without a penalty, make one candidate.
            if seen.insert(Vec::from_iter(
                candidate.jobs.iter().flatten().map(|job| job.id.clone()),
            )) {
                group.candidates.push(candidate);
            }
        }
        Ok(group)
    }

    fn candidate(
        &mut self,
        part: &Part,
        mut choices: Vec<Choice>,
        stages: &[Stage],
    ) -> Result<Candidate> {
        let part = choices.iter().fold(part.clone(), |part, choice| {
            part.with(choice.change.clone())
        });
        let mut jobs = Vec::new();
        let mut has_penalty = false;
        for stage in stages {
            let part = part.clone().under(&stage.part);
            let mut config = part.config.under(&self.flags);
            if let Some(lambda) = part.lambda {
                for name in config.settings()?.named_penalties()? {
                    config =
                        config.under(&Config::of("regularizer", format!("{name}={lambda:?}"))?);
                    has_penalty = true;
                }
                *self.uses_lambda.get_or_insert(false) |= has_penalty;
            }
            let asked = (self.select == Some(Criterion::Likelihood)).then(Default::default);
            let likelihood = part.likelihood.flatten().or(asked);
            let configs = match &part.seeds {
                None => vec![config],
                Some(seeds) => seeds
                    .iter()
                    .map(|&seed| {
                        Ok(config
                            .clone()
                            .under(&Config::of("seed", seed).context("seeds")?))
                    })
                    .collect::<Result<_>>()?,
            };
            self.count += configs.len();
            if self.count > MOST_RUNS {
                return Err(too_many());
            }
            let made = configs
                .into_iter()
                .map(|config| self.jobs.make(Task { config, likelihood }));
            jobs.push(made.collect::<Result<_>>()?);
        }
        choices.retain(|choice| has_penalty || !matches!(choice.change, Change::Lambda(_)));
        Ok(Candidate { choices, jobs })
    }
}
