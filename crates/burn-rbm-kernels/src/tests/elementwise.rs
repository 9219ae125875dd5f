use super::*;

proptest! {
    #![proptest_config(config())]

    #[test]
    fn activations_and_sums(seed: u64, dims in [size(), size()], scale in 1.0..100.0f64) {
        let noise = Noise::new(seed);
        let unit = Plain::random(noise.child(1), dims, 1.0);
        let inputs = Plain::from_fn(dims, |row, column| f64::from((scale * unit.at(row, column)) as f32));
        let bias = Plain::random(noise.child(2), [1, dims[1]], 1.0);
        let probs = inputs.logistic(&bias);
        check(&probs, 2e-7, |cpu| cpu.logistic(&inputs.packed(), &bias.packed()));
        let halved = inputs.plus(&inputs, -0.5).logistic(&bias);
        check_draw(&halved, noise, |cpu| cpu.draw(&inputs.packed(), 0.5, &bias.packed(), noise));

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
        let softplus_at = |beta: f64, row, column| (beta * (inputs.at(row, column) + bias.at(0, column))).exp().ln_1p();
        let each = Plain::from_fn(dims, |row, column| softplus_at(1.0, row, column));
        check(&each, 2e-7 * (scale + 1.0), |cpu| cpu.softplus(&inputs.packed(), &bias.packed()));
        let gains = row_sums(&|row, column| softplus_at(0.0625, row, column) - softplus_at(0.03125, row, column));
        check(&gains, 1e-4, |cpu| column(cpu.softplus_gains(&inputs.packed(), &bias.packed(), [0.03125, 0.0625])));
        let logit = |row, column| inputs.at(row, column) + bias.at(0, column);
        let prob = |row, column| 1.0 / (1.0 + f64::exp(-logit(row, column)));
        let entropies = row_sums(&|row, column| softplus_at(1.0, row, column) - logit(row, column) * prob(row, column));
        let entropy = entropies.column_sums();
        check(&entropy, 1e-6 * (entropy.at(0, 0) + (dims[0] * 8) as f64), |cpu| Matrix::from_rows(&[cpu.entropy(&inputs.packed(), &bias.packed()).0], [1, 1]));
        let slopes = Plain::from_fn(dims, |row, column| -logit(row, column) * prob(row, column) * (1.0 - prob(row, column)));
        check(&slopes, 1e-6, |cpu| cpu.entropy(&inputs.packed(), &bias.packed()).1);
        let softplus = row_sums(&|row, column| softplus_at(1.0, row, column));
        let tolerance = 2e-7 * (scale + 1.0) * dims[1] as f64;
        check(&softplus, tolerance, |cpu| column(cpu.softplus_sums(&inputs.packed(), &bias.packed())));
        let dots = row_sums(&|row, column| unit.at(row, column) * probs.at(row, column));
        check(&dots, 2e-5, |cpu| column(cpu.row_dots(&unit.packed(), &probs.packed())));

        let difference = unit.plus(&states, -0.5);
        check(&difference, 1e-6, |cpu| cpu.add_scaled(unit.packed(), &states.packed(), -0.5));
        let weights = Plain::random(noise.child(3), [1, dims[0]], 1.0);
        check(&weights.times(&states), 2e-5, |cpu| cpu.weighted_sum(&weights.packed().to_rows(), &states.packed()));
        check(&difference.column_sums(), 1e-4, |cpu| cpu.column_sums(&[(&unit.packed(), 1.0), (&states.packed(), -0.5)]));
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
    fn columnwise(seed: u64, dims in [size(), size()]) {
        let noise = Noise::new(seed);
        let [plain, other, shift, scale] = [(2, dims[0]), (3, dims[0]), (4, 1), (5, 1)]
            .map(|(index, height)| Plain::random(noise.child(index), [height, dims[1]], 1.0));
        let each = |value: &dyn Fn(f64, usize, usize) -> f64| {
            Plain::from_fn(dims, |row, column| value(plain.at(row, column), row, column))
        };
        let moved = each(&|value, _, column| (value + shift.at(0, column)) * scale.at(0, column));
        check(&moved, 3e-7, |cpu| cpu.affine(plain.packed(), &shift.packed(), &scale.packed()));
        for factors in [&other, &scale] {
            let products = each(&|value, row, column| value * factors.at(row % factors.dims[0], column));
            check(&products, 1e-7, |cpu| cpu.multiply(&plain.packed(), &factors.packed()));
        }

        let [radii, turns] = noise.polar().map(|noise| noise.uniforms(dims));
        let noisy = each(&|value, row, column| {
            let [radius, turn] = [&radii, &turns].map(|values| f64::from(values[row * dims[1] + column]));
            value + scale.at(0, column) * (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * turn).cos()
        });
        check(&noisy, 2e-6, |cpu| cpu.add_normal(plain.packed(), &scale.packed(), noise));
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
            .logistic(&Matrix::from_rows(&inputs, dims), &Matrix::zeros(dims))
            .to_rows();
        for (&input, &prob) in inputs[..6000].iter().zip(&probs) {
            let ratio = f64::from(prob) * (1.0 + f64::from(-input).exp());
            assert!((ratio - 1.0).abs() < 5e-7, "{input}: {ratio}");
        }
        assert!(probs[6000] == 1.0 && probs[6001] < 1e-26 && probs[6002].is_nan());
    }
}

#[test]
fn only_zeros_and_ones_are_loaded_as_bits() {
    for isa in Isa::available() {
        for (odd, is_binary) in [(1.0, true), (-1.0, false), (0.5, false), (f32::NAN, false)] {
            for position in [0, 63, 64, 69, 139] {
                let mut values: Vec<f32> =
                    (0..140).map(|index| f32::from(index % 3 == 0)).collect();
                values[position] = odd;
                let matrix = Cpu::detect().with_isa(isa).load(&values, [2, 70]);
                assert_eq!(matrix.bits().is_some(), is_binary);
                let bits =
                    |values: &[f32]| Vec::from_iter(values.iter().map(|value| value.to_bits()));
                assert_eq!(bits(&matrix.to_rows()), bits(&values));
            }
        }
    }
}
