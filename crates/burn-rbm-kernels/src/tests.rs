//! Every kernel against plain loops in `f64`, on every instruction set and several thread counts.

use std::num::NonZeroUsize;

use proptest::prelude::*;

use crate::isa::Kind;
use crate::{Cpu, Descent, Isa, Matrix, Noise, Outer, Thinning};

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

    fn packed(&self) -> Matrix {
        let values: Vec<_> = self.values.iter().map(|&value| value as f32).collect();
        Matrix::from_rows(&values, self.dims)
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
    prop::sample::select(vec![0.0, 0.02, 0.15, 0.6, 0.95, 1.0])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn products(seed: u64, rows in size(), inner in size(), columns in size(), density in density(), binary: bool) {
        let noise = Noise::new(seed);
        let left = Plain::random(noise.child(1), [rows, inner], density).made(binary);
        let right = Plain::random(noise.child(2), [inner, columns], 1.0);
        let expected = left.times(&right);
        let (left, turned, right) = (left.packed(), right.transposed().packed(), right.packed());
        check(&expected, 2e-5, |cpu| cpu.product(&left, &right));
        check(&expected, 2e-5, |cpu| cpu.product_transposed(&left, &turned));
    }

    #[test]
    fn descent(
        seed: u64,
        dims in [size(), size()],
        ranks in [1..80usize, 1..80usize],
        density in density(),
        decay in prop::sample::select(vec![0.0, 0.25]),
        binary: [bool; 2],
        with_dense: bool,
        with_momentum: bool,
    ) {
        let random = |index, dims, density| Plain::random(Noise::new(seed).child(index), dims, density);
        let [start, velocity, dense] = [1, 2, 3].map(|index| random(index, dims, 1.0));
        let lefts = [0, 1].map(|term| random(4 + term as u64, [ranks[term], dims[0]], density).made(binary[term]));
        let rights = [0, 1].map(|term| random(6 + term as u64, [ranks[term], dims[1]], 1.0));
        let direction = Plain::from_fn(dims, |_, _| 0.0)
            .plus(&lefts[0].transposed().times(&rights[0]), 0.5)
            .plus(&lefts[1].transposed().times(&rights[1]), -0.25)
            .plus(&dense, f64::from(with_dense))
            .plus(&start, f64::from(decay))
            .plus(&velocity, 0.75 * f64::from(with_momentum));

        let (lefts, rights) = (lefts.map(|left| left.packed()), rights.map(|right| right.packed()));
        let terms = [(0, 0.5), (1, -0.25)]
            .map(|(term, scale)| Outer { left: &lefts[term], right: &rights[term], scale });
        let dense = dense.packed();
        let step = |cpu: Cpu| {
            let (mut parameters, mut velocity) = (start.packed(), velocity.packed());
            cpu.descend(&mut parameters, Descent {
                terms: &terms,
                dense: with_dense.then_some(&dense),
                decay,
                momentum: with_momentum.then_some((0.75, &mut velocity)),
                rate: 0.125,
            });
            (parameters, velocity)
        };
        check(&start.plus(&direction, -0.125), 1e-5, |cpu| step(cpu).0);
        if with_momentum {
            check(&direction, 1e-5, |cpu| step(cpu).1);
        }
    }

    #[test]
    fn activations_and_sums(seed: u64, dims in [size(), size()], scale in 1.0..100.0f64) {
        let noise = Noise::new(seed);
        let unit = Plain::random(noise.child(1), dims, 1.0);
        let inputs = Plain::from_fn(dims, |row, column| f64::from((scale * unit.at(row, column)) as f32));
        let bias = Plain::random(noise.child(2), [1, dims[1]], 1.0);
        let probs = Plain::from_fn(dims, |row, column| {
            1.0 / (1.0 + (-inputs.at(row, column) - bias.at(0, column)).exp())
        });
        check(&probs, 2e-7, |cpu| cpu.logistic(inputs.packed(), &bias.packed()));

        let uniforms = noise.uniforms(dims);
        let states = Plain::from_fn(dims, |row, column| {
            f64::from(uniforms[row * dims[1] + column] < probs.at(row, column) as f32)
        });
        check(&states, 0.0, |cpu| cpu.bernoulli(&probs.packed(), noise));
        // A product reads the masks that drawing left behind, and not the states.
        let positions = Plain::from_fn([dims[1], 1], |row, _| row as f64);
        check(&states.times(&positions), 0.0, |cpu| {
            cpu.product(&cpu.bernoulli(&probs.packed(), noise), &positions.packed())
        });

        let column = |values: Vec<f32>| Matrix::from_rows(&values, [dims[0], 1]);
        let row_sums = |term: &dyn Fn(usize, usize) -> f64| {
            Plain::from_fn([dims[0], 1], |row, _| (0..dims[1]).map(|column| term(row, column)).sum())
        };
        let softplus = row_sums(&|row, column| (inputs.at(row, column) + bias.at(0, column)).exp().ln_1p());
        let tolerance = 2e-7 * (scale + 1.0) * dims[1] as f64;
        check(&softplus, tolerance, |cpu| column(cpu.softplus_sums(&inputs.packed(), &bias.packed())));
        let dots = row_sums(&|row, column| unit.at(row, column) * probs.at(row, column));
        check(&dots, 2e-5, |cpu| column(cpu.row_dots(&unit.packed(), &probs.packed())));

        let difference = unit.plus(&states, -0.5);
        check(&difference, 1e-6, |cpu| cpu.add_scaled(unit.packed(), &states.packed(), -0.5));
        let sums = Plain::from_fn([1, dims[0]], |_, _| 1.0).times(&difference);
        check(&sums, 1e-4, |cpu| cpu.column_sums(&[(&unit.packed(), 1.0), (&states.packed(), -0.5)]));
    }

    #[test]
    fn scaling(seed: u64, dims in [size(), size()]) {
        let (noise, limit) = (Noise::new(seed), (dims[0] as f64 / 3.0).sqrt());
        let (plain, uniforms) = (Plain::random(noise.child(1), dims, 1.0), noise.uniforms(dims));
        let thinned = Plain::from_fn(dims, |row, column| {
            if uniforms[row * dims[1] + column] < 0.75 { 2.0 * plain.at(row, column) } else { -5.0 }
        });
        check(&thinned, 0.0, |cpu| cpu.thin(&plain.packed(), Thinning { keep: 0.75, scale: 2.0, fill: -5.0, noise }));

        let norm = |column| (0..dims[0]).map(|row| plain.at(row, column).powi(2)).sum::<f64>().sqrt();
        let factors: Vec<f64> = (0..dims[1]).map(|column| (limit / norm(column)).min(1.0)).collect();
        check(&Plain::from_fn(dims, |row, column| plain.at(row, column) * factors[column]), 2e-6, |cpu| {
            let mut matrix = plain.packed();
            cpu.limit_norms(&mut matrix, limit as f32);
            matrix
        });
    }

    #[test]
    fn pairs(seed: u64, rows in 1..12usize, classes in 1..12usize, columns in size()) {
        let random = |index, dims| Plain::random(Noise::new(seed).child(index), dims, 1.0);
        let [a, u, bias] = [(1, rows), (2, classes), (3, 1)].map(|(index, height)| random(index, [height, columns]));
        let coefficients = random(4, [rows, classes]);
        let exp = |row, class, column| (a.at(row, column) + u.at(class, column) + bias.at(0, column)).exp();
        let term = |row, class, column| coefficients.at(row, class) / (1.0 + exp(row, class, column).recip());
        let sums = Plain::from_fn([rows, classes], |row, class| (0..columns).map(|column| exp(row, class, column).ln_1p()).sum());
        let by_row = Plain::from_fn(a.dims, |row, column| (0..classes).map(|class| term(row, class, column)).sum());
        let by_class = Plain::from_fn(u.dims, |class, column| (0..rows).map(|row| term(row, class, column)).sum());

        let [a, u, bias, coefficients] = [a, u, bias, coefficients].map(|plain| plain.packed());
        check(&sums, 1e-4, |cpu| Matrix::from_rows(&cpu.pair_softplus_sums(&a, &u, &bias), [rows, classes]));
        for (part, expected) in [by_row, by_class].iter().enumerate() {
            check(expected, 2e-6, |cpu| cpu.pair_logistic_sums(&a, &u, &bias, &coefficients)[part].clone());
        }
    }
}

