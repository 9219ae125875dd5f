//! Matrices in `f64`, with nothing clever in them.

use burn::Tensor;
use burn::optim::GradientsParams;
use burn::tensor::Device;
use burn_rbm_kernels::Noise;

use crate::Rbm;
use crate::tensors::{tensor, values};

#[derive(Clone, Debug)]
pub(crate) struct Plain {
    pub(crate) values: Vec<f64>,
    pub(crate) dims: [usize; 2],
}

impl Plain {
    pub(crate) fn from_fn(dims: [usize; 2], value: impl Fn(usize, usize) -> f64) -> Self {
        let values = (0..dims[0] * dims[1]).map(|index| value(index / dims[1], index % dims[1]));
        Self {
            values: values.collect(),
            dims,
        }
    }

    pub(crate) fn from_tensor(tensor: Tensor<2>) -> Self {
        Self {
            dims: tensor.dims(),
            values: values(tensor).into_iter().map(f64::from).collect(),
        }
    }

    /// Uniform on `[0, 1)`.
    pub(crate) fn uniform(seed: u64, dims: [usize; 2]) -> Self {
        Self {
            values: Noise::new(seed)
                .uniforms(dims)
                .into_iter()
                .map(f64::from)
                .collect(),
            dims,
        }
    }

    /// Uniform on `[−size, size)`, and exact in `f32`.
    pub(crate) fn signed(seed: u64, dims: [usize; 2], size: f64) -> Self {
        Self::uniform(seed, dims).map(|value| f64::from((size * (2.0 * value - 1.0)) as f32))
    }

    pub(crate) fn binary(seed: u64, dims: [usize; 2], density: f64) -> Self {
        Self::uniform(seed, dims).map(|value| f64::from(value < density))
    }

    pub(crate) fn at(&self, row: usize, column: usize) -> f64 {
        self.values[row * self.dims[1] + column]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks(self.dims[1])
    }

    /// These rows, in this order.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self::from_fn([rows.len(), self.dims[1]], |row, column| {
            self.at(rows[row], column)
        })
    }

    pub(crate) fn sum(&self) -> f64 {
        self.values.iter().sum()
    }

    pub(crate) fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self {
            values: self.values.iter().copied().map(change).collect(),
            dims: self.dims,
        }
    }

    pub(crate) fn transposed(&self) -> Self {
        Self::from_fn([self.dims[1], self.dims[0]], |row, column| {
            self.at(column, row)
        })
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        Self::from_fn([self.dims[0], other.dims[1]], |row, column| {
            (0..self.dims[1])
                .map(|k| self.at(row, k) * other.at(k, column))
                .sum()
        })
    }

    /// `self + scale · other`. An `other` of one row is added to every row.
    pub(crate) fn plus(&self, other: &Self, scale: f64) -> Self {
        Self::from_fn(self.dims, |row, column| {
            self.at(row, column) + scale * other.at(row % other.dims[0], column)
        })
    }

    pub(crate) fn tensor(&self, device: &Device) -> Tensor<2> {
        tensor(
            self.values.iter().map(|&value| value as f32).collect(),
            self.dims,
            device,
        )
    }
}

#[track_caller]
pub(crate) fn assert_close<A: Copy + Into<f64>, B: Copy + Into<f64>>(
    found: &[A],
    expected: &[B],
    tolerance: f64,
) {
    assert_eq!(found.len(), expected.len());
    for (index, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let (found, expected): (f64, f64) = (found.into(), expected.into());
        assert!(
            (found - expected).abs() <= tolerance,
            "at {index}: {found} is not {expected}"
        );
    }
}

/// `W`, `b`, `c` and any `ln σ²`, end to end.
pub(crate) fn parameter_values(rbm: &Rbm) -> Vec<f32> {
    rbm.tensors().all().flat_map(values).collect()
}

/// The gradients for `W`, `b`, `c` and any `ln σ²`, end to end.
pub(crate) fn gradient_values(gradients: &GradientsParams, rbm: &Rbm) -> Vec<f32> {
    let ids = rbm.ids();
    let biases =
        [ids.visible_bias, ids.hidden_bias].map(|id| values(gradients.get::<1>(id).unwrap()));
    [
        values(gradients.get::<2>(ids.weight).unwrap()),
        biases.concat(),
        (ids.visible_shape.and_then(|id| gradients.get::<1>(id))).map_or(Vec::new(), values),
    ]
    .concat()
}
