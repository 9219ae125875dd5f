//! How units are grouped, whatever their number.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The shape of [`Groups`](super::Groups). As text it is `disjoint:SIZE`, `ring:SIZE:STRIDE` or
/// `torus:SIDE:STRIDE`. A ring's stride may be left out if it is half the size, and a torus's if 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum GroupLayout {
    /// Runs of units that share none. Neighbours follow each other, and the last one the first.
    Disjoint {
        /// The units in a group.
        size: usize,
    },
    /// Overlapping runs of units, around a circle.
    Ring {
        /// The units in a group.
        size: usize,
        /// From a group's first unit to the next one's.
        stride: usize,
    },
    /// Squares on a square map of the units, row after row, whose opposite edges meet.
    Torus {
        /// The units along a group's side.
        side: usize,
        /// From a group's corner to the next one's, in both directions.
        stride: usize,
    },
}

impl GroupLayout {
    /// A group's length, and the stride, along an axis of the map.
    pub(super) fn window(self) -> [usize; 2] {
        match self {
            Self::Disjoint { size } => [size, size],
            Self::Ring { size, stride } => [size, stride],
            Self::Torus { side, stride } => [side, stride],
        }
    }

    /// The `[rows, columns]` of the map of `units`, if they can be grouped so.
    pub(super) fn map(self, units: usize) -> Result<[usize; 2]> {
        let [length, stride] = self.window();
        let refuse = |reason: String| Err(Error::Groups(format!("groups {self}: {reason}")));
        if stride == 0 || stride > length {
            return refuse("the size must be at least 1, and the stride from 1 to the size".into());
        }
        let is_torus = matches!(self, Self::Torus { .. });
        let extent = if is_torus { units.isqrt() } else { units };
        // The numbers of units that fit, on either side of this one.
        let near = || {
            let least = length.div_ceil(stride);
            let counts = match (extent / stride).max(least) {
                count if count > extent / stride => vec![count],
                count => vec![count, count + 1],
            };
            let power = if is_torus { 2 } else { 1 };
            listed((counts.iter()).map(|n| n.saturating_mul(stride).saturating_pow(power)))
        };
        if is_torus && extent * extent != units {
            let near = near();
            return refuse(format!(
                "a torus needs a square number of hidden units, such as {near}, not {units}"
            ));
        }
        if length > extent {
            let near = near();
            return refuse(format!(
                "a group is larger than the map of {units} hidden units; it needs at least {near}"
            ));
        }
        if extent % stride != 0 {
            let (what, most) = match self {
                Self::Disjoint { .. } => ("size", extent),
                _ => ("stride", length),
            };
            let mut divisors = Vec::from_iter((1..=most).filter(|each| extent % each == 0));
            divisors.sort_by_key(|divisor| divisor.abs_diff(stride));
            divisors.truncate(4);
            divisors.sort_unstable();
            let whole = match is_torus {
                true => format!("the map's side of {extent}"),
                false => format!("{units} hidden units"),
            };
            return refuse(format!(
                "the {what} {stride} does not divide {whole}; use a {what} of {}, or {} hidden units",
                listed(divisors),
                near()
            ));
        }
        Ok([units / extent, extent])
    }
}

/// `1, 2 or 4`.
fn listed(numbers: impl IntoIterator<Item = usize>) -> String {
    let words = Vec::from_iter(numbers.into_iter().map(|number| number.to_string()));
    match words.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => words.concat(),
    }
}

impl fmt::Display for GroupLayout {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disjoint { size } => write!(formatter, "disjoint:{size}"),
            Self::Ring { size, stride } => write!(formatter, "ring:{size}:{stride}"),
            Self::Torus { side, stride } => write!(formatter, "torus:{side}:{stride}"),
        }
    }
}

impl FromStr for GroupLayout {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parts = text.split(':').map(str::trim);
        let name = parts.next().unwrap_or_default();
        let numbers: Result<Vec<usize>, _> = parts.map(str::parse).collect();
        Ok(match (name, numbers.as_deref()) {
            ("disjoint", Ok(&[size])) => Self::Disjoint { size },
            ("ring", Ok(&[size, stride])) => Self::Ring { size, stride },
            ("ring", Ok(&[size])) if size % 2 == 0 => Self::Ring {
                size,
                stride: size / 2,
            },
            ("torus", Ok(&[side, stride])) => Self::Torus { side, stride },
            ("torus", Ok(&[side])) => Self::Torus { side, stride: 1 },
            _ => {
                return Err(Error::Groups(format!(
                    "{text:?} is not disjoint:SIZE, ring:SIZE:STRIDE or torus:SIDE:STRIDE, such as ring:8:4"
                )));
            }
        })
    }
}

impl TryFrom<String> for GroupLayout {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<GroupLayout> for String {
    fn from(layout: GroupLayout) -> Self {
        layout.to_string()
    }
}
