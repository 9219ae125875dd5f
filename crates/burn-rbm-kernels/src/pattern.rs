//! Where a matrix is not zero.

use crate::isa::with_simd;
use crate::line::{Line, WIDTH, low_bits};
use crate::matrix::{HEIGHT, Pattern};
use crate::target::Target;
use crate::{Cpu, Matrix};

impl Matrix {
    /// Found on first use, and kept until the values change.
    pub(crate) fn pattern(&self, cpu: Cpu) -> &Pattern {
        self.pattern.get_or_init(|| Pattern::of(cpu, self))
    }
}

impl Pattern {
    pub(crate) fn of(cpu: Cpu, matrix: &Matrix) -> Self {
        let mut masks = vec![0; matrix.line_count()];
        let panels = masks.chunks_mut(matrix.rows().max(1)).enumerate();
        let mut tasks: Vec<_> = panels.map(|panel| (panel, true)).collect();
        cpu.for_each(
            &mut tasks,
            matrix.line_count(),
            |((panel, masks), binary)| {
                *binary = with_simd!(cpu.isa(), |simd| {
                    let mut binary = true;
                    // An infinity in a product leaves NaN in the padding, which is no column.
                    let columns = low_bits(matrix.width(*panel));
                    for (mask, line) in masks.iter_mut().zip(matrix.panel(*panel)) {
                        *mask = simd.differing(&line.0, 0.0) & columns;
                        binary = binary && *mask == !simd.differing(&line.0, 1.0) & columns;
                    }
                    binary
                });
            },
        );
        let binary = tasks.iter().all(|(_, binary)| *binary);
        Self::new(masks, binary)
    }
}

impl Cpu {
    /// Whether all the values are zeros and ones.
    pub fn is_binary(self, matrix: &Matrix) -> bool {
        matrix.pattern(self).binary
    }

    /// The inverse of [`Matrix::from_bit_rows`], if all the values are zeros and ones.
    pub fn bit_rows(self, matrix: &Matrix) -> Option<Vec<u64>> {
        let Pattern { masks, binary, .. } = matrix.pattern(self);
        let row = |row| masks[row..].iter().copied().step_by(matrix.rows());
        binary.then(|| (0..matrix.rows()).flat_map(row).collect())
    }

    /// [`Matrix::from_rows`], but zeros and ones become bits.
    pub fn load(self, values: &[f32], dims: [usize; 2]) -> Matrix {
        assert_eq!(values.len(), dims[0] * dims[1]);
        match with_simd!(self.isa(), |simd| pack(simd, values, dims)) {
            Some(masks) => Matrix::from_bits(masks, dims),
            None => self.copy(values, dims),
        }
    }

    /// [`Matrix::from_rows`], with each thread copying the panels that it will work on.
    fn copy(self, values: &[f32], [rows, columns]: [usize; 2]) -> Matrix {
        let mut matrix = Matrix::stale([rows, columns]);
        let work = 2 * matrix.line_count();
        self.for_each(&mut matrix.blocks(HEIGHT), work, |block| {
            let first = block.panel * WIDTH;
            let width = WIDTH.min(columns - first);
            for (row, line) in block.rows().zip(&mut *block.lines) {
                let values = &values[row * columns + first..][..width];
                *line = values
                    .try_into()
                    .map_or_else(|_| Line::padded(values), Line);
            }
        });
        matrix
    }
}

/// `None` if some value is neither zero nor one.
#[inline(always)]
fn pack<S: Target>(simd: S, values: &[f32], [rows, columns]: [usize; 2]) -> Option<Vec<u64>> {
    let mut masks = vec![0; rows * columns.div_ceil(WIDTH)];
    for (row, values) in values.chunks_exact(columns.max(1)).enumerate() {
        let (whole, rest) = values.as_chunks();
        let last = (!rest.is_empty()).then(|| Line::padded(rest).0);
        for (panel, values) in whole.iter().chain(&last).enumerate() {
            let mask = simd.differing(values, 0.0);
            if mask != !simd.differing(values, 1.0) {
                return None;
            }
            masks[panel * rows + row] = mask;
        }
    }
    Some(masks)
}

/// Transposes 64 × 64 bits, by swapping the off-diagonal quarters of ever smaller squares.
#[inline(always)]
pub(crate) fn transpose_bits(masks: &mut [u64; WIDTH]) {
    #[inline(always)]
    fn swap<const HALF: usize>(masks: &mut [u64; WIDTH]) {
        let low = u64::MAX / ((1 << HALF) + 1);
        for square in masks.chunks_exact_mut(2 * HALF) {
            let (upper, lower) = square.split_at_mut(HALF);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> HALF ^ *lower) & low;
                *upper ^= differing << HALF;
                *lower ^= differing;
            }
        }
    }
    swap::<32>(masks);
    swap::<16>(masks);
    swap::<8>(masks);
    swap::<4>(masks);
    swap::<2>(masks);
    swap::<1>(masks);
}
