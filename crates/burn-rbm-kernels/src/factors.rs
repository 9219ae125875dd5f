//! A low-rank gradient, arranged so that a pass over the parameters adds up to 64 of its rows.

use std::ops::Range;

use crate::isa::with_simd;
use crate::line::{Line, WIDTH, count};
use crate::pattern::transpose_bits;
use crate::target::Target;
use crate::tile::{self, ByColumn, Tile};
use crate::{Cpu, Matrix};

/// One term of a low-rank gradient: `scale · leftᵀ · right`. Zeros in `left` cost nothing.
#[derive(Clone, Copy, Debug)]
pub struct Outer<'a> {
    /// A row an example, a column for each row of the gradient.
    pub left: &'a Matrix,
    /// A row an example, a column for each column of the gradient.
    pub right: &'a Matrix,
    /// The factor.
    pub scale: f32,
}

/// A share of a term. The `other` is always set, since the compiler may multiply its scale ahead
/// of need, and stray bits are likely to be a denormal.
#[derive(Clone, Copy)]
struct Part<'a> {
    share: Share,
    term: Outer<'a>,
    other: Outer<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Share {
    Whole,
    /// The ones that both left factors have, which take both right factors at once.
    Both,
    /// The ones that the other left factor lacks.
    Only,
}

/// Some rows of a part.
struct Piece<'a> {
    part: Part<'a>,
    rows: Range<usize>,
}

/// Pieces that one call of the inner kernel adds: several of zeros and ones, or one of any values.
struct Slab<'a> {
    pieces: Vec<Piece<'a>>,
    /// The left factor and the first row, unless the masks say everything.
    values: Option<(&'a Matrix, usize)>,
    /// For each column of the left factor, the rows that are not zero.
    masks: Vec<[u64; WIDTH]>,
}

/// Slabs with at most 64 rows in all.
#[derive(Default)]
pub(crate) struct Pass<'a> {
    slabs: Vec<Slab<'a>>,
}

/// Checks the shapes, finds the patterns and estimates the work.
pub(crate) fn prepare(cpu: Cpu, [rows, columns]: [usize; 2], terms: &[Outer<'_>]) -> usize {
    let mut work = 0;
    for Outer { left, right, .. } in terms {
        assert_eq!(left.columns(), rows);
        assert_eq!(right.dims(), [left.rows(), columns]);
        work += 8 * left.pattern(cpu).masks.len() * right.panels();
    }
    work
}

/// There is at least one pass. Each thread makes its own, which is faster than reading another's.
pub(crate) fn passes<'a>(cpu: Cpu, terms: &[Outer<'a>]) -> Vec<Pass<'a>> {
    let (mut passes, mut pass, mut room) = (Vec::new(), Pass::default(), WIDTH);
    for part in parts(cpu, terms) {
        let left = part.term.left;
        let mut first = 0;
        while first < left.rows() {
            if room == 0 {
                passes.push(std::mem::take(&mut pass));
                room = WIDTH;
            }
            let rows = first..left.rows().min(first + room);
            (first, room) = (rows.end, room - rows.len());
            let values = left.bits().is_none().then_some((left, rows.start));
            match pass.slabs.last_mut() {
                Some(slab) if slab.values.or(values).is_none() => {
                    slab.pieces.push(Piece { part, rows })
                }
                _ => pass.slabs.push(Slab {
                    pieces: vec![Piece { part, rows }],
                    values,
                    masks: vec![[0; WIDTH]; left.panels()],
                }),
            }
        }
    }
    passes.push(pass);
    for slab in passes.iter_mut().flat_map(|pass| &mut pass.slabs) {
        with_simd!(cpu.isa(), |_simd| slab.find_masks(cpu));
    }
    passes
}

