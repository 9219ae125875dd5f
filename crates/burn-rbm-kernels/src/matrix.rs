//! A matrix stored as panels of 64 columns.

use std::sync::OnceLock;

use crate::Cpu;
use crate::buffer::Buffer;
use crate::isa::with_simd;
use crate::line::{Line, WIDTH, low_bits};
use crate::pattern::Pattern;

/// A matrix of `f32`, laid out for the kernels.
///
/// Each panel of 64 columns is contiguous and aligned, so that a thread can keep its own panels
/// of the weights in its own cache. The last panel is padded with zeros.
#[derive(Clone, Debug)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    lines: Buffer,
    pattern: OnceLock<Pattern>,
}

/// Consecutive rows of one panel: the share of an output that one task writes.
pub(crate) struct Block<'a> {
    pub(crate) panel: usize,
    pub(crate) first_row: usize,
    pub(crate) lines: &'a mut [Line],
}

impl Block<'_> {
    pub(crate) fn rows(&self) -> std::ops::Range<usize> {
        self.first_row..self.first_row + self.lines.len()
    }
}

impl Matrix {
    /// A matrix of zeros.
    pub fn zeros(dims: [usize; 2]) -> Self {
        let mut matrix = Self::stale(dims);
        matrix.lines.fill(Line::ZERO);
        matrix
    }

    /// Copies row-major values.
    pub fn from_rows(values: &[f32], [rows, columns]: [usize; 2]) -> Self {
        assert_eq!(values.len(), rows * columns);
        let mut matrix = Self::stale([rows, columns]);
        for (row, values) in values.chunks_exact(columns.max(1)).enumerate() {
            let (whole, rest) = values.as_chunks();
            for (panel, values) in whole.iter().enumerate() {
                matrix.lines[panel * rows + row] = Line(*values);
            }
            if !rest.is_empty() {
                let line = &mut matrix.lines[whole.len() * rows + row];
                *line = Line::ZERO;
                line.0[..rest.len()].copy_from_slice(rest);
            }
        }
        matrix
    }

    /// The values in row-major order.
    pub fn to_rows(&self) -> Vec<f32> {
        let mut values = Vec::with_capacity(self.rows * self.columns);
        for row in 0..self.rows {
            for panel in 0..self.panels() {
                values.extend_from_slice(&self.panel(panel)[row].0[..self.width(panel)]);
            }
        }
        values
    }

    /// `[rows, columns]`.
    pub fn dims(&self) -> [usize; 2] {
        [self.rows, self.columns]
    }

    /// A matrix of arbitrary values. The caller writes every line, padding included.
    pub(crate) fn stale([rows, columns]: [usize; 2]) -> Self {
        Self {
            rows,
            columns,
            lines: Buffer::stale(rows * columns.div_ceil(WIDTH)),
            pattern: OnceLock::new(),
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn columns(&self) -> usize {
        self.columns
    }

    pub(crate) fn panels(&self) -> usize {
        self.columns.div_ceil(WIDTH)
    }

    pub(crate) fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// How many columns of a panel are not padding.
    pub(crate) fn width(&self, panel: usize) -> usize {
        WIDTH.min(self.columns - panel * WIDTH)
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: usize, column: usize) -> f32 {
        self.lines[column / WIDTH * self.rows + row].0[column % WIDTH]
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, row: usize, column: usize, value: f32) {
        self.pattern.take();
        self.lines[column / WIDTH * self.rows + row].0[column % WIDTH] = value;
    }

    pub(crate) fn panel(&self, panel: usize) -> &[Line] {
        &self.lines[panel * self.rows..][..self.rows]
    }

    /// The `index`-th run of up to 64 rows in a panel.
    pub(crate) fn tile(&self, panel: usize, index: usize) -> &[Line] {
        let rest = &self.panel(panel)[index * WIDTH..];
        &rest[..rest.len().min(WIDTH)]
    }

    /// Cuts every panel into blocks of `height` rows, panel by panel.
    pub(crate) fn blocks(&mut self, height: usize) -> Vec<Block<'_>> {
        self.pattern.take();
        let mut blocks = Vec::with_capacity(self.panels() * self.rows.div_ceil(height));
        for (panel, lines) in self.lines.chunks_mut(self.rows.max(1)).enumerate() {
            blocks.extend(
                lines
                    .chunks_mut(height)
                    .enumerate()
                    .map(|(index, lines)| Block {
                        panel,
                        first_row: index * height,
                        lines,
                    }),
            );
        }
        blocks
    }

    /// Found on first use, and kept until the values change.
    pub(crate) fn pattern(&self, cpu: Cpu) -> &Pattern {
        self.pattern.get_or_init(|| {
            let mut masks = vec![0; self.lines.len()];
            let panels = masks.chunks_mut(self.rows.max(1)).enumerate();
            let mut tasks: Vec<_> = panels.map(|panel| (panel, true)).collect();
            cpu.for_each(&mut tasks, self.lines.len(), |((panel, masks), binary)| {
                let real = low_bits(self.width(*panel));
                *binary = with_simd!(cpu.isa(), |_simd| {
                    let mut binary = true;
                    for (mask, line) in masks.iter_mut().zip(self.panel(*panel)) {
                        *mask = line.nonzeros() & real;
                        binary = binary && line.is_binary();
                    }
                    binary
                });
            });
            let binary = tasks.iter().all(|(_, binary)| *binary);
            Pattern { masks, binary }
        })
    }

    /// Spares the search, for a kernel that noted the pattern as it wrote the values.
    pub(crate) fn with_pattern(mut self, pattern: Pattern) -> Self {
        self.pattern = pattern.into();
        self
    }
}
