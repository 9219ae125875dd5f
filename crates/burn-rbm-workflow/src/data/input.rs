//! A data set that is preprocessed a batch at a time, so that it stays compact in memory.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;

use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::{Device, TensorData};
use burn_rbm::family::Relatives;
use burn_rbm::{
    Bits, Choice, Examples, Generator, Preprocessing, RowWeights, Team, Units, VisibleLayer,
};
use burn_rbm_data::{Dataset, Matrix};

use super::filling::{Filling, with_inferred_gaps};
use super::scaling::Pixels;
use super::{Types, Typing, columns};
use crate::error::{Cell, DataError, LikelihoodUse, Result};
use crate::ranks::Sharing;

/// Data as a model takes it. [`Fitted::read`](crate::Fitted::read) gives it.
#[derive(Clone)]
pub struct Input {
    name: String,
    pub(super) dataset: Dataset,
    /// The units that the columns become.
    layer: VisibleLayer,
    pub(super) types: Types,
    /// Where its rows start in the file, for messages.
    pub(super) first_row: usize,
    /// Each row's place in the file, if some between them are left out.
    pub(super) file_rows: Option<Arc<[usize]>>,
    /// The dataset's, or its share of those counts if others are held out.
    pub(super) weights: Option<RowWeights>,
    /// What gave those weights, if they are those of an alignment's sequences.
    pub(super) relatives: Option<Arc<Relatives>>,
    pub(super) pixels: Option<Pixels>,
    /// Whether an inferred binary unit has values outside its range.
    pub(super) has_strays: bool,
    /// The file's gaps and the strays that count as gaps, if there are such strays.
    pub(super) gaps_with_strays: Option<Matrix>,
    pub(super) filling: Filling,
    pub(crate) sharing: Sharing,
}

impl Input {
    pub(super) fn new(name: String, dataset: Dataset, first_row: usize) -> Self {
        let columns = dataset.matrix().columns();
        let layer = columns::layer_of(&dataset, vec![Units::Bernoulli; columns]);
        // Only rows that are read for their outputs may all weigh nothing.
        let weights = dataset
            .weights()
            .map(|all| RowWeights::new(all.iter().copied()));
        Self {
            name,
            weights: weights.and_then(Result::ok),
            relatives: None,
            file_rows: None,
            types: Types::of_layer(&layer, columns),
            layer,
            dataset,
            first_row,
            pixels: None,
            has_strays: false,
            gaps_with_strays: None,
            filling: Filling::StandIns,
            sharing: Sharing::default(),
        }
    }

    /// Gives the columns the units of a new model.
    pub(crate) fn typed(self, typing: &Typing<'_>) -> Result<Self> {
        self.require_values()?;
        if typing.is_silent() {
            self.refuse_ratings()?;
        }
        let types = typing.types(&self.dataset)?;
        Ok(self.with_types(types))
    }

