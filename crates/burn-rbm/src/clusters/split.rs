//! Parting some rows in two, by k-means with `k = 2`.

use std::iter::zip;

use crate::Generator;

const STARTS: usize = 8;
const ITERATIONS: usize = 10;

pub(super) struct Split {
    /// Whether each row is in the smaller part.
    pub(super) is_inside: Vec<bool>,
    /// That part's share of the rows.
    pub(super) share: f32,
    /// Its mean less that of the other part.
    pub(super) difference: Vec<f32>,
    /// The point halfway between the two means.
    middle: Vec<f32>,
}

impl Split {
    /// The best of several. `None` if the rows of this `width` are all alike.
    pub(super) fn best(rows: &[f32], width: usize, generator: &mut Generator) -> Option<Self> {
        let rows = Vec::from_iter(rows.chunks_exact(width));
        let lengths = Vec::from_iter(rows.iter().map(|row| dot(row, row)));
        let from_a_start = |start: usize| {
            // A far row leads to a small cluster, and any row to a large one.
            let uniforms = generator.noise().uniforms([1, rows.len()]);
            let score = |&row: &usize| uniforms[row] * lengths[row].powi(start as i32 % 2);
            let seed = (0..rows.len()).max_by(|own, other| score(own).total_cmp(&score(other)))?;
            let others = rows
                .iter()
                .map(|row| dot(row, rows[seed]))
                .filter(|&along| along < lengths[seed]);
            let place = 0.5 * others.fold(0.0, f32::max) * (start % 2) as f32;
            let first = Self::across(&rows, rows[seed], place)?;
            (0..ITERATIONS).try_fold(first, |split, _| {
                Self::across(
                    &rows,
                    &split.difference,
                    dot(&split.difference, &split.middle),
                )
            })
        };
        let splits = (0..STARTS).filter_map(from_a_start);
        splits.max_by(|own, other| own.explained().total_cmp(&other.explained()))
    }

    /// Parts the `rows` at this `place` along a `direction`.
    fn across(rows: &[&[f32]], direction: &[f32], place: f32) -> Option<Self> {
        let mut is_inside = Vec::from_iter(rows.iter().map(|row| dot(row, direction) > place));
        if 2 * is_inside.iter().filter(|&&is| is).count() > rows.len() {
            is_inside.iter_mut().for_each(|is| *is = !*is);
        }
        let inside = is_inside.iter().filter(|&&is| is).count();
        let counts = [rows.len() - inside, inside].map(|count| count as f32);
        let mut sums = [(); 2].map(|()| vec![0.0; direction.len()]);
        for (row, &is_inside) in zip(rows, &is_inside) {
            zip(&mut sums[usize::from(is_inside)], *row).for_each(|(sum, value)| *sum += value);
        }
        let means =
            zip(&sums[0], &sums[1]).map(|(out, within)| (out / counts[0], within / counts[1]));
        (inside > 0).then(|| Self {
            share: counts[1] / rows.len() as f32,
            difference: means.clone().map(|(out, within)| within - out).collect(),
            middle: means.map(|(out, within)| 0.5 * (within + out)).collect(),
            is_inside,
        })
    }

    /// The variance between the parts.
    fn explained(&self) -> f32 {
        self.share * (1.0 - self.share) * dot(&self.difference, &self.difference)
    }
}

/// The lanes are spelled out, since the compiler keeps a sum of floats in its order.
fn dot(own: &[f32], other: &[f32]) -> f32 {
    let [(own, own_rest), (other, other_rest)] = [own, other].map(<[f32]>::as_chunks::<8>);
    let mut lanes = [0.0; 8];
    for (own, other) in zip(own, other) {
        (0..8).for_each(|lane| lanes[lane] += own[lane] * other[lane]);
    }
    zip(own_rest, other_rest)
        .map(|(own, other)| own * other)
        .chain(lanes)
        .sum()
}
