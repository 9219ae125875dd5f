//! Which columns each hidden unit responds to.

use std::ops::Range;

use burn_rbm::{Model, Units};

use super::{Columns, Fitted, Values};
use crate::data::unit_names;
use crate::error::Result;

/// A model's weights, on one scale for all types of column.
///
/// The *effect* of an input on a hidden unit is how far one standard deviation of it moves that
/// unit's input. An input is a column, or one level of a categorical column against its others.
#[derive(Clone, Debug)]
pub struct Loadings {
    names: Vec<String>,
    /// Unit after unit, as are the effects.
    weights: Vec<f32>,
    effects: Vec<f32>,
}

/// Some units and inputs, in an order that puts like beside like.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overview {
    /// The strongest comes first, and each is followed by the one that is most like it.
    pub units: Vec<usize>,
    /// All in the data's order, or else some, grouped by the unit that they affect most.
    pub inputs: Vec<usize>,
}

impl Fitted {
    /// The effect of each input on each feature: exact for one layer, and rough for more.
    pub fn loadings(&self) -> Result<Loadings> {
        let file = self.file();
        if !file.model().windows().is_empty() {
            return Err(crate::error::ModelError::NoLoadings.into());
        }
        let layer = file.model().input_layer();
        let weights: Vec<f32> = file.model().filters().transpose().try_into_vec_as()?;
        let means = file.base_rates().map(|rates| rates.means());
        let log_variances = log_variances(file.model())?;
        let mut effects = weights.clone();
        for (units, span) in layer.variables() {
            // An imported model does not know its data, whose values then count as equally common.
            let even = vec![1.0 / span.len().max(2) as f32; span.len()];
            let means = means
                .as_ref()
                .map_or(&even[..], |means| &means[span.clone()]);
            let scale = match units {
                // The column is standardized already, and the unit gets it divided by its variance.
                Units::Gaussian => log_variances
                    .get(span.start)
                    .map_or(1.0, |log| (-log).exp()),
                _ => file
                    .base_rates()
                    .map_or(1.0, |rates| rates.deviations()[span.start]),
            };
            for filter in effects.chunks_exact_mut(layer.width()) {
                standardize(&mut filter[span.clone()], units, means, scale);
            }
        }
        Ok(Loadings {
            names: unit_names(file),
            weights,
            effects,
        })
    }
}

/// Those of the lowest layer's visible units, if it has any.
fn log_variances(model: &Model) -> Result<Vec<f32>> {
    let lowest = match model {
        Model::Dbn(dbn) => dbn.layers().first(),
        _ => model.rbm().ok(),
    };
    match lowest.and_then(|rbm| rbm.log_variance()) {
        Some(logs) => Ok(logs.try_into_vec_as()?),
        None => Ok(Vec::new()),
    }
}

/// Turns the `weights` from one column to one hidden unit into effects. A column that has no
/// probabilities has this `scale`.
fn standardize(weights: &mut [f32], units: Units, means: &[f32], scale: f32) {
    match units {
        Units::Bernoulli => weights[0] *= (means[0] * (1.0 - means[0])).sqrt(),
        // Only the differences between the levels' weights mean anything.
        Units::Categorical => {
            let average: f32 = weights
                .iter()
                .zip(means)
                .map(|(weight, mean)| weight * mean)
                .sum();
            for (weight, &mean) in weights.iter_mut().zip(means) {
                *weight = (*weight - average) * (mean / (1.0 - mean).max(f32::EPSILON)).sqrt();
            }
        }
        _ => weights[0] *= scale,
    }
}

impl Loadings {
    /// The numbers of inputs and of hidden units.
    pub fn dims(&self) -> [usize; 2] {
        [self.names.len(), self.effects.len() / self.names.len()]
    }

    /// For each input, `column` or `column=level`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The effect of each input on a hidden unit.
    ///
    /// # Panics
    /// If there is no such unit.
    pub fn effects(&self, unit: usize) -> &[f32] {
        &self.effects[self.span(unit)]
    }

    /// The `count` inputs with the largest effects on a `unit`, of either sign, largest first.
    ///
    /// # Panics
    /// If there is no such unit.
    pub fn strongest_inputs(&self, unit: usize, count: usize) -> Vec<usize> {
        largest(self.effects(unit).iter().map(|effect| effect.abs()), count)
    }

