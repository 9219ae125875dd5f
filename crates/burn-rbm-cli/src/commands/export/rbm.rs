//! An RBM's parameters.

use anyhow::Result;
use burn_rbm::{Rbm, Units};

use super::Array;
use crate::console::Console;

pub(super) fn arrays(rbm: &Rbm, console: Console) -> Result<Vec<Array>> {
    let [visible, hidden] = rbm.dims();
    let vector = |name: &str, values: Vec<f32>| (name.to_owned(), vec![values.len()], values);
    let mut arrays = vec![
        (
            "weight".to_owned(),
            vec![visible, hidden],
            rbm.weight().try_into_vec_as()?,
        ),
        vector("visible_bias", rbm.visible_bias().try_into_vec_as()?),
        vector("hidden_bias", rbm.hidden_bias().try_into_vec_as()?),
    ];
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
