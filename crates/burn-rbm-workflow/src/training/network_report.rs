//! The figures that end fine-tuning, beside those of a linear model.

use burn_rbm::{ClassWeight, Examples, LinearProbeConfig, Model, PrincipalComponents};
use serde::Serialize;

use super::classes::ClassErrors;
use super::report::{RunLength, SquaredErrors};
use super::run::Run;
use super::targets::{TargetErrors, Targets};
use crate::data::{Input, Task};
use crate::error::Result;
use crate::fitted::ClassTable;
use crate::observer::{Silent, Warning};
use crate::probing::{ProbeOutcome, Probing};
use crate::settings::TuningSettings;

/// The figures of a fine-tuned network.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NetworkReport {
    /// Its inputs.
    pub visible: usize,
    /// Its hidden layers.
    pub widths: Vec<usize>,
    /// Those that were trained on.
    pub rows: usize,
    /// How long it trained.
    #[serde(flatten)]
    pub length: RunLength,
    /// If it is a classifier.
    pub classifier: Option<ClassErrors>,
    /// A classifier's figures for each class: on the test data, or else the validation or training data.
    pub classes: Option<ClassTable>,
    /// If it is a regressor.
    pub regressor: Option<Vec<TargetErrors>>,
    /// If it is an autoencoder.
    pub autoencoder: Option<SquaredErrors>,
    /// What a linear model does with the same rows.
    pub linear: Option<LinearFigures>,
}

/// The figures of the linear model that stands beside a network.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LinearFigures {
    /// Logistic regression. Without validation data, it validates on a tenth of the training rows.
    Classifier(ProbeOutcome),
    /// The same, where every class counts equally in its training and in its errors.
    BalancedClassifier(ProbeOutcome),
    /// Ridge regression.
    Regressor(Vec<TargetErrors>),
    /// As many principal components as the code has units.
    Autoencoder(SquaredErrors),
}

impl Run {
    pub(super) fn network_report(&self, settings: &TuningSettings) -> Result<NetworkReport> {
        let model = self.model();
        let observer = self.fitted.observer();
        let train = &self.data.train;
        if self.classes.is_some() && model.predict(train)?.array_windows().all(|[a, b]| a == b) {
            observer.warn(Warning::ConstantLabel);
        }
        // The network is trained, so a linear model that cannot be fitted is only a warning.
        let linear = (!settings.no_probe()).then(|| self.linear_figures(settings));
        let linear = linear.and_then(|figures| {
            figures
                .map_err(|cause| observer.warn(Warning::NoProbe { cause }))
                .ok()
        });
        let is_autoencoder = matches!(model, Model::Autoencoder(_));
        Ok(NetworkReport {
            visible: model.dims()[0],
            widths: model.widths(),
            rows: train.dims()[0],
            length: RunLength::of(self.last_stage()),
            classifier: self.class_errors()?,
            classes: self.class_table()?,
            regressor: match model {
                Model::DeepRegressor(model) => Some(self.target_errors(model)?),
                _ => None,
            },
            autoencoder: is_autoencoder
                .then(|| self.squared_errors(|data| model.squared_error(data)))
                .transpose()?,
            linear: linear.flatten(),
        })
    }

    /// For a classifier, its figures for each class: on the test data, or else the validation or training data.
    pub fn class_table(&self) -> Result<Option<ClassTable>> {
        let input = self.data.iter().last().filter(|_| self.classes.is_some());
        let quiet = self.fitted.clone().with_observer(Silent);
        Ok(input
            .map(|input| quiet.class_table(input, input))
            .transpose()?
            .flatten())
    }

    fn target_errors(&self, model: &burn_rbm::DeepRegressor) -> Result<Vec<TargetErrors>> {
        Targets::of(&self.data)?.errors(model, &self.fitted.target_names()?, &self.data)
    }

    fn linear_figures(&self, settings: &TuningSettings) -> Result<Option<LinearFigures>> {
        let model = self.model();
        let data = &self.data;
        if let Model::DeepRegressor(model) = model {
            return Ok(Some(LinearFigures::Regressor(
                self.target_errors(&model.linear_part())?,
            )));
        }
        if self.classes.is_none() {
            let components =
                PrincipalComponents::fit(&data.train, model.dims()[1], &model.device())?;
            let errors = self.squared_errors(|input| components.squared_error(input))?;
            return Ok(Some(LinearFigures::Autoencoder(errors)));
        }
        let [valid, test] = [&data.valid, &data.test].map(Option::<Input>::as_ref);
        let probing = Probing::new(
            Task::Classify,
            &data.train,
            valid,
            test,
            settings.seed(),
            &Silent,
        )?;
        let probing = probing.observed_by(self.fitted.observer());
        let config = LinearProbeConfig::new();
        Ok(match settings.class_weight() {
            ClassWeight::Balanced => probing
                .balanced()?
                .on_inputs(model, &config)?
                .map(LinearFigures::BalancedClassifier),
            _ => probing
                .on_inputs(model, &config)?
                .map(LinearFigures::Classifier),
        })
    }
}