/// In contrastive divergence a sample is much like its example, so most ones come in pairs.
fn parts<'a>(cpu: Cpu, terms: &[Outer<'a>]) -> Vec<Part<'a>> {
    let (binary, others): (Vec<Outer<'_>>, Vec<_>) =
        terms.iter().partition(|term| term.left.bits().is_some());
    let part = |share, term, other| Part { share, term, other };
    let (mut parts, rest) = match binary[..] {
        [first, second, ref rest @ ..] if are_alike(cpu, first.left, second.left) => {
            let shared = vec![
                part(Share::Both, first, second),
                part(Share::Only, first, second),
                part(Share::Only, second, first),
            ];
            (shared, rest)
        }
        _ => (Vec::new(), &binary[..]),
    };
    parts.extend(
        rest.iter()
            .chain(&others)
            .map(|&term| part(Share::Whole, term, term)),
    );
    parts
}

fn are_alike(cpu: Cpu, first: &Matrix, second: &Matrix) -> bool {
    let pairs = first
        .pattern(cpu)
        .masks
        .iter()
        .zip(&second.pattern(cpu).masks);
    first.dims() == second.dims()
        && with_simd!(cpu.isa(), |_simd| {
            count(pairs.clone().map(|(a, b)| a & b)) > count(pairs.map(|(a, b)| a ^ b))
        })
}

impl Slab<'_> {
    #[inline(always)]
    fn find_masks(&mut self, cpu: Cpu) {
        for (panel, tile) in self.masks.iter_mut().enumerate() {
            let mut rest = &mut tile[..];
            for Piece { part, rows } in &self.pieces {
                let masks =
                    |left| &Matrix::pattern(left, cpu).masks[panel * left.rows()..][rows.clone()];
                let (own, later) = rest.split_at_mut(rows.len());
                own.copy_from_slice(masks(part.term.left));
                let flip = if part.share == Share::Only {
                    u64::MAX
                } else {
                    0
                };
                for (own, other) in own.iter_mut().zip(masks(part.other.left)) {
                    *own &= other ^ flip;
                }
                rest = later;
            }
            transpose_bits(tile);
        }
    }

    fn rank(&self) -> usize {
        self.pieces.iter().map(|piece| piece.rows.len()).sum()
    }
}

impl Pass<'_> {
    /// Writes one panel of the right factors, times `scale`, to `rights`.
    #[inline(always)]
    pub(crate) fn gather(&self, panel: usize, scale: f32, rights: &mut [Line]) {
        let mut rights = rights.iter_mut();
        for Piece { part, rows } in self.slabs.iter().flat_map(|slab| &slab.pieces) {
            let Part { share, term, other } = *part;
            for (row, out) in rows.clone().zip(&mut rights) {
                let mut line = Line::ZERO;
                line.add_scaled(&term.right.panel(panel)[row], scale * term.scale);
                if share == Share::Both {
                    line.add_scaled(&other.right.panel(panel)[row], scale * other.scale);
                }
                *out = line;
            }
        }
    }

    /// Adds the gradient's rows from `first_row`, a multiple of 64, on to `out`, in a panel of this `width`.
    #[inline(always)]
    pub(crate) fn accumulate<S: Target>(
        &self,
        simd: S,
        mut rights: &[Line],
        width: usize,
        first_row: usize,
        out: &mut [Line],
    ) {
        for slab in &self.slabs {
            let (lines, masks) = (&rights[..slab.rank()], &slab.masks[first_row / WIDTH..]);
            rights = &rights[lines.len()..];
            let tile = Tile { lines, width };
            let Some((left, first)) = slab.values else {
                tile::accumulate_bits(simd, out, masks.as_flattened(), tile);
                continue;
            };
            for (index, (out, masks)) in out.chunks_mut(WIDTH).zip(masks).enumerate() {
                let panel = first_row / WIDTH + index;
                let lines = &left.panel(panel)[first..][..lines.len()];
                tile::accumulate(simd, out, ByColumn(lines, 0), masks, tile);
            }
        }
    }
}
