//! `rbm import`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use burn_rbm::{Backend, ModelFile};
use burn_rbm_workflow::{Data, Fitted, WeightLayout};

use crate::console::Console;
use crate::files::prepare_output;
use crate::interrupt::Interrupt;
use crate::run::Folder;
use crate::written::Written;

#[derive(clap::Args)]
pub(crate) struct Import {
    /// The weight matrix, either way round
    #[arg(long, value_name = "DATA")]
    weight: Data,
    /// The visible biases, as a row or a column
    #[arg(long, value_name = "DATA")]
    visible_bias: Data,
    /// The hidden biases, as a row or a column
    #[arg(long, value_name = "DATA")]
    hidden_bias: Data,
    /// Which way round the weights are [default: as the biases say; visible-by-hidden if square]
    #[arg(long)]
    layout: Option<WeightLayout>,
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
}

impl Import {
    pub(super) fn run(self, backend: Backend, console: Console) -> Result<()> {
        prepare_output(
            &self.out,
            [&self.weight, &self.visible_bias, &self.hidden_bias]
                .into_iter()
                .filter_map(Data::file),
        )?;
        protect_existing(&self.out, backend)?;
        let fitted = Fitted::import(
            &self.weight,
            &self.visible_bias,
            &self.hidden_bias,
            self.layout,
            backend,
            console,
        )?;
        let _interrupt = Interrupt::watch();
        fitted.save(&self.out)?;
        let [visible, hidden] = fitted.file().model().dims();
        console.result(&Written::new(
            &self.out,
            format!("a {visible} × {hidden} RBM"),
        ))
    }
}

/// A model file may have any name, so a slip in `--out` could cost any file.
fn protect_existing(out: &Path, backend: Backend) -> Result<()> {
    if Folder::owns(out) {
        bail!("{} belongs to a run; choose another --out", out.display());
    }
    let has_content = out.metadata().is_ok_and(|file| file.len() > 0);
    if has_content && ModelFile::load(out, &backend.device()?).is_err() {
        bail!(
            "{} exists and is not a model; choose another --out",
            out.display()
        );
    }
    Ok(())
}
