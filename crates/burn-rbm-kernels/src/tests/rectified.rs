//! Rectified units against the closed forms with `erfc`, in `f64`.

use std::f64::consts::{PI, SQRT_2};

use super::*;
use crate::Rectifiers;

/// The share of a standard normal distribution above `bound`.
fn above(bound: f64) -> f64 {
    libm::erfc(bound / SQRT_2) / 2.0
}

/// One side: its mass, and the first two moments of the distance from 0.
fn side(input: f64, log_curvature: f64) -> [f64; 3] {
    let deviation = (-log_curvature / 2.0).exp();
    let centre = input * deviation;
    let mass = (2.0 * PI).sqrt() * (centre * centre / 2.0).exp() * above(-centre);
    let mean = centre + mass.recip();
    let square = 1.0 + centre * mean;
    [
        mass * deviation,
        mean * deviation,
        square * deviation.powi(2),
    ]
}

/// The distance from 0, in deviations, that this `share` of a side lies beyond.
fn quantile(centre: f64, share: f64) -> f64 {
    let mut range = [0.0, 60.0];
    for _ in 0..40 {
        let middle = (range[0] + range[1]) / 2.0;
        let is_past = above(middle - centre) < share * above(-centre);
        range[usize::from(is_past)] = middle;
    }
    range[0]
}

fn middles(noise: Noise, dims: [usize; 2]) -> Plain {
    let uniforms = noise.uniforms(dims);
    Plain::from_fn(dims, |row, unit| {
        f64::from(uniforms[row * dims[1] + unit]) + f64::from(Noise::SPACING) / 2.0
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..config() })]

    #[test]
    fn moments_and_draws(seed: u64, dims in [1..80usize, 1..140usize], is_double: bool) {
        let noise = Noise::new(seed);
        let unit_inputs = Plain::random(noise.child(1), dims, 1.0);
        let inputs = unit_inputs.plus(&unit_inputs, 1.0);
        let bias = Plain::random(noise.child(2), [1, dims[1]], 1.0);
        let shape = Plain::random(noise.child(3), [if is_double { 3 } else { 1 }, dims[1]], 1.0);
        // Each side's input and `ln γ`.
        let parameters = |row, unit| {
            let input = inputs.at(row, unit) + bias.at(0, unit);
            let delta = if is_double { shape.at(2, unit) } else { 0.0 };
            [(delta + input, shape.at(0, unit)), (delta - input, shape.at(usize::from(is_double), unit))]
        };
        let each = |figure: &dyn Fn([[f64; 3]; 2], usize, usize) -> f64| {
            Plain::from_fn(dims, |row, unit| {
                let mut sides = parameters(row, unit).map(|(input, log)| side(input, log));
                sides[1][0] *= f64::from(is_double);
                figure(sides, row, unit)
            })
        };
        let mix = |[up, down]: [[f64; 3]; 2], moment: usize, factors: [f64; 2]| {
            (up[0] * up[moment] * factors[0] + down[0] * down[moment] * factors[1]) / (up[0] + down[0])
        };
        let means = each(&|sides, _, _| mix(sides, 1, [1.0, -1.0]));
        let logs = each(&|[up, down], _, _| (up[0] + down[0]).ln());
        let sums = [
            each(&|sides, row, unit| mix(sides, 2, [1.0; 2]) - means.at(row, unit).powi(2)),
            each(&|sides, row, unit| {
                let [up, down] = parameters(row, unit).map(|(_, log)| log.exp());
                mix(sides, 2, [up, -down])
            }),
            each(&|sides, _, _| mix(sides, 1, [1.0; 2])),
        ];
        let sums = sums.map(|terms| terms.column_sums());
        let keys = [noise.child(4), noise.child(5)];
        let [shares, choices] = keys.map(|key| middles(key, dims));
        let draws = each(&|[up, down], row, unit| {
            let is_up = choices.at(row, unit) < up[0] / (up[0] + down[0]);
            let (input, log) = parameters(row, unit)[usize::from(!is_up)];
            let deviation = (-log / 2.0).exp();
            let distance = deviation * quantile(input * deviation, shares.at(row, unit));
            if is_up { distance } else { -distance }
        });

        let units = Rectifiers::new(&shape.packed());
        let [inputs, bias] = [&inputs, &bias].map(Plain::packed);
        check(&means, 1e-5, |cpu| cpu.rectified_means(&units, &inputs, &bias));
        check(&draws, 1e-5, |cpu| cpu.rectified_draw(&units, &inputs, &bias, keys));
        check(&logs.transposed().column_sums(), 3e-4, |cpu| {
            Matrix::from_rows(&cpu.rectified_log_sums(&units, &inputs, &bias), [1, dims[0]])
        });
        let sums = Plain::from_fn([3, dims[1]], |row, unit| sums[row].at(0, unit));
        check(&sums, 2e-3, |cpu| cpu.rectified_sums(&units, &inputs, &bias));
    }
}

/// A draw's place in its distribution is uniform, on both sides of the change to Newton's method.
#[test]
fn draws_are_exact_in_the_tail() {
    const DRAWS: usize = 40_000;
    for centre in [-30.0, -8.01, -7.99, -3.0, 0.0, 9.0] {
        let centres = Matrix::from_rows(&vec![centre as f32; DRAWS], [DRAWS / 100, 100]);
        let draws = Cpu::detect().positive_normals(&centres, Noise::new(3));
        let beyond = |draw: f32| above(f64::from(draw) - centre) / above(-centre);
        let mut places = Vec::from_iter(draws.to_rows().into_iter().map(beyond));
        places.sort_by(f64::total_cmp);
        for (rank, place) in places.into_iter().enumerate() {
            let distance = (place - rank as f64 / DRAWS as f64).abs();
            assert!(
                distance < 2.2 / (DRAWS as f64).sqrt(),
                "{centre}: {distance}"
            );
        }
    }
}

#[test]
fn an_input_that_is_no_number_gives_none() {
    let cpu = Cpu::detect();
    let inputs = Matrix::from_rows(&[f32::NAN], [1, 1]);
    let bias = Matrix::zeros([1, 1]);
    for rows in [1, 3] {
        let units = Rectifiers::new(&Matrix::zeros([rows, 1]));
        let draw = cpu.rectified_draw(&units, &inputs, &bias, [Noise::new(0); 2]);
        assert!(draw.get(0, 0).is_nan());
        assert!(
            cpu.rectified_means(&units, &inputs, &bias)
                .get(0, 0)
                .is_nan()
        );
        assert!(cpu.rectified_log_sums(&units, &inputs, &bias)[0].is_nan());
    }
}