#[test]
fn logistic_is_relatively_accurate_in_the_tail_and_keeps_nan() {
    let mut inputs: Vec<f32> = (0..6000).map(|step| step as f32 * -0.01).collect();
    inputs.extend([f32::INFINITY, f32::NEG_INFINITY, f32::NAN]);
    let dims = [1, inputs.len()];
    for isa in Isa::available() {
        let cpu = Cpu::detect().with_isa(isa);
        let probs = cpu
            .logistic(Matrix::from_rows(&inputs, dims), &Matrix::zeros(dims))
            .to_rows();
        for (&input, &prob) in inputs[..6000].iter().zip(&probs) {
            let ratio = f64::from(prob) * (1.0 + f64::from(-input).exp());
            assert!((ratio - 1.0).abs() < 5e-7, "{input}: {ratio}");
        }
        assert!(probs[6000] == 1.0 && probs[6001] < 1e-26 && probs[6002].is_nan());
    }
}

#[test]
fn decay_ends_at_zero_and_not_in_denormals() {
    let mut parameters = Matrix::from_rows(&[1.0], [1, 1]);
    for _ in 0..130 {
        let step = Descent {
            terms: &[],
            dense: None,
            decay: 1.0,
            momentum: None,
            rate: 0.5,
        };
        Cpu::detect().descend(&mut parameters, step);
    }
    assert_eq!(parameters.to_rows(), [0.0]);
}
