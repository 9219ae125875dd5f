//! Exact `ln Z`: a sum over the states of the smaller layer, with the other summed or integrated out.
//!
//! A state is an *inner* and an *outer* part. What the inner parts send to the other layer is
//! computed once, and each outer part then only shifts that layer's bias.

use std::iter::zip;
use std::ops::Range;

use super::digits::{Digit, combinations, set_states};
use super::integration::{self, Integration};
use crate::layer::Layer;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::tensors::{log_sum_exp, tensor, total, values};
use crate::{Side, Units, VisibleLayer};

/// The inner parts' inputs to the other layer are about this many values, which fit a cache.
const INNER_VALUES: usize = 1 << 17;
/// One large group may be the inner part all the same, if its states hold no more than this.
const MOST_STATE_VALUES: usize = 1 << 24;
const OUTER_BATCH: usize = 64;

/// The size of the sum, as powers of two. It is infinite if both layers have units that can be neither
/// summed over nor integrated out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    /// The smaller layer's states.
    pub(crate) state_bits: f64,
    /// Those states times the other layer's units.
    pub(crate) work_bits: f64,
    smaller: Side,
}

impl Cost {
    pub(crate) fn new(visible: &VisibleLayer, hidden: &VisibleLayer) -> Self {
        if integration::applies(visible, hidden) {
            let discrete = visible
                .variables()
                .filter(|(units, _)| *units != Units::Gaussian);
            let state_bits = bits_of(discrete);
            return Self {
                state_bits,
                // Each state has a triangular system to solve, in `f64`.
                work_bits: state_bits + 2.0 * (visible.width().max(64) as f64).log2(),
                smaller: Side::Visible,
            };
        }
        let (smaller, layer, other) = match state_bits(hidden) <= state_bits(visible) {
            true => (Side::Hidden, hidden, visible),
            false => (Side::Visible, visible, hidden),
        };
        Self {
            state_bits: state_bits(layer),
            work_bits: state_bits(layer) + (other.width() as f64).log2(),
            smaller,
        }
    }
}

fn state_bits(layer: &VisibleLayer) -> f64 {
    bits_of(layer.variables())
}

fn bits_of(variables: impl Iterator<Item = (Units, Range<usize>)>) -> f64 {
    let arities = variables.map(|(units, span)| units.variable().arity(span.len()));
    arities
        .map(|arity| arity.map_or(f64::INFINITY, |arity| (arity as f64).log2()))
        .sum()
}

/// `ln Z`. The caller has checked the [`Cost`]. `progress` hears the share that is done.
pub(crate) fn exact_log_z<P: Primitives>(
    machine: &Machine<P>,
    progress: &mut dyn FnMut(f64),
) -> f64 {
    let ops = &machine.ops;
    if let Some(integration) = Integration::of(machine) {
        let [width, _] = machine.dims();
        return integration.log_z(machine, &vec![0.0; width], &vec![true; width]);
    }
    let summed = Summed::new(machine);
    let (inner, outer) = summed.split();
    let inner = summed.parts(inner, 0..combinations(inner));
    let count = combinations(outer);
    let mut sums = Vec::new();
    for first in (0..count).step_by(OUTER_BATCH) {
        let end = count.min(first + OUTER_BATCH);
        let outer = summed.parts(outer, first..end);
        let biases = ops.unload(&outer.sent) + ops.unload(&summed.other.bias);
        for (row, own) in outer.own.into_iter().enumerate() {
            let other = summed
                .other
                .with_bias(ops.load(biases.clone().narrow(0, row, 1)));
            let logs = zip(values(other.log_partition(&inner.sent)), &inner.own);
            let logs = Vec::from_iter(logs.map(|(log, own)| f64::from(log) + own));
            sums.push(own + log_sum_exp(&logs));
        }
        sums = vec![log_sum_exp(&sums)];
        progress(end as f64 / count as f64);
    }
    // Each of the two parts has counted the potential of the other's first state.
    log_sum_exp(&sums) + summed.first_potential() - machine.visible.offset().map_or(0.0, total)
}

/// The layer whose states are summed over.
struct Summed<'a, P: Primitives> {
    machine: &'a Machine<P>,
    side: Side,
    layer: &'a Layer<P>,
    other: &'a Layer<P>,
    /// Its variables, those with the fewest states first.
    digits: Vec<Digit>,
    /// Every variable in its first state.
    first: Vec<f32>,
}

/// Some states of some variables.
struct Parts<M> {
    /// Their own terms of `−E`.
    own: Vec<f64>,
    /// Their inputs to the other layer.
    sent: M,
}

impl<'a, P: Primitives> Summed<'a, P> {
    fn new(machine: &'a Machine<P>) -> Self {
        let side = Cost::new(machine.visible.layout(), machine.hidden.layout()).smaller;
        let (layer, other) = match side {
            Side::Visible => (&machine.visible, &machine.hidden),
            Side::Hidden => (&machine.hidden, &machine.visible),
        };
        let mut digits = Vec::from_iter(layer.layout().variables().filter_map(Digit::of));
        digits.sort_by_key(|digit| digit.arity);
        Self {
            machine,
            side,
            layer,
            other,
            digits,
            first: layer.layout().first_state(),
        }
    }

    /// The inner variables and the outer ones.
    fn split(&self) -> (&[Digit], &[Digit]) {
        let other_width = self.other.layout().width();
        let most_inner = (INNER_VALUES / other_width.max(64)).max(16);
        let fits = |count: &usize| combinations(&self.digits[..*count]) <= most_inner;
        let widest = self.first.len().max(other_width);
        let one_fits = self.digits[0].arity.saturating_mul(widest) <= MOST_STATE_VALUES;
        let count = (1..=self.digits.len()).take_while(fits).last();
        self.digits.split_at(count.unwrap_or(one_fits.into()))
    }

    fn parts(&self, digits: &[Digit], indices: Range<usize>) -> Parts<P::Matrix> {
        let states = self.states(digits, indices.clone(), &vec![0.0; self.first.len()]);
        let linear = values(self.machine.ops.row_dots(&states, &self.layer.bias));
        let mut own = Vec::from_iter(linear.into_iter().map(f64::from));
        // A potential need not be defined at zero.
        if let Some(potentials) = self
            .layer
            .potential(&self.states(digits, indices, &self.first))
        {
            for (own, potential) in zip(&mut own, values(potentials)) {
                *own -= f64::from(potential);
            }
        }
        let sent = match self.side {
            Side::Visible => self.machine.up(&states),
            Side::Hidden => self.machine.down(&states),
        };
        Parts { own, sent }
    }

    fn first_potential(&self) -> f64 {
        let first = self.states(&[], 0..1, &self.first);
        self.layer.potential(&first).map_or(0.0, total)
    }

    /// A row for each index, whose `digits` are those variables' states. Other units are the `rest`.
    fn states(&self, digits: &[Digit], indices: Range<usize>, rest: &[f32]) -> P::Matrix {
        let dims = [indices.len(), rest.len()];
        let mut rows = rest.repeat(indices.len());
        for (row, index) in rows.chunks_exact_mut(rest.len()).zip(indices) {
            set_states(digits, index, row);
        }
        let ops = &self.machine.ops;
        ops.load(tensor(rows, dims, ops.device()))
    }
}
