//! A model of ratings.

use std::path::PathBuf;

use burn_rbm::{Backend, RatingsFile};
use burn_rbm_workflow::{Checkpoints, RatingsTraining, Recommender, Result, Settings};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use serde_json::json;

use crate::arrays::{Floats, floats};
use crate::data::Data;
use crate::errors::plain;
use crate::runner::Runner;
use crate::settings::{config, json};
use crate::training::figures;

/// It is trained on the host, and so has no device.
#[pyclass(frozen, module = "burn_rbm._native")]
pub(crate) struct Ratings(Recommender);

#[pymethods]
impl Ratings {
    /// From the contents of a model file, as a pickle holds them.
    #[new]
    fn new(py: Python<'_>, contents: PyBackedBytes) -> PyResult<Self> {
        let file = py.detach(|| RatingsFile::from_bytes(&contents, &Backend::default().device()?));
        Ok(Self(Recommender::new(file.map_err(plain)?)))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>,)> {
        let contents = py.detach(|| self.0.file().to_bytes()).map_err(plain)?;
        Ok((PyBytes::new(py, &contents),))
    }

    #[staticmethod]
    fn train(
        py: Python<'_>,
        runner: &Runner,
        settings: &str,
        ratings: &Data,
    ) -> PyResult<(Self, String)> {
        let settings = config(settings, &runner.spelling, Settings::from_toml)?;
        let settings = settings.with_data(ratings.get());
        runner.run(py, |relay| {
            let run = RatingsTraining::new(settings, Checkpoints::none(), relay)?.fit()?;
            let history = run.history().iter().map(|epoch| figures(epoch, "rmse"));
            let summary = json!({
                "config": run.config(),
                "history": Vec::from_iter(history),
                "report": run.report(),
            });
            Ok((Self(run.into_recommender()), summary.to_string()))
        })
    }

    #[staticmethod]
    fn is_at(path: PathBuf) -> bool {
        Recommender::is_at(path)
    }

    #[staticmethod]
    fn load(py: Python<'_>, runner: &Runner, path: PathBuf) -> PyResult<Self> {
        runner.run(py, |_| Recommender::load(path).map(Self))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(plain)
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        pairs: &Data,
        given: Option<&Data>,
    ) -> PyResult<Floats<'py>> {
        let pairs = pairs.get();
        let given = given.map(Data::get);
        let predicted = self.run(py, runner, |model| model.predict(pairs, given))?;
        let ratings = predicted.ratings();
        floats(py, ratings.to_vec(), &[ratings.len()])
    }

    fn evaluate(
        &self,
        py: Python<'_>,
        runner: &Runner,
        ratings: &Data,
        given: Option<&Data>,
    ) -> PyResult<String> {
        let ratings = ratings.get();
        let given = given.map(Data::get);
        json(&self.run(py, runner, |model| model.evaluate(ratings, given))?)
    }

    /// A user, an item and its predicted rating, with each user's best item first.
    fn recommend(
        &self,
        py: Python<'_>,
        runner: &Runner,
        ratings: &Data,
        top: usize,
    ) -> PyResult<Vec<(String, String, f32)>> {
        let ratings = ratings.get();
        let lists = self.run(py, runner, move |model| model.recommend(ratings, top))?;
        let rows = lists.rows();
        Ok(rows
            .map(|(user, item, _, rating)| (user.to_owned(), item.to_owned(), rating))
            .collect())
    }

    /// The users, and a row for each.
    fn features<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        ratings: &Data,
    ) -> PyResult<(Vec<String>, Floats<'py>)> {
        let ratings = ratings.get();
        let features = self.run(py, runner, |model| model.transform(ratings))?;
        let users = features.rows().map(|(user, _)| user.to_owned()).collect();
        let values = features.rows().flat_map(|(_, row)| row).copied().collect();
        Ok((users, floats(py, values, &features.dims())?))
    }
}

impl Ratings {
    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        runner: &Runner,
        work: impl FnOnce(Recommender) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let model = self.0.clone();
        runner.run(py, |relay| work(model.with_observer(relay)))
    }
}
