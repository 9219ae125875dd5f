//! `rbm sample`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::SamplingConfig;
use burn_rbm::burn::tensor::Device;
use burn_rbm_data::{RowWriter, write_atomically};

use super::model_and_data::ModelArgument;
use crate::console::Console;
use crate::data::unit_names;
use crate::files::{Written, require_extension};
use crate::pictures::samples_png;

#[derive(clap::Args)]
pub(crate) struct Sample {
    #[command(flatten)]
    model: ModelArgument,
    /// The file to write: .npy or .csv for rows, or .png for a grid of the inputs' means
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The number of rows; each has a chain of its own
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: usize,
    /// The Gibbs steps of each chain
    #[arg(long, value_name = "K", default_value_t = 1000)]
    gibbs_steps: usize,
    /// The seed of the chains
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Sample {
    pub(super) fn run(self, device: &Device, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["npy", "csv", "png"])?;
        let is_picture = require_extension("--out", &self.out, &["png"]).is_ok();
        let file = self.model.load(device)?;
        let config = SamplingConfig::new(self.count)
            .with_gibbs_steps(self.gibbs_steps)
            .with_means(is_picture)
            .with_seed(self.seed);
        let values = file.model().sample(&config)?.try_into_vec_as()?;
        if is_picture {
            write_atomically(&self.out, &samples_png(&file, values)?)?;
        } else {
            let mut writer = RowWriter::create(&self.out, self.count, &unit_names(&file), None)?;
            writer.write(&values)?;
            writer.finish()?;
        }
        console.result(&Written::new(&self.out, format!("{} samples", self.count)))
    }
}
