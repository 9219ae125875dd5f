//! Typed columns, as examples or as labels.

use super::{Column, Form};
use crate::error::{Parsed, Problem, problem, quoted};
use crate::formats::coding::Coding;
use crate::formats::element::rounded;
use crate::formats::table;
use crate::gaps::GapValue;
use crate::matrix::{MatrixBuilder, as_byte};
use crate::roles::{Roles, column_place};
use crate::spelling::is_missing;
use crate::weights::{self, WeightList};
use crate::{Dataset, Hint, Ids, Labels, Matrix, Message, ReadOptions, spreadsheet};

pub(in crate::formats) trait Frame {
    fn rows(&self) -> usize;

    /// Any index comes first, as it does in CSV.
    fn fields(&self) -> Vec<Field<'_>>;

    /// These of the fields, in this order.
    fn columns(&self, wanted: &[usize]) -> Parsed<Vec<Column>>;
}

pub(in crate::formats) struct Field<'a> {
    /// Either every field has one, or none has.
    pub(in crate::formats) name: Option<&'a String>,
    pub(in crate::formats) is_index: bool,
    pub(in crate::formats) is_categorical: bool,
}

/// A column, and what its frame says of it.
struct Named<'a> {
    cells: Column,
    position: usize,
    name: Option<&'a String>,
    is_categorical: bool,
}

pub(in crate::formats) fn dataset(source: &impl Frame, options: &ReadOptions) -> Parsed<Dataset> {
    let names = names(source);
    let mut notices = Vec::new();
    let roles = roles(source, options, &mut notices)?;
    roles.value_columns()?;
    let mut coding = Coding::plan(options, &roles, names.as_deref())?;
    let inputs = load(source, roles.values())?;
    let mut inferred = Vec::new();
    if options.infers_categories() {
        inferred = infer(&inputs, &mut coding, options)?;
    }
    let mut dataset = Dataset::from(matrix(source.rows(), &inputs, &mut coding)?);

    let one = |role: Option<usize>| load(source, role).map(|mut found| found.pop());
    let others = [one(roles.label)?, one(roles.id)?, one(roles.weight)?];
    let all = || inputs.iter().chain(others.iter().flatten());
    let is_empty = |&row: &usize| all().all(|column| column.cells.is_null(row));
    dataset.empty_rows = (0..source.rows()).filter(is_empty).collect();
    let [label, id, weight] = &others;
    if let Some(column) = label {
        match column.labels(options) {
            Err(fault) if options.label_column.is_none() => {
                notices.push(fault.at("left out the labels"))
            }
            labels => {
                dataset.labels = Some(labels?);
                dataset.label_column = column.name.cloned().filter(|name| !name.is_empty());
            }
        }
    }
    dataset.ids = id.as_ref().map(Named::ids);
    if let Some(column) = weight {
        let list = column.weights(&dataset.empty_rows);
        dataset.set_weights(list, column.name.cloned(), options)?;
    }
    dataset.column_names = inputs.iter().map(|column| column.name.cloned()).collect();
    dataset.roles = roles;
    dataset.notices = notices;
    coding.finish(&mut dataset);
    table::check_levels(&dataset, &inferred, names.as_deref())?;
    Ok(dataset)
}

pub(in crate::formats) fn labels(source: &impl Frame, options: &ReadOptions) -> Parsed<Labels> {
    let column = roles(source, options, &mut Vec::new())?.label_or_only_column(options.listing)?;
    load(source, [column])?[0].labels(options)
}

/// Its header and its rows, with commas between the cells.
pub(in crate::formats) fn text(source: &impl Frame) -> Parsed<String> {
    let columns = load(source, 0..source.fields().len())?;
    let mut text = String::new();
    if let Some(names) = names(source) {
        spreadsheet::push_line(&mut text, names);
    }
    for row in 0..source.rows() {
        spreadsheet::push_line(
            &mut text,
            columns.iter().map(|column| column.cells.text(row)),
        );
    }
    Ok(text)
}

fn names(source: &impl Frame) -> Option<Vec<String>> {
    source
        .fields()
        .iter()
        .map(|field| field.name.cloned())
        .collect()
}

fn roles(source: &impl Frame, options: &ReadOptions, notices: &mut Vec<Message>) -> Parsed<Roles> {
    let fields = source.fields();
    let index = fields.iter().filter(|field| field.is_index).count();
    let roles = table::roles(
        names(source).as_deref(),
        fields.len(),
        index,
        options,
        notices,
    )?;
    if roles.id.is_some_and(|id| id < index) && options.id_column.is_none() {
        notices.push("the index that pandas wrote is used as IDs".into());
    }
    Ok(roles)
}

fn load(source: &impl Frame, wanted: impl IntoIterator<Item = usize>) -> Parsed<Vec<Named<'_>>> {
    let wanted = Vec::from_iter(wanted);
    let fields = source.fields();
    let named = |(cells, &position): (Column, &usize)| Named {
        cells,
        position,
        name: fields[position].name,
        is_categorical: fields[position].is_categorical,
    };
    Ok(source
        .columns(&wanted)?
        .into_iter()
        .zip(&wanted)
        .map(named)
        .collect())
}

/// Makes a frame's own categories and the columns of words categorical, and says which the latter are.
fn infer(inputs: &[Named], coding: &mut Coding, options: &ReadOptions) -> Parsed<Vec<usize>> {
    let mut of_words = Vec::new();
    for column in inputs {
        if coding.is_categorical(column.position) {
            continue;
        }
        if column.is_categorical {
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
    column.form == Form::Words && !(may_be_values && words.iter().all(is_value))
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
        let is_truth = self.cells.form == Form::Boolean;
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
        Ids::new(self.name.cloned().unwrap_or_default(), ids.collect())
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
            column_place(self.position, self.name)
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
