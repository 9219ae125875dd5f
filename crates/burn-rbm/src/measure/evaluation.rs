//! Every cheap figure, in one pass over the data.

use burn::Tensor;
use serde::{Deserialize, Serialize};

use super::sparseness::Filters;
use super::{cross_entropy, hoyer_sparseness, squared_error};
use crate::examples::{total, values};
use crate::model::{Prepared, Values};
use crate::primitives::{Primitives, with_primitives};
use crate::{ClassRbm, Examples, Model, Rbm, Result};

/// A unit whose probability never leaves this distance from 0, or from 1, tells no rows apart.
const STUCK: f32 = 0.05;

/// A model's figures on a data set. See [`Rbm::evaluate`].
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
        Model::from(self.clone()).evaluate(data)
    }
}

impl ClassRbm {
    /// Measures the model on inputs alone, with the class summed out.
    pub fn evaluate(&self, data: &dyn Examples) -> Result<Evaluation> {
        Model::from(self.clone()).evaluate(data)
    }
}

impl Model {
    /// See [`Rbm::evaluate`] and [`ClassRbm::evaluate`]. Other kinds are refused.
    pub fn evaluate(&self, data: &dyn Examples) -> Result<Evaluation> {
        self.figures(data, Values::Means)
    }

    pub(crate) fn figures(&self, data: &dyn Examples, wanted: Values) -> Result<Evaluation> {
        self.rbm()?;
        let (chunks, filters) = (self.checked_chunks(data, wanted)?, Filters::of(self));
        with_primitives!(&self.device().without_autodiff(), |ops| evaluate(
            &self.prepared(ops)?,
            chunks,
            filters
        ))
    }
}

fn evaluate<P: Primitives>(
    model: &Prepared<P>,
    chunks: impl Iterator<Item = Result<Tensor<2>>>,
    filters: Filters,
) -> Result<Evaluation> {
    let machine = &model.machine;
    let (ops, [_, hidden]) = (&machine.ops, machine.dims());
    let (mut entropy, mut squares, mut free_energy, mut activation) = (0.0, 0.0, 0.0, 0.0);
    let (mut rows, mut active, mut sparseness) = (0, 0, 0.0);
    let (mut lowest, mut highest) = (vec![1.0f32; hidden], vec![0.0f32; hidden]);
    for chunk in chunks {
        let visible = machine.load_rows(chunk?);
        let (free_energies, probs) = model.infer(&visible);
        let inputs = machine.expected_down(&probs);
        free_energy += total(free_energies);
        entropy += cross_entropy(machine, &visible, &inputs);
        squares += squared_error(machine, &visible, inputs);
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