    /// A column with levels stays categorical.
    pub(crate) fn with_types(self, mut types: Types) -> Self {
        let layer = columns::layer_of(&self.dataset, types.kinds);
        types.kinds = layer.variables().map(|(units, _)| units).collect();
        Self {
            layer,
            types,
            ..self
        }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its raw values, with their labels and IDs.
    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    pub(crate) fn layer(&self) -> &VisibleLayer {
        &self.layer
    }

    pub(crate) fn types(&self) -> &Types {
        &self.types
    }

    pub(crate) fn column_name(&self, column: usize) -> String {
        columns::cited_name(&self.dataset, column)
    }

    pub(crate) fn steps(&self) -> &[Preprocessing] {
        &self.types.steps
    }

    /// The rows that it stands for, over those of an epoch, if its heaviest row stands for one. For
    /// reweighted sequences, that is the effective number over the number.
    pub(crate) fn effective_share(&self) -> f64 {
        let Some(weights) = self.weights.as_ref().filter(|all| !all.are_counts()) else {
            return 1.0;
        };
        weights.values().iter().copied().fold(1.0, f64::max).recip()
    }

    /// Splits off a random share of the rows, at least one. Counts are split as their rows would be,
    /// and related sequences stay together.
    pub(crate) fn hold_out(&self, share: f64, seed: u64) -> Result<[Self; 2]> {
        let related = self.split_relatives(share, seed);
        if let Some(parts) = related.or_else(|| self.split_counts(share, seed)) {
            return Ok(parts);
        }
        let [rows, _] = self.dims();
        let count = ((rows as f64 * share).round() as usize).max(1);
        if count >= rows {
            let data = self.name.clone();
            return Err(DataError::TooFewRows { data, rows }.into());
        }
        if self.block_rows().is_some() {
            return Ok(split_runs(rows, share, seed).map(|runs| self.select_ranges(&runs)));
        }
        let order = Generator::new(seed).permutation(rows);
        Ok([&order[count..], &order[..count]].map(|rows| self.select(rows)))
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let gaps = self.gaps_with_strays.as_ref().map(|gaps| gaps.select(rows));
        Self {
            weights: self.weights.as_ref().and_then(|all| all.select(rows).ok()),
            ..self.with_rows(self.dataset.select(rows), gaps, self.filling.select(rows))
        }
    }

    /// For data that stays in its file, and so has no filling of each row's own.
    fn select_ranges(&self, ranges: &[Range<usize>]) -> Self {
        if self.weights.is_some() {
            return self.select(&Vec::from_iter(ranges.iter().cloned().flatten()));
        }
        let gaps = self.gaps_with_strays.as_ref();
        let gaps = gaps.map(|gaps| gaps.select_ranges(ranges));
        self.with_rows(
            self.dataset.select_ranges(ranges),
            gaps,
            self.filling.clone(),
        )
    }

    fn with_rows(&self, dataset: Dataset, gaps: Option<Matrix>, filling: Filling) -> Self {
        Self {
            types: self.types.clone(),
            layer: self.layer.clone(),
            has_strays: self.has_strays,
            gaps_with_strays: gaps.filter(|gaps| gaps.summary().nonzero() > 0),
            filling,
            sharing: self.sharing.clone(),
            ..Self::new(self.name.clone(), dataset, 0)
        }
    }

    /// Whether every binary unit is 0 or 1 once it is preprocessed.
    pub(crate) fn is_binary(&self) -> bool {
        self.first_grey().is_none()
    }

    /// Refuses values between 0 and 1, for a likelihood.
    pub(crate) fn require_binary(&self, purpose: LikelihoodUse) -> Result<()> {
        let Some((row, column, value)) = self.first_grey() else {
            return Ok(());
        };
        let cell = self.describe(row, column, value);
        Err(DataError::NotBinary { cell, purpose }.into())
    }

    /// Ones at the cells that the model gets no value for.
    pub(super) fn gaps(&self) -> Option<&Matrix> {
        self.gaps_with_strays.as_ref().or(self.dataset().gaps())
    }

    /// The units of each column.
    pub(super) fn spans(&self) -> Vec<Range<usize>> {
        self.layer.variables().map(|(_, span)| span).collect()
    }

    fn columns(&self) -> usize {
        self.dataset.matrix().columns()
    }

    pub(super) fn is_all(&self, units: Units) -> bool {
        self.types.kinds.iter().all(|&kind| kind == units)
    }

    pub(super) fn is_bernoulli(&self, column: usize) -> bool {
        self.types.kinds[column] == Units::Bernoulli
    }

    /// What a binary unit gets for a value of its column.
    fn unit_value(&self, column: usize, value: f32) -> f32 {
        let value = self.types.unit_value(column, value);
        match self.types.coding(column).choice() {
            Choice::Inferred => value.clamp(0.0, 1.0),
            _ => value,
        }
    }

    fn first_grey(&self) -> Option<(usize, usize, f32)> {
        let pass = |rows| self.first_grey_in(rows);
        self.dataset.matrix().by_shares(pass, Option::or)
    }

    fn first_grey_in(&self, mut rows: Range<usize>) -> Option<(usize, usize, f32)> {
        let matrix = self.dataset.matrix();
        let has_own_values = self.types.has_own_values();
        let mut values = vec![0.0; self.columns()];
        rows.find_map(|row| {
            let mut first = None;
            // A column without any known value has a stand-in that is neither of its two.
            let is_gap = |column| {
                let mut is_gap = false;
                if let Some(gaps) = self.dataset.gaps() {
                    gaps.for_each_nonzero(row, |own, _| is_gap |= own == column);
                }
                is_gap
            };
            let mut look = |column, value| {
                let value = self.unit_value(column, value);
                if ![0.0, 1.0].contains(&value)
                    && self.is_bernoulli(column)
                    && first.is_none()
                    && !is_gap(column)
                {
                    first = Some((row, column, value));
                }
            };
            if has_own_values {
                matrix.copy_row(row, &mut values);
                values
                    .iter()
                    .enumerate()
                    .for_each(|(column, &value)| look(column, value));
            } else {
                // Preprocessing turns a zero into 0 or 1, so only the other values can be grey.
                matrix.for_each_nonzero(row, look);
            }
            first
        })
    }

    /// Says where a cell is and what it holds. `value` is what preprocessing made of it.
    pub(super) fn describe(&self, row: usize, column: usize, value: f32) -> Cell {
        let mut raw = vec![0.0; self.columns()];
        self.dataset.matrix().copy_row(row, &mut raw);

        let is_scaled = raw[column] != value
            && self.is_bernoulli(column)
            && self.types.coding(column).values().is_none();
        Cell {
            data: self.name.clone(),
            row: self
                .file_rows
                .as_ref()
                .map_or(self.first_row + row, |rows| rows[row]),
            column,
            name: self
                .dataset
                .column_names()
                .map(|names| names[column].clone()),
            value: raw[column],
            scaled: is_scaled.then_some(value),
        }
    }

    /// For columns that are all categorical. `None` leaves it to a batch to report a fault.
    fn one_hot_bits(&self, rows: &[usize]) -> Option<burn_rbm::Result<Bits>> {
        const WORD: usize = u64::BITS as usize;
        let matrix = self.dataset.matrix();
        let spans = self.spans();
        let stride = self.layer.width().div_ceil(WORD);
        let mut words = vec![0; rows.len() * stride];
        let mut levels = vec![0.0; self.columns()];
        for (&row, words) in rows.iter().zip(words.chunks_exact_mut(stride)) {
            matrix.copy_row(row, &mut levels);
            for (span, &value) in spans.iter().zip(&levels) {
                let level = value as u32;
                let unit = span.start + level as usize;
                if level as f32 != value || unit >= span.end {
                    return None;
                }
                words[unit / WORD] |= 1 << (unit % WORD);
            }
        }
        matrix.check().ok()?;
        Some(Bits::new(words, [rows.len(), self.layer.width()]))
    }

    /// Whether the steps alone, on a whole row at once, give its units.
    fn is_uniform(&self) -> bool {
        !self.layer.has(Units::Categorical)
            && (self.steps().is_empty() || self.layer.has_only_probabilities())
            && !self.has_strays
            && !self.types.has_own_values()
    }
}

impl Examples for Input {
    fn dims(&self) -> [usize; 2] {
        [self.dataset.matrix().rows(), self.layer.width()]
    }

