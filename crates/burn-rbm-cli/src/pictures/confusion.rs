//! A classifier's confusion matrix.

use anyhow::Result;
use burn_rbm_workflow::ClassTable;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::heat_map::{LETTER, MARGIN, colour, shown, style, width_of};

/// Of more classes, those with the lowest recall are drawn.
const MOST_CLASSES: usize = 40;

/// A cell's `[width, height]`, and the room for the title.
const CELL: [i32; 2] = [46, 24];
const HEAD: i32 = 56;
const NARROWEST: i32 = 560;

/// A row for each true class and a column for each prediction. A cell is shaded by its share of its row.
pub(crate) fn confusion_svg(table: &ClassTable) -> Result<String> {
    let all = &table.by_class;
    let mut classes = Vec::from_iter(0..all.len());
    let recall = |class: usize| all[class].figures.recall.unwrap_or(f64::INFINITY);
    classes.sort_by(|&own, &other| recall(own).total_cmp(&recall(other)));
    classes.truncate(MOST_CLASSES);
    classes.sort_unstable();
    let names = Vec::from_iter(classes.iter().map(|&class| shown(&all[class].label)));
    let room = LETTER * (names.iter().map(|name| width_of(name)).max().unwrap_or(0) + 1);
    let corner = |column: usize, row: usize| {
        (
            MARGIN + room + CELL[0] * column as i32,
            HEAD + room + CELL[1] * row as i32,
        )
    };
    let (right, bottom) = corner(classes.len(), classes.len());
    let part = match classes.len() < all.len() {
        true => format!(
            ", for the {MOST_CLASSES} of {} classes with the lowest recall",
            all.len()
        ),
        false => String::new(),
    };
    let title = [
        "Each row is a true class, and each column a prediction".to_owned(),
        shown(&table.data) + &part,
    ];

    let mut svg = String::new();
    {
        let size = (
            (right.max(NARROWEST) + MARGIN) as u32,
            (bottom + MARGIN) as u32,
        );
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        for (line, text) in (0..).zip(title) {
            area.draw_text(&text, &style(HPos::Left), (MARGIN, MARGIN + 18 * line))?;
        }
        let upright = style(HPos::Left).transform(FontTransform::Rotate270);
        for (row, (&class, name)) in classes.iter().zip(&names).enumerate() {
            let ((left, top), (x, y)) = (corner(0, 0), corner(row, row));
            area.draw_text(
                name,
                &style(HPos::Right),
                (left - LETTER / 2, y + CELL[1] / 2),
            )?;
            area.draw_text(name, &upright, (x + CELL[0] / 2, top - LETTER / 2))?;
            for (column, &prediction) in classes.iter().enumerate() {
                let count = table.confusion.count(class, prediction);
                // The root shows a few mistakes, and the factor keeps the numbers legible.
                let share =
                    0.6 * (count / all[class].figures.rows.max(f64::MIN_POSITIVE)).sqrt() as f32;
                let shade = colour(if row == column { -share } else { share });
                let (x, y) = corner(column, row);
                area.draw(&Rectangle::new(
                    [(x, y), (x + CELL[0] - 1, y + CELL[1] - 1)],
                    shade.filled(),
                ))?;
                if count > 0.0 {
                    area.draw_text(
                        &short(count),
                        &style(HPos::Center),
                        (x + CELL[0] / 2, y + CELL[1] / 2),
                    )?;
                }
            }
        }
        area.present()?;
    }
    Ok(svg)
}

/// In at most five letters.
fn short(count: f64) -> String {
    match count {
        1e5.. => format!("{count:.0e}"),
        ..100.0 if count.fract() != 0.0 => format!("{count:.1}"),
        _ => format!("{count:.0}"),
    }
}
