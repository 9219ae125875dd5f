//! The settings of chains in a trained model.

use burn_rbm::{Simulator, SimulatorConfig};
use serde::{Deserialize, Serialize};

use super::Fitted;
use crate::data::models_inputs;
#[cfg(feature = "clap")]
use crate::declaration::flags;
use crate::declaration::settings;
use crate::error::{Result, SettingError};
use crate::observer::Warning;

/// How a chain gets to the model's distribution.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ChainSampler {
    /// It is cooled from the base rates.
    Gibbs,
    /// It swaps with hotter copies.
    Tempering,
    /// It climbs the ladder of a model that was trained by trajectory tempering.
    Trajectory,
}

settings! {
    /// The chains that sample or impute.
    pub struct ChainSettings {
        /// Cool each chain from the base rates (gibbs), swap it with hotter copies (tempering), or lead it up the model's ladder (trajectory) [default: trajectory if it has one, else gibbs]
        #[arg(long, value_parser = flags::word::<ChainSampler>())]
        sampler: Option<ChainSampler> => ChainSampler::Gibbs,
        /// The number of temperatures; it implies --sampler tempering
        #[arg(long, value_name = "N")]
        temperatures: Option<usize> = 30,
        /// The Gibbs steps of each chain [default: 2000 to sample, 400 to impute]
        #[arg(long, value_name = "K")]
        gibbs_steps: Option<usize>,
        /// The seed of the chains
        #[arg(long, value_name = "N")]
        seed: Option<u64> = 0,
    }
}

impl Fitted {
    pub(super) fn simulator<'a>(
        &self,
        chains: &ChainSettings,
        default_steps: usize,
    ) -> Result<Simulator<'a>> {
        let temperatures = match (chains.sampler, chains.temperatures) {
            (Some(ChainSampler::Gibbs | ChainSampler::Trajectory), Some(_)) => {
                return Err(SettingError::IdleTemperatures.into());
            }
            (Some(ChainSampler::Tempering), _) => Some(chains.temperatures()),
            (_, count) => count,
        };
        let mut simulator = SimulatorConfig::new()
            .with_gibbs_steps(chains.gibbs_steps.unwrap_or(default_steps))
            .with_temperatures(temperatures)
            .with_seed(chains.seed())
            .init()?;
        let file = self.file();
        match chains.sampler {
            Some(ChainSampler::Gibbs) => simulator = simulator.without_ladder(),
            Some(ChainSampler::Trajectory) if !file.model().has_ladder() => {
                return Err(SettingError::NoLadder.into());
            }
            _ => {}
        }
        if file.model().rbm().is_ok() && !models_inputs(file) {
            self.observer().warn(Warning::PoorValues);
        }
        Ok(match file.base_rates() {
            Some(rates) => simulator.with_base_rates(rates.clone()),
            None => simulator,
        })
    }
}
