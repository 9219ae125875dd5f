//! Cells that can be visited in any order, as examples or as labels.

use super::coding::Coding;
use crate::error::{Parsed, Problem, counted, problem};
use crate::matrix::{MatrixBuilder, as_byte};
use crate::roles::Roles;
use crate::spelling::is_missing;
use crate::weights::{self, WeightList};
use crate::{Dataset, Hint, Ids, Labels, Matrix, ReadOptions, limits};

pub(super) trait Grid: Sized {
    /// Rows and columns.
    fn size(&self) -> [usize; 2];

    fn number(&self, row: usize, column: usize) -> Parsed<f32>;

    /// The cell as it would be typed, with no digits lost.
    fn text(&self, row: usize, column: usize) -> Parsed<String>;

    /// The cell, if it is exactly an integer from 0 to 255.
    fn byte(&self, row: usize, column: usize) -> Option<u8>;

    /// The matrix of the columns that hold values. A grid may know a faster way to it.
    fn values(&self, roles: &Roles, coding: &mut Coding) -> Parsed<Matrix> {
        cell_by_cell(self, roles, coding)
    }
}

pub(super) fn dataset(grid: &impl Grid, options: &ReadOptions) -> Parsed<Dataset> {
    let [rows, columns] = grid.size();
    let roles = Roles::find(options, None, columns)?;
    let known = options.known_columns.len();
    if rows == known && columns != known && roles.value_columns()? != known {
        return Err(problem!(
            "it has {}, but the model takes {known}, which is its number of rows",
            counted(columns, "column")
        )
        .remedy("add or remove", [Hint::ColumnPerExample], ""));
    }
    let mut coding = Coding::plan(options, &roles, None)?;
    let mut dataset = Dataset::from(grid.values(&roles, &mut coding)?);
    if let Some(column) = roles.label {
        dataset.labels = Some(label_column(grid, column, options)?);
    }
    if let Some(column) = roles.id {
        dataset.ids = Some(Ids::new(String::new(), texts(grid, column)?));
    }
    if let Some(column) = roles.weight {
        dataset.set_weights(weight_column(grid, column), None, options)?;
    }
    dataset.roles = roles;
    coding.finish(&mut dataset);
    Ok(dataset)
}

pub(super) fn labels(grid: &impl Grid, options: &ReadOptions) -> Parsed<Labels> {
    let column = match grid.size() {
        [_, 1] => 0,
        [_, columns] => {
            Roles::find(options, None, columns)?.label_or_only_column(options.listing)?
        }
    };
    label_column(grid, column, options)
}

/// Applies the options on categorical and known columns to data that was read without them.
pub(crate) fn with_categories(mut dataset: Dataset, options: &ReadOptions) -> Parsed<Dataset> {
    let roles = Roles::only_values(dataset.matrix.columns());
    let mut coding = Coding::plan(options, &roles, dataset.column_names())?;
    if options.has_categories() {
        dataset.matrix = cell_by_cell(&dataset.matrix, &roles, &mut coding)?;
    }
    coding.finish(&mut dataset);
    Ok(dataset)
}

pub(super) fn locate(problem: Problem, row: usize, column: usize) -> Problem {
    problem.at(place(row, column))
}

fn place(row: usize, column: usize) -> String {
    format!("row {}, column {}", row + 1, column + 1)
}

pub(super) fn cell_by_cell(grid: &impl Grid, roles: &Roles, coding: &mut Coding) -> Parsed<Matrix> {
    let ([rows, _], mut builder) = (grid.size(), MatrixBuilder::new(roles.value_columns()?));
    for row in 0..rows {
        for column in roles.values() {
            builder.push(value(grid, row, column, coding)?);
        }
    }
    Ok(builder.finish())
}

/// What the matrix holds for a cell: its code if the column is categorical, else its number.
#[inline]
pub(super) fn value(
    grid: &impl Grid,
    row: usize,
    column: usize,
    coding: &mut Coding,
) -> Parsed<f32> {
    let code = coding.code(row, column, |coder| match grid.byte(row, column) {
        Some(byte) => coder.code_byte(byte),
        None => coder.code(&grid.text(row, column)?),
    });
    code.and_then(|code| code.map_or_else(|| grid.number(row, column), Ok))
        .or_else(|problem| {
            let is_gap = grid
                .text(row, column)
                .is_ok_and(|text| is_missing(text.trim()));
            let stand_in = is_gap.then(|| coding.gap(row, column));
            stand_in
                .flatten()
                .ok_or_else(|| locate(problem, row, column))
        })
}

fn label_column(grid: &impl Grid, column: usize, options: &ReadOptions) -> Parsed<Labels> {
    let mut labels = Labels::default();
    for (row, text) in texts(grid, column)?.iter().enumerate() {
        (labels.push(text, options)).map_err(|problem| locate(problem, row, column))?;
    }
    Ok(labels)
}

fn weight_column(grid: &impl Grid, column: usize) -> WeightList {
    let mut list = WeightList::default();
    for row in 0..grid.size()[0] {
        let weight = grid
            .text(row, column)
            .and_then(|text| weights::parse(&text));
        list.push(weight, || place(row, column));
    }
    list
}

fn texts(grid: &impl Grid, column: usize) -> Parsed<Vec<String>> {
    let [rows, _] = grid.size();
    limits::check_text_rows(rows)?;
    (0..rows)
        .map(|row| (grid.text(row, column)).map_err(|problem| locate(problem, row, column)))
        .collect()
}

impl Grid for Matrix {
    fn size(&self) -> [usize; 2] {
        [self.rows(), self.columns()]
    }

    fn number(&self, row: usize, column: usize) -> Parsed<f32> {
        Ok(self.get(row, column))
    }

    fn text(&self, row: usize, column: usize) -> Parsed<String> {
        Ok(self.get(row, column).to_string())
    }

    fn byte(&self, row: usize, column: usize) -> Option<u8> {
        as_byte(self.get(row, column).into())
    }
}
