//! The tuned form against the portable one.

use burn::Tensor;
use burn::tensor::Device;
use burn_rbm_kernels::{Isa, Noise};
use proptest::prelude::*;

use super::{Gradient, Portable, Primitives, Term, Tuned};
use crate::Backend;
use crate::examples::values;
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
    let vectors: [Tensor<1>; 2] = [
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
    let mut matrices = vec![
        ops.down(&states, &weight),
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
    matrices.extend([weight, velocity]);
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
