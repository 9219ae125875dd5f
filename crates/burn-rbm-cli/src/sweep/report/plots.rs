//! `validation.svg` and `test.svg`.

use std::collections::BTreeMap;

use anyhow::Result;

use super::statistics::Mean;
use super::winner::{Winner, means, present, shown};
use crate::pictures::{Dot, DotPanel, dots_svg};
use crate::sweep::contest::Contest;
use crate::sweep::group::Design;

/// The candidates of each stage that had a choice, with the chosen ones marked.
pub(super) fn validation(contests: &[Contest<'_>]) -> Result<String> {
    let mut panels = Vec::new();
    for Contest { group, rounds } in contests {
        for (round, stage) in rounds.iter().zip(1..) {
            let criterion = round
                .criterion
                .filter(|_| stage == 1 || round.entries.len() > 1);
            let Some(figure) = criterion.map(|criterion| criterion.figure()) else {
                continue;
            };
            let dots = round
                .entries
                .iter()
                .enumerate()
                .filter_map(|(index, entry)| {
                    let mean = shown(&means(entry, |record| &record.valid), figure)?;
                    Some(dot(
                        entry.candidate.describe(),
                        mean,
                        round.chosen.contains(&index),
                    ))
                });
            let title = format!("stage {stage}: validation {}", figure.shown().0);
            panels.push(DotPanel {
                title: group.describe([title]),
                dots: dots.collect(),
            });
        }
    }
    dots_svg(panels)
}

/// The winners of the comparison with the most cases side by side, in a panel for each figure and
/// each case of the other comparisons.
pub(super) fn test(design: &Design, winners: &[Winner]) -> Result<String> {
    let count = |name: &&String| {
        std::collections::BTreeSet::from_iter(winners.iter().map(|winner| &winner.cases[*name]))
            .len()
    };
    let longest = design.comparisons.iter().max_by_key(count);
    let mut sets = BTreeMap::<Vec<&str>, Vec<&Winner>>::new();
    for winner in winners {
        let others = winner
            .cases
            .iter()
            .filter(|(name, _)| Some(*name) != longest);
        sets.entry(others.map(|(_, case)| case.as_str()).collect())
            .or_default()
            .push(winner);
    }
    let mut panels = Vec::new();
    for figure in present(winners.iter().map(|winner| &winner.test)) {
        for (cases, winners) in &sets {
            let dots = winners.iter().filter_map(|winner| {
                let name = longest.map_or(&winner.name, |name| &winner.cases[name]);
                Some(dot(name.clone(), shown(&winner.test, figure)?, false))
            });
            let title = format!("test {}", figure.shown().0);
            panels.push(DotPanel {
                title: [&cases[..], &[&title]].concat().join(", "),
                dots: dots.collect(),
            });
        }
    }
    dots_svg(panels)
}

fn dot(name: String, Mean { mean, deviation }: Mean, is_marked: bool) -> Dot {
    Dot {
        name,
        value: mean,
        spread: deviation.unwrap_or(0.0),
        is_marked,
    }
}
