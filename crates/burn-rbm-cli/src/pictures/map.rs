//! Every filter in its place on the map, with a coloured bar along each group.
//!
//! A ring is cut into lines, to be read like text, and its bars lie under them. A torus has its
//! bars in the margins: a group is where a bar at the top meets one on the left.

use anyhow::Result;
use burn_rbm::{GroupLayout, Groups};

use super::PALETTE;
use super::canvas::{Canvas, Colour};
use super::tiles::Tiles;

const GAP: usize = 2;
/// A bar's thickness, and the distance between bars side by side.
const BAR: usize = 3;
const LANE: usize = 5;
/// With more overlap than this, only some groups get a bar.
const MOST_LANES: usize = 6;

/// Live units are each scaled by themselves. The others keep a live unit's scale, and so look flat.
pub(super) fn map_png(tiles: &Tiles, groups: &Groups, live: &[bool]) -> Result<Vec<u8>> {
    let [rows, columns] = groups.map();
    let units = groups.units();
    let (length, stride) = match groups.layout() {
        GroupLayout::Torus { side, stride } => (side, stride),
        _ => (groups.size(), units / groups.count()),
    };
    let bars = Bars::along(columns, length, stride);
    let band = bars.lanes * LANE + GAP;
    // The tiles across, the room under each line, and the margins at the top and on the left.
    let (across, below, margin) = match (rows, tiles.are_strips()) {
        (1, false) => (line_length(units, stride), band + GAP, [0, 0]),
        (1, true) => (1, 0, [0, band]),
        _ => (columns, 0, [band, band]),
    };
    let down = units.div_ceil(across);
    let size = tiles.size_among([down, across]);
    let cell = [size[0] + GAP + below, size[1] + GAP];
    let corner = |row: usize, column: usize| {
        [
            margin[0] + GAP + row * cell[0],
            margin[1] + GAP + column * cell[1],
        ]
    };
    let mut canvas = Canvas::white(corner(down, across))?;

    let peaks = (0..units)
        .filter(|&unit| live[unit])
        .map(|unit| tiles.peak(unit));
    let faintest = peaks.reduce(f32::min).unwrap_or(0.0);
    for unit in 0..units {
        let white = tiles.peak(unit).max(faintest);
        tiles.draw(
            &mut canvas,
            unit,
            white,
            corner(unit / across, unit % across),
            size,
        );
    }
    for piece in &bars.pieces {
        let at = piece.position;
        let offset = GAP + piece.lane * LANE;
        let length = |axis: usize| size[axis] + if piece.is_last { 0 } else { GAP };
        if below > 0 {
            let [top, left] = corner(at / across, at % across);
            canvas.fill(
                [top + size[0] + offset, left],
                [BAR, length(1)],
                piece.colour,
            );
        }
        if margin[0] > 0 {
            canvas.fill([offset, corner(0, at)[1]], [BAR, length(1)], piece.colour);
        }
        if margin[1] > 0 {
            canvas.fill([corner(at, 0)[0], offset], [length(0), BAR], piece.colour);
        }
    }
    canvas.png()
}

/// About the square root, and whole strides if they are no longer than that.
fn line_length(units: usize, stride: usize) -> usize {
    let root = (units as f64).sqrt().ceil() as usize;
    match stride <= 2 * root {
        true => root.next_multiple_of(stride),
        false => root,
    }
}

/// The groups along one axis.
struct Bars {
    lanes: usize,
    pieces: Vec<Piece>,
}

/// The part of a bar beside one unit.
struct Piece {
    position: usize,
    lane: usize,
    colour: Colour,
    is_last: bool,
}

impl Bars {
    fn along(extent: usize, length: usize, stride: usize) -> Self {
        let stride = stride * length.div_ceil(stride).div_ceil(MOST_LANES);
        // Whether each position of each lane is taken.
        let mut lanes = Vec::<Vec<bool>>::new();
        let mut pieces = Vec::new();
        for (start, colour) in (0..extent).step_by(stride).zip(PALETTE[..6].iter().cycle()) {
            let positions = (start..start + length).map(|position| position % extent);
            let is_free = |lane: &Vec<bool>| positions.clone().all(|position| !lane[position]);
            let lane = lanes.iter().position(is_free).unwrap_or_else(|| {
                lanes.push(vec![false; extent]);
                lanes.len() - 1
            });
            for (index, position) in positions.enumerate() {
                lanes[lane][position] = true;
                pieces.push(Piece {
                    position,
                    lane,
                    colour: *colour,
                    is_last: index + 1 == length,
                });
            }
        }
        Self {
            lanes: lanes.len(),
            pieces,
        }
    }
}
