//! One built-in unit at a time, against sums and quadrature of its potential in `f64`.

use burn::Tensor;
use burn::tensor::Device;
use burn_rbm_kernels::Noise;

use crate::layer::{Layer, Statistics};
use crate::primitives::{Portable, Primitives, Tuned, with_primitives};
use crate::tensors::{log_sum_exp, tensor, values};
use crate::testing::{Plain, assert_close, default_device};
use crate::{Side, Units, VisibleLayer};

on_every_backend!(formulas_are_those_of_the_integrals, draws_follow_the_law);

const BIAS: f32 = 0.25;

/// A unit, and its distribution as weighted points.
#[derive(Clone, Debug)]
pub(super) struct Unit {
    pub(super) units: Units,
    pub(super) shape: Vec<f64>,
}

impl Unit {
    pub(super) fn new(units: Units, shape: &[f64]) -> Self {
        let shape = shape.to_vec();
        Self { units, shape }
    }

    fn all() -> [Self; 5] {
        [
            Self::new(Units::Gaussian, &[0.7]),
            Self::new(Units::Relu, &[-0.4]),
            Self::new(Units::Drelu, &[0.5, -0.3, 0.8]),
            Self::new(Units::Ordinal(7), &[]),
            Self::new(Units::Count, &[]),
        ]
    }

    /// Each reaches far into its tails.
    fn inputs(&self) -> &[f32] {
        match self.units {
            Units::Relu => &[-3000.0, -40.0, -6.0, -1.0, -BIAS, 0.4, 3.0, 25.0],
            Units::Count => &[-12.0, -1.0, 0.0, 2.0, 6.0],
            _ => &[-14.0, -2.0, -BIAS, 1.0, 11.0],
        }
    }

    pub(super) fn potential(&self, x: f64) -> f64 {
        let log_factorial = |n: f64| (1..=n as u32).map(|k| f64::from(k).ln()).sum::<f64>();
        match (self.units, &self.shape[..]) {
            (Units::Bernoulli, _) => 0.0,
            (Units::Count, _) => log_factorial(x),
            (Units::Ordinal(n), _) => {
                log_factorial(x) + log_factorial(f64::from(n) - x) - log_factorial(n.into())
            }
            (_, &[up, down, delta]) => {
                (if x > 0.0 { up } else { down }).exp() * x * x / 2.0 - delta * x.abs()
            }
            (_, shape) => shape[0].exp() * x * x / 2.0,
        }
    }

    /// Rising values, each with the logarithm of its mass at this whole `input`.
    fn points(&self, input: f64) -> Vec<(f64, f64)> {
        const CELLS: usize = 6000;
        let (values, width): (Vec<f64>, f64) = match self.units {
            Units::Bernoulli => (vec![0.0, 1.0], 1.0),
            Units::Ordinal(n) => ((0..=n).map(f64::from).collect(), 1.0),
            Units::Count => ((0..800).map(f64::from).collect(), 1.0),
            units => {
                let reach = match units {
                    Units::Relu if input < -2.0 => 20.0 / -input,
                    _ => 12.0 + 1.5 * input.abs(),
                };
                let lowest = if units == Units::Relu { 0.0 } else { -reach };
                let width = (reach - lowest) / CELLS as f64;
                let middle = |cell| lowest + (cell as f64 + 0.5) * width;
                ((0..CELLS).map(middle).collect(), width)
            }
        };
        let point = |x: f64| (x, input * x - self.potential(x) + width.ln());
        values.into_iter().map(point).collect()
    }

    pub(super) fn log_partition(&self, input: f64) -> f64 {
        log_sum_exp(&Vec::from_iter(
            self.points(input).iter().map(|point| point.1),
        ))
    }

    /// The mean of a function of the unit's value.
    fn mean_of(&self, input: f64, function: impl Fn(f64) -> f64) -> f64 {
        let log_sum = self.log_partition(input);
        let term = |(x, log): (f64, f64)| function(x) * (log - log_sum).exp();
        self.points(input).into_iter().map(term).sum()
    }

    pub(super) fn variance(&self, input: f64) -> f64 {
        let mean = self.mean_of(input, |x| x);
        self.mean_of(input, |x| (x - mean).powi(2))
    }

    fn layer<P: Primitives>(&self, ops: P) -> Layer<P> {
        let device = ops.device().clone();
        let shape = Vec::from_iter(self.shape.iter().map(|&each| each as f32));
        let shape = (!shape.is_empty()).then(|| tensor(shape.clone(), [shape.len(), 1], &device));
        let layout = VisibleLayer::default().then(self.units, 1);
        Layer::hidden(ops, layout, tensor(vec![BIAS], [1, 1], &device), shape)
    }
}

fn column<P: Primitives>(ops: &P, values: &[f32]) -> P::Matrix {
    ops.load(tensor(values.to_vec(), [values.len(), 1], ops.device()))
}

#[track_caller]
fn assert_near(found: f32, expected: f64, share: f64, floor: f64, what: &str) {
    let error = (f64::from(found) - expected).abs();
    assert!(
        error <= share * expected.abs() + floor,
        "{what}: {found}, not {expected}"
    );
}

