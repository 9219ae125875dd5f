//! Which sequences are nearly the same.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::error::{require, require_size, require_some};
use crate::primitives::host_threads;
use crate::{Error, Generator, Result, RowWeights};

/// The sites that are compared at once.
const BLOCK: usize = 64;

/// The sequences that stay in the cache while all the others pass by.
const TILE: usize = 128;

type Block = [u8; BLOCK];

/// For each sequence of an alignment, those that agree with it at some share of the sites.
///
/// Databases hold hundreds of strains of one species, and one of another. A weight of 1 ÷ the number
/// of its relatives makes each branch of a family count once.
///
/// ```
/// use burn_rbm::family::Relatives;
///
/// let letters = [[0, 1, 2, 3], [0, 1, 2, 0], [3, 3, 3, 3]].concat();
/// let relatives = Relatives::find(&letters, 4, 0.75, |_share_done| {})?;
/// assert_eq!(relatives.counts(), [2, 2, 1]);
/// assert_eq!(relatives.effective_number(), 2.0);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Relatives {
    counts: Vec<usize>,
    /// For each sequence, a number that it shares with all that a chain of relatives leads to.
    clusters: Vec<usize>,
}

impl Relatives {
    /// Compares all pairs of the sequences in `letters`, which has so many `sites` for each. Two are
    /// relatives if they agree at a share of `identity` or more, where two gaps agree too. `progress`
    /// hears the share of the work that is done.
    pub fn find(
        letters: &[u8],
        sites: usize,
        identity: f64,
        progress: impl FnMut(f64),
    ) -> Result<Self> {
        Self::check(identity)?;
        require_some("the number of sites", sites)?;
        require_size(
            "letters",
            letters.len().next_multiple_of(sites),
            letters.len(),
        )?;
        if letters.is_empty() {
            return Err(Error::Empty);
        }
        let mut kinds = HashMap::new();
        let mut distinct = Vec::new();
        let kind_of_row = Vec::from_iter(letters.chunks_exact(sites).map(|row| {
            *kinds.entry(row).or_insert_with(|| {
                distinct.push(row);
                distinct.len() - 1
            })
        }));
        let mut copies = vec![0; distinct.len()];
        kind_of_row.iter().for_each(|&kind| copies[kind] += 1);

        // The product may round up: 0.7 × 10 must ask for 7 sites, not 8.
        let most_differences = sites - (identity * sites as f64 - 1e-9).ceil() as usize;
        let mut tally = Tally::new(distinct.len());
        if most_differences > 0 {
            tally = Table::new(&distinct, &copies, most_differences).tally(progress);
        }
        let count = |&kind: &usize| copies[kind] + tally.counts[kind];
        Ok(Self {
            counts: kind_of_row.iter().map(count).collect(),
            clusters: kind_of_row.iter().map(|&kind| tally.root(kind)).collect(),
        })
    }

    /// Refuses an `identity` that is no share.
    pub fn check(identity: f64) -> Result<()> {
        let is_share = (0.0..=1.0).contains(&identity);
        require(is_share, "the identity", "from 0 to 1", identity)
    }

    /// The number of each sequence's relatives, with itself.
    pub fn counts(&self) -> &[usize] {
        &self.counts
    }

    /// For each sequence, 1 ÷ its count.
    pub fn weights(&self) -> Result<RowWeights> {
        RowWeights::new(self.shares())
    }

    /// The sum of those weights.
    pub fn effective_number(&self) -> f64 {
        self.shares().sum()
    }

    /// The rows to keep, and rows with about this `share` of the weight to hold out. None of these
    /// has a relative among those. It is `None` if the family does not fall apart so.
    pub fn split(&self, share: f64, generator: &mut Generator) -> Option<[Vec<usize>; 2]> {
        let mut sizes = vec![0.0; self.clusters.len()];
        for (&cluster, weight) in self.clusters.iter().zip(self.shares()) {
            sizes[cluster] += weight;
        }
        // A cluster weighs about 1 at least, so the goal may be missed by half of that.
        let goal = (share * self.effective_number()).max(1.0);
        let mut is_held = vec![false; sizes.len()];
        let mut held = 0.0;
        for cluster in generator.permutation(sizes.len()) {
            if held + sizes[cluster] <= goal + 0.5 {
                held += sizes[cluster];
                is_held[cluster] = true;
            }
        }
        let rows = 0..self.clusters.len();
        let (kept, out): (Vec<_>, _) = rows.partition(|&row| !is_held[self.clusters[row]]);
        (2.0 * held >= goal && !kept.is_empty()).then_some([kept, out])
    }

    fn shares(&self) -> impl Iterator<Item = f64> {
        self.counts.iter().map(|&count| (count as f64).recip())
    }
}

