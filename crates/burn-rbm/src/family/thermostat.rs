//! Sequences at another temperature.

use std::iter::zip;

use super::Landscape;
use crate::error::{require, require_size};
use crate::random::Stream;
use crate::{BaseRates, Generator, Rbm, Result};

/// Takes sequences from a family's model to the distribution `exp(−F/T)`. Below a temperature of 1
/// they are likelier and more alike.
///
/// Scaling the weights would heat the hidden units too, and give another distribution. So this
/// takes Metropolis steps on the free energy itself, a site at a time.
pub struct Thermostat {
    landscape: Landscape,
    temperature: f32,
    /// For each site, the chance that each letter is proposed.
    proposals: Vec<f32>,
    is_held: Vec<bool>,
    generator: Generator,
}

/// The state of the chains, each of which has a row of all three.
struct Chains<'a> {
    letters: &'a mut [u8],
    inputs: Vec<f32>,
    log_partitions: Vec<f32>,
}

/// A letter that a chain may take, and what speaks for it beside the hidden units.
struct Proposal {
    chain: usize,
    letter: u8,
    bias_gain: f32,
    /// The Metropolis test's limit on the gain in `−F/T`.
    least_gain: f32,
}

impl Thermostat {
    /// One for an RBM whose visible units are categorical groups of one size.
    pub fn new(rbm: &Rbm, temperature: f64, seed: u64) -> Result<Self> {
        let is_valid = (0.001..=1000.0).contains(&temperature);
        let expected = "from 0.001 to 1,000";
        require(is_valid, "the temperature", expected, temperature)?;
        let landscape = Landscape::new(rbm)?;
        let noise = Generator::stream(seed, Stream::Samples).noise();
        Ok(Self {
            temperature: temperature as f32,
            proposals: vec![1.0 / landscape.letters as f32; rbm.dims()[0]],
            is_held: vec![false; landscape.sites()],
            generator: Generator::rooted(noise.child(u64::MAX)),
            landscape,
        })
    }

    /// Proposes the letters that are common in the data more often, which speeds the chains.
    pub fn with_base_rates(mut self, rates: &BaseRates) -> Result<Self> {
        let means = rates.means();
        require_size("base rates", self.proposals.len(), means.len())?;
        // The root leaves a rare letter its chance.
        self.proposals = means.into_iter().map(f32::sqrt).collect();
        for site in self.proposals.chunks_exact_mut(self.landscape.letters) {
            let sum: f32 = site.iter().sum();
            site.iter_mut().for_each(|chance| *chance /= sum);
        }
        Ok(self)
    }

    /// Leaves each site as it is for which `is_held` is true.
    pub fn with_held_sites(self, is_held: Vec<bool>) -> Result<Self> {
        require_size("sites", self.is_held.len(), is_held.len())?;
        Ok(Self { is_held, ..self })
    }

    /// Runs a chain from each sequence in `letters` for so many `sweeps` over the sites. The
    /// temperature moves from 1 in the first half of them. `progress` hears the share that is done.
    pub fn apply(
        &mut self,
        letters: &mut [u8],
        sweeps: usize,
        mut progress: impl FnMut(f64),
    ) -> Result<()> {
        let landscape = &self.landscape;
        let sites = landscape.sites();
        let whole = letters.len().max(1).next_multiple_of(sites);
        require_size("letters", whole, letters.len())?;
        landscape.check(letters)?;
        for sweep in 1..=sweeps {
            let share = (2.0 * sweep as f32 / sweeps as f32).min(1.0);
            let beta = self.temperature.powf(-share);
            // Each sweep starts from fresh sums, so that rounding cannot pile up.
            let rows = letters.chunks_exact(sites);
            let inputs = Vec::from_iter(rows.flat_map(|row| self.landscape.inputs(row)));
            let mut chains = Chains {
                log_partitions: (self.landscape.log_partitions)(inputs.clone()),
                inputs,
                letters,
            };
            for site in 0..sites {
                if !self.is_held[site] {
                    self.step(&mut chains, site, beta);
                }
            }
            progress(sweep as f64 / sweeps as f64);
        }
        Ok(())
    }

    fn step(&mut self, chains: &mut Chains<'_>, site: usize, beta: f32) {
        let Landscape {
            letters, hidden, ..
        } = self.landscape;
        let sites = self.is_held.len();
        let chances = &self.proposals[site * letters..][..letters];
        let count = chains.log_partitions.len();
        let [picks, tests] = [(); 2].map(|()| self.generator.noise().uniforms([1, count]));

        let mut proposals = Vec::new();
        let mut inputs = Vec::new();
        for (chain, (pick, test)) in zip(picks, tests).enumerate() {
            let own = chains.letters[chain * sites + site];
            let letter = chosen(chances, pick);
            if letter == own {
                continue;
            }
            let start = inputs.len();
            inputs.extend_from_slice(&chains.inputs[chain * hidden..][..hidden]);
            let odds = chances[usize::from(letter)] / chances[usize::from(own)];
            proposals.push(Proposal {
                chain,
                letter,
                bias_gain: (self.landscape).replace(&mut inputs[start..], site, [own, letter]),
                least_gain: ((1.0 - test) * odds).ln(),
            });
        }
        if proposals.is_empty() {
            return;
        }

        let log_partitions = (self.landscape.log_partitions)(inputs.clone());
        let outcomes = zip(inputs.chunks_exact(hidden), log_partitions);
        for (proposal, (inputs, log_partition)) in zip(proposals, outcomes) {
            let chain = proposal.chain;
            let gain = proposal.bias_gain + (log_partition - chains.log_partitions[chain]);
            if beta * gain >= proposal.least_gain {
                chains.letters[chain * sites + site] = proposal.letter;
                chains.inputs[chain * hidden..][..hidden].copy_from_slice(inputs);
                chains.log_partitions[chain] = log_partition;
            }
        }
    }
}

/// The letter that a `uniform` number picks.
fn chosen(chances: &[f32], mut uniform: f32) -> u8 {
    let place = chances.iter().position(|chance| {
        uniform -= chance;
        uniform < 0.0
    });
    place.unwrap_or(chances.len() - 1) as u8
}
