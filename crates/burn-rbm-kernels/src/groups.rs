//! Rows in which some runs of columns are one-hot groups, and the other columns are binary units.
//!
//! `groups` are sorted, disjoint and not empty. Their inputs are transposed a tile at a time, so that a
//! line holds one level for 64 rows. A softmax then fills the vectors, whatever the size of its group.

use std::f32::consts::LOG2_E;
use std::iter::zip;
use std::ops::Range;

use bytemuck::{cast_mut, cast_ref, cast_slice};

use crate::buffer::Buffer;
use crate::down::Product;
use crate::elementary::{exp, ln, logistic};
use crate::isa::with_simd;
use crate::lanes::Floats;
use crate::line::{Line, WIDTH};
use crate::matrix::{Block, HEIGHT};
use crate::noise::RowsNoise;
use crate::target::{Target, transpose_tile};
use crate::{Cpu, Matrix, Noise};

/// Operations on a line that a softmax is worth.
const COST: usize = 16;

/// A bias that leaves a binary unit's softplus nothing.
const OFF: f32 = -1e30;

impl Cpu {
    /// The softmax of `inputs + bias` within each group, and its logistic function elsewhere.
    pub fn grouped_means(self, inputs: &Matrix, bias: &Matrix, groups: &[Range<usize>]) -> Matrix {
        assert_eq!(bias.dims(), [1, inputs.columns()]);
        let bias = bias.to_rows();
        let mut turned = self.transposed(inputs);
        let work = COST * turned.line_count();
        self.for_each(&mut turned.blocks(bias.len().max(1)), work, |block| {
            with_simd!(self.isa(), |simd| {
                for unit in between(groups, bias.len()) {
                    let inputs = Line::from_fn(|row| block.lines[unit].0[row] + bias[unit]);
                    block.lines[unit] = logistic(simd, inputs);
                }
                for group in groups {
                    let levels = &mut block.lines[group.clone()];
                    let (_, sum) = exponentiate(simd, levels, &bias[group.clone()]);
                    for level in levels {
                        *level = Line::from_fn(|row| level.0[row] / sum.0[row]);
                    }
                }
            });
        });
        self.transposed(&turned)
    }

    /// Draws one unit of each group, by the number that `noise` has for the group's first column,
    /// and the other units as [`bernoulli`](Self::bernoulli) does.
    pub fn grouped_draw(self, means: &Matrix, groups: &[Range<usize>], noise: Noise) -> Matrix {
        let level = move |group: usize, row: usize| {
            let group = &groups[group];
            let uniform = noise.row(row).uniform(group.start as u32);
            let mut below = 0.0;
            let is_passed = |&column: &usize| {
                below += means.get(row, column);
                below <= uniform
            };
            (group.start..group.end - 1).take_while(is_passed).count()
        };
        let others = self.bernoulli(means, noise);
        let levels = |group| (0..).map(move |row| level(group, row));
        one_hot(means.dims(), Some(&others), groups, levels)
    }

    /// [`grouped_draw`](Self::grouped_draw) from the means for `scale·inputs + bias`.
    pub fn grouped_draw_scaled(
        self,
        inputs: &Matrix,
        scale: f32,
        bias: &Matrix,
        groups: &[Range<usize>],
        noise: Noise,
    ) -> Matrix {
        let levels = self.draw_levels(Source::Given(inputs), scale, bias, groups, noise);
        let others = has_others(groups, inputs.columns());
        let others = others.then(|| self.draw(inputs, scale, bias, noise));
        one_hot(inputs.dims(), others.as_ref(), groups, |group| {
            levels.of(group)
        })
    }

    /// The same for the inputs `rows · weightsᵀ`. If all units are in groups, no more than a tile of those
    /// is ever written.
    pub fn grouped_draw_transposed(
        self,
        rows: &Matrix,
        weights: &Matrix,
        bias: &Matrix,
        groups: &[Range<usize>],
        noise: Noise,
    ) -> Matrix {
        if has_others(groups, weights.rows()) {
            let inputs = self.product_transposed(rows, weights);
            return self.grouped_draw_scaled(&inputs, 1.0, bias, groups, noise);
        }
        let source = Source::Down(Product::new(self, rows, weights));
        let levels = self.draw_levels(source, 1.0, bias, groups, noise);
        one_hot(source.dims(), None, groups, |group| levels.of(group))
    }

    /// For each row, the log-sum-exp of `inputs + bias` in each group plus its softplus elsewhere.
    pub fn grouped_log_sums(
        self,
        inputs: &Matrix,
        bias: &Matrix,
        groups: &[Range<usize>],
    ) -> Vec<f32> {
        assert_eq!(bias.dims(), [1, inputs.columns()]);
        let mut biases = bias.to_rows();
        let logs = self.reduce_groups(Source::Given(inputs), groups, |_, group, levels| {
            with_simd!(self.isa(), |simd| {
                let (mut log, sum) = exponentiate(simd, levels, &biases[group.clone()]);
                log.add_scaled(&ln(simd, sum), 1.0);
                log
            })
        });
        let mut sums = vec![0.0; inputs.rows()];
        if has_others(groups, inputs.columns()) {
            for group in groups {
                biases[group.clone()].fill(OFF);
            }
            sums = self.softplus_sums(inputs, &Matrix::from_rows(&biases, bias.dims()));
        }
        for (row, sum) in sums.iter_mut().enumerate() {
            let terms = (0..groups.len()).map(|group| f64::from(logs.at(group, row)));
            *sum = (f64::from(*sum) + terms.sum::<f64>()) as f32;
        }
        sums
    }

