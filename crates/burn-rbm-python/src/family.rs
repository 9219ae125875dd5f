//! What the model of a sequence family does beyond any other.

use burn_rbm_workflow::SampleSettings;
use pyo3::prelude::*;

use crate::arrays::{Floats, floats};
use crate::data::Data;
use crate::model::Model;
use crate::runner::Runner;
use crate::settings::group;

/// A model that was trained on an alignment.
#[pyclass(frozen, module = "burn_rbm._native")]
pub(crate) struct Family(Model);

#[pymethods]
impl Family {
    #[new]
    fn new(model: &Model) -> Self {
        Self(Model(model.0.clone()))
    }

    fn contacts<'py>(&self, py: Python<'py>, runner: &Runner) -> PyResult<Floats<'py>> {
        let contacts = self
            .0
            .run(py, runner, "{}", |fitted, _| fitted.contacts())?;
        floats(py, contacts.scores().to_vec(), &[contacts.sites(); 2])
    }

    fn ranked_contacts(
        &self,
        py: Python<'_>,
        runner: &Runner,
        min_separation: usize,
    ) -> PyResult<Vec<(usize, usize, f32)>> {
        self.0.run(py, runner, "{}", move |fitted, _| {
            let pairs = fitted.contacts()?.ranked(min_separation).into_iter();
            Ok(pairs
                .map(|pair| (pair.sites[0], pair.sites[1], pair.score))
                .collect())
        })
    }

    fn motifs<'py>(&self, py: Python<'py>, runner: &Runner) -> PyResult<Floats<'py>> {
        let motifs = self.0.run(py, runner, "{}", |fitted, _| fitted.motifs())?;
        let dims = motifs.dims();
        let weights = (0..dims[0]).flat_map(|unit| motifs.weights(unit));
        floats(py, weights.copied().collect(), &dims)
    }

    /// Without `variants`, every single mutant.
    fn mutations(
        &self,
        py: Python<'_>,
        runner: &Runner,
        reference: &Data,
        first_residue: Option<u32>,
        variants: Option<&Data>,
    ) -> PyResult<Vec<(String, f32)>> {
        let reference = reference.get();
        let variants = variants.map(Data::get);
        self.0.run(py, runner, "{}", move |fitted, _| {
            let mut reference = fitted.reference(&reference)?;
            if let Some(number) = first_residue {
                reference = reference.with_first_residue(number);
            }
            let scored = match variants {
                Some(variants) => fitted.score_variants(&reference, &variants)?,
                None => fitted.mutation_map(&reference)?.variants(),
            };
            Ok(scored.names.into_iter().zip(scored.scores).collect())
        })
    }

    fn sample(&self, py: Python<'_>, runner: &Runner, settings: &str) -> PyResult<Vec<String>> {
        let settings: SampleSettings = group(settings, &runner.spelling)?;
        self.0.run(py, runner, "{}", move |fitted, _| {
            fitted.sample_sequences(&settings)
        })
    }
}
