//! The score of each letter at each residue of a reference.

use burn_rbm_data::sequences::Alphabet;
use burn_rbm_workflow::{MutationMap, MutationRow};

use super::figure::{Anchor, Figure, INK, MARGIN, TITLE_LINE, rounded};
use crate::pictures::heat_map::{shade, shown};

/// The residues of one band. Longer sequences go on in the next.
const BAND: usize = 90;

/// Sizes in pixels.
const CELL: f32 = 13.0;
const DOT: f32 = 3.0;
const KEY_TOP: f32 = MARGIN + 2.0 * TITLE_LINE;
const LEFT: f32 = 36.0;
const TOP: f32 = KEY_TOP + 36.0;
const HEAD: f32 = 36.0;

/// The colours span this share of the scores, so that a few extreme ones do not leave the rest pale.
const SPANNED: f32 = 0.98;

/// Like stands beside like: charged, polar, small, aliphatic and aromatic.
const AMINO_ACIDS: &str = "HKRDESTNQGPCAVILMFYW";

pub(crate) fn mutation_map(map: &MutationMap) -> Figure {
    let letters = match map.alphabet {
        Alphabet::Protein => AMINO_ACIDS,
        other => other.letters().trim_end_matches('-'),
    };
    let scores = map.rows.iter().flat_map(|row| &row.scores);
    let mut sizes = Vec::from_iter(scores.map(|score| score.abs()));
    sizes.sort_by(f32::total_cmp);
    let peak = sizes.get((SPANNED * sizes.len() as f32) as usize);
    let peak = peak.copied().unwrap_or_default().max(f32::MIN_POSITIVE);

    let title = [
        format!("The single mutants of {}", shown(&map.name)),
        "A higher score is fitter. A dot marks the reference's own letter.".to_owned(),
    ];
    let height = HEAD + letters.len() as f32 * CELL + MARGIN;
    let size = [
        LEFT + map.rows.len().min(BAND) as f32 * CELL + 2.0 * MARGIN,
        TOP + map.rows.len().div_ceil(BAND) as f32 * height,
    ];
    let mut figure = Figure::titled(&title, size);
    let marks = [
        format!("−{}", rounded(peak)),
        "0".to_owned(),
        format!("+{}", rounded(peak)),
    ];
    figure.key(KEY_TOP, |share| shade(2.0 * share - 1.0), &marks);
    for (band, rows) in map.rows.chunks(BAND).enumerate() {
        let top = TOP + band as f32 * height + HEAD;
        for (line, letter) in letters.chars().enumerate() {
            let y = top + line as f32 * CELL;
            figure.label(letter, [LEFT - CELL, y + CELL / 2.0], Anchor::Middle);
            let level = usize::from(map.alphabet.level(letter).unwrap_or_default());
            for (column, row) in rows.iter().enumerate() {
                let corner = [LEFT + column as f32 * CELL, y];
                let share = (row.scores[level] / peak).clamp(-1.0, 1.0);
                figure.fill(corner, [CELL; 2], shade(share));
                if letter == row.wild_type {
                    figure.fill(corner.map(|edge| edge + (CELL - DOT) / 2.0), [DOT; 2], INK);
                }
            }
        }
        draw_head(&mut figure, rows, top);
    }
    figure
}

/// The reference's letters, and every tenth number.
fn draw_head(figure: &mut Figure, rows: &[MutationRow], top: f32) {
    for (column, row) in rows.iter().enumerate() {
        let x = LEFT + (column as f32 + 0.5) * CELL;
        figure.label(row.wild_type, [x, top - 9.0], Anchor::Middle);
        if row.number % 10 == 0 {
            figure.label(row.number, [x, top - 23.0], Anchor::Middle);
        }
    }
}
