//! A variable, as examples or as labels.

use super::parts::{Parts, damaged};
use super::variable::{Class, Variable};
use super::{choice, file, readings, sparse, text};
use crate::error::{Parsed, Problem, problem};
use crate::formats::Input;
use crate::formats::array::{Array, Header};
use crate::formats::axes::{Examples, Order};
use crate::{Dataset, Labels};

pub(super) fn dataset(input: Input) -> Parsed<Dataset> {
    let (entries, options) = (file::entries(input.bytes)?, input.options);
    let (entry, notice) = choice::data(&entries, input.array)?;
    let variable = &entry.variable;
    if !variable.holds_numbers() {
        return Err(unusable(variable));
    }
    check_not_empty(variable)?;
    let loaded = entry.load(input.bytes.len())?;
    let mut dataset = if variable.class == Class::Dense {
        let array = dense(variable, loaded.values()?)?;
        let (examples, notice) = readings::choose(variable, options)?;
        let mut dataset = array.dataset_along(examples, options)?;
        dataset.notices.extend(notice);
        dataset
    } else {
        sparse::entries(variable, loaded.values()?, input.bytes.len())?.dataset(options)?
    };
    dataset.notices.splice(..0, notice);
    Ok(dataset)
}

pub(super) fn labels(input: Input) -> Parsed<Labels> {
    let (entries, options) = (file::entries(input.bytes)?, input.options);
    let entry = choice::choose(&entries, input.array)?;
    let variable = &entry.variable;
    if !variable.holds_numbers() && !matches!(variable.class, Class::Char | Class::Cell) {
        return Err(unusable(variable));
    }
    check_not_empty(variable)?;
    let loaded = entry.load(input.bytes.len())?;
    let (values, examples) = (
        loaded.values()?,
        Examples::of_labels(&variable.shape, options),
    );
    match variable.class {
        Class::Char | Class::Cell => text::labels(variable, values, options),
        Class::Dense => dense(variable, values)?.labels_along(examples, options),
        _ => sparse::entries(variable, values, input.bytes.len())?.labels(options),
    }
}

fn dense<'a>(variable: &Variable, mut values: Parts<'a>) -> Parsed<Array<'a>> {
    let numbers = values.next()?.numbers()?;
    let header = Header {
        shape: variable.shape.clone(),
        element: numbers.element,
        order: Order::Fortran,
    };
    Array::new(&header, numbers.data)
        .map_err(|_| damaged(&format!("the values do not fill {variable}")))
}

pub(super) fn check_not_empty(variable: &Variable) -> Parsed<()> {
    match variable.shape.contains(&0) {
        true => Err(problem!("{variable} is empty")),
        false => Ok(()),
    }
}

pub(super) fn unusable(variable: &Variable) -> Problem {
    let name = &variable.name;
    let fix = match variable.class {
        Class::Complex => format!("save real({name}) or abs({name})"),
        Class::Char => "text can only be labels".to_owned(),
        Class::Cell => format!("strings can only be labels, and numbers need cell2mat({name})"),
        Class::Struct => {
            format!("save its fields as variables, with save('data.mat', '-struct', '{name}')")
        }
        _ => "convert it first, with table2array, double or cellstr".to_owned(),
    };
    problem!("{variable} is not an array of real numbers; {fix}")
}
