//! What a `Learner` can record of an RBM.

use std::sync::Arc;

use burn::Tensor;
use burn::tensor::{ExecutionError, TensorReadError};
use burn::train::ItemLazy;
use burn::train::metric::state::{FormatOptions, NumericMetricState};
use burn::train::metric::{
    Adaptor, LossInput, Metric, MetricAttributes, MetricMetadata, MetricName, Numeric,
    NumericAttributes, NumericEntry, SerializedEntry,
};

use crate::primitives::with_primitives;
use crate::tensors::{tensor, total};
use crate::{Backend, Error, Rbm, Result};

/// A mean over a batch's rows. The likelihood itself is too costly to have at every step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Figure {
    /// [`Measure::CrossEntropy`](crate::Measure::CrossEntropy). burn's `LossMetric` shows it too.
    CrossEntropy,
    /// [`Measure::SquaredError`](crate::Measure::SquaredError).
    SquaredError,
    /// The [free energy](Rbm::free_energy). A growing gap between training and validation data
    /// shows overfitting.
    FreeEnergy,
}

/// What a [`Trainee`](super::Trainee) tells the metrics of a step.
///
/// A batch that the model refuses ends the run, with the reason in the `LearningResult`'s `error`.
#[derive(Clone, Debug)]
pub struct BatchFigures {
    rows: usize,
    /// In the order of [`Figure`].
    means: Result<[f64; 3], String>,
}

impl BatchFigures {
    pub(super) fn of(rbm: &Rbm, batch: Tensor<2>) -> Result<Self> {
        let rows = batch.dims()[0];
        let batch = rbm.accept_visible(batch)?.without_autodiff();
        rbm.check(&batch)?;
        let sums = with_primitives!(&batch.device(), |ops| {
            let machine = rbm.machine(ops);
            let visible = machine.load_rows(batch.cast(burn::tensor::DType::F32));
            let (free_energy, hidden) = machine.infer(&visible);
            let inputs = machine.expected_down(&hidden);
            let entropy = machine.visible.cross_entropy(&visible, &inputs);
            let squares = machine.visible.squared_error(&visible, inputs);
            [entropy, squares, free_energy].map(total)
        });
        if !sums.iter().all(|sum| sum.is_finite()) {
            return Err(Error::NotFinite {
                what: "model's figures; lower the learning rate",
            });
        }
        let means = Ok(sums.map(|sum| sum / rows as f64));
        Ok(Self { rows, means })
    }

    pub(super) fn refused(error: Error) -> Self {
        let means = Err(error.to_string());
        Self { rows: 1, means }
    }

    /// NaN if the batch was refused.
    pub fn get(&self, figure: Figure) -> f64 {
        (self.means.as_ref()).map_or(f64::NAN, |means| means[figure as usize])
    }
}

impl ItemLazy for BatchFigures {
    fn sync(self) -> Result<Self, ExecutionError> {
        match self.means {
            Ok(_) => Ok(self),
            Err(reason) => Err(ExecutionError::with_context(reason)),
        }
    }
}

impl Adaptor<Self> for BatchFigures {
    fn adapt(&self) -> Self {
        self.clone()
    }
}

impl Adaptor<LossInput> for BatchFigures {
    fn adapt(&self) -> LossInput {
        // burn weighs a batch by the length of its losses.
        let losses = vec![self.get(Figure::CrossEntropy) as f32; self.rows];
        let device = Backend::default().device().unwrap_or_default();
        LossInput::new(tensor(losses, [self.rows], &device))
    }
}

/// Records one [`Figure`].
#[derive(Clone)]
pub struct FigureMetric {
    figure: Figure,
    state: NumericMetricState,
}

impl FigureMetric {
    /// The metric of this `figure`.
    pub fn new(figure: Figure) -> Self {
        let state = NumericMetricState::default();
        Self { figure, state }
    }

    fn format(&self) -> FormatOptions {
        FormatOptions::new(self.name()).precision(3)
    }
}

impl Metric for FigureMetric {
    type Input = BatchFigures;

    fn name(&self) -> MetricName {
        Arc::new(String::from(match self.figure {
            Figure::CrossEntropy => "Cross-Entropy",
            Figure::SquaredError => "Squared Error",
            Figure::FreeEnergy => "Free Energy",
        }))
    }

    fn attributes(&self) -> MetricAttributes {
        let unit = None;
        let higher_is_better = false;
        NumericAttributes {
            unit,
            higher_is_better,
        }
        .into()
    }

    fn update(
        &mut self,
        batch: &BatchFigures,
        _: &MetricMetadata,
    ) -> Result<SerializedEntry, TensorReadError> {
        self.state.update(batch.get(self.figure), batch.rows);
        Ok(self.state.compute_update(self.format()))
    }

    fn compute(&mut self) -> Result<SerializedEntry, TensorReadError> {
        Ok(self.state.compute_final(self.format()))
    }

    fn clear(&mut self) {
        self.state.reset();
    }
}

impl Numeric for FigureMetric {
    fn value(&self) -> Option<NumericEntry> {
        Some(self.state.current_value())
    }

    fn running_value(&self) -> Option<NumericEntry> {
        Some(self.state.running_value())
    }

    fn final_value(&self) -> NumericEntry {
        self.state.final_value()
    }
}
