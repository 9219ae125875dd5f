//! Matrix Market: a banner, a line with the shape, then an entry on each line. Positions count from
//! 1, and `%` starts a comment.

use super::entries::{Entries, Precision};
use super::{Format, Input, text};
use crate::error::{Parsed, problem, quoted};

const BANNER: &str = "%%matrixmarket";

pub(super) const FORMAT: Format = Format {
    name: "Matrix Market",
    has_named_arrays: false,
    recognises,
    header: None,
    dataset: |input| entries(input)?.dataset(input.options),
    labels: |input| entries(input)?.labels(input.options),
};

#[derive(Clone, Copy)]
struct Banner {
    layout: Layout,
    field: Field,
    symmetry: Symmetry,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// An entry is a row, a column and a value.
    Coordinate,
    /// An entry is a value alone. They go down one column after another.
    Array,
}

#[derive(Clone, Copy)]
enum Field {
    Real,
    Integer,
    /// Entries have no value, and are 1.
    Pattern,
}

/// What an entry says of its mirror image, which the file leaves out.
#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    General,
    Symmetric,
    Skew,
}

/// A banner that is damaged or out of place counts, since the entries would pass for a table.
fn recognises(input: Input) -> bool {
    let start = text::start(input);
    let mut first_lines = text::lines(&start).take(8);
    first_lines.any(|(line, _)| line.to_ascii_lowercase().contains(&BANNER[1..]))
}

fn entries(input: Input) -> Parsed<Entries> {
    let text = text::decode(input)?;
    let mut lines = text::lines(&text)
        .map(|(line, number)| (line.trim(), number))
        .filter(|(line, _)| !line.is_empty());
    let banner = banner(lines.next().unwrap_or_default().0)?;
    let Banner {
        field, symmetry, ..
    } = banner;
    let mut lines = lines.filter(|(line, _)| !line.starts_with('%'));

    let (line, number) = (lines.next())
        .ok_or_else(|| problem!("the file ends before its shape; copy or save it again"))?;
    let (shape, count) =
        size(line, banner).map_err(|problem| problem.at(format_args!("line {number}")))?;
    let precision = match field {
        Field::Real => Precision::Double,
        Field::Integer | Field::Pattern => Precision::Integer,
    };
    let most = match symmetry {
        Symmetry::General => count,
        _ => count.saturating_mul(2),
    };
    let mut entries = Entries::new(shape, most, precision, input.bytes.len())?;

    let mut places = array_places(shape, symmetry);
    let mut found = 0;
    for (line, number) in lines.by_ref().take(count) {
        let entry = match banner.layout {
            Layout::Coordinate => entry(line, field),
            Layout::Array => value(line).map(|value| (places.next().unwrap_or_default(), value)),
        };
        let added = entry.and_then(|(place, value)| {
            add(&mut entries, place, value, symmetry).ok_or_else(|| {
                let [rows, columns] = shape;
                problem!(
                    "{} is outside the {rows} × {columns} matrix, whose positions count from 1",
                    quoted(line)
                )
            })
        });
        added.map_err(|problem| problem.at(format_args!("line {number}")))?;
        found += 1;
    }
    match found + lines.count() {
        found if found == count => Ok(entries),
        found => Err(problem!(
            "line {number} gives the number of entries as {count}, but it is {found}; copy or save the file again"
        )),
    }
}

fn banner(line: &str) -> Parsed<Banner> {
    let lowercase = line.to_ascii_lowercase();
    let words = Vec::from_iter(lowercase.split_whitespace().take(6));
    let kind = || {
        let [BANNER, "matrix", layout, field, symmetry] = words[..] else {
            return None;
        };
        let layout = match layout {
            "coordinate" => Layout::Coordinate,
            "array" => Layout::Array,
            _ => return None,
        };
        let field = match field {
            "real" | "double" => Field::Real,
            "integer" | "unsigned-integer" => Field::Integer,
            "pattern" if layout == Layout::Coordinate => Field::Pattern,
            _ => return None,
        };
        let symmetry = match symmetry {
            "general" => Symmetry::General,
            "symmetric" | "hermitian" => Symmetry::Symmetric,
            "skew-symmetric" => Symmetry::Skew,
            _ => return None,
        };
        Some(Banner {
            layout,
            field,
            symmetry,
        })
    };
    kind().ok_or_else(|| {
        problem!(
            "the first line {} is not supported; save a matrix of real numbers, which starts like \"%%MatrixMarket matrix coordinate real general\"",
            quoted(line)
        )
    })
}

