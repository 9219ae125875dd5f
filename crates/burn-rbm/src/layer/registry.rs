//! The law of each unit type in a layer.

use std::sync::Arc;

use burn::Tensor;

use super::bernoulli::Bernoulli;
use super::categorical::OneHotGroups;
use super::count::Poissons;
use super::custom::Custom;
use super::fused::Fused;
use super::gaussian::Gaussian;
use super::law::SharedLaw;
use super::linear::Linear;
use super::masked::Masked;
use super::ordinal::Binomials;
use super::rectified::{Drelu, Relu, Scalable};
use super::{Scaling, Standardization, Units, VisibleLayer};
use crate::Side;
use crate::primitives::Primitives;
use crate::tensors::tensor;

/// They take the device and the precision of `bias`.
pub(super) fn laws<P: Primitives>(
    ops: &P,
    side: Side,
    layout: &VisibleLayer,
    bias: &Tensor<2>,
    shape: Option<&Tensor<2>>,
    standardization: Option<&Standardization>,
) -> Vec<SharedLaw<P>> {
    let device = bias.device().without_autodiff();
    let row = |values| tensor(values, [1, layout.width()], &device).cast(bias.dtype());
    let constant = |value| row(vec![value; layout.width()]);
    let shape_of = |units: Units| shape.filter(|_| !units.initial_shape().is_empty());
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
    let highest = Vec::from_iter(layout.units().map(|units| match units {
        Units::Ordinal(highest) => highest,
        _ => 0,
    }));
    if highest.iter().any(|&highest| highest > 0) {
        let law = Binomials::new(highest, |values| ops.load(row(values)));
        laws.push(Arc::new(law));
    }
    for units in layout.types() {
        let mask = || Vec::from_iter(layout.are(units));
        let rectified = |formulas: &'static dyn Scalable| -> SharedLaw<P> {
            // A network's inputs come without a shape.
            let shape = shape.cloned().or_else(|| layout.initial_shape(bias));
            let law = Custom::scalable(formulas, &mask(), shape.as_ref(), &device);
            match shape.filter(|_| layout.types() == [units]) {
                Some(shape) => Fused::or_portable(ops, formulas, law, &shape),
                None => Arc::new(law),
            }
        };
        match units {
            Units::Bernoulli | Units::Categorical | Units::Ordinal(_) => {}
            Units::Count => laws.push(Arc::new(Poissons::new(mask(), row))),
            Units::Relu => laws.push(rectified(&Relu)),
            Units::Drelu => laws.push(rectified(&Drelu)),
            Units::Gaussian if side == Side::Hidden => {
                let logs = shape.cloned().unwrap_or_else(|| constant(0.0));
                laws.push(Linear::shared(ops, &logs));
            }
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
                laws.push(Arc::new(Custom::new(
                    custom,
                    &mask(),
                    shape_of(units),
                    &device,
                )));
            }
        }
    }
    laws
}
