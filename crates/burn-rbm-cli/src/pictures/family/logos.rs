//! A sequence logo for each hidden unit.

use burn_rbm_data::sequences::Alphabet;
use burn_rbm_workflow::Motifs;

use super::figure::{Anchor, Area, FAINT, Figure, INK, MARGIN, Shape, TITLE_LINE, rounded};
use super::glyphs::GAP;
use crate::pictures::PALETTE;
use crate::pictures::canvas::Colour;

const DEFAULT_UNITS: usize = 200;

/// A longer motif shows only the sites with its largest weights.
const MOST_SITES: usize = 64;

/// Sizes in pixels.
const SITE: f32 = 20.0;
const REACH: f32 = 70.0;
const STRIP: f32 = 2.0 * REACH + 44.0;
const LEFT: f32 = 84.0;
const TOP: f32 = MARGIN + 2.0 * TITLE_LINE;
const LOWEST_LETTER: f32 = 0.7;

/// A unit that has learned little is not magnified beyond this share of the strongest one's scale.
const LEAST_SCALE: f32 = 0.1;

/// The `count` strongest units, one below the other. Their number comes with the picture.
pub(crate) fn logos(motifs: &Motifs, count: Option<usize>) -> (Figure, usize) {
    let [hidden, sites, letters] = motifs.dims();
    let units = &motifs.strongest_units()[..count.unwrap_or(DEFAULT_UNITS).min(hidden)];
    let shown = sites.min(MOST_SITES);
    let mut scope = format!(
        "Shown: {} of {hidden} units, the strongest first",
        units.len()
    );
    if shown < sites {
        scope += &format!(", each at its {shown} strongest of {sites} sites");
    }
    let title =
        "A letter's height is its weight: positive above the axis, negative below. A box is a gap.";
    let size = [
        LEFT + shown as f32 * SITE + MARGIN,
        TOP + units.len() as f32 * STRIP,
    ];
    let mut figure = Figure::titled(&[title.to_owned(), scope], size);

    let peak = |unit: usize| {
        let heights = motifs.weights(unit).chunks(letters).map(height);
        heights.fold(f32::MIN_POSITIVE, f32::max)
    };
    let least = LEAST_SCALE * units.iter().map(|&unit| peak(unit)).fold(0.0, f32::max);
    for (row, &unit) in units.iter().enumerate() {
        let axis = TOP + row as f32 * STRIP + REACH;
        draw_unit(&mut figure, motifs, unit, axis, peak(unit).max(least));
    }
    (figure, units.len())
}

/// That of either stack at a site, since its weights sum to zero.
fn height(weights: &[f32]) -> f32 {
    weights.iter().map(|weight| weight.max(0.0)).sum()
}

fn draw_unit(figure: &mut Figure, motifs: &Motifs, unit: usize, axis: f32, peak: f32) {
    let [_, sites, letters] = motifs.dims();
    let weights = Vec::from_iter(motifs.weights(unit).chunks(letters));
    let mut shown = Vec::from_iter(0..sites);
    shown.sort_by(|&a, &b| height(weights[b]).total_cmp(&height(weights[a])));
    shown.truncate(MOST_SITES);
    shown.sort_unstable();

    figure.label(format!("h{unit}"), [MARGIN, axis], Anchor::Start);
    for (sign, y) in [('+', axis - REACH + 4.0), ('−', axis + REACH - 4.0)] {
        figure.label(
            format!("{sign}{}", rounded(peak)),
            [LEFT - 6.0, y],
            Anchor::End,
        );
    }
    figure.fill([LEFT - 2.0, axis - REACH], [1.0, 2.0 * REACH], INK);
    for (column, &site) in shown.iter().enumerate() {
        let left = LEFT + column as f32 * SITE;
        if column > 0 && shown[column - 1] + 1 < site {
            figure.fill([left - 0.5, axis - REACH], [1.0, 2.0 * REACH], FAINT);
        }
        // Long numbers take two lines in turn.
        let line = if sites > MOST_SITES { column % 2 } else { 0 };
        let place = [left + SITE / 2.0, axis + REACH + 10.0 + 12.0 * line as f32];
        figure.label(site + 1, place, Anchor::Middle);
        let heights = weights[site].iter().map(|weight| weight / peak * REACH);
        draw_site(figure, motifs.alphabet(), heights, [left, axis]);
    }
    figure.fill(
        [LEFT - 2.0, axis - 0.5],
        [shown.len() as f32 * SITE + 2.0, 1.0],
        INK,
    );
}

/// The largest letters are the farthest from the axis.
fn draw_site(
    figure: &mut Figure,
    alphabet: Alphabet,
    heights: impl Iterator<Item = f32>,
    [left, axis]: [f32; 2],
) {
    let mut letters = Vec::from_iter(alphabet.letters().chars().zip(heights));
    letters.sort_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
    let mut ends = [axis; 2];
    for (letter, height) in letters {
        let end = &mut ends[usize::from(height > 0.0)];
        let top = end.min(*end - height);
        *end -= height;
        if height.abs() >= LOWEST_LETTER {
            let area = Area {
                corner: [left + 1.0, top],
                size: [SITE - 2.0, height.abs()],
            };
            let glyph = if letter == '-' { GAP } else { letter };
            figure
                .shapes
                .push(Shape::Letter(area, colour(alphabet, letter), glyph));
        }
    }
}

/// Amino acids go by their chemistry.
fn colour(alphabet: Alphabet, letter: char) -> Colour {
    let [blue, red, green, pink, orange, sky, black] = PALETTE;
    match (alphabet, letter) {
        (_, '-') => [150; 3],
        (Alphabet::Protein, 'K' | 'R' | 'H') => blue,
        (Alphabet::Protein, 'D' | 'E') => red,
        (Alphabet::Protein, 'S' | 'T' | 'N' | 'Q') => green,
        (Alphabet::Protein, 'F' | 'W' | 'Y') => pink,
        (Alphabet::Protein, 'C') => orange,
        (Alphabet::Protein, 'G' | 'P') => sky,
        (Alphabet::Protein, _) => black,
        (_, 'A') => green,
        (_, 'C') => blue,
        (_, 'G') => orange,
        _ => red,
    }
}
