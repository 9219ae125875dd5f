//! A small stack with every kind of unit, and its features by the formulas in `f64`.

use burn::tensor::Device;

use super::{Exact, Plain};
use crate::tensors::{tensor, values};
use crate::{Dbn, Rbm, Units, VisibleLayer};

/// Two binary inputs, two Gaussian ones far from standard, and a group of three, under layers of 5,
/// 4 and 3 units. The middle layer's visible units are of the kind `middle`.
pub(crate) fn mixed_stack(middle: Units, device: &Device) -> Dbn {
    let inputs = VisibleLayer::binary(2)
        .then(Units::Gaussian, 2)
        .then(Units::Categorical, 3);
    let layer = |seed, units: VisibleLayer, hidden, [mean, deviation]: [f32; 2]| {
        let width = units.width();
        let rbm = Exact::random(seed, [width, hidden], 1.5).rbm(device);
        let rbm = rbm.with_visible_layer(units).unwrap();
        if rbm.standardization().is_none() {
            return rbm;
        }
        let row = |size: f32| {
            let values = (0..width).map(|unit| size * (1.0 + 0.1 * unit as f32));
            tensor(values.collect(), [width], device)
        };
        let rbm = rbm.with_log_variance(row(0.3)).unwrap();
        rbm.with_standardization(row(mean), row(deviation)).unwrap()
    };
    Dbn::new(vec![
        layer(1, inputs, 5, [40.0, 8.0]),
        layer(2, VisibleLayer::default().then(middle, 5), 4, [0.4, 0.3]),
        (layer(3, VisibleLayer::binary(4), 3, [0.0; 2]).with_keep_rate(0.8)).unwrap(),
    ])
    .unwrap()
}

/// Inputs for [`mixed_stack`].
pub(crate) fn mixed_rows(seed: u64, count: usize) -> Plain {
    let uniform = Plain::uniform(seed, [count, 5]);
    Plain::from_fn([count, 7], |row, column| match column {
        0 | 1 => uniform.at(row, column),
        2 | 3 => f64::from((30.0 + 40.0 * uniform.at(row, column)) as f32),
        _ => f64::from((3.0 * uniform.at(row, 4)) as usize == column - 4),
    })
}

pub(crate) fn stack_features(layers: &[Rbm], rows: &Plain) -> Plain {
    layers.iter().fold(rows.clone(), |mut rows, rbm| {
        if let Some((scaling, logs)) = rbm.standardization().zip(rbm.log_variance()) {
            let [means, deviations, logs] =
                [scaling.means(), scaling.deviations(), logs].map(values);
            rows = Plain::from_fn(rows.dims, |row, unit| {
                let spread = f64::from(deviations[unit]) * f64::from(logs[unit]).exp();
                (rows.at(row, unit) - f64::from(means[unit])) / spread
            });
        }
        let Exact {
            weight,
            hidden_bias,
            ..
        } = Exact::of(rbm);
        (rows.times(&weight).plus(&hidden_bias, 1.0)).map(|input| 1.0 / (1.0 + (-input).exp()))
    })
}
