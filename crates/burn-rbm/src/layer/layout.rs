//! The order of the unit types in a row.

use std::iter::repeat_n;
use std::ops::Range;

use burn::Tensor;
use serde::{Deserialize, Serialize};

use super::Units;
use crate::error::{require, require_size, require_some};
use crate::tensors::tensor;
use crate::{Error, Result, Side};

/// The kinds of a model's visible units, in order.
///
/// A *variable* is one whole categorical group, or one unit of any other type.
///
/// ```
/// use burn_rbm::{Units, VisibleLayer};
///
/// let layer = VisibleLayer::binary(2).then(Units::Categorical, 3);
/// assert_eq!((layer.width(), layer.variables().count()), (5, 3));
/// let mut row = [0.0; 5];
/// layer.encode(&[1.0, 0.0, 2.0], &mut row)?;
/// assert_eq!(row, [1.0, 0.0, 0.0, 0.0, 1.0]);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<Run>", into = "Vec<Run>")]
pub struct VisibleLayer {
    runs: Vec<Run>,
    /// The units of each categorical run.
    groups: Vec<Range<usize>>,
    width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Run {
    units: Units,
    count: usize,
}

impl VisibleLayer {
    /// `count` binary units. [`default`](Self::default) gives no units at all.
    pub fn binary(count: usize) -> Self {
        Self::default().then(Units::Bernoulli, count)
    }

    /// `count` Gaussian units.
    pub fn gaussian(count: usize) -> Self {
        Self::default().then(Units::Gaussian, count)
    }

    /// Appends `count` units, which if they are categorical are the levels of one group.
    #[must_use]
    pub fn then(mut self, units: Units, count: usize) -> Self {
        let start = self.width;
        self.width = start.saturating_add(count);
        match (units, self.runs.last_mut()) {
            (Units::Categorical, _) => {
                self.runs.push(Run { units, count });
                self.groups.push(start..self.width);
            }
            _ if count == 0 => {}
            (_, Some(last)) if last.units == units => last.count = last.count.saturating_add(count),
            _ => self.runs.push(Run { units, count }),
        }
        self
    }

    /// The number of units.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether any of its units are of this kind.
    pub fn has(&self, units: Units) -> bool {
        self.runs.iter().any(|run| run.units == units)
    }

    /// Each variable's kind and units.
    pub fn variables(&self) -> impl Iterator<Item = (Units, Range<usize>)> + Clone + '_ {
        self.spans().flat_map(|(units, span)| {
            let (count, size) = match units {
                Units::Categorical => (1, span.len()),
                _ => (span.len(), 1),
            };
            let first = span.start;
            (0..count).map(move |index| (units, first + index * size..first + (index + 1) * size))
        })
    }

    /// Turns a value for each variable into a value for each unit. A categorical variable is given
    /// as the number of its level, from 0.
    pub fn encode(&self, variables: &[f32], row: &mut [f32]) -> Result<()> {
        require_size("units", self.width, row.len())?;
        require_size("variables", self.variables().count(), variables.len())?;
        for ((units, span), &value) in self.variables().zip(variables) {
            let row = &mut row[span];
            match units {
                Units::Categorical => {
                    let level = value as usize;
                    let known = level as f32 == value && level < row.len();
                    require(
                        known,
                        "a level",
                        "a whole number below the group's size",
                        value,
                    )?;
                    row.fill(0.0);
                    row[level] = 1.0;
                }
                _ => row[0] = value,
            }
        }
        Ok(())
    }

    /// The units of each categorical variable.
    pub(crate) fn groups(&self) -> &[Range<usize>] {
        &self.groups
    }

    /// The types that it has, each once.
    pub(crate) fn types(&self) -> Vec<Units> {
        let mut types = Vec::new();
        for run in &self.runs {
            if !types.contains(&run.units) {
                types.push(run.units);
            }
        }
        types
    }

