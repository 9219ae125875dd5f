//! Fine-tuning.

use std::sync::Arc;

use burn_rbm::{
    Checkpoint, Examples, FineTuner, Labelled, Measure, Model, ModelFile, Quantities, Trained,
};
use burn_rbm_data::Split;

use super::checkpoints::{CONFIG, Checkpoints};
use super::classes::{Classes, validating};
use super::first_network::{Goal, first_network};
use super::journal::Journal;
use super::run::{Kind, Run, Stage};
use super::splits::Splits;
use super::targets::Targets;
use crate::data::{Input, Reader, Selection};
use crate::error::{DataError, ModelError, Result, SettingError};
use crate::fitted::Fitted;
use crate::observer::{Observer, Start, Subject};
use crate::settings::{Tuning, TuningSettings};

const OPERATION: &str = "finetune";
const STRATIFIED: &str = "stratified";

pub(super) struct NetworkTraining {
    tuning: Tuning,
    file: ModelFile,
    data: Splits,
    classes: Option<Classes>,
    targets: Option<Targets>,
    journal: Journal,
    observer: Arc<dyn Observer>,
}

impl NetworkTraining {
    pub(super) fn new(
        model: Option<&Fitted>,
        mut given: TuningSettings,
        checkpoints: Checkpoints,
        observer: Arc<dyn Observer>,
    ) -> Result<Self> {
        let past = checkpoints
            .past_config(OPERATION)?
            .map(TuningSettings::from_toml)
            .transpose()?;
        if let Some(past) = &past {
            given = past.clone().overlay(given);
        }
        if let Some(model) = model {
            given.model = None;
            given.backend = Some(model.backend());
        }
        let rate = given.learning_rate;
        let mut tuning = Tuning::new(given)?;
        let config = tuning.to_config()?;
        if let Some(past) = past {
            checkpoints.require_same_settings(&Tuning::new(past)?.to_config()?, &config)?;
        }

        let settings = &tuning.settings;
        let file = match (model, &settings.model) {
            (Some(model), _) => model.file().clone(),
            (None, Some(path)) => Fitted::load_on(path, settings.backend())?.into_file(),
            (None, None) => return Err(SettingError::NoModel.into()),
        };
        let mut data = read(&tuning, &file, &observer)?;
        let file = data.train.with_true_constants(file)?;
        let file = crate::data::with_reading(file, data.train.dataset());
        let goal = Goal::of(&file, settings, &data.train, &*observer)?;
        // A run that held out rows regardless of their classes goes on with the same ones.
        let is_stratified = checkpoints
            .past
            .as_ref()
            .is_none_or(|past| past.note(STRATIFIED).is_some());
        let whole = data.train.clone();
        match goal == Goal::Classes && is_stratified {
            true => {
                data.hold_out_with(Input::hold_out_by_class, &settings.sources, settings.seed())?
            }
            false => data.hold_out(&settings.sources, settings.seed())?,
        }
        // A regressor's ridge regression must not see the rows that validate it.
        let seen = if goal == Goal::Quantities {
            &data.train
        } else {
            &whole
        };
        let file = first_network(file, goal, settings, seen, &*observer)?;
        let targets = (goal == Goal::Quantities)
            .then(|| Targets::of(&data))
            .transpose()?;
        let classes = Classes::of(&file, &data, &*observer)?;
        tuning.fit_to(&file, &data.train)?;

        let mut journal = Journal::new(
            checkpoints,
            OPERATION,
            &data,
            tuning.settings.model.as_deref(),
            &[rate],
        )?;
        journal.note(CONFIG, tuning.to_config()?);
        if is_stratified {
            journal.note(STRATIFIED, String::new());
        }
        Ok(Self {
            tuning,
            file,
            data,
            classes,
            targets,
            journal,
            observer,
        })
    }

