//! Exact `ln Z`: a sum over the states of the smaller layer, with the other summed out. With
//! Gaussian units the sum is over the hidden layer, and they are integrated out.
//!
//! A state is an *inner* and an *outer* part. What the inner parts send to the other layer is
//! computed once, and each outer part then only shifts that layer's bias.

use std::ops::Range;

use super::log_sum_exp;
use crate::examples::{tensor, values};
use crate::model::{Conditional, Machine};
use crate::primitives::Primitives;
use crate::{Units, VisibleLayer};

/// The inner parts' inputs to the other layer are about this many values, which fit a cache.
const INNER_VALUES: usize = 1 << 17;
/// One large group may be the inner part all the same, if its states hold no more than this.
const MOST_STATE_VALUES: usize = 1 << 24;
const OUTER_BATCH: usize = 64;

type Variable = (Units, Range<usize>);

/// The size of the sum, as powers of two.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cost {
    /// The smaller layer's states.
    pub(super) state_bits: f64,
    /// Those states times the other layer's units.
    pub(super) work_bits: f64,
    over_hidden: bool,
}

impl Cost {
    pub(super) fn new(layer: &VisibleLayer, hidden: usize) -> Self {
        let visible_bits: f64 = layer
            .variables()
            .map(|each| (arity(&each) as f64).log2())
            .sum();
        let over_hidden = layer.has(Units::Gaussian) || hidden as f64 <= visible_bits;
        let (state_bits, others) = match over_hidden {
            true => (hidden as f64, layer.width()),
            false => (visible_bits, hidden),
        };
        Self {
            state_bits,
            work_bits: state_bits + (others as f64).log2(),
            over_hidden,
        }
    }
}

/// `ln Z`. The caller has checked the [`Cost`]. `progress` hears the share that is done.
pub(super) fn log_z<P: Primitives>(machine: &Machine<P>, progress: &mut dyn FnMut(f64)) -> f64 {
    let Machine {
        ops, parameters, ..
    } = machine;
    let hidden = Conditional::new(VisibleLayer::binary(machine.dims()[1]), None);
    let over_hidden = Cost::new(machine.layer.units(), machine.dims()[1]).over_hidden;
    let mut sides = [
        (&machine.layer, &parameters.visible_bias),
        (&hidden, &parameters.hidden_bias),
    ];
    if over_hidden {
        sides.reverse();
    }
    let [(layer, bias), (other, other_bias)] = sides;
    let (layer, other_width) = (layer.units(), other.units().width());
    // For some states of some variables: their own part of `−E`, and what they send.
    let send = |variables: &[Variable], indices: Range<usize>| {
        let dims = [indices.len(), layer.width()];
        let states = ops.load(tensor(
            states(variables, indices, dims[1]),
            dims,
            ops.device(),
        ));
        let sent = if over_hidden {
            machine.down(&states)
        } else {
            machine.up(&states)
        };
        (values(ops.row_dots(&states, bias)), sent)
    };

    let mut variables: Vec<Variable> = layer.variables().collect();
    variables.sort_by_key(arity);
    let most_inner = (INNER_VALUES / other_width.max(64)).max(16);
    let fits = |count: &usize| combinations(&variables[..*count]) <= most_inner;
    let one_fits =
        arity(&variables[0]).saturating_mul(layer.width().max(other_width)) <= MOST_STATE_VALUES;
    let split = (1..=variables.len())
        .take_while(fits)
        .last()
        .unwrap_or(one_fits.into());
    let (inner, outer) = variables.split_at(split);
    let (inner_own, inner_sent) = send(inner, 0..combinations(inner));

    let (total, mut sums) = (combinations(outer), Vec::new());
    for first in (0..total).step_by(OUTER_BATCH) {
        let (outer_own, outer_sent) = send(outer, first..total.min(first + OUTER_BATCH));
        let shifted = ops.unload(&outer_sent) + ops.unload(other_bias);
        for (row, own) in outer_own.into_iter().enumerate() {
            let bias = ops.load(shifted.clone().narrow(0, row, 1));
            let logs = values(other.log_sums(ops, &inner_sent, &bias))
                .into_iter()
                .zip(&inner_own);
            let logs: Vec<f64> = logs
                .map(|(log, &own)| f64::from(log) + f64::from(own))
                .collect();
            sums.push(f64::from(own) + log_sum_exp(&logs));
        }
        sums = vec![log_sum_exp(&sums)];
        progress((first + OUTER_BATCH).min(total) as f64 / total as f64);
    }
    let completion = (machine.layer.gaussians()).map(|gaussians| {
        gaussians
            .completion(ops, &parameters.visible_bias)
            .into_scalar()
    });
    log_sum_exp(&sums) - completion.unwrap_or(0.0)
}

fn arity((units, span): &Variable) -> usize {
    match units {
        Units::Categorical => span.len(),
        _ => 2,
    }
}

fn combinations(variables: &[Variable]) -> usize {
    variables.iter().map(arity).product()
}

/// A row for each index, whose digits are the `variables`' values. Other units are zero.
fn states(variables: &[Variable], indices: Range<usize>, width: usize) -> Vec<f32> {
    let mut rows = vec![0.0; indices.len() * width];
    for (row, mut index) in rows.chunks_exact_mut(width).zip(indices) {
        for variable @ (units, span) in variables {
            let digit = index % arity(variable);
            index /= arity(variable);
            match units {
                Units::Categorical => row[span.start + digit] = 1.0,
                _ => row[span.start] = digit as f32,
            }
        }
    }
    rows
}
