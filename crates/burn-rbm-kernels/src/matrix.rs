//! A matrix stored as panels of 64 columns.

use std::sync::OnceLock;

use crate::Isa;
use crate::buffer::Buffer;
use crate::isa::with_simd;
use crate::line::{Line, WIDTH};
use crate::tile::Tile;

/// Output rows in a task: few enough to stay in cache, many enough to pay for a transpose.
pub(crate) const HEIGHT: usize = 256;

/// A matrix of `f32`, laid out for the kernels.
///
/// Each panel of 64 columns is contiguous and aligned, so that a thread can keep its own panels
/// of the weights in its own cache. The last panel is padded with zeros.
///
/// A matrix of zeros and ones may be held as bits alone, until some kernel needs its floats.
#[derive(Clone, Debug)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    /// One of these two is always set.
    lines: OnceLock<Buffer>,
    pub(crate) pattern: OnceLock<Pattern>,
    /// The sum of each block's lines, if the kernel that wrote them noted it. Another thread then
    /// gets the column sums without fetching every line from that one's cache.
    block_sums: Option<Buffer>,
}

/// For a matrix of zeros and ones this is all that a product reads: a thirty-second of the bytes,
/// which counts when another core wrote them.
#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    /// A mask of the values that are not zero for each line, panel by panel.
    pub(crate) masks: Vec<u64>,
    /// Whether all those values are one.
    pub(crate) binary: bool,
    /// See [`Matrix::scattered`].
    pub(crate) nonzeros: OnceLock<Option<Vec<Nonzero>>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Nonzero {
    pub(crate) row: usize,
    pub(crate) column: usize,
    pub(crate) value: f32,
}

