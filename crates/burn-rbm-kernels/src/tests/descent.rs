use super::*;

proptest! {
    #![proptest_config(config())]

    #[test]
    fn descent(
        seed: u64,
        dims in [prop_oneof![4 => size(), 1 => 1020..1100usize].boxed(), size().boxed()],
        ranks in [1..80usize, 1..80usize],
        density in density(),
        decay in prop::sample::select(vec![0.0, 0.25]),
        binary: [bool; 2],
        alike: bool,
        with_dense: bool,
        with_momentum: bool,
    ) {
        let random = |index, dims, density| Plain::random(Noise::new(seed).child(index), dims, density);
        let [start, velocity, dense] = [1, 2, 3].map(|index| random(index, dims, 1.0));
        let ranks = [ranks[0], ranks[usize::from(!alike)]];
        let mut lefts = [0, 1].map(|term| random(4 + term as u64, [ranks[term], dims[0]], density).made(binary[term]));
        if alike {
            lefts[0] = lefts[0].clone().made(true);
            lefts[1] = lefts[0].flipped(Noise::new(seed), 0.03);
        }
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
            check(&direction, 2e-5, |cpu| step(cpu).1);
        }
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
