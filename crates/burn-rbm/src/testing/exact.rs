//! A small RBM by brute force: everything follows from the energy and sums over all states.

use burn::tensor::Device;

use super::Plain;
use crate::{Rbm, Units, VisibleLayer};

/// Every state of `units` binary units. Unit `i` of row `r` is bit `i` of `r`.
pub(crate) fn states(units: usize) -> Plain {
    Plain::from_fn([1 << units, units], |row, unit| (row >> unit & 1) as f64)
}

/// Those of [`states`] in which each group of `layer` has exactly one unit on.
pub(crate) fn layer_states(layer: &VisibleLayer) -> Plain {
    let is_state = |row: &&[f64]| {
        (layer.variables()).all(|(units, span)| {
            units != Units::Categorical || row[span].iter().sum::<f64>() == 1.0
        })
    };
    let values: Vec<f64> = states(layer.width())
        .rows()
        .filter(is_state)
        .flatten()
        .copied()
        .collect();
    Plain {
        dims: [values.len() / layer.width(), layer.width()],
        values,
    }
}

/// Nine units with 36 states: two binary units, and groups of three, one and three.
pub(crate) fn mixed_layer() -> VisibleLayer {
    VisibleLayer::binary(1)
        .then(Units::Categorical, 3)
        .then(Units::Bernoulli, 1)
        .then(Units::Categorical, 1)
        .then(Units::Categorical, 3)
}

#[derive(Clone)]
pub(crate) struct Exact {
    pub(crate) weight: Plain,
    pub(crate) visible_bias: Plain,
    pub(crate) hidden_bias: Plain,
}

impl Exact {
    pub(crate) fn random(seed: u64, [visible, hidden]: [usize; 2], size: f64) -> Self {
        Self {
            weight: Plain::signed(3 * seed, [visible, hidden], size),
            visible_bias: Plain::signed(3 * seed + 1, [1, visible], 0.5),
            hidden_bias: Plain::signed(3 * seed + 2, [1, hidden], 0.5),
        }
    }

    pub(crate) fn of(rbm: &Rbm) -> Self {
        let plain = rbm.tensors().map(Plain::from_tensor);
        Self {
            weight: plain.weight,
            visible_bias: plain.visible_bias,
            hidden_bias: plain.hidden_bias,
        }
    }

    pub(crate) fn rbm(&self, device: &Device) -> Rbm {
        let bias = |bias: &Plain| bias.tensor(device).squeeze_dim(0);
        Rbm::from_parameters(
            self.weight.tensor(device),
            bias(&self.visible_bias),
            bias(&self.hidden_bias),
        )
        .unwrap()
    }

    /// What the parameters multiply in `−E`, in the order `W`, `b`, `c`.
    fn statistics(visible: &[f64], hidden: &[f64]) -> Vec<f64> {
        let products = visible
            .iter()
            .flat_map(|v| hidden.iter().map(move |h| v * h));
        products
            .chain(visible.iter().chain(hidden).copied())
            .collect()
    }

    pub(crate) fn energy(&self, visible: &[f64], hidden: &[f64]) -> f64 {
        let parameters = [&self.weight, &self.visible_bias, &self.hidden_bias];
        let parameters = parameters
            .into_iter()
            .flat_map(|parameter| &parameter.values);
        -Self::statistics(visible, hidden)
            .iter()
            .zip(parameters)
            .map(|(s, p)| s * p)
            .sum::<f64>()
    }

    /// `exp(−E)`, with a row for each visible state and a column for each hidden state.
    pub(crate) fn joint(&self) -> Plain {
        let [visible, hidden] = self.weight.dims.map(states);
        let weights = visible
            .rows()
            .flat_map(|v| hidden.rows().map(|h| (-self.energy(v, h)).exp()));
        Plain {
            values: weights.collect(),
            dims: [visible.dims[0], hidden.dims[0]],
        }
    }

