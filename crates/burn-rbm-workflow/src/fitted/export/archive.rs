//! All of a model's arrays.

use std::path::Path;

use burn_rbm::{Activation, Dbn, Model, Units, VisibleLayer};

use super::{Array, layers, raw_values, rbm};
use crate::error::Result;
use crate::fitted::Fitted;
use crate::observer::Note;

/// A model's parameters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    /// An RBM gives `weight` (visible × hidden), `visible_bias` and `hidden_bias`. A stack or a network
    /// gives `layers.N.weight`, `layers.N.bias` and `head.*`, as PyTorch's `nn.Linear` takes them. Before
    /// those come any `convolutions.N.*` and their `pools`, and after them a regressor's `shortcut.*`.
    pub arrays: Vec<Array>,
    /// What follows each of the `convolutions` and the `layers`.
    pub activations: Vec<Activation>,
}

impl Fitted {
    /// Its parameters, which take raw values where they can. The observer hears how to use them.
    pub fn export(&self) -> Result<Export> {
        let file = self.file();
        let observer = self.observer();
        let mut activations = Vec::new();
        let (mut arrays, units) = match file.model() {
            Model::Rbm(_) | Model::ClassRbm(_) => (
                rbm::arrays(file, observer)?,
                file.model().rbm()?.visible_layer(),
            ),
            model => {
                activations = model.encoder()?.activations().to_vec();
                (layers::arrays(file)?, model.input_layer())
            }
        };
        arrays.extend(raw_values::explain(file, observer)?);
        arrays.extend(groups(units).inspect(|_| observer.note(Note::ExportedGroups)));
        Ok(Export {
            arrays,
            activations,
        })
    }

    /// The same, but one RBM is laid out as a stack of one layer.
    pub fn export_layers(&self) -> Result<Export> {
        let Model::Rbm(rbm) = self.file().model() else {
            return self.export();
        };
        let file = self
            .file()
            .clone()
            .with_model(Dbn::new(vec![rbm.clone()])?)?;
        self.with_file(file).export()
    }
}

/// The start and the end of each one-hot group, if there is any.
fn groups(units: &VisibleLayer) -> Option<Array> {
    let groups = units
        .variables()
        .filter(|(units, _)| *units == Units::Categorical);
    let ends = Vec::from_iter(groups.flat_map(|(_, group)| [group.start as f32, group.end as f32]));
    (!ends.is_empty()).then(|| Array {
        name: "groups".to_owned(),
        shape: vec![ends.len() / 2, 2],
        values: ends,
    })
}

impl Export {
    /// Writes the arrays as an NPZ file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let views = self
            .arrays
            .iter()
            .map(|array| (&array.name[..], &array.shape[..], &array.values[..]));
        Ok(burn_rbm_data::write_npz(
            path.as_ref(),
            &Vec::from_iter(views),
        )?)
    }
}
