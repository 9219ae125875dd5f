//! An n-dimensional binary array, as examples or as labels.

use bytes::Bytes;

use super::axes::{Axes, Examples, Order};
use super::coding::Coding;
use super::decoder::RowDecoder;
use super::element::Element;
use super::grid::{self, Grid};
use crate::error::{Parsed, problem};
use crate::roles::Roles;
use crate::{Dataset, Labels, Matrix, ReadOptions};

pub(super) struct Array<'a> {
    data: &'a [u8],
    element: Element,
    order: Order,
    shape: Vec<usize>,
    /// The same `data`, if a matrix may keep it.
    lender: Option<&'a Bytes>,
}

/// What a file says of the array whose values follow.
pub(super) struct Header {
    pub(super) shape: Vec<u64>,
    pub(super) element: Element,
    pub(super) order: Order,
}

/// An array, seen with an example a row.
struct View<'a> {
    array: &'a Array<'a>,
    examples: Examples,
    rows: Axes,
    columns: Axes,
}

impl Header {
    /// The size of the values, unless it is impossibly large.
    pub(super) fn data_bytes(&self) -> Option<u64> {
        let size = self.element.size() as u64;
        (self.shape.iter()).try_fold(size, |size, &length| size.checked_mul(length))
    }

    /// Checks the shape that it claims against the bytes that were `found` after it.
    pub(super) fn check(&self, found: u64) -> Parsed<()> {
        let shape = &self.shape;
        if shape.is_empty() {
            return Err(problem!(
                "the array is a single value; save it with a row for each example"
            ));
        }
        let described = describe(shape);
        if shape.contains(&0) {
            return Err(problem!("the array is empty: its shape is {described}"));
        }
        match self.data_bytes() {
            None => Err(problem!(
                "the header is damaged: it claims the impossible shape {described}"
            )),
            Some(needed) if needed > found => Err(problem!(
                "the file is truncated: shape {described} needs {needed} bytes, but there are {found}; copy or save it again"
            )),
            Some(needed) if needed < found => Err(problem!(
                "shape {described} needs {needed} bytes, but there are {found}; save one array to a file"
            )),
            Some(_) => Ok(()),
        }
    }
}

impl<'a> Array<'a> {
    pub(super) fn new(header: &Header, data: &'a [u8]) -> Parsed<Self> {
        header.check(data.len() as u64)?;
        Ok(Self {
            data,
            element: header.element,
            order: header.order,
            shape: header.shape.iter().map(|&length| length as usize).collect(),
            lender: None,
        })
    }

    /// An array whose matrix shares the `data`, if it holds the values as they are.
    pub(super) fn lent(header: &Header, data: &'a Bytes) -> Parsed<Self> {
        Ok(Self {
            lender: Some(data),
            ..Self::new(header, data)?
        })
    }

    pub(super) fn dataset(&self, options: &ReadOptions) -> Parsed<Dataset> {
        self.dataset_along(options.orientation.into(), options)
    }

    pub(super) fn labels(&self, options: &ReadOptions) -> Parsed<Labels> {
        self.labels_along(options.orientation.into(), options)
    }

    pub(super) fn dataset_along(
        &self,
        examples: Examples,
        options: &ReadOptions,
    ) -> Parsed<Dataset> {
        let view = self.view(examples);
        let mut dataset = grid::dataset(&view, options)?;
        if dataset.matrix.columns() == view.columns.len() {
            let (_, within) = examples.split(self.shape.len());
            let shape: Vec<usize> = within.iter().map(|&axis| self.shape[axis]).collect();
            dataset.set_example_shape(&shape);
        }
        Ok(dataset)
    }

    pub(super) fn labels_along(&self, examples: Examples, options: &ReadOptions) -> Parsed<Labels> {
        grid::labels(&self.view(examples), options)
    }

    fn view(&self, examples: Examples) -> View<'_> {
        let (across, within) = examples.split(self.shape.len());
        View {
            array: self,
            examples,
            rows: Axes::new(&self.shape, self.order, &across),
            columns: Axes::new(&self.shape, self.order, &within),
        }
    }
}

impl View<'_> {
    #[inline]
    fn cell(&self, row: usize, column: usize) -> &[u8] {
        let (index, size) = (
            self.rows.offset(row) + self.columns.offset(column),
            self.array.element.size(),
        );
        &self.array.data[index * size..][..size]
    }

    /// The matrix of all its values, if they are finite numbers in a layout that is quick to read.
    fn plain_values(&self) -> Option<Matrix> {
        let array = self.array;
        let [_, columns] = self.size();
        let mut decoder = RowDecoder::new(array.element, columns);
        match (array.order, self.examples, array.shape.len()) {
            (Order::C, Examples::First, _) => {
                let lender = array.lender.filter(|_| array.element.is_single());
                if let Some(matrix) = lender.and_then(|values| Matrix::lent(values, columns)) {
                    return Some(matrix);
                }
                decoder.push(array.data)?;
            }
            (Order::Fortran, Examples::First, 2) => decoder.push_columns(array.data)?,
            _ => return None,
        }
        Some(decoder.finish())
    }
}

impl Grid for View<'_> {
    fn size(&self) -> [usize; 2] {
        [self.rows.len(), self.columns.len()]
    }

    #[inline]
    fn number(&self, row: usize, column: usize) -> Parsed<f32> {
        self.array.element.number(self.cell(row, column))
    }

    fn text(&self, row: usize, column: usize) -> Parsed<String> {
        self.array.element.text(self.cell(row, column))
    }

    #[inline]
    fn byte(&self, row: usize, column: usize) -> Option<u8> {
        self.array.element.byte(self.cell(row, column))
    }

    fn values(&self, roles: &Roles, coding: &mut Coding) -> Parsed<Matrix> {
        let [_, columns] = self.size();
        let is_plain = roles.value_columns()? == columns && coding.is_plain();
        match is_plain.then(|| self.plain_values()).flatten() {
            Some(matrix) => Ok(matrix),
            // This also finds the cell that the decoder stopped at.
            None => grid::cell_by_cell(self, roles, coding),
        }
    }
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
