//! Rows in which some runs of columns are one-hot groups, and the other columns are binary units.
//!
//! `groups` are sorted, disjoint and not empty.

use std::ops::Range;

use crate::elementary::exp;
use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::softplus::softplus_total;
use crate::target::Target;
use crate::{Cpu, Matrix, Noise};

impl Cpu {
    /// The softmax of `inputs + bias` within each group, and its logistic function elsewhere.
    pub fn grouped_means(self, inputs: &Matrix, bias: &Matrix, groups: &[Range<usize>]) -> Matrix {
        let mut means = self.logistic(inputs, bias);
        let mut values = Vec::new();
        with_simd!(self.isa(), |simd| {
            for row in 0..inputs.rows() {
                for group in groups {
                    biased(inputs, bias, row, group.clone(), &mut values);
                    let (_, sum) = exponentiate(simd, &mut values);
                    for (column, value) in group.clone().zip(&values) {
                        means.set(row, column, value / sum);
                    }
                }
            }
        });
        means
    }

    /// Draws one unit of each group, by the number that `noise` has for the group's first column,
    /// and the other units as [`bernoulli`](Self::bernoulli) does.
    pub fn grouped_draw(self, means: &Matrix, groups: &[Range<usize>], noise: Noise) -> Matrix {
        let mut states = self.bernoulli(means, noise);
        for row in 0..means.rows() {
            let noise = noise.row(row);
            for group in groups {
                let (uniform, mut below) = (noise.uniform(group.start as u32), 0.0);
                let chosen = (group.start..group.end - 1).find(|&column| {
                    below += means.get(row, column);
                    uniform < below
                });
                for column in group.clone() {
                    let state = column == chosen.unwrap_or(group.end - 1);
                    states.set(row, column, state.into());
                }
            }
        }
        states
    }

    /// For each row, the log-sum-exp of `inputs + bias` in each group plus its softplus elsewhere.
    pub fn grouped_log_sums(
        self,
        inputs: &Matrix,
        bias: &Matrix,
        groups: &[Range<usize>],
    ) -> Vec<f32> {
        assert_eq!(bias.dims(), [1, inputs.columns()]);
        self.for_each_row(inputs, |row| {
            with_simd!(self.isa(), |simd| {
                let (mut values, mut total) = (Vec::new(), 0.0);
                biased(inputs, bias, row, 0..inputs.columns(), &mut values);
                let mut next = 0;
                for group in groups {
                    total += softplus_sum(simd, &values[next..group.start]);
                    let (largest, sum) = exponentiate(simd, &mut values[group.clone()]);
                    total += f64::from(largest + sum.ln());
                    next = group.end;
                }
                (total + softplus_sum(simd, &values[next..])) as f32
            })
        })
    }
}

#[inline(always)]
fn biased(inputs: &Matrix, bias: &Matrix, row: usize, columns: Range<usize>, out: &mut Vec<f32>) {
    out.clear();
    out.extend(columns.map(|column| inputs.get(row, column) + bias.get(0, column)));
}

/// Makes each value `exp(value − largest)`, and returns the largest and their sum.
#[inline(always)]
fn exponentiate<S: Target>(simd: S, values: &mut [f32]) -> (f32, f32) {
    let largest = values.iter().copied().fold(f32::MIN, f32::max);
    for values in values.chunks_mut(WIDTH) {
        let mut line = Line::padded(values);
        line.add_scaled(&Line([largest; WIDTH]), -1.0);
        values.copy_from_slice(&exp(simd, line).0[..values.len()]);
    }
    (largest, values.iter().sum())
}

#[inline(always)]
fn softplus_sum<S: Target>(simd: S, values: &[f32]) -> f64 {
    let mut sum = 0.0;
    for values in values.chunks(WIDTH) {
        sum += f64::from(softplus_total(simd, &Line::padded(values), values.len()));
    }
    sum
}
