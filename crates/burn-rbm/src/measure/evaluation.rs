//! Every cheap figure, in one pass over the data.

use burn::Tensor;
use serde::{Deserialize, Serialize};

use super::{Filters, hoyer_sparseness};
use crate::batch::{Rows, Weighing};
use crate::layer::Values;
use crate::machine::Machine;
use crate::primitives::{Primitives, with_primitives};
use crate::tensors::{total, values};
use crate::{Examples, Rbm, Result, RowWeights};

/// A unit whose probability never leaves this distance from 0, or from 1, tells no rows apart.
const STUCK: f32 = 0.05;

/// A model's figures on a data set. See [`Rbm::evaluate`]. Its counts of active, dead and saturated
/// units are meant for binary hidden units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The number of rows, without those of weight 0.
    pub rows: usize,
    /// For rows with weights, the [number of rows that they stand for](RowWeights::total).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_weight: Option<f64>,
    /// The mean [`Measure::CrossEntropy`](crate::Measure::CrossEntropy), in nats a row.
    pub cross_entropy: f64,
    /// The mean [`Measure::SquaredError`](crate::Measure::SquaredError), summed over the columns.
    pub squared_error: f64,
    /// The mean free energy, in nats a row. It compares data sets under one model, not models.
    pub free_energy: f64,
    /// The mean hidden probability.
    pub mean_activation: f64,
    /// The mean number of hidden units whose probability is above 0.5.
    pub active_units: f64,
    /// Hidden units whose probability is below 0.05 on every row.
    pub dead_units: usize,
    /// Hidden units whose probability is above 0.95 on every row.
    pub saturated_units: usize,
    /// Hidden units whose probability varies by less than 0.05 over the rows, those two kinds included.
    pub constant_units: usize,
    /// Hidden units whose weights' norm is above a quarter of the largest.
    pub live_units: usize,
    /// The mean [`hoyer_sparseness`] of a row's hidden probabilities.
    pub activation_sparseness: f64,
    /// The mean [`hoyer_sparseness`] of a live unit's weights.
    pub weight_sparseness: f64,
}

impl Rbm {
    /// Measures the model on `data`. Nothing is drawn, so the figures repeat.
    pub fn evaluate(&self, data: &dyn Examples) -> Result<Evaluation> {
        let chunks = self.checked_batches(data, Values::Means)?;
        with_primitives!(&self.device().without_autodiff(), |ops| {
            let machine = self.machine(ops);
            let infer = |visible: &_| machine.infer(visible);
            evaluate(&machine, infer, data, chunks, Filters::of(self.weight()))
        })
    }
}

/// `infer` gives each row's free energy and hidden means. The `chunks` are those of `data`.
pub(crate) fn evaluate<P: Primitives>(
    machine: &Machine<P>,
    infer: impl Fn(&P::Matrix) -> (Tensor<1>, P::Matrix),
    data: &dyn Examples,
    chunks: impl Iterator<Item = Result<Rows>>,
    filters: Filters,
) -> Result<Evaluation> {
    let ops = &machine.ops;
    let [_, hidden] = machine.dims();
    let [
        mut entropy,
        mut squares,
        mut free_energy,
        mut activation,
        mut sparseness,
    ] = [0.0; 5];
    let mut rows = 0;
    let mut active = 0.0;
    let mut lowest = vec![f32::INFINITY; hidden];
    let mut highest = vec![f32::NEG_INFINITY; hidden];
    let all = Weighing::of(data)?;
    for chunk in all.along(chunks) {
        let (chunk, weights) = chunk?;
        let visible = machine.load_batch(chunk);
        let (free_energies, probs) = infer(&visible);
        let inputs = machine.expected_down(&probs);
        free_energy += weights.sum_of(free_energies);
        entropy += weights.sum_of(machine.visible.cross_entropy(&visible, &inputs));
        squares += weights.sum_of(machine.visible.squared_error(&visible, inputs));
        activation += match weights.given() {
            Some(_) => weights.sum_of(ops.unload(&probs).sum_dim(1).squeeze_dim(1)),
            None => total(ops.unload(&ops.column_sums(&[(&probs, 1.0)]))),
        };
        for (row, weight) in weights.present(values(ops.unload(&probs)).chunks_exact(hidden)) {
            for ((lowest, highest), &prob) in lowest.iter_mut().zip(&mut highest).zip(row) {
                (*lowest, *highest) = (lowest.min(prob), highest.max(prob));
            }
            active += weight * row.iter().filter(|&&prob| prob > 0.5).count() as f64;
            sparseness += weight * hoyer_sparseness(row);
            rows += 1;
        }
    }
    let weight = all.total();
    Ok(Evaluation {
        rows,
        total_weight: data.weights().map(RowWeights::total),
        cross_entropy: entropy / weight,
        squared_error: squares / weight,
        free_energy: free_energy / weight,
        mean_activation: activation / weight / hidden as f64,
        active_units: active / weight,
        dead_units: highest.iter().filter(|&&prob| prob < STUCK).count(),
        saturated_units: lowest.iter().filter(|&&prob| prob > 1.0 - STUCK).count(),
        constant_units: (lowest.iter().zip(&highest))
            .filter(|&(lowest, highest)| highest - lowest < STUCK)
            .count(),
        live_units: filters.live.iter().filter(|&&live| live).count(),
        activation_sparseness: sparseness / weight,
        weight_sparseness: filters.sparseness,
    })
}
