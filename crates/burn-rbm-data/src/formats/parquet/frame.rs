//! The columns of a Parquet file, as examples or as labels.

use super::column::Column;
use super::filling;
use super::kind::Kind;
use super::source::Source;
use crate::error::{Parsed, Problem, problem, quoted};
use crate::formats::coding::Coding;
use crate::formats::element::rounded;
use crate::formats::table;
use crate::gaps::GapValue;
use crate::matrix::{MatrixBuilder, as_byte};
use crate::roles::{Roles, column_place};
use crate::spelling::is_missing;
use crate::weights::{self, WeightList};
use crate::{Dataset, Hint, Ids, Labels, Matrix, Message, ReadOptions};

/// A column, and what the file calls it.
struct Named<'a> {
    cells: Column,
    position: usize,
    name: &'a String,
}

pub(super) fn dataset(source: &Source, options: &ReadOptions) -> Parsed<Dataset> {
    let names = source.names();
    let mut notices = Vec::new();
    let roles = roles(source, options, &mut notices)?;
    roles.value_columns()?;
    let mut coding = Coding::plan(options, &roles, Some(&names))?;
    let inputs = load(source, roles.values())?;
    let mut inferred = Vec::new();
    if options.infers_categories() {
        inferred = infer(source, &inputs, &mut coding, options)?;
    }
    let mut dataset = Dataset::from(matrix(source.rows, &inputs, &mut coding)?);

    let one = |role: Option<usize>| load(source, role).map(|mut found| found.pop());
    let others = [one(roles.label)?, one(roles.id)?, one(roles.weight)?];
    let all = || inputs.iter().chain(others.iter().flatten());
    let is_empty = |&row: &usize| all().all(|column| column.cells.is_null(row));
    dataset.empty_rows = (0..source.rows).filter(is_empty).collect();
    let [label, id, weight] = &others;
    if let Some(column) = label {
        match column.labels(options) {
            Err(fault) if options.label_column.is_none() => {
                notices.push(fault.at("left out the labels"))
            }
            labels => {
                dataset.labels = Some(labels?);
                dataset.label_column = Some(column.name.clone()).filter(|name| !name.is_empty());
            }
        }
    }
    dataset.ids = id.as_ref().map(Named::ids);
    if let Some(column) = weight {
        let list = column.weights(&dataset.empty_rows);
        dataset.set_weights(list, Some(column.name.clone()), options)?;
    }
    dataset.column_names = Some(inputs.iter().map(|column| column.name.clone()).collect());
    dataset.text = options.keeps_text.then(|| filling::kept(source, &roles));
    dataset.roles = roles;
    dataset.notices = notices;
    coding.finish(&mut dataset);
    table::check_levels(&dataset, &inferred, Some(&names))?;
    Ok(dataset)
}

pub(super) fn labels(source: &Source, options: &ReadOptions) -> Parsed<Labels> {
    let column = roles(source, options, &mut Vec::new())?.label_or_only_column(options.listing)?;
    load(source, [column])?[0].labels(options)
}

fn roles(source: &Source, options: &ReadOptions, notices: &mut Vec<Message>) -> Parsed<Roles> {
    let names = source.names();
    let index = source.fields.iter().filter(|field| field.is_index).count();
    let roles = table::roles(Some(&names), names.len(), index, options, notices)?;
    if roles.id.is_some_and(|id| id < index) && options.id_column.is_none() {
        notices.push("the index that pandas wrote is used as IDs".into());
    }
    Ok(roles)
}

fn load(source: &Source, wanted: impl IntoIterator<Item = usize>) -> Parsed<Vec<Named<'_>>> {
    let wanted = Vec::from_iter(wanted);
    let named = |(cells, &position): (Column, &usize)| Named {
        cells,
        position,
        name: &source.fields[position].name,
    };
    Ok(source
        .columns(&wanted)?
        .into_iter()
        .zip(&wanted)
        .map(named)
        .collect())
}

/// Makes pandas' categories and the columns of words categorical, and says which the latter are.
fn infer(
    source: &Source,
    inputs: &[Named],
    coding: &mut Coding,
    options: &ReadOptions,
) -> Parsed<Vec<usize>> {
    let mut of_words = Vec::new();
    for column in inputs {
        if coding.is_categorical(column.position) {
            continue;
        }
        if source.fields[column.position].is_categorical {
            coding.add(column.position)?;
        } else if holds_categories(&column.cells, options.gap_value.as_ref()) {
            coding.add(column.position)?;
            of_words.push(column.position);
        }
    }
    Ok(of_words)
}

