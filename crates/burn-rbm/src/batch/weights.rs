//! How much each row of a data set counts.

use std::iter::repeat_n;
use std::sync::Arc;

use burn_rbm_kernels::Noise;

use crate::{Error, Generator, Result};

/// Beyond this sum `f64` cannot count, and every number is whole.
const MOST_COUNT: f64 = (1u64 << 53) as f64;

/// Counts make an epoch no longer than this. A model hardly overfits so many rows.
const MOST_REPEATED_ROWS: usize = 20_000;

/// From this count on, a binomial is drawn as a normal number.
const MANY_TRIALS: f64 = 200.0;

/// A weight for each row. A weight of 2 equals the row twice, and a weight of 0 equals no row.
///
/// Whole numbers are *counts*: the data stands for as many rows as they sum to. Any other weights
/// count only relative to each other, and the data stands for as many rows as have a weight above 0.
/// That number matters wherever a prior meets the data, as in the smoothing of
/// [`BaseRates`](crate::BaseRates).
///
/// Give them to a data set with [`Weighted`](crate::Weighted). A clone shares their values.
#[derive(Clone, Debug, PartialEq)]
pub struct RowWeights {
    /// They sum to the `total`.
    values: Arc<[f64]>,
    total: f64,
    present: usize,
    are_counts: bool,
}

impl RowWeights {
    /// Refuses a weight that is negative or not finite, and weights that are all zero.
    pub fn new(weights: impl IntoIterator<Item = impl Into<f64>>) -> Result<Self> {
        let values = Vec::from_iter(weights.into_iter().map(Into::into));
        let is_valid = |weight: f64| weight.is_finite() && weight >= 0.0;
        if let Some(row) = values.iter().position(|&weight| !is_valid(weight)) {
            let weight = values[row];
            return Err(Error::RowWeight { row, weight });
        }
        let are_whole = values.iter().all(|weight| weight.fract() == 0.0);
        let are_counts = are_whole && values.iter().sum::<f64>() <= MOST_COUNT;
        Self::of_kind(values, are_counts)
    }

    fn of_kind(mut values: Vec<f64>, are_counts: bool) -> Result<Self> {
        let largest = values.iter().copied().fold(0.0, f64::max);
        if largest == 0.0 {
            return Err(Error::ZeroWeights);
        }
        let present = |values: &[f64]| values.iter().filter(|&&weight| weight > 0.0).count();
        if !are_counts {
            // Dividing first keeps the sum in range.
            values.iter_mut().for_each(|weight| *weight /= largest);
            let scale = present(&values) as f64 / values.iter().sum::<f64>();
            values.iter_mut().for_each(|weight| *weight *= scale);
        }
        Ok(Self {
            total: values.iter().sum(),
            present: present(&values),
            values: values.into(),
            are_counts,
        })
    }

    /// The counts, or else the weights scaled so that they sum to the [`total`](Self::total).
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Whether they are counts, and not relative.
    pub fn are_counts(&self) -> bool {
        self.are_counts
    }

    /// The number of rows that the data stands for.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// The rows whose weight is above zero.
    pub fn present_rows(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.values.len()).filter(|&row| self.values[row] > 0.0)
    }

    /// The number of rows that an epoch draws: one for each row that is present. Counts raise that to
    /// their sum, but not above 20,000.
    pub fn epoch_rows(&self) -> usize {
        (self.total.round() as usize).min(self.present.max(MOST_REPEATED_ROWS))
    }

    /// The weights of these `rows`, which must not all be zero.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        super::require_rows(rows, self.values.len())?;
        let values = rows.iter().map(|&row| self.values[row]);
        Self::of_kind(values.collect(), self.are_counts)
    }

    /// `count` row numbers in a random order, each as often as its share of the weight calls for, on
    /// average and to within two. Use them for a loop of your own, or for burn's `Learner`.
    pub fn draw(&self, count: usize, generator: &mut Generator) -> Vec<usize> {
        let rows = self.repeated(count, generator);
        let order = generator.permutation(count);
        order.into_iter().map(|place| rows[place]).collect()
    }

    /// The counts that are kept and those that are held out, if each of the rows that they stand for
    /// is held out with the probability `share`.
    ///
    /// It is `None` if there is no count above 1, or if a part would be empty. Whole rows are then to
    /// be held out.
    pub fn split_counts(&self, share: f64, generator: &mut Generator) -> Option<[Self; 2]> {
        if !self.are_counts || self.total == self.present as f64 {
            return None;
        }
        let noise = generator.noise();
        let counts = self.values.iter().zip(0..);
        let held = counts.map(|(&count, row)| binomial(count, share, noise.child(row)));
        let held = Vec::from_iter(held);
        let pairs = self.values.iter().zip(&held);
        let kept = pairs.map(|(count, held)| count - held).collect();
        Some([
            Self::of_kind(kept, true).ok()?,
            Self::of_kind(held, true).ok()?,
        ])
    }

    pub(crate) fn present(&self) -> usize {
        self.present
    }

    /// How often each row comes among `count` draws. The generator does not move on, so that the
    /// shuffle which follows is that of data without weights.
    ///
    /// The rows lie end to end along `count` units of length, and each unit has one random point. So
    /// counts that sum to `count` come out exactly.
    pub(crate) fn copies(&self, count: usize, generator: &Generator) -> Vec<usize> {
        let noise = generator.clone().noise().child(u64::MAX);
        let points_below = |end: f64| {
            let whole = end as u64;
            whole as usize + usize::from(uniform(noise.child(whole)) < end.fract())
        };
        let mut sum = 0.0;
        let mut before = 0;
        let copies = |weight: &f64| {
            sum += weight;
            let below = points_below(sum / self.total * count as f64);
            below - std::mem::replace(&mut before, below)
        };
        self.values.iter().map(copies).collect()
    }

    /// The row of each of those draws, in the data's order.
    pub(crate) fn repeated(&self, count: usize, generator: &Generator) -> Vec<usize> {
        let copies = self.copies(count, generator).into_iter().enumerate();
        copies
            .flat_map(|(row, copies)| repeat_n(row, copies))
            .collect()
    }

    /// Tells one set of weights from another.
    pub(crate) fn digest(&self) -> u64 {
        let bits = self.values.iter().map(|weight| weight.abs().to_bits());
        bits.fold(Noise::new(0), Noise::child).bits()
    }
}

