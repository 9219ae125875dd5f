//! A trained model, and all that it does with data.

use std::path::PathBuf;

use burn_rbm::{Examples, ModelFile, Output};
use burn_rbm_workflow::{
    Convolutions, EvaluationSettings, Fitted, ImputeSettings, Result, SampleSettings, Selection,
};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use serde_json::json;

use crate::arrays::{Floats, floats, of_rows, parameters};
use crate::data::Data;
use crate::errors::plain;
use crate::relay::Relay;
use crate::runner::Runner;
use crate::settings::{backend, group, json};

/// The row, the column and the value of each gap.
type Fills<'py> = (
    Bound<'py, PyArray1<i64>>,
    Bound<'py, PyArray1<i64>>,
    Bound<'py, PyArray1<f32>>,
);

/// Any model but one of ratings.
#[pyclass(frozen, module = "burn_rbm._native")]
pub(crate) struct Model(pub(crate) Fitted);

/// Storing it, and what it says of itself.
#[pymethods]
impl Model {
    /// From the contents of a model file, as a pickle holds them.
    #[new]
    fn new(py: Python<'_>, contents: PyBackedBytes, device: &str) -> PyResult<Self> {
        let backend = backend(device)?;
        let file = py.detach(|| ModelFile::from_bytes(&contents, &backend.device()?));
        Ok(Self(Fitted::new(file.map_err(plain)?, backend)))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>, String)> {
        let contents = py.detach(|| self.0.file().to_bytes()).map_err(plain)?;
        Ok((PyBytes::new(py, &contents), self.0.backend().to_string()))
    }

    #[staticmethod]
    fn load(py: Python<'_>, runner: &Runner, path: PathBuf, device: &str) -> PyResult<Self> {
        let backend = backend(device)?;
        runner.run(py, move |_| Fitted::load_on(path, backend).map(Self))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(plain)
    }

    fn describe(&self) -> String {
        let file = self.0.file();
        let model = file.model();
        let columns = self.0.input_columns();
        let description = json!({
            "kind": model.kind(),
            "names": file.column_names(),
            "levels": columns.levels,
            "widths": model.widths(),
            "alphabet": self.0.alphabet().map(|alphabet| alphabet.letters()),
            "classes": self.0.class_names().ok(),
            "targets": self.0.target_names().ok(),
            "conv": Convolutions::of(model),
        });
        description.to_string()
    }

    fn with_labels(&self, names: Vec<String>, column: Option<String>) -> PyResult<Self> {
        let mut file = self.0.file().clone();
        file = file.with_label_names(names).map_err(plain)?;
        if let Some(name) = column {
            file = file.with_label_column(name);
        }
        Ok(Self(Fitted::new(file, self.0.backend())))
    }

    /// The weights (visible × hidden), the visible biases and the hidden biases of one RBM.
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<[Floats<'py>; 3]> {
        parameters(py, self.0.file().model().rbm().map_err(plain)?)
    }

    fn export<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
    ) -> PyResult<Vec<(String, Floats<'py>)>> {
        let export = self.run(py, runner, "{}", |fitted, _| fitted.export())?;
        let arrays = export.arrays.into_iter();
        arrays
            .map(|array| Ok((array.name, floats(py, array.values, &array.shape)?)))
            .collect()
    }

    fn features<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        table: &str,
        data: &Data,
    ) -> PyResult<Floats<'py>> {
        self.apply(py, runner, table, data, Output::Features)
    }

    fn free_energies<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        table: &str,
        data: &Data,
    ) -> PyResult<Floats<'py>> {
        self.apply(py, runner, table, data, Output::FreeEnergy)
    }

    fn class_probs<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        table: &str,
        data: &Data,
    ) -> PyResult<Floats<'py>> {
        self.apply(py, runner, table, data, Output::ClassProbs)
    }

    fn quantities<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        table: &str,
        data: &Data,
    ) -> PyResult<Floats<'py>> {
        self.apply(py, runner, table, data, Output::Quantities)
    }

    fn decode<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        features: &Data,
    ) -> PyResult<Floats<'py>> {
        let features = features.get();
        let rows = self.run(py, runner, "{}", move |fitted, _| fitted.decode(&features))?;
        of_rows(py, rows)
    }

    fn sample<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        settings: &str,
    ) -> PyResult<Floats<'py>> {
        let settings: SampleSettings = group(settings, &runner.spelling)?;
        let rows = self.run(py, runner, "{}", move |fitted, _| {
            Ok(fitted.unscaled(fitted.sample(&settings)?))
        })?;
        of_rows(py, rows)
    }

    fn impute<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        table: &str,
        data: &Data,
        settings: &str,
    ) -> PyResult<Fills<'py>> {
        let settings: ImputeSettings = group(settings, &runner.spelling)?;
        let data = data.get();
        let (rows, columns, values) = self.run(py, runner, table, move |fitted, _| {
            let mut fills = (Vec::new(), Vec::new(), Vec::new());
            let keep = |row, column, value| fills.extend([(row as i64, column as i64, value)]);
            fitted.impute(&data, &settings)?.for_each_fill(keep);
            Ok(fills)
        })?;
        Ok((
            rows.into_pyarray(py),
            columns.into_pyarray(py),
            values.into_pyarray(py),
        ))
    }

    fn log_likelihood(
        &self,
        py: Python<'_>,
        runner: &Runner,
        table: &str,
        data: &Data,
        weights: Option<&Data>,
    ) -> PyResult<f64> {
        let rows = Selection::new(data.get()).with_weights(weights.map(Data::get));
        self.run(py, runner, table, |fitted, _| {
            fitted.log_likelihood(rows, 0)
        })
    }

    fn evaluate(
        &self,
        py: Python<'_>,
        runner: &Runner,
        table: &str,
        rows: (PyRef<'_, Data>, Option<PyRef<'_, Data>>),
        samples: Option<&Data>,
        settings: &str,
    ) -> PyResult<String> {
        let (data, weights) = rows;
        let samples = samples.map(Data::get);
        let settings: EvaluationSettings = group(settings, &runner.spelling)?;
        let rows = Selection::new(data.get()).with_weights(weights.map(|weights| weights.get()));
        json(
            &self.run(py, runner, table, move |fitted, _| match samples {
                Some(samples) => fitted.evaluate_with_samples(rows, samples, &settings),
                None => fitted.evaluate(rows, &settings),
            })?,
        )
    }
}

impl Model {
    /// The `work` gets the model with the `table`'s settings, and with an observer.
    pub(crate) fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        runner: &Runner,
        table: &str,
        work: impl FnOnce(Fitted, Relay) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let fitted = self.0.clone().with_table(group(table, &runner.spelling)?);
        runner.run(py, |relay| work(fitted.with_observer(relay.clone()), relay))
    }

    fn apply<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        table: &str,
        data: &Data,
        output: Output,
    ) -> PyResult<Floats<'py>> {
        let data = data.get();
        let (values, shape) = self.run(py, runner, table, move |fitted, relay| {
            let width = fitted.output_names(output)?.len();
            let input = fitted.read_for(data, output)?;
            let [rows, _] = input.dims();
            let mut values = Vec::new();
            for batch in fitted.batches(&input, output)? {
                relay.stop_if_cancelled();
                values.extend(batch?);
            }
            Ok((values, [rows, width]))
        })?;
        floats(py, values, &shape)
    }
}
