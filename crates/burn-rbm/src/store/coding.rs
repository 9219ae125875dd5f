//! How one input variable is read from a file and written to one.

use std::iter::repeat_n;

use serde::{Deserialize, Serialize};

use crate::error::{require, require_size};
use crate::{Result, Units};

/// Who chose a variable's kind of unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Choice {
    /// The user did, so a value that does not fit is an error.
    #[default]
    Declared,
    /// It followed from the training rows, which may not have shown every value.
    Inferred,
}

/// What a [`ModelFile`](crate::ModelFile) knows of an input variable beside its units.
///
/// ```
/// use burn_rbm::{Choice, Coding};
///
/// let spin = Coding::new(Choice::Inferred).with_values([-1.0, 1.0])?;
/// assert_eq!(spin.encode(-1.0), 0.0);
/// assert_eq!(spin.decode(0.75), 0.5);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coding {
    choice: Choice,
    values: Option<[f32; 2]>,
    constant: Option<f32>,
}

impl Coding {
    /// That of a variable whose units take its values as they are.
    pub fn new(choice: Choice) -> Self {
        Self {
            choice,
            values: None,
            constant: None,
        }
    }

    /// That of a binary unit which is off for the lower of two values, and on for the higher.
    pub fn with_values(self, values: [f32; 2]) -> Result<Self> {
        Ok(Self {
            values: self
                .with_range(values)?
                .values
                .filter(|&own| own != [0.0, 1.0]),
            ..self
        })
    }

    /// That of an ordinal unit whose states stand for evenly spaced values, from the first of these
    /// to the second.
    pub fn with_range(self, [off, on]: [f32; 2]) -> Result<Self> {
        require(
            off < on && (on - off).is_normal(),
            "a column's two ends",
            "finite, with the lower first",
            format_args!("{off} and {on}"),
        )?;
        Ok(Self {
            values: Some([off, on]),
            ..self
        })
    }

    /// That of a Gaussian unit whose column had only this value. It is written as that value, since
    /// the unit's noise says nothing of the column.
    pub fn with_constant(self, value: f32) -> Result<Self> {
        require(value.is_finite(), "a column's constant", "finite", value)?;
        Ok(Self {
            constant: Some(value),
            ..self
        })
    }

    /// The only value that the column had.
    pub fn constant(self) -> Option<f32> {
        self.constant
    }

    /// Who chose the kind of unit.
    pub fn choice(self) -> Choice {
        self.choice
    }

    /// What off and on stand for, unless that is 0 and 1. For an ordinal unit, the ends of its range.
    pub fn values(self) -> Option<[f32; 2]> {
        self.values
    }

    /// From a file's value to a binary unit's, before any [`Preprocessing`](crate::Preprocessing).
    pub fn encode(self, value: f32) -> f32 {
        match self.values {
            Some([off, on]) => (value - off) / (on - off),
            None => value,
        }
    }

    /// From the state or the mean of such `units` to the file's value.
    pub fn decode_as(self, units: Units, unit: f32) -> f32 {
        let Units::Ordinal(highest) = units else {
            return self.decode(unit);
        };
        let [lowest, top] = self.values.unwrap_or([0.0, highest.into()]);
        lowest + unit * ((top - lowest) / f32::from(highest))
    }

    /// The inverse of [`decode_as`](Self::decode_as).
    pub fn encode_as(self, units: Units, value: f32) -> f32 {
        let Units::Ordinal(highest) = units else {
            return self.encode(value);
        };
        let [lowest, top] = self.values.unwrap_or([0.0, highest.into()]);
        (value - lowest) / ((top - lowest) / f32::from(highest))
    }

    /// From a binary unit's state to the file's value, or from its probability to the mean value.
    pub fn decode(self, unit: f32) -> f32 {
        match self.values {
            Some([off, on]) => (1.0 - unit) * off + unit * on,
            None => self.constant.unwrap_or(unit),
        }
    }
}

/// Neighbouring variables with one coding, as a file holds them.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CodingRun {
    count: usize,
    choice: Choice,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    values: Option<[f32; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    constant: Option<f32>,
}

impl CodingRun {
    pub(super) fn pack(codings: &[Coding]) -> Vec<Self> {
        let run = |alike: &[Coding]| Self {
            count: alike.len(),
            choice: alike[0].choice,
            values: alike[0].values,
            constant: alike[0].constant,
        };
        codings.chunk_by(PartialEq::eq).map(run).collect()
    }

    pub(super) fn unpack(runs: &[Self], variables: usize) -> Result<Vec<Coding>> {
        let count = runs.iter().map(|run| run.count);
        require_size("codings", variables, count.fold(0, usize::saturating_add))?;
        let mut codings = Vec::with_capacity(variables);
        for run in runs {
            let coding =
                (run.values.into_iter()).try_fold(Coding::new(run.choice), Coding::with_range)?;
            let coding = (run.constant.into_iter()).try_fold(coding, Coding::with_constant)?;
            codings.extend(repeat_n(coding, run.count));
        }
        Ok(codings)
    }
}
