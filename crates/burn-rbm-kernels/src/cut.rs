//! Cutting each row into pieces, and putting pieces back: the two halves of a convolution that are no product.

use crate::line::WIDTH;
use crate::matrix::HEIGHT;
use crate::{Cpu, Matrix};

/// Neighbouring columns are copied so many at a time.
const RUN: usize = 8;

/// Value `j` of piece `i` of a row is that in the column `starts[i] + offsets[j]`. Pieces may overlap.
#[derive(Clone, Debug)]
pub struct Cut {
    starts: Vec<usize>,
    offsets: Vec<usize>,
    /// For each panel of a piece, the place and the offset at which each copy starts.
    runs: Vec<Vec<[usize; 2]>>,
    width: usize,
}

impl Cut {
    /// For rows of this `width`.
    pub fn new(starts: Vec<usize>, offsets: Vec<usize>, width: usize) -> Self {
        let farthest = starts.iter().max().zip(offsets.iter().max());
        assert!(farthest.is_some_and(|(start, offset)| start + offset < width));
        Self {
            runs: offsets.chunks(WIDTH).map(runs).collect(),
            starts,
            offsets,
            width,
        }
    }

    /// Those of one row's pieces.
    pub fn dims(&self) -> [usize; 2] {
        [self.starts.len(), self.offsets.len()]
    }

    /// That of a whole row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The column of each value of each piece.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let piece = |start| self.offsets.iter().map(move |offset| start + offset);
        self.starts.iter().flat_map(piece)
    }
}

/// Too near the end of a line for a whole copy, each value goes by itself.
fn runs(offsets: &[usize]) -> Vec<[usize; 2]> {
    let mut runs = Vec::new();
    for (place, &offset) in offsets.iter().enumerate() {
        let is_copied = |&[first, start]: &[usize; 2]| {
            first + RUN <= WIDTH && place < first + RUN && offset + first == start + place
        };
        if !runs.last().is_some_and(is_copied) {
            runs.push([place, offset]);
        }
    }
    runs
}

impl Cpu {
    /// A row for each piece of each of the `rows`.
    pub fn gather(self, rows: &Matrix, cut: &Cut) -> Matrix {
        assert_eq!(rows.columns(), cut.width);
        let [count, length] = cut.dims();
        let mut values = rows.to_rows();
        values.extend([0.0; RUN]);
        let mut pieces = Matrix::stale([rows.rows() * count, length]);
        let work = 8 * pieces.line_count();
        self.for_each(&mut pieces.blocks(HEIGHT), work, |block| {
            let runs = &cut.runs[block.panel];
            let width = WIDTH.min(length - block.panel * WIDTH);
            let [mut row, mut piece] = [block.first_row / count, block.first_row % count];
            for line in block.lines.iter_mut() {
                let values = &values[row * cut.width + cut.starts[piece]..];
                // What a copy takes beyond its run, the next one overwrites.
                for &[place, offset] in runs {
                    match line.0[place..]
                        .first_chunk_mut::<RUN>()
                        .zip(values[offset..].first_chunk())
                    {
                        Some((out, run)) => *out = *run,
                        None => line.0[place] = values[offset],
                    }
                }
                line.0[width..].fill(0.0);
                piece += 1;
                if piece == count {
                    [row, piece] = [row + 1, 0];
                }
            }
        });
        pieces
    }

    /// The transpose of [`gather`](Self::gather): each value of the `pieces` is added to its column.
    pub fn scatter(self, pieces: &Matrix, cut: &Cut) -> Matrix {
        let [count, length] = cut.dims();
        let rows = pieces.rows() / count;
        assert_eq!(pieces.dims(), [rows * count, length]);
        let mut values = vec![0.0; rows * cut.width];
        let mut tasks = Vec::from_iter(values.chunks_exact_mut(cut.width).enumerate());
        self.for_each(&mut tasks, 8 * pieces.line_count(), |(row, sums)| {
            for (panel, offsets) in cut.offsets.chunks(WIDTH).enumerate() {
                let lines = &pieces.panel(panel)[*row * count..];
                for (line, &start) in lines.iter().zip(&cut.starts) {
                    let sums = &mut sums[start..];
                    for (value, &offset) in line.0.iter().zip(offsets) {
                        sums[offset] += value;
                    }
                }
            }
        });
        self.load(&values, [rows, cut.width])
    }
}