/// It stays clear of 0 and 1 by more than the rounding of a sum of weights.
fn uniform(noise: Noise) -> f64 {
    ((noise.bits() >> 40) as f64 + 0.5) / f64::from(1 << 24)
}

fn binomial(trials: f64, share: f64, noise: Noise) -> f64 {
    if trials < MANY_TRIALS {
        let succeeds = |&trial: &u64| uniform(noise.child(trial)) < share;
        return (0..trials as u64).filter(succeeds).count() as f64;
    }
    let deviation = (trials * share * (1.0 - share)).sqrt();
    let offset = Generator::rooted(noise).normals([1, 1], deviation)[0];
    (trials * share + f64::from(offset))
        .round()
        .max(0.0)
        .min(trials)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn weights_that_mean_nothing_are_refused() {
        for bad in [-1.0, f64::NAN, f64::INFINITY] {
            let error = RowWeights::new([1.0, bad]).unwrap_err();
            assert!(matches!(error, Error::RowWeight { row: 1, .. }), "{error}");
        }
        for none in [&[0.0, -0.0][..], &[]] {
            let weights = RowWeights::new(none.iter().copied());
            assert!(matches!(weights, Err(Error::ZeroWeights)));
        }
    }

    #[test]
    fn counts_stand_for_their_sum_and_other_weights_have_no_scale() {
        let few = RowWeights::new([3, 0, 1]).unwrap();
        assert_eq!((few.total(), few.epoch_rows()), (4.0, 4));
        let many = RowWeights::new([20_000; 50]).unwrap();
        assert_eq!((many.total(), many.epoch_rows()), (1e6, MOST_REPEATED_ROWS));
        for scale in [1e-300, 0.25, 100.5, 1e300] {
            let relative = RowWeights::new([3.0 * scale, 0.0, scale]).unwrap();
            assert_close(relative.values(), &[1.5, 0.0, 0.5], 1e-12);
            assert_eq!(relative.epoch_rows(), 2);
        }
    }

    #[test]
    fn each_row_is_drawn_in_proportion_to_its_weight() {
        let weights = RowWeights::new([0.0, 0.01, 0.55, 0.0, 0.3, 0.14, 0.0]).unwrap();
        let expected = Vec::from_iter(weights.values().iter().map(|w| 3.0 * w / weights.total()));
        let mut generator = Generator::new(1);
        let mut means = [0.0; 7];
        for _ in 0..10_000 {
            let rows = weights.draw(3, &mut generator);
            assert!(rows.len() == 3 && rows.iter().all(|row| row % 3 != 0));
            rows.into_iter().for_each(|row| means[row] += 1e-4);
        }
        assert_close(&means, &expected, 0.02);
    }

    /// One offset for all the points would take only the even rows, or only the odd ones.
    #[test]
    fn draws_do_not_fall_in_with_the_order_of_the_rows() {
        let weights = RowWeights::new([0.5; 2000]).unwrap();
        let rows = weights.repeated(1000, &Generator::new(0));
        let even = rows.iter().filter(|&row| row % 2 == 0).count();
        assert!((440..560).contains(&even), "{even}");
    }

    #[test]
    fn held_out_counts_are_binomial() {
        for count in [5.0, 1000.0] {
            let weights = RowWeights::new(vec![count; 4000]).unwrap();
            let [kept, held] = weights.split_counts(0.2, &mut Generator::new(0)).unwrap();
            assert_eq!(kept.total() + held.total(), weights.total());
            let deviation = f64::sqrt(count * 0.2 * 0.8);
            let moment = |power| {
                let scores = held.values().iter();
                let scores = scores.map(|held| (held - 0.2 * count) / deviation);
                scores.map(|score| score.powi(power)).sum::<f64>() / 4000.0
            };
            assert_close(&[moment(1), moment(2)], &[0.0, 1.0], 0.07);
        }
    }
}
