//! `rbm export`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::Units;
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
        let file = load_model(&self.model, device)?;
        let rbm = file.model().rbm();
        let [visible, hidden] = rbm.dims();
        let mut arrays: Vec<(&str, Vec<usize>, Vec<f32>)> = vec![
            (
                "weight",
                vec![visible, hidden],
                rbm.weight().try_into_vec_as()?,
            ),
            (
                "visible_bias",
                vec![visible],
                rbm.visible_bias().try_into_vec_as()?,
            ),
            (
                "hidden_bias",
                vec![hidden],
                rbm.hidden_bias().try_into_vec_as()?,
            ),
        ];
        if let Some((logs, standardization)) = rbm.log_variance().zip(rbm.standardization()) {
            console.note("where gaussian is 1, the weights take (value − mean) / deviation / exp(log_variance)");
            let kinds = rbm.visible_layer().variables();
            let mask = kinds
                .flat_map(|(units, span)| span.map(move |_| f32::from(units == Units::Gaussian)));
            arrays.push(("gaussian", vec![visible], mask.collect()));
            for (name, values) in [
                ("log_variance", logs),
                ("mean", standardization.means()),
                ("deviation", standardization.deviations()),
            ] {
                arrays.push((name, vec![visible], values.try_into_vec_as()?));
            }
        }
        let groups = rbm
            .visible_layer()
            .variables()
            .filter(|(units, _)| *units == Units::Categorical);
        let ends: Vec<f32> = groups
            .flat_map(|(_, group)| [group.start as f32, group.end as f32])
            .collect();
        if !ends.is_empty() {
            console.note("groups holds the start and end of each one-hot group, a classifier's classes last; their names stay in the model file's metadata");
            arrays.push(("groups", vec![ends.len() / 2, 2], ends));
        }
        if rbm.keep_rate() < 1.0 {
            console.note("the model was trained with dropout: scale its downward pass, and a classifier's softplus sums, by keep_rate");
            arrays.push(("keep_rate", vec![1], vec![rbm.keep_rate() as f32]));
        }
        let views: Vec<_> = arrays
            .iter()
            .map(|(name, dims, values)| (*name, &dims[..], &values[..]))
            .collect();
        burn_rbm_data::write_npz(&self.out, &views)?;
        let names: Vec<_> = views.iter().map(|(name, ..)| *name).collect();
        console.result(&Written::new(&self.out, names.join(", ")))
    }
}
