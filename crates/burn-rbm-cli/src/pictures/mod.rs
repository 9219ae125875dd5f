//! Pictures of a model and of a run.

mod activations;
mod canvas;
mod curves;
mod filters;
mod map;
mod samples;
mod tiles;

pub(crate) use activations::activations_svg;
pub(crate) use curves::curves_svg;
pub(crate) use filters::filters_png;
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
