//! Python's arrays and frames as data.

use std::path::PathBuf;

use burn_rbm_data::{FrameColumn, Held, Order};
use burn_rbm_workflow as workflow;
use pyo3::prelude::*;
use pyo3_bytes::PyBytes;

use crate::errors::plain;

/// If `word` is a yes or a no: the words for 0 and 1 that go with it.
#[pyfunction]
pub(crate) fn answers_like(word: &str) -> Option<[String; 2]> {
    burn_rbm_data::answers_like(word.trim())
}

/// The memory of a NumPy array, which it keeps alive.
#[pyclass(frozen, module = "burn_rbm._native")]
pub(crate) struct Buffer(burn_rbm_data::Buffer);

#[pymethods]
impl Buffer {
    #[new]
    fn new(memory: PyBytes, dtype: &str) -> PyResult<Self> {
        let buffer = burn_rbm_data::Buffer::new(memory.into_inner(), dtype);
        buffer.map(Self).map_err(plain)
    }
}

/// A column of a frame.
#[pyclass(frozen, module = "burn_rbm._native")]
pub(crate) struct Column(FrameColumn);

#[pymethods]
impl Column {
    #[staticmethod]
    fn numbers(values: &Buffer) -> Self {
        Self(FrameColumn::numbers(values.0.clone()))
    }

    #[staticmethod]
    fn words(words: Vec<String>, codes: &Buffer) -> Self {
        Self(FrameColumn::words(words, codes.0.clone()))
    }

    fn categorical(&self) -> Self {
        Self(self.0.clone().categorical())
    }
}

/// Rows, labels or weights that are yet to be read.
#[pyclass(frozen, module = "burn_rbm._native")]
pub(crate) struct Data(workflow::Data);

#[pymethods]
impl Data {
    #[staticmethod]
    fn by_rows(name: &str, values: &Buffer, shape: Vec<usize>) -> Self {
        Self::held(name, Held::array(values.0.clone(), &shape, Order::C))
    }

    #[staticmethod]
    fn by_columns(name: &str, values: &Buffer, shape: Vec<usize>) -> Self {
        Self::held(name, Held::array(values.0.clone(), &shape, Order::Fortran))
    }

    #[staticmethod]
    fn sparse(
        name: &str,
        shape: [usize; 2],
        starts: &Buffer,
        columns: &Buffer,
        values: &Buffer,
    ) -> Self {
        let [starts, columns, values] = [starts, columns, values].map(|buffer| buffer.0.clone());
        Self::held(name, Held::sparse(shape, starts, columns, values))
    }

    #[staticmethod]
    fn frame(name: &str, names: Option<Vec<String>>, columns: Vec<PyRef<'_, Column>>) -> Self {
        let columns = columns.iter().map(|column| column.0.clone()).collect();
        Self::held(name, Held::frame(names, columns))
    }

    #[staticmethod]
    fn file(path: PathBuf) -> Self {
        Self(path.as_path().into())
    }

    #[staticmethod]
    fn text(name: &str, text: String) -> Self {
        Self(workflow::Data::bytes(name, text))
    }
}

impl Data {
    fn held(name: &str, values: Held) -> Self {
        Self(workflow::Data::held(name, values))
    }

    pub(crate) fn get(&self) -> workflow::Data {
        self.0.clone()
    }
}
