//! A small RBM by brute force: everything follows from the energy and sums over all states.

use burn::tensor::Device;

use super::Plain;
use crate::Rbm;

/// Every state of `units` binary units. Unit `i` of row `r` is bit `i` of `r`.
pub(crate) fn states(units: usize) -> Plain {
    Plain::from_fn([1 << units, units], |row, unit| (row >> unit & 1) as f64)
}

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
        let [weight, visible_bias, hidden_bias] =
            rbm.tensors().map(Plain::from_tensor).into_array();
        Self {
            weight,
            visible_bias,
            hidden_bias,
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
