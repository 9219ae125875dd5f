//! Who is in each stage and who wins it, by the validation figures on record.

use super::folder::SweepFolder;
use super::group::{Candidate, Design, Group};
use super::job::Job;
use super::record::{Criterion, Record, Status};

/// The stages of one group, as far as they are known.
pub(crate) struct Contest<'a> {
    pub(super) group: &'a Group,
    pub(super) rounds: Vec<Round<'a>>,
}

/// One stage of one group.
pub(super) struct Round<'a> {
    /// In the order of the grid.
    pub(super) entries: Vec<Entry<'a>>,
    /// It is known once a run has ended well.
    pub(super) criterion: Option<Criterion>,
    /// The entries that go on, or the winner. There are none while a run is pending.
    pub(super) chosen: Vec<usize>,
}

/// A candidate's runs in one stage.
pub(super) struct Entry<'a> {
    pub(super) candidate: &'a Candidate,
    pub(super) runs: Vec<(&'a Job, Record)>,
}

impl<'a> Contest<'a> {
    /// Without a `folder`, no run is done.
    pub(crate) fn all(design: &'a Design, folder: Option<&SweepFolder>) -> Vec<Self> {
        let record = |job: &Job| {
            folder.map_or(Record::bare(Status::Pending), |folder| {
                folder.record(&job.id)
            })
        };
        design
            .groups
            .iter()
            .map(|group| Self::new(group, design.select, record))
            .collect()
    }

    fn new(group: &'a Group, select: Option<Criterion>, record: impl Fn(&Job) -> Record) -> Self {
        let mut field = Vec::from_iter(&group.candidates);
        let mut rounds = Vec::new();
        for (stage, &keep) in group.keeps.iter().enumerate() {
            if field.is_empty() {
                break;
            }
            let entries = field.iter().map(|&candidate| Entry {
                candidate,
                runs: candidate.jobs[stage]
                    .iter()
                    .map(|job| (job, record(job)))
                    .collect(),
            });
            let keep = if stage + 1 == group.keeps.len() {
                1
            } else {
                keep
            };
            let round = Round::judge(entries.collect(), select, keep);
            field = round
                .chosen
                .iter()
                .map(|&index| round.entries[index].candidate)
                .collect();
            rounds.push(round);
        }
        Self { group, rounds }
    }

    /// The last stage, once it has a winner.
    pub(super) fn winner(&self) -> Option<(&Round<'a>, &Entry<'a>)> {
        let last = self.rounds.get(self.group.keeps.len() - 1)?;
        Some((last, &last.entries[*last.chosen.first()?]))
    }

    pub(super) fn is_open(&self) -> bool {
        self.records()
            .any(|record| record.status == Status::Pending)
    }

    pub(super) fn records(&self) -> impl Iterator<Item = &Record> {
        self.rounds
            .iter()
            .flat_map(|round| &round.entries)
            .flat_map(Entry::records)
    }
}

impl<'a> Round<'a> {
    /// Fewer seeds lost come first, then the better mean, then the earlier place in the grid.
    fn judge(entries: Vec<Entry<'a>>, select: Option<Criterion>, keep: usize) -> Self {
        let sound = Vec::from_iter(entries.iter().flat_map(Entry::sound));
        let is_measured =
            |criterion: &Criterion| sound.iter().all(|record| criterion.loss(record).is_some());
        let criterion = select.or_else(|| Criterion::PREFERRED.into_iter().find(is_measured));
        let criterion = criterion.filter(|_| !sound.is_empty());
        let is_open = entries
            .iter()
            .flat_map(Entry::records)
            .any(|record| record.status == Status::Pending);
        let mut ranks = Vec::from_iter(entries.iter().enumerate().filter_map(|(index, entry)| {
            let criterion = criterion.filter(|_| !is_open)?;
            let losses = Vec::from_iter(entry.sound().filter_map(|record| criterion.loss(record)));
            let mean = losses.iter().sum::<f64>() / losses.len() as f64;
            (!losses.is_empty()).then_some((entry.runs.len() - losses.len(), mean, index))
        }));
        ranks.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut chosen = Vec::from_iter(ranks.iter().take(keep).map(|rank| rank.2));
        chosen.sort_unstable();
        Self {
            entries,
            criterion,
            chosen,
        }
    }
}

impl Entry<'_> {
    pub(super) fn records(&self) -> impl Iterator<Item = &Record> {
        self.runs.iter().map(|(_, record)| record)
    }

    /// The runs that ended well.
    pub(super) fn sound(&self) -> impl Iterator<Item = &Record> {
        self.records().filter(|record| record.is_sound())
    }
}

/// A run of a stage, with its description.
pub(super) struct Turn<'a> {
    pub(super) job: &'a Job,
    pub(super) name: String,
    pub(super) record: Record,
}

/// The known runs of a stage, in an order that every shard agrees on.
pub(super) fn turns<'a>(contests: &[Contest<'a>], stage: usize) -> Vec<Turn<'a>> {
    let mut turns = Vec::new();
    for Contest { group, rounds } in contests {
        for entry in rounds.get(stage).iter().flat_map(|round| &round.entries) {
            turns.extend(entry.runs.iter().map(|(job, record)| Turn {
                job,
                name: group.describe([entry.candidate.describe(), format!("seed {}", job.seed)]),
                record: record.clone(),
            }));
        }
    }
    turns
}
