//! Rectified units (Tubiana, Cocco and Monasson 2019), which are made of [half normals](HalfNormal).
//!
//! A `relu` unit has `x ≥ 0` and `U = γx²/2`, and its shape is `ln γ`. A `drelu` unit has such a half on
//! either side of 0: `U = γ₊x₊²/2 + γ₋x₋²/2 − δ·|x|`. Its shape is `ln γ₊`, `ln γ₋` and `δ`, so that the
//! paper's `θ₊` and `θ₋` are its bias plus and minus `δ`.

use std::ops::RangeInclusive;

use burn::Tensor;
use burn::tensor::activation::{log_sigmoid, relu, sigmoid};
use burn_rbm_kernels::{Matrix, Noise};

use super::half_normal::HalfNormal;
use super::variable::{Place, Variable, require_taken};
use super::{UnitType, Units, Values};
use crate::primitives::host_cpu;
use crate::tensors::{tensor, with_values};
use crate::{Generator, Result};

/// What a unit type gives beside its formulas if its scale can be traded against its weights.
pub(super) trait Scalable: UnitType {
    /// `Γ″` for these `inputs`, which include the bias.
    fn variances(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2>;

    /// The slope of the shape in `ln k`, as the units are divided by `k`.
    fn stretching(&self, shape: &[Tensor<2>]) -> Tensor<2>;

    /// The lowest `γ` of each unit.
    fn tail_curvatures(&self, shape: &[Tensor<2>]) -> Tensor<2>;

    /// For units with two sides, the sums over the rows of `E[γ₊x₊² − γ₋x₋²]` and of `E|x|`.
    fn side_sums(&self, _inputs: Tensor<2>, _shape: &[Tensor<2>]) -> Option<[Tensor<2>; 2]> {
        None
    }

    /// From those `sums`, the direction in which the sum of `Γ` rises, among those that do not just
    /// stretch the units. It is `None` if there is no other.
    fn reshaping(&self, _sums: [Tensor<2>; 2], _shape: &[Tensor<2>]) -> Option<Tensor<2>> {
        None
    }
}

/// One side of a unit, as a distribution of the distance from 0.
struct Half {
    /// `1/√γ`.
    deviations: Tensor<2>,
    /// In those deviations.
    centres: Tensor<2>,
}

impl Half {
    fn new(inputs: Tensor<2>, log_curvatures: &Tensor<2>) -> Self {
        let deviations = (log_curvatures.clone() * -0.5).exp();
        Self {
            centres: inputs * deviations.clone(),
            deviations,
        }
    }

    fn moments(&self) -> Moments {
        let standard = HalfNormal::at(self.centres.clone());
        Moments {
            log_mass: standard.log_mass.clone() + self.deviations.clone().log(),
            mean: standard.mean.clone() * self.deviations.clone(),
            standard,
        }
    }

    fn variance(&self, moments: &Moments) -> Tensor<2> {
        moments.standard.variance() * self.deviations.clone().square()
    }
}

struct Moments {
    log_mass: Tensor<2>,
    mean: Tensor<2>,
    standard: HalfNormal,
}

/// No tensor operation is exact in the far tail, so this is done on the host.
fn draw_positive(centres: Tensor<2>, noise: Noise) -> Tensor<2> {
    let dims = centres.dims();
    let matrix = with_values(centres.clone(), |values| Matrix::from_rows(values, dims));
    let draws = host_cpu().positive_normals(&matrix, noise);
    tensor(draws.to_rows(), dims, &centres.device()).cast(centres.dtype())
}

#[derive(Debug)]
pub(super) struct Relu;

impl UnitType for Relu {
    fn potential(&self, values: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        values.square() * (shape[0].clone().exp() * 0.5)
    }

    fn log_partition(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        Half::new(inputs, &shape[0]).moments().log_mass
    }

    fn mean(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        Half::new(inputs, &shape[0]).moments().mean
    }

    fn draw(&self, inputs: Tensor<2>, shape: &[Tensor<2>], generator: &mut Generator) -> Tensor<2> {
        let half = Half::new(inputs, &shape[0]);
        draw_positive(half.centres, generator.noise()) * half.deviations
    }

    /// The variance is then 1 without any input.
    fn initial_shape(&self) -> Vec<f32> {
        vec![(1.0 - std::f32::consts::FRAC_2_PI).ln()]
    }

    fn range(&self) -> RangeInclusive<f32> {
        0.0..=f32::MAX
    }
}

impl Variable for Relu {
    fn has_quadratic_tails(&self) -> bool {
        true
    }

    fn check(&self, values: &[f32], _wanted: Values, place: Place<'_>) -> Result<()> {
        let takes = |value| self.range().contains(&value);
        require_taken(values, takes, Units::Relu, place)
    }
}

impl Scalable for Relu {
    fn variances(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        let half = Half::new(inputs, &shape[0]);
        half.variance(&half.moments())
    }

    fn stretching(&self, shape: &[Tensor<2>]) -> Tensor<2> {
        shape[0].ones_like() * 2.0
    }