fn formulas_are_those_of_the_integrals(device: &Device) {
    for unit in Unit::all() {
        with_primitives!(device, |ops| {
            let layer = unit.layer(ops.clone());
            let inputs = column(&ops, unit.inputs());
            let logs = values(layer.log_partition(&inputs));
            let means = values(ops.unload(&layer.means(inputs)));
            for (index, &input) in unit.inputs().iter().enumerate() {
                let what = format!("{unit:?} at {input}");
                let whole = f64::from(input + BIAS);
                assert_near(logs[index], unit.log_partition(whole), 2e-5, 2e-5, &what);
                let floor = if unit.units == Units::Relu { 0.0 } else { 1e-5 };
                assert_near(means[index], unit.mean_of(whole, |x| x), 1e-4, floor, &what);
                if let Some(stretch) = layer.stretch(&column(&ops, &[input])) {
                    let found = values(stretch.variances)[0];
                    assert_near(found, unit.variance(whole), 1e-3, 1e-5, &what);
                }
            }
            let states = match unit.units {
                Units::Gaussian | Units::Drelu => [-2.5, 0.0, 3.0],
                _ => [0.0, 2.0, 7.0],
            };
            let found = values(layer.potential(&column(&ops, &states)).unwrap());
            assert_close(&found, &states.map(|x| unit.potential(x.into())), 1e-4);
        });
    }
}

/// By the Kolmogorov–Smirnov distance, which exceeds `2.2/√n` once in 8,000 times.
fn draws_follow_the_law(device: &Device) {
    const DRAWS: usize = 20_000;
    for (seed, unit) in (0..).zip(Unit::all()) {
        for (index, &input) in (0..).zip(unit.inputs()) {
            let mut draws = with_primitives!(device, |ops| {
                let inputs = column(&ops, &[input; DRAWS]);
                let noise = Noise::new(seed).child(index);
                values(ops.unload(&unit.layer(ops.clone()).draw(inputs, noise)))
            });
            draws.sort_by(f32::total_cmp);
            let whole = f64::from(input + BIAS);
            let log_sum = unit.log_partition(whole);
            let points = unit.points(whole);
            let half_cell = (points[1].0 - points[0].0) / 2.0;
            let mut below = 0.0;
            for (x, log) in points {
                below += (log - log_sum).exp();
                let found = draws.partition_point(|&draw| f64::from(draw) <= x + half_cell);
                let distance = (found as f64 / DRAWS as f64 - below).abs();
                assert!(
                    distance < 2.2 / (DRAWS as f64).sqrt(),
                    "{unit:?} at {input}: {distance}"
                );
            }
        }
    }
}

#[test]
fn autodiff_of_a_rectified_log_partition_is_the_mean() {
    let device = default_device().autodiff();
    for unit in &Unit::all()[1..3] {
        let ops = Portable::new(&device);
        let inputs: Tensor<2> = column(&ops, unit.inputs()).require_grad();
        let gradients = unit.layer(ops).log_partition(&inputs).sum().backward();
        let slopes = values(inputs.grad(&gradients).unwrap());
        for (slope, &input) in slopes.into_iter().zip(unit.inputs()) {
            let mean = unit.mean_of((input + BIAS).into(), |x| x);
            assert_near(slope, mean, 1e-3, 1e-5, &format!("{unit:?} at {input}"));
        }
    }
}

#[test]
fn a_drelu_unit_is_reshaped_along_the_slopes_of_its_log_partition() {
    let unit = &Unit::all()[2];
    let input = 0.6;
    let slope = |direction: [f64; 3]| {
        let at = |step: f64| {
            let shape = [0, 1, 2].map(|index| unit.shape[index] + step * direction[index]);
            Unit::new(unit.units, &shape).log_partition(f64::from(input + BIAS))
        };
        (at(1e-4) - at(-1e-4)) / 2e-4
    };
    let found = with_primitives!(&default_device(), |ops| {
        let inputs = column(&ops, &[input]);
        let phase = Statistics {
            states: &inputs,
            inputs: inputs.clone(),
            weight: 1.0,
        };
        let gradient = unit
            .layer(ops.clone())
            .shape_gradient(Side::Hidden, &[phase]);
        values(ops.unload(&gradient.unwrap()))
    });
    let tilt = slope([0.5, -0.5, 0.0]) / unit.shape[0].exp();
    assert_close(&found, &[tilt, -tilt, slope([0.0, 0.0, 1.0])], 1e-4);
}

/// Everything that a step asks of a layer of rectified units.
fn rectified_results<P: Primitives>(ops: P, units: Units) -> Vec<Vec<f32>> {
    const WIDTH: usize = 70;
    let device = ops.device().clone();
    let random = |seed, rows, size| Plain::signed(seed, [rows, WIDTH], size).tensor(&device);
    let shape = random(1, units.initial_shape().len(), 1.5);
    let layout = VisibleLayer::default().then(units, WIDTH);
    let layer = Layer::hidden(ops.clone(), layout, random(2, 1, 1.0), Some(shape));
    let inputs = ops.load(random(3, 9, 8.0));
    let phase = Statistics {
        states: &inputs,
        inputs: inputs.clone(),
        weight: 0.01,
    };
    let stretch = layer.stretch(&inputs).unwrap();
    let matrices = [
        layer.means(inputs.clone()),
        layer.draw(inputs.clone(), Noise::new(4)),
    ];
    let matrices = (matrices.into_iter()).chain(layer.shape_gradient(Side::Hidden, &[phase]));
    let tensors = matrices.map(|matrix| ops.unload(&matrix));
    let mut results = Vec::from_iter(
        tensors
            .chain([stretch.variances, stretch.shape])
            .map(values),
    );
    results.push(values(layer.log_partition(&inputs) / 100.0));
    results
}

#[test]
fn the_rectified_kernels_equal_the_tensor_formulas() {
    let device = default_device();
    for units in [Units::Relu, Units::Drelu] {
        let expected = rectified_results(Portable::new(&device), units);
        let found = rectified_results(Tuned::new(&device).unwrap(), units);
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(&expected) {
            assert_close(found, expected, 3e-5);
        }
    }
}
