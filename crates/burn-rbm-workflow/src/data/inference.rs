//! Which units suit the columns of numbers that the user has said nothing of.

use burn_rbm::Preprocessing;
use burn_rbm_data::Dataset;

use super::census::{NEAR_END, Shades, Tally};
use super::counts::{are_counts, could_be_counts};
use super::scaling::are_image_bytes;

/// A binary unit has the variance `p(1 − p)` whatever its column has. Values that vary much less
/// drown in it, and the features come out constant. Pictures of digits have 0.5 to 0.8 of it, and
/// measurements that are scaled to 0–1 under 0.35.
const LEAST_CONTRAST: f64 = 0.4;
/// Ink on a ground is mostly black or white, where measurements gather in the middle.
const LEAST_AT_ENDS: f64 = 0.4;

/// A table of words in texts has at least so many columns, and at most this share of its cells set.
const WIDE: usize = 256;
const SPARSE: f64 = 0.1;
/// Some text repeats a word more often than this, where genotypes and grades end.
const HIGHEST_GRADE: f32 = 5.0;

/// Among zeros and ones, one cell in so many is a slip.
const SLIPS: usize = 100;
/// Among zeros and ones, one value as far from 0 as this is a code for a gap, such as 9 or −999.
const SMALLEST_CODE: f32 = 7.0;

/// Fewer cells than these have only two values by chance.
const FEWEST_FOR_A_PAIR: usize = 8;
/// Among counts or ratings, two values are all that a column can have only if the rarer is in one
/// cell of so many, and in so many cells.
const COMMON: usize = 5;
const OFTEN: usize = 15;

/// What one column is taken as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Guess {
    /// A binary unit, and the values that off and on stand for.
    Binary([f32; 2]),
    Real,
    Count,
}

const ZERO_OR_ONE: Guess = Guess::Binary([0.0, 1.0]);

/// What the values of the binary units mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Meaning {
    #[default]
    States,
    Probabilities,
    ImageBytes,
    /// A unit is on where its value is above zero.
    Presence,
}

impl Meaning {
    pub(super) fn step(self) -> Option<Preprocessing> {
        match self {
            Self::States | Self::Probabilities => None,
            Self::ImageBytes => Some(Preprocessing::ImageBytes),
            Self::Presence => Some(Preprocessing::Threshold { at: 0.0 }),
        }
    }
}

/// Some columns of numbers, which are judged together.
pub(super) struct Numbers<'a> {
    dataset: &'a Dataset,
    columns: &'a [usize],
    tallies: Vec<&'a Tally>,
}

impl<'a> Numbers<'a> {
    /// `tallies` has one for each column of the data set.
    pub(super) fn new(dataset: &'a Dataset, columns: &'a [usize], tallies: &'a [Tally]) -> Self {
        Self {
            dataset,
            columns,
            tallies: columns.iter().map(|&column| &tallies[column]).collect(),
        }
    }

    /// A guess for each column, and what the binary ones hold.
    pub(super) fn infer(&self) -> (Vec<Guess>, Meaning) {
        let all = |guess| vec![guess; self.columns.len()];
        if let Some(pair) = self.shared_pair() {
            (all(Guess::Binary(pair)), Meaning::States)
        } else if self.are_image_bytes() && self.behave_as_probabilities(255.0) {
            (all(ZERO_OR_ONE), Meaning::ImageBytes)
        } else if self.are_near_unit_range() && self.behave_as_probabilities(1.0) {
            (all(ZERO_OR_ONE), Meaning::Probabilities)
        } else if self.are_occurrences() {
            (self.occurrences(), Meaning::Presence)
        } else if self.are_binary_with_slips() {
            (all(ZERO_OR_ONE), Meaning::States)
        } else if self.dataset.image_shape().is_some() || self.dataset.colour_shape().is_some() {
            (all(Guess::Real), Meaning::States)
        } else {
            (self.one_by_one(), Meaning::States)
        }
    }

