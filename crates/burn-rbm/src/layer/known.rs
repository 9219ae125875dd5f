//! The probability of a row's known values, under a layer that gets no input.
//!
//! A law gives only sums over all its units. So each gap gets a stand-in, and the stand-in's own term
//! is taken off again. That term comes from a layer of the one variable.

use std::cell::OnceCell;
use std::iter::zip;
use std::ops::Range;

use burn::Tensor;
use burn::tensor::Device;
use burn_rbm_kernels::Noise;

use super::{Layer, Standardization, Units, Values, VisibleLayer};
use crate::batch::{MeanFilled, PartialRows};
use crate::primitives::Primitives;
use crate::tensors::{tensor, total, values};
use crate::{Examples, Result};

/// A visible layer by itself, in which the variables are independent.
pub(crate) struct Independent<P: Primitives> {
    ops: P,
    layer: Layer<P>,
    /// A draw in the data's own units. An unlikely state would have terms so large that they lost digits.
    stand_ins: Vec<f32>,
    /// For each variable, `−ln p` of its stand-in.
    surprises: Vec<OnceCell<f64>>,
}

impl<P: Primitives> Independent<P> {
    pub(crate) fn new(ops: P, layer: Layer<P>) -> Self {
        let states = layer.draw(ops.zeros([1, layer.layout().width()]), Noise::new(0));
        Self {
            stand_ins: values(ops.unload(&layer.decode(states))),
            surprises: vec![OnceCell::new(); layer.layout().variables().count()],
            ops,
            layer,
        }
    }

    /// For each row, `ln p` of its known values.
    pub(crate) fn log_probs(&self, rows: &PartialRows) -> Vec<f64> {
        let [_, width] = rows.dims();
        let whole = self.surprise(&self.layer, rows.filled(&self.stand_ins));
        let of_row = |(whole, gaps): (f32, &[bool])| {
            let variables = zip(self.layer.layout().variables(), &self.surprises);
            let missing = variables.filter(|((_, span), _)| gaps[span.start]);
            let own = missing.map(|((units, span), surprise)| {
                surprise.get_or_init(|| self.surprise_of_stand_in(units, span))
            });
            own.sum::<f64>() - f64::from(whole)
        };
        zip(values(whole), rows.gaps().chunks(width))
            .map(of_row)
            .collect()
    }

    fn surprise_of_stand_in(&self, units: Units, span: Range<usize>) -> f64 {
        let stand_in = self.stand_ins[span.clone()].to_vec();
        total(self.surprise(&self.variable(units, span), stand_in))
    }

    /// `−ln p` of each of the `rows` of a `layer`.
    fn surprise(&self, layer: &Layer<P>, rows: Vec<f32>) -> Tensor<1> {
        let ops = &self.ops;
        let width = layer.layout().width();
        let dims = [rows.len() / width, width];
        let states = layer.encode(ops.load(tensor(rows, dims, ops.device())));
        let mut energy = layer.energy(&states);
        // The energy has the model's own curvatures, where base rates bring others.
        if let Some((curvatures, scaling)) = layer.curvatures().zip(layer.scaling()) {
            let excess = (curvatures.clone() - scaling.variances.clone()) * scaling.mask.clone();
            let slopes = ops.multiply(&states, &ops.load(excess));
            energy = energy + ops.row_dots(&slopes, &states) * 0.5;
        }
        energy + layer.log_partition(&ops.zeros([1, width]))
    }

    /// The layer of one variable.
    fn variable(&self, units: Units, span: Range<usize>) -> Layer<P> {
        let Self { ops, layer, .. } = self;
        let own = |rows: &Tensor<2>| rows.clone().narrow(1, span.start, span.len());
        let has_shape = !units.initial_shape().is_empty();
        let shape = layer.shape.as_ref().filter(|_| has_shape);
        let scaling = layer.scaling().filter(|_| units == Units::Gaussian);
        let standardization = scaling.map(|scaling| {
            let [means, deviations] = [&scaling.means, &scaling.deviations].map(own);
            Standardization::new(means.squeeze_dim(0), deviations.squeeze_dim(0))
        });
        let variable = Layer::new(
            ops.clone(),
            VisibleLayer::default().then(units, span.len()),
            own(&ops.unload(&layer.bias)),
            shape.map(|shape| own(&ops.unload(shape))),
            standardization.as_ref(),
        );
        let curvatures = layer.curvatures().map(own);
        curvatures.iter().fold(variable, Layer::with_curvatures)
    }
}

impl VisibleLayer {
    /// A row with every variable in its state 0.
    pub(crate) fn first_state(&self) -> Vec<f32> {
        let mut row = vec![0.0; self.width()];
        for (units, span) in self.variables() {
            units.variable().set_state(0, &mut row[span]);
        }
        row
    }

    /// Refuses data that has no likelihood: its known values must be states.
    pub(crate) fn check_known_states(&self, data: &dyn Examples, device: &Device) -> Result<()> {
        if !data.has_gaps() {
            return self.check(data, Values::States, device);
        }
        self.check(data, Values::Partial, device)?;
        let means = &self.first_state();
        self.check(&MeanFilled { data, means }, Values::States, device)
    }
}
