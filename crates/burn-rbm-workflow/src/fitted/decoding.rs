//! From features back to the columns of the training data.

use burn_rbm::burn::Tensor;
use burn_rbm::{Examples, Model, Output, Units};

use super::{Fitted, Values};
use crate::data::{Data, Inverse};
use crate::error::{ModelError, Result};
use crate::raw_rows::RawRows;

/// So many values of the widest layer are decoded at a time.
const CHUNK_VALUES: usize = 1 << 22;

impl Fitted {
    /// The rows that these `features` stand for, in the [`input_columns`](Self::input_columns) and
    /// [unscaled](Self::unscaled). A number gets its mean, and a categorical column its likeliest level.
    pub fn decode(&self, features: &Data) -> Result<Values> {
        let model = self.file().model();
        model.check_output(Output::Reconstruction)?;
        let features = RawRows::read(features)?;
        let layer = model.input_layer();
        let inverse = Inverse::of_model(self.file());
        let widest = model.widths().into_iter().fold(layer.width(), usize::max);
        let rows = Vec::from_iter(0..features.dims()[0]);
        let mut values = Vec::new();
        for chunk in rows.chunks((CHUNK_VALUES / widest).max(1)) {
            let means = way_down(model, features.batch(chunk, &model.device())?)?;
            let [_, width] = means.dims();
            for units in means.try_into_vec_as::<f32>()?.chunks(width) {
                values.extend(inverse.row(layer, units));
            }
        }
        let columns = self.input_columns();
        Ok(self.unscaled(Values { columns, values }))
    }

    /// Undoes any division of the training data, such as that of image bytes by 255, in `rows` that
    /// [`sample`](Self::sample) gave.
    pub fn unscaled(&self, mut rows: Values) -> Values {
        let file = self.file();
        let divisor: f32 = file
            .preprocessing()
            .iter()
            .map(|step| step.divisor())
            .product();
        let [_, width] = rows.dims();
        let variables = file.model().input_layer().variables().take(width);
        for (column, (units, _)) in variables.enumerate() {
            if divisor != 1.0 && units == Units::Bernoulli && file.coding(column).values().is_none()
            {
                let values = rows.values.iter_mut().skip(column).step_by(width);
                values.for_each(|value| *value *= divisor);
            }
        }
        rows
    }
}

/// The means of the input units, which in a classifying RBM are followed by those of its labels.
fn way_down(model: &Model, features: Tensor<2>) -> Result<Tensor<2>> {
    Ok(match model {
        Model::Rbm(_) | Model::ClassRbm(_) => model.rbm()?.visible_means(features)?,
        Model::Dbn(dbn) => {
            let mut layers = dbn.layers().iter().rev();
            layers.try_fold(features, |above, rbm| rbm.visible_means(above))?
        }
        Model::Autoencoder(autoencoder) => autoencoder.decode(features)?,
        _ => return Err(ModelError::NoDecoder.into()),
    })
}
