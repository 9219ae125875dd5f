//! `ln Z` with a row's known values held. Less `ln Z` itself, that is the row's log-likelihood.
//!
//! A row takes the cheaper of two sums, over its missing variables or over the hidden layer. If both
//! are too long, its gaps are annealed. Under Gaussian hidden units, its Gaussian gaps are integrated out.

use std::collections::BTreeMap;
use std::iter::{repeat_n, zip};

use burn::Tensor;
use burn::tensor::Device;

use super::annealing::Path;
use super::digits::{Digit, combinations, set_states};
use super::figures::GapFigures;
use super::integration::Integration;
use super::statistics::{Estimate, log_mean_exp};
use crate::batch::{PartialRow, PartialRows, Weighing, chunks};
use crate::layer::Independent;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::tensors::{log_sum_exp, tensor, total, values};
use crate::{BaseRates, Examples, Generator, Result};

/// Those of each row that is annealed.
const CHAINS: usize = 4;
const FEWEST_TEMPERATURES: usize = 32;
const MOST_TEMPERATURES: usize = 2000;

/// The states of a sum are taken in batches of about so many values, which fit a cache.
const BATCH_VALUES: usize = 1 << 17;

/// Work is counted in units' log-partitions. One takes as long as so many products with a weight, and
/// a narrower layer than this takes as long as one of this width.
const PRODUCTS_A_UNIT: f64 = 16.0;
const NARROWEST: usize = 64;

/// What all the rows with gaps may cost together. Each gets the fewest temperatures in any case.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    /// The work of exact sums.
    pub(crate) work: f64,
    /// The Gibbs steps of all the chains.
    pub(crate) steps: usize,
}

/// A machine, ready for rows with gaps. Columns that the rows lack at their end are gaps too, as a
/// classifier's label is.
pub(crate) struct Held<P: Primitives> {
    machine: Machine<P>,
    /// Where annealing starts.
    rates: Option<BaseRates>,
    /// The visible layer without the weights, and the same at the start of annealing.
    own: Independent<P>,
    base: Independent<P>,
    /// `None` if its states are not finite in number.
    hidden_digits: Option<Vec<Digit>>,
    integration: Option<Integration>,
    /// A row's share of the budget.
    work: f64,
    temperatures: usize,
}

/// How a row's `ln Z` is found.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    OverGaps,
    OverHidden,
    Annealed,
}

impl<P: Primitives> Held<P> {
    /// So many `rows` share the `budget`. The `rates` are of all the machine's visible units.
    pub(crate) fn new(
        machine: &Machine<P>,
        rates: Option<&BaseRates>,
        budget: Budget,
        rows: usize,
    ) -> Self {
        let machine = machine.mask_averaged();
        let Machine { ops, visible, .. } = &machine;
        let base = rates.map_or_else(|| visible.clone(), |rates| rates.in_terms_of(visible));
        let rows = rows.max(1);
        let temperatures = budget.steps / rows / CHAINS;
        Self {
            rates: rates.cloned(),
            own: Independent::new(ops.clone(), visible.clone()),
            base: Independent::new(ops.clone(), base),
            hidden_digits: machine.hidden.layout().variables().map(Digit::of).collect(),
            integration: Integration::of(&machine),
            work: budget.work / rows as f64,
            temperatures: temperatures.clamp(FEWEST_TEMPERATURES, MOST_TEMPERATURES),
            machine,
        }
    }

    /// The mean over `data` of `−ln Z`, which for a whole row is its free energy. `progress` hears the
    /// share that is done.
    pub(crate) fn mean_free_energy(
        &self,
        data: &dyn Examples,
        generator: &mut Generator,
        progress: &mut dyn FnMut(f64),
    ) -> Result<(f64, GapFigures)> {
        let [visible, hidden] = self.machine.dims();
        let chunks = chunks(
            data,
            CHAINS * visible.max(hidden),
            self.machine.ops.device(),
        )?;
        let all = Weighing::of(data)?;
        let mut figures = GapFigures::default();
        let mut sum = 0.0;
        let mut variance = 0.0;
        let mut done = 0;
        for chunk in all.along(chunks) {
            let (chunk, weights) = chunk?;
            let given = PartialRows::new(chunk);
            let rows = self.widened(&given);
            let found = zip(given.rows(), rows.rows()).zip(self.log_zs(&rows, generator));
            for (((given, row), log_z), weight) in weights.present(found) {
                sum -= weight * log_z.value;
                variance += (weight * log_z.error).powi(2);
                figures.shortfall += weight * log_z.error.powi(2) / 2.0;
                figures.rows += usize::from(given.has_gaps());
                figures.annealed_rows += usize::from(self.way(row) == Way::Annealed);
            }
            done += rows.dims()[0];
            progress(done as f64 / data.dims()[0] as f64);
        }
        figures.shortfall /= all.total();
        figures.standard_error = variance.sqrt() / all.total();
        Ok((sum / all.total(), figures))
    }

