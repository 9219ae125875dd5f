//! The effects of a table's columns on the hidden units, with their names.

use anyhow::Result;
use burn_rbm_workflow::{Loadings, Overview};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::PALETTE;
use super::canvas::Colour;

/// The columns that are listed for each unit beside the picture.
pub(crate) const RANKED_INPUTS: usize = 10;

const DEFAULT_UNITS: usize = 24;

/// Each unit may bring so many inputs, within these bounds on all.
const INPUTS_A_UNIT: usize = 3;
const FEWEST_INPUTS: usize = 72;
const MOST_INPUTS: usize = 240;

/// Sizes in pixels. A cell is `[width, height]`, and a letter is about as wide as `LETTER`.
const CELL: [i32; 2] = [22, 16];
pub(super) const MARGIN: i32 = 16;
const FONT: u32 = 15;
pub(super) const LETTER: i32 = 8;
const KEY: [i32; 2] = [246, 12];
const KEY_STEPS: i32 = 41;

/// The room above the cells for the title, the key and the units' numbers.
const HEAD: i32 = 136;
const NARROWEST: i32 = 520;

/// The middle of a longer name is left out.
const LONGEST_NAME: usize = 44;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// An input a row and a unit a column, for the strongest `count` units. Their number comes with it.
pub(crate) fn heat_map_svg(loadings: &Loadings, count: Option<usize>) -> Result<(String, usize)> {
    let count = count.unwrap_or(DEFAULT_UNITS);
    let room = count
        .saturating_mul(INPUTS_A_UNIT)
        .clamp(FEWEST_INPUTS, MOST_INPUTS);
    let Overview { units, inputs, .. } = loadings.overview(count, room);
    let names = Vec::from_iter(inputs.iter().map(|&input| shown(&loadings.names()[input])));
    let left = MARGIN + LETTER * (names.iter().map(|name| width_of(name)).max().unwrap_or(0) + 1);
    let corner =
        |column: usize, row: usize| (left + CELL[0] * column as i32, HEAD + CELL[1] * row as i32);
    let (right, bottom) = corner(units.len(), inputs.len());
    let effects = |unit: usize| {
        inputs
            .iter()
            .map(move |&input| loadings.effects(unit)[input])
    };
    let all = units.iter().flat_map(|&unit| effects(unit));
    let peak = all.fold(f32::MIN_POSITIVE, |peak, effect| peak.max(effect.abs()));

    let mut svg = String::new();
    {
        let size = (
            (right.max(NARROWEST) + MARGIN) as u32,
            (bottom + MARGIN) as u32,
        );
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        draw_title(&area, loadings.dims(), [inputs.len(), units.len()])?;
        draw_key(&area, peak)?;
        for (row, name) in names.iter().enumerate() {
            let place = (left - LETTER / 2, corner(0, row).1 + CELL[1] / 2);
            area.draw_text(name, &style(HPos::Right), place)?;
        }
        let upright = style(HPos::Left).transform(FontTransform::Rotate270);
        for (column, &unit) in units.iter().enumerate() {
            let place = (corner(column, 0).0 + CELL[0] / 2, HEAD - LETTER / 2);
            area.draw_text(&format!("h{unit}"), &upright, place)?;
            for (row, effect) in effects(unit).enumerate() {
                let (x, y) = corner(column, row);
                let cell = [(x, y), (x + CELL[0] - 1, y + CELL[1] - 1)];
                area.draw(&Rectangle::new(cell, colour(effect / peak).filled()))?;
            }
        }
        area.present()?;
    }
    Ok((svg, units.len()))
}

/// Each pair is the numbers of inputs and of units.
fn draw_title(area: &Area, all: [usize; 2], drawn: [usize; 2]) -> Result<()> {
    let part = |axis: usize, noun: &str| match drawn[axis] == all[axis] {
        true => format!("all {} {noun}", all[axis]),
        false => format!("the strongest {} of {} {noun}", drawn[axis], all[axis]),
    };
    let lines = [
        "How far one standard deviation of a column moves a hidden unit's input".to_owned(),
        format!("Shown: {}, and {}", part(1, "units"), part(0, "inputs")),
    ];
    for (line, text) in (0..).zip(lines) {
        area.draw_text(
            &text,
            &style(HPos::Left),
            (MARGIN, MARGIN + line * (CELL[1] + 2)),
        )?;
    }
    Ok(())
}

fn draw_key(area: &Area, peak: f32) -> Result<()> {
    let top = MARGIN + 2 * CELL[1] + 4;
    let step = KEY[0] / KEY_STEPS;
    for index in 0..KEY_STEPS {
        let left = MARGIN + index * step;
        let share = 2.0 * index as f32 / (KEY_STEPS - 1) as f32 - 1.0;
        let corners = [(left, top), (left + step, top + KEY[1])];
        area.draw(&Rectangle::new(corners, colour(share).filled()))?;
    }
    // Two digits that count, at least.
    let decimals = (1.0 - peak.log10().floor()).clamp(0.0, 6.0) as usize;
    let marks = [
        (format!("−{peak:.decimals$}"), HPos::Left),
        ("0".to_owned(), HPos::Center),
        (format!("+{peak:.decimals$}"), HPos::Right),
    ];
    for (half, (text, side)) in (0..).zip(marks) {
        let place = (MARGIN + half * KEY[0] / 2, top + KEY[1] + 10);
        area.draw_text(&text, &style(side), place)?;
    }
    Ok(())
}

pub(super) fn style(side: HPos) -> TextStyle<'static> {
    TextStyle::from(("sans-serif", FONT)).pos(Pos::new(side, VPos::Center))
}

/// From blue at −1 through a pale grey to red at 1.
pub(super) fn shade(share: f32) -> Colour {
    const PALE: f32 = 247.0;
    let full = PALETTE[usize::from(share > 0.0)];
    full.map(|own| (PALE + share.abs() * (f32::from(own) - PALE)) as u8)
}

pub(super) fn colour(share: f32) -> RGBColor {
    let [red, green, blue] = shade(share);
    RGBColor(red, green, blue)
}

/// A name on one short line, without the characters that XML forbids. The library escapes the rest.
pub(crate) fn shown(name: &str) -> String {
    let is_forbidden =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let mut letters = Vec::from_iter(name.replace(is_forbidden, " ").chars());
    if letters.len() > LONGEST_NAME {
        letters.splice(
            LONGEST_NAME / 2 - 1..letters.len() - LONGEST_NAME / 2,
            ['…'],
        );
    }
    String::from_iter(letters)
}

/// In letters, of which those of East Asian scripts count twice.
pub(super) fn width_of(name: &str) -> i32 {
    name.chars()
        .map(|letter| if letter >= '\u{2e80}' { 2 } else { 1 })
        .sum()
}
