//! Named values with error bars, a row each.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{PALETTE, padded};

const WIDTH: u32 = 860;
const NAMES_WIDTH: u32 = 380;
const ROW: u32 = 20;
const FRAME: u32 = 84;

/// A picture of more is of no use; the tables have them all.
const MOST_DOTS: usize = 60;
const MOST_PANELS: usize = 100;
const MOST_LETTERS: usize = 54;

pub(crate) struct Dot {
    pub(crate) name: String,
    pub(crate) value: f64,
    /// Half the length of its bar.
    pub(crate) spread: f64,
    pub(crate) is_marked: bool,
}

pub(crate) struct DotPanel {
    pub(crate) title: String,
    pub(crate) dots: Vec<Dot>,
}

/// The panels that have dots, one below the other.
pub(crate) fn dots_svg(mut panels: Vec<DotPanel>) -> Result<String> {
    panels.retain(|panel| !panel.dots.is_empty());
    panels.truncate(MOST_PANELS);
    for DotPanel { dots, .. } in &mut panels {
        let mut places = 0..MOST_DOTS;
        dots.retain(|dot| places.next().is_some() || dot.is_marked);
    }
    let height = |panel: &DotPanel| FRAME + ROW * panel.dots.len() as u32;
    let mut svg = String::new();
    {
        let size = (WIDTH, panels.iter().map(height).sum::<u32>().max(ROW));
        let picture = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        picture.fill(&WHITE)?;
        let mut rest = picture.clone();
        for panel in &panels {
            let (area, below) = rest.split_vertically(height(panel));
            panel.draw(&area)?;
            rest = below;
        }
        picture.present()?;
    }
    Ok(svg)
}

impl DotPanel {
    fn draw(&self, area: &DrawingArea<SVGBackend<'_>, Shift>) -> Result<()> {
        let ends = self
            .dots
            .iter()
            .flat_map(|dot| [dot.value - dot.spread, dot.value + dot.spread]);
        let mut chart = ChartBuilder::on(area)
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(NAMES_WIDTH)
            .build_cartesian_2d(padded(ends), -(self.dots.len() as f64) + 0.5..0.5)?;
        (chart.configure_mesh())
            .x_desc(shortened(&self.title, 2 * MOST_LETTERS))
            .x_labels(6)
            .y_labels(0)
            .disable_y_mesh()
            .label_style(("sans-serif", 16))
            .light_line_style(TRANSPARENT)
            .draw()?;
        let font = TextStyle::from(("sans-serif", 16)).pos(Pos::new(HPos::Right, VPos::Center));
        for (
            row,
            Dot {
                name,
                value,
                spread,
                is_marked,
            },
        ) in self.dots.iter().enumerate()
        {
            let [red, green, blue] = PALETTE[usize::from(*is_marked)];
            let row = -(row as f64);
            let style = RGBColor(red, green, blue).filled();
            let bar = [(value - spread, row), (value + spread, row)];
            chart.draw_series([PathElement::new(bar, style.stroke_width(2))])?;
            chart.draw_series([Circle::new((*value, row), 4, style)])?;
            let top = chart.backend_coord(&(*value, row)).1 - area.get_base_pixel().1;
            area.draw_text(
                &shortened(name, MOST_LETTERS),
                &font,
                (NAMES_WIDTH as i32 + 8, top),
            )?;
        }
        Ok(())
    }
}

/// plotters escapes markup, but not the control characters that XML forbids.
fn shortened(text: &str, most: usize) -> String {
    let mut letters = text
        .chars()
        .map(|letter| if letter.is_control() { ' ' } else { letter });
    let start = String::from_iter(letters.by_ref().take(most));
    start + letters.next().map_or("", |_| "…")
}