    /// `ln Σₕ exp(−E(v, h))`.
    pub(crate) fn log_weight(&self, visible: &[f64]) -> f64 {
        let hidden = states(self.weight.dims[1]);
        hidden
            .rows()
            .map(|h| (-self.energy(visible, h)).exp())
            .sum::<f64>()
            .ln()
    }

    /// `ln Z`, if the visible units are those of `layer`.
    pub(crate) fn log_z(&self, layer: &VisibleLayer) -> f64 {
        layer_states(layer)
            .rows()
            .map(|v| self.log_weight(v).exp())
            .sum::<f64>()
            .ln()
    }

    /// The gradient of `function` for `W`, `b` and `c`, end to end, by central differences.
    pub(crate) fn differences(&self, function: impl Fn(&Self) -> f64) -> Vec<f64> {
        const STEP: f64 = 1e-5;
        let [visible, hidden] = self.weight.dims;
        let moved = |index: usize, by: f64| {
            let mut copy = self.clone();
            let parameters = [
                &mut copy.weight,
                &mut copy.visible_bias,
                &mut copy.hidden_bias,
            ];
            *parameters
                .into_iter()
                .flat_map(|each| &mut each.values)
                .nth(index)
                .unwrap() += by;
            function(&copy)
        };
        (0..visible * hidden + visible + hidden)
            .map(|index| (moved(index, STEP) - moved(index, -STEP)) / (2.0 * STEP))
            .collect()
    }

    /// `p(v)` for each visible state.
    pub(crate) fn marginal(&self) -> Vec<f64> {
        let joint = self.joint();
        let partition: f64 = joint.values.iter().sum();
        joint
            .rows()
            .map(|row| row.iter().sum::<f64>() / partition)
            .collect()
    }

    /// The share of the rows of `data` in each visible state.
    pub(crate) fn histogram(data: &Plain) -> Vec<f64> {
        let mut shares = vec![0.0; 1 << data.dims[1]];
        for row in data.rows() {
            assert!(row.iter().all(|&value| value == 0.0 || value == 1.0));
            let state: usize = row
                .iter()
                .enumerate()
                .map(|(unit, &value)| (value as usize) << unit)
                .sum();
            shares[state] += 1.0 / data.dims[0] as f64;
        }
        shares
    }

    pub(crate) fn log_likelihood(&self, data: &Plain) -> f64 {
        Self::histogram(data)
            .iter()
            .zip(self.marginal())
            .map(|(share, p)| share * p.ln())
            .sum()
    }

    /// Each row of `weights`, scaled to sum to 1.
    pub(crate) fn conditional(weights: &Plain) -> Plain {
        let sums: Vec<f64> = weights.rows().map(|row| row.iter().sum()).collect();
        Plain::from_fn(weights.dims, |row, column| {
            weights.at(row, column) / sums[row]
        })
    }

    /// A distribution over visible states, after some Gibbs steps.
    pub(crate) fn after_gibbs(&self, start: &[f64], steps: usize) -> Vec<f64> {
        let joint = self.joint();
        let transition = Self::conditional(&joint).times(&Self::conditional(&joint.transposed()));
        let start = Plain {
            values: start.to_vec(),
            dims: [1, start.len()],
        };
        (0..steps)
            .fold(start, |shares, _| shares.times(&transition))
            .values
    }

    /// The mean statistics under `negative` less those under `positive`. With the marginal and
    /// the data, that is the gradient of `−ln p`.
    pub(crate) fn contrast(&self, negative: &[f64], positive: &[f64]) -> Vec<f64> {
        let [visible, hidden] = self.weight.dims.map(states);
        let given = Self::conditional(&self.joint());
        let mut sums = vec![0.0; self.weight.values.len() + visible.dims[1] + hidden.dims[1]];
        for (state, v) in visible.rows().enumerate() {
            for (column, h) in hidden.rows().enumerate() {
                let share = (negative[state] - positive[state]) * given.at(state, column);
                sums.iter_mut()
                    .zip(Self::statistics(v, h))
                    .for_each(|(sum, s)| *sum += share * s);
            }
        }
        sums
    }
}