    /// The type of each unit.
    pub(crate) fn units(&self) -> impl Iterator<Item = Units> + Clone + '_ {
        self.runs
            .iter()
            .flat_map(|run| repeat_n(run.units, run.count))
    }

    /// Whether each unit is of this type.
    pub(crate) fn are(&self, units: Units) -> impl Iterator<Item = bool> + Clone + '_ {
        self.runs
            .iter()
            .flat_map(move |run| repeat_n(run.units == units, run.count))
    }

    /// Whether each unit's mean is a probability.
    pub(crate) fn have_probabilities(&self) -> impl Iterator<Item = bool> + Clone + '_ {
        self.units()
            .map(|units| units.variable().has_probabilities())
    }

    /// Whether it has ordinal or count units.
    pub fn has_whole_numbers(&self) -> bool {
        self.runs.iter().any(|run| run.units.variable().is_whole())
    }

    /// Whether all its units are binary or categorical.
    pub fn has_only_probabilities(&self) -> bool {
        self.runs
            .iter()
            .all(|run| run.units.variable().has_probabilities())
    }

    pub(crate) fn is_bounded(&self) -> bool {
        self.runs
            .iter()
            .all(|run| run.units.variable().is_bounded())
    }

    /// Refuses units of a user's own type, for `work` that has no formula for them.
    pub(crate) fn require_built_in(&self, work: &'static str, side: Side) -> Result<()> {
        match self
            .runs
            .iter()
            .find(|run| matches!(run.units, Units::Custom(_)))
        {
            Some(run) => Err(run.units.refused_by(work, side)),
            None => Ok(()),
        }
    }

    /// The parameters that one of its types has of its own, with the device and the precision of `like`.
    pub(crate) fn initial_shape(&self, like: &Tensor<2>) -> Option<Tensor<2>> {
        let units = *self.shaped_types().first()?;
        let firsts = units.initial_shape();
        let row = |&first: &f32| self.are(units).map(move |is_own| f32::from(is_own) * first);
        let values = firsts.iter().flat_map(row).collect();
        Some(tensor(values, [firsts.len(), self.width], &like.device()).cast(like.dtype()))
    }

    fn shaped_types(&self) -> Vec<Units> {
        let mut types = self.types();
        types.retain(|units| !units.initial_shape().is_empty());
        types
    }

    /// The layer before its last variable, and that variable's size, if it is categorical.
    pub(crate) fn split_last_group(&self) -> Option<(Self, usize)> {
        let (last, others) = self.runs.split_last()?;
        (last.units == Units::Categorical).then(|| (others.to_vec().into(), last.count))
    }

    /// Refuses a layer that does not describe `width` units, or that no model can have.
    pub(crate) fn check_width(&self, width: usize) -> Result<()> {
        if self.width != width {
            return Err(Error::Shape {
                what: "units in the visible layer",
                expected: width,
                found: self.width,
            });
        }
        for group in &self.groups {
            require_some("a group's size", group.len())?;
        }
        for units in self.types() {
            let arity = units.variable().arity(1);
            require_some("the number of a unit's states", arity.unwrap_or(1))?;
            if let Units::Ordinal(highest) = units {
                require_some("an ordinal unit's highest value", highest.into())?;
            }
        }
        if let [first, second, ..] = self.shaped_types()[..] {
            let units = [first, second].map(|units| units.to_string());
            return Err(Error::TwoShapes { units });
        }
        Ok(())
    }

    /// Each run of one kind, and its units.
    pub(super) fn spans(&self) -> impl Iterator<Item = (Units, Range<usize>)> + Clone + '_ {
        self.runs.iter().scan(0usize, |end, run| {
            let start = std::mem::replace(end, end.saturating_add(run.count));
            Some((run.units, start..*end))
        })
    }
}

impl From<Vec<Run>> for VisibleLayer {
    fn from(runs: Vec<Run>) -> Self {
        (runs.iter()).fold(Self::default(), |layer, run| {
            layer.then(run.units, run.count)
        })
    }
}

impl From<VisibleLayer> for Vec<Run> {
    fn from(layer: VisibleLayer) -> Self {
        layer.runs
    }
}
