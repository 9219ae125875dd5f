//! Every kernel against plain loops in `f64`, on every instruction set and several thread counts.

mod descent;
mod elementwise;
mod one_hot;
mod products;
mod rectified;

use std::num::NonZeroUsize;

use proptest::prelude::*;

use crate::isa::Kind;
use crate::{Cpu, Descent, Isa, Known, Matrix, Noise, Outer, Thinning};

/// A row-major matrix for the oracle.
#[derive(Clone)]
struct Plain {
    values: Vec<f64>,
    dims: [usize; 2],
}

impl Plain {
    fn random(noise: Noise, dims: [usize; 2], density: f32) -> Self {
        let pairs = noise
            .uniforms(dims)
            .into_iter()
            .zip(noise.child(0).uniforms(dims));
        let values = pairs.map(|(value, gate)| {
            if gate < density {
                2.0 * value - 1.0
            } else {
                0.0
            }
        });
        Self {
            values: values.map(f64::from).collect(),
            dims,
        }
    }

    /// Ones in place of the values that are not zero, if `binary`.
    fn made(self, binary: bool) -> Self {
        let ones = Self::from_fn(self.dims, |row, column| {
            f64::from(self.at(row, column) != 0.0)
        });
        if binary { ones } else { self }
    }

    fn from_fn(dims: [usize; 2], value: impl Fn(usize, usize) -> f64) -> Self {
        let values = (0..dims[0] * dims[1]).map(|index| value(index / dims[1], index % dims[1]));
        Self {
            values: values.collect(),
            dims,
        }
    }

    fn at(&self, row: usize, column: usize) -> f64 {
        self.values[row * self.dims[1] + column]
    }

    fn transposed(&self) -> Self {
        Self::from_fn([self.dims[1], self.dims[0]], |row, column| {
            self.at(column, row)
        })
    }

    fn times(&self, other: &Self) -> Self {
        Self::from_fn([self.dims[0], other.dims[1]], |row, column| {
            (0..self.dims[1])
                .map(|k| self.at(row, k) * other.at(k, column))
                .sum()
        })
    }

    fn plus(&self, other: &Self, scale: f64) -> Self {
        Self::from_fn(self.dims, |row, column| {
            self.at(row, column) + scale * other.at(row, column)
        })
    }

    /// Zeros and ones, with this share of them flipped.
    fn flipped(&self, noise: Noise, share: f32) -> Self {
        let flips = Self::random(noise, self.dims, share);
        Self::from_fn(self.dims, |row, column| {
            f64::from((self.at(row, column) != 0.0) != (flips.at(row, column) != 0.0))
        })
    }

    fn logistic(&self, bias: &Self) -> Self {
        Self::from_fn(self.dims, |row, column| {
            1.0 / (1.0 + (-self.at(row, column) - bias.at(0, column)).exp())
        })
    }

    fn column_sums(&self) -> Self {
        Self::from_fn([1, self.dims[0]], |_, _| 1.0).times(self)
    }

    fn packed(&self) -> Matrix {
        let values: Vec<_> = self.values.iter().map(|&value| value as f32).collect();
        Cpu::detect().load(&values, self.dims)
    }
}

/// Checks a kernel on every instruction set: near the oracle, the same to the bit on any number
/// of threads, and with its padding still zero.
fn check(expected: &Plain, tolerance: f64, kernel: impl Fn(Cpu) -> Matrix) {
    let emulated = [
        Kind::Emulated128(pulp::Scalar128b),
        Kind::Emulated512(pulp::Scalar512b),
    ];
    for isa in Isa::available().into_iter().chain(emulated.map(Isa)) {
        let cpu = |threads| {
            Cpu::detect()
                .with_isa(isa)
                .with_threads(NonZeroUsize::new(threads).unwrap())
        };
        let result = kernel(cpu(1));
        assert_eq!(result.dims(), expected.dims);
        let values = result.to_rows();
        for (&value, expected) in values.iter().zip(&expected.values) {
            let error = (f64::from(value) - expected).abs();
            assert!(error <= tolerance, "{isa:?}: {value} is not {expected}");
        }
        let last = result.panels() - 1;
        for line in result.panel(last) {
            assert!(
                line.0[result.width(last)..]
                    .iter()
                    .all(|&value| value == 0.0)
            );
        }
        for threads in [2, 5] {
            assert!(
                kernel(cpu(threads)).to_rows() == values,
                "{isa:?} on {threads} threads"
            );
        }
    }
}

fn size() -> impl Strategy<Value = usize> {
    prop_oneof![1..10usize, 62..67usize, 10..140usize, 255..270usize]
}

fn density() -> impl Strategy<Value = f32> {
    prop::sample::select(vec![0.0, 0.002, 0.02, 0.15, 0.6, 0.95, 1.0])
}

/// Checks states against the numbers of `noise`, but for those too near their probability to tell.
fn check_draw(probs: &Plain, noise: Noise, kernel: impl Fn(Cpu) -> Matrix) {
    let uniforms = noise.uniforms(probs.dims);
    let margin =
        |row, column| probs.at(row, column) - f64::from(uniforms[row * probs.dims[1] + column]);
    let clear = Plain::from_fn(probs.dims, |row, column| {
        f64::from(margin(row, column).abs() > 1e-5)
    });
    let expected = Plain::from_fn(probs.dims, |row, column| {
        f64::from(margin(row, column) > 1e-5)
    });
    check(&expected, 0.0, |cpu| {
        let mut states = kernel(cpu);
        for (index, _) in clear
            .values
            .iter()
            .enumerate()
            .filter(|(_, clear)| **clear == 0.0)
        {
            states.set(index / probs.dims[1], index % probs.dims[1], 0.0);
        }
        states
    });
}

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 64,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}
