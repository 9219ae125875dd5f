//! `rbm export`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::burn::tensor::Device;

use crate::console::Console;
use crate::files::{Written, load_model, require_extension};

#[derive(clap::Args)]
pub(crate) struct Export {
    /// A model file, or the folder of a run
    model: PathBuf,
    /// The archive to write, with the arrays weight (visible × hidden), visible_bias and hidden_bias; a classifier's label units come last
    #[arg(long, value_name = "FILE.npz")]
    out: PathBuf,
}

impl Export {
    pub(super) fn run(self, device: &Device, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["npz"])?;
        let rbm = load_model(&self.model, device)?.model().rbm().clone();
        let [visible, hidden] = rbm.dims();
        burn_rbm_data::write_npz(
            &self.out,
            &[
                (
                    "weight",
                    &[visible, hidden],
                    &rbm.weight().try_into_vec_as()?,
                ),
                (
                    "visible_bias",
                    &[visible],
                    &rbm.visible_bias().try_into_vec_as()?,
                ),
                (
                    "hidden_bias",
                    &[hidden],
                    &rbm.hidden_bias().try_into_vec_as()?,
                ),
            ],
        )?;
        console.result(&Written::new(
            &self.out,
            "weight, visible_bias and hidden_bias",
        ))
    }
}
