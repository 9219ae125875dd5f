//! `rbm plot`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::burn::tensor::Device;

use crate::console::Console;
use crate::failure::wrong_call;
use crate::files::{Written, load_model, require_extension};
use crate::pictures::{DEFAULT_FILTERS, filters_png};

#[derive(clap::Args)]
pub(crate) struct Plot {
    /// A model file, or the folder of a run
    model: PathBuf,
    /// The picture to write: .png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How many filters to draw, those with the largest weights first
    #[arg(long, value_name = "N", default_value_t = DEFAULT_FILTERS)]
    count: usize,
}

impl Plot {
    pub(super) fn run(self, device: &Device, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["png"])?;
        if self.count == 0 {
            return Err(wrong_call!("--count must be at least 1"));
        }
        let model = load_model(&self.model, device)?;
        burn_rbm_data::write_atomically(&self.out, &filters_png(&model, self.count)?)?;
        console.result(&Written::new(
            &self.out,
            format!("{} filters", self.count.min(model.model().dims()[1])),
        ))
    }
}
