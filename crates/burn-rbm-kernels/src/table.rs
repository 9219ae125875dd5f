//! Sums of lines by looking them up: the method of Four Russians (Arlazarov et al. 1970).
//!
//! The sixteen sums that four lines can make are tabulated, and then four bits of a mask cost one
//! addition whatever they hold. The tables hold half lines, so that a tile's fit in 32 KB.

use std::iter::zip;

use bytemuck::{Zeroable, cast_mut, cast_ref, cast_slice_mut};

use crate::buffer::Buffer;
use crate::line::{Line, WIDTH, count};
use crate::target::Target;

// In cycles, as measured.
const ADDITION: usize = 6;
const LOOK_UP: usize = 6;
const TABLE: usize = 150;

/// The cost of adding so many `lines` for each of so many `rows` by tables, in plain additions.
pub(crate) fn cost(rows: usize, lines: usize) -> usize {
    lines.div_ceil(4) * (TABLE + LOOK_UP * rows) / ADDITION
}

/// Whether the tables beat adding the lines one by one.
#[inline(always)]
pub(crate) fn pays(masks: &[u64], lines: usize) -> bool {
    let mut rows = 0;
    for &mask in masks {
        rows += usize::from(mask != 0);
    }
    cost(rows, lines) < count(masks.iter().copied())
}

/// `out[r] += tile[k]` for each bit `k` of `masks[r]`, in so many `halves` of a line.
#[inline(always)]
pub(crate) fn accumulate<S: Target>(
    simd: S,
    out: &mut [Line],
    masks: &[u64],
    tile: &[Line],
    halves: usize,
) {
    let mut scratch = Buffer::stale(2 * WIDTH);
    let tables: &mut [[S::Half; 16]] = cast_slice_mut(&mut scratch);
    let tables = &mut tables[..tile.len().div_ceil(4)];
    let (whole, rest) = tile.as_chunks::<4>();
    let mut last = [Line::ZERO; 4];
    last[..rest.len()].copy_from_slice(rest);
    for half in 0..halves {
        for (table, lines) in zip(&mut *tables, whole.iter().chain([&last])) {
            tabulate(simd, table, lines, half);
        }
        // The same call twice: with a length that it knows, the compiler unrolls it.
        match tables.first_chunk::<{ WIDTH / 4 }>() {
            Some(tables) => look_up(simd, out, masks, tables, half),
            None => look_up(simd, out, masks, tables, half),
        }
    }
}

#[inline(always)]
fn look_up<S: Target>(
    simd: S,
    out: &mut [Line],
    masks: &[u64],
    tables: &[[S::Half; 16]],
    half: usize,
) {
    let (pairs, last) = tables.as_chunks::<2>();
    for (out, mut bits) in zip(out, masks.iter().copied()) {
        if bits == 0 {
            continue;
        }
        // Two chains of additions, since one would wait on its latency.
        let (mut even, mut odd) = (S::Half::zeroed(), S::Half::zeroed());
        for [first, second] in pairs {
            even = add(simd, even, &first[bits as usize % 16]);
            odd = add(simd, odd, &second[(bits >> 4) as usize % 16]);
            bits >>= 8;
        }
        if let [table] = last {
            even = add(simd, even, &table[bits as usize % 16]);
        }
        let out = &mut cast_mut::<Line, [S::Half; 2]>(out)[half];
        *out = add(simd, add(simd, even, out), &odd);
    }
}

/// A vector at a time, so that all its sums stay in registers.
#[inline(always)]
fn tabulate<S: Target>(simd: S, table: &mut [S::Half; 16], lines: &[Line; 4], half: usize) {
    table[0] = S::Half::zeroed();
    for vector in 0..WIDTH / 2 / S::F32_LANES {
        let at = |line: usize| cast_ref::<Line, [S::Half; 2]>(&lines[line])[half].as_ref()[vector];
        let low = [at(0), at(1), simd.add_f32s(at(0), at(1))];
        let high = [at(2), at(3), simd.add_f32s(at(2), at(3))];
        for index in 0..3 {
            table[index + 1].as_mut()[vector] = low[index];
        }
        for row in 0..3 {
            table[4 * row + 4].as_mut()[vector] = high[row];
            for index in 0..3 {
                table[4 * row + 5 + index].as_mut()[vector] = simd.add_f32s(high[row], low[index]);
            }
        }
    }
}

#[inline(always)]
fn add<S: Target>(simd: S, mut sums: S::Half, other: &S::Half) -> S::Half {
    for (sum, &other) in zip(sums.as_mut(), other.as_ref()) {
        *sum = simd.add_f32s(*sum, other);
    }
    sums
}
