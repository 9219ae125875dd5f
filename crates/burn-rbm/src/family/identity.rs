//! Which sequences are nearly the same.

use std::collections::HashMap;

use super::comparison::{Table, Tally};
use crate::error::{require, require_size, require_some};
use crate::{Error, Generator, Result, RowWeights};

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
        let rows = letters.len() / sites;
        let fits = u32::try_from(rows.max(sites)).is_ok();
        require(
            fits,
            "the size of an alignment",
            "below 2³² each way",
            rows.max(sites),
        )?;
        if rows == 0 {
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
            tally = Table::new(&distinct, &copies, most_differences as u32).tally(progress);
        }
        let count = |&kind: &usize| (copies[kind] + tally.counts[kind]) as usize;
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
