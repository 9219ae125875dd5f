//! The arguments, and the archive.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Activation, Dbn, Model, Units};
use serde::Serialize;

use super::{layers, raw_values, rbm};
use crate::commands::model_and_data::ModelArgument;
use crate::console::Console;
use crate::files::{Written, require_extension};

#[derive(clap::Args)]
pub(crate) struct Export {
    #[command(flatten)]
    model: ModelArgument,
    /// The archive to write. An RBM gives weight (visible × hidden), visible_bias and hidden_bias, with a classifier's label units last; a stack or network gives layers.N.weight, layers.N.bias and head.*, as PyTorch's nn.Linear takes them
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
    pub(crate) fn run(self, device: &Device, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["npz"])?;
        self.model.prepare_output(&self.out, None)?;
        let mut file = self.model.load(device)?;
        // The lowest layer of a stack keeps a stack's layout.
        if let (Model::Rbm(rbm), Some(_)) = (file.model().clone(), self.model.depth) {
            file = file.with_model(Dbn::from(rbm))?;
        }
        let mut activations = Vec::new();
        let (mut arrays, units) = match file.model() {
            Model::Rbm(_) | Model::ClassRbm(_) => {
                let rbm = file.model().rbm()?;
                (rbm::arrays(&file, console)?, rbm.visible_layer())
            }
            model => {
                activations = model.encoder()?.activations().to_vec();
                (layers::arrays(&file)?, model.input_layer())
            }
        };
        arrays.extend(raw_values::explain(&file, console)?);
        let groups = units
            .variables()
            .filter(|(units, _)| *units == Units::Categorical);
        let ends =
            Vec::from_iter(groups.flat_map(|(_, group)| [group.start as f32, group.end as f32]));
        if !ends.is_empty() {
            console.note("groups holds the start and end of each one-hot group, a classifying RBM's classes last; their names stay in the model file's metadata");
            arrays.push(("groups".to_owned(), vec![ends.len() / 2, 2], ends));
        }
        let views: Vec<_> = arrays
            .iter()
            .map(|(name, dims, values)| (&name[..], &dims[..], &values[..]))
            .collect();
        burn_rbm_data::write_npz(&self.out, &views)?;
        let names: Vec<_> = views.iter().map(|(name, ..)| *name).collect();
        let written = Written::new(&self.out, names.join(", "));
        console.result(&Report {
            written,
            activations,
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