    pub(super) fn are_image_bytes(&self) -> bool {
        let are_bytes = |tally: &&Tally| tally.is_whole && tally.min >= 0.0;
        self.tallies.iter().all(are_bytes)
            && are_image_bytes(self.dataset, self.columns, self.max())
    }

    /// The two values that are all that the columns hold, if there are no more.
    fn shared_pair(&self) -> Option<[f32; 2]> {
        if self.tallies.iter().all(|tally| tally.others() == 0) {
            return Some([0.0, 1.0]);
        }
        let pair = [self.min(), self.max()];
        let has_no_other = |tally: &&Tally| {
            let values = tally.values();
            values.is_some_and(|values| values.iter().all(|(value, _)| pair.contains(value)))
        };
        let varies = self.tallies.iter().any(|tally| tally.pair().is_some());
        let is_shared = varies && is_usable(pair) && self.tallies.iter().all(has_no_other);
        is_shared.then_some(pair)
    }

    fn min(&self) -> f32 {
        let lowest = self.tallies.iter().map(|tally| tally.min);
        lowest.fold(f32::INFINITY, f32::min)
    }

    fn max(&self) -> f32 {
        let highest = self.tallies.iter().map(|tally| tally.max);
        highest.fold(f32::NEG_INFINITY, f32::max)
    }

    fn total(&self, count: impl Fn(&Tally) -> usize) -> usize {
        self.tallies.iter().map(|tally| count(tally)).sum()
    }

    fn are_near_unit_range(&self) -> bool {
        self.min() >= -NEAR_END && self.max() <= 1.0 + NEAR_END
    }

    /// Columns of two values do not count, or flags would vouch for the measurements beside them.
    fn behave_as_probabilities(&self, full: f32) -> bool {
        let columns = self.columns.iter().zip(&self.tallies);
        let graded = columns.filter(|(_, tally)| tally.is_graded());
        let graded = Vec::from_iter(graded.map(|(&column, _)| column));
        if graded.is_empty() {
            return false;
        }
        let shades = Shades::of(self.dataset, &graded, full);
        shades.contrast >= LEAST_CONTRAST && shades.at_ends >= LEAST_AT_ENDS
    }

    /// Whether they are like the counts or weights of words in texts. Standardizing such a column
    /// would turn each rare word into an outlier.
    fn are_occurrences(&self) -> bool {
        let nonzero = self.total(|tally| tally.nonzero);
        let is_sparse = self.columns.len() >= WIDE
            && nonzero as f64 <= SPARSE * self.total(|tally| tally.known) as f64;
        let are_counts = self.tallies.iter().all(|tally| tally.is_whole)
            && 2 * self.total(|tally| tally.ones) >= nonzero
            && self.max() > HIGHEST_GRADE;
        let graded = self.total(|tally| usize::from(tally.others() > 0));
        let rare =
            self.total(|tally| usize::from(tally.others() > 0 && tally.zeros() > tally.nonzero));
        // One-hot columns with a few measurements beside them are sparse too.
        let are_alike = 5 * rare >= 4 * graded && 10 * graded >= self.columns.len();
        is_sparse && self.min() >= 0.0 && (are_counts || self.max() <= 1.0) && are_alike
    }

    /// A column that is never zero would always be present.
    fn occurrences(&self) -> Vec<Guess> {
        let guess = |tally: &&Tally| match tally.min > 0.0 && tally.max > tally.min {
            true => Guess::Real,
            false => ZERO_OR_ONE,
        };
        self.tallies.iter().map(guess).collect()
    }