/// Strings do, unless they are yes and no, or numbers that hardly recur.
fn holds_categories(column: &Column, gap: Option<&GapValue>) -> bool {
    let words = column.distinct().iter().map(|word| word.trim());
    let words = Vec::from_iter(words.filter(|word| !gap.is_some_and(|gap| gap.is(word))));
    let is_value = |word: &&str| table::plain_value(word).is_some() || is_missing(word);
    let are_answers = words
        .iter()
        .all(|word| word.parse::<f32>().is_err() && !is_missing(word));
    let may_be_values = are_answers || table::hardly_recur(words.len(), column.len());
    column.kind.holds_words() && !(may_be_values && words.iter().all(is_value))
}

fn matrix(rows: usize, inputs: &[Named], coding: &mut Coding) -> Parsed<Matrix> {
    let mut builder = MatrixBuilder::new(inputs.len());
    for row in 0..rows {
        for column in inputs {
            let value = column.value(row, coding);
            builder.push(value.map_err(|problem| problem.at(column.place(row)))?);
        }
    }
    Ok(builder.finish())
}

impl Named<'_> {
    /// What the matrix holds for a cell.
    #[inline]
    fn value(&self, row: usize, coding: &mut Coding) -> Parsed<f32> {
        let Some(number) = self.cells.number(row) else {
            return self.value_of_text(row, coding);
        };
        let is_truth = self.cells.kind == Kind::Boolean;
        let is_gap = |gap: &GapValue| gap.number == Some(number as f32) && !is_truth;
        if number.is_nan() || coding.gap_value().is_some_and(is_gap) {
            return coding.gap(row, self.position).ok_or_else(missing);
        }
        let code = coding.code(row, self.position, |coder| match as_byte(number) {
            Some(byte) if !is_truth => coder.code_byte(byte),
            _ => coder.code(&self.cells.text(row)),
        })?;
        code.map_or_else(|| rounded(number), Ok)
    }

    fn value_of_text(&self, row: usize, coding: &mut Coding) -> Parsed<f32> {
        let text = self.cells.text(row);
        let text = text.trim();
        if text.is_empty()
            || (is_missing(text) && !coding.takes_level(self.position, text))
            || coding.gap_value().is_some_and(|gap| gap.is(text))
        {
            return coding.gap(row, self.position).ok_or_else(missing);
        }
        match coding.code(row, self.position, |coder| coder.code_word(text))? {
            Some(code) => Ok(code),
            None => rounded(
                table::plain_value(text)
                    .ok_or_else(|| not_a_number(text))?
                    .into(),
            ),
        }
    }

    fn labels(&self, options: &ReadOptions) -> Parsed<Labels> {
        let mut labels = Labels::default();
        for row in 0..self.cells.len() {
            let pushed = labels.push(&self.cells.text(row), options);
            pushed.map_err(|problem| problem.at(self.place(row)))?;
        }
        Ok(labels)
    }

    fn ids(&self) -> Ids {
        let ids = (0..self.cells.len()).map(|row| self.cells.text(row).into_owned());
        Ids::new(self.name.clone(), ids.collect())
    }

    fn weights(&self, empty_rows: &[usize]) -> WeightList {
        let mut list = WeightList::default();
        for row in 0..self.cells.len() {
            let weight = match empty_rows.binary_search(&row) {
                Ok(_) => Ok(0.0),
                Err(_) => weights::parse(&self.cells.text(row)),
            };
            list.push(weight, || self.place(row));
        }
        list
    }

    fn place(&self, row: usize) -> String {
        format!(
            "row {}, {}",
            row + 1,
            column_place(self.position, Some(self.name))
        )
    }
}

fn missing() -> Problem {
    problem!("the value is missing; fill it in or remove the row")
}

fn not_a_number(text: &str) -> Problem {
    problem!("{} is not a number", quoted(text))
        .pass([Hint::Categorical], "if the column holds categories")
        .pass(
            [Hint::LabelColumn, Hint::IdColumn, Hint::IGNORED_COLUMNS],
            "if it is not data",
        )
}
