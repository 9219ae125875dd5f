//! An n-dimensional binary array, as examples or as labels.

use super::element::Element;
use super::roles::Roles;
use crate::error::{Parsed, Problem, problem};
use crate::labels::canonical;
use crate::matrix::MatrixBuilder;
use crate::{Dataset, Ids, Labels, Matrix, ReadOptions, limits};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// The last index varies fastest.
    C,
    /// The first index varies fastest.
    Fortran,
}

pub(super) struct Array<'a> {
    data: &'a [u8],
    element: Element,
    order: Order,
    rows: usize,
    columns: usize,
    /// The dimensions after the first.
    row_shape: Vec<usize>,
}

impl<'a> Array<'a> {
    /// Checks the shape that a header claims against the data that follows it.
    pub(super) fn new(
        shape: &[u64],
        element: Element,
        order: Order,
        data: &'a [u8],
    ) -> Parsed<Self> {
        let Some((&rows, row_shape)) = shape.split_first() else {
            return Err(problem!(
                "the array is a single value; save it with a row for each example"
            ));
        };
        let (described, found) = (describe(shape), data.len() as u64);
        if shape.contains(&0) {
            return Err(problem!("the array is empty: its shape is {described}"));
        }
        match shape
            .iter()
            .try_fold(element.size() as u64, |size, &length| {
                size.checked_mul(length)
            }) {
            None => Err(problem!(
                "the header is damaged: it claims the impossible shape {described}"
            )),
            Some(needed) if needed > found => Err(problem!(
                "the file is truncated: shape {described} needs {needed} bytes, but there are {found}; copy or save it again"
            )),
            Some(needed) if needed < found => Err(problem!(
                "shape {described} needs {needed} bytes, but there are {found}; save one array to a file"
            )),
            Some(_) => {
                let row_shape: Vec<usize> =
                    row_shape.iter().map(|&length| length as usize).collect();
                Ok(Self {
                    data,
                    element,
                    order,
                    rows: rows as usize,
                    columns: row_shape.iter().product(),
                    row_shape,
                })
            }
        }
    }

    pub(super) fn dataset(&self, options: &ReadOptions) -> Parsed<Dataset> {
        let roles = Roles::find(options, None, self.columns)?;
        let columns = roles.value_columns()?;
        let mut dataset = Dataset::from(self.matrix(roles, columns)?);
        if let Some(column) = roles.label {
            dataset.labels = Some(self.label_column(column)?);
        }
        if let Some(column) = roles.id {
            dataset.ids = Some(Ids::new(String::new(), self.texts(column, Ok)?));
        }
        if columns == self.columns {
            dataset.image_shape = match self.row_shape[..] {
                [height, width] | [1, height, width] | [height, width, 1] => Some([height, width]),
                _ => None,
            };
        }
        Ok(dataset)
    }

    pub(super) fn labels(&self, options: &ReadOptions) -> Parsed<Labels> {
        self.label_column(match self.columns {
            1 => 0,
            columns => Roles::find(options, None, columns)?.label_or_only_column()?,
        })
    }

    fn matrix(&self, roles: Roles, columns: usize) -> Parsed<Matrix> {
        if self.element.is_byte() && self.order == Order::C && columns == self.columns {
            return Ok(Matrix::from_bytes(self.data.to_vec(), self.rows, columns));
        }
        let mut builder = MatrixBuilder::default();
        for row in 0..self.rows {
            for column in (0..self.columns).filter(|&column| roles.is_value(column)) {
                let value = self.element.number(self.cell(row, column));
                builder.push(value.map_err(|problem| locate(problem, row, column))?);
            }
        }
        Ok(builder.finish(self.rows, columns))
    }

    fn label_column(&self, column: usize) -> Parsed<Labels> {
        self.texts(column, |text| canonical(&text)).map(Labels::new)
    }

    fn texts(&self, column: usize, convert: fn(String) -> Parsed<String>) -> Parsed<Vec<String>> {
        limits::check_text_rows(self.rows)?;
        (0..self.rows)
            .map(|row| {
                let text = self.element.text(self.cell(row, column));
                text.and_then(convert)
                    .map_err(|problem| locate(problem, row, column))
            })
            .collect()
    }

    /// Columns are numbered in C order, whatever the order in the file.
    #[inline]
    fn cell(&self, row: usize, column: usize) -> &[u8] {
        let index = match self.order {
            Order::C => row * self.columns + column,
            Order::Fortran => {
                let (mut rest, mut reversed) = (column, 0);
                for &length in self.row_shape.iter().rev() {
                    reversed = reversed * length + rest % length;
                    rest /= length;
                }
                reversed * self.rows + row
            }
        };
        &self.data[index * self.element.size()..][..self.element.size()]
    }
}

fn locate(problem: Problem, row: usize, column: usize) -> Problem {
    problem.at(format_args!("row {}, column {}", row + 1, column + 1))
}

/// "60000 × 28 × 28".
pub(super) fn describe(shape: &[u64]) -> String {
    match shape {
        [] => "a single value".to_owned(),
        _ => shape
            .iter()
            .map(u64::to_string)
            .collect::<Vec<_>>()
            .join(" × "),
    }
}