    /// `−ln Z` for each of the `rows`, as one column.
    pub(crate) fn free_energies(&self, rows: Tensor<2>, generator: &mut Generator) -> Tensor<2> {
        let dims = [rows.dims()[0], 1];
        let log_zs = self.log_zs(&self.widened(&PartialRows::new(rows)), generator);
        let energies = log_zs.iter().map(|log_z| -log_z.value as f32);
        tensor(energies.collect(), dims, self.machine.ops.device())
    }

    /// The `rows` with a draw in each gap, given the rest of its row.
    pub(crate) fn completed(&self, rows: Tensor<2>, generator: &mut Generator) -> Tensor<2> {
        let rows = self.widened(&PartialRows::new(rows));
        let (_, states) = self.path().held(&rows, generator);
        let drawn = values(self.machine.unload_rows(states));
        tensor(rows.filled(&drawn), rows.dims(), self.machine.ops.device())
    }

    fn widened(&self, rows: &PartialRows) -> PartialRows {
        match self.machine.dims()[0] - rows.dims()[1] {
            0 => rows.clone(),
            lacking => rows.beside(&PartialRows::of_cells(repeat_n(None, lacking), lacking)),
        }
    }

    fn log_zs(&self, rows: &PartialRows, generator: &mut Generator) -> Vec<Estimate> {
        let ways = Vec::from_iter(rows.rows().map(|row| self.way(row)));
        let mut log_zs = vec![Estimate::exact(0.0); ways.len()];
        for way in [Way::OverGaps, Way::OverHidden, Way::Annealed] {
            if !ways.contains(&way) {
                continue;
            }
            let own = zip(rows.rows(), &ways).filter(|(_, own)| **own == way);
            let own = PartialRows::of_rows(own.map(|(row, _)| row), rows.dims()[1]);
            let found = match way {
                Way::OverGaps => self.sum_over_gaps(&own),
                Way::OverHidden => self.sum_over_hidden(&own),
                Way::Annealed => self.anneal(&own, generator),
            };
            let places = zip(&mut log_zs, &ways).filter(|(_, own)| **own == way);
            zip(places, found).for_each(|((log_z, _), found)| *log_z = found);
        }
        log_zs
    }

    fn way(&self, row: PartialRow<'_>) -> Way {
        let [visible, hidden] = self.machine.dims().map(|units| units.max(NARROWEST) as f64);
        let half_step = visible * hidden / PRODUCTS_A_UNIT + visible + hidden;
        let states = |digits: Option<&[Digit]>| {
            let arities =
                |digits: &[Digit]| digits.iter().map(|digit| digit.arity as f64).product();
            digits.map_or(f64::INFINITY, arities)
        };
        let over_gaps = states(self.missing(row).as_deref()) * half_step;
        let over_hidden = states(self.hidden_digits.as_deref()) * (visible + hidden);
        let annealed = (2 * CHAINS * self.temperatures) as f64 * half_step;
        if over_gaps.min(over_hidden) > annealed.max(self.work) {
            Way::Annealed
        } else if over_gaps <= over_hidden {
            Way::OverGaps
        } else {
            Way::OverHidden
        }
    }

    /// The variables that a row lacks and that must be summed over, unless one of them has states without number.
    fn missing(&self, row: PartialRow<'_>) -> Option<Vec<Digit>> {
        let layout = self.machine.visible.layout();
        if self.integration.is_some() {
            return Integration::digits(layout, row.gaps());
        }
        let missing = layout
            .variables()
            .filter(|(_, span)| row.gaps()[span.start]);
        missing.map(Digit::of).collect()
    }

    fn batch_rows(&self) -> usize {
        let [visible, hidden] = self.machine.dims();
        (BATCH_VALUES / visible.max(hidden).max(NARROWEST)).max(16)
    }

