//! `results.csv` and `summary.csv`. Neither has times, so each is the same however the work was shared.

use burn_rbm_data::csv_field;

use super::statistics::Mean;
use super::winner::{Winner, present};
use crate::sweep::contest::Contest;
use crate::sweep::group::Design;
use crate::sweep::record::Figure;

type Row = Vec<(String, String)>;

/// A row a run. Only a winner shows its test figures, so that nobody is led to choose by them.
pub(super) fn results(design: &Design, contests: &[Contest<'_>]) -> String {
    let records = || contests.iter().flat_map(Contest::records);
    let figures = present(records().map(|record| &record.valid));
    let mut rows = Vec::new();
    for Contest { group, rounds } in contests {
        for (round, stage) in rounds.iter().zip(1..) {
            for (index, entry) in round.entries.iter().enumerate() {
                let is_chosen = round.chosen.contains(&index);
                let has_won = is_chosen && stage == group.keeps.len();
                for (job, record) in &entry.runs {
                    let mut row = vec![cell("run", Some(&job.id))];
                    row.extend(
                        (design.comparisons.iter().zip(&group.cases))
                            .map(|(name, case)| cell(name, Some(case))),
                    );
                    row.extend(
                        design
                            .keys
                            .iter()
                            .map(|key| cell(key, entry.candidate.label(key))),
                    );
                    row.extend([
                        cell("stage", Some(stage)),
                        cell("seed", Some(job.seed)),
                        cell("status", Some(record.status)),
                        cell("selected", Some(is_chosen)),
                        cell("epochs_run", record.epochs),
                        cell("model_epoch", record.model_epoch),
                        cell("capped", record.capped),
                        cell("probe_l2", record.probe_l2),
                    ]);
                    for (split, found) in [
                        ("valid", Some(&record.valid)),
                        ("test", has_won.then_some(&record.test)),
                    ] {
                        let value = |figure| found?.get(figure).map(|&value| value as f32);
                        row.extend(
                            figures
                                .iter()
                                .map(|figure| cell(format!("{split}_{figure}"), value(figure))),
                        );
                    }
                    row.push(cell("message", record.message.as_ref()));
                    rows.push(row);
                }
            }
        }
    }
    table(&rows)
}

/// A row a winner.
pub(super) fn summary(design: &Design, winners: &[Winner]) -> String {
    let figures = present(winners.iter().map(|winner| &winner.valid));
    let row = |winner: &Winner| {
        let mut row = Row::from_iter(
            design
                .comparisons
                .iter()
                .map(|name| cell(name, winner.cases.get(name))),
        );
        row.extend(
            design
                .keys
                .iter()
                .map(|key| cell(key, winner.settings.get(key))),
        );
        row.extend([
            cell("runs", Some(winner.runs.len())),
            cell("capped", Some(winner.capped)),
        ]);
        row.extend(mean_cells("epochs_run", winner.epochs_run));
        for (split, means) in [("valid", &winner.valid), ("test", &winner.test)] {
            let cells = |figure: &Figure| {
                mean_cells(&format!("{split}_{figure}"), means.get(figure).copied())
            };
            row.extend(figures.iter().flat_map(cells));
        }
        row
    };
    table(&Vec::from_iter(winners.iter().map(row)))
}

fn cell(name: impl ToString, value: Option<impl ToString>) -> (String, String) {
    (
        name.to_string(),
        value.map(|value| value.to_string()).unwrap_or_default(),
    )
}

fn mean_cells(name: &str, mean: Option<Mean>) -> [(String, String); 2] {
    let deviation = mean.and_then(|mean| mean.deviation);
    [
        cell(format!("{name}_mean"), mean.map(|mean| mean.mean as f32)),
        cell(
            format!("{name}_deviation"),
            deviation.map(|value| value as f32),
        ),
    ]
}

fn table(rows: &[Row]) -> String {
    let line = |row: &Row, part: fn(&(String, String)) -> &String| {
        Vec::from_iter(row.iter().map(|cell| csv_field(part(cell)))).join(",") + "\n"
    };
    let header = rows.first().map(|row| line(row, |cell| &cell.0));
    (header
        .into_iter()
        .chain(rows.iter().map(|row| line(row, |cell| &cell.1))))
    .collect()
}
