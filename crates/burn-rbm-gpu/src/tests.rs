//! Every kernel against the CPU's, which are tested against plain loops.

use burn::tensor::{Device, TensorData};
use burn_rbm_kernels::{self as kernels, Cpu, Noise};

use super::*;

type Matrix = burn::Tensor<2>;

/// The same values on both sides.
struct Both {
    gpu: Matrix,
    cpu: kernels::Matrix,
}

struct Bench {
    device: Device,
    cpu: Cpu,
}

impl Bench {
    /// `None` if there is no adapter, unless `RBM_REQUIRE_WGPU` makes that a failure.
    fn new() -> Option<Self> {
        static DEVICE: std::sync::OnceLock<Option<Device>> = std::sync::OnceLock::new();
        let device = DEVICE.get_or_init(|| Device::wgpu_options().init().ok());
        assert!(device.is_some() || std::env::var_os("RBM_REQUIRE_WGPU").is_none());
        Some(Self {
            device: device.clone()?,
            cpu: Cpu::detect(),
        })
    }

    /// Values of up to this `size`. On the GPU, an odd `seed` lays them out by columns.
    fn random(&self, seed: u64, dims: [usize; 2], size: f32) -> Both {
        let uniforms = Noise::new(seed).uniforms(dims).into_iter();
        let values = Vec::from_iter(uniforms.map(|uniform| size * (2.0 * uniform - 1.0)));
        let cpu = kernels::Matrix::from_rows(&values, dims);
        let upload = |matrix: &kernels::Matrix| {
            Matrix::from_data(
                TensorData::new(matrix.to_rows(), matrix.dims()),
                &self.device,
            )
        };
        let gpu = match seed % 2 {
            0 => upload(&cpu),
            _ => upload(&self.cpu.transposed(&cpu)).transpose(),
        };
        Both { gpu, cpu }
    }
}

/// The values that differ by more than the `tolerance`, relative to 1 or to their size.
fn misses<const D: usize>(found: burn::Tensor<D>, expected: &[f32], tolerance: f32) -> usize {
    let found = Vec::from_iter(found.into_data().iter::<f32>());
    assert_eq!(found.len(), expected.len());
    let is_near = |(found, expected): &(&f32, &f32)| {
        (*found - *expected).abs() <= tolerance * expected.abs().max(1.0)
    };
    found.len() - found.iter().zip(expected).filter(is_near).count()
}

#[track_caller]
fn assert_near(found: Matrix, expected: &kernels::Matrix, tolerance: f32) {
    assert_eq!(found.dims(), expected.dims());
    assert_eq!(misses(found, &expected.to_rows(), tolerance), 0);
}

/// A number that is within rounding of its probability may fall on either side.
#[track_caller]
fn assert_same_draw(found: Matrix, expected: &kernels::Matrix, tolerance: f32) {
    let expected = expected.to_rows();
    let misses = misses(found, &expected, tolerance);
    assert!(misses <= expected.len() / 50_000, "{misses} differ");
}

/// The last has the large tiles.
const SIZES: [[usize; 3]; 4] = [[1, 1, 1], [5, 70, 33], [67, 17, 2], [650, 19, 770]];

#[test]
fn products_and_their_activations() {
    let Some(bench) = Bench::new() else { return };
    let cpu = bench.cpu;
    for (seed, [rows, inner, columns]) in (0..).zip(SIZES) {
        let left = bench.random(seed, [rows, inner], 1.0);
        let right = bench.random(10 + seed / 2, [inner, columns], 1.0);
        let turned = bench.random(20, [columns, inner], 1.0);
        let bias = bench.random(30, [1, columns], 2.0);
        let noise = Noise::new(seed);

        let plain = Right::Plain(&right.gpu);
        let [inputs, probs, states] = product_logistic_draw(&left.gpu, plain, &bias.gpu, noise);
        let expected = cpu.product_logistic_draw(&left.cpu, &right.cpu, &bias.cpu, None, noise);
        assert_near(inputs, &expected[0], 1e-5);
        assert_near(probs, &expected[1], 1e-5);
        assert_same_draw(states, &expected[2], 0.0);
        assert_near(
            product_logistic(&left.gpu, plain, &bias.gpu),
            &expected[1],
            1e-5,
        );

        let transposed = Right::Transposed(&turned.gpu);
        let expected = cpu.product_transposed(&left.cpu, &turned.cpu);
        assert_near(product(&left.gpu, transposed), &expected, 1e-5);
        let expected = cpu.draw(&expected, 1.0, &bias.cpu, noise);
        assert_same_draw(
            product_draw(&left.gpu, transposed, &bias.gpu, noise),
            &expected,
            0.0,
        );
    }
}

#[test]
fn binary_one_hot_and_gaussian_draws() {
    let Some(bench) = Bench::new() else { return };
    let cpu = bench.cpu;
    // With the largest inputs, an exponential overflows.
    for (seed, size) in [(0, 1.0), (1, 4.0), (2, 300.0)] {
        let inputs = bench.random(seed, [37, 101], size);
        let [bias, scale, deviations] = [4, 6, 8].map(|seed| bench.random(seed, [1, 101], 2.0));
        let noise = Noise::new(seed);
        let expected = cpu.bernoulli(&inputs.cpu, noise);
        assert_near(bernoulli(&inputs.gpu, noise), &expected, 0.0);
        let expected = cpu.draw(&inputs.cpu, 0.5, &bias.cpu, noise);
        assert_near(draw(&inputs.gpu, 0.5, &bias.gpu, noise), &expected, 0.0);

        let groups = [0..1, 2..4, 4..6, 9..100];
        let table = variables(&groups, 101, &bench.device);
        let expected = cpu.grouped_draw_scaled(&inputs.cpu, 0.5, &bias.cpu, &groups, noise);
        assert_near(
            grouped_draw(&inputs.gpu, 0.5, &bias.gpu, &table, noise),
            &expected,
            0.0,
        );

        let means = cpu.affine(inputs.cpu, &bias.cpu, &scale.cpu);
        let expected = cpu.add_normal(means, &deviations.cpu, noise);
        let rows = [&bias.gpu, &scale.gpu, &deviations.gpu];
        assert_near(normal_draw(&inputs.gpu, rows, noise), &expected, 2e-3);
    }
}

