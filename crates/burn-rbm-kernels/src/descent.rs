//! A gradient step that never forms the whole gradient.

use crate::buffer::Buffer;
use crate::factors::Factors;
use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::{Cpu, Matrix, Outer};

/// Decay and momentum shrink unused values without end. They are set to zero below this size,
/// before they become denormal and slow.
const NEGLIGIBLE: f32 = 1e-30;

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
        assert!(dense.is_none_or(|dense| dense.dims() == dims));
        if dense.is_none() && momentum.is_none() && decay == 0.0 {
            return self.add_terms(parameters, terms, -rate);
        }

        let factors = Factors::stack(self, dims, terms, 1.0);
        let work = factors.work() + 2 * parameters.line_count();
        let (momentum, velocity) = momentum.unzip();
        assert!(
            velocity
                .as_ref()
                .is_none_or(|velocity| velocity.dims() == dims)
        );
        let mut velocities = velocity
            .into_iter()
            .flat_map(|velocity| velocity.blocks(WIDTH));
        let blocks = parameters.blocks(WIDTH).into_iter();
        let mut tasks: Vec<_> = blocks.map(|block| (block, velocities.next())).collect();
        self.for_each(&mut tasks, work, |(block, velocity)| {
            with_simd!(self.isa(), |simd| {
                let mut scratch = Buffer::stale(WIDTH);
                let gradient = &mut scratch[..block.lines.len()];
                for (gradient, line) in gradient.iter_mut().zip(&*block.lines) {
                    *gradient = Line::ZERO;
                    gradient.add_scaled(line, decay);
                }
                if let Some(dense) = dense {
                    let dense = &dense.panel(block.panel)[block.rows()];
                    for (gradient, dense) in gradient.iter_mut().zip(dense) {
                        gradient.add_scaled(dense, 1.0);
                    }
                }
                factors.accumulate(simd, block.panel, block.first_row, gradient);
                let mut direction = &*gradient;
                if let (Some(momentum), Some(velocity)) = (momentum, velocity) {
                    blend(velocity.lines, momentum, gradient, 1.0);
                    direction = velocity.lines;
                }
                blend(block.lines, 1.0, direction, -rate);
            });
        });
    }

    /// `matrix += scale · Σ terms`, touching only the rows where some `left` is not zero.
    pub fn add_terms(self, matrix: &mut Matrix, terms: &[Outer<'_>], scale: f32) {
        let factors = Factors::stack(self, matrix.dims(), terms, scale);
        self.for_each(&mut matrix.blocks(WIDTH), factors.work(), |block| {
            with_simd!(self.isa(), |simd| {
                factors.accumulate(simd, block.panel, block.first_row, block.lines);
            });
        });
    }
}

/// `lines = keep·lines + scale·others`.
#[inline(always)]
fn blend(lines: &mut [Line], keep: f32, others: &[Line], scale: f32) {
    for (line, other) in lines.iter_mut().zip(others) {
        for (value, other) in line.0.iter_mut().zip(other.0) {
            let sum = keep * *value + scale * other;
            *value = if sum.abs() < NEGLIGIBLE { 0.0 } else { sum };
        }
    }
}