    fn batch(&self, rows: &[usize], device: &Device) -> burn_rbm::Result<Tensor<2>> {
        let matrix = self.dataset.matrix();
        let width = self.layer.width();
        let mut values = vec![0.0; rows.len() * width];
        let mut coded = (!self.is_uniform()).then(|| vec![0.0; self.columns()]);
        for (&row, out) in rows.iter().zip(values.chunks_exact_mut(width)) {
            let Some(variables) = &mut coded else {
                matrix.copy_row(row, out);
                self.steps().iter().for_each(|step| step.apply(out));
                continue;
            };
            matrix.copy_row(row, variables);
            for column in (0..variables.len()).filter(|&column| self.is_bernoulli(column)) {
                variables[column] = self.unit_value(column, variables[column]);
            }
            self.types.encode_whole_numbers(variables);
            self.layer.encode(variables, out)?;
        }
        if let Some(gaps) = self.gaps() {
            self.filling.fill(gaps, &self.spans(), rows, &mut values);
        }
        matrix
            .check()
            .map_err(|error| burn_rbm::Error::Examples(error.into()))?;
        let batch = Tensor::from_data(TensorData::new(values, [rows.len(), width]), device);
        match (&self.filling, rows.first()) {
            (Filling::OnDemand(file), Some(&first)) => with_inferred_gaps(batch, file, first),
            _ => Ok(batch),
        }
    }

