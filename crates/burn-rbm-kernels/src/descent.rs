//! A gradient step that never forms the whole gradient.

use crate::buffer::Buffer;
use crate::factors::{self, Pass};
use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::matrix::Block;
use crate::scattered;
use crate::target::Target;
use crate::{Cpu, Matrix, Outer};

/// Decay and momentum shrink unused values without end. They are set to zero below this size,
/// before they become denormal and slow.
const NEGLIGIBLE: f32 = 1e-30;

/// Rows of the parameters in a task: a panel of them fits an L2 cache.
const TALL: usize = 1024;

/// One step of gradient descent on parameters `θ`:
/// `g = Σ terms + dense + decay·θ`, then `v = momentum·v + g`, then `θ −= rate·v`.
#[derive(Debug)]
pub struct Descent<'a> {
    /// The low-rank part of the gradient.
    pub terms: &'a [Outer<'a>],
    /// The rest of the gradient.
    pub dense: Option<&'a Matrix>,
    /// The strength of weight decay.
    pub decay: f32,
    /// The momentum and the velocity `v`. Without them `v = g`.
    pub momentum: Option<(f32, &'a mut Matrix)>,
    /// The learning rate.
    pub rate: f32,
}

impl Cpu {
    /// Applies a step to `parameters` in place.
    pub fn descend(self, parameters: &mut Matrix, step: Descent<'_>) {
        let Descent {
            terms,
            dense,
            decay,
            momentum,
            rate,
        } = step;
        let dims = parameters.dims();
        let (momentum, velocity) = momentum.unzip();
        let others = [dense, velocity.as_deref()];
        assert!(others.iter().flatten().all(|other| other.dims() == dims));
        let work = factors::prepare(self, dims, terms) + 2 * parameters.line_count();
        let (few, many): (Vec<Outer<'_>>, Vec<_>) = terms
            .iter()
            .partition(|term| term.left.scattered(self).is_some());
        let step = Step {
            cpu: self,
            scattered: &few,
            columns: dims[1],
            dense,
            decay,
            momentum: momentum.unwrap_or_default(),
            rate,
        };

        let mut velocities = (velocity.into_iter()).flat_map(|velocity| velocity.blocks(TALL));
        let blocks = parameters.blocks(TALL).into_iter();
        let mut tasks: Vec<_> = blocks.map(|block| (block, velocities.next())).collect();
        self.for_each_share(&mut tasks, work, move |tasks| {
            let (passes, mut rights) = (factors::passes(self, &many), Buffer::stale(WIDTH));
            with_simd!(self.isa(), |simd| {
                for (block, velocity) in tasks {
                    let velocity = velocity.as_mut().map(|velocity| &mut *velocity.lines);
                    step.apply(simd, &passes, &mut rights, block, velocity);
                }
            });
        });
    }

    /// `matrix += scale · Σ terms`, touching only the rows where some `left` is not zero.
    pub fn add_terms(self, matrix: &mut Matrix, terms: &[Outer<'_>], scale: f32) {
        let step = Descent {
            terms,
            dense: None,
            decay: 0.0,
            momentum: None,
            rate: -scale,
        };
        self.descend(matrix, step);
    }
}

/// What each task needs of a [`Descent`].
#[derive(Clone, Copy)]
struct Step<'a> {
    cpu: Cpu,
    /// The terms that have too few nonzeros for a pass.
    scattered: &'a [Outer<'a>],
    columns: usize,
    dense: Option<&'a Matrix>,
    decay: f32,
    momentum: f32,
    rate: f32,
}

impl Step<'_> {
    /// The terms are added to the velocity if there is one, and otherwise to the parameters.
    #[inline(always)]
    fn apply<S: Target>(
        self,
        simd: S,
        passes: &[Pass<'_>],
        rights: &mut [Line],
        block: &mut Block<'_>,
        mut velocity: Option<&mut [Line]>,
    ) {
        // A single pass does all its work on a few rows while they are in the nearest cache.
        let is_single = passes.len() == 1 && self.scattered.is_empty();
        let height = if is_single { WIDTH } else { TALL };
        for (index, pass) in passes.iter().enumerate() {
            let scale = if velocity.is_some() { 1.0 } else { -self.rate };
            pass.gather(block.panel, scale, rights);
            for (chunk, lines) in block.lines.chunks_mut(height).enumerate() {
                let first_row = block.first_row + chunk * height;
                let mut velocity = (velocity.as_mut())
                    .map(|velocity| &mut velocity[chunk * height..][..lines.len()]);
                if index == 0 {
                    let dense = self
                        .dense
                        .map(|dense| &dense.panel(block.panel)[first_row..]);
                    self.begin::<S>(lines, velocity.as_deref_mut(), dense);
                    let out = velocity.as_deref_mut().unwrap_or(lines);
                    self.add_scattered(simd, out, [block.panel, first_row], scale);
                }
                pass.accumulate(
                    simd,
                    rights,
                    WIDTH.min(self.columns - block.panel * WIDTH),
                    first_row,
                    velocity.as_deref_mut().unwrap_or(lines),
                );
                if let Some(velocity) = velocity.filter(|_| index + 1 == passes.len()) {
                    add_flushed::<S>(lines, velocity, -self.rate);
                }
            }
        }
    }

    #[inline(always)]
    fn add_scattered<S: Target>(
        self,
        simd: S,
        out: &mut [Line],
        [panel, first_row]: [usize; 2],
        scale: f32,
    ) {
        for term in self.scattered {
            let nonzeros = term.left.scattered(self.cpu).unwrap_or_default();
            let rows = first_row..first_row + out.len();
            scattered::add_outer(
                simd,
                out,
                rows,
                nonzeros,
                term.right.panel(panel),
                scale * term.scale,
            );
        }
    }

    /// All of the step that comes before the terms.
    #[inline(always)]
    fn begin<S: Target>(
        self,
        lines: &mut [Line],
        velocity: Option<&mut [Line]>,
        dense: Option<&[Line]>,
    ) {
        let Self {
            decay,
            momentum,
            rate,
            ..
        } = self;
        let (out, scale) = match velocity {
            Some(velocity) => {
                for (velocity, line) in velocity.iter_mut().zip(&*lines) {
                    for (velocity, value) in velocity.0.iter_mut().zip(line.0) {
                        *velocity = flushed(S::mul_add(momentum, *velocity, decay * value));
                    }
                }
                (velocity, 1.0)
            }
            None if decay == 0.0 => (lines, -rate),
            None => {
                // `1 − rate·decay` would round a small decay away.
                for value in bytemuck::cast_slice_mut::<Line, f32>(lines) {
                    *value = flushed(S::mul_add(-rate * decay, *value, *value));
                }
                (lines, -rate)
            }
        };
        add_flushed::<S>(out, dense.unwrap_or_default(), scale);
    }
}

/// `lines += scale·others`.
#[inline(always)]
fn add_flushed<S: Target>(lines: &mut [Line], others: &[Line], scale: f32) {
    for (line, other) in lines.iter_mut().zip(others) {
        for (value, other) in line.0.iter_mut().zip(other.0) {
            *value = flushed(S::mul_add(scale, other, *value));
        }
    }
}

#[inline(always)]
fn flushed(value: f32) -> f32 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}
