//! Pictures of a model and of a run.

mod activations;
mod canvas;
mod components;
mod confusion;
mod convolutions;
mod curves;
mod dots;
mod family;
mod filters;
mod heat_map;
mod map;
mod samples;
mod tiles;

pub(crate) use activations::activations_svg;
pub(crate) use components::components_svg;
pub(crate) use confusion::confusion_svg;
pub(crate) use curves::curves_svg;
pub(crate) use dots::{Dot, DotPanel, dots_svg};
pub(crate) use family::{contact_map, logos, mutation_map};
pub(crate) use filters::{filters_png, is_of_table};
pub(crate) use heat_map::{RANKED_INPUTS, heat_map_svg, shown};
pub(crate) use samples::samples_png;

/// A chart's width and height.
const PANEL: (u32, u32) = (720, 400);

/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
const PALETTE: [canvas::Colour; 7] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [0, 0, 0],
];

/// An axis that holds these values, and has some length even if they are all alike.
fn padded(values: impl Iterator<Item = f64> + Clone) -> std::ops::Range<f64> {
    let low = values.clone().reduce(f64::min).unwrap_or(0.0);
    let high = values.reduce(f64::max).unwrap_or(1.0);
    let margin = (0.05 * (high - low)).max(1e-3 * high.abs()).max(1e-9);
    low - margin..high + margin
}
