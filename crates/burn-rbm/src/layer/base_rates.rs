//! The model in which the variables are independent.

use burn::tensor::Device;

use super::moments::moments;
use super::{Independent, Layer, Standardization, Units, Values, VisibleLayer};
use crate::batch::{PartialRows, Weighing};
use crate::error::{require_deviations, require_finite, require_size};
use crate::primitives::Primitives;
use crate::state::State;
use crate::tensors::{tensor, total};
use crate::{Error, Examples, Result};

/// Independent variables, each with the rates that it has in a data set, or with its mean and
/// deviation there.
///
/// It is an RBM without weights: the start of training and of annealing, and the likelihood that
/// any model should beat. [`Rbm::base_rates`](crate::Rbm::base_rates) fits one. It adds one to the
/// count of each value, so that no rate is zero, and rows count by their [weights](crate::RowWeights).
/// A [`UnitType`](crate::UnitType) is fitted to its columns' means alone, and keeps its initial shape.
#[derive(Clone, Debug, PartialEq)]
pub struct BaseRates {
    layout: VisibleLayer,
    /// That of a binary or categorical unit is its logit, and that of any other its mean.
    biases: Vec<f32>,
    /// 1 for a binary or categorical unit.
    deviations: Vec<f32>,
}

impl BaseRates {
    pub(crate) fn new(
        layout: VisibleLayer,
        biases: Vec<f32>,
        deviations: Vec<f32>,
    ) -> Result<Self> {
        require_size("base rates", layout.width(), biases.len())?;
        require_size("deviations", layout.width(), deviations.len())?;
        require_finite("base rates", &biases)?;
        require_deviations(&deviations)?;
        Ok(Self {
            layout,
            biases,
            deviations,
        })
    }

    pub(crate) fn fit(layout: &VisibleLayer, data: &dyn Examples, device: &Device) -> Result<Self> {
        let moments = moments(layout, data, device)?;
        let mut biases = Vec::new();
        let mut deviations = Vec::new();
        for (units, span) in layout.variables() {
            for &column in &moments[span.clone()] {
                let [bias, deviation] = units.variable().base_rate(column, span.len());
                biases.push(bias as f32);
                deviations.push(deviation as f32);
            }
        }
        Self::new(layout.clone(), biases, deviations)
    }

    /// The mean of each unit.
    pub fn means(&self) -> Vec<f32> {
        let variables = self.layout.variables();
        variables
            .flat_map(|(units, span)| units.variable().base_means(&self.biases[span]))
            .collect()
    }

    /// The same with one more variable, whose levels are equally likely.
    pub(crate) fn with_group(mut self, levels: usize) -> Self {
        self.layout = self.layout.then(Units::Categorical, levels);
        self.biases.resize(self.layout.width(), 0.0);
        self.deviations.resize(self.layout.width(), 1.0);
        self
    }

    pub(crate) fn check_layer(&self, layout: &VisibleLayer) -> Result<()> {
        if self.layout == *layout {
            return Ok(());
        }
        Err(Error::OtherUnits {
            what: "the base rates",
        })
    }

    pub(crate) fn biases(&self) -> &[f32] {
        &self.biases
    }

    /// The deviation of each unit's column. It is 1 for a binary or categorical unit.
    pub fn deviations(&self) -> &[f32] {
        &self.deviations
    }

    pub(crate) fn save(&self, state: &mut State) {
        let dims = [self.biases.len()];
        state.put_array("base_rates.biases", &dims, &self.biases);
        state.put_array("base_rates.deviations", &dims, &self.deviations);
    }

    /// `None` if none were saved.
    pub(crate) fn restored(layout: &VisibleLayer, state: &State) -> Result<Option<Self>> {
        let state = state.part("base_rates");
        if state.is_empty() {
            return Ok(None);
        }
        Self::new(
            layout.clone(),
            state.array("biases")?,
            state.array("deviations")?,
        )
        .map(Some)
    }

    /// These rates, on states that are encoded as those of `layer` are.
    pub(crate) fn in_terms_of<P: Primitives>(&self, layer: &Layer<P>) -> Layer<P> {
        layer.matching(&self.biases, &self.deviations)
    }

    /// These rates as a layer of their own, which standardizes its columns by them.
    pub(crate) fn layer<P: Primitives>(&self, ops: P) -> Layer<P> {
        let width = self.layout.width();
        let device = ops.device().clone();
        let of_gaussians = |values: &[f32], neutral: f32| {
            let units = values.iter().zip(self.layout.are(Units::Gaussian));
            let values = units.map(|(&value, is_own)| if is_own { value } else { neutral });
            tensor(values.collect(), [width], &device)
        };
        let standardization = Standardization::new(
            of_gaussians(&self.biases, 0.0),
            of_gaussians(&self.deviations, 1.0),
        );
        let zeros = tensor(vec![0.0; width], [1, width], &device);
        let shape = self.layout.initial_shape(&zeros);
        let layout = self.layout.clone();
        self.in_terms_of(&Layer::new(
            ops,
            layout,
            zeros,
            shape,
            Some(&standardization),
        ))
    }

    /// The mean over the rows, in nats. That of a row with gaps is of its known values.
    pub(crate) fn log_likelihood<P: Primitives>(&self, ops: P, data: &dyn Examples) -> Result<f64> {
        let layer = self.layer(ops.clone());
        let layout = &self.layout;
        let all = Weighing::of(data)?;
        let chunks = all.along(layout.checked_batches(data, Values::Partial, 0, ops.device())?);
        if data.has_gaps() {
            let layer = Independent::new(ops.clone(), layer);
            let mut sum = 0.0;
            for chunk in chunks {
                let (chunk, weights) = chunk?;
                sum += weights
                    .sum(layer.log_probs(&PartialRows::new(chunk.into_tensor(ops.device()))));
            }
            return Ok(sum / all.total());
        }
        let mut energy = 0.0;
        for chunk in chunks {
            let (chunk, weights) = chunk?;
            energy += weights.sum_of(layer.energy(&layer.encode(ops.load_batch(chunk))));
        }
        let log_z = total(layer.log_partition(&ops.zeros([1, layout.width()])));
        Ok(-energy / all.total() - log_z)
    }
}
