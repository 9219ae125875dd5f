//! The filters with the largest weights.

use anyhow::Result;
use burn_rbm::ModelFile;

use super::canvas::Canvas;
use super::map::map_png;
use super::tiles::Tiles;

const DEFAULT_COUNT: usize = 100;

/// The `count` hidden units with the largest weights, largest first, each scaled by itself. Without
/// a count, a model with groups is drawn as its map. The number of units comes with the picture.
pub(crate) fn filters_png(model: &ModelFile, count: Option<usize>) -> Result<(Vec<u8>, usize)> {
    let tiles = Tiles::of(model)?;
    if let (Some(groups), None) = (model.groups(), count) {
        let png = map_png(&tiles, groups, &model.model().live_units())?;
        return Ok((png, groups.units()));
    }
    let norm = |filter: &[f32]| filter.iter().map(|weight| weight * weight).sum::<f32>();
    let mut units = Vec::from_iter(tiles.filters().map(norm).enumerate());
    units.sort_by(|a, b| b.1.total_cmp(&a.1));
    units.truncate(count.unwrap_or(DEFAULT_COUNT));

    let across = match tiles.are_strips() {
        true => 1,
        false => (units.len() as f64).sqrt().ceil() as usize,
    };
    let down = units.len().div_ceil(across);
    let size = tiles.size_among([down, across]);
    let cell = size.map(|side| side + 2);
    let mut canvas = Canvas::white([down * cell[0], across * cell[1]]);
    for (index, &(unit, _)) in units.iter().enumerate() {
        let corner = [index / across * cell[0] + 1, index % across * cell[1] + 1];
        tiles.draw(&mut canvas, unit, tiles.peak(unit), corner, size);
    }
    Ok((canvas.png()?, units.len()))
}
