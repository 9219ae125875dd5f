//! What a data set's missing values become.

use std::iter::zip;
use std::ops::Range;
use std::sync::Arc;

use burn_rbm::burn::Tensor;
use burn_rbm::{Examples, Fill, Model, ModelFile, Objective, Simulator, SimulatorConfig, WithGaps};
use burn_rbm_data::Matrix;

use super::Input;
use crate::error::{DataError, LikelihoodUse, Result};
use crate::observer::{GapFate, Note, Observer, Warning, Work};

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
}

impl Input {
    /// Ones at the cells that the model gets no value for.
    pub(super) fn gaps(&self) -> Option<&Matrix> {
        self.gaps_with_strays.as_ref().or(self.dataset().gaps())
    }

    /// The number of missing values.
    pub(crate) fn gap_count(&self) -> u64 {
        self.gaps().map_or(0, |gaps| gaps.summary().nonzero())
    }

    /// For a likelihood, which is of whole rows. If the file itself lacks no value, this leaves out
    /// the rows whose unseen levels or far values have become gaps.
    pub(crate) fn without_odd_rows(self, observer: &dyn Observer) -> Self {
        let dataset = self.dataset();
        let in_file = dataset.gaps().map_or(0, |gaps| gaps.summary().nonzero());
        let Some(gaps) = self.gaps().filter(|_| in_file == dataset.unseen_count()) else {
            return self;
        };
        let is_whole = |&row: &usize| {
            let mut is_whole = true;
            gaps.for_each_nonzero(row, |_, _| is_whole = false);
            is_whole
        };
        let whole = Vec::from_iter((0..gaps.rows()).filter(is_whole));
        if whole.is_empty() {
            return self;
        }
        observer.warn(Warning::OddRows {
            data: self.name().to_owned(),
            odd: gaps.rows() - whole.len(),
            rows: gaps.rows(),
        });
        self.select(&whole)
    }

    /// Refuses gaps, for a likelihood.
    pub(crate) fn require_whole(&self, purpose: LikelihoodUse) -> Result<()> {
        if self.gap_count() == 0 {
            return Ok(());
        }
        let data = self.name().to_owned();
        Err(DataError::NotWhole { data, purpose }.into())
    }

    /// Says how many values are missing, and their `fate`.
    pub(crate) fn note_gaps(&self, fate: GapFate, observer: &dyn Observer) {
        if self.has_gaps() {
            let matrix = self.dataset().matrix();
            observer.note(Note::Gaps {
                data: self.name().to_owned(),
                gaps: self.gap_count(),
                cells: matrix.rows() * matrix.columns(),
                fate,
            });
        }
    }

    /// Refuses a column of nothing but gaps.
    pub(super) fn require_values(&self) -> Result<()> {
        let Some(gaps) = self.dataset().gaps() else {
            return Ok(());
        };
        let mut counts = vec![0; gaps.columns()];
        (0..gaps.rows())
            .for_each(|row| gaps.for_each_nonzero(row, |column, _| counts[column] += 1));
        if let Some(column) = counts.iter().position(|&count| count == gaps.rows()) {
            return Err(DataError::EmptyColumn {
                data: self.name().to_owned(),
                column: self.column_name(column),
            }
            .into());
        }
        Ok(())
    }

    /// Fills the gaps for a model to be applied. One that was not trained to model its inputs gets
    /// the columns' means, as it did in training.
    pub(crate) fn filled(mut self, file: &ModelFile, observer: &dyn Observer) -> Result<Self> {
        if !self.has_gaps() {
            return Ok(self);
        }
        if !models_inputs(file) {
            return self.with_means(file, observer);
        }
        self.note_gaps(GapFate::Inferred, observer);
        if self.block_rows().is_some() {
            self.filling = Filling::OnDemand(Arc::new(file.clone()));
            return Ok(self);
        }
        let simulator = simulator(file, SimulatorConfig::new())?;
        let mut rows = vec![Vec::new(); self.dims()[0]];
        let mut simulator = simulator.with_callback(observer.meter(Work::FillingGaps));
        self.infer_at(
            self.gaps(),
            &mut simulator,
            file.model(),
            Fill::Mean,
            |row, _, units| rows[row].extend(units),
        )?;
        self.filling = Filling::Inferred(rows);
        Ok(self)
    }

    /// Fills the gaps with the columns' means in the model's training data.
    pub(crate) fn with_means(mut self, file: &ModelFile, observer: &dyn Observer) -> Result<Self> {
        if self.has_gaps() {
            self.note_gaps(GapFate::Mean, observer);
            self.filling = Filling::Means(match file.base_rates() {
                Some(rates) => rates.means(),
                None => file.model().base_rates(&self)?.means(),
            });
        }
        Ok(self)
    }

    /// Shows `visit` the row and the column of each gap in the file, and what goes into its units.
    pub(crate) fn infer(
        &self,
        simulator: &mut Simulator<'_>,
        model: &Model,
        fill: Fill,
        visit: impl FnMut(usize, usize, &[f32]),
    ) -> Result<()> {
        self.infer_at(self.dataset().gaps(), simulator, model, fill, visit)
    }

    fn infer_at(
        &self,
        gaps: Option<&Matrix>,
        simulator: &mut Simulator<'_>,
        model: &Model,
        fill: Fill,
        mut visit: impl FnMut(usize, usize, &[f32]),
    ) -> Result<()> {
        let Some(gaps) = gaps else {
            return Ok(());
        };
        let spans = self.spans();
        let mut rows = 0..;
        for batch in simulator.impute(model, self, fill)? {
            let values: Vec<f32> = batch?.try_into_vec_as()?;
            for (units, row) in zip(values.chunks(self.dims()[1]), &mut rows) {
                gaps.for_each_nonzero(row, |column, _| {
                    visit(row, column, &units[spans[column].clone()])
                });
            }
        }
        Ok(())
    }

    /// Sets the gaps among the `values` of these `rows`.
    pub(super) fn fill_batch(&self, rows: &[usize], values: &mut [f32]) {
        let Some(gaps) = self.gaps() else {
            return;
        };
        let spans = self.spans();
        for (&row, values) in zip(rows, values.chunks_mut(self.dims()[1])) {
            let mut done = 0;
            gaps.for_each_nonzero(row, |column, _| {
                let span = spans[column].clone();
                let units = &mut values[span.clone()];
                match &self.filling {
                    Filling::StandIns => {}
                    Filling::Open | Filling::OnDemand(_) => units.fill(f32::NAN),
                    Filling::Means(means) => units.copy_from_slice(&means[span]),
                    Filling::Inferred(all) => {
                        units.copy_from_slice(&all[row][done..][..span.len()])
                    }
                }
                done += units.len();
            });
        }
    }

    /// The units of each column.
    fn spans(&self) -> Vec<Range<usize>> {
        self.layer().variables().map(|(_, span)| span).collect()
    }
}

fn simulator<'a>(file: &ModelFile, config: SimulatorConfig) -> burn_rbm::Result<Simulator<'a>> {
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

/// Whether the model was trained to give its inputs a high probability.
pub(crate) fn models_inputs(file: &ModelFile) -> bool {
    match file.model() {
        Model::Rbm(_) | Model::Dbn(_) => true,
        Model::ClassRbm(_) => file
            .objective()
            .is_none_or(|objective| objective == Objective::Generative),
        _ => false,
    }
}
