//! Comparing all pairs of sequences.
//!
//! One sequence meets a tile of others a site at a time. Each of those has a lane of its own, so the
//! loops compile to vector instructions without any sum across lanes.

use std::iter::zip;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::primitives::host_threads;

/// The sequences of a tile.
const LANES: usize = 128;

/// After so many sites, a tile is given up if it has no relative.
const BLOCK: usize = 32;

/// Distinct sequences, with the sites that vary most first, since those tell a pair apart soonest.
pub(super) struct Table<'a> {
    letters: Vec<u8>,
    sites: usize,
    copies: &'a [u32],
    most_differences: u32,
}

/// Consecutive sequences, and what is known of their relatives.
struct Tile {
    first: usize,
    /// Their letters at each site.
    sites: Vec<[u8; LANES]>,
    copies: [u32; LANES],
    counts: [u32; LANES],
    /// For each, a sequence that it is known to share a cluster with.
    linked: [u32; LANES],
}

impl<'a> Table<'a> {
    pub(super) fn new(rows: &[&[u8]], copies: &'a [u32], most_differences: u32) -> Self {
        let sites = rows[0].len();
        let mut counts = vec![[0_u32; 256]; sites];
        for row in rows {
            zip(&mut counts, *row).for_each(|(counts, &letter)| counts[usize::from(letter)] += 1);
        }
        let mut order = Vec::from_iter(0..sites);
        order.sort_by_cached_key(|&site| {
            let squares = counts[site].iter().map(|&count| u64::from(count).pow(2));
            squares.sum::<u64>()
        });
        let sorted = rows
            .iter()
            .flat_map(|row| order.iter().map(|&site| row[site]));
        Self {
            letters: sorted.collect(),
            sites,
            copies,
            most_differences,
        }
    }

    /// Threads take tiles as they come free. Counts and clusters do not depend on who took which.
    pub(super) fn tally(&self, mut progress: impl FnMut(f64)) -> Tally {
        let rows = self.copies.len();
        let next = AtomicUsize::new(0);
        let work = |progress: &mut dyn FnMut(f64)| {
            let mut tally = Tally::new(rows);
            loop {
                let first = next.fetch_add(LANES, Ordering::Relaxed);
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
            let others = (1..host_threads().min(rows.div_ceil(LANES))).filter_map(start);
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
        let mut tile = self.tile(first);
        let size = LANES.min(self.copies.len() - first);
        let rows = self.letters.chunks_exact(self.sites).take(first + size);
        for (row, letters) in rows.enumerate() {
            let mut differences = [self.most_differences + 1; LANES];
            differences[(row + 1).saturating_sub(first)..size].fill(0);
            if tile.has_relative(letters, &mut differences, self.most_differences) {
                let are_related = differences.map(|count| count <= self.most_differences);
                tile.record(row, self.copies[row], &are_related, tally);
            }
        }
        zip(&mut tally.counts[first..], tile.counts).for_each(|(total, count)| *total += count);
    }

    fn tile(&self, first: usize) -> Tile {
        let mut sites = vec![[0; LANES]; self.sites];
        let rows = self.letters.chunks_exact(self.sites).skip(first);
        for (lane, letters) in rows.take(LANES).enumerate() {
            zip(&mut sites, letters).for_each(|(site, &letter)| site[lane] = letter);
        }
        let copies = |lane| self.copies.get(first + lane).copied().unwrap_or(0);
        Tile {
            first,
            sites,
            copies: std::array::from_fn(copies),
            counts: [0; LANES],
            linked: std::array::from_fn(|lane| (first + lane) as u32),
        }
    }
}

impl Tile {
    /// Adds to each lane's `differences` from these `letters`, for as long as any has at most `most`.
    fn has_relative(&self, letters: &[u8], differences: &mut [u32; LANES], most: u32) -> bool {
        zip(letters.chunks(BLOCK), self.sites.chunks(BLOCK)).all(|(letters, sites)| {
            let agreements = agreements(letters, sites);
            let mut close = 0;
            for (total, agreed) in zip(&mut *differences, agreements) {
                *total += letters.len() as u32 - u32::from(agreed);
                close |= u32::from(*total <= most);
            }
            close != 0
        })
    }

    /// Counts a `row` with so many `copies` among the relatives of some lanes, and those among its own.
    fn record(&mut self, row: usize, copies: u32, are_related: &[bool; LANES], tally: &mut Tally) {
        let root = tally.root(row) as u32;
        let mut count = 0;
        let mut new_links = 0;
        for (lane, &is_related) in are_related.iter().enumerate() {
            let mask = u32::from(is_related).wrapping_neg();
            self.counts[lane] += copies & mask;
            count += self.copies[lane] & mask;
            new_links |= (self.linked[lane] ^ root) & mask;
        }
        tally.counts[row] += count;
        if new_links == 0 {
            return;
        }
        for lane in (0..LANES).filter(|&lane| are_related[lane]) {
            self.linked[lane] = tally.link(row, self.first + lane) as u32;
        }
    }
}

/// For each lane, at how many of these sites it has the given letter.
#[inline(never)]
fn agreements(letters: &[u8], sites: &[[u8; LANES]]) -> [u8; LANES] {
    let mut counts = [0_u8; LANES];
    for (&letter, site) in zip(letters, sites) {
        for (count, &own) in zip(&mut counts, site) {
            *count += u8::from(own == letter);
        }
    }
    counts
}

/// The relatives that have been found, beside each sequence's own copies.
pub(super) struct Tally {
    pub(super) counts: Vec<u32>,
    /// A forest of clusters, each with its first sequence as its root.
    parents: Vec<usize>,
}

impl Tally {
    pub(super) fn new(rows: usize) -> Self {
        Self {
            counts: vec![0; rows],
            parents: (0..rows).collect(),
        }
    }

    pub(super) fn root(&mut self, mut row: usize) -> usize {
        while self.parents[row] != row {
            self.parents[row] = self.parents[self.parents[row]];
            row = self.parents[row];
        }
        row
    }

    /// Joins two clusters, and gives their root.
    fn link(&mut self, first: usize, second: usize) -> usize {
        let roots = [self.root(first), self.root(second)];
        let root = roots[0].min(roots[1]);
        self.parents[roots[0].max(roots[1])] = root;
        root
    }

    fn join(mut self, other: Self) -> Self {
        for (row, (count, parent)) in zip(other.counts, other.parents).enumerate() {
            self.counts[row] += count;
            self.link(row, parent);
        }
        self
    }
}
