//! MAT version 4. A variable is five integers, its name, and its values column after column.

use super::choice;
use super::contents::{check_not_empty, unusable};
use super::parts::damaged;
use super::variable::{Class, Variable};
use crate::error::{Parsed, Problem};
use crate::formats::Input;
use crate::formats::array::{Array, Header};
use crate::formats::axes::{Examples, Order};
use crate::formats::element::{ByteOrder, Element, Kind};
use crate::formats::entries::{Entries, Precision};
use crate::formats::numbers::Numbers;
use crate::{Dataset, Labels, ReadOptions, limits};

/// The element types, by the tens of a variable's code.
const ELEMENTS: [(Kind, usize); 6] = [
    (Kind::Float, 8),
    (Kind::Float, 4),
    (Kind::Signed, 4),
    (Kind::Signed, 2),
    (Kind::Unsigned, 2),
    (Kind::Unsigned, 1),
];

struct Entry<'a> {
    variable: Variable,
    values: Numbers<'a>,
}

pub(super) fn dataset(input: Input) -> Parsed<Dataset> {
    let entries = entries(input.bytes)?;
    let (entry, notice) = choice::data(&entries, input.array)?;
    check_not_empty(&entry.variable)?;
    let mut dataset = match entry.variable.class {
        Class::Dense => entry.dense()?.dataset(input.options)?,
        Class::Sparse => entry.sparse(input.bytes.len())?.dataset(input.options)?,
        _ => return Err(unusable(&entry.variable)),
    };
    dataset.notices.splice(..0, notice);
    Ok(dataset)
}

pub(super) fn labels(input: Input) -> Parsed<Labels> {
    let entries = entries(input.bytes)?;
    let entry = choice::choose(&entries, input.array)?;
    check_not_empty(&entry.variable)?;
    let examples = Examples::of_labels(&entry.variable.shape, input.options);
    match entry.variable.class {
        Class::Dense => entry.dense()?.labels_along(examples, input.options),
        Class::Sparse => entry.sparse(input.bytes.len())?.labels(input.options),
        Class::Char => entry.strings(input.options),
        _ => Err(unusable(&entry.variable)),
    }
}

fn entries(mut bytes: &[u8]) -> Parsed<Vec<Entry<'_>>> {
    let mut entries = Vec::new();
    while !bytes.is_empty() {
        entries.push(Entry::take(&mut bytes).ok_or_else(|| damaged("a variable is incomplete"))?);
    }
    Ok(entries)
}

fn natural(value: f64) -> Option<usize> {
    (value >= 0.0 && value.fract() == 0.0).then_some(value as usize)
}

impl<'a> Entry<'a> {
    /// Takes a variable off the start of `bytes`.
    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let header = bytes.split_off(..20)?;
        // The code is small, so its last bytes are zero only in little-endian files.
        let order = match header[2..4] {
            [0, 0] => ByteOrder::Little,
            _ => ByteOrder::Big,
        };
        let words = Numbers {
            element: Element::new(Kind::Signed, 4, order)?,
            data: header,
        };
        let code = words
            .natural(0)
            .filter(|code| matches!(code, 0..=52 | 1000..=1052))?;
        let rows = words.natural(1)?;
        let columns = words.natural(2)?;
        let is_complex = words.natural(3)? != 0;
        let name = bytes.split_off(..words.natural(4)?)?.strip_suffix(b"\0")?;

        let (kind, size) = ELEMENTS[code % 100 / 10];
        let length = rows.checked_mul(columns)?.checked_mul(size)?;
        let values = Numbers {
            element: Element::new(kind, size, order)?,
            data: bytes.split_off(..length)?,
        };
        if is_complex {
            bytes.split_off(..length)?;
        }
        let class = match (code % 10, columns) {
            _ if is_complex => Class::Complex,
            (0, _) => Class::Dense,
            (1, _) => Class::Char,
            (2, 3) => Class::Sparse,
            (2, 4) => Class::Complex,
            _ => return None,
        };
        let shape = match class {
            // The last of its triples holds the shape.
            Class::Sparse => {
                let length =
                    |axis: usize| natural(values.wide(((axis + 1) * rows).checked_sub(1)?)?);
                [length(0)?, length(1)?]
            }
            _ => [rows, columns],
        };
        let variable = Variable {
            name: String::from_utf8_lossy(name).into_owned(),
            class,
            shape: shape.map(|length| length as u64).to_vec(),
        };
        Some(Self { variable, values })
    }

    fn dense(&self) -> Parsed<Array<'a>> {
        let header = Header {
            shape: self.variable.shape.clone(),
            element: self.values.element,
            order: Order::Fortran,
        };
        Array::new(&header, self.values.data)
    }

    /// The values are all the rows from 1, then all the columns, then all the nonzeros.
    fn sparse(&self, file_bytes: usize) -> Parsed<Entries> {
        let triples = self.values.len() / 3;
        let shape = [self.variable.shape[0], self.variable.shape[1]];
        let mut entries = Entries::new(shape, triples, Precision::Double, file_bytes)?;
        let walk = (0..triples - 1).try_for_each(|entry| {
            let part = |part: usize| self.values.wide(part * triples + entry);
            let position = |axis| natural(part(axis)?)?.checked_sub(1);
            entries.push([position(0)?, position(1)?], part(2)?)
        });
        walk.ok_or_else(|| self.misfit())?;
        Ok(entries)
    }

    /// A label a row, as the codes of its characters.
    fn strings(&self, options: &ReadOptions) -> Parsed<Labels> {
        let rows = self.variable.shape[0] as usize;
        limits::check_text_rows(rows)?;
        let character = |index| char::from_u32(natural(self.values.wide(index)?)?.try_into().ok()?);
        let mut labels = Labels::default();
        for row in 0..rows {
            let characters = (row..self.values.len()).step_by(rows).map(character);
            let text: String = characters
                .collect::<Option<_>>()
                .ok_or_else(|| self.misfit())?;
            (labels.push(text.trim_end_matches('\0'), options))
                .map_err(|problem| problem.at(format_args!("row {}", row + 1)))?;
        }
        Ok(labels)
    }

    fn misfit(&self) -> Problem {
        damaged(&format!("the entries do not fit {}", self.variable))
    }
}

impl AsRef<Variable> for Entry<'_> {
    fn as_ref(&self) -> &Variable {
        &self.variable
    }
}
