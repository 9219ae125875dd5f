//! `summary.md`.

use super::winner::{Winner, means, present, shown};
use crate::sweep::contest::{Contest, Round};
use crate::sweep::group::Design;

pub(super) fn summary(design: &Design, contests: &[Contest<'_>], winners: &[Winner]) -> String {
    let mut page = "# Sweep\n\nFigures are means ± sample standard deviations over the seeds. Test data has no say in what is selected.\n".to_owned();
    if !winners.is_empty() {
        page += &format!(
            "\n## Selected\n\n{}\n![The selected runs' test figures](test.svg)\n",
            selected(design, winners)
        );
    }
    for Contest { group, rounds } in contests {
        for (round, stage) in rounds
            .iter()
            .zip(1..)
            .filter(|(round, _)| round.entries.len() > 1)
        {
            let title = escaped(&group.describe([format!("stage {stage}")]));
            page += &format!("\n## Candidates: {title}\n\n{}", candidates(design, round));
        }
    }
    page
}

fn selected(design: &Design, winners: &[Winner]) -> String {
    let criteria = present(winners.iter().map(|winner| &winner.valid)).into_iter();
    let criteria = Vec::from_iter(criteria.filter(|&figure| {
        winners
            .iter()
            .any(|winner| winner.selected_on.figure() == figure)
    }));
    let tests = present(winners.iter().map(|winner| &winner.test));
    let mut header = [
        &design.comparisons[..],
        &design.keys,
        &["runs".to_owned(), "epochs".to_owned()],
    ]
    .concat();
    header.extend(
        criteria
            .iter()
            .map(|figure| format!("validation {}", figure.shown().0)),
    );
    header.extend(
        tests
            .iter()
            .map(|figure| format!("test {}", figure.shown().0)),
    );
    let rows = winners.iter().map(|winner| {
        let mut row = Vec::from_iter(
            design
                .comparisons
                .iter()
                .map(|name| text(winner.cases.get(name))),
        );
        row.extend(design.keys.iter().map(|key| text(winner.settings.get(key))));
        row.push(share(winner.runs.len(), winner.runs.len() + winner.lost));
        row.push(match winner.capped {
            0 => text(winner.epochs_run),
            capped => format!("{} ({capped} capped)", text(winner.epochs_run)),
        });
        row.extend(
            criteria
                .iter()
                .map(|&figure| text(shown(&winner.valid, figure))),
        );
        row.extend(
            tests
                .iter()
                .map(|&figure| text(shown(&winner.test, figure))),
        );
        row
    });
    table(header, rows)
}

fn candidates(design: &Design, round: &Round<'_>) -> String {
    let is_used = |key: &&String| {
        round
            .entries
            .iter()
            .any(|entry| entry.candidate.label(key).is_some())
    };
    let keys = Vec::from_iter(design.keys.iter().filter(is_used).cloned());
    let figure = round.criterion.map(|criterion| criterion.figure());
    let name = format!(
        "validation {}",
        figure.map_or("figure", |figure| figure.shown().0)
    );
    let rows = round.entries.iter().enumerate().map(|(index, entry)| {
        let mut row = Vec::from_iter(keys.iter().map(|key| text(entry.candidate.label(key))));
        let trouble = entry.records().find(|record| !record.is_sound());
        row.extend([
            share(entry.sound().count(), entry.runs.len()),
            text(figure.and_then(|figure| shown(&means(entry, |record| &record.valid), figure))),
            match round.chosen.contains(&index) {
                true => "selected".to_owned(),
                false => text(trouble.map(|record| record.status)),
            },
        ]);
        row
    });
    table(
        [&keys[..], &["runs".to_owned(), name, "outcome".to_owned()]].concat(),
        rows,
    )
}

fn share(sound: usize, all: usize) -> String {
    if sound == all {
        all.to_string()
    } else {
        format!("{sound} of {all}")
    }
}

fn text(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn table(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rule = vec!["---".to_owned(); header.len()];
    let line = |row: Vec<String>| {
        format!(
            "| {} |\n",
            Vec::from_iter(row.iter().map(|cell| escaped(cell))).join(" | ")
        )
    };
    [header, rule].into_iter().chain(rows).map(line).collect()
}

/// Text that no Markdown reader takes for a link, a tag, emphasis or the end of a cell.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        escaped.extend(r"\`*_[]<>|&~$#".contains(letter).then_some('\\'));
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}
