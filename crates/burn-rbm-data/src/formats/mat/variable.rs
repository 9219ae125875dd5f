//! What a variable says of itself before its values.

use std::fmt;

use super::parts::{Parts, damaged};
use crate::error::Parsed;
use crate::formats::array::describe;

/// As for NPY.
const MAX_DIMENSIONS: usize = 64;

const COMPLEX_FLAG: usize = 0x800;
const LOGICAL_FLAG: usize = 0x200;

/// Objects such as tables, whose contents only MATLAB can read. They have no dimensions.
const OPAQUE_CLASS: usize = 17;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Class {
    /// Numeric or logical.
    Dense,
    Sparse,
    SparseLogical,
    Complex,
    Char,
    Cell,
    Struct,
    Object,
}

pub(super) struct Variable {
    pub(super) name: String,
    pub(super) class: Class,
    pub(super) shape: Vec<u64>,
}

impl Variable {
    /// Reads the start of a matrix, and leaves `parts` at its values.
    pub(super) fn read(parts: &mut Parts) -> Parsed<Self> {
        let flags = parts.next()?.numbers()?.natural(0);
        let flags = flags.ok_or_else(|| damaged("a variable has no class"))?;
        let class = match flags & 0xff {
            5..=15 if flags & COMPLEX_FLAG != 0 => Class::Complex,
            1 => Class::Cell,
            2 => Class::Struct,
            3 | 16..=18 => Class::Object,
            4 => Class::Char,
            5 if flags & LOGICAL_FLAG != 0 => Class::SparseLogical,
            5 => Class::Sparse,
            6..=15 => Class::Dense,
            _ => return Err(damaged("a variable has an unknown class")),
        };
        let shape = match flags & 0xff {
            OPAQUE_CLASS => Vec::new(),
            _ => shape(parts)?,
        };
        let name = String::from_utf8_lossy(parts.next()?.data).into_owned();
        Ok(Self { name, class, shape })
    }

    pub(super) fn holds_numbers(&self) -> bool {
        matches!(
            self.class,
            Class::Dense | Class::Sparse | Class::SparseLogical
        )
    }
}

/// "words (1 × 100 cell array)".
impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.class {
            Class::Dense => "",
            Class::Sparse | Class::SparseLogical => " sparse",
            Class::Complex => " complex",
            Class::Char => " char",
            Class::Cell => " cell array",
            Class::Struct => " struct",
            Class::Object => return write!(f, "{} (object)", self.name),
        };
        write!(f, "{} ({}{kind})", self.name, describe(&self.shape))
    }
}

fn shape(parts: &mut Parts) -> Parsed<Vec<u64>> {
    let lengths = parts.next()?.numbers()?;
    let length = |axis| Some(u32::try_from(lengths.natural(axis)?).ok()?.into());
    (2..=MAX_DIMENSIONS)
        .contains(&lengths.len())
        .then(|| (0..lengths.len()).map(length).collect())
        .flatten()
        .ok_or_else(|| damaged("a variable has an impossible shape"))
}