/// The shape, and the number of entries.
fn size(line: &str, banner: Banner) -> Parsed<([u64; 2], usize)> {
    let numbers = line.split_whitespace().take(4).map(str::parse::<usize>);
    let (rows, columns, count) = match (banner.layout, &Vec::from_iter(numbers)[..]) {
        (Layout::Coordinate, &[Ok(rows), Ok(columns), Ok(count)]) => (rows, columns, count),
        (Layout::Array, &[Ok(rows), Ok(columns)]) => {
            (rows, columns, array_count(rows, columns, banner.symmetry))
        }
        (Layout::Coordinate, _) => {
            return Err(problem!(
                "{} is not the numbers of rows, columns and entries",
                quoted(line)
            ));
        }
        (Layout::Array, _) => {
            return Err(problem!(
                "{} is not the numbers of rows and columns",
                quoted(line)
            ));
        }
    };
    if banner.symmetry != Symmetry::General && rows != columns {
        return Err(problem!(
            "a symmetric matrix cannot be {rows} × {columns}; make the first line say \"general\""
        ));
    }
    Ok(([rows as u64, columns as u64], count))
}

fn array_count(rows: usize, columns: usize, symmetry: Symmetry) -> usize {
    match symmetry {
        Symmetry::General => rows.saturating_mul(columns),
        Symmetry::Symmetric => rows.saturating_mul(rows.saturating_add(1)) / 2,
        Symmetry::Skew => rows.saturating_mul(rows.saturating_sub(1)) / 2,
    }
}

/// The positions from 1 of an array's values. A symmetric one has only its lower triangle.
fn array_places(shape: [u64; 2], symmetry: Symmetry) -> impl Iterator<Item = [usize; 2]> {
    let [rows, columns] = shape.map(|length| length as usize);
    (1..=columns).flat_map(move |column| {
        let top = match symmetry {
            Symmetry::General => 1,
            Symmetry::Symmetric => column,
            Symmetry::Skew => column + 1,
        };
        (top..=rows).map(move |row| [row, column])
    })
}

fn value(line: &str) -> Parsed<f64> {
    (line.parse()).map_err(|_| problem!("{} is not one number; correct the line", quoted(line)))
}

/// The position from 1, and the value.
fn entry(line: &str, field: Field) -> Parsed<([usize; 2], f64)> {
    let mut words = line.split_whitespace();
    let mut read = || {
        let place = [words.next()?.parse().ok()?, words.next()?.parse().ok()?];
        let value = match field {
            Field::Pattern => 1.0,
            Field::Real | Field::Integer => words.next()?.parse().ok()?,
        };
        words.next().is_none().then_some((place, value))
    };
    read().ok_or_else(|| {
        let expected = match field {
            Field::Pattern => "a row and a column",
            Field::Real | Field::Integer => "a row, a column and a number",
        };
        problem!("{} is not {expected}; correct the line", quoted(line))
    })
}

fn add(entries: &mut Entries, place: [usize; 2], value: f64, symmetry: Symmetry) -> Option<()> {
    let [row, column] = [place[0].checked_sub(1)?, place[1].checked_sub(1)?];
    entries.push([row, column], value)?;
    match symmetry {
        Symmetry::Symmetric if row != column => entries.push([column, row], value),
        Symmetry::Skew if row != column => entries.push([column, row], -value),
        _ => Some(()),
    }
}
