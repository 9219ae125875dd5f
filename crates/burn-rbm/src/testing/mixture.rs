//! Binary rows from clusters that no Gibbs chain crosses between.

use std::iter::zip;

use super::Plain;
use crate::tensors::log_sum_exp;

const FLIP: f64 = 0.03;

pub(crate) struct Mixture(Plain);

impl Mixture {
    pub(crate) const WIDTH: usize = 48;
    pub(crate) const SHARES: [f64; 3] = [0.7, 0.25, 0.05];

    pub(crate) fn far_apart() -> Self {
        Self(Plain::binary(9, [3, Self::WIDTH], 0.5))
    }

    /// Each cluster has exactly its share of every 20 rows.
    pub(crate) fn rows(&self, seed: u64, count: usize) -> Plain {
        let flips = Plain::binary(seed, [count, Self::WIDTH], FLIP);
        Plain::from_fn([count, Self::WIDTH], |row, column| {
            let cluster = usize::from(row % 20 >= 14) + usize::from(row % 20 == 19);
            (self.0.at(cluster, column) - flips.at(row, column)).abs()
        })
    }

    pub(crate) fn log_likelihood(&self, rows: &Plain) -> f64 {
        let logs = Vec::from_iter(rows.rows().map(|row| log_sum_exp(&self.logs(row))));
        logs.iter().sum::<f64>() / logs.len() as f64
    }

    /// The mean of each cluster's posterior over the `rows`.
    pub(crate) fn shares(&self, rows: &Plain) -> [f64; 3] {
        let mut shares = [0.0; 3];
        for logs in rows.rows().map(|row| self.logs(row)) {
            for (share, log) in zip(&mut shares, &logs) {
                *share += (log - log_sum_exp(&logs)).exp() / rows.rows().count() as f64;
            }
        }
        shares
    }

    fn logs(&self, row: &[f64]) -> Vec<f64> {
        let of_cluster = |(centre, share): (&[f64], f64)| {
            let chances =
                zip(row, centre).map(|(own, other)| if own == other { 1.0 - FLIP } else { FLIP });
            share.ln() + chances.map(f64::ln).sum::<f64>()
        };
        zip(self.0.rows(), Self::SHARES).map(of_cluster).collect()
    }
}
