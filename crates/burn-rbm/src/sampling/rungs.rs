//! The temperatures of parallel tempering, and how often neighbours swap.
//!
//! States travel fastest from the hot end to the cold one when all neighbours refuse swaps equally
//! often (Syed, Bouchard-Côté, Deligiannidis and Doucet 2022).

use std::iter::zip;
use std::mem;

use crate::Result;
use crate::error::require;
use crate::state::State;
use crate::state::{Exact, unfit};
use crate::team::Share;

/// Added to each share of refusals, so that no two rungs merge.
const LEAST_REFUSALS: f64 = 0.01;

pub(crate) fn require_temperatures(count: usize) -> Result<()> {
    let valid = (2..=1000).contains(&count);
    require(
        valid,
        "the number of temperatures",
        "from 2 to 1,000",
        count,
    )
}

#[derive(Clone, Debug)]
pub(super) struct Rungs {
    /// The inverse temperatures, which rise from 0 to 1. One alone is 1.
    betas: Vec<f32>,
    /// For each rung and the next, the sum of the swaps' probabilities, and their number.
    tallies: Vec<[f64; 2]>,
    /// The rates before the rungs last moved.
    earlier: Option<Vec<f64>>,
}

impl Rungs {
    pub(super) fn even(count: usize) -> Self {
        let beta = |rung| 1.0 - (count - 1 - rung) as f32 / (count - 1).max(1) as f32;
        Self {
            betas: (0..count).map(beta).collect(),
            tallies: vec![[0.0; 2]; count - 1],
            earlier: None,
        }
    }

    pub(super) fn save(&self, state: &mut State) {
        let exact = |values: &[f64]| Vec::from_iter(values.iter().copied().map(Exact));
        state.put_array("betas", &[self.betas.len()], &self.betas);
        state.put(
            "tallies",
            Vec::from_iter(self.tallies.iter().map(|tally| tally.map(Exact))),
        );
        state.put("earlier_rates", self.earlier.as_deref().map(exact));
    }

    pub(super) fn restored(count: usize, state: &State) -> Result<Self> {
        let tallies = state.get::<Vec<[Exact; 2]>>("tallies")?;
        let earlier = state.get::<Option<Vec<Exact>>>("earlier_rates")?;
        let rungs = Self {
            betas: state.array("betas")?,
            tallies: tallies
                .iter()
                .map(|tally| tally.map(|number| number.0))
                .collect(),
            earlier: earlier.map(|rates| rates.iter().map(|rate| rate.0).collect()),
        };
        let fits = [rungs.betas.len(), rungs.tallies.len() + 1] == [count; 2]
            && (rungs.current_rates().iter()).all(|rate| (0.0..=1.0).contains(rate));
        fits.then_some(rungs).ok_or_else(|| unfit("tallies"))
    }

    pub(super) fn betas(&self) -> &[f32] {
        &self.betas
    }

    pub(super) fn note(&mut self, pair: usize, probability: f32) {
        self.tallies[pair][0] += f64::from(probability);
        self.tallies[pair][1] += 1.0;
    }

    /// Counts what every rank has noted since its rungs were as `before`.
    pub(super) fn pool(&mut self, before: Self, share: &Share) -> Result<()> {
        let own = mem::replace(&mut self.tallies, before.tallies);
        let tallies = self.tallies.as_flattened_mut();
        let news = zip(own.as_flattened(), &*tallies).map(|(now, before)| now - before);
        let news = Vec::from_iter(news.filter(|_| !share.is_idle()));
        for news in share.team.all(news)? {
            zip(&mut *tallies, news).for_each(|(tally, more)| *tally += more);
        }
        Ok(())
    }

    /// The share of the swaps that each pair accepted, up to the last move of the rungs if they
    /// have moved.
    pub(super) fn rates(&self) -> Vec<f64> {
        self.earlier.clone().unwrap_or_else(|| self.current_rates())
    }

    /// Moves the rungs to where their rates would have been equal, and starts to count anew.
    pub(super) fn respace(&mut self) {
        let rates = self.current_rates();
        let refusals = Vec::from_iter(rates.iter().map(|rate| 1.0 - rate + LEAST_REFUSALS));
        let share = refusals.iter().sum::<f64>() / refusals.len() as f64;
        let (old, mut pair, mut below) = (self.betas.clone(), 0, 0.0);
        for rung in 1..refusals.len() {
            while below + refusals[pair] < share * rung as f64 {
                (below, pair) = (below + refusals[pair], pair + 1);
            }
            let within = ((share * rung as f64 - below) / refusals[pair]) as f32;
            self.betas[rung] = old[pair] + within * (old[pair + 1] - old[pair]);
        }
        self.tallies.fill([0.0; 2]);
        self.earlier = Some(rates);
    }

    fn current_rates(&self) -> Vec<f64> {
        (self.tallies.iter().map(|[sum, count]| sum / count.max(1.0))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rungs_move_until_the_rates_are_equal() {
        // With these rates, equal steps of β³ are best.
        let mut rungs = Rungs::even(6);
        for _ in 0..30 {
            for pair in 0..5 {
                let [low, high] = [pair, pair + 1].map(|rung| rungs.betas()[rung].powi(3));
                rungs.note(pair, (3.0 * (low - high)).exp());
            }
            rungs.respace();
        }
        for (rung, beta) in rungs.betas().iter().enumerate() {
            assert!((beta.powi(3) - rung as f32 / 5.0).abs() < 1e-3, "{rungs:?}");
        }
        assert!((rungs.rates().iter()).all(|rate| (rate - (-0.6f64).exp()).abs() < 1e-3));
    }
}