    fn are_binary_with_slips(&self) -> bool {
        let slips = |tally: &Tally| if has_code(tally) { 0 } else { tally.others() };
        let has_few = |tally: &&Tally| {
            let is_near = tally.min >= -1.0 && tally.max <= 2.0;
            let is_flag = tally.ones > 0 && (is_near || tally.values().is_some());
            slips(tally) == 0 || is_flag && slips(tally) <= (tally.known / SLIPS).max(1)
        };
        // What many columns have is no slip, however rare.
        let with_slips = self.total(|tally| usize::from(slips(tally) > 0));
        self.tallies.iter().all(has_few)
            && with_slips <= (self.columns.len() / 20).max(2)
            && 20 * self.total(slips) <= self.total(|tally| tally.ones)
    }

    fn one_by_one(&self) -> Vec<Guess> {
        let scale = self.common_scale();
        let has_graded = self.tallies.iter().any(|tally| tally.is_graded());
        let has_counts = are_counts(&self.tallies);
        let number = |tally: &Tally| match has_counts && could_be_counts(tally) {
            true => Guess::Count,
            false => Guess::Real,
        };
        let guess = |tally: &&Tally| match own_pair(tally) {
            _ if has_code(tally) && scale.is_none() => ZERO_OR_ONE,
            Some(_) if scale.is_some_and(|scale| is_thin_end(tally, scale)) => number(tally),
            Some(_) if has_graded && !tally.is_whole && rarer(tally) < OFTEN => Guess::Real,
            Some(pair) => Guess::Binary(pair),
            None => number(tally),
        };
        self.tallies.iter().map(guess).collect()
    }

    /// If the table is of whole numbers with several values, as counts, ratings and genotypes are:
    /// the range that half of those columns reach on either side.
    fn common_scale(&self) -> Option<[f32; 2]> {
        let graded = self.tallies.iter();
        let graded = Vec::from_iter(graded.filter(|tally| tally.is_graded() && !has_code(tally)));
        let whole = Vec::from_iter(graded.iter().filter(|tally| tally.is_whole));
        let pairs = self.total(|tally| usize::from(tally.pair().is_some() || has_code(tally)));
        // Where a 2 is rare, it is by chance that other columns have none.
        let mostly_ones = whole.iter().filter(|tally| tally.ones > 2 * tally.others());
        let are_most = whole.len() > 2 * pairs || mostly_ones.count() > (pairs / 20).max(2);
        if !are_most || 10 * whole.len() < 9 * graded.len() {
            return None;
        }
        let median = |end: fn(&Tally) -> f32| {
            let mut ends = Vec::from_iter(whole.iter().map(|tally| end(tally)));
            ends.sort_by(f32::total_cmp);
            ends[ends.len() / 2]
        };
        Some([median(|tally| tally.min), median(|tally| tally.max)])
    }
}

fn is_usable([off, on]: [f32; 2]) -> bool {
    (on - off).is_normal()
}

fn own_pair(tally: &Tally) -> Option<[f32; 2]> {
    let is_no_chance = tally.others() == 0 || tally.known >= FEWEST_FOR_A_PAIR;
    tally.pair().filter(|&pair| is_no_chance && is_usable(pair))
}

/// Whether it has zeros, ones, and one far value that stands for a gap.
fn has_code(tally: &Tally) -> bool {
    let is_far = tally.min <= -SMALLEST_CODE || tally.max >= SMALLEST_CODE;
    tally.values().is_some_and(|values| values.len() == 3)
        && tally.ones > 0
        && tally.zeros() > 0
        && is_far
        && 2 * tally.others() < tally.known
}

/// Whether a column of two values looks like the others on this scale, with less to show.
fn is_thin_end(tally: &Tally, [low, high]: [f32; 2]) -> bool {
    let is_rare = COMMON * rarer(tally) < tally.known || rarer(tally) < OFTEN;
    is_rare && low <= tally.min && tally.max <= high
}

/// The cells that have the rarer of a column's two values.
fn rarer(tally: &Tally) -> usize {
    let counts = tally.values().into_iter().flatten();
    counts.map(|&(_, count)| count).min().unwrap_or(0)
}
