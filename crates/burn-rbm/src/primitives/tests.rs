//! The tuned and the fused form against the portable one.

use burn::Tensor;
use burn::tensor::Device;
use burn_rbm_kernels::{Isa, Noise, Thinning};
use proptest::prelude::*;

use super::{Gradient, Known, Portable, Primitives, Term, Tuned};
use crate::Backend;
use crate::tensors::values;
use crate::testing::{Plain, assert_close};

fn cpu_devices() -> Vec<Device> {
    [Backend::Flex, Backend::NdArray]
        .into_iter()
        .filter_map(|backend| backend.device().ok())
        .collect()
}

/// The result of every primitive.
fn results<P: Primitives>(
    ops: &P,
    seed: u64,
    [rows, visible, hidden]: [usize; 3],
    density: f64,
) -> Vec<Vec<f32>> {
    let load = |plain: Plain| ops.load(plain.tensor(ops.device()));
    let sparse = |seed, dims| {
        load(Plain::uniform(seed, dims).map(|value| {
            if value < density {
                value / density
            } else {
                0.0
            }
        }))
    };
    let (inputs, states) = (
        sparse(seed, [rows, visible]),
        sparse(seed ^ 1, [rows, hidden]),
    );
    let mut weight = load(Plain::signed(seed ^ 2, [visible, hidden], 0.5));
    let mut velocity = load(Plain::signed(seed ^ 3, [visible, hidden], 0.5));
    let bias = load(Plain::signed(seed ^ 4, [1, hidden], 3.0));

    let projection = ops.up(&inputs, &weight);
    // Groups of one, two and many columns, the last across a panel's edge.
    let groups = [0..1, 2..4, 4..6, 9..100].map(|group| group.start..group.end.min(hidden));
    let groups: Vec<_> = groups
        .into_iter()
        .filter(|group| !group.is_empty())
        .collect();
    let classes = load(Plain::signed(seed ^ 5, [3, hidden], 2.0));
    let coefficients = load(Plain::signed(seed ^ 6, [rows, 3], 0.3));
    let (entropy, entropy_slopes) = ops.entropy(&projection, &bias);
    let cells = (rows * hidden) as f32;
    let vectors: [Tensor<1>; _] = [
        entropy * 10.0 / cells,
        ops.squares(&projection) / cells,
        ops.grouped_log_sums(&projection, &bias, &groups),
        ops.softplus_gains(&projection, &bias, [0.25, 0.5]),
        ops.rises([&states, &bias], [&projection, &bias], [0.25, 0.5]),
        ops.row_dots(&projection, &bias),
        ops.softplus_sums(&projection, &bias),
        ops.row_dots(&projection, &states),
    ];
    let gradient = Gradient {
        terms: vec![Term {
            left: inputs,
            right: states.clone(),
            scale: -0.25,
        }],
        dense: Some(velocity.clone()),
        decay: 0.1,
    };
    let thinning = Thinning {
        keep: 0.7,
        scale: 2.0,
        fill: -3.0,
        noise: Noise::new(seed),
    };
    let means = Plain::from_fn([rows, hidden], |row, column| {
        ((row + column) % 3) as f64 / 32.0
    });
    let mut limited = weight.clone();
    ops.limit_norms(&mut limited, 0.29 * (visible as f32).sqrt());
    let [by_row, by_class] = ops.pair_logistic_sums(&projection, &classes, &bias, &coefficients);
    let [bits, similar] =
        [1.0, 0.9].map(|share| load(Plain::binary(seed, [rows, visible], share * density)));
    let responses = ops.up_and_draw(&similar, &weight, &bias, None, Noise::new(seed));
    let known = Known {
        rows: &similar,
        projection: &responses[0],
    };
    let sites = (0..hidden).step_by(21);
    let sites = Vec::from_iter(sites.map(|first| first..hidden.min(first + 21)));
    let down_draw = |groups: &[_]| {
        let weight = ops.transposed(&weight);
        ops.grouped_down_draw(&bits, &weight, &bias, groups, Noise::new(seed))
    };
    let mut earlier = None;
    let in_turn = [&similar, &bits, &gradient.terms[0].left, &bits, &similar]
        .map(|rows| ops.up_after(rows, &weight, &mut earlier));
    let factor = Tensor::from_floats([[0.3]], ops.device());
    let mut matrices = vec![
        entropy_slopes,
        ops.scale_by(projection.clone(), -2.0, factor),
        limited,
        by_row,
        by_class,
        ops.scale(ops.pair_softplus_sums(&projection, &classes, &bias), 0.1),
        ops.thin(&projection, thinning),
        ops.grouped_means(projection.clone(), &bias, &groups),
        ops.grouped_draw(&load(means), &groups, Noise::new(seed)),
        ops.grouped_draw_scaled(projection.clone(), 0.5, &bias, &groups, Noise::new(seed)),
        down_draw(&groups),
        down_draw(&sites),
        ops.scale(ops.absolute_sums(&weight), 0.1),
        ops.scaled_signs(&ops.multiply(&projection, &states), &bias),
        ops.down(&states, &weight),
        ops.transposed(&projection),
        ops.scale(ops.affine(projection.clone(), &bias, &bias), 0.1),
        ops.multiply(&projection, &states),
        ops.multiply(&states, &bias),
        ops.add_normal(states.clone(), &bias, Noise::new(seed)),
        ops.scale(
            ops.affine_normal(states.clone(), [&bias; 3], Noise::new(seed)),
            0.1,
        ),
        ops.gram_excess(&weight),
        ops.softplus(&projection, &bias),
        ops.stacked(&[&bias, &states]),
        ops.scale(ops.weighted_sum(&bias, &states, &projection), 0.01),
        ops.up_logistic(&bits, &weight, &bias, Some(known)),
        ops.draw(projection.clone(), 0.5, &bias, Noise::new(seed)),
        ops.down_draw(&bits, &ops.transposed(&weight), &bias, Noise::new(seed)),
        ops.logistic(projection.clone(), &bias),
        ops.bernoulli(&states, Noise::new(seed)),
        ops.column_sums(&[(&states, 0.5), (&bias, -1.0)]),
        ops.add_scaled(projection, &states, -2.0),
        ops.densify(&gradient, &weight),
    ];
    ops.descend(&mut weight, &gradient, Some((0.5, &mut velocity)), 0.1);
    ops.descend(
        &mut weight,
        &Gradient {
            dense: None,
            decay: 0.0,
            ..gradient
        },
        None,
        0.1,
    );
    matrices.extend(
        [weight, velocity]
            .into_iter()
            .chain(responses)
            .chain(in_turn),
    );
    let matrices = matrices.iter().map(|matrix| values(ops.unload(matrix)));
    matrices
        .chain(vectors.map(|vector| values(vector / 10.0)))
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: prop::test_runner::RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tuned_equals_portable(
        seed: u64,
        dims in [1..70usize, 1..150usize, 1..150usize],
        density in prop::sample::select(vec![0.01, 0.15, 0.6, 1.0]),
    ) {
        for device in cpu_devices() {
            let expected = results(&Portable::new(&device), seed, dims, density);
            for isa in Isa::available() {
                let mut tuned = Tuned::new(&device).unwrap();
                tuned.cpu = tuned.cpu.with_isa(isa);
                for (found, expected) in results(&tuned, seed, dims, density).iter().zip(&expected) {
                    assert_close(found, expected, 3e-5);
                }
            }
        }
    }
}

#[cfg(feature = "wgpu")]
#[test]
fn fused_equals_portable_on_wgpu() {
    let Some(device) = crate::testing::device(Backend::Wgpu) else {
        return;
    };
    let dims = [21, 45, 70];
    let expected = results(&Portable::new(&device), 1, dims, 0.6);
    let fused = super::Fused::new(&device).unwrap();
    for (found, expected) in results(&fused, 1, dims, 0.6).iter().zip(&expected) {
        assert_close(found, expected, 1e-4);
    }
}

#[test]
fn a_strided_tensor_is_loaded_by_its_values() {
    for device in cpu_devices() {
        let (ops, plain) = (Tuned::new(&device).unwrap(), Plain::uniform(0, [70, 5]));
        let view = plain.tensor(&device).transpose().narrow(0, 1, 4);
        assert_close(
            &ops.load(view).to_rows(),
            &plain.transposed().values[70..],
            0.0,
        );
    }
}
