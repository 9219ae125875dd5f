//! Writing the report, and what `rbm sweep` prints at the end.

use std::fmt;

use anyhow::{Result, bail};
use burn_rbm_data::write_atomically;
use serde::Serialize;
use strum::VariantArray;

use super::winner::{Winner, shown};
use super::{csv, markdown, plots};
use crate::sweep::contest::Contest;
use crate::sweep::folder::SweepFolder;
use crate::sweep::group::Design;
use crate::sweep::record::{Figure, Status};

pub(crate) const FILES: [&str; 5] = [
    "results.csv",
    "summary.csv",
    "summary.md",
    "validation.svg",
    "test.svg",
];

#[derive(Serialize)]
pub(crate) struct Report {
    out: String,
    /// The runs that are known, and of them those with each status but `ok`.
    runs: usize,
    diverged: usize,
    failed: usize,
    pending: usize,
    /// The sum of the runs' own times.
    seconds: f64,
    selected: Vec<Winner>,
    #[serde(skip)]
    first_failure: Option<String>,
    /// The groups in which no run of some stage ended well.
    #[serde(skip)]
    barren: Vec<String>,
}

impl Report {
    /// Writes the files from the records that are there now.
    pub(crate) fn write(design: &Design, folder: &SweepFolder) -> Result<Self> {
        // Of shards that end together, the one that writes last must also have read last.
        let _lock = folder.lock("report")?;
        let contests = Contest::all(design, Some(folder));
        let selected = Vec::from_iter(
            contests
                .iter()
                .filter_map(|contest| Winner::of(design, contest)),
        );
        let texts = [
            csv::results(design, &contests),
            csv::summary(design, &selected),
            markdown::summary(design, &contests, &selected),
            plots::validation(&contests)?,
            plots::test(design, &selected)?,
        ];
        for (name, text) in FILES.iter().zip(texts) {
            write_atomically(&folder.path().join(name), text.as_bytes())?;
        }
        let records = Vec::from_iter(contests.iter().flat_map(Contest::records));
        let count = |status| {
            records
                .iter()
                .filter(|record| record.status == status)
                .count()
        };
        let barren = contests
            .iter()
            .filter(|contest| contest.winner().is_none() && !contest.is_open());
        Ok(Self {
            out: folder.path().display().to_string(),
            runs: records.len(),
            diverged: count(Status::Diverged),
            failed: count(Status::Failed),
            pending: count(Status::Pending),
            seconds: records.iter().map(|record| record.seconds).sum(),
            first_failure: records.iter().find_map(|record| record.message.clone()),
            barren: barren
                .map(|contest| contest.group.describe(["nothing is selected".to_owned()]))
                .collect(),
            selected,
        })
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        self.barren
            .iter()
            .map(|group| format!("{group}, since no run ended well"))
    }

    pub(crate) fn require_no_failure(&self) -> Result<()> {
        let Self {
            failed, runs, out, ..
        } = self;
        match &self.first_failure {
            Some(message) => bail!(
                "{failed} of {runs} runs failed, and the same command tries them again; {out} has the rest. The first: {message}"
            ),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} runs", self.runs)?;
        for (count, what) in [
            (self.diverged, "diverged"),
            (self.pending, "left to other shards"),
        ] {
            if count > 0 {
                write!(out, ", {count} {what}")?;
            }
        }
        for winner in &self.selected {
            let criterion = winner.selected_on.figure();
            let valid = ("validation", criterion, shown(&winner.valid, criterion));
            let tests = Figure::VARIANTS
                .iter()
                .copied()
                .filter(|&figure| {
                    [criterion, Figure::Error, Figure::LogLikelihood].contains(&figure)
                })
                .map(|figure| ("test", figure, shown(&winner.test, figure)));
            let figures = ([valid].into_iter().chain(tests)).filter_map(|(split, figure, mean)| {
                Some(format!("{split} {} {}", figure.shown().0, mean?))
            });
            let name = Some(&*winner.name)
                .filter(|name| !name.is_empty())
                .unwrap_or("the only candidate");
            write!(
                out,
                "\nselected {name}\n  {}",
                Vec::from_iter(figures).join(", ")
            )?;
        }
        write!(
            out,
            "\n{} holds {}, and each run in runs/",
            self.out,
            FILES.join(", ")
        )
    }
}