    /// `ln Σ exp(−F)` over all the ways to fill a row's gaps.
    fn sum_over_gaps(&self, rows: &PartialRows) -> Vec<Estimate> {
        let machine = &self.machine;
        if let Some(integration) = &self.integration {
            let log_z = |row: PartialRow<'_>| integration.log_z(machine, row.values(), row.gaps());
            return rows.rows().map(log_z).map(Estimate::exact).collect();
        }
        let mut fillings = rows.rows().enumerate().flat_map(|(place, row)| {
            let digits = self.missing(row).unwrap_or_default();
            (0..combinations(&digits)).map(move |index| {
                let mut whole = row.values().to_vec();
                set_states(&digits, index, &mut whole);
                (place, whole)
            })
        });
        let mut sums = vec![f64::MIN; rows.dims()[0]];
        loop {
            let batch = fillings.by_ref().take(self.batch_rows());
            let (places, batch): (Vec<_>, Vec<_>) = batch.unzip();
            if places.is_empty() {
                return sums.into_iter().map(Estimate::exact).collect();
            }
            let states = machine.load_values(batch.concat());
            let energies = values(machine.free_energy(&states, &machine.up(&states)));
            for (place, energy) in zip(places, energies) {
                sums[place] = log_sum_exp(&[sums[place], -f64::from(energy)]);
            }
        }
    }

    /// Given the hidden states, each missing variable adds its own `Γ`. Here the known ones add theirs
    /// too, at no input, and with their energies those make up their probability without the weights.
    fn sum_over_hidden(&self, rows: &PartialRows) -> Vec<Estimate> {
        let machine = &self.machine;
        let ops = &machine.ops;
        let [visible, hidden] = machine.dims();
        let load = |values: Vec<f32>, width: usize| {
            let dims = [values.len() / width, width];
            ops.load(tensor(values, dims, ops.device()))
        };
        let is_known = rows.gaps().iter().map(|&is_gap| f32::from(!is_gap));
        let known = machine.load_values(rows.values().to_vec());
        let projection = machine.up(&ops.multiply(&known, &load(is_known.collect(), visible)));
        let mut patterns = BTreeMap::<_, Vec<_>>::new();
        for (place, row) in rows.rows().enumerate() {
            patterns.entry(row.gaps()).or_default().push(place);
        }

        let digits = self.hidden_digits.as_deref().unwrap_or_default();
        let count = combinations(digits);
        let mut sums = vec![f64::MIN; rows.dims()[0]];
        for first in (0..count).step_by(self.batch_rows()) {
            let height = self.batch_rows().min(count - first);
            let mut states = vec![0.0; height * hidden];
            for (row, index) in states.chunks_exact_mut(hidden).zip(first..) {
                set_states(digits, index, row);
            }
            let states = load(states, hidden);
            let sent = machine.down(&states);
            let energies = machine.hidden.energy(&states);
            let couplings = values(ops.unload(&ops.down(&projection, &states)));
            for (gaps, places) in &patterns {
                let mask = load(gaps.iter().copied().map(f32::from).collect(), visible);
                let of_gaps = machine.visible.log_partition(&ops.multiply(&sent, &mask));
                let shared = values(of_gaps - energies.clone());
                for &place in places {
                    let terms = zip(&shared, &couplings[place * height..]);
                    let terms = terms.map(|(&shared, &own)| f64::from(shared) + f64::from(own));
                    sums[place] = log_sum_exp(&Vec::from_iter(terms.chain([sums[place]])));
                }
            }
        }
        let offset = machine.visible.offset().map_or(0.0, total);
        zip(sums, self.own.log_probs(rows))
            .map(|(sum, known)| Estimate::exact(sum + known - offset))
            .collect()
    }

    /// Holding the known values leaves the base that share of its `Z` which is their probability.
    fn anneal(&self, rows: &PartialRows, generator: &mut Generator) -> Vec<Estimate> {
        let chains = rows.rows().flat_map(|row| repeat_n(row, CHAINS));
        let chains = PartialRows::of_rows(chains, rows.dims()[1]);
        let (log_zs, _) = self.path().held(&chains, generator);
        let estimates = log_zs.chunks_exact(CHAINS).map(log_mean_exp);
        zip(estimates, self.base.log_probs(rows))
            .map(|(estimate, known)| Estimate {
                value: estimate.value + known,
                ..estimate
            })
            .collect()
    }

    fn path(&self) -> Path<'_, P> {
        Path::new(&self.machine, self.rates.as_ref(), self.temperatures)
    }
}

/// The number of rows of `data` that have a gap.
pub(crate) fn rows_with_gaps(data: &dyn Examples, device: &Device) -> Result<usize> {
    let mut count = 0;
    for chunk in Weighing::of(data)?.along(chunks(data, 1, device)?) {
        let (chunk, weights) = chunk?;
        let rows = PartialRows::new(chunk);
        let present = weights.present(rows.rows());
        count += present.filter(|(row, _)| row.has_gaps()).count();
    }
    Ok(count)
}

#[cfg(test)]
mod tests;
