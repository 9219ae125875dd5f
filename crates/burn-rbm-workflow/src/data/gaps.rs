//! What a data set's missing values become.

use std::iter::zip;
use std::sync::Arc;

use burn_rbm::{Examples, Fill, Model, ModelFile, Objective, Simulator, SimulatorConfig};
use burn_rbm_data::Matrix;

use super::Input;
use super::column_sums::column_sums;
use super::filling::{Filling, simulator};
use crate::error::{DataError, Result};
use crate::observer::{GapFate, Note, Observer, Work};

impl Input {
    /// The number of missing values.
    pub(crate) fn gap_count(&self) -> u64 {
        self.gaps().map_or(0, |gaps| gaps.summary().nonzero())
    }

    /// The same rows with NaN in their gaps, whatever those have been filled with.
    pub(crate) fn with_open_gaps(mut self) -> Self {
        self.filling = Filling::Open;
        self
    }

    /// The rows that have no gap, if there are any.
    pub(crate) fn whole_rows(&self) -> Option<Self> {
        let Some(gaps) = self.gaps() else {
            return Some(self.clone());
        };
        let is_whole = |&row: &usize| {
            let mut is_whole = true;
            gaps.for_each_nonzero(row, |_, _| is_whole = false);
            is_whole
        };
        let whole = Vec::from_iter((0..gaps.rows()).filter(is_whole));
        (!whole.is_empty()).then(|| self.select(&whole))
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
        let is_empty = |count| count == gaps.rows() as f64;
        if let Some(column) = column_sums(gaps).into_iter().position(is_empty) {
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
        self.infer(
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

    /// Shows `visit` the row and the column of each of these `gaps`, and what goes into its units.
    pub(crate) fn infer(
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
