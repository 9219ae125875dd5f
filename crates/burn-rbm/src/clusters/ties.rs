//! Columns that settle each other.
//!
//! Where a pair of values never occurs, a model learns a high barrier against it. A chain must then change
//! several units at once to move at all, and with enough such pairs it stops.

use super::ClusterStartConfig;
use crate::batch::{MeanFilled, choose_rows, epoch_rows, fetch};
use crate::primitives::Product;
use crate::random::Stream;
use crate::tensors::values;
use crate::{Examples, Generator, Rbm, Result};

const MOST_ROWS: usize = 2000;
const MOST_UNITS: usize = 2000;

/// Independent columns would give the missing pair of values to so many of the rows that are looked at,
/// which rules out chance, and to so many of all the rows, which outweighs the prior.
const FEWEST_SEEN: f64 = 30.0;
const FEWEST_OF_ALL: f64 = 200.0;

/// Chains stop if this share of the units is in such a pair.
const LEAST_SHARE: f64 = 0.15;

impl ClusterStartConfig {
    /// Whether many of the binary or categorical columns of `data` rule out a value of another, as one-hot
    /// codes do. Such data needs [`Sampler::Trajectory`](crate::Sampler::Trajectory) too, though it has no
    /// clusters. A model of over 2,000 visible units is not examined.
    pub fn finds_ties(&self, rbm: &Rbm, data: &dyn Examples) -> Result<bool> {
        let layer = rbm.visible_layer();
        let width = layer.width();
        let rows_in_all = epoch_rows(data) as f64;
        if width > MOST_UNITS || rows_in_all < 4.0 * FEWEST_OF_ALL {
            return Ok(false);
        }
        let means = &rbm.base_rates(data)?.means();
        let chosen = choose_rows(
            data,
            MOST_ROWS,
            Generator::stream(self.seed, Stream::Clusters),
        )?;
        let rows = fetch(
            &MeanFilled { data, means },
            &chosen,
            &rbm.device().without_autodiff(),
        )?;
        let bits = rows.zeros_like().mask_fill(rows.greater_elem(0.5), 1.0);
        let both = values(bits.clone().transpose().product(bits));

        let count = chosen.len() as f64;
        let fewest = FEWEST_SEEN.max(FEWEST_OF_ALL * count / rows_in_all);
        let is_tied = |own: usize, other: usize| {
            let [ones, others, both] = [[own, own], [other, other], [own, other]]
                .map(|[row, column]| f64::from(both[row * width + column]));
            let cells = [
                (both, ones * others),
                (ones - both, ones * (count - others)),
                (others - both, (count - ones) * others),
                (
                    count - ones - others + both,
                    (count - ones) * (count - others),
                ),
            ];
            cells
                .iter()
                .any(|&(seen, product)| seen == 0.0 && product / count >= fewest)
        };
        let spans = layer
            .variables()
            .filter(|(units, _)| units.has_probabilities());
        let units = Vec::from_iter(
            spans.flat_map(|(_, span)| span.clone().map(move |unit| (unit, span.clone()))),
        );
        let tied = units.iter().filter(|(own, group)| {
            units
                .iter()
                .any(|(other, _)| !group.contains(other) && is_tied(*own, *other))
        });
        data.team()
            .first(tied.count() as f64 >= LEAST_SHARE * width as f64)
    }
}