    /// The level that each row draws in each group.
    fn draw_levels(
        self,
        source: Source<'_>,
        scale: f32,
        bias: &Matrix,
        groups: &[Range<usize>],
        noise: Noise,
    ) -> Figures {
        let [rows, columns] = source.dims();
        assert_eq!(bias.dims(), [1, columns]);
        let bias = bias.to_rows();
        let firsts = (0..rows).step_by(WIDTH);
        let noises = Vec::from_iter(firsts.map(|first| RowsNoise::new(noise, first, rows - first)));
        self.reduce_groups(source, groups, |tile, group, levels| {
            with_simd!(self.isa(), |simd| {
                let mut drawn = Line::ZERO;
                for piece in 0..pieces(simd, rows - tile * WIDTH) {
                    let uniforms = noises[tile].uniforms(simd, group.start, piece);
                    let bias = &bias[group.clone()];
                    draw_level(simd, levels, piece, scale, bias, uniforms).store(&mut drawn, piece);
                }
                drawn
            })
        })
    }

    /// `reduce` takes the number of a tile of 64 rows, a group, and a line for each of its levels.
    fn reduce_groups(
        self,
        source: Source<'_>,
        groups: &[Range<usize>],
        reduce: impl Fn(usize, &Range<usize>, &mut [Line]) -> Line + Sync,
    ) -> Figures {
        let [rows, _] = source.dims();
        let tiles = rows.div_ceil(WIDTH);
        let mut lines = Buffer::stale(groups.len() * tiles);
        let mut tasks = Vec::new();
        for (group, figures) in zip(groups, lines.chunks_mut(tiles.max(1))) {
            let blocks = zip(
                (0..rows).step_by(HEIGHT),
                figures.chunks_mut(HEIGHT / WIDTH),
            );
            tasks.extend(blocks.map(|(first_row, figures)| (first_row, group, figures)));
        }
        tasks.sort_by_key(|&(first_row, ..)| first_row);
        let largest = groups.iter().map(Range::len).max().unwrap_or(0);
        self.for_each_share(&mut tasks, source.work(), |share| {
            for run in share.chunk_by_mut(|one, next| one.0 == next.0) {
                let first_row = run[0].0;
                let mut window = Window::new(first_row..rows.min(first_row + HEIGHT), largest);
                for (_, group, figures) in run {
                    window.reach(self, source, group);
                    for (tile, figure) in figures.iter_mut().enumerate() {
                        let levels = window.levels(tile, group);
                        *figure = reduce(first_row / WIDTH + tile, group, levels);
                    }
                }
            }
        });
        Figures { lines, tiles }
    }
}

/// Where the inputs come from.
#[derive(Clone, Copy)]
enum Source<'a> {
    Given(&'a Matrix),
    Down(Product<'a>),
}

impl Source<'_> {
    fn dims(self) -> [usize; 2] {
        match self {
            Self::Given(inputs) => inputs.dims(),
            Self::Down(product) => product.dims(),
        }
    }

    fn work(self) -> usize {
        let [rows, columns] = self.dims();
        COST * rows * columns.div_ceil(WIDTH)
    }
}

/// A number for each group and each row.
struct Figures {
    lines: Buffer,
    tiles: usize,
}

impl Figures {
    /// Those of a group, as whole numbers.
    fn of(&self, group: usize) -> impl Iterator<Item = usize> {
        let figures = cast_slice::<Line, f32>(&self.lines[group * self.tiles..]);
        figures.iter().map(|&figure| figure as u32 as usize)
    }

    #[inline(always)]
    fn at(&self, group: usize, row: usize) -> f32 {
        self.lines[group * self.tiles + row / WIDTH].0[row % WIDTH]
    }
}

/// The transposed inputs of some rows, for a run of units that moves on from group to group.
struct Window {
    rows: Range<usize>,
    units: Range<usize>,
    /// For each tile of 64 rows, `capacity` lines.
    lines: Buffer,
    capacity: usize,
    /// One panel of a product.
    panel: Buffer,
}

impl Window {
    /// For groups of up to `largest` units.
    fn new(rows: Range<usize>, largest: usize) -> Self {
        let capacity = largest + WIDTH;
        Self {
            lines: Buffer::stale(rows.len().div_ceil(WIDTH) * capacity),
            panel: Buffer::stale(rows.len()),
            units: 0..0,
            rows,
            capacity,
        }
    }

