//! Filling the gaps in rows.

use std::iter::zip;

use burn::Tensor;

use super::{Bridge, Clamp, Simulator};
use crate::examples::{tensor, values};
use crate::model::Values;
use crate::primitives::{Primitives, with_primitives};
use crate::{Examples, Model, Result, Units, VisibleLayer};

/// Without tempering, a row's chain starts anew after so many steps, so that the modes that fit the
/// row all count.
const ROUND: usize = 50;

/// What goes into a gap, given the rest of its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fill {
    /// The likeliest value of that variable alone, and the mean for a Gaussian one.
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
        let (rbm, rates) = (&model.rbms()?[0], self.rates(model, 0)?);
        let (layer, device) = (model.input_layer(), model.device().without_autodiff());
        // A chunk holds a chain for each temperature.
        let widest = rbm.dims()[0].max(rbm.dims()[1])
            * self
                .config
                .temperatures
                .map_or(1, |count| count.div_ceil(16));
        let chunks = layer.checked_chunks(data, Values::Partial, widest, &device)?;
        let mut done = 0;
        Ok(chunks.map(move |chunk| {
            let (chunk, width) = (chunk?, layer.width());
            let (dims, mut rows) = (chunk.dims(), values(chunk));
            let has_gap = |row: &&mut [f32]| row.iter().any(|value| value.is_nan());
            let open = Vec::from_iter(rows.chunks_mut(width).filter(has_gap));
            if !open.is_empty() {
                let inputs = Vec::from_iter(open.iter().flat_map(|row| row.iter().copied()));
                let given = self.joint_rows(model, &inputs);
                let mut found = values(with_primitives!(&device, |ops| {
                    let machine = rbm.machine(ops).mask_averaged();
                    self.infer(
                        &Bridge::new(&machine, &rates).for_many_steps(),
                        &given,
                        fill,
                    )
                }));
                for (row, found) in zip(open, found.chunks_mut(rbm.dims()[0])) {
                    if fill == Fill::Mode {
                        to_modes(layer, found);
                    }
                    let gaps = zip(row, found).filter(|(value, _)| value.is_nan());
                    gaps.for_each(|(value, found)| *value = *found);
                }
            }
            done += dims[0];
            (self.callback)(done as f64 / data.dims()[0] as f64);
            Ok(tensor(rows, dims, &device))
        }))
    }

    /// Means, or a draw.
    fn infer<P: Primitives>(&mut self, bridge: &Bridge<P>, given: &[f32], fill: Fill) -> Tensor<2> {
        let (machine, steps) = (bridge.machine, self.config.gibbs_steps);
        let (ops, width) = (&machine.ops, machine.dims()[0]);
        let (clamp, chains) = (Clamp::new(machine, given), given.len() / width);
        if fill == Fill::Draw {
            let ensemble = self.run(bridge, Some(&clamp), [chains, steps], |_, _, _| {});
            return machine.unload_rows(machine.sample_visible(ensemble.coldest(), self.noise()));
        }
        let rounds = match self.config.temperatures {
            None => steps.div_ceil(ROUND),
            Some(_) => 1,
        };
        let (steps, mut sum, mut count) = (steps / rounds, ops.zeros([chains, width]), 0.0);
        for _ in 0..rounds {
            self.run(
                bridge,
                Some(&clamp),
                [chains, steps],
                |_, step, ensemble| {
                    if 2 * step > steps {
                        sum = ops.add_scaled(bridge.visible_means(ensemble.coldest()), &sum, 1.0);
                        count += 1.0;
                    }
                },
            );
        }
        let mut means = values(machine.unload_rows(ops.scale(sum, 1.0 / count)));
        // Rounding may leave a probability a little above 1.
        let units = zip(&mut means, machine.layer.units().are_gaussian().cycle());
        (units.filter(|(_, is_gaussian)| !is_gaussian)).for_each(|(mean, _)| *mean = mean.min(1.0));
        tensor(means, [chains, width], ops.device())
    }
}

fn to_modes(layer: &VisibleLayer, means: &mut [f32]) {
    for (units, span) in layer.variables() {
        let means = &mut means[span];
        match units {
            Units::Bernoulli => means[0] = means[0].round(),
            Units::Categorical => {
                let best = (0..means.len()).max_by(|&a, &b| means[a].total_cmp(&means[b]));
                for (level, mean) in means.iter_mut().enumerate() {
                    *mean = f32::from(Some(level) == best);
                }
            }
            Units::Gaussian => {}
        }
    }
}
