//! Every cheap figure, in one pass over the data.

use serde::Serialize;

use super::{Measure, total};
use crate::examples::values;
use crate::primitives::{Primitives, with_primitives};
use crate::{Examples, Rbm, Result};

/// A unit whose probability never leaves this distance from 0, or from 1, tells no rows apart.
const STUCK: f32 = 0.05;

/// A model's figures on a data set. See [`Rbm::evaluate`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The number of rows.
    pub rows: usize,
    /// The mean [`Measure::CrossEntropy`], in nats a row.
    pub cross_entropy: f64,
    /// The mean [`Measure::SquaredError`], summed over the columns.
    pub squared_error: f64,
    /// The mean free energy, in nats a row. It compares data sets under one model, not models.
    pub free_energy: f64,
    /// The mean hidden probability.
    pub mean_activation: f64,
    /// Hidden units whose probability is below 0.05 on every row.
    pub dead_units: usize,
    /// Hidden units whose probability is above 0.95 on every row.
    pub saturated_units: usize,
}

impl Rbm {
    /// Measures the model on `data`. Nothing is drawn, so the figures repeat.
    pub fn evaluate(&self, data: &dyn Examples) -> Result<Evaluation> {
        with_primitives!(&self.device().without_autodiff(), |ops| evaluate(
            ops, self, data
        ))
    }
}

fn evaluate<P: Primitives>(ops: P, rbm: &Rbm, data: &dyn Examples) -> Result<Evaluation> {
    let machine = &rbm.machine(ops);
    let (ops, [rows, _], [_, hidden]) = (&machine.ops, data.dims(), rbm.dims());
    let (mut cross_entropy, mut squared_error, mut free_energy, mut activation) =
        (0.0, 0.0, 0.0, 0.0);
    let (mut lowest, mut highest) = (vec![1.0f32; hidden], vec![0.0f32; hidden]);
    for chunk in rbm.checked_chunks(data, hidden)? {
        let visible = ops.load(chunk?);
        let projection = machine.up(&visible);
        free_energy += total(machine.free_energy(&visible, &projection));
        let probs = machine.activate(projection);
        let inputs = machine.down(&probs);
        cross_entropy += Measure::CrossEntropy.sum(machine, &visible, inputs.clone());
        squared_error += Measure::SquaredError.sum(machine, &visible, inputs);
        activation += total(ops.unload(&ops.column_sums(&[(&probs, 1.0)])));
        for row in values(ops.unload(&probs)).chunks_exact(hidden) {
            for ((lowest, highest), &prob) in lowest.iter_mut().zip(&mut highest).zip(row) {
                (*lowest, *highest) = (lowest.min(prob), highest.max(prob));
            }
        }
    }
    Ok(Evaluation {
        rows,
        cross_entropy: cross_entropy / rows as f64,
        squared_error: squared_error / rows as f64,
        free_energy: free_energy / rows as f64,
        mean_activation: activation / rows as f64 / hidden as f64,
        dead_units: highest.iter().filter(|&&prob| prob < STUCK).count(),
        saturated_units: lowest.iter().filter(|&&prob| prob > 1.0 - STUCK).count(),
    })
}
