//! Exact draws that take a varying number of random numbers, and so are made one at a time.

use std::convert::Infallible;

use rand_core::TryRng;
use rand_core::utils::fill_bytes_via_next_word;
use rand_distr::{Binomial, Distribution, Poisson, StandardUniform};

use crate::Noise;

/// Below this mean, counting up to a Poisson draw is quicker than rejection.
const SMALL_MEAN: f32 = 40.0;

/// The random numbers of one place in a matrix. Each method gives NaN for a parameter that is NaN.
pub struct Draws {
    key: Noise,
    used: u64,
}

impl Draws {
    /// Those of the value at `index`, which no other value's draw changes.
    pub fn new(noise: Noise, index: usize) -> Self {
        Self {
            key: noise.child(index as u64),
            used: 0,
        }
    }

    /// The successes in so many `trials`.
    pub fn binomial(&mut self, trials: u16, probability: f32) -> f32 {
        let probability = f64::from(probability).clamp(0.0, 1.0);
        let law = Binomial::new(trials.into(), probability);
        law.map_or(f32::NAN, |law| law.sample(self) as f32)
    }

    /// A Poisson count. A mean of 0, or one whose deviation is lost in rounding, is its own draw.
    pub fn poisson(&mut self, mean: f32) -> f32 {
        if mean > 0.0 && mean < SMALL_MEAN {
            return self.small_poisson(mean.into());
        }
        let law = Poisson::new(f64::from(mean));
        law.map_or(mean, |law| law.sample(self) as f32)
    }

    /// By inversion, which takes one random number and needs no setting up.
    fn small_poisson(&mut self, mean: f64) -> f32 {
        let mut left: f64 = StandardUniform.sample(self);
        let mut mass = (-mean).exp();
        let mut count = 0.0;
        while left >= mass && mass > 0.0 {
            left -= mass;
            count += 1.0;
            mass *= mean / count;
        }
        count as f32
    }
}

impl TryRng for Draws {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.try_next_u64().map(|bits| (bits >> 32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.used += 1;
        Ok(self.key.child(self.used).bits())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

/// `ln count!`, and the smooth curve between the whole numbers.
pub fn log_factorial(count: f32) -> f64 {
    libm::lgamma(f64::from(count) + 1.0)
}
