//! The portable form of the primitives on one-hot groups. Groups of one size go together, so that
//! the number of tensor operations does not grow with the number of groups.

use std::collections::BTreeMap;
use std::ops::Range;

use burn::Tensor;
use burn::tensor::activation::softmax;
use burn::tensor::{Device, Int, TensorData};

pub(super) struct Buckets {
    /// For each size, the columns of its groups, group after group.
    columns: BTreeMap<usize, Vec<usize>>,
}

impl Buckets {
    pub(super) fn new(groups: &[Range<usize>]) -> Self {
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        for group in groups {
            columns
                .entry(group.len())
                .or_default()
                .extend(group.clone());
        }
        Self { columns }
    }

    /// The softmax of `inputs` in the groups, and `others` elsewhere.
    pub(super) fn softmax(&self, inputs: &Tensor<2>, others: Tensor<2>) -> Tensor<2> {
        self.merge(self.split(inputs).map(|part| softmax(part, 2)), others)
    }

    /// A draw from `means` in the groups, and `others` elsewhere.
    pub(super) fn draw(
        &self,
        means: &Tensor<2>,
        uniforms: &Tensor<2>,
        others: Tensor<2>,
    ) -> Tensor<2> {
        let draw = |(means, uniforms): (Tensor<3>, Tensor<3>)| {
            let ([.., size], dtype) = (means.dims(), means.dtype());
            let first = uniforms.narrow(2, 0, 1);
            if size == 1 {
                return first.ones_like();
            }
            let below = means.narrow(2, 0, size - 1).cumsum(2);
            let chosen = (first.clone() - below)
                .greater_equal_elem(0.0)
                .int()
                .sum_dim(2);
            let levels = Tensor::<1, Int>::arange(0..size as i64, &first.device());
            (chosen - levels.unsqueeze())
                .equal_elem(0)
                .float()
                .cast(dtype)
        };
        self.merge(
            self.split(means).zip(self.split(uniforms)).map(draw),
            others,
        )
    }

    /// For each row, the log-sum-exp of `inputs` in each group plus the `others` elsewhere.
    pub(super) fn log_sums(&self, inputs: &Tensor<2>, others: Tensor<2>) -> Tensor<1> {
        // Each column of a group takes an equal share of the group's term.
        let shares = self.split(inputs).map(|part| {
            let dims = part.dims();
            let largest = part.clone().without_autodiff().max_dim(2);
            let log_sum = (part - largest.clone()).exp().sum_dim(2).log() + largest;
            (log_sum / dims[2] as f64).expand(dims)
        });
        self.merge(shares, others).sum_dim(1).squeeze_dim(1)
    }

    /// For each size, the `[rows, groups, size]` values of its groups.
    fn split(&self, matrix: &Tensor<2>) -> impl Iterator<Item = Tensor<3>> {
        self.columns.iter().map(|(&size, columns)| {
            let part = matrix.clone().select(1, indices(columns, &matrix.device()));
            part.reshape([matrix.dims()[0], columns.len() / size, size])
        })
    }

    /// Puts `parts`, as from [`split`](Self::split), in their places among the `others`.
    fn merge(&self, parts: impl Iterator<Item = Tensor<3>>, others: Tensor<2>) -> Tensor<2> {
        let ([_, width], device) = (others.dims(), others.device());
        let mut sources: Vec<usize> = (0..width).collect();
        for (position, &column) in self.columns.values().flatten().enumerate() {
            sources[column] = width + position;
        }
        let parts = parts.map(|part| part.flatten(1, 2));
        Tensor::cat([others].into_iter().chain(parts).collect(), 1)
            .select(1, indices(&sources, &device))
    }
}

fn indices(columns: &[usize], device: &Device) -> Tensor<1, Int> {
    let values = columns.iter().map(|&column| column as i64).collect();
    Tensor::from_data(TensorData::new::<i64, _>(values, [columns.len()]), device)
}
