//! A group's winner, and its figures over the seeds.

use std::collections::BTreeMap;

use serde::Serialize;
use strum::VariantArray;

use super::statistics::Mean;
use crate::sweep::contest::{Contest, Entry};
use crate::sweep::group::Design;
use crate::sweep::record::{Criterion, Figure, Figures, Record};

#[derive(Serialize)]
pub(super) struct Winner {
    pub(super) cases: BTreeMap<String, String>,
    pub(super) settings: BTreeMap<String, String>,
    /// Its cases and its settings, for people.
    #[serde(skip)]
    pub(super) name: String,
    pub(super) selected_on: Criterion,
    /// The runs that ended well, which the figures are of; those that did not; and those of the
    /// first that early stopping did not end.
    pub(super) runs: Vec<String>,
    pub(super) lost: usize,
    pub(super) capped: usize,
    pub(super) epochs_run: Option<Mean>,
    pub(super) valid: BTreeMap<Figure, Mean>,
    pub(super) test: BTreeMap<Figure, Mean>,
}

impl Winner {
    pub(super) fn of(design: &Design, contest: &Contest<'_>) -> Option<Self> {
        let (round, entry) = contest.winner()?;
        let label = |key: &String| Some((key.clone(), entry.candidate.label(key)?.to_owned()));
        let sound = entry.runs.iter().filter(|(_, record)| record.is_sound());
        let runs = Vec::from_iter(sound.map(|(job, _)| job.id.to_string()));
        Some(Self {
            cases: design
                .comparisons
                .iter()
                .cloned()
                .zip(contest.group.cases.clone())
                .collect(),
            settings: design.keys.iter().filter_map(label).collect(),
            name: contest.group.describe([entry.candidate.describe()]),
            selected_on: round.criterion?,
            lost: entry.runs.len() - runs.len(),
            runs,
            capped: entry
                .sound()
                .filter(|record| record.capped == Some(true))
                .count(),
            epochs_run: Mean::of(
                entry
                    .sound()
                    .filter_map(|record| Some(record.epochs? as f64)),
            ),
            valid: means(entry, |record| &record.valid),
            test: means(entry, |record| &record.test),
        })
    }
}

pub(super) fn means(entry: &Entry<'_>, split: fn(&Record) -> &Figures) -> BTreeMap<Figure, Mean> {
    let mean = |figure| {
        Mean::of(
            entry
                .sound()
                .filter_map(|record| split(record).get(&figure).copied()),
        )
    };
    Figure::VARIANTS
        .iter()
        .copied()
        .filter_map(|figure| Some((figure, mean(figure)?)))
        .collect()
}

/// A figure in the unit that people are shown, or nothing.
pub(super) fn shown(figures: &BTreeMap<Figure, Mean>, figure: Figure) -> Option<Mean> {
    Some(figures.get(&figure)?.times(figure.shown().1))
}

/// The figures that any of these sets has.
pub(super) fn present<'a, T: 'a>(
    sets: impl Iterator<Item = &'a BTreeMap<Figure, T>>,
) -> Vec<Figure> {
    Vec::from_iter(std::collections::BTreeSet::from_iter(
        sets.flat_map(BTreeMap::keys).copied(),
    ))
}
