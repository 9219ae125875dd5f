//! The portable form of the primitives on one-hot groups. Groups of one size go together, so that
//! the number of tensor operations does not grow with the number of groups.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use burn::Tensor;
use burn::tensor::activation::softmax;
use burn::tensor::{Device, Int, TensorData};

/// The [`Buckets`] made so far, so that their indices are uploaded once. A model has one or two.
#[derive(Debug, Default)]
pub(super) struct Groupings(Mutex<Vec<Arc<Buckets>>>);

impl Groupings {
    /// The buckets for these `groups` of the columns of `matrix`.
    pub(super) fn of(&self, groups: &[Range<usize>], matrix: &Tensor<2>) -> Arc<Buckets> {
        let [_, width] = matrix.dims();
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let fits = |each: &&Arc<Buckets>| each.sources.dims() == [width] && each.groups == groups;
        known.iter().find(fits).cloned().unwrap_or_else(|| {
            let device = matrix.device().without_autodiff();
            let buckets = Arc::new(Buckets::new(groups, width, &device));
            known.push(buckets.clone());
            buckets
        })
    }
}

#[derive(Debug)]
pub(super) struct Buckets {
    groups: Vec<Range<usize>>,
    buckets: Vec<Bucket>,
    /// For each column, its place in a whole row that is followed by the buckets' columns.
    sources: Tensor<1, Int>,
}

/// The groups of one size.
#[derive(Debug)]
struct Bucket {
    /// Their columns, group after group.
    columns: Tensor<1, Int>,
    /// `[1, 1, size]`: `0, 1, 2, …`.
    levels: Tensor<3, Int>,
}

impl Buckets {
    fn new(groups: &[Range<usize>], width: usize, device: &Device) -> Self {
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        for group in groups {
            columns
                .entry(group.len())
                .or_default()
                .extend(group.clone());
        }
        let mut sources: Vec<usize> = (0..width).collect();
        for (position, &column) in columns.values().flatten().enumerate() {
            sources[column] = width + position;
        }
        let buckets = columns.into_iter().map(|(size, columns)| Bucket {
            columns: indices(&columns, device),
            levels: Tensor::<1, Int>::arange(0..size as i64, device).unsqueeze(),
        });
        Self {
            groups: groups.to_vec(),
            buckets: buckets.collect(),
            sources: indices(&sources, device),
        }
    }

    /// The softmax of `inputs` in the groups, and `others` elsewhere.
    pub(super) fn softmax(&self, inputs: &Tensor<2>, others: Tensor<2>) -> Tensor<2> {
        self.merge(|bucket| softmax(bucket.part(inputs), 2), others)
    }

    /// A draw from `means` in the groups, and `others` elsewhere.
    pub(super) fn draw(
        &self,
        means: &Tensor<2>,
        uniforms: &Tensor<2>,
        others: Tensor<2>,
    ) -> Tensor<2> {
        let draw = |bucket: &Bucket| {
            let first = bucket.part(uniforms).narrow(2, 0, 1);
            if bucket.size() == 1 {
                return first.ones_like();
            }
            let below = bucket.part(means).narrow(2, 0, bucket.size() - 1).cumsum(2);
            let chosen = (first - below).greater_equal_elem(0.0).int().sum_dim(2);
            (chosen - bucket.levels.clone())
                .equal_elem(0)
                .float()
                .cast(means.dtype())
        };
        self.merge(draw, others)
    }

    /// For each row, the log-sum-exp of `inputs` in each group plus the `others` elsewhere.
    pub(super) fn log_sums(&self, inputs: &Tensor<2>, others: Tensor<2>) -> Tensor<1> {
        // Each column of a group takes an equal share of the group's term.
        let shares = |bucket: &Bucket| {
            let part = bucket.part(inputs);
            let dims = part.dims();
            let largest = part.clone().without_autodiff().max_dim(2);
            let log_sum = (part - largest.clone()).exp().sum_dim(2).log() + largest;
            (log_sum / dims[2] as f64).expand(dims)
        };
        self.merge(shares, others).sum_dim(1).squeeze_dim(1)
    }

    /// Puts each bucket's `part`, shaped as by [`Bucket::part`], in its places among the `others`.
    fn merge(&self, part: impl Fn(&Bucket) -> Tensor<3>, others: Tensor<2>) -> Tensor<2> {
        let parts = self.buckets.iter().map(|bucket| part(bucket).flatten(1, 2));
        Tensor::cat([others].into_iter().chain(parts).collect(), 1).select(1, self.sources.clone())
    }
}

impl Bucket {
    fn size(&self) -> usize {
        self.levels.dims()[2]
    }

    /// The `[rows, groups, size]` values of these groups.
    fn part(&self, matrix: &Tensor<2>) -> Tensor<3> {
        let part = matrix.clone().select(1, self.columns.clone());
        let [rows, columns] = part.dims();
        part.reshape([rows, columns / self.size(), self.size()])
    }
}

fn indices(columns: &[usize], device: &Device) -> Tensor<1, Int> {
    let values = columns.iter().map(|&column| column as i64).collect();
    Tensor::from_data(TensorData::new::<i64, _>(values, [columns.len()]), device)
}
