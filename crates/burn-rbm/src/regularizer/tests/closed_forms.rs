use burn::Tensor;

use super::*;

on_every_backend!(
    gradients_equal_the_closed_forms,
    a_users_penalty_reaches_every_parameter_it_reads,
    entropy_is_finite_at_saturation,
);

fn gradients_equal_the_closed_forms(device: &Device) {
    let (exact, x) = (
        Exact::random(1, DIMS, 0.8),
        Plain::uniform(7, [ROWS, DIMS[0]]),
    );
    let (w, n) = (&exact.weight, ROWS as f64);
    let half_square =
        |matrix: &Plain| matrix.values.iter().map(|value| value * value).sum::<f64>() / 2.0;
    let minus_identity =
        |matrix: Plain| Plain::from_fn(matrix.dims, |i, j| matrix.at(i, j) - f64::from(i == j));
    let logistic = |a: f64| 1.0 / (1.0 + (-a).exp());

    let a = x.times(w).plus(&exact.hidden_bias, 1.0);
    let negentropy: f64 = a
        .map(logistic)
        .values
        .iter()
        .map(|p| p * p.ln() + (1.0 - p) * (1.0 - p).ln())
        .sum();
    let v = a.map(|a| logistic(a) * (1.0 - logistic(a)) * a);
    let cw = x.transposed().times(&x).map(|value| value / n).times(w);
    let residuals = x.times(w).times(&w.transposed()).plus(&x, -1.0);

    let spread = a.map(|a| logistic(a) * (1.0 - logistic(a)));
    let skew = a.map(|a| logistic(a) * (1.0 - logistic(a)) * (2.0 * logistic(a) - 1.0));
    let excess = minus_identity(w.transposed().times(w));

    let cases: [(Box<dyn Regularizer>, f64, Plain); 5] = [
        // The paper prints twice this gradient, and half the next.
        (
            Box::new(VarianceConfig::new(STRENGTH).init().unwrap()),
            -spread.sum() / (2.0 * n),
            x.transposed().times(&skew).map(|value| value / (2.0 * n)),
        ),
        (
            Box::new(OrthonormalConfig::new(STRENGTH).init().unwrap()),
            half_square(&excess),
            w.times(&excess).map(|value| 2.0 * value),
        ),
        (
            Box::new(WeightDecayConfig::new(STRENGTH).init().unwrap()),
            half_square(w),
            w.clone(),
        ),
        (
            Box::new(EntropyConfig::new(STRENGTH).init().unwrap()),
            negentropy / n,
            x.transposed().times(&v).map(|value| value / n),
        ),
        (
            Box::new(ReconstructionConfig::new(STRENGTH).init().unwrap()),
            half_square(&residuals) / n,
            (cw.times(&minus_identity(w.transposed().times(w))))
                .plus(&minus_identity(w.times(&w.transposed())).times(&cw), 1.0),
        ),
    ];
    for (regularizer, penalty, gradient) in cases {
        // None of them reaches a bias.
        let expected = [
            gradient.map(|value| STRENGTH * value).values,
            vec![0.0; DIMS[0] + DIMS[1]],
        ]
        .concat();
        let (found, gradient) = in_own_graph(&regularizer, &exact, &x, device);
        assert_close(&[found], &[STRENGTH * penalty], 1e-5);
        assert_close(&gradient, &expected, 1e-5);
        assert_close(
            &added_in_training(regularizer, &exact, &x, device),
            &expected,
            1e-5,
        );
    }
}

/// A penalty given as a function.
#[derive(Debug)]
struct Custom(fn(&Context) -> Tensor<1>);

impl Regularizer for Custom {
    fn name(&self) -> &str {
        "custom"
    }

    fn penalty(&self, context: &Context) -> Tensor<1> {
        self.0(context)
    }
}

fn a_users_penalty_reaches_every_parameter_it_reads(device: &Device) {
    let (exact, data) = (
        Exact::random(2, DIMS, 0.8),
        Plain::uniform(8, [ROWS, DIMS[0]]),
    );
    let everything = Custom(|context| {
        context.hidden_probs(Reach::WeightsAndBias).square().sum()
            + (context.back_projection() * context.inputs()).sum() * context.projection().mean()
            + context.weight().sin().sum()
            + context.hidden_bias().square().sum()
    });
    let (_, expected) = in_own_graph(&everything, &exact, &data, device);
    assert!(
        expected[expected.len() - DIMS[1]..]
            .iter()
            .all(|value| value.abs() > 1e-3)
    );
    assert_close(
        &added_in_training(everything, &exact, &data, device),
        &expected,
        2e-5,
    );

    let constant = Custom(|context| context.inputs().sum());
    assert_close(
        &added_in_training(constant, &exact, &data, device),
        &vec![0.0; expected.len()],
        0.0,
    );
}

fn entropy_is_finite_at_saturation(device: &Device) {
    let (mut exact, data) = (
        Exact::random(3, DIMS, 0.0),
        Plain::uniform(9, [ROWS, DIMS[0]]),
    );
    exact.hidden_bias.values = vec![100.0, -100.0, 0.0, 100.0, -100.0];
    let (penalty, gradient) = in_own_graph(
        &EntropyConfig::new(1.0).init().unwrap(),
        &exact,
        &data,
        device,
    );
    assert_close(&[penalty], &[-(2f64.ln())], 1e-6);
    assert_close(&gradient, &vec![0.0; gradient.len()], 1e-6);
}

#[test]
fn a_strength_must_be_finite_and_not_negative() {
    for strength in [-1.0, f64::NAN, 1e300] {
        assert!(EntropyConfig::new(strength).init().is_err());
    }
}
