//! Seeded randomness that does not go through burn's process-wide generator.

use std::collections::HashMap;

use burn::Tensor;
use burn_rbm_kernels::Noise;

use crate::tensors::tensor;

/// A seeded source of random numbers. It gives the same numbers on every backend, and moves on
/// with each use, so that no two calls replay the same noise.
#[derive(Clone, Debug)]
pub struct Generator {
    root: Noise,
    uses: u64,
}

/// The purposes that one seed serves. Each gets numbers of its own.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    User = 0,
    Weights = 1,
    Shuffle = 2,
    Gibbs = 3,
    Inputs = 4,
    Monitor = 5,
    Dropout = 6,
    Binarized = 7,
    Annealing = 8,
    Rows = 9,
    LabelWeights = 10,
    Samples = 11,
    Gaps = 12,
    Reservoir = 13,
    Clusters = 14,
}

impl Generator {
    /// A generator that `seed` determines.
    pub fn new(seed: u64) -> Self {
        Self::stream(seed, Stream::User)
    }

    /// The numbers `0..length` in a random order.
    pub fn permutation(&mut self, length: usize) -> Vec<usize> {
        let noise = self.noise();
        let mut order: Vec<usize> = (0..length).collect();
        for last in (1..length).rev() {
            order.swap(last, partner(noise, last));
        }
        order
    }

    /// The first `count` numbers of a [`permutation`](Self::permutation), without holding the rest.
    pub(crate) fn choose(&mut self, count: usize, length: usize) -> Vec<usize> {
        let noise = self.noise();
        let count = count.min(length);
        // Undoing the swaps, the latest first, leads each place back to the number that fills it.
        let mut numbers = Vec::from_iter(0..count);
        let mut places: HashMap<usize, usize> = (0..count).zip(0..count).collect();
        for last in 1..length {
            let partner = partner(noise, last);
            let at_partner = places.remove(&partner);
            let at_last = (last < count).then(|| places.remove(&last)).flatten();
            for (place, number) in [(at_partner, last), (at_last, partner)] {
                if let Some(place) = place {
                    numbers[place] = number;
                    places.insert(number, place);
                }
            }
        }
        numbers
    }

    /// Uniform numbers from 0 to below 1, in the shape and the precision of `like` and on its device.
    pub fn uniform_like(&mut self, like: &Tensor<2>) -> Tensor<2> {
        shaped_like(self.noise().uniforms(like.dims()), like)
    }

    /// The same with standard normal numbers.
    pub fn normal_like(&mut self, like: &Tensor<2>) -> Tensor<2> {
        shaped_like(self.normals(like.dims(), 1.0), like)
    }

    pub(crate) fn stream(seed: u64, stream: Stream) -> Self {
        Self::rooted(Noise::new(seed).child(stream as u64))
    }

    pub(crate) fn rooted(root: Noise) -> Self {
        Self { root, uses: 0 }
    }

    /// Goes to numbers that fewer than `steps` steps of training have not reached.
    #[cfg(feature = "train")]
    pub(crate) fn skip_steps(&mut self, steps: u64) {
        self.uses = steps << 20;
    }

    /// The same generator after so many `uses` in all.
    pub(crate) fn after(self, uses: u64) -> Self {
        Self { uses, ..self }
    }

    /// Has its keys give the numbers of the rows from this one on.
    pub(crate) fn start_at(&mut self, row: usize) {
        self.root = self.root.starting_at(row);
    }

    pub(crate) fn uses(&self) -> u64 {
        self.uses
    }

    /// A key that has not been used before.
    pub(crate) fn noise(&mut self) -> Noise {
        self.uses += 1;
        self.root.child(self.uses)
    }

    /// Normal numbers around zero, by the Box–Muller transform.
    pub(crate) fn normals(&mut self, dims: [usize; 2], deviation: f64) -> Vec<f32> {
        let mut values = self.noise().uniforms(dims);
        for (value, turn) in values.iter_mut().zip(self.noise().uniforms(dims)) {
            let radius = (-2.0 * (1.0 - f64::from(*value)).ln()).sqrt();
            *value = (deviation * radius * (std::f64::consts::TAU * f64::from(turn)).cos()) as f32;
        }
        values
    }
}

/// The position up to `last` that the Fisher–Yates shuffle swaps `last` with.
fn partner(noise: Noise, last: usize) -> usize {
    let bits = u128::from(noise.child(last as u64).bits());
    ((bits * (last as u128 + 1)) >> 64) as usize
}

fn shaped_like(values: Vec<f32>, like: &Tensor<2>) -> Tensor<2> {
    tensor(values, like.dims(), &like.device()).cast(like.dtype())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_permutation_is_equally_likely() {
        let mut generator = Generator::new(3);
        let mut counts = HashMap::new();
        for _ in 0..24_000 {
            *counts.entry(generator.permutation(4)).or_insert(0.0) += 1.0;
        }
        assert_eq!(counts.len(), 24);
        let deviation = 1000f64.sqrt();
        assert!(
            counts
                .values()
                .all(|count: &f64| (count - 1000.0).abs() < 4.0 * deviation)
        );
    }

    #[test]
    fn a_choice_is_the_start_of_the_permutation() {
        for (seed, count, length) in [(0, 0, 0), (1, 1, 9), (2, 9, 9), (3, 12, 9), (4, 70, 5000)] {
            let mut expected = Generator::new(seed).permutation(length);
            expected.truncate(count);
            assert_eq!(Generator::new(seed).choose(count, length), expected);
        }
    }

    #[test]
    fn normals_have_the_normal_moments() {
        let values = Generator::new(0).normals([400, 500], 2.0);
        let moment = |power| {
            values
                .iter()
                .map(|&x| f64::from(x).powi(power))
                .sum::<f64>()
                / 2e5
        };
        assert!(moment(1).abs() < 0.02 && (moment(2) - 4.0).abs() < 0.06);
        assert!((moment(4) - 48.0).abs() < 1.5);
    }
}
