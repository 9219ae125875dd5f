//! The one inner product: a cube sums a square tile of `left · right`, and each thread a part of it.
//!
//! It is plain `f32` on every GPU, where burn's own product would round its factors on some.

use burn_cubecl::ops::permute;
use burn_cubecl::tensor::CubeTensor;
use cubecl::prelude::*;

use crate::launch::THREADS;

/// The threads along a side of the tile, and the terms of the sums that are staged at once.
const SIDE: usize = 16;

/// Larger tiles reuse more of what they load, but so many of them are needed to fill a GPU.
const FEWEST_LARGE_TILES: usize = 128;

/// How a result is cut. A thread has `reach × reach` values, which are a [`SIDE`] apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tiling {
    pub(crate) reach: usize,
}

impl Tiling {
    pub(crate) fn of(dims: [usize; 2]) -> Self {
        let large = Self { reach: 4 };
        match large.tiles(dims) >= FEWEST_LARGE_TILES {
            true => large,
            false => Self { reach: 2 },
        }
    }

    pub(crate) fn tiles(self, [rows, columns]: [usize; 2]) -> usize {
        rows.div_ceil(self.side()) * columns.div_ceil(self.side())
    }

    fn side(self) -> usize {
        SIDE * self.reach
    }
}

/// Which way a factor lies in memory. Neighbouring threads load along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Grain {
    AlongTerms,
    AcrossTerms,
}

/// Both factors are taken with a row for each term of the sums.
pub(crate) struct Factor(pub(crate) CubeTensor);

impl Factor {
    pub(crate) fn transposed(tensor: &CubeTensor) -> Self {
        Self(permute(tensor.clone(), &[1, 0]))
    }

    pub(crate) fn grain(&self) -> Grain {
        match self.0.meta.strides()[1] {
            1 => Grain::AcrossTerms,
            _ => Grain::AlongTerms,
        }
    }

    pub(crate) fn argument(&self) -> TensorArg {
        self.0.clone().into_tensor_arg()
    }
}

/// A matrix of any strides.
#[cube]
pub(crate) fn at(matrix: &Tensor<f32>, row: usize, column: usize) -> f32 {
    matrix[row * matrix.stride(0) + column * matrix.stride(1)]
}

/// The first row and the first column of this cube's tile, in a result of so many `columns`.
#[cube]
fn corner(columns: usize, #[comptime] tiling: Tiling) -> (usize, usize) {
    let side = comptime![tiling.side()];
    let across = columns.div_ceil(side);
    (CUBE_POS / across * side, CUBE_POS % across * side)
}

/// The row and the column of this thread's sum at `index`. They may be outside the result.
#[cube]
pub(crate) fn place(index: usize, columns: usize, #[comptime] tiling: Tiling) -> (usize, usize) {
    let reach = comptime![tiling.reach];
    let (top, left) = corner(columns, tiling);
    let thread = UNIT_POS as usize;
    (
        top + thread / SIDE + index / reach * SIDE,
        left + thread % SIDE + index % reach * SIDE,
    )
}

#[cube]
pub(crate) fn zero_sums(#[comptime] tiling: Tiling) -> Array<f32> {
    let count = comptime![tiling.reach * tiling.reach];
    let mut sums = Array::<f32>::new(count);
    #[unroll]
    for index in 0..count {
        sums[index] = 0.0f32;
    }
    sums
}

/// Adds `scale · leftᵀ · right` to this thread's `sums`. All threads of a cube must call it.
#[cube]
pub(crate) fn add_product(
    sums: &mut Array<f32>,
    left: &Tensor<f32>,
    right: &Tensor<f32>,
    scale: f32,
    #[comptime] grains: [Grain; 2],
    #[comptime] tiling: Tiling,
) {
    let reach = comptime![tiling.reach];
    // One more than the side keeps the threads that load along the terms out of each other's banks.
    let pitch = comptime![tiling.side() + 1];
    let mut lefts = Shared::<[f32]>::new_slice(comptime![SIDE * pitch]);
    let mut rights = Shared::<[f32]>::new_slice(comptime![SIDE * pitch]);
    let (top, first_column) = corner(right.shape(1), tiling);
    let row = UNIT_POS as usize / SIDE;
    let column = UNIT_POS as usize % SIDE;
    for block in 0..left.shape(0).div_ceil(SIDE) {
        let first = block * SIDE;
        stage(
            &mut lefts,
            left,
            (first, top),
            scale,
            comptime![grains[0]],
            tiling,
        );
        stage(
            &mut rights,
            right,
            (first, first_column),
            1.0f32,
            comptime![grains[1]],
            tiling,
        );
        sync_cube();
        for term in 0..SIDE {
            #[unroll]
            for down in 0..reach {
                let factor = lefts[term * pitch + row + down * SIDE];
                #[unroll]
                for across in 0..reach {
                    sums[down * reach + across] +=
                        factor * rights[term * pitch + column + across * SIDE];
                }
            }
        }
        sync_cube();
    }
}

/// Copies [`SIDE`] terms of a `factor`, from a `start` on and with zeros beyond its edges.
#[cube]
fn stage(
    staged: &mut Shared<[f32]>,
    factor: &Tensor<f32>,
    start: (usize, usize),
    scale: f32,
    #[comptime] grain: Grain,
    #[comptime] tiling: Tiling,
) {
    let side = comptime![tiling.side()];
    let (first_term, first_offset) = start;
    #[unroll]
    for turn in 0..comptime![tiling.reach] {
        let index = turn * THREADS + UNIT_POS as usize;
        let mut term = index / side;
        let mut offset = index % side;
        if comptime![grain == Grain::AlongTerms] {
            term = index % SIDE;
            offset = index / SIDE;
        }
        let mut value = 0.0f32;
        if first_term + term < factor.shape(0) && first_offset + offset < factor.shape(1) {
            value = scale * at(factor, first_term + term, first_offset + offset);
        }
        staged[term * (side + 1) + offset] = value;
    }
}