/// Distinct sequences, laid out so that most pairs are told apart by their first block.
struct Table<'a> {
    /// For each run of sites, every sequence's letters there.
    blocks: Vec<Vec<Block>>,
    copies: &'a [usize],
    most_differences: usize,
}

impl<'a> Table<'a> {
    fn new(rows: &[&[u8]], copies: &'a [usize], most_differences: usize) -> Self {
        let agreement = |&site: &usize| {
            let mut counts = [0_u64; 256];
            rows.iter()
                .for_each(|row| counts[usize::from(row[site])] += 1);
            counts.iter().map(|count| count * count).sum::<u64>()
        };
        let mut order = Vec::from_iter(0..rows[0].len());
        order.sort_by_cached_key(agreement);
        let block = |sites: &[usize], row: &[u8]| {
            std::array::from_fn(|lane| sites.get(lane).map_or(0, |&site| row[site]))
        };
        let blocks = |sites| rows.iter().map(|row| block(sites, row)).collect();
        Self {
            blocks: order.chunks(BLOCK).map(blocks).collect(),
            copies,
            most_differences,
        }
    }

    /// Threads take tiles as they come free. Counts and clusters do not depend on who took which.
    fn tally(&self, mut progress: impl FnMut(f64)) -> Tally {
        let rows = self.copies.len();
        let next = AtomicUsize::new(0);
        let work = |progress: &mut dyn FnMut(f64)| {
            let mut tally = Tally::new(rows);
            loop {
                let first = next.fetch_add(TILE, Ordering::Relaxed);
                if first >= rows {
                    return tally;
                }
                progress((first as f64 / rows as f64).powi(2));
                self.compare_tile(first, &mut tally);
            }
        };
        thread::scope(|scope| {
            // The work of a thread that cannot be started falls to the others.
            let start = |_| {
                thread::Builder::new()
                    .spawn_scoped(scope, || work(&mut |_| {}))
                    .ok()
            };
            let others = (1..host_threads().min(rows.div_ceil(TILE))).filter_map(start);
            let others = Vec::from_iter(others);
            let own = work(&mut progress);
            others
                .into_iter()
                .fold(own, |all, other| match other.join() {
                    Ok(tally) => all.join(tally),
                    Err(panic) => std::panic::resume_unwind(panic),
                })
        })
    }

    /// Compares each sequence of the tile that starts at `first` with all those before it.
    fn compare_tile(&self, first: usize, tally: &mut Tally) {
        let end = self.copies.len().min(first + TILE);
        let leading = &self.blocks[0];
        for (earlier, letters) in leading[..end].iter().enumerate() {
            let start = first.max(earlier + 1);
            for (later, others) in (start..).zip(&leading[start..end]) {
                let so_far = differences(letters, others);
                if so_far <= self.most_differences && self.stay_close(earlier, later, so_far) {
                    tally.counts[earlier] += self.copies[later];
                    tally.counts[later] += self.copies[earlier];
                    tally.link(earlier, later);
                }
            }
        }
    }

    /// Whether two sequences that differ `so_far` in the first block are relatives.
    fn stay_close(&self, first: usize, second: usize, mut so_far: usize) -> bool {
        self.blocks[1..].iter().all(|blocks| {
            so_far += differences(&blocks[first], &blocks[second]);
            so_far <= self.most_differences
        })
    }
}

/// It is written lane by lane, so that it compiles to a few vector instructions.
#[inline]
fn differences(first: &Block, second: &Block) -> usize {
    const LANES: usize = 16;
    let mut agreements = [0_u8; LANES];
    for start in (0..BLOCK).step_by(LANES) {
        for (lane, count) in agreements.iter_mut().enumerate() {
            *count += u8::from(first[start + lane] == second[start + lane]);
        }
    }
    BLOCK - usize::from(agreements.iter().sum::<u8>())
}

/// The relatives that have been found, beside each sequence's own copies.
struct Tally {
    counts: Vec<usize>,
    /// A forest of clusters, each with its first sequence as its root.
    parents: Vec<usize>,
}

impl Tally {
    fn new(rows: usize) -> Self {
        Self {
            counts: vec![0; rows],
            parents: (0..rows).collect(),
        }
    }

    fn root(&mut self, mut row: usize) -> usize {
        while self.parents[row] != row {
            self.parents[row] = self.parents[self.parents[row]];
            row = self.parents[row];
        }
        row
    }

    fn link(&mut self, first: usize, second: usize) {
        let roots = [self.root(first), self.root(second)];
        self.parents[roots[0].max(roots[1])] = roots[0].min(roots[1]);
    }

    fn join(mut self, other: Self) -> Self {
        for (row, (count, parent)) in other.counts.into_iter().zip(other.parents).enumerate() {
            self.counts[row] += count;
            self.link(row, parent);
        }
        self
    }
}
