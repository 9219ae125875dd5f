use std::collections::BTreeSet;

use super::*;
use crate::testing::{Plain, assert_close, default_device, neighbours};

fn groups(layout: &str, units: usize) -> Groups {
    Groups::new(layout.parse().unwrap(), units).unwrap()
}

fn cases() -> impl Iterator<Item = Groups> {
    [
        ("disjoint:1", 1),
        ("disjoint:3", 6),
        ("disjoint:4", 20),
        ("ring:8", 40),
        ("ring:3:1", 11),
        ("ring:5:2", 22),
        ("ring:6:6", 6),
        ("torus:3", 81),
        ("torus:2:2", 16),
        ("torus:3:2", 144),
        ("torus:1", 1),
    ]
    .into_iter()
    .map(|(layout, units)| groups(layout, units))
}

#[test]
fn members_wrap_around_the_edges() {
    let members = |layout, units| Vec::from_iter(groups(layout, units).members());
    assert_eq!(members("disjoint:2", 4), [[0, 1], [2, 3]]);
    assert_eq!(
        members("ring:4", 6),
        [[0, 1, 2, 3], [2, 3, 4, 5], [4, 5, 0, 1]]
    );
    let torus = members("torus:2", 9);
    assert_eq!([&torus[1], &torus[8]], [&[1, 2, 4, 5], &[8, 6, 2, 0]]);
    assert_eq!(members("torus:2:2", 16)[3], [10, 11, 14, 15]);
}

#[test]
fn links_are_as_the_members_say() {
    for groups in cases() {
        let mut mates = vec![BTreeSet::new(); groups.units()];
        for members in groups.members() {
            members
                .iter()
                .for_each(|&unit| mates[unit].extend(members.iter().copied()));
        }
        for (first, second) in
            (0..mates.len()).flat_map(|i| (0..groups.units()).map(move |j| (i, j)))
        {
            let expected = match (
                mates[first].contains(&second),
                mates[first].is_disjoint(&mates[second]),
            ) {
                (true, _) => 1,
                (false, false) => 2,
                (false, true) => 3,
            };
            assert_eq!(
                groups.links(first, second),
                expected,
                "{groups:?}: {first}, {second}"
            );
        }
    }
}

#[test]
fn roughness_counts_each_pair_of_neighbours_once() {
    let device = default_device();
    for groups in cases() {
        let values = Plain::uniform(1, [3, groups.count()]);
        let pairs = neighbours(&groups);
        let of_row = |row: &[f64]| {
            pairs
                .iter()
                .map(|&[k, l]| (row[k] - row[l]).powi(2))
                .sum::<f64>()
        };
        let found: f64 = groups.roughness(values.tensor(&device)).into_scalar();
        assert_close(&[found], &[values.rows().map(of_row).sum::<f64>()], 1e-4);
    }
}

#[test]
fn sizes_that_do_not_divide_get_ones_that_do() {
    for (layout, units, advice) in [
        (
            "disjoint:5",
            256,
            "a size of 1, 2, 4 or 8, or 255 or 260 hidden units",
        ),
        (
            "ring:8:4",
            250,
            "a stride of 1, 2 or 5, or 248 or 252 hidden units",
        ),
        ("torus:3", 250, "such as 225 or 256, not 250"),
        (
            "torus:4:3",
            256,
            "a stride of 1, 2 or 4, or 225 or 324 hidden units",
        ),
        ("ring:8:4", 4, "at least 8"),
        ("torus:5:2", 16, "at least 36"),
        ("ring:2:3", 6, "from 1 to the size"),
        ("disjoint:0", 6, "at least 1"),
        ("disjoint:1", 0, "at least 1"),
        ("ring:2:1", usize::MAX, "at most 2^28"),
        ("torus:18446744073709551615", 9, "larger than the map"),
    ] {
        let message = Groups::new(layout.parse().unwrap(), units)
            .unwrap_err()
            .to_string();
        assert!(message.contains(advice), "{message}");
    }
    for text in ["", "ring", "ring:7", "torus:3:1:1", "disjoint:-1", "grid:4"] {
        assert!(text.parse::<GroupLayout>().is_err(), "{text}");
    }
}
