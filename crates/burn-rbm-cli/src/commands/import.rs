//! `rbm import`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::{Device, TensorData};
use burn_rbm::{ModelFile, Rbm};

use super::export::UNIT_PREFIX;
use crate::console::Console;
use crate::data::{Origin, Reader, TableFlags};
use crate::files::{Written, prepare_output};
use crate::interrupt::Interrupt;
use crate::run::Folder;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Layout {
    VisibleByHidden,
    /// As in scikit-learn's components_ and PyTorch's nn.Linear
    HiddenByVisible,
}

#[derive(clap::Args)]
pub(crate) struct Import {
    /// The weight matrix, either way round
    #[arg(long, value_name = "DATA")]
    weight: Origin,
    /// The visible biases, as a row or a column
    #[arg(long, value_name = "DATA")]
    visible_bias: Origin,
    /// The hidden biases, as a row or a column
    #[arg(long, value_name = "DATA")]
    hidden_bias: Origin,
    /// Which way round the weights are [default: as the biases say; visible-by-hidden if square]
    #[arg(long)]
    layout: Option<Layout>,
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
}

impl Import {
    pub(super) fn run(self, device: &Device, console: Console) -> Result<()> {
        prepare_output(
            &self.out,
            [&self.weight, &self.visible_bias, &self.hidden_bias]
                .into_iter()
                .filter_map(Origin::file),
        )?;
        protect_existing(&self.out, device)?;
        let reader = Reader::new(&TableFlags::default(), console);
        let matrix = |origin| -> Result<Tensor<2>> {
            let unscaled = unscaled_twin(origin).and_then(|twin| reader.dataset(&twin).ok());
            let dataset = unscaled.map_or_else(|| reader.dataset(origin), Ok)?;
            let dataset = dataset.without_empty_rows();
            if dataset.gaps().is_some() {
                bail!("{origin} has missing values, and a model needs every parameter");
            }
            let matrix = dataset.into_matrix();
            Ok(Tensor::from_data(
                TensorData::new(matrix.to_vec(), [matrix.rows(), matrix.columns()]),
                device,
            ))
        };
        let bias = |origin| -> Result<Tensor<1>> {
            let bias = matrix(origin)?;
            match bias.dims() {
                [1, length] | [length, 1] => Ok(bias.reshape([length])),
                [rows, columns] => {
                    bail!("{origin} is {rows} × {columns}, but a bias is one row or one column")
                }
            }
        };
        let (weight, visible_bias, hidden_bias) = (
            matrix(&self.weight)?,
            bias(&self.visible_bias)?,
            bias(&self.hidden_bias)?,
        );

        let ([visible], [hidden], [rows, columns]) =
            (visible_bias.dims(), hidden_bias.dims(), weight.dims());
        if self.layout.is_none() && visible == hidden {
            console.warn("the weights are square and taken as visible × hidden; scikit-learn's need --layout hidden-by-visible");
        }
        let evident = if rows == visible {
            Layout::VisibleByHidden
        } else {
            Layout::HiddenByVisible
        };
        let weight = match self.layout.unwrap_or(evident) {
            Layout::VisibleByHidden => weight,
            Layout::HiddenByVisible => weight.transpose(),
        };
        if weight.dims() != [visible, hidden] {
            bail!(
                "{} is {rows} × {columns}, which does not fit {visible} visible and {hidden} hidden biases",
                self.weight
            );
        }
        let _interrupt = Interrupt::watch();
        ModelFile::new(Rbm::from_parameters(weight, visible_bias, hidden_bias)?).save(&self.out)?;
        console.result(&Written::new(
            &self.out,
            format!("a {visible} × {hidden} RBM"),
        ))
    }
}

/// Where an archive from `rbm export` keeps this array without the data's scaling folded in. An
/// imported model scales its data itself.
fn unscaled_twin(origin: &Origin) -> Option<Origin> {
    let text = origin.to_string();
    let (archive, name) = text.rsplit_once(".npz:")?;
    format!("{archive}.npz:{UNIT_PREFIX}{name}").parse().ok()
}

/// A model file may have any name, so a slip in `--out` could cost any file.
fn protect_existing(out: &Path, device: &Device) -> Result<()> {
    if Folder::owns(out) {
        bail!("{} belongs to a run; choose another --out", out.display());
    }
    let has_content = out.metadata().is_ok_and(|file| file.len() > 0);
    if has_content && ModelFile::load(out, device).is_err() {
        bail!(
            "{} exists and is not a model; choose another --out",
            out.display()
        );
    }
    Ok(())
}
