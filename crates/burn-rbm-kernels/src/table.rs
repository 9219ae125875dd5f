//! Sums of lines by looking them up: the method of Four Russians (Arlazarov et al. 1970).
//!
//! The sixteen sums that four lines can make are tabulated, and then four bits of a mask cost one
//! addition whatever they hold.

use bytemuck::{Zeroable, cast_mut, cast_ref, cast_slice_mut};

use crate::buffer::Buffer;
use crate::line::{Line, WIDTH};
use crate::pattern::count;
use crate::target::Target;

/// Lines that are tabulated at once, a half at a time. That table takes 16 KB, half an L1 cache.
const SPAN: usize = 32;

/// Whether the tables beat adding the lines one by one. The costs are in cycles, as measured.
#[inline(always)]
pub(crate) fn pays(masks: &[u64], lines: usize) -> bool {
    const ADDITION: usize = 6;
    const LOOK_UP: usize = 8;
    const TABLE: usize = 140;
    let mut rows = 0;
    for &mask in masks {
        rows += usize::from(mask != 0);
    }
    lines.div_ceil(4) * (TABLE + LOOK_UP * rows) < ADDITION * count(masks.iter().copied())
}

/// `out[r] += tile[k]` for each bit `k` of `masks[r]`.
#[inline(always)]
pub(crate) fn accumulate<S: Target>(simd: S, out: &mut [Line], masks: &[u64], tile: &[Line]) {
    let mut scratch = Buffer::stale(WIDTH);
    let tables: &mut [[S::Half; 16]] = cast_slice_mut(&mut scratch);
    for (span, lines) in tile.chunks(SPAN).enumerate() {
        let tables = &mut tables[..lines.len().div_ceil(4)];
        for half in 0..2 {
            for (table, lines) in tables.iter_mut().zip(lines.chunks(4)) {
                tabulate(simd, table, lines, half);
            }
            // The same call twice: with a length that it knows, the compiler unrolls it.
            match tables.first_chunk::<{ SPAN / 4 }>() {
                Some(tables) => look_up(simd, out, masks, SPAN * span, tables, half),
                None => look_up(simd, out, masks, SPAN * span, tables, half),
            }
        }
    }
}

#[inline(always)]
fn look_up<S: Target>(
    simd: S,
    out: &mut [Line],
    masks: &[u64],
    first_bit: usize,
    tables: &[[S::Half; 16]],
    half: usize,
) {
    for (out, mask) in out.iter_mut().zip(masks) {
        let mut bits = (mask >> first_bit) as u32;
        if bits == 0 {
            continue;
        }
        let mut sums = tables[0][bits as usize % 16];
        for table in &tables[1..] {
            bits >>= 4;
            sums = add(simd, sums, &table[bits as usize % 16]);
        }
        let out = &mut cast_mut::<Line, [S::Half; 2]>(out)[half];
        *out = add(simd, sums, out);
    }
}

#[inline(always)]
fn tabulate<S: Target>(simd: S, table: &mut [S::Half; 16], lines: &[Line], half: usize) {
    table[0] = S::Half::zeroed();
    for (bit, line) in lines.iter().enumerate().take(4) {
        let line = cast_ref::<Line, [S::Half; 2]>(line)[half];
        for index in 0..1 << bit {
            table[index | 1 << bit] = add(simd, line, &table[index]);
        }
    }
}

#[inline(always)]
fn add<S: Target>(simd: S, mut sums: S::Half, other: &S::Half) -> S::Half {
    for (sum, &other) in sums.as_mut().iter_mut().zip(other.as_ref()) {
        *sum = simd.add_f32s(*sum, other);
    }
    sums
}
