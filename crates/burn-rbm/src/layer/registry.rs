//! The law of each unit type in a layer.

use std::sync::Arc;

use burn::Tensor;

use super::bernoulli::Bernoulli;
use super::categorical::OneHotGroups;
use super::custom::Custom;
use super::gaussian::Gaussian;
use super::law::SharedLaw;
use super::masked::Masked;
use super::{Scaling, Standardization, Units, VisibleLayer};
use crate::Side;
use crate::primitives::Primitives;
use crate::tensors::tensor;

/// They take the device and the precision of `bias`.
pub(super) fn laws<P: Primitives>(
    ops: &P,
    layout: &VisibleLayer,
    bias: &Tensor<2>,
    shape: Option<&Tensor<2>>,
    standardization: Option<&Standardization>,
) -> Vec<SharedLaw<P>> {
    let device = bias.device().without_autodiff();
    let row = |values| tensor(values, [1, layout.width()], &device).cast(bias.dtype());
    let constant = |value| row(vec![value; layout.width()]);
    let shape_of = |units: Units| shape.filter(|_| !units.initial_shape(Side::Visible).is_empty());
    let mut laws = Vec::new();

    if layout.has(Units::Bernoulli) || layout.has(Units::Categorical) {
        let mut law: SharedLaw<P> = match layout.groups() {
            [] => Arc::new(Bernoulli),
            groups => Arc::new(OneHotGroups(groups.to_vec())),
        };
        if !layout.has_only_probabilities() {
            let mask = layout.have_probabilities().map(f32::from);
            law = Arc::new(Masked::new(ops, law, row(mask.collect())));
        }
        laws.push(law);
    }
    for units in layout.types() {
        match units {
            Units::Bernoulli | Units::Categorical => {}
            Units::Gaussian => {
                let mask = row(layout.are(units).map(f32::from).collect());
                let standardization = match standardization {
                    Some(given) => given.rows(layout.width(), bias.dtype()),
                    None => [0.0, 1.0].map(constant),
                };
                let logs = shape.cloned().unwrap_or_else(|| constant(0.0));
                let scaling = Scaling::new(ops, mask, standardization, logs);
                laws.push(Gaussian::shared(ops, scaling));
            }
            Units::Custom(custom) => {
                let mask = Vec::from_iter(layout.are(units));
                laws.push(Arc::new(Custom::new(
                    custom,
                    &mask,
                    shape_of(units),
                    &device,
                )));
            }
        }
    }
    laws
}
