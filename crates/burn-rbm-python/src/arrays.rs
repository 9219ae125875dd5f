//! Our values as NumPy's arrays.

use burn_rbm::Rbm;
use burn_rbm::burn::Tensor;
use burn_rbm_workflow::Values;
use numpy::{IntoPyArray, PyArrayDyn, PyArrayMethods};
use pyo3::prelude::*;

use crate::errors::plain;

pub(crate) type Floats<'py> = Bound<'py, PyArrayDyn<f32>>;

/// An array that takes over these row-major `values`.
pub(crate) fn floats<'py>(
    py: Python<'py>,
    values: Vec<f32>,
    shape: &[usize],
) -> PyResult<Floats<'py>> {
    values.into_pyarray(py).reshape(shape)
}

/// The weights (visible × hidden), the visible biases and the hidden biases.
pub(crate) fn parameters<'py>(py: Python<'py>, rbm: &Rbm) -> PyResult<[Floats<'py>; 3]> {
    Ok([
        of_tensor(py, rbm.weight())?,
        of_tensor(py, rbm.visible_bias())?,
        of_tensor(py, rbm.hidden_bias())?,
    ])
}

pub(crate) fn of_tensor<const D: usize>(py: Python<'_>, tensor: Tensor<D>) -> PyResult<Floats<'_>> {
    let shape = tensor.dims();
    floats(py, tensor.try_into_vec_as().map_err(plain)?, &shape)
}

pub(crate) fn of_rows(py: Python<'_>, rows: Values) -> PyResult<Floats<'_>> {
    let shape = rows.dims();
    floats(py, rows.into_vec(), &shape)
}
