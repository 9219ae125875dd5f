//! The pseudo-likelihood, which needs no `Z`.

use std::iter::zip;

use serde::Serialize;

use crate::batch::{fetch, representatives, require_order};
use crate::layer::Values;
use crate::machine::Machine;
use crate::primitives::{Primitives, with_primitives};
use crate::random::Stream;
use crate::tensors::log_sum_exp;
use crate::tensors::{tensor, values};
use crate::{Examples, Generator, Rbm, Result, Side, Units};

/// A row costs a pass over the weights. These many weights in all take a few seconds.
const MOST_WORK: usize = 1 << 32;
const FEWEST_ROWS: usize = 100;

/// See [`Rbm::pseudo_likelihood`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PseudoLikelihood {
    /// The mean of `Σᵢ ln p(vᵢ | the other variables)`, in nats a row.
    pub mean: f64,
    /// The rows that it is the mean of.
    pub rows: usize,
}

impl Rbm {
    /// How well each variable is predicted from the others. `data` must hold only zeros and ones,
    /// and a model with real-valued visible units is refused.
    ///
    /// It is exact for each row. Of more than 2³² ÷ (the number of weights) rows, which is 10,956
    /// for 784 × 500, a fixed random sample of that size is taken, but at least 100.
    pub fn pseudo_likelihood(&self, data: &dyn Examples) -> Result<PseudoLikelihood> {
        let device = self.device().without_autodiff();
        let [visible, hidden] = self.dims();
        let mut types = self.visible_layer().types().into_iter();
        if let Some(units) = types.find(|units| !units.variable().has_probabilities()) {
            return Err(units.refused_by("the pseudo-likelihood", Side::Visible));
        }
        require_order(data)?;
        self.visible_layer().check(data, Values::States, &device)?;
        let most = (MOST_WORK / (visible * hidden)).max(FEWEST_ROWS);
        let (rows, weights) = representatives(data, most, Generator::stream(0, Stream::Rows))?;
        let weights = weights.map_or_else(|| vec![1.0; rows.len()], |own| own.values().to_vec());
        let rbm = self.mask_averaged();
        let sums = with_primitives!(&device, |ops| sums(&rbm.machine(ops), data, &rows))?;
        let sum: f64 = zip(sums, &weights).map(|(sum, weight)| sum * weight).sum();
        Ok(PseudoLikelihood {
            mean: sum / weights.iter().sum::<f64>(),
            rows: rows.len(),
        })
    }
}

/// For each of these `rows`, the sum over its variables.
fn sums<P: Primitives>(
    machine: &Machine<P>,
    data: &dyn Examples,
    rows: &[usize],
) -> Result<Vec<f64>> {
    let ops = &machine.ops;
    let [width, hidden] = machine.dims();
    let tensors = machine.tensors();
    let weights = values(tensors.weight);
    let biases = values(tensors.visible_bias);
    let weights: Vec<&[f32]> = weights.chunks_exact(hidden).collect();
    let mut sums = Vec::new();
    for batch in rows.chunks(64) {
        let batch = fetch(data, batch, ops.device())?;
        let inputs =
            ops.unload(&machine.up(&ops.load(batch.clone()))) + ops.unload(&machine.hidden.bias);
        for (index, row) in values(batch).chunks_exact(width).enumerate() {
            // Each unit stands for a neighbour of the row: that with the unit flipped, or chosen in
            // its group. Most neighbours only gain their unit, which adds a row of the weights.
            let layer = machine
                .hidden
                .with_bias(ops.load(inputs.clone().narrow(0, index, 1)));
            let log_sums = |changes: &P::Matrix| values(layer.log_partition(changes));
            let gains = log_sums(&machine.weight).into_iter().zip(&biases);
            let mut odds: Vec<f64> = gains
                .map(|(log, &bias)| f64::from(log) + f64::from(bias))
                .collect();

            // The others lose a unit. The first of these changes is none: the row itself.
            let mut changes = vec![0.0; hidden];
            let mut others = Vec::new();
            for (units, span) in machine.visible.layout().variables() {
                let Some(old) = span.clone().find(|&unit| row[unit] == 1.0) else {
                    continue;
                };
                for unit in span {
                    let start = changes.len();
                    changes.extend(weights[old].iter().map(|weight| -weight));
                    let mut bias = -biases[old];
                    if units == Units::Categorical {
                        for (change, weight) in changes[start..].iter_mut().zip(weights[unit]) {
                            *change += weight;
                        }
                        bias += biases[unit];
                    }
                    others.push((unit, bias));
                }
            }
            let logs =
                log_sums(&ops.load(tensor(changes, [1 + others.len(), hidden], ops.device())));
            for ((unit, bias), &log) in others.into_iter().zip(&logs[1..]) {
                odds[unit] = f64::from(log) + f64::from(bias);
            }
            // ln p(neighbour) − ln p(row).
            odds.iter_mut().for_each(|odds| *odds -= f64::from(logs[0]));
            let mut sum = 0.0;
            for (units, span) in machine.visible.layout().variables() {
                sum -= match units {
                    Units::Categorical => log_sum_exp(&odds[span]),
                    _ => log_sum_exp(&[0.0, odds[span.start]]),
                };
            }
            sums.push(sum);
        }
    }
    Ok(sums)
}
