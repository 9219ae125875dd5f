//! Pictures of a family of sequences. Each is a [`Figure`](figure::Figure), and so both SVG and PNG.

mod contact_map;
mod figure;
mod glyphs;
mod logos;
mod mutation_map;
mod raster;

pub(crate) use contact_map::contact_map;
pub(crate) use logos::logos;
pub(crate) use mutation_map::mutation_map;
