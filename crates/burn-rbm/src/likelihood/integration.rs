//! Exact `ln Z` with Gaussian units on both sides, as in factor analysis.
//!
//! With Gaussian hidden units, `−F` is quadratic in the visible states `u`. So the Gaussian visible units
//! that are not known can be integrated out, and only the discrete ones are summed over.

use std::iter::zip;

use burn_rbm_kernels::GaussianIntegral;

use super::digits::{Digit, combinations, set_states};
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::tensors::{log_sum_exp, tensor, values};
use crate::{Units, VisibleLayer};

const BATCH_ROWS: usize = 1024;

/// The integral costs the cube of the number of Gaussian visible units, and holds its square.
const MOST_UNITS: usize = 2000;

/// Whether a model of these layers has such an integral.
pub(super) fn applies(visible: &VisibleLayer, hidden: &VisibleLayer) -> bool {
    let gaussians = visible.are(Units::Gaussian).filter(|&is| is).count();
    hidden.has(Units::Gaussian) && (1..=MOST_UNITS).contains(&gaussians)
}

/// What a machine's Gaussian visible units give all rows.
pub(super) struct Integration {
    /// Their places in the layer.
    units: Vec<usize>,
    /// The second derivatives of `F` in their states.
    precision: Vec<f64>,
    /// For each, `ln dv/du`.
    log_steps: Vec<f64>,
}

impl Integration {
    pub(super) fn of<P: Primitives>(machine: &Machine<P>) -> Option<Self> {
        let layout = machine.visible.layout();
        if !applies(layout, machine.hidden.layout()) {
            return None;
        }
        let read = |row| Vec::from_iter(values(row).into_iter().map(f64::from));
        let scaling = machine.visible.scaling()?;
        let curvatures = read(scaling.variances.clone());
        let steps = read(scaling.steps());
        let deviations = machine.hidden.tail_deviations()?;
        let loadings = read(machine.ops.unload(&machine.weight) * deviations);
        let loadings = Vec::from_iter(loadings.chunks(machine.dims()[1]));

        let places = layout.are(Units::Gaussian).enumerate();
        let units = Vec::from_iter(places.filter_map(|(unit, is)| is.then_some(unit)));
        let entry = |row: usize, column: usize| {
            let shared: f64 = zip(loadings[row], loadings[column])
                .map(|(a, b)| a * b)
                .sum();
            f64::from(row == column) * curvatures[row] - shared
        };
        let rows = units
            .iter()
            .flat_map(|&row| units.iter().map(move |&column| (row, column)));
        Some(Self {
            precision: rows.map(|(row, column)| entry(row, column)).collect(),
            log_steps: units.iter().map(|&unit| steps[unit].ln()).collect(),
            units,
        })
    }

    /// The variables among a row's `gaps` that are left to sum over, unless one has states without number.
    pub(super) fn digits(layout: &VisibleLayer, gaps: &[bool]) -> Option<Vec<Digit>> {
        let variables = layout.variables();
        let missing =
            variables.filter(|(units, span)| gaps[span.start] && *units != Units::Gaussian);
        missing.map(Digit::of).collect()
    }

    /// `ln Z` with the values of `row` held but for its `gaps`. It is infinite if the integral is.
    pub(super) fn log_z<P: Primitives>(
        &self,
        machine: &Machine<P>,
        row: &[f32],
        gaps: &[bool],
    ) -> f64 {
        let Machine { ops, visible, .. } = machine;
        let count = self.units.len();
        let free = Vec::from_iter((0..count).filter(|&index| gaps[self.units[index]]));
        let entries = free
            .iter()
            .flat_map(|row| free.iter().map(move |column| row * count + column));
        let precision = Vec::from_iter(entries.map(|entry| self.precision[entry]));
        let Some(integral) = GaussianIntegral::new(&precision, free.len()) else {
            return f64::INFINITY;
        };
        // Each term is expanded around the point where the free units' states are 0.
        let mut is_held = vec![1.0; row.len()];
        for &index in &free {
            is_held[self.units[index]] = 0.0;
        }
        let is_held = ops.load(tensor(is_held, [1, row.len()], ops.device()));

        let digits = Self::digits(visible.layout(), gaps).unwrap_or_default();
        let states = combinations(&digits);
        let mut sum = f64::MIN;
        for first in (0..states).step_by(BATCH_ROWS) {
            let mut rows = row.repeat(BATCH_ROWS.min(states - first));
            for (row, index) in zip(rows.chunks_mut(row.len()), first..) {
                set_states(&digits, index, row);
            }
            let rows = ops.multiply(&machine.load_values(rows), &is_held);
            let (energies, hidden) = machine.infer(&rows);
            let slopes = values(ops.unload(&ops.add_bias(machine.down(&hidden), &visible.bias)));
            let term = |(energy, slopes): (f32, &[f32])| {
                let fields = free.iter().map(|&index| slopes[self.units[index]].into());
                integral.log(fields.collect()) - f64::from(energy)
            };
            let terms = zip(values(energies), slopes.chunks(row.len())).map(term);
            sum = log_sum_exp(&Vec::from_iter(terms.chain([sum])));
        }
        sum + free.iter().map(|&index| self.log_steps[index]).sum::<f64>()
    }
}
