use super::*;

proptest! {
    #![proptest_config(config())]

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
    fn activated_products(
        seed: u64,
        [rows, inner, columns] in [size(), size(), size()],
        density in density(),
        binary: bool,
        flips in prop::sample::select(vec![0.0, 0.03, 0.5]),
    ) {
        let noise = Noise::new(seed);
        let left = Plain::random(noise.child(1), [rows, inner], density).made(binary);
        let right = Plain::random(noise.child(2), [inner, columns], 1.0);
        let bias = Plain::random(noise.child(3), [1, columns], 1.0);
        let similar = left.flipped(noise.child(4), flips);
        let (inputs, their_inputs) = (left.times(&right), similar.times(&right).packed());
        let probs = inputs.logistic(&bias);
        let [left, turned, right, bias, similar] =
            [left, right.transposed(), right, bias, similar].map(|plain| plain.packed());

        let known = Known { rows: &similar, product: &their_inputs };
        let all = |cpu: Cpu, part: usize| cpu.product_logistic_draw(&left, &right, &bias, Some(known), noise)[part].clone();
        check(&inputs, 4e-5, |cpu| all(cpu, 0));
        check(&probs, 1e-5, |cpu| all(cpu, 1));
        check_draw(&probs, noise, |cpu| all(cpu, 2));
        check(&probs, 1e-5, |cpu| cpu.product_logistic(&left, &right, &bias, Some(known)));
        check(&inputs, 4e-5, |cpu| cpu.product_after(&left, &right, &similar, their_inputs.clone()));
        check_draw(&probs, noise, |cpu| cpu.draw_transposed(&left, &turned, &bias, noise));

        // These kernels leave their sums behind, which a change of the values must discard.
        check(&probs.column_sums(), 1e-5 * (rows + 2) as f64, |cpu| {
            let other = cpu.product_logistic(&left, &right, &bias, None);
            cpu.column_sums(&[(&all(cpu, 1), 3.0), (&other, -1.0), (&cpu.scale(other.clone(), 2.0), -0.5)])
        });
    }

    #[test]
    fn transposes(seed: u64, dims in [size(), size()]) {
        let plain = Plain::random(Noise::new(seed), dims, 1.0);
        let identity = Plain::from_fn([dims[1]; 2], |row, column| f64::from(row == column));
        let (packed, turned) = (plain.packed(), plain.transposed());
        check(&turned, 0.0, |cpu| cpu.transposed(&packed));
        check(&turned.times(&plain).plus(&identity, -1.0), 1e-4, |cpu| cpu.gram_excess(&packed));
    }
}

#[test]
fn weights_too_large_for_the_caches_go_down_in_one_piece() {
    let noise = Noise::new(1);
    let hidden = Plain::random(noise.child(1), [2, 65], 0.3).made(true);
    let weights = Plain::random(noise.child(2), [16_500, 65], 1.0);
    let bias = Plain::random(noise.child(3), [1, 16_500], 1.0);
    let inputs = hidden.times(&weights.transposed());
    let probs = inputs.logistic(&bias);
    let [hidden, weights, bias] = [hidden, weights, bias].map(|plain| plain.packed());
    check(&inputs, 2e-5, |cpu| {
        cpu.product_transposed(&hidden, &weights)
    });
    check_draw(&probs, noise, |cpu| {
        cpu.draw_transposed(&hidden, &weights, &bias, noise)
    });
}

#[test]
fn an_infinity_that_spills_into_the_padding_is_no_column() {
    let cpu = crate::Cpu::detect();
    let weights = crate::Matrix::from_rows(&[1.0, 0.0, 0.0, 0.0, 0.0, 0.0], [2, 3]);
    let mut rows = [0.0; 16];
    rows[0] = f32::INFINITY;
    let hidden = cpu.product(&crate::Matrix::from_rows(&rows, [8, 2]), &weights);
    let visible = cpu.product_transposed(&hidden, &weights).to_rows();
    assert!(!visible[0].is_finite());
    assert_eq!(visible[2..], [0.0; 14]);
}
