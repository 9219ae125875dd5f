//! Fine-tuning.

use std::sync::Arc;

use burn_rbm::{Checkpoint, Examples, FineTuner, Labelled, Model, ModelFile, Trained};
use burn_rbm_data::Split;

use super::checkpoints::{CONFIG, Checkpoints};
use super::classes::{Classes, validating};
use super::first_network::first_network;
use super::journal::Journal;
use super::run::{Kind, Run, Stage};
use super::splits::Splits;
use crate::data::{Input, Reader, Selection};
use crate::error::{DataError, ModelError, Result, SettingError};
use crate::fitted::Fitted;
use crate::observer::{Observer, Start, Subject};
use crate::settings::{Tuning, TuningSettings};

const OPERATION: &str = "finetune";

pub(super) struct NetworkTraining {
    tuning: Tuning,
    file: ModelFile,
    data: Splits,
    classes: Option<Classes>,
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
        let file = first_network(file, settings, &data.train, &*observer)?;
        data.hold_out(&settings.sources, settings.seed())?;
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
        Ok(Self {
            tuning,
            file,
            data,
            classes,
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
        let stage = Stage::new(&trained, self.tuning.measure(), None);
        let file = self.file.with_model(trained.into_model())?;
        Ok(Run {
            fitted: Fitted::observed(file, self.tuning.settings.backend(), self.observer),
            data: self.data,
            classes: self.classes,
            stages: vec![stage],
            config: self.tuning.to_config()?,
            kind: Kind::Network,
        })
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
            measure: self.tuning.measure(),
            resumed_steps: past.map(Checkpoint::steps),
        }
    }

    fn fit_with<'a>(&'a self, tuner: FineTuner<'a>) -> Result<Trained<Model>> {
        let train = &self.data.train;
        let tuner = validating(tuner, &self.data, self.classes.as_ref())?;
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

/// For a classifier, only the rows that have a label.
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
