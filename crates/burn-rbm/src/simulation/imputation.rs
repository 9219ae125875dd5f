//! Filling the gaps in rows.

use std::iter::zip;

use burn::Tensor;

use super::Simulator;
use crate::batch::PartialRows;
use crate::layer::Values;
use crate::machine::Machine;
use crate::primitives::{Primitives, with_primitives};
use crate::sampling::{Bridge, Clamp, Donors};
use crate::tensors::{tensor, values};
use crate::{Examples, Model, Result, Side, Units};

/// Without tempering, a row's chain starts anew after so many steps, so that the modes that fit the
/// row all count.
const ROUND: usize = 50;
/// A chain that starts from a donor is in its mode already.
const DONOR_ROUND: usize = 16;

/// Steps without noise, which are cheap. Columns that are near copies of each other take many.
const SETTLING_STEPS: usize = 400;

/// What goes into a gap, given the rest of its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fill {
    /// The likeliest value of that variable alone, and the mean for a real number. An ordinal or count
    /// unit gets the whole number nearest its mean. A [`UnitType`](crate::UnitType) has none.
    Mode,
    /// The mean of each unit, which for a binary or categorical one is a probability.
    Mean,
    /// One draw of all the row's gaps together.
    Draw,
}

impl<'a> Simulator<'a> {
    /// The rows of `data` with its [gaps](Examples::has_gaps) filled, in order and a batch at a time.
    /// The other values stay exactly as they are. Of a stack, the lowest RBM does it.
    ///
    /// Means are taken over the second half of each chain's steps.
    pub fn impute<'s>(
        &'s mut self,
        model: &'s Model,
        data: &'s dyn Examples,
        fill: Fill,
    ) -> Result<impl Iterator<Item = Result<Tensor<2>>> + use<'s, 'a>> {
        self.check(model)?;
        if fill == Fill::Mode {
            model
                .input_layer()
                .require_built_in("filling with the mode", Side::Visible)?;
        }
        let rbm = &model.rbms()?[0];
        let rates = self.rates(model)?;
        let layer = model.input_layer();
        let device = model.device().without_autodiff();
        // A chunk holds a chain for each temperature.
        let widest = rbm.dims()[0].max(rbm.dims()[1])
            * self
                .config
                .temperatures
                .map_or(1, |count| count.div_ceil(16));
        let chunks = layer.checked_chunks(data, Values::Partial, widest, &device)?;
        let mut done = 0;
        let mut donors = None;
        Ok(chunks.map(move |chunk| {
            let chunk = PartialRows::new(chunk?);
            let dims = chunk.dims();
            let mut rows = chunk.values().to_vec();
            if chunk.has_gaps() {
                let open = chunk.rows().filter(|row| row.has_gaps());
                let given = self.given_states(model, PartialRows::of_rows(open, dims[1]));
                let mut found = values(with_primitives!(&device, |ops| {
                    let machine = rbm.machine(ops).mask_averaged();
                    let bridge = Bridge::new(&machine, rates.as_ref());
                    if donors.is_none() && self.climbs(rbm) {
                        donors = Some(self.donors((rbm, &machine)));
                    }
                    self.infer(&bridge, donors.as_ref(), &given, fill)
                }));
                let open =
                    zip(chunk.rows(), rows.chunks_mut(dims[1])).filter(|(row, _)| row.has_gaps());
                for ((row, filled), found) in zip(open, found.chunks_mut(rbm.dims()[0])) {
                    if fill == Fill::Mode {
                        for (units, span) in layer.variables() {
                            units.variable().to_mode(&mut found[span]);
                        }
                    }
                    row.put_into(filled, &row.take_from(found));
                }
            }
            done += dims[0];
            (self.callback)(done as f64 / data.dims()[0] as f64);
            Ok(tensor(rows, dims, &device))
        }))
    }

    /// Means, or a draw.
    fn infer<P: Primitives>(
        &mut self,
        bridge: &Bridge<P>,
        donors: Option<&Donors>,
        given: &PartialRows,
        fill: Fill,
    ) -> Tensor<2> {
        let machine = bridge.machine;
        let ops = &machine.ops;
        let steps = self.config.gibbs_steps;
        let [chains, width] = given.dims();
        let clamp = Clamp::new(machine, given);
        let rounds = match (self.config.temperatures, fill) {
            (Some(_), _) | (_, Fill::Draw) => 1,
            _ if donors.is_some() => steps.div_ceil(DONOR_ROUND),
            _ => steps.div_ceil(ROUND),
        };
        let donors = donors.map(|donors| self.fitting(machine, donors, given, rounds));
        let mut donors = donors.into_iter().flatten();
        let mut next_start =
            |this: &mut Self| Some(this.start_from(machine, given, &donors.next()?));
        if fill == Fill::Draw {
            let start = next_start(self);
            let ensemble = self.run(bridge, Some(&clamp), start, [chains, steps], |_, _, _| {});
            return machine.unload_rows(machine.sample_visible(ensemble.coldest(), self.noise()));
        }
        let steps = steps / rounds;
        let mut sum = ops.zeros([chains, width]);
        let mut count = 0.0;
        for _ in 0..rounds {
            let start = next_start(self);
            self.run(
                bridge,
                Some(&clamp),
                start,
                [chains, steps],
                |_, step, ensemble| {
                    if 2 * step > steps {
                        sum = ops.add_scaled(bridge.visible_means(ensemble.coldest()), &sum, 1.0);
                        count += 1.0;
                    }
                },
            );
        }
        let means = settled(machine, ops.scale(sum, 1.0 / count), given, &clamp);
        let mut means = values(machine.unload_rows(means));
        // Rounding may leave a mean a little above the highest state.
        for (mean, units) in zip(&mut means, machine.visible.layout().units().cycle()) {
            match units {
                Units::Bernoulli | Units::Categorical => *mean = mean.min(1.0),
                Units::Ordinal(highest) => *mean = mean.min(highest.into()),
                _ => {}
            }
        }
        tensor(means, [chains, width], ops.device())
    }
}

/// Takes the chains' noise out of the Gaussian gaps' `means`, if the hidden units are Gaussian too.
///
/// Given the other units, both are then linear in each other. So their means are the point at which
/// steps without noise come to rest, with the other units held at their own means.
fn settled<P: Primitives>(
    machine: &Machine<P>,
    means: P::Matrix,
    given: &PartialRows,
    clamp: &Clamp<P::Matrix>,
) -> P::Matrix {
    let ops = &machine.ops;
    let layout = machine.visible.layout();
    if !machine.hidden.layout().has(Units::Gaussian) || !layout.has(Units::Gaussian) {
        return means;
    }
    let is_free = zip(given.gaps(), layout.are(Units::Gaussian).cycle());
    let is_free = is_free.map(|(&is_gap, is_gaussian)| f32::from(is_gap && is_gaussian));
    let free = ops.load(tensor(is_free.collect(), given.dims(), ops.device()));
    (0..SETTLING_STEPS).fold(clamp.apply(ops, &means), |means, _| {
        let next = machine.visible_means(&machine.hidden_means(&means));
        let change = ops.multiply(&ops.add_scaled(next, &means, -1.0), &free);
        ops.add_scaled(means, &change, 1.0)
    })
}