    pub(super) fn fit(mut self) -> Result<Run> {
        let past = self.journal.checkpoints.past.take();
        let watch = self.observer.watch(self.start(past.as_ref()));
        let tuner = self.tuning.tuner(self.journal.on_divergence[0])?;
        let tuner = self.journal.keep(tuner.with_callback(watch), 0, past)?;
        let trained = self.fit_with(tuner)?;

        self.tuning.settings.learning_rate = Some(trained.learning_rate());
        let stage = Stage::new(&trained, self.measure(), None);
        let file = self.file.with_model(trained.into_model())?;
        Ok(Run {
            fitted: Fitted::observed(file, self.tuning.settings.backend(), self.observer),
            data: self.data,
            classes: self.classes,
            stages: vec![stage],
            config: self.tuning.to_config()?,
            kind: Kind::Network(Box::new(self.tuning.settings)),
        })
    }

    fn measure(&self) -> Measure {
        match (&self.classes, &self.targets) {
            (Some(_), _) => Measure::ClassError,
            (_, Some(_)) => Measure::RSquared,
            _ => Measure::SquaredError,
        }
    }

    fn start(&self, past: Option<&Checkpoint>) -> Start {
        let model = self.file.model();
        Start {
            subject: Subject::Network {
                sizes: [vec![model.dims()[0]], model.widths()].concat(),
                from_scratch: self.tuning.settings.from_scratch(),
            },
            data: self.data.train.name().to_owned(),
            rows: self.data.train.dims()[0],
            backend: self.tuning.settings.backend(),
            epochs: self.tuning.epochs(),
            measure: self.measure(),
            resumed_steps: past.map(Checkpoint::steps),
        }
    }

    fn fit_with<'a>(&'a self, tuner: FineTuner<'a>) -> Result<Trained<Model>> {
        let train = &self.data.train;
        let tuner = validating(tuner, &self.data, self.classes.as_ref())?;
        if let (Model::DeepRegressor(model), Some(targets)) = (self.file.model(), &self.targets) {
            let valid = self.data.valid.as_ref().zip(targets.valid.as_ref());
            let valid = valid
                .map(|(rows, targets)| Quantities::new(rows, targets))
                .transpose()?;
            let tuner = valid
                .into_iter()
                .fold(tuner, FineTuner::with_validation_quantities);
            return Ok(tuner
                .fit_regressor(model.clone(), Quantities::new(train, &targets.train)?)?
                .map(Into::into));
        }
        Ok(match (self.file.model().clone(), &self.classes) {
            (Model::DeepClassifier(model), Some(classes)) => {
                let train = Labelled::new(train, &classes.train)?;
                tuner.fit_classifier(model, train)?.map(Into::into)
            }
            (Model::Autoencoder(model), _) => tuner.fit_autoencoder(model, train)?.map(Into::into),
            _ => return Err(ModelError::NoNetwork.into()),
        })
    }
}

/// Unless it is for an autoencoder, only the rows that have a label.
fn read(tuning: &Tuning, file: &ModelFile, observer: &Arc<dyn Observer>) -> Result<Splits> {
    let settings = &tuning.settings;
    let reader = Reader::new(&settings.table, observer).for_model(file);
    let observer = &**observer;
    let read = |selection: Selection, split: Split| -> Result<Input> {
        let input = reader
            .input(&selection)?
            .prepare(file, observer)?
            .with_means(file, observer)?;
        input.warn_of_shift(file.model(), observer)?;
        if settings.autoencoder() {
            return Ok(input);
        }
        let data = input.name().to_owned();
        match (input.has_labels(), split) {
            (true, _) => Ok(input.labelled_part(observer)),
            (false, Split::Train) => Err(SettingError::NoLabelsToTune { data }.into()),
            (false, _) => Err(DataError::NoLabelsIn { data, split }.into()),
        }
    };
    let other = |selection: Option<Selection>, split| {
        selection
            .map(|selection| read(selection, split))
            .transpose()
    };
    Ok(Splits {
        train: read(settings.sources.training(tuning.data.clone()), Split::Train)?,
        valid: other(settings.sources.validation(), Split::Valid)?,
        test: other(settings.sources.testing(), Split::Test)?,
    })
}
