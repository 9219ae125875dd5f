//! Reading a plan file.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result};
use burn_rbm_workflow::read_toml;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::config::Config;
use super::grid::{Axis, Change, Choice, LAMBDA};
use super::job::Annealing;
use super::record::Criterion;
use crate::failure::wrong_call;

pub(crate) struct Plan {
    pub(super) base: Part,
    pub(super) comparisons: Vec<Comparison>,
    pub(super) select: Option<Criterion>,
}

/// Cases that each get a winner of their own.
pub(super) struct Comparison {
    pub(super) name: String,
    pub(super) cases: Vec<Case>,
}

pub(super) struct Case {
    pub(super) name: String,
    pub(super) part: Part,
}

/// What the plan's top level, a case or a stage says of its runs.
#[derive(Clone, Default)]
pub(super) struct Part {
    pub(super) config: Config,
    pub(super) lambda: Option<f64>,
    pub(super) axes: Vec<Axis>,
    pub(super) seeds: Option<Vec<u32>>,
    /// The inner `None` turns it off.
    pub(super) likelihood: Option<Option<Annealing>>,
    pub(super) stages: Vec<Stage>,
}

#[derive(Clone)]
pub(super) struct Stage {
    pub(super) part: Part,
    /// How many candidates go on to the next stage.
    pub(super) keep: usize,
}

impl Plan {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::of(read_toml(path)?).with_context(|| path.display().to_string())
    }

    fn of(mut table: Table) -> Result<Self> {
        let comparisons = take::<Table>(&mut table, "compare")?.into_iter().flatten();
        let comparisons = comparisons.map(|(name, cases)| {
            Comparison::of(&name, cases).with_context(|| format!("compare.{name}"))
        });
        Ok(Self {
            comparisons: comparisons.collect::<Result<_>>()?,
            select: take(&mut table, "select")?,
            base: Part::of(table)?,
        })
    }
}

impl Comparison {
    /// A case is a table with a `name`, or a value of the setting that the comparison is named for.
    fn of(name: &str, cases: Value) -> Result<Self> {
        let case = |value| match value {
            Value::Table(mut table) => {
                let name: String = take(&mut table, "name")?
                    .ok_or_else(|| wrong_call!("each case needs a name"))?;
                let part = Part::of(table).with_context(|| name.clone())?;
                Ok(Case { name, part })
            }
            value => {
                let choice = Choice::new(name, value)?;
                let part = Part::default().with(choice.change);
                Ok(Case {
                    name: choice.label,
                    part,
                })
            }
        };
        let cases: Vec<Case> = match cases {
            Value::Array(cases) if !cases.is_empty() => {
                cases.into_iter().map(case).collect::<Result<_>>()?
            }
            _ => return Err(wrong_call!("it must be a list of one case or more")),
        };
        require_distinct(cases.iter().map(|case| &case.name), "case")?;
        Ok(Self {
            name: name.to_owned(),
            cases,
        })
    }
}

impl Part {
    fn of(mut table: Table) -> Result<Self> {
        let mut grid: Table = take(&mut table, "grid")?.unwrap_or_default();
        // A seed is a repeat wherever it is listed, since to choose one would flatter the result.
        let seeds = match (
            take::<Vec<u32>>(&mut table, "seeds")?,
            take(&mut grid, "seed")?,
        ) {
            (Some(_), Some(_)) => return Err(wrong_call!("give seeds or grid.seed, not both")),
            (seeds, listed) => seeds.or(listed),
        };
        if seeds.as_ref().is_some_and(Vec::is_empty) {
            return Err(wrong_call!("seeds must be a list of one seed or more"));
        }
        require_distinct(seeds.iter().flatten(), "seed")?;
        let likelihood = match table.get("likelihood") {
            Some(Value::Boolean(_)) => {
                take(&mut table, "likelihood")?.map(|is_on: bool| is_on.then(Annealing::default))
            }
            _ => take(&mut table, "likelihood")?.map(Some),
        };
        let stages = take::<Vec<Table>>(&mut table, "stage")?
            .into_iter()
            .flatten();
        let stages = stages
            .zip(1..)
            .map(|(table, number)| Stage::of(table).with_context(|| format!("stage {number}")));
        let axes = grid
            .into_iter()
            .map(|(key, list)| Axis::all(&key, list).context("grid"));
        let part = Self {
            axes: axes.collect::<Result<Vec<_>>>()?.concat(),
            seeds,
            likelihood,
            stages: stages.collect::<Result<_>>()?,
            ..Self::default()
        };
        table.into_iter().try_fold(part, |part, (key, value)| {
            Ok(part.with(Choice::new(&key, value)?.change))
        })
    }

    pub(super) fn with(self, change: Change) -> Self {
        match change {
            Change::Settings(config) => Self {
                config: self.config.under(&config),
                ..self
            },
            Change::Lambda(lambda) => Self {
                lambda: Some(lambda),
                ..self
            },
        }
    }

    /// This part, and what `upper` says where both speak.
    pub(super) fn under(mut self, upper: &Self) -> Self {
        self.axes.retain(|axis| {
            !upper.fixes(axis.key()) && upper.axes.iter().all(|own| own.key() != axis.key())
        });
        self.axes.extend(upper.axes.iter().cloned());
        if !upper.stages.is_empty() {
            self.stages.clone_from(&upper.stages);
        }
        let seeds = self.seeds.filter(|_| !upper.config.has("seed"));
        Self {
            config: self.config.under(&upper.config),
            lambda: upper.lambda.or(self.lambda),
            seeds: upper.seeds.clone().or(seeds),
            likelihood: upper.likelihood.or(self.likelihood),
            ..self
        }
    }

    fn fixes(&self, key: &str) -> bool {
        self.config.fixes(key) || key == LAMBDA && self.lambda.is_some()
    }
}

impl Stage {
    fn of(mut table: Table) -> Result<Self> {
        let keep = take(&mut table, "keep")?.map_or(1, NonZeroUsize::get);
        let part = Part::of(table)?;
        if !part.axes.is_empty() || !part.stages.is_empty() {
            return Err(wrong_call!("a stage has no grid and no stages of its own"));
        }
        Ok(Self { part, keep })
    }
}

fn take<T: DeserializeOwned>(table: &mut Table, key: &str) -> Result<Option<T>> {
    let value = table.remove(key).map(Value::try_into).transpose();
    value.map_err(|error| wrong_call!("{key}: {}", error.message()))
}

fn require_distinct<T: Ord + std::fmt::Debug>(
    items: impl Iterator<Item = T>,
    what: &str,
) -> Result<()> {
    let mut seen = BTreeSet::new();
    match items.filter_map(|item| seen.replace(item)).next() {
        Some(item) => Err(wrong_call!("the {what} {item:?} is listed twice")),
        None => Ok(()),
    }
}