    /// The `count` hidden units whose effects have the largest sums of squares, largest first.
    pub fn strongest_units(&self, count: usize) -> Vec<usize> {
        let filters = self.effects.chunks_exact(self.names.len());
        largest(filters.map(|filter| dot(filter, filter)), count)
    }

    /// The strongest `inputs` of each of the strongest `units`, by the units' numbers. Its columns are
    /// `unit`, `rank`, `column`, `effect` and the model's own `weight`.
    pub fn ranking(&self, units: usize, inputs: usize) -> Values {
        let mut chosen = self.strongest_units(units);
        chosen.sort_unstable();
        let mut values = Vec::new();
        for unit in chosen {
            for (rank, input) in self.strongest_inputs(unit, inputs).into_iter().enumerate() {
                let cell = self.span(unit).start + input;
                values.extend([unit, rank, input].map(|index| index as f32));
                values.extend([self.effects[cell], self.weights[cell]]);
            }
        }
        let [width, hidden] = self.dims();
        let levels = vec![
            Some((0..hidden).map(|unit| format!("h{unit}")).collect()),
            Some(
                (1..=inputs.min(width))
                    .map(|rank| rank.to_string())
                    .collect(),
            ),
            Some(self.names.clone()),
            None,
            None,
        ];
        let names = ["unit", "rank", "column", "effect", "weight"]
            .map(String::from)
            .to_vec();
        let columns = Columns { names, levels };
        Values { columns, values }
    }

    /// What to show in a picture that has room for so many `units` and `inputs`.
    pub fn overview(&self, units: usize, inputs: usize) -> Overview {
        let strongest = self.strongest_units(units);
        let mut inputs = self.shared_out(&strongest, inputs);
        let units = self.chained(strongest, &inputs);
        if inputs.len() == self.names.len() {
            inputs.sort_unstable();
        } else {
            let peak = |input: usize| {
                let sizes = units.iter().map(|&unit| self.effects(unit)[input].abs());
                let place = largest(sizes, 1)[0];
                (place, self.effects(units[place])[input])
            };
            let mut peaks = Vec::from_iter(inputs.iter().map(|&input| (input, peak(input))));
            peaks.sort_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
            inputs = peaks.into_iter().map(|(input, _)| input).collect();
        }
        Overview { units, inputs }
    }

    /// Each unit's strongest input, then each one's second, and so on until there are `count`.
    fn shared_out(&self, units: &[usize], count: usize) -> Vec<usize> {
        let lists = Vec::from_iter(units.iter().map(|&unit| self.strongest_inputs(unit, count)));
        let ranks = 0..count.min(self.names.len());
        let mut is_taken = vec![false; self.names.len()];
        ranks
            .flat_map(|rank| lists.iter().map(move |list| list[rank]))
            .filter(|&input| !std::mem::replace(&mut is_taken[input], true))
            .take(count)
            .collect()
    }

    /// The `units` from the first on, each followed by the one that is most like it on these `inputs`.
    fn chained(&self, units: Vec<usize>, inputs: &[usize]) -> Vec<usize> {
        let direction = |unit: usize| {
            let effects = Vec::from_iter(inputs.iter().map(|&input| self.effects(unit)[input]));
            let length = dot(&effects, &effects).sqrt().max(f32::MIN_POSITIVE);
            (
                unit,
                Vec::from_iter(effects.iter().map(|effect| effect / length)),
            )
        };
        let mut rest = Vec::from_iter(units.into_iter().map(direction));
        let mut chain = Vec::new();
        let mut next = (!rest.is_empty()).then_some(0);
        while let Some(place) = next {
            let (unit, last) = rest.remove(place);
            chain.push(unit);
            let likeness = rest.iter().map(|(_, other)| dot(&last, other));
            next = largest(likeness, 1).pop();
        }
        chain
    }

    fn span(&self, unit: usize) -> Range<usize> {
        unit * self.names.len()..(unit + 1) * self.names.len()
    }
}

/// The places of the `count` largest values, largest first. Of equal ones, the earlier comes first.
fn largest(values: impl Iterator<Item = f32>, count: usize) -> Vec<usize> {
    let mut places = Vec::from_iter(values.enumerate());
    let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if count < places.len() {
        places.select_nth_unstable_by(count, order);
        places.truncate(count);
    }
    places.sort_unstable_by(order);
    places.into_iter().map(|(place, _)| place).collect()
}

fn dot(first: &[f32], second: &[f32]) -> f32 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}
