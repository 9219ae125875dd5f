//! The mean and the variance of each unit's column.

use std::iter::zip;

use burn::tensor::Device;

use super::variable::Moments;
use super::{Values, VisibleLayer};
use crate::batch::{Rows, Weighing};
use crate::tensors::with_values;
use crate::{Examples, Result};

/// For a layer with real-valued units, whether each unit's column varies by no more than rounding.
pub(crate) fn constant_columns(
    layer: &VisibleLayer,
    data: &dyn Examples,
    device: &Device,
) -> Result<Vec<bool>> {
    let moments = moments(layer, data, device)?;
    Ok(moments.into_iter().map(Moments::is_constant).collect())
}

pub(super) fn moments(
    layer: &VisibleLayer,
    data: &dyn Examples,
    device: &Device,
) -> Result<Vec<Moments>> {
    let width = layer.width();
    let sums_serve = layer.has_only_probabilities() && !data.has_gaps();
    let mut sums = vec![0.0; width];
    let mut moments = vec![Moments::default(); width];
    let team = data.team();
    let own = Weighing::of(data)?.within(team.share(data.dims()[0]));
    for chunk in own.along(layer.checked_share(data, Values::Partial, device)?) {
        let (chunk, weights) = chunk?;
        if let (Rows::Bits(bits), true) = (&chunk, sums_serve) {
            for (ones, weight) in weights.present(bits.ones()) {
                ones.for_each(|column| sums[column] += weight);
            }
            continue;
        }
        with_values(chunk.into_tensor(device), |values| {
            for (row, weight) in weights.present(values.chunks_exact(width)) {
                if sums_serve {
                    zip(&mut sums, row).for_each(|(sum, &value)| *sum += weight * f64::from(value));
                } else {
                    let known = zip(&mut moments, row).filter(|(_, value)| !value.is_nan());
                    known.for_each(|(moments, &value)| moments.add(value.into(), weight));
                }
            }
        });
    }
    if sums_serve {
        let rows = own.total();
        for (moments, sum) in zip(&mut moments, sums) {
            moments.rows = rows;
            // A rank may have no rows.
            moments.mean = sum / rows.max(f64::MIN_POSITIVE);
        }
    }
    let join = |above: Vec<_>, below| zip(above, below).map(Moments::join).collect();
    let shares = team.all(moments)?;
    Ok(shares.into_iter().reduce(join).unwrap_or_default())
}
