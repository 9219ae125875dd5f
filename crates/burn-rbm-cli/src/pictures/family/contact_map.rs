//! The scores of all pairs of sites, and the best of them.

use burn_rbm_workflow::{Contact, Contacts, Reference};

use super::figure::{Anchor, FAINT, Figure, INK, MARGIN, TITLE_LINE, rounded};
use crate::pictures::heat_map::shade;

/// Sizes in pixels. A cell is as large as lets the map have about this `SIDE`.
const SIDE: f32 = 800.0;
const LARGEST_CELL: f32 = 14.0;
const SMALLEST_MARK: f32 = 2.0;
const KEY_TOP: f32 = MARGIN + 2.0 * TITLE_LINE;
const LEFT: f32 = 60.0;
const TOP: f32 = KEY_TOP + 56.0;
const BETWEEN_TICKS: f32 = 48.0;

/// The pairs that are shaded, for each site. The rest are too pale to see.
const SHADED: usize = 30;

/// Above the diagonal are the scores. Below it are the best pairs, half as many as there are sites.
pub(crate) fn contact_map(
    contacts: &Contacts,
    min_separation: usize,
    reference: Option<&Reference>,
) -> Figure {
    let sites = contacts.sites();
    let cell = match SIDE / sites as f32 {
        cell if cell >= 1.0 => cell.floor().min(LARGEST_CELL),
        cell => cell,
    };
    let side = cell * sites as f32;
    let mut shaded = contacts.ranked(1);
    shaded.retain(|pair| pair.score > 0.0);
    let is_far = |pair: &&Contact| pair.sites[1] - pair.sites[0] >= min_separation;
    let best = Vec::from_iter(shaded.iter().filter(is_far).take(sites.div_ceil(2)));
    // A few pairs have far higher scores, and would leave the rest pale.
    let peak = best.get(best.len() / 5).map_or(1.0, |pair| pair.score);

    let numbering = reference.map_or("sites", |_| "the reference's residues");
    let title = [
        format!("Contacts between {numbering}. Above the diagonal: scores."),
        format!(
            "Below it: the {} best pairs that are {min_separation} or more sites apart.",
            best.len()
        ),
    ];
    let size = [LEFT + side + 2.0 * MARGIN, TOP + side + MARGIN];
    let mut figure = Figure::titled(&title, size);
    figure.key(
        KEY_TOP,
        shade,
        &["0".to_owned(), rounded(peak) + " or more"],
    );
    figure.fill([LEFT - 1.0, TOP - 1.0], [side + 2.0; 2], INK);
    figure.fill([LEFT, TOP], [side; 2], shade(0.0));

    let mut mark = |[row, column]: [usize; 2], colour| {
        let corner = [LEFT + column as f32 * cell, TOP + row as f32 * cell];
        figure.fill(corner, [cell.max(SMALLEST_MARK); 2], colour);
    };
    (0..sites).for_each(|site| mark([site; 2], FAINT));
    for pair in shaded.iter().take(SHADED * sites).rev() {
        mark(pair.sites, shade((pair.score / peak).min(1.0)));
    }
    for pair in best {
        mark([pair.sites[1], pair.sites[0]], INK);
    }

    let numbers =
        reference.map_or_else(|| (1..=sites).map(Some).collect(), Reference::site_numbers);
    let steps = (0..6).flat_map(|power| [1, 2, 5].map(|lead| lead * 10_usize.pow(power)));
    let step = steps
        .filter(|&step| step as f32 * cell >= BETWEEN_TICKS)
        .min();
    for (site, number) in numbers.into_iter().enumerate() {
        let Some(number) = number.filter(|number| Some(0) == step.map(|step| number % step)) else {
            continue;
        };
        let along = (site as f32 + 0.5) * cell;
        figure.label(number, [LEFT + along, TOP - 12.0], Anchor::Middle);
        figure.label(number, [LEFT - 8.0, TOP + along], Anchor::End);
        figure.fill([LEFT + along, TOP - 5.0], [1.0, 4.0], INK);
        figure.fill([LEFT - 5.0, TOP + along], [4.0, 1.0], INK);
    }
    figure
}
