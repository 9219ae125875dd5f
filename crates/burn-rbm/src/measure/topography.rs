//! How well the hidden units are ordered on their map.

use std::collections::BTreeMap;
use std::slice;

use burn::Tensor;
use serde::{Deserialize, Serialize};

use super::Filters;
use crate::batch::{Rows, Weighing};
use crate::layer::Values;
use crate::machine::Machine;
use crate::primitives::{Gradient, Primitives, Term, with_primitives};
use crate::regularizer::{Regularizer, TopographicConfig, penalty_values};
use crate::tensors::{tensor, values};
use crate::{Examples, Groups, Rbm, Result};

/// The correlations are a matrix with a row and a column for each unit.
const MOST_UNITS: usize = 1 << 12;

/// A model's figures on a map. See [`Model::topography`](crate::Model::topography).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Topography {
    /// The mean `Ω` of [`Topographic`](crate::regularizer::Topographic). Units that are always off
    /// make it low too, so it shows no order by itself.
    pub tof: f64,
    /// Whether units that are near each other respond together.
    pub order: TopographicOrder,
}

/// The mean correlation, over the rows, between the squared responses `(XW)²` of two
/// [live](crate::Model::live_mask) units. A figure is `None` if there is no such pair, or if the model
/// has more than 4,096 hidden units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TopographicOrder {
    /// For units that share a group.
    pub same: Option<f64>,
    /// For units that share none, but each share one with a third unit.
    pub next: Option<f64>,
    /// For all other pairs.
    pub far: Option<f64>,
}

impl Rbm {
    pub(crate) fn topography(&self, data: &dyn Examples, groups: &Groups) -> Result<Topography> {
        let chunks = self.checked_batches(data, Values::Means)?;
        let live = Filters::of(self.weight()).live;
        with_primitives!(&self.device().without_autodiff(), |ops| {
            topography(&self.machine(ops), data, chunks, groups, &live)
        })
    }
}

/// The caller has checked that the `groups` fit the hidden units, and that those are binary. The
/// `chunks` are those of `data`.
pub(crate) fn topography<P: Primitives>(
    machine: &Machine<P>,
    data: &dyn Examples,
    chunks: impl Iterator<Item = Result<Rows>>,
    groups: &Groups,
    live: &[bool],
) -> Result<Topography> {
    let penalty: Box<dyn Regularizer> =
        Box::new(TopographicConfig::new(1.0, groups.clone()).init()?);
    let mut moments = (live.len() <= MOST_UNITS).then(|| Moments::new(live.len()));
    let mut tof = 0.0;
    let all = Weighing::of(data)?;
    for chunk in all.along(chunks) {
        let (chunk, weights) = chunk?;
        let chunk = chunk.into_tensor(machine.ops.device());
        // A penalty gives only the plain mean over its rows.
        for (rows, weight) in by_weight(&chunk, weights)? {
            let count = rows.dims()[0] as f64;
            let mean = penalty_values(slice::from_ref(&penalty), machine, &machine.load_rows(rows));
            tof += weight * count * mean[0].1;
        }
        if let Some(moments) = &mut moments {
            let responses = machine.up(&machine.load_rows(chunk));
            moments.add(&machine.ops, &responses, weights);
        }
    }
    let rows = all.total();
    Ok(Topography {
        tof: tof / rows,
        order: moments.map_or_else(TopographicOrder::default, |moments| {
            moments.order(rows, groups, live)
        }),
    })
}

/// The rows of each weight above zero.
fn by_weight(chunk: &Tensor<2>, weights: Weighing<'_>) -> Result<Vec<(Tensor<2>, f64)>> {
    if weights.given().is_none() {
        return Ok(vec![(chunk.clone(), 1.0)]);
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (row, weight) in weights.present(0..) {
        groups.entry(weight.to_bits()).or_default().push(row);
    }
    let part = |(bits, rows): (u64, Vec<usize>)| {
        Ok((chunk.batch(&rows, &chunk.device())?, f64::from_bits(bits)))
    };
    groups.into_iter().map(part).collect()
}

/// Sums over the rows of each unit's squared response, and of their products.
struct Moments {
    sums: Vec<f64>,
    products: Vec<f64>,
}

impl Moments {
    fn new(units: usize) -> Self {
        Self {
            sums: vec![0.0; units],
            products: vec![0.0; units * units],
        }
    }

    fn add<P: Primitives>(&mut self, ops: &P, responses: &P::Matrix, weights: Weighing<'_>) {
        let squares = ops.multiply(responses, responses);
        let mut weighted = squares.clone();
        if let Some(weights) = weights.given() {
            let column = weights.iter().map(|&weight| weight as f32).collect();
            let column = tensor(column, [weights.len(), 1], ops.device());
            weighted = ops.load(ops.unload(&squares) * column);
        }
        let units = self.sums.len();
        let sums = ops.column_sums(&[(&weighted, 1.0)]);
        let term = Term {
            left: weighted,
            right: squares,
            scale: 1.0,
        };
        let products = ops.densify(&Gradient::low_rank(vec![term]), &ops.zeros([units; 2]));
        for (totals, part) in [(&mut self.sums, sums), (&mut self.products, products)] {
            let part = values(ops.unload(&part));
            (totals.iter_mut().zip(part)).for_each(|(total, value)| *total += f64::from(value));
        }
    }

    fn order(&self, rows: f64, groups: &Groups, live: &[bool]) -> TopographicOrder {
        let units = live.len();
        let covariance =
            |i: usize, j: usize| self.products[i * units + j] - self.sums[i] * self.sums[j] / rows;
        // What is left of a constant response is rounding.
        let varies =
            |unit: usize| covariance(unit, unit) > 1e-4 * self.products[unit * (units + 1)];
        let kept = Vec::from_iter((0..units).filter(|&unit| live[unit] && varies(unit)));
        let mut totals = [(0.0, 0.0); 3];
        for (index, &i) in kept.iter().enumerate() {
            for &j in &kept[..index] {
                let (sum, pairs) = &mut totals[groups.links(i, j).clamp(1, 3) - 1];
                *sum += covariance(i, j) / (covariance(i, i) * covariance(j, j)).sqrt();
                *pairs += 1.0;
            }
        }
        let [same, next, far] = totals.map(|(sum, pairs)| (pairs > 0.0).then(|| sum / pairs));
        TopographicOrder { same, next, far }
    }
}
