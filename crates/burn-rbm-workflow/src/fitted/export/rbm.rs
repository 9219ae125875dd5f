//! An RBM's parameters.

use burn_rbm::burn::Tensor;
use burn_rbm::{ModelFile, Side, Units};

use super::Array;
use super::raw_values::threshold;
use crate::error::Result;
use crate::observer::{Note, Observer};

/// It marks the arrays that take the units' values, from 0 to 1.
pub(crate) const UNIT_PREFIX: &str = "unit_";

/// `weight` and `hidden_bias` take a file's own values, as scikit-learn expects. Where those are not
/// the units' values, the model's own two follow.
pub(super) fn arrays(file: &ModelFile, observer: &dyn Observer) -> Result<Vec<Array>> {
    let rbm = file.model().rbm()?;
    let upward = |prefix: &str, (weight, bias): (Tensor<2>, Tensor<1>)| -> Result<[Array; 2]> {
        Ok([
            Array::of(format!("{prefix}weight"), weight)?,
            Array::of(format!("{prefix}hidden_bias"), bias)?,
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
    arrays.insert(1, Array::of("visible_bias", rbm.visible_bias())?);
    let of_each = |figure: fn(Units) -> f32| {
        let kinds = rbm.visible_layer().variables();
        Vec::from_iter(kinds.flat_map(|(units, span)| span.map(move |_| figure(units))))
    };
    if let Some((logs, standardization)) = rbm.log_variance().zip(rbm.standardization()) {
        observer.note(Note::ExportedGaussians);
        let mask = of_each(|units| f32::from(units == Units::Gaussian));
        arrays.push(Array::vector("gaussian", mask));
        for (name, values) in [
            ("log_variance", logs),
            ("mean", standardization.means()),
            ("deviation", standardization.deviations()),
        ] {
            arrays.push(Array::of(name, values)?);
        }
    }
    if rbm.visible_layer().has_whole_numbers() {
        let highest = of_each(|units| match units {
            Units::Ordinal(highest) => highest.into(),
            _ => 0.0,
        });
        arrays.push(Array::vector("ordinal", highest));
        let counts = of_each(|units| f32::from(units == Units::Count));
        arrays.push(Array::vector("count", counts));
    }
    let units = rbm.hidden_units();
    if units != Units::Bernoulli {
        observer.note(Note::ExportedHiddenUnits { units });
    }
    if let Some(shape) = rbm.shape(Side::Hidden) {
        arrays.push(Array::of("hidden_shape", shape)?);
    }
    if rbm.keep_rate() < 1.0 {
        observer.note(Note::ExportedKeepRate);
        arrays.push(Array::vector("keep_rate", vec![rbm.keep_rate() as f32]));
    }
    Ok(arrays)
}