impl Pattern {
    pub(crate) fn new(masks: Vec<u64>, binary: bool) -> Self {
        Self {
            masks,
            binary,
            nonzeros: OnceLock::new(),
        }
    }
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
        matrix.lines_mut().fill(Line::ZERO);
        matrix
    }

    /// Copies row-major values.
    pub fn from_rows(values: &[f32], [rows, columns]: [usize; 2]) -> Self {
        assert_eq!(values.len(), rows * columns);
        let mut matrix = Self::stale([rows, columns]);
        let lines = matrix.lines_mut();
        for (row, values) in values.chunks_exact(columns.max(1)).enumerate() {
            let (whole, rest) = values.as_chunks();
            for (panel, values) in whole.iter().enumerate() {
                lines[panel * rows + row] = Line(*values);
            }
            if !rest.is_empty() {
                lines[whole.len() * rows + row] = Line::padded(rest);
            }
        }
        matrix
    }

    /// Zeros and ones, with a word for each 64 columns of each row and the first column in its lowest
    /// bit. The bits beyond the last column are zeros.
    pub fn from_bit_rows(words: &[u64], [rows, columns]: [usize; 2]) -> Self {
        let panels = columns.div_ceil(WIDTH);
        assert_eq!(words.len(), rows * panels);
        let mut masks = vec![0; words.len()];
        for (panel, masks) in masks.chunks_exact_mut(rows.max(1)).enumerate() {
            for (row, mask) in masks.iter_mut().enumerate() {
                *mask = words[row * panels + panel];
            }
        }
        Self::from_bits(masks, [rows, columns])
    }

    /// Matrices of one width, one above the other.
    pub fn stacked(parts: &[&Self]) -> Self {
        let columns = parts.first().map_or(0, |part| part.columns);
        assert!(parts.iter().all(|part| part.columns == columns));
        let rows = parts.iter().map(|part| part.rows).sum();
        let mut stacked = Self::stale([rows, columns]);
        for block in stacked.blocks(rows.max(1)) {
            let lines = parts.iter().flat_map(|part| part.panel(block.panel));
            block
                .lines
                .iter_mut()
                .zip(lines)
                .for_each(|(out, line)| *out = *line);
        }
        stacked
    }

    /// A copy of these `rows`, in this order.
    pub fn select(&self, rows: &[usize]) -> Self {
        let dims = [rows.len(), self.columns];
        if let Some(masks) = self.bits() {
            let panels = masks.chunks(self.rows);
            let masks = panels.flat_map(|masks| rows.iter().map(|&row| masks[row]));
            return Self::from_bits(masks.collect(), dims);
        }
        let mut part = Self::stale(dims);
        for block in part.blocks(rows.len()) {
            for (line, &row) in block.lines.iter_mut().zip(rows) {
                *line = self.panel(block.panel)[row];
            }
        }
        part
    }

    /// A copy with the rows of `other` where it is `chosen`.
    pub fn with_rows_of(&self, other: &Self, chosen: &[bool]) -> Self {
        assert!(self.dims() == other.dims() && chosen.len() == self.rows);
        let sources = chosen.iter().map(|&is| usize::from(is)).cycle();
        if let (Some(own), Some(other)) = (self.bits(), other.bits()) {
            let masks = (0..own.len())
                .zip(sources)
                .map(|(line, source)| [own, other][source][line]);
            return Self::from_bits(masks.collect(), self.dims());
        }
        let (both, mut out) = ([self.lines(), other.lines()], Self::stale(self.dims()));
        for ((line, out), source) in out.lines_mut().iter_mut().enumerate().zip(sources) {
            *out = both[source][line];
        }
        out
    }

    /// The values in row-major order.
    pub fn to_rows(&self) -> Vec<f32> {
        let (mut values, lines) = (Vec::with_capacity(self.rows * self.columns), self.lines());
        let (whole, rest) = (self.columns / WIDTH, self.columns % WIDTH);
        for row in 0..self.rows {
            for panel in 0..whole {
                values.extend_from_slice(&lines[panel * self.rows + row].0);
            }
            if rest > 0 {
                values.extend_from_slice(&lines[whole * self.rows + row].0[..rest]);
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
            lines: Buffer::stale(rows * columns.div_ceil(WIDTH)).into(),
            pattern: OnceLock::new(),
            block_sums: None,
        }
    }

    /// Zeros and ones, given a mask for each line, panel by panel.
    pub(crate) fn from_bits(masks: Vec<u64>, [rows, columns]: [usize; 2]) -> Self {
        assert_eq!(masks.len(), rows * columns.div_ceil(WIDTH));
        Self {
            rows,
            columns,
            lines: OnceLock::new(),
            pattern: Pattern::new(masks, true).into(),
            block_sums: None,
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
        self.rows * self.panels()
    }

    /// How many columns of a panel are not padding.
    pub(crate) fn width(&self, panel: usize) -> usize {
        WIDTH.min(self.columns - panel * WIDTH)
    }

    #[inline(always)]
    pub(crate) fn get(&self, row: usize, column: usize) -> f32 {
        self.lines()[column / WIDTH * self.rows + row].0[column % WIDTH]
    }

    #[cfg(test)]
    pub(crate) fn set(&mut self, row: usize, column: usize, value: f32) {
        let index = column / WIDTH * self.rows + row;
        self.lines_mut()[index].0[column % WIDTH] = value;
    }

    #[inline(always)]
    pub(crate) fn panel(&self, panel: usize) -> &[Line] {
        &self.lines()[panel * self.rows..][..self.rows]
    }

    /// The masks, if the values are known to be zeros and ones.
    #[inline(always)]
    pub(crate) fn bits(&self) -> Option<&[u64]> {
        let pattern = self.pattern.get()?;
        pattern.binary.then_some(&pattern.masks)
    }

    /// One line, without making floats of a whole matrix of bits.
    #[inline(always)]
    pub(crate) fn line(&self, panel: usize, row: usize) -> Line {
        match self.bits() {
            Some(masks) => Line::from_bits(masks[panel * self.rows + row]),
            None => self.panel(panel)[row],
        }
    }

    #[inline(always)]
    fn lines(&self) -> &[Line] {
        self.lines.get_or_init(|| {
            let mut lines = Buffer::stale(self.line_count());
            let masks = self.bits().unwrap_or_default();
            with_simd!(Isa::best(), |_simd| {
                for (line, &mask) in lines.iter_mut().zip(masks) {
                    *line = Line::from_bits(mask);
                }
            });
            lines
        })
    }

    #[inline(always)]
    fn lines_mut(&mut self) -> &mut [Line] {
        self.lines();
        self.pattern.take();
        self.block_sums = None;
        self.lines.get_mut().map_or(&mut [], |lines| lines)
    }

    /// The `index`-th run of up to 64 rows in a panel.
    #[inline(always)]
    pub(crate) fn tile(&self, panel: usize, index: usize) -> Tile<'_> {
        let rest = &self.panel(panel)[index * WIDTH..];
        Tile {
            lines: &rest[..rest.len().min(WIDTH)],
            width: self.width(panel),
        }
    }

    /// Cuts every panel into blocks of `height` rows, panel by panel.
    pub(crate) fn blocks(&mut self, height: usize) -> Vec<Block<'_>> {
        let rows = self.rows;
        cut(self.lines_mut(), rows, height).collect()
    }

    /// [`blocks`](Self::blocks), each with a line that the caller sets to the sum of its lines.
    pub(crate) fn summed_blocks(&mut self, height: usize) -> Vec<(Block<'_>, &mut Line)> {
        self.lines_mut();
        let sums = Buffer::stale(self.panels() * self.rows.div_ceil(height));
        let lines = self.lines.get_mut().map_or(&mut [][..], |lines| lines);
        (cut(lines, self.rows, height).zip(self.block_sums.insert(sums).iter_mut())).collect()
    }

    /// Lines whose sum is that of a panel's lines, and which may be far fewer.
    #[inline(always)]
    pub(crate) fn block_sums(&self, panel: usize) -> Option<&[Line]> {
        let sums = self.block_sums.as_ref()?;
        let blocks = sums.len() / self.panels();
        Some(&sums[panel * blocks..][..blocks])
    }
}

fn cut(lines: &mut [Line], rows: usize, height: usize) -> impl Iterator<Item = Block<'_>> {
    let (mut rest, mut panel, mut first_row) = (lines, 0, 0);
    (0..rest.len() / rows.max(1) * rows.div_ceil(height)).map(move |_| {
        if first_row >= rows {
            (panel, first_row) = (panel + 1, 0);
        }
        let (lines, later) = std::mem::take(&mut rest).split_at_mut(height.min(rows - first_row));
        let block = Block {
            panel,
            first_row,
            lines,
        };
        (rest, first_row) = (later, first_row + height);
        block
    })
}

/// Cuts a value for each line of a matrix as [`Matrix::blocks`] of [`HEIGHT`] rows cuts the lines.
/// Each run comes with its panel and its first row.
pub(crate) fn runs<T>(
    values: &mut [T],
    rows: usize,
) -> impl Iterator<Item = (usize, usize, &mut [T])> {
    (values.chunks_mut(rows.max(1)).enumerate()).flat_map(|(panel, values)| {
        (values.chunks_mut(HEIGHT).enumerate())
            .map(move |(index, run)| (panel, index * HEIGHT, run))
    })
}
