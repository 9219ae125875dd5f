//! What a batch holds where a value is missing.

use std::iter::zip;
use std::ops::Range;
use std::sync::Arc;

use burn_rbm::burn::Tensor;
use burn_rbm::{Fill, ModelFile, Simulator, SimulatorConfig, WithGaps};
use burn_rbm_data::Matrix;

/// For the gaps of rows that a model is applied to. Imputation takes longer.
const GIBBS_STEPS: usize = 100;

/// What a batch holds in a gap.
#[derive(Clone)]
pub(super) enum Filling {
    /// Another value of the column, which serves for checking the data.
    StandIns,
    /// NaN.
    Open,
    /// A value for each unit.
    Means(Vec<f32>),
    /// For each row, a value for each unit that it lacks.
    Inferred(Vec<Vec<f32>>),
    /// The same, inferred by this model for each batch, since the data does not fit in memory.
    OnDemand(Arc<ModelFile>),
}

impl Filling {
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Inferred(all) => {
                Self::Inferred(rows.iter().map(|&row| all[row].clone()).collect())
            }
            other => other.clone(),
        }
    }

    /// Sets the `gaps` among the `values` of these `rows`. `spans` has the units of each column.
    pub(super) fn fill(
        &self,
        gaps: &Matrix,
        spans: &[Range<usize>],
        rows: &[usize],
        values: &mut [f32],
    ) {
        let width = spans.last().map_or(1, |span| span.end);
        for (&row, values) in zip(rows, values.chunks_mut(width)) {
            let mut done = 0;
            gaps.for_each_nonzero(row, |column, _| {
                let span = spans[column].clone();
                let units = &mut values[span.clone()];
                match self {
                    Self::StandIns => {}
                    Self::Open | Self::OnDemand(_) => units.fill(f32::NAN),
                    Self::Means(means) => units.copy_from_slice(&means[span]),
                    Self::Inferred(all) => units.copy_from_slice(&all[row][done..][..span.len()]),
                }
                done += units.len();
            });
        }
    }
}

pub(super) fn simulator<'a>(
    file: &ModelFile,
    config: SimulatorConfig,
) -> burn_rbm::Result<Simulator<'a>> {
    let simulator = config.with_gibbs_steps(GIBBS_STEPS).init()?;
    let rates = file.base_rates().cloned();
    Ok(rates
        .into_iter()
        .fold(simulator, Simulator::with_base_rates))
}

/// The `batch` with means in place of NaN. Its `first_row` gives it noise of its own.
pub(super) fn with_inferred_gaps(
    batch: Tensor<2>,
    file: &ModelFile,
    first_row: usize,
) -> burn_rbm::Result<Tensor<2>> {
    let mut simulator = simulator(file, SimulatorConfig::new().with_seed(first_row as u64))?;
    let rows = WithGaps::new(&batch);
    let parts = simulator.impute(file.model(), &rows, Fill::Mean)?;
    Ok(Tensor::cat(parts.collect::<burn_rbm::Result<_>>()?, 0).to_device(&batch.device()))
}
