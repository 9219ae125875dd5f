//! An RBM's parameters.

use anyhow::Result;
use burn_rbm::burn::Tensor;
use burn_rbm::{ModelFile, Units};

use super::Array;
use super::raw_values::threshold;
use crate::console::Console;

/// It marks the arrays that take the units' values, from 0 to 1.
pub(crate) const UNIT_PREFIX: &str = "unit_";

/// `weight` and `hidden_bias` take a file's own values, as scikit-learn expects. Where those are not
/// the units' values, the model's own two follow.
pub(super) fn arrays(file: &ModelFile, console: Console) -> Result<Vec<Array>> {
    let rbm = file.model().rbm()?;
    let vector = |name: &str, values: Vec<f32>| (name.to_owned(), vec![values.len()], values);
    let upward = |prefix: &str, (weight, bias): (Tensor<2>, Tensor<1>)| -> Result<[Array; 2]> {
        Ok([
            (
                format!("{prefix}weight"),
                rbm.dims().to_vec(),
                weight.try_into_vec_as()?,
            ),
            vector(&format!("{prefix}hidden_bias"), bias.try_into_vec_as()?),
        ])
    };
    let own = (rbm.weight(), rbm.hidden_bias());
    let scaling = threshold(file).is_none().then(|| file.input_scaling());
    let mut arrays = match scaling.transpose()? {
        Some(scaling) if !scaling.is_identity() => {
            let folded = scaling.fold(rbm.weight(), rbm.hidden_bias());
            [upward("", folded)?, upward(UNIT_PREFIX, own)?].concat()
        }
        _ => upward("", own)?.to_vec(),
    };
    let visible_bias = rbm.visible_bias().try_into_vec_as()?;
    arrays.insert(1, vector("visible_bias", visible_bias));
    if let Some((logs, standardization)) = rbm.log_variance().zip(rbm.standardization()) {
        console.note(
            "where gaussian is 1, the weights take (value − mean) / deviation / exp(log_variance)",
        );
        let kinds = rbm.visible_layer().variables();
        let mask =
            kinds.flat_map(|(units, span)| span.map(move |_| f32::from(units == Units::Gaussian)));
        arrays.push(vector("gaussian", mask.collect()));
        for (name, values) in [
            ("log_variance", logs),
            ("mean", standardization.means()),
            ("deviation", standardization.deviations()),
        ] {
            arrays.push(vector(name, values.try_into_vec_as()?));
        }
    }
    if rbm.keep_rate() < 1.0 {
        console.note("the model was trained with dropout: scale its downward pass, and a classifier's softplus sums, by keep_rate");
        arrays.push(vector("keep_rate", vec![rbm.keep_rate() as f32]));
    }
    Ok(arrays)
}
