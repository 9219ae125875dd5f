//! Groups by their definitions.

use std::collections::BTreeSet;

use super::Plain;
use crate::Groups;

/// The pairs of different groups that are one step apart along one axis.
pub(crate) fn neighbours(groups: &Groups) -> BTreeSet<[usize; 2]> {
    let count = groups.count();
    let across = if groups.map()[0] == 1 {
        count
    } else {
        count.isqrt()
    };
    let after = |k: usize| [k / across * across + (k + 1) % across, (k + across) % count];
    (0..count)
        .flat_map(|k| after(k).map(|l| [k.min(l), k.max(l)]))
        .filter(|[k, l]| k != l)
        .collect()
}

/// `[rows, groups]`.
pub(crate) fn group_sums(values: &Plain, groups: &Groups) -> Plain {
    let members = Vec::from_iter(groups.members());
    Plain::from_fn([values.dims[0], members.len()], |row, group| {
        members[group]
            .iter()
            .map(|&unit| values.at(row, unit))
            .sum()
    })
}

pub(crate) fn tof(probs: &Plain, groups: &Groups) -> f64 {
    let shares = group_sums(&probs.map(|p| -p * p.ln() / groups.size() as f64), groups);
    let pairs = neighbours(groups);
    let of_row = |row: &[f64]| {
        pairs
            .iter()
            .map(|&[k, l]| (row[k] - row[l]).powi(2))
            .sum::<f64>()
    };
    shares.rows().map(of_row).sum::<f64>() / probs.dims[0] as f64
}
