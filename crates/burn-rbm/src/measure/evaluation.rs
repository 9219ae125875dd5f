//! Every cheap figure, in one pass over the data.

use burn::Tensor;
use serde::{Deserialize, Serialize};

use super::{Filters, hoyer_sparseness};
use crate::layer::Values;
use crate::machine::Machine;
use crate::primitives::{Primitives, with_primitives};
use crate::tensors::{total, values};
use crate::{Examples, Rbm, Result};

/// A unit whose probability never leaves this distance from 0, or from 1, tells no rows apart.
const STUCK: f32 = 0.05;

/// A model's figures on a data set. See [`Rbm::evaluate`]. Its counts of active, dead and saturated
/// units are meant for binary hidden units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The number of rows.
    pub rows: usize,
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
        let chunks = self.checked_chunks(data, Values::Means)?;
        with_primitives!(&self.device().without_autodiff(), |ops| {
            let machine = self.machine(ops);
            let infer = |visible: &_| machine.infer(visible);
            evaluate(&machine, infer, chunks, Filters::of(self.weight()))
        })
    }
}

/// `infer` gives each row's free energy and hidden means.
pub(crate) fn evaluate<P: Primitives>(
    machine: &Machine<P>,
    infer: impl Fn(&P::Matrix) -> (Tensor<1>, P::Matrix),
    chunks: impl Iterator<Item = Result<Tensor<2>>>,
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
    let mut active = 0;
    let mut lowest = vec![f32::INFINITY; hidden];
    let mut highest = vec![f32::NEG_INFINITY; hidden];
    for chunk in chunks {
        let visible = machine.load_rows(chunk?);
        let (free_energies, probs) = infer(&visible);
        let inputs = machine.expected_down(&probs);
        free_energy += total(free_energies);
        entropy += total(machine.visible.cross_entropy(&visible, &inputs));
        squares += total(machine.visible.squared_error(&visible, inputs));
        activation += total(ops.unload(&ops.column_sums(&[(&probs, 1.0)])));
        for row in values(ops.unload(&probs)).chunks_exact(hidden) {
            for ((lowest, highest), &prob) in lowest.iter_mut().zip(&mut highest).zip(row) {
                (*lowest, *highest) = (lowest.min(prob), highest.max(prob));
            }
            active += row.iter().filter(|&&prob| prob > 0.5).count();
            sparseness += hoyer_sparseness(row);
            rows += 1;
        }
    }
    Ok(Evaluation {
        rows,
        cross_entropy: entropy / rows as f64,
        squared_error: squares / rows as f64,
        free_energy: free_energy / rows as f64,
        mean_activation: activation / rows as f64 / hidden as f64,
        active_units: active as f64 / rows as f64,
        dead_units: highest.iter().filter(|&&prob| prob < STUCK).count(),
        saturated_units: lowest.iter().filter(|&&prob| prob > 1.0 - STUCK).count(),
        constant_units: (lowest.iter().zip(&highest))
            .filter(|&(lowest, highest)| highest - lowest < STUCK)
            .count(),
        live_units: filters.live.iter().filter(|&&live| live).count(),
        activation_sparseness: sparseness / rows as f64,
        weight_sparseness: filters.sparseness,
    })
}
