//! The calls of a team, and how they end.

use crate::testing::on_ranks;
use crate::{Error, Team};

#[test]
fn the_shares_part_any_count_in_order_and_agree_with_their_owners() {
    for (ranks, count) in [(2, 7), (3, 2), (5, 101)] {
        let shares = on_ranks(ranks, |team| {
            let share = team.share(count);
            assert!(share.len().abs_diff(count / ranks) <= 1);
            assert!(
                share
                    .clone()
                    .all(|row| team.owner(row, count) == team.rank())
            );
            share
        });
        assert!(shares.into_iter().flatten().eq(0..count));
    }
}

#[test]
fn values_of_any_length_come_to_every_rank_whole() {
    let own = |rank: usize| vec![[f64::INFINITY, 0.1 + 0.2][rank % 2]; rank];
    for found in on_ranks(3, |team| team.all(own(team.rank())).unwrap()) {
        assert_eq!(found, [own(0), own(1), own(2)]);
    }
}

fn message(error: Error) -> String {
    error.to_string()
}

#[test]
fn a_failure_reaches_the_others_in_any_call_and_stays() {
    let found = on_ranks(4, |team| match team.rank() {
        0 => team
            .sum(&mut [1.0])
            .err()
            .and(team.leave().err())
            .map(message),
        1 => team.fail("no disk").map(message),
        2 => team.fail("no memory").map(message),
        _ => team.any(true).err().map(message),
    });
    let first = Some("rank 1: no disk".to_owned());
    assert_eq!(found, [first.clone(), None, first.clone(), first]);
}

#[test]
fn a_rank_that_ends_early_or_is_out_of_step_keeps_no_other_waiting() {
    let ends_early = |team: Team| (team.rank() != 1).then(|| team.any(true).map_err(message));
    let gone = Some(Err(
        "rank 1: it has stopped before the other ranks".to_owned()
    ));
    assert_eq!(on_ranks(3, ends_early), [gone.clone(), None, gone]);

    for found in on_ranks(2, |team| team.sum(&mut vec![0.0; team.rank() + 1])) {
        assert!(message(found.unwrap_err()).contains("out of step"));
    }
}