    fn bits(&self, rows: &[usize]) -> Option<burn_rbm::Result<Bits>> {
        let is_as_stored = self.gaps().is_none() || matches!(self.filling, Filling::StandIns);
        if self.is_all(Units::Categorical) && is_as_stored {
            return self.one_hot_bits(rows);
        }
        let mut states = [0.0, 1.0];
        self.steps().iter().for_each(|step| step.apply(&mut states));
        if !self.is_uniform() || states != [0.0, 1.0] {
            return None;
        }
        let words = self.dataset.matrix().bit_words(rows)?;
        // A batch reports a fault of the file.
        self.dataset.matrix().check().ok()?;
        self.gaps()
            .is_none()
            .then(|| Bits::new(words, [rows.len(), self.columns()]))
    }

    fn is_fixed(&self) -> bool {
        !matches!(self.filling, Filling::OnDemand(_))
    }

    fn block_rows(&self) -> Option<NonZeroUsize> {
        self.dataset.matrix().block_rows()
    }

    fn weights(&self) -> Option<&RowWeights> {
        self.weights.as_ref()
    }

    fn team(&self) -> Team {
        self.sharing.team.clone()
    }

    fn has_gaps(&self) -> bool {
        self.gaps().is_some() && matches!(self.filling, Filling::Open)
    }
}

/// The runs of consecutive rows to keep and to hold out, each in the file's order, so that neither
/// part needs a list of its rows or a seek for each.
fn split_runs(rows: usize, share: f64, seed: u64) -> [Vec<Range<usize>>; 2] {
    const MOST_RUNS: usize = 1 << 16;
    let runs = rows.min(MOST_RUNS);
    let count = ((runs as f64 * share).round() as usize).clamp(1, runs - 1);
    let mut held = Generator::new(seed).permutation(runs);
    let kept = held.split_off(count);
    [kept, held].map(|mut part| {
        part.sort_unstable();
        let start = |run: usize| run * rows / runs;
        part.iter().map(|&run| start(run)..start(run + 1)).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::split_runs;

    #[test]
    fn the_runs_of_a_tall_file_part_its_rows_evenly() {
        const ROWS: usize = 3_000_000_007;
        let [kept, held] = split_runs(ROWS, 0.1, 5);
        for quarter in 0..4 {
            let own = held.iter().filter(|run| 4 * run.start / ROWS == quarter);
            let share = own.map(|run| run.len()).sum::<usize>() as f64 / (ROWS / 4) as f64;
            assert!((share - 0.1).abs() < 0.01, "{share}");
        }
        let mut all = [kept, held].concat();
        all.sort_by_key(|run| run.start);
        let end = all
            .iter()
            .try_fold(0, |end, run| (run.start == end).then_some(run.end));
        assert_eq!(end, Some(ROWS));
    }
}
