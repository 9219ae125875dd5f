//! Boxes, stretched letters and labels, in pixels from the top left.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use burn_rbm_data::write_atomically;

use super::glyphs::{self, Point, SIDE};
use super::raster;
use crate::files::has_extension;
use crate::pictures::canvas::Colour;

pub(super) const INK: Colour = [40; 3];
pub(super) const FAINT: Colour = [215; 3];

/// The width of a stretched letter's strokes, as a glyph measures it.
pub(super) const BOLD: f32 = 1.9;

pub(super) const MARGIN: f32 = 16.0;
pub(super) const TITLE_FONT: f32 = 14.0;
pub(super) const LABEL_FONT: f32 = 11.0;

/// The room that a line of the title takes.
pub(super) const TITLE_LINE: f32 = 20.0;

/// The room that a label gives each character, as a share of its font's size.
pub(super) const ADVANCE: f32 = 0.68;

pub(crate) struct Figure {
    pub(super) size: Point,
    pub(super) shapes: Vec<Shape>,
}

#[derive(Clone, Copy)]
pub(super) struct Area {
    pub(super) corner: Point,
    pub(super) size: Point,
}

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

pub(super) enum Shape {
    Box(Area, Colour),
    Letter(Area, Colour, char),
    /// It is centred on its `place` from top to bottom.
    Label {
        text: String,
        place: Point,
        anchor: Anchor,
        font: f32,
    },
}

impl Figure {
    /// It is at least as wide as its `title`.
    pub(super) fn titled(title: &[String], [width, height]: Point) -> Self {
        let longest = title.iter().map(|line| line.chars().count()).max();
        let needed = 2.0 * MARGIN + longest.unwrap_or(0) as f32 * ADVANCE * TITLE_FONT;
        let label = |(line, text): (usize, &String)| Shape::Label {
            text: text.clone(),
            place: [MARGIN, MARGIN + line as f32 * TITLE_LINE],
            anchor: Anchor::Start,
            font: TITLE_FONT,
        };
        Self {
            size: [width.max(needed).ceil(), height.ceil()],
            shapes: title.iter().enumerate().map(label).collect(),
        }
    }

    pub(super) fn fill(&mut self, corner: Point, size: Point, colour: Colour) {
        self.shapes.push(Shape::Box(Area { corner, size }, colour));
    }

    pub(super) fn label(&mut self, text: impl ToString, place: Point, anchor: Anchor) {
        self.shapes.push(Shape::Label {
            text: text.to_string(),
            place,
            anchor,
            font: LABEL_FONT,
        });
    }

    /// A bar of the `colours` for shares from 0 to 1, with `marks` spread evenly below it.
    pub(super) fn key(&mut self, top: f32, colours: impl Fn(f32) -> Colour, marks: &[String]) {
        const STEPS: u8 = 41;
        const STEP: Point = [6.0, 12.0];
        for step in 0..STEPS {
            let colour = colours(f32::from(step) / f32::from(STEPS - 1));
            self.fill([MARGIN + f32::from(step) * STEP[0], top], STEP, colour);
        }
        let last = marks.len() - 1;
        for (index, mark) in marks.iter().enumerate() {
            let anchor = match index {
                0 => Anchor::Start,
                _ if index == last => Anchor::End,
                _ => Anchor::Middle,
            };
            let along = index as f32 / last as f32 * f32::from(STEPS) * STEP[0];
            self.label(mark, [MARGIN + along, top + STEP[1] + 9.0], anchor);
        }
    }

    /// As PNG if `path` ends in `.png`, and else as SVG.
    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let bytes = match has_extension(path, "png") {
            true => raster::png(self)?,
            false => self.svg()?.into_bytes(),
        };
        Ok(write_atomically(path, &bytes)?)
    }

    fn svg(&self) -> Result<String> {
        let [width, height] = self.size;
        let mut svg = String::new();
        writeln!(
            svg,
            r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif">"#
        )?;
        writeln!(
            svg,
            r#"<rect width="{width}" height="{height}" fill="white"/>"#
        )?;
        let mut letters = BTreeSet::new();
        for shape in &self.shapes {
            write_shape(&mut svg, shape)?;
            if let Shape::Letter(_, _, letter) = shape {
                letters.insert(*letter);
            }
        }
        writeln!(svg, "<defs>")?;
        for letter in letters {
            writeln!(
                svg,
                r#"<path id="g{}" d="{}" fill="none" stroke-width="{BOLD}" stroke-linecap="round" stroke-linejoin="round"/>"#,
                u32::from(letter),
                glyphs::path(letter)
            )?;
        }
        Ok(svg + "</defs>\n</svg>\n")
    }
}

fn write_shape(svg: &mut String, shape: &Shape) -> std::fmt::Result {
    let hex = |[red, green, blue]: Colour| format!("#{red:02x}{green:02x}{blue:02x}");
    match *shape {
        Shape::Box(Area { corner, size }, colour) => writeln!(
            svg,
            r#"<rect x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}" fill="{}"/>"#,
            corner[0],
            corner[1],
            size[0],
            size[1],
            hex(colour)
        ),
        Shape::Letter(Area { corner, size }, colour, letter) => writeln!(
            svg,
            r##"<use xlink:href="#g{}" transform="matrix({:.2} 0 0 {:.2} {:.1} {:.1})" stroke="{}"/>"##,
            u32::from(letter),
            size[0] / SIDE,
            size[1] / SIDE,
            corner[0],
            corner[1],
            hex(colour)
        ),
        Shape::Label {
            ref text,
            place: [x, y],
            anchor,
            font,
        } => writeln!(
            svg,
            r#"<text x="{x:.1}" y="{:.1}" font-size="{font}" text-anchor="{}" fill="{}">{}</text>"#,
            y + 0.35 * font,
            match anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            },
            hex(INK),
            text.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;")
        ),
    }
}

/// With two digits that count, at least.
pub(super) fn rounded(value: f32) -> String {
    let decimals = (1.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}
