//! Labels from a char matrix, which has one a row, or from a cell array of strings.

use super::parts::{MATRIX, Part, Parts, UTF8, damaged};
use super::variable::{Class, Variable};
use crate::error::{Parsed, Problem, problem};
use crate::{Labels, ReadOptions, limits};

pub(super) fn labels(
    variable: &Variable,
    mut values: Parts,
    options: &ReadOptions,
) -> Parsed<Labels> {
    let texts = match variable.class {
        Class::Cell => (0..vector_length(variable, &variable.shape)?)
            .map(|index| cell(values.next()?).map_err(at_label(index)))
            .collect::<Parsed<_>>()?,
        _ => strings(variable, values.next()?)?,
    };
    let mut labels = Labels::default();
    for (index, text) in texts.iter().enumerate() {
        labels.push(text, options).map_err(at_label(index))?;
    }
    Ok(labels)
}

fn at_label(index: usize) -> impl Fn(Problem) -> Problem {
    move |problem| problem.at(format_args!("row {}", index + 1))
}

fn vector_length(variable: &Variable, shape: &[u64]) -> Parsed<usize> {
    if shape.iter().filter(|&&length| length > 1).count() > 1 {
        return Err(problem!(
            "{variable} is not a vector, but labels are one column of classes; keep one"
        ));
    }
    let length = shape.iter().product::<u64>() as usize;
    limits::check_text_rows(length).map(|()| length)
}

fn cell(part: Part) -> Parsed<String> {
    if part.code != MATRIX {
        return Err(damaged("a cell holds no array"));
    }
    if part.data.is_empty() {
        return Ok(String::new());
    }
    let mut parts = part.inside();
    let variable = Variable::read(&mut parts)?;
    match (variable.class, &variable.shape[..]) {
        (_, shape) if shape.contains(&0) => Ok(String::new()),
        (Class::Char, [1, _]) => Ok(strings(&variable, parts.next()?)?.concat()),
        _ => Err(problem!(
            "the cell is not one string; save the labels as strings, or as numbers with cell2mat"
        )),
    }
}

/// The last axis runs along the strings, which are padded to one length.
fn strings(variable: &Variable, part: Part) -> Parsed<Vec<String>> {
    let invalid = || damaged("its text is not valid Unicode of the stated length");
    let (&length, others) = variable.shape.split_last().ok_or_else(invalid)?;
    let count = vector_length(variable, others)?;
    let total = count.checked_mul(length as usize).ok_or_else(invalid)?;
    let characters = characters(part, total)
        .filter(|all| all.len() == total)
        .ok_or_else(invalid)?;
    let string = |row: usize| {
        let mut units = Vec::new();
        for &character in characters[row..].iter().step_by(count) {
            match u16::try_from(character) {
                Ok(unit) => units.push(unit),
                Err(_) => units.extend(&*char::from_u32(character)?.encode_utf16(&mut [0; 2])),
            }
        }
        Some(
            String::from_utf16(&units)
                .ok()?
                .trim_end_matches('\0')
                .to_owned(),
        )
    };
    (0..count)
        .map(string)
        .collect::<Option<_>>()
        .ok_or_else(invalid)
}

/// SciPy counts code points, and MATLAB counts UTF-16 units. `total` tells which this is.
fn characters(part: Part, total: usize) -> Option<Vec<u32>> {
    if part.code != UTF8 {
        let numbers = part
            .numbers()
            .ok()
            .filter(|numbers| numbers.len() == total)?;
        return (0..total)
            .map(|index| numbers.natural(index)?.try_into().ok())
            .collect();
    }
    let text = str::from_utf8(part.data).ok()?;
    Some(match text.chars().count() == total {
        true => text.chars().map(u32::from).collect(),
        false => text.encode_utf16().map(u32::from).collect(),
    })
}
