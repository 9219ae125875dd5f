//! The arguments, and the archive.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Model, Units};

use super::{layers, rbm};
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

impl Export {
    pub(crate) fn run(self, device: &Device, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["npz"])?;
        let file = self.model.load(device)?;
        let (mut arrays, units) = match file.model() {
            Model::Rbm(_) | Model::ClassRbm(_) => {
                let rbm = file.model().rbm()?;
                (rbm::arrays(rbm, console)?, rbm.visible_layer())
            }
            model => (layers::arrays(&file, console)?, model.input_layer()),
        };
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
        console.result(&Written::new(&self.out, names.join(", ")))
    }
}
