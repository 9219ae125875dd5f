//! The way from a file's values to a model's inputs, in a form that a layer can absorb.

use std::collections::BTreeMap;

use burn::Tensor;

use super::{Coding, ModelFile, Preprocessing};
use crate::error::require;
use crate::network::{Dense, Network};
use crate::tensors::{tensor, values};
use crate::{Encoder, Error, Result, Units};

/// Each input unit takes `(value − offset) / divisor`. See [`ModelFile::input_scaling`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputScaling {
    /// One for each input unit.
    pub offsets: Vec<f32>,
    /// One for each input unit.
    pub divisors: Vec<f32>,
}

impl InputScaling {
    /// Whether it leaves every value as it is.
    pub fn is_identity(&self) -> bool {
        self.offsets.iter().all(|&offset| offset == 0.0)
            && self.divisors.iter().all(|&divisor| divisor == 1.0)
    }

    /// The weight and the bias that do to raw values what these do to scaled ones. Any rows of
    /// `weight` beyond the inputs, such as a classifier's labels, stay as they are.
    pub fn fold(&self, weight: Tensor<2>, bias: Tensor<1>) -> (Tensor<2>, Tensor<1>) {
        let [units, _] = weight.dims();
        let column = |values: &[f32], neutral: f32| {
            let mut values = values.to_vec();
            values.resize(units, neutral);
            tensor::<2>(values, [units, 1], &weight.device()).cast(weight.dtype())
        };
        let offsets = column(&self.offsets, 0.0);
        let folded = weight.clone() / column(&self.divisors, 1.0);
        let shift = (folded.clone() * offsets).sum_dim(0).squeeze_dim(0);
        (folded, bias - shift)
    }
}

impl ModelFile {
    /// The [codings](Self::codings) and the [preprocessing](Self::preprocessing) as one scaling.
    ///
    /// # Errors
    ///
    /// A threshold is not linear, and so is refused.
    pub fn input_scaling(&self) -> Result<InputScaling> {
        let mut divisor = 1.0;
        for &step in self.preprocessing() {
            if let Preprocessing::Threshold { at } = step {
                return Err(Error::ThresholdInLayer { at });
            }
            divisor *= step.divisor();
        }
        let mut offsets = Vec::new();
        let mut divisors = Vec::new();
        for (index, (units, span)) in self.model().input_layer().variables().enumerate() {
            let coding = self.coding(index);
            let [off, on] = coding.values().unwrap_or([0.0, 1.0]);
            let own = match units {
                Units::Bernoulli => (on - off) * divisor,
                Units::Ordinal(_) => coding.decode_as(units, 1.0) - off,
                _ => 1.0,
            };
            offsets.resize(span.end, off);
            divisors.resize(span.end, own);
        }
        Ok(InputScaling { offsets, divisors })
    }

    /// [Decodes](Coding::decode) each column that has two values of its own, or only one.
    /// `rows` holds the means of the input units, row after row.
    pub fn decode_means(&self, rows: &mut [f32]) {
        let layer = self.model().input_layer();
        let codings = self.codings().into_iter().flatten();
        let has_own = |coding: &Coding| coding.values().is_some() || coding.constant().is_some();
        let columns = codings.zip(layer.variables());
        for (coding, (units, span)) in columns.filter(|(coding, _)| has_own(coding)) {
            for mean in rows.iter_mut().skip(span.start).step_by(layer.width()) {
                *mean = coding.decode_as(units, *mean);
            }
        }
    }

    /// The [`Model::encoder`](crate::Model::encoder) that takes raw values: the
    /// [`input_scaling`](Self::input_scaling) is folded into its first layer.
    pub fn encoder(&self) -> Result<Encoder> {
        self.model().encoder()?.after(self.input_scaling()?)
    }
}

impl Encoder {
    /// The encoder that takes values from before this `scaling`.
    fn after(mut self, mut scaling: InputScaling) -> Result<Self> {
        if let Some(window) = self.windows().first() {
            let device = self.device().without_autodiff();
            for row in [&mut scaling.offsets, &mut scaling.divisors] {
                let mut of_channels = BTreeMap::new();
                let mut columns = window.input().column_channels().zip(&*row);
                let is_shared = columns
                    .all(|(channel, &own)| *of_channels.entry(channel).or_insert(own) == own);
                require(
                    is_shared,
                    "the scaling under a convolution",
                    "the same within a channel",
                    "another",
                )?;
                *row = values(self.under_a_unit(tensor(row.clone(), [1, row.len()], &device)));
            }
        }
        let first = Dense::of(&self.layers()[0]).plain();
        let (weight, bias) = scaling.fold(first.weight, first.bias.squeeze_dim(0));
        let bias = bias.unsqueeze();
        Dense { weight, bias }.store_in(self.layers_mut()[0]);
        self.takes_raw_values = !scaling.is_identity();
        Ok(self)
    }
}
