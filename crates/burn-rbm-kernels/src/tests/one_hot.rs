use std::ops::Range;

use super::*;

/// Groups of these `sizes` in turn, with so many binary units before each.
fn groups(width: usize, sizes: &[usize], gap: usize) -> Vec<Range<usize>> {
    let mut groups = Vec::new();
    let mut start = gap;
    for size in sizes.iter().cycle() {
        if start >= width {
            break;
        }
        groups.push(start..width.min(start + size));
        start += size + gap;
    }
    groups
}

struct Oracle {
    means: Plain,
    log_sums: Plain,
    /// The draw, and whether each unit is far enough from a tie to tell.
    states: Plain,
    clear: Plain,
}

impl Oracle {
    fn new(inputs: &Plain, bias: &Plain, groups: &[Range<usize>], noise: Noise) -> Self {
        let [rows, width] = inputs.dims;
        let uniforms = noise.uniforms(inputs.dims);
        let blank = Plain::from_fn(inputs.dims, |_, _| 0.0);
        let mut oracle = Self {
            means: blank.clone(),
            log_sums: Plain::from_fn([rows, 1], |_, _| 0.0),
            states: blank.clone(),
            clear: blank,
        };
        let singles = (0..width).filter(|unit| !groups.iter().any(|group| group.contains(unit)));
        // A binary unit is a group of two, whose second level has no column and the input 0.
        let singles = singles.map(|unit| (unit..unit + 1, 1.0));
        for (group, rest) in singles.chain(groups.iter().map(|group| (group.clone(), 0.0))) {
            for row in 0..rows {
                let weight = |unit| (inputs.at(row, unit) + bias.at(0, unit)).exp();
                let sum = rest + group.clone().map(weight).sum::<f64>();
                oracle.log_sums.values[row] += sum.ln();
                let mut left = f64::from(uniforms[row * width + group.start]);
                for unit in group.clone() {
                    let mean = weight(unit) / sum;
                    let index = row * width + unit;
                    oracle.means.values[index] = mean;
                    oracle.states.values[index] = f64::from((0.0..mean).contains(&left));
                    let margin = left.abs().min((left - mean).abs());
                    oracle.clear.values[index] = f64::from(margin > 2e-5);
                    left -= mean;
                }
            }
        }
        oracle
    }

    fn check_draw(&self, kernel: impl Fn(Cpu) -> Matrix) {
        let expected = Plain::from_fn(self.states.dims, |row, unit| {
            self.states.at(row, unit) * self.clear.at(row, unit)
        });
        check(&expected, 0.0, |cpu| {
            let states = kernel(cpu);
            assert!(states.bits().is_some());
            cpu.multiply(&states, &self.clear.packed())
        });
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..config() })]

    #[test]
    fn means_draws_and_log_sums(
        seed: u64,
        [rows, hidden, width] in [size(), size(), size()],
        sizes in prop::sample::select(vec![vec![21], vec![5], vec![64], vec![1, 2, 150]]),
        gap in prop::sample::select(vec![0, 0, 3, 70]),
        binary: bool,
    ) {
        let noise = Noise::new(seed);
        let groups = groups(width, &sizes, gap);
        let states = Plain::random(noise.child(1), [rows, hidden], 0.8).made(binary);
        let weights = Plain::random(noise.child(2), [width, hidden], 1.0);
        let bias = Plain::random(noise.child(3), [1, width], 1.0);
        let inputs = states.times(&weights.transposed());
        let oracle = Oracle::new(&inputs, &bias, &groups, noise);

        let doubled = inputs.plus(&inputs, 1.0);
        let [states, weights, bias, inputs, doubled] =
            [states, weights, bias, inputs, doubled].map(|plain| plain.packed());
        check(&oracle.means, 2e-6, |cpu| cpu.grouped_means(&inputs, &bias, &groups));
        check(&oracle.log_sums, 5e-4, |cpu| {
            Matrix::from_rows(&cpu.grouped_log_sums(&inputs, &bias, &groups), [rows, 1])
        });
        oracle.check_draw(|cpu| cpu.grouped_draw(&oracle.means.packed(), &groups, noise));
        oracle.check_draw(|cpu| cpu.grouped_draw_scaled(&doubled, 0.5, &bias, &groups, noise));
        oracle.check_draw(|cpu| cpu.grouped_draw_transposed(&states, &weights, &bias, &groups, noise));
    }

    #[test]
    fn sums_over_few_ones(seed: u64, dims in [size(), size()]) {
        let random = |index, dims, density| Plain::random(Noise::new(seed).child(index), dims, density);
        let states = random(1, dims, 0.04).made(true);
        let weights = random(2, [1, dims[0]], 1.0);
        let values = weights.packed().to_rows();
        check(&weights.times(&states), 1e-5, |cpu| cpu.weighted_sum(&values, &states.packed()));
        for other in [random(3, dims, 1.0), random(4, [1, dims[1]], 1.0)] {
            let terms = Plain::from_fn(dims, |row, unit| states.at(row, unit) * other.at(row % other.dims[0], unit));
            check(&terms.transposed().column_sums(), 1e-5, |cpu| {
                Matrix::from_rows(&cpu.row_dots(&states.packed(), &other.packed()), [1, dims[0]])
            });
        }
    }

    #[test]
    fn absolute_sums_and_signs(seed: u64, dims in [size(), size()]) {
        let plain = Plain::random(Noise::new(seed), dims, 0.7);
        let factors = Plain::random(Noise::new(seed).child(1), [1, dims[1]], 1.0);
        let lengths = Plain::from_fn(dims, |row, column| plain.at(row, column).abs());
        check(&lengths.column_sums(), 1e-4, |cpu| cpu.absolute_sums(&plain.packed()));
        let signs = Plain::from_fn(dims, |row, column| match plain.at(row, column) {
            0.0 => 0.0,
            value => value.signum() * factors.at(0, column),
        });
        check(&signs, 0.0, |cpu| cpu.scaled_signs(&plain.packed(), &factors.packed()));
    }
}

#[test]
fn a_group_has_exactly_one_unit_on_whatever_its_inputs() {
    let inputs = [
        1e30,
        -1e30,
        0.0,
        f32::NAN,
        0.0,
        0.0,
        -900.0,
        -1000.0,
        -1100.0,
    ];
    let inputs = Matrix::from_rows(&inputs, [1, 9]);
    let bias = Matrix::zeros([1, 9]);
    let groups = [0..3, 3..6, 6..9];
    let states = Cpu::detect().grouped_draw_scaled(&inputs, 1.0, &bias, &groups, Noise::new(0));
    let states = states.to_rows();
    assert_eq!([&states[..3], &states[6..]], [[1.0, 0.0, 0.0]; 2]);
    assert_eq!(states[3..6].iter().sum::<f32>(), 1.0);
}
