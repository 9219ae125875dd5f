//! `rbm export`.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::{Activation, Backend};
use serde::Serialize;

use super::model_and_data::ModelArgument;
use crate::console::Console;
use crate::files::require_extension;
use crate::written::Written;

#[derive(clap::Args)]
pub(crate) struct Export {
    #[command(flatten)]
    model: ModelArgument,
    /// The archive to write. An RBM gives weight (visible × hidden), visible_bias and hidden_bias, with a classifier's label units last; a stack or network gives convolutions.N.*, layers.N.*, head.* and shortcut.*, as PyTorch's nn.Conv2d and nn.Linear take them
    #[arg(long, value_name = "FILE.npz")]
    out: PathBuf,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    written: Written,
    /// What follows each of a network's `layers`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    activations: Vec<Activation>,
}

impl Export {
    pub(super) fn run(self, backend: Backend, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["npz"])?;
        self.model.prepare_output(&self.out, None)?;
        let fitted = self.model.load(backend, console)?;
        // The lowest layer of a stack keeps a stack's layout.
        let export = match self.model.depth {
            Some(_) => fitted.export_layers()?,
            None => fitted.export()?,
        };
        export.save(&self.out)?;
        let names = Vec::from_iter(export.arrays.iter().map(|array| &array.name[..]));
        let written = Written::new(&self.out, names.join(", "));
        console.result(&Report {
            written,
            activations: export.activations,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.written)?;
        let names = Vec::from_iter(self.activations.iter().map(ToString::to_string));
        if !names.is_empty() {
            write!(
                formatter,
                "\nthe layers are followed by {}",
                names.join(", ")
            )?;
        }
        Ok(())
    }
}
