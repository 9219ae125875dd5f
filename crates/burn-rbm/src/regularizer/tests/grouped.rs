//! The penalties of Chen et al. against finite differences of their definitions in `f64`.

use super::*;
use crate::testing::{default_device, group_sums, tof};
use crate::{Groups, RbmConfig, TrainerConfig};

on_every_backend!(
    gradients_equal_finite_differences,
    gradients_are_finite_at_zero_weights_and_at_saturation,
);

const DIMS: [usize; 2] = [5, 16];
const TARGET: f64 = 0.2;

fn layouts() -> [Groups; 3] {
    ["disjoint:4", "ring:4:2", "torus:3"]
        .map(|text| Groups::new(text.parse().unwrap(), 16).unwrap())
}

/// Each penalty with what its gradient reaches.
fn penalties(groups: &Groups) -> [(Box<dyn Regularizer>, Reach); 5] {
    let mean = MeanActivationConfig::new(STRENGTH).with_target(TARGET);
    let both = Reach::WeightsAndBias;
    [
        (Box::new(mean.init().unwrap()), Reach::Bias),
        (Box::new(mean.with_reach(both).init().unwrap()), both),
        (
            Box::new(
                GroupSparsityConfig::new(STRENGTH, groups.clone())
                    .init()
                    .unwrap(),
            ),
            both,
        ),
        (
            Box::new(
                GroupWeightConfig::new(STRENGTH, groups.clone())
                    .init()
                    .unwrap(),
            ),
            both,
        ),
        (
            Box::new(
                TopographicConfig::new(100.0 * STRENGTH, groups.clone())
                    .init()
                    .unwrap(),
            ),
            both,
        ),
    ]
}

fn penalty(name: &str, groups: &Groups, x: &Plain, weight: &Plain, bias: &Plain) -> f64 {
    let probs = x
        .times(weight)
        .plus(bias, 1.0)
        .map(|a| 1.0 / (1.0 + (-a).exp()));
    let sums = |matrix: &Plain| Plain::from_fn([1, matrix.dims[0]], |_, _| 1.0).times(matrix);
    let norms = |squares: &Plain| {
        group_sums(squares, groups)
            .map(|sum| (sum + 1e-8).sqrt())
            .sum()
    };
    STRENGTH
        * match name {
            "mean-activation" => sums(&probs)
                .map(|sum| (TARGET - sum / ROWS as f64).powi(2))
                .sum(),
            "group-sparsity" => norms(&probs.map(|p| p * p)) / ROWS as f64,
            "group-weight" => norms(&sums(&weight.map(|w| w * w))),
            "topographic" => 100.0 * tof(&probs, groups),
            _ => unreachable!(),
        }
}

fn gradients_equal_finite_differences(device: &Device) {
    let (exact, x) = (
        Exact::random(4, DIMS, 1.5),
        Plain::uniform(5, [ROWS, DIMS[0]]),
    );
    for groups in layouts() {
        for (regularizer, reach) in penalties(&groups) {
            let at = |moved: &Exact| {
                let weight = if reach == Reach::Bias {
                    &exact.weight
                } else {
                    &moved.weight
                };
                penalty(regularizer.name(), &groups, &x, weight, &moved.hidden_bias)
            };
            let expected = exact.differences(at);
            assert!(expected.iter().any(|slope| slope.abs() > 0.05));
            let (value, found) = in_own_graph(&regularizer, &exact, &x, device);
            assert_close(&[value], &[at(&exact)], 2e-5);
            assert_close(&found, &expected, 1e-5);
            assert_close(
                &added_in_training(regularizer, &exact, &x, device),
                &expected,
                1e-5,
            );
        }
    }
}

fn gradients_are_finite_at_zero_weights_and_at_saturation(device: &Device) {
    let (x, [_, ring, _]) = (Plain::uniform(6, [ROWS, DIMS[0]]), layouts());
    for bias in [0.0, -200.0, 200.0] {
        let exact = Exact {
            hidden_bias: Plain::from_fn([1, DIMS[1]], |_, _| bias),
            ..Exact::random(3, DIMS, 0.0)
        };
        for (regularizer, _) in penalties(&ring) {
            let name = regularizer.name().to_owned();
            let (value, own) = in_own_graph(&regularizer, &exact, &x, device);
            let added = added_in_training(regularizer, &exact, &x, device);
            let is_finite = own.iter().chain(&added).all(|value| value.is_finite());
            assert!(value.is_finite() && is_finite, "{name} at {bias}");
        }
    }
}

#[test]
fn groups_for_another_layer_are_refused_in_training_and_elsewhere() {
    let (device, [groups, ..]) = (default_device(), layouts());
    let rbm = RbmConfig::new(3, 12).init(&device).unwrap();
    let data = Plain::uniform(7, [2, 3]).tensor(&device);
    for (regularizer, _) in penalties(&groups).into_iter().skip(2) {
        let context = Context::new(data.clone(), rbm.weight(), rbm.hidden_bias()).unwrap();
        let refusal = regularizer.checked_penalty(&context).unwrap_err();
        assert!(matches!(
            refusal,
            crate::Error::Shape {
                expected: 16,
                found: 12,
                ..
            }
        ));
        let wrapped = Every::new(WarmUp::new(regularizer, 0..5).unwrap(), 2).unwrap();
        let trainer = TrainerConfig::new()
            .init()
            .unwrap()
            .with_regularizer(wrapped);
        let message = trainer.fit(rbm.clone(), &data).unwrap_err().to_string();
        assert_eq!(
            message,
            "expected 16 hidden units, as in the groups, found 12"
        );
    }
}