#[test]
fn rectified_units_as_far_as_their_tails() {
    let Some(bench) = Bench::new() else { return };
    let cpu = bench.cpu;
    for (parameters, size) in [(1, 3.0), (1, 40.0), (3, 3.0), (3, 40.0)] {
        let Both { gpu, cpu: inputs } = bench.random(1, [29, 70], size);
        let bias = bench.random(2, [1, 70], 1.0);
        let shape = bench.random(4, [parameters, 70], 1.0);
        let units = Rectifiers::new(shape.gpu);
        let own = kernels::Rectifiers::new(&shape.cpu);
        let keys = [5, 6].map(Noise::new);
        let expected = cpu.rectified_means(&own, &inputs, &bias.cpu);
        assert_near(units.means(&gpu, &bias.gpu), &expected, 1e-4);
        let expected = cpu.rectified_draw(&own, &inputs, &bias.cpu, keys);
        assert_near(units.draw(&gpu, &bias.gpu, keys), &expected, 1e-4);
        let expected = cpu.rectified_log_sums(&own, &inputs, &bias.cpu);
        assert_eq!(misses(units.log_sums(&gpu, &bias.gpu), &expected, 1e-4), 0);
        let expected = cpu.rectified_sums(&own, &inputs, &bias.cpu);
        assert_near(units.sums(&gpu, &bias.gpu), &expected, 1e-3);
    }
}

#[test]
fn sums_of_columns_and_of_annealing() {
    let Some(bench) = Bench::new() else { return };
    let cpu = bench.cpu;
    for [rows, visible, hidden] in SIZES {
        let states = bench.random(1, [rows, visible], 1.0);
        let inputs = bench.random(2, [rows, hidden], 20.0);
        let shift = bench.random(4, [1, visible], 1.0);
        let bias = bench.random(6, [1, hidden], 1.0);
        let expected = cpu.column_sums(&[(&inputs.cpu, 0.01), (&bias.cpu, -2.0)]);
        assert_near(
            column_sums(&[(&inputs.gpu, 0.01), (&bias.gpu, -2.0)]),
            &expected,
            1e-5,
        );
        let expected = cpu.column_sums(&[(&states.cpu, 0.5)]);
        assert_near(column_sums(&[(&states.gpu, 0.5)]), &expected, 1e-5);

        for [from, to] in [[0.0, 1.0], [0.5, 0.501]] {
            let slopes = cpu.row_dots(&states.cpu, &shift.cpu);
            let gains = cpu.softplus_gains(&inputs.cpu, &bias.cpu, [from, to]);
            let rise = |(slope, gain): (f32, f32)| slope * (to - from) + gain;
            let expected = Vec::from_iter(slopes.into_iter().zip(gains).map(rise));
            let found = rises(
                [&states.gpu, &shift.gpu],
                [&inputs.gpu, &bias.gpu],
                [from, to],
            );
            assert_eq!(misses(found, &expected, 2e-5), 0);
        }
    }
}

#[test]
fn steps_with_any_number_of_terms() {
    let Some(bench) = Bench::new() else { return };
    for ([rows, rank, columns], count) in SIZES.into_iter().zip([0, 1, 5, 2]) {
        let dims = [rows, columns];
        let [mut start, mut velocity, dense] = [0, 1, 3].map(|seed| bench.random(seed, dims, 1.0));
        let factors = Vec::from_iter((0..count).map(|term| {
            dims.map(|side| {
                bench.random(10 + term + side as u64, [rank + term as usize, side], 1.0)
            })
        }));
        let terms = Vec::from_iter(factors.iter().zip([0.5, -0.25, 1.0, 2.0, -1.0]));
        let on_gpu = Vec::from_iter(terms.iter().map(|&([left, right], scale)| Outer {
            left: &left.gpu,
            right: &right.gpu,
            scale,
        }));
        let on_cpu = Vec::from_iter(terms.iter().map(|&([left, right], scale)| kernels::Outer {
            left: &left.cpu,
            right: &right.cpu,
            scale,
        }));
        for has_all in [true, false] {
            let descent = Descent {
                parameters: &start.gpu,
                terms: &on_gpu,
                dense: has_all.then_some(&dense.gpu),
                decay: 0.25,
            };
            if !has_all {
                let mut expected = bench.cpu.scale(start.cpu.clone(), 0.25);
                bench.cpu.add_terms(&mut expected, &on_cpu, 1.0);
                assert_near(gradient(descent), &expected, 2e-5);
            }
            start.gpu = descend(descent, has_all.then_some((0.75, &mut velocity.gpu)), 0.125);
            let descent = kernels::Descent {
                terms: &on_cpu,
                dense: has_all.then_some(&dense.cpu),
                decay: 0.25,
                momentum: has_all.then_some((0.75, &mut velocity.cpu)),
                rate: 0.125,
            };
            bench.cpu.descend(&mut start.cpu, descent);
            assert_near(start.gpu.clone(), &start.cpu, 2e-5);
            assert_near(velocity.gpu.clone(), &velocity.cpu, 2e-5);
        }
    }
}
