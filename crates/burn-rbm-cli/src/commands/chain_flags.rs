//! The flags of the commands that run chains in a trained model.

use anyhow::Result;
use burn_rbm::{ModelFile, Simulator, SimulatorConfig};

use crate::console::Console;
use crate::data::models_inputs;
use crate::failure::wrong_call;

const DEFAULT_TEMPERATURES: usize = 30;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    Gibbs,
    Tempering,
}

#[derive(clap::Args)]
pub(super) struct ChainFlags {
    /// Cool each chain from the base rates (gibbs), or swap it with hotter copies (tempering) [default: gibbs]
    #[arg(long)]
    sampler: Option<Method>,
    /// The number of temperatures; it implies --sampler tempering [default: 30]
    #[arg(long, value_name = "N")]
    temperatures: Option<usize>,
    /// The Gibbs steps of each chain [default: 2000 to sample, 400 to impute]
    #[arg(long, value_name = "K")]
    gibbs_steps: Option<usize>,
    /// The seed of the chains
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl ChainFlags {
    pub(super) fn simulator<'a>(
        &self,
        file: &ModelFile,
        default_steps: usize,
        console: Console,
    ) -> Result<Simulator<'a>> {
        let temperatures = match (self.sampler, self.temperatures) {
            (Some(Method::Gibbs), Some(_)) => {
                return Err(wrong_call!("--temperatures needs --sampler tempering"));
            }
            (Some(Method::Tempering), None) => Some(DEFAULT_TEMPERATURES),
            (_, count) => count,
        };
        let simulator = SimulatorConfig::new()
            .with_gibbs_steps(self.gibbs_steps.unwrap_or(default_steps))
            .with_temperatures(temperatures)
            .with_seed(self.seed)
            .init()?;
        if file.model().rbm().is_ok() && !models_inputs(file) {
            console.warn("the model was trained to tell classes apart, so expect poor values; --preset generative trains one for this");
        }
        Ok((file.base_rates().cloned().into_iter()).fold(simulator, Simulator::with_base_rates))
    }
}
