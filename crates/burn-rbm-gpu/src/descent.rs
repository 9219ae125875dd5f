//! A gradient step that never writes the gradient.

use cubecl::prelude::*;

use crate::launch::queue;
use crate::tile::{Factor, Grain, Tiling, add_product, at, place, zero_sums};

type Matrix = burn::Tensor<2>;

/// The terms that one launch takes. Any more are summed by launches before it.
const TERMS: usize = 2;

/// One term of a low-rank gradient: `scale · leftᵀ · right`.
#[derive(Clone, Copy, Debug)]
pub struct Outer<'a> {
    /// A row an example, a column for each row of the gradient.
    pub left: &'a Matrix,
    /// A row an example, a column for each column of the gradient.
    pub right: &'a Matrix,
    /// The factor.
    pub scale: f32,
}

/// The gradient `g = Σ terms + dense + decay·θ` for the parameters `θ`.
#[derive(Clone, Copy, Debug)]
pub struct Descent<'a> {
    /// `θ`.
    pub parameters: &'a Matrix,
    /// The low-rank part.
    pub terms: &'a [Outer<'a>],
    /// The rest.
    pub dense: Option<&'a Matrix>,
    /// The strength of weight decay.
    pub decay: f32,
}

/// What a launch reads and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Plan {
    tiling: Tiling,
    terms: usize,
    grains: [[Grain; 2]; TERMS],
    has_dense: bool,
    ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Ending {
    Gradient,
    Step,
    StepWithMomentum,
}

#[derive(CubeLaunch, CubeType)]
struct Numbers {
    first_scale: f32,
    second_scale: f32,
    decay: f32,
    momentum: f32,
    rate: f32,
}

/// `g`.
pub fn gradient(descent: Descent<'_>) -> Matrix {
    let [gradient] = launch(Ending::Gradient, descent, None, 0.0);
    gradient
}

/// `θ − rate·v`, after the velocity has become `v = momentum·v + g`. Without one, `v = g`.
pub fn descend(descent: Descent<'_>, momentum: Option<(f32, &mut Matrix)>, rate: f32) -> Matrix {
    let Some((momentum, velocity)) = momentum else {
        let [parameters] = launch(Ending::Step, descent, None, rate);
        return parameters;
    };
    let before = Some((momentum, &*velocity));
    let [parameters, after] = launch(Ending::StepWithMomentum, descent, before, rate);
    *velocity = after;
    parameters
}

fn launch<const OUTPUTS: usize>(
    ending: Ending,
    descent: Descent<'_>,
    momentum: Option<(f32, &Matrix)>,
    rate: f32,
) -> [Matrix; OUTPUTS] {
    let (terms, rest) = descent.terms.split_at(descent.terms.len().min(TERMS));
    let sum_of_rest = (!rest.is_empty()).then(|| {
        gradient(Descent {
            terms: rest,
            decay: 0.0,
            ..descent
        })
    });
    let dense = sum_of_rest.as_ref().or(descent.dense);
    let (momentum, velocity) = momentum.unzip();
    let Descent {
        parameters, decay, ..
    } = descent;

    let dims = parameters.dims();
    let mut inputs = vec![parameters];
    inputs.extend([dense, velocity].map(|matrix| matrix.unwrap_or(parameters)));
    assert!(inputs.iter().all(|matrix| matrix.dims() == dims));
    let mut scales = [0.0; TERMS];
    for (scale, term) in scales.iter_mut().zip(terms) {
        let [rows, _] = term.left.dims();
        assert_eq!(
            [term.left.dims(), term.right.dims()],
            dims.map(|side| [rows, side])
        );
        inputs.extend([term.left, term.right]);
        *scale = term.scale;
    }
    let plan = Plan {
        tiling: Tiling::of(dims),
        terms: terms.len(),
        grains: [[Grain::AcrossTerms; 2]; TERMS],
        has_dense: dense.is_some(),
        ending,
    };
    queue("descent", &inputs, [dims; OUTPUTS], move |launch| {
        let mut plan = plan;
        for (grain, factor) in plan
            .grains
            .as_flattened_mut()
            .iter_mut()
            .zip(&launch.inputs[3..])
        {
            *grain = Factor(factor.clone()).grain();
        }
        descent_kernel::launch(
            launch.client(),
            launch.cubes(plan.tiling.tiles(dims)),
            launch.threads(),
            launch.input(0),
            launch.input(1),
            launch.input(2),
            launch.input(3),
            launch.input(4),
            launch.input(5),
            launch.input(6),
            launch.output(0),
            launch.output(1),
            NumbersLaunch::new(scales[0], scales[1], decay, momentum.unwrap_or(0.0), rate),
            plan,
        );
    })
}

#[cube(launch)]
fn descent_kernel(
    parameters: &Tensor<f32>,
    dense: &Tensor<f32>,
    velocity: &Tensor<f32>,
    first_left: &Tensor<f32>,
    first_right: &Tensor<f32>,
    second_left: &Tensor<f32>,
    second_right: &Tensor<f32>,
    result: &mut Tensor<f32>,
    new_velocity: &mut Tensor<f32>,
    numbers: Numbers,
    #[comptime] plan: Plan,
) {
    let tiling = comptime![plan.tiling];
    let mut sums = zero_sums(tiling);
    if comptime![plan.terms > 0] {
        let grains = comptime![plan.grains[0]];
        add_product(
            &mut sums,
            first_left,
            first_right,
            numbers.first_scale,
            grains,
            tiling,
        );
    }
    if comptime![plan.terms > 1] {
        let grains = comptime![plan.grains[1]];
        add_product(
            &mut sums,
            second_left,
            second_right,
            numbers.second_scale,
            grains,
            tiling,
        );
    }
    let columns = parameters.shape(1);
    #[unroll]
    for index in 0..comptime![tiling.reach * tiling.reach] {
        let (row, column) = place(index, columns, tiling);
        if row < parameters.shape(0) && column < columns {
            let out = row * columns + column;
            let parameter = at(parameters, row, column);
            let mut direction = sums[index] + numbers.decay * parameter;
            if comptime![plan.has_dense] {
                direction += at(dense, row, column);
            }
            if comptime![plan.ending == Ending::StepWithMomentum] {
                direction += numbers.momentum * at(velocity, row, column);
                new_velocity[out] = direction;
            }
            if comptime![plan.ending == Ending::Gradient] {
                result[out] = direction;
            } else {
                result[out] = parameter - numbers.rate * direction;
            }
        }
    }
}
