//! The model behind `BernoulliRBM`, whose parameters live in NumPy's arrays.

use std::sync::Arc;

use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::TensorData;
use burn_rbm::{Backend, ClassicPass, ClassicRbm, Examples, Generator, ModelFile};
use burn_rbm_workflow::{Fitted, RawRows, Result};
use numpy::{PyArrayMethods, PyReadonlyArray1, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{Floats, floats, of_tensor, parameters};
use crate::data::Data;
use crate::errors::plain;
use crate::model::Model;
use crate::runner::Runner;

/// Data that is read once for all its passes.
#[pyclass(frozen, module = "burn_rbm._native")]
pub(crate) struct Rows(Arc<RawRows>);

#[pymethods]
impl Rows {
    #[new]
    fn new(py: Python<'_>, runner: &Runner, data: &Data) -> PyResult<Self> {
        let data = data.get();
        runner.run(py, move |_| Ok(Self(RawRows::read(&data)?.into())))
    }
}

/// A binary RBM with scikit-learn's conventions.
#[pyclass(frozen, module = "burn_rbm._native")]
pub(crate) struct Classic(ClassicRbm);

#[pymethods]
impl Classic {
    #[new]
    fn new(
        weight: PyReadonlyArrayDyn<'_, f32>,
        visible_bias: PyReadonlyArrayDyn<'_, f32>,
        hidden_bias: PyReadonlyArrayDyn<'_, f32>,
    ) -> PyResult<Self> {
        let rbm = ClassicRbm::new(
            tensor("components_", &weight)?,
            tensor("intercept_visible_", &visible_bias)?,
            tensor("intercept_hidden_", &hidden_bias)?,
        );
        rbm.map(Self).map_err(plain)
    }

    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<[Floats<'py>; 3]> {
        parameters(py, self.0.rbm())
    }

    fn model(&self, names: Option<Vec<String>>) -> PyResult<Model> {
        let mut file = ModelFile::new(self.0.rbm().clone());
        if let Some(names) = names {
            file = file.with_column_names(names).map_err(plain)?;
        }
        Ok(Model(Fitted::new(file, Backend::default())))
    }

    /// The model after one pass, and its chains.
    fn trained<'py>(
        &self,
        runner: &Runner,
        rows: &Rows,
        chains: PyReadonlyArrayDyn<'py, f32>,
        batch_size: usize,
        learning_rate: f64,
        seed: u64,
    ) -> PyResult<(Self, Floats<'py>)> {
        let py = chains.py();
        let chains = tensor("h_samples_", &chains)?;
        let pass = ClassicPass {
            batch_size,
            learning_rate,
            seed,
        };
        let (rbm, chains) = self.run(py, runner, rows, move |rbm, rows, meter| {
            rbm.pass(rows, chains, pass, meter)
        })?;
        Ok((Self(rbm), of_tensor(py, chains)?))
    }

    fn features<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        rows: &Rows,
    ) -> PyResult<Floats<'py>> {
        let values = self.run(py, runner, rows, |rbm, rows, meter| {
            rbm.features(rows, meter)
        })?;
        floats(py, values, &[rows.0.dims()[0], self.0.rbm().dims()[1]])
    }

    fn gibbs<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        rows: &Rows,
        seed: u64,
    ) -> PyResult<Floats<'py>> {
        let values = self.run(py, runner, rows, move |rbm, rows, meter| {
            rbm.gibbs(rows, &mut Generator::new(seed), meter)
        })?;
        floats(py, values, &rows.0.dims())
    }

    fn pseudo_likelihoods<'py>(
        &self,
        runner: &Runner,
        rows: &Rows,
        flipped: PyReadonlyArray1<'py, usize>,
    ) -> PyResult<Floats<'py>> {
        let py = flipped.py();
        let flipped = flipped.as_array().to_vec();
        let values = self.run(py, runner, rows, move |rbm, rows, meter| {
            rbm.pseudo_likelihoods(rows, &flipped, meter)
        })?;
        floats(py, values, &[rows.0.dims()[0]])
    }
}

impl Classic {
    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        runner: &Runner,
        rows: &Rows,
        work: impl FnOnce(&ClassicRbm, &RawRows, &mut dyn FnMut(f64)) -> burn_rbm::Result<T>
        + Send
        + 'static,
    ) -> PyResult<T> {
        let rbm = self.0.clone();
        let rows = Arc::clone(&rows.0);
        runner.run(py, move |relay| -> Result<T> {
            Ok(work(&rbm, &rows, &mut |_| relay.stop_if_cancelled())?)
        })
    }
}

/// The attribute of this `name`, which a user may have set.
fn tensor<const D: usize>(name: &str, array: &PyReadonlyArrayDyn<'_, f32>) -> PyResult<Tensor<D>> {
    let shape = array.shape();
    if shape.len() != D || array.is_empty() || !array.is_c_contiguous() {
        return Err(PyValueError::new_err(format!(
            "{name} must be a {D}-D array with values, and has the shape {shape:?}"
        )));
    }
    let device = Backend::default().device().map_err(plain)?;
    let values = TensorData::new(array.to_vec()?, shape.to_vec());
    Ok(Tensor::from_data(values, &device))
}