    /// Moves on until it holds the `group`.
    fn reach(&mut self, cpu: Cpu, source: Source<'_>, group: &Range<usize>) {
        if self.units.end <= group.start {
            let start = group.start / WIDTH * WIDTH;
            self.units = start..start;
        }
        while self.units.end < group.end {
            let start = group.start.min(self.units.end);
            let kept = start - self.units.start..self.units.len();
            let panel = self.units.end / WIDTH;
            let inputs = match source {
                Source::Given(inputs) => &inputs.panel(panel)[self.rows.clone()],
                Source::Down(product) => {
                    product.write_whole(&mut Block {
                        panel,
                        first_row: self.rows.start,
                        lines: &mut self.panel,
                    });
                    &self.panel[..]
                }
            };
            for (tile, lines) in zip(inputs.chunks(WIDTH), self.lines.chunks_mut(self.capacity)) {
                lines.copy_within(kept.clone(), 0);
                let turned = &mut lines[kept.len()..].as_chunks_mut().0[0];
                with_simd!(cpu.isa(), |simd| transpose_tile(simd, tile, &[], turned));
            }
            self.units = start..self.units.end + WIDTH;
        }
    }

    fn levels(&mut self, tile: usize, group: &Range<usize>) -> &mut [Line] {
        let first = tile * self.capacity + group.start - self.units.start;
        &mut self.lines[first..][..group.len()]
    }
}

/// Makes each input `exp(input + bias − largest)`, and returns the largest exponent and the sum.
#[inline(always)]
fn exponentiate<S: Target>(simd: S, levels: &mut [Line], bias: &[f32]) -> (Line, Line) {
    let mut largest = Line([f32::MIN; WIDTH]);
    for (level, &bias) in zip(&mut *levels, bias) {
        *level = Line::from_fn(|row| level.0[row] + bias);
        // Written as a choice, this would become a masked store, which is slow.
        let vectors = cast_ref::<Line, S::Vectors>(level).as_ref();
        for (largest, &vector) in zip(cast_mut::<Line, S::Vectors>(&mut largest).as_mut(), vectors)
        {
            *largest = simd.max_f32s(vector, *largest);
        }
    }
    let mut sum = Line::ZERO;
    for level in levels {
        *level = exp(simd, Line::from_fn(|row| level.0[row] - largest.0[row]));
        sum.add_scaled(level, 1.0);
    }
    (largest, sum)
}

/// The pieces of a line that hold the first of so many `rows`.
#[inline(always)]
fn pieces<S: Target>(_: S, rows: usize) -> usize {
    rows.min(WIDTH).div_ceil(Floats::<S>::COUNT)
}

/// The level that each row of a piece draws. It leaves running sums in the `levels`.
#[inline(always)]
fn draw_level<S: Target>(
    simd: S,
    levels: &mut [Line],
    piece: usize,
    scale: f32,
    bias: &[f32],
    uniforms: Floats<S>,
) -> Floats<S> {
    let mut largest = uniforms.all(f32::MIN);
    for (level, &bias) in zip(&mut *levels, bias) {
        let inputs = Floats::load(simd, level, piece);
        let sums = inputs.mul_add(inputs.all(scale), inputs.all(bias));
        largest = sums.max(largest);
        sums.store(level, piece);
    }
    let mut sum = uniforms.all(0.0);
    for level in &mut *levels {
        sum = sum + ((Floats::load(simd, level, piece) - largest) * LOG2_E).exp2_of_small();
        sum.store(level, piece);
    }
    let bound = uniforms * sum;
    let mut passed = uniforms.all(0.0);
    for level in &levels[..levels.len() - 1] {
        passed = passed.count_ordered(Floats::load(simd, level, piece), bound);
    }
    passed
}

fn has_others(groups: &[Range<usize>], width: usize) -> bool {
    groups.iter().map(Range::len).sum::<usize>() < width
}

/// The units that are in no group.
fn between(groups: &[Range<usize>], width: usize) -> impl Iterator<Item = usize> {
    let starts = [0].into_iter().chain(groups.iter().map(|group| group.end));
    let ends = groups.iter().map(|group| group.start).chain([width]);
    zip(starts, ends).flat_map(|(start, end)| start..end)
}

/// Bits with each group's `levels` set, row after row, and between the groups those of `others`.
fn one_hot<I: Iterator<Item = usize>>(
    [rows, columns]: [usize; 2],
    others: Option<&Matrix>,
    groups: &[Range<usize>],
    levels: impl Fn(usize) -> I,
) -> Matrix {
    let mut masks = vec![0; rows * columns.div_ceil(WIDTH)];
    if let Some(others) = others.and_then(Matrix::bits) {
        let mut kept = vec![0u64; columns.div_ceil(WIDTH)];
        for unit in between(groups, columns) {
            kept[unit / WIDTH] |= 1 << (unit % WIDTH);
        }
        for (line, (mask, other)) in zip(&mut masks, others).enumerate() {
            *mask = other & kept[line / rows];
        }
    }
    for (index, group) in groups.iter().enumerate() {
        for (row, level) in zip(0..rows, levels(index)) {
            let unit = group.start + level;
            masks[unit / WIDTH * rows + row] |= 1 << (unit % WIDTH);
        }
    }
    Matrix::from_bits(masks, [rows, columns])
}
