//! The filters with the largest weights.

use anyhow::Result;
use burn_rbm::ModelFile;

use super::convolutions::convolutions_png;
use super::map::map_png;
use super::tiles::Tiles;

const DEFAULT_COUNT: usize = 100;

/// Whether the model's inputs may be other than pixels. Many named columns that fill a square may be
/// either, and so get both kinds of picture.
pub(crate) fn is_of_table(model: &ModelFile) -> bool {
    model.image_shape().is_none()
        && model.model().windows().is_empty()
        && (model.column_names().is_some() || Tiles::new(model, Vec::new()).are_strips())
}

/// The `count` hidden units with the largest weights, largest first, each scaled by itself. Without
/// a count, a model with groups is drawn as its map. The number of units comes with the picture.
pub(crate) fn filters_png(model: &ModelFile, count: Option<usize>) -> Result<(Vec<u8>, usize)> {
    if let Some(&window) = model.model().windows().first() {
        return convolutions_png(model, window, count.unwrap_or(DEFAULT_COUNT));
    }
    let tiles = Tiles::of(model)?;
    if let (Some(groups), None) = (model.groups(), count) {
        let png = map_png(&tiles, groups, &model.model().live_mask())?;
        return Ok((png, groups.units()));
    }
    let norm = |filter: &[f32]| filter.iter().map(|weight| weight * weight).sum::<f32>();
    let mut units = Vec::from_iter(tiles.filters().map(norm).enumerate());
    units.sort_by(|a, b| b.1.total_cmp(&a.1));
    units.truncate(count.unwrap_or(DEFAULT_COUNT));
    let units = Vec::from_iter(units.iter().map(|&(unit, _)| (unit, tiles.peak(unit))));
    Ok((tiles.grid_png(&units)?, units.len()))
}