    fn tail_curvatures(&self, shape: &[Tensor<2>]) -> Tensor<2> {
        shape[0].clone().exp()
    }
}

#[derive(Debug)]
pub(super) struct Drelu;

/// A `drelu` unit's two halves, the positive one first.
struct Halves {
    halves: [Half; 2],
    moments: [Moments; 2],
}

impl Halves {
    fn new(inputs: Tensor<2>, shape: &[Tensor<2>]) -> Self {
        let halves = [
            Half::new(shape[2].clone() + inputs.clone(), &shape[0]),
            Half::new(shape[2].clone() - inputs, &shape[1]),
        ];
        Self {
            moments: halves.each_ref().map(Half::moments),
            halves,
        }
    }

    /// Of the positive side against the negative one.
    fn log_odds(&self) -> Tensor<2> {
        self.moments[0].log_mass.clone() - self.moments[1].log_mass.clone()
    }

    fn shares(&self) -> [Tensor<2>; 2] {
        let log_odds = self.log_odds();
        [sigmoid(log_odds.clone()), sigmoid(-log_odds)]
    }

    /// Each side's share times a `figure` of it.
    fn weighted(&self, figure: impl Fn(&Half, &Moments) -> Tensor<2>) -> [Tensor<2>; 2] {
        let shares = self.shares();
        [0, 1].map(|side| shares[side].clone() * figure(&self.halves[side], &self.moments[side]))
    }
}

impl UnitType for Drelu {
    fn potential(&self, values: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        let half = |distances: Tensor<2>, log_curvatures: &Tensor<2>| {
            let slopes = distances.clone() * (log_curvatures.clone().exp() * 0.5);
            (slopes - shape[2].clone()) * distances
        };
        half(relu(values.clone()), &shape[0]) + half(relu(-values), &shape[1])
    }

    fn log_partition(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        let halves = Halves::new(inputs, shape);
        let log_odds = halves.log_odds();
        let [positive, negative] = halves.moments.map(|side| side.log_mass);
        // Each form is exact where its own side has the more mass.
        let from_positive = positive - log_sigmoid(log_odds.clone());
        let from_negative = negative - log_sigmoid(-log_odds.clone());
        from_negative.mask_where(log_odds.greater_elem(0.0), from_positive)
    }

    fn mean(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        let [up, down] = Halves::new(inputs, shape).weighted(|_, side| side.mean.clone());
        up - down
    }

    fn draw(&self, inputs: Tensor<2>, shape: &[Tensor<2>], generator: &mut Generator) -> Tensor<2> {
        let halves = Halves::new(inputs, shape);
        let distances = generator.noise();
        let [share_up, share_down] = halves.shares();
        // It is `u < share_up` for the middle of `u`'s cell, in a form that keeps a rare side's digits.
        let uniforms = generator.uniform_like(&share_up);
        let half_cell = Noise::SPACING / 2.0;
        let below = (uniforms.clone() + half_cell) * share_down;
        let is_positive = below.lower((1.0 - uniforms - half_cell) * share_up);
        let [up, down] = halves.halves;
        let centres = down.centres.mask_where(is_positive.clone(), up.centres);
        let dims = centres.dims();
        let steps = (-down.deviations).expand(dims);
        let steps = steps.mask_where(is_positive, up.deviations.expand(dims));
        draw_positive(centres, distances) * steps
    }

    /// That is a standard normal.
    fn initial_shape(&self) -> Vec<f32> {
        vec![0.0; 3]
    }
}

impl Scalable for Drelu {
    fn variances(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2> {
        let halves = Halves::new(inputs, shape);
        let [within_up, within_down] = halves.weighted(Half::variance);
        let [up, down] = halves.shares();
        let distances = halves.moments[0].mean.clone() + halves.moments[1].mean.clone();
        within_up + within_down + up * down * distances.square()
    }

    fn stretching(&self, shape: &[Tensor<2>]) -> Tensor<2> {
        let twos = shape[0].ones_like() * 2.0;
        Tensor::cat(vec![twos.clone(), twos, shape[2].clone()], 0)
    }

    fn tail_curvatures(&self, shape: &[Tensor<2>]) -> Tensor<2> {
        shape[0].clone().min_pair(shape[1].clone()).exp()
    }

    fn side_sums(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Option<[Tensor<2>; 2]> {
        let halves = Halves::new(inputs, shape);
        let [up, down] = halves
            .weighted(|_, side| side.standard.variance() + side.standard.mean.clone().square());
        let [above, below] = halves.weighted(|_, side| side.mean.clone());
        Some([(up - down).sum_dim(0), (above + below).sum_dim(0)])
    }

    /// `∂Γ/∂ln γ± = −γ±·E[x±²]/2` and `∂Γ/∂δ = E|x|`. The curvatures move against each other, and by
    /// less the higher they are, since the loss curves as they do.
    fn reshaping(&self, sums: [Tensor<2>; 2], shape: &[Tensor<2>]) -> Option<Tensor<2>> {
        let [imbalances, distances] = sums;
        let highest = shape[0].clone().max_pair(shape[1].clone());
        let tilt = imbalances * (-relu(highest)).exp() * -0.25;
        Some(Tensor::cat(vec![tilt.clone(), -tilt, distances], 0))
    }
}
