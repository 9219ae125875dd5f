//! A figure as pixels. Its labels are in the capitals of [`glyphs`], so that no font is needed.

use anyhow::Result;

use super::figure::{ADVANCE, Anchor, Area, BOLD, Figure, INK, Shape};
use super::glyphs::{self, Point, SIDE};
use crate::failure::wrong_call;
use crate::pictures::canvas::{Canvas, Colour};

const MOST_PIXELS: f32 = 2e8;

/// The width of a label's strokes, as a glyph measures it.
const THIN: f32 = 1.4;

/// A pixel is tested at so many points each way.
const POINTS: usize = 3;

pub(super) fn png(figure: &Figure) -> Result<Vec<u8>> {
    let [width, height] = figure.size;
    if width * height > MOST_PIXELS {
        return Err(wrong_call!(
            "at {width} × {height} pixels the picture is too large for .png; write .svg"
        ));
    }
    let mut canvas = Canvas::white([height as usize, width as usize])?;
    for shape in &figure.shapes {
        match *shape {
            Shape::Box(Area { corner, size }, colour) => {
                let start = [1, 0].map(|axis| corner[axis].round() as usize);
                let end = [1, 0].map(|axis| (corner[axis] + size[axis]).round() as usize);
                let size = [0, 1].map(|axis| (end[axis] - start[axis]).max(1));
                canvas.fill(start, size, colour);
            }
            Shape::Letter(area, colour, letter) => draw(&mut canvas, letter, area, BOLD, colour),
            Shape::Label {
                ref text,
                place,
                anchor,
                font,
            } => write(&mut canvas, text, place, anchor, font),
        }
    }
    canvas.png()
}

fn write(canvas: &mut Canvas, text: &str, [x, y]: Point, anchor: Anchor, font: f32) {
    let advance = ADVANCE * font;
    let width = advance * text.chars().count() as f32;
    let left = match anchor {
        Anchor::Start => x,
        Anchor::Middle => x - width / 2.0,
        Anchor::End => x - width,
    };
    let size = [0.85 * advance, 0.8 * font];
    for (index, letter) in text.chars().enumerate() {
        let corner = [left + index as f32 * advance, y - size[1] / 2.0].map(f32::round);
        draw(canvas, letter, Area { corner, size }, THIN, INK);
    }
}

fn draw(canvas: &mut Canvas, letter: char, area: Area, stroke: f32, colour: Colour) {
    let Area { corner, size } = area;
    let segments = glyphs::segments(letter);
    let pixels = |axis: usize| corner[axis] as usize..(corner[axis] + size[axis]).ceil() as usize;
    for y in pixels(1) {
        for x in pixels(0) {
            let is_inked = |&index: &usize| {
                let within = [index % POINTS, index / POINTS];
                let point = [0, 1].map(|axis| {
                    let place = [x, y][axis] as f32 + (within[axis] as f32 + 0.5) / POINTS as f32;
                    (place - corner[axis]) / size[axis] * SIDE
                });
                let is_near = |&ends| squared_distance(point, ends) <= stroke * stroke / 4.0;
                segments.iter().any(is_near)
            };
            let inked = (0..POINTS * POINTS).filter(is_inked).count();
            canvas.blend([y, x], colour, inked as f32 / (POINTS * POINTS) as f32);
        }
    }
}

fn squared_distance(point: Point, [start, end]: [Point; 2]) -> f32 {
    let dot = |a: Point, b: Point| a[0] * b[0] + a[1] * b[1];
    let along = [0, 1].map(|axis| end[axis] - start[axis]);
    let offset = [0, 1].map(|axis| point[axis] - start[axis]);
    let share = (dot(offset, along) / dot(along, along)).clamp(0.0, 1.0);
    let rest = [0, 1].map(|axis| offset[axis] - share * along[axis]);
    dot(rest, rest)
}
