//! The one inner kernel: `out[r] += Σₖ coefficient(r, k) · tile[k]`, over at most 64 lines.
//!
//! The sparse and the dense form add the same terms in the same order, so they agree to the bit.

use bytemuck::{Zeroable, cast_mut, cast_ref};

use crate::line::{Line, WIDTH, count, ones};
use crate::table;
use crate::target::Target;

/// Where the coefficient for output row `r` and tile line `k` is found.
pub(crate) trait Coefficients: Copy {
    fn get(self, r: usize, k: usize) -> f32;
}

/// Coefficients that the dense form takes.
pub(crate) trait Dense: Coefficients {
    /// Those of so many `rows` from the `first` on, and of so many `lines`. With its bounds checked here,
    /// the inner loop needs no checks.
    fn band(self, first: usize, rows: usize, lines: usize) -> Self;
}

/// A line for each output row.
#[derive(Clone, Copy)]
pub(crate) struct ByRow<'a>(pub(crate) &'a [Line]);

impl Coefficients for ByRow<'_> {
    #[inline(always)]
    fn get(self, r: usize, k: usize) -> f32 {
        self.0[r].0[k % WIDTH]
    }
}

impl Dense for ByRow<'_> {
    #[inline(always)]
    fn band(self, first: usize, rows: usize, _: usize) -> Self {
        Self(&self.0[first..][..rows])
    }
}

/// A line for each line of the tile, and the column of the first output row.
#[derive(Clone, Copy)]
pub(crate) struct ByColumn<'a>(pub(crate) &'a [Line], pub(crate) usize);

impl Coefficients for ByColumn<'_> {
    #[inline(always)]
    fn get(self, r: usize, k: usize) -> f32 {
        self.0[k].0[(self.1 + r) % WIDTH]
    }
}

impl Dense for ByColumn<'_> {
    #[inline(always)]
    fn band(self, first: usize, rows: usize, lines: usize) -> Self {
        assert!(self.1 < WIDTH && first < WIDTH && self.1 + first + rows <= WIDTH);
        Self(&self.0[..lines], self.1 + first)
    }
}

/// For the sparse form alone: every coefficient that is not zero is one.
#[derive(Clone, Copy)]
struct Ones;

impl Coefficients for Ones {
    #[inline(always)]
    fn get(self, _: usize, _: usize) -> f32 {
        1.0
    }
}

/// For the sparse form alone: a coefficient is 1 where its bit is set, and −1 elsewhere.
#[derive(Clone, Copy)]
pub(crate) struct Signs<'a>(pub(crate) &'a [u64]);

impl Coefficients for Signs<'_> {
    #[inline(always)]
    fn get(self, r: usize, k: usize) -> f32 {
        static SIGNS: [f32; 2] = [-1.0, 1.0];
        SIGNS[(self.0[r] >> k & 1) as usize]
    }
}

/// At most 64 lines, of which only the first `width` columns need be read. Sums leave the others be.
#[derive(Clone, Copy)]
pub(crate) struct Tile<'a> {
    pub(crate) lines: &'a [Line],
    pub(crate) width: usize,
}

impl Tile<'_> {
    /// The halves of a line that hold its columns.
    #[inline(always)]
    pub(crate) fn halves(self) -> usize {
        self.width.div_ceil(WIDTH / 2).min(2)
    }
}

/// Bit `k` of `nonzeros[r]` is set where `coefficient(r, k)` is not zero.
#[inline(always)]
pub(crate) fn accumulate<S: Target>(
    simd: S,
    out: &mut [Line],
    coefficients: impl Dense,
    nonzeros: &[u64],
    tile: Tile<'_>,
) {
    let nonzeros = &nonzeros[..out.len()];
    let mut done = 0;
    if count(nonzeros.iter().copied()) * WIDTH >= S::DENSE_FROM * out.len() * tile.lines.len() {
        done = dense(simd, out, coefficients, tile);
    }
    sparse(simd, &mut out[done..], done, coefficients, nonzeros, tile);
}

/// [`accumulate`] for coefficients that are the bits of `masks`.
#[inline(always)]
pub(crate) fn accumulate_bits<S: Target>(simd: S, out: &mut [Line], masks: &[u64], tile: Tile<'_>) {
    let masks = &masks[..out.len()];
    if table::pays(masks, tile.lines.len()) {
        table::accumulate(simd, out, masks, tile.lines, tile.halves());
    } else {
        sparse(simd, out, 0, Ones, masks, tile);
    }
}

/// The sparse form, for the output rows from `first` on.
#[inline(always)]
pub(crate) fn sparse<S: Target>(
    simd: S,
    out: &mut [Line],
    first: usize,
    coefficients: impl Coefficients,
    nonzeros: &[u64],
    tile: Tile<'_>,
) {
    match tile.halves() {
        2 => sparse_in::<S, S::Vectors>(simd, out, first, coefficients, nonzeros, tile.lines),
        _ => sparse_in::<S, S::Half>(simd, out, first, coefficients, nonzeros, tile.lines),
    }
}

/// For as much of each line as the `Sums` hold.
#[inline(always)]
fn sparse_in<S: Target, Sums: Zeroable + AsMut<[S::f32s]>>(
    simd: S,
    out: &mut [Line],
    first: usize,
    coefficients: impl Coefficients,
    nonzeros: &[u64],
    tile: &[Line],
) {
    for (offset, (out, &mask)) in out.iter_mut().zip(&nonzeros[first..]).enumerate() {
        if mask == 0 {
            continue;
        }
        let mut sums = Sums::zeroed();
        for k in ones(mask) {
            let coefficient = simd.splat_f32s(coefficients.get(first + offset, k));
            let line = cast_ref::<Line, S::Vectors>(&tile[k]).as_ref();
            for (sum, &value) in sums.as_mut().iter_mut().zip(line) {
                *sum = simd.mul_add_e_f32s(coefficient, value, *sum);
            }
        }
        let out = cast_mut::<Line, S::Vectors>(out).as_mut();
        for (out, sum) in out.iter_mut().zip(sums.as_mut()) {
            *out = simd.add_f32s(*out, *sum);
        }
    }
}

/// The dense form, for as many rows as it can take. It returns their number.
#[inline(always)]
fn dense<S: Target>(simd: S, out: &mut [Line], coefficients: impl Dense, tile: Tile<'_>) -> usize {
    let (sixes, rest) = out.as_chunks_mut::<6>();
    for (index, out) in sixes.iter_mut().enumerate() {
        dense_rows(simd, out, 6 * index, coefficients, tile);
    }
    let done = 6 * sixes.len();
    match rest.first_chunk_mut::<4>() {
        Some(out) => {
            dense_rows(simd, out, done, coefficients, tile);
            done + 4
        }
        None => done,
    }
}

#[inline(always)]
fn dense_rows<S: Target, const HEIGHT: usize>(
    simd: S,
    out: &mut [Line; HEIGHT],
    first: usize,
    coefficients: impl Dense,
    tile: Tile<'_>,
) {
    const WIDEST_STRIP: usize = 8;
    let coefficients = coefficients.band(first, HEIGHT, tile.lines.len());
    for strip in 0..tile.width.min(WIDTH).div_ceil(S::F32_LANES * S::STRIP) {
        let start = strip * S::STRIP;
        let mut sums = [[simd.splat_f32s(0.0); WIDEST_STRIP]; HEIGHT];
        for (k, line) in tile.lines.iter().enumerate().take(WIDTH) {
            let values = &cast_ref::<Line, S::Vectors>(line).as_ref()[start..][..S::STRIP];
            for (offset, sums) in sums.iter_mut().enumerate() {
                let coefficient = simd.splat_f32s(coefficients.get(offset, k));
                for (sum, &value) in sums.iter_mut().zip(values) {
                    *sum = simd.mul_add_e_f32s(coefficient, value, *sum);
                }
            }
        }
        for (out, sums) in out.iter_mut().zip(&sums) {
            let out = &mut cast_mut::<Line, S::Vectors>(out).as_mut()[start..][..S::STRIP];
            for (out, &sum) in out.iter_mut().zip(sums) {
                *out = simd.add_f32s(*out, sum);
            }
        }
    }
}
