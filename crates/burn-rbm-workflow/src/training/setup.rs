//! The data and the first model of an RBM's run, all checked before a step is taken.

use std::sync::Arc;

use burn_rbm::burn::tensor::Device;
use burn_rbm::{Examples, InputMode, Measure, Model, ModelFile, Spread};

use super::advice::{
    note_kinds, warn_of_ids, warn_of_rare_levels, warn_of_unused_labels, warn_of_wide_whole_numbers,
};
use super::classes::Classes;
use super::splits::Splits;
use super::{Checkpoints, first_model};
use crate::data::{Input, Reader, Selection, Task, models_inputs, with_hidden_variances};
use crate::error::{DataError, LikelihoodUse, Result, SettingError};
use crate::observer::{GapFate, Note, Observer, Silent};
use crate::ranks::Sharing;
use crate::settings::Settings;

pub(super) struct Setup {
    pub(super) file: ModelFile,
    pub(super) data: Splits,
    /// For a classifier.
    pub(super) classes: Option<Classes>,
    /// What the probe is to do with the labels, if there is to be one.
    pub(super) probe: Option<Task>,
}

/// The training data, with its columns typed. Nothing that a default preset sets bears on it.
pub(super) fn read_training_data(
    settings: &Settings,
    init: Option<&ModelFile>,
    checkpoints: &Checkpoints,
    sharing: &Sharing,
    observer: &Arc<dyn Observer>,
) -> Result<Input> {
    let train = read_typed(settings, init, checkpoints, sharing, observer)?;
    let for_alignments = [
        ("alphabet", settings.alphabet.is_some()),
        ("identity", settings.identity.is_some()),
    ];
    let given = for_alignments.into_iter().find(|(_, is_given)| *is_given);
    if let (Some((setting, _)), None) = (given, train.alphabet()) {
        let data = train.name().to_owned();
        return Err(SettingError::NoAlignment { setting, data }.into());
    }
    train.reweighted(settings.identity(), &**observer)
}

fn read_typed(
    settings: &Settings,
    init: Option<&ModelFile>,
    checkpoints: &Checkpoints,
    sharing: &Sharing,
    observer: &Arc<dyn Observer>,
) -> Result<Input> {
    let reader = Reader::new(&settings.table, observer).with_sharing(sharing);
    let selection = settings.sources.training(settings.data());
    if let Some(file) = init {
        return reader.for_model(file).input(&selection);
    }
    let train = reader
        .with_categorical(settings.categorical())
        .with_alphabet(settings.alphabet)
        .input(&selection)
        .map_err(|error| crate::data::unless_a_list(error, &selection, &settings.table))?;
    let train = match settings.conv {
        Some(_) => train.into_pictures()?,
        None => train,
    };
    if let Some(types) = checkpoints.uncoded_types(train.dataset().matrix().columns()) {
        return Ok(train.with_types(types));
    }
    let train = train.typed(&settings.typing())?;
    if train.alphabet().is_none() {
        note_kinds(&train, &**observer);
    }
    Ok(train)
}

impl Setup {
    pub(super) fn new(
        settings: &Settings,
        train: Input,
        init: Option<ModelFile>,
        device: &Device,
        shared: &Arc<dyn Observer>,
    ) -> Result<Self> {
        let observer = &**shared;
        let is_new = init.is_none();
        let task = task(settings, &train, init.as_ref(), observer)?;
        let file = first_model::file(settings, &train, init, task, device)?;
        settings.warn_if_idle_on(file.model().input_layer(), observer);

        let train = prepare(train, &file, settings, observer)?;
        let file = match is_new {
            true => file,
            false => train.with_true_constants(file)?,
        };
        let file = first_model::described(file, &train)?;
        warn_of_unused_labels(&train, settings, observer);
        if is_new && train.alphabet().is_none() {
            warn_of_rare_levels(&train, observer);
            warn_of_ids(&train, observer);
        }

        let train = train.without_rare_ambiguity(observer);
        let mut data = with_other_data(train, &file, settings, shared)?;
        if settings.measure() == Measure::LogLikelihood && settings.inputs() == InputMode::Given {
            for watched in [&data.train].into_iter().chain(&data.valid) {
                watched.require_binary(LikelihoodUse::Stopping)?;
            }
        }
        let fate = match models_inputs(&file) {
            true => GapFate::DrawnInTraining,
            false => GapFate::MeanInTraining,
        };
        data.train.note_gaps(fate, observer);
        let probe = task.filter(|_| !settings.no_probe() && settings.objective().is_none());
        if let Some(test) = &data.test
            && probe.is_some()
            && !test.has_labels()
        {
            let data = test.name().to_owned();
            return Err(DataError::NoLabelsToProbe { data }.into());
        }
        data.hold_out(&settings.sources, settings.seed())?;
        let classes = Classes::of(&file, &data, observer)?;

        let mut model = file.model().clone();
        let rates = model.base_rates(&data.train)?;
        warn_of_wide_whole_numbers(&data.train, &rates, observer);
        if is_new {
            model = first_model::with_base_rates(model, &rates, &data.train, classes.as_ref())?;
        }
        for input in data.iter() {
            input.warn_of_shift(&model, observer)?;
        }
        Ok(Self {
            file: file.with_base_rates(rates)?.with_model(model)?,
            data,
            classes,
            probe,
        })
    }

    /// That of the training data, as the model sees it.
    pub(super) fn spread(&self) -> Result<Spread> {
        let train = self.data.train.clone().with_means(&self.file, &Silent)?;
        Ok(train
            .team()
            .first(self.file.model().input_spread(&train)?)?)
    }

    /// With as many rows of shared training data as one rank has read, for the figures that end a run.
    pub(super) fn sampled(mut self, seed: u64, observer: &dyn Observer) -> Result<Self> {
        let train = &self.data.train;
        let ranks = train.team().ranks();
        if ranks > 1 && train.dataset().matrix().is_shared() {
            [_, self.data.train] = train.hold_out((ranks as f64).recip(), seed)?;
            self.classes = Classes::of(&self.file, &self.data, &Silent)?;
            let [rows, _] = self.data.train.dims();
            observer.note(Note::SampledReport { rows });
        }
        Ok(self)
    }

    /// With the trained `model`, and the data's gaps filled as any later use of it would fill them.
    pub(super) fn trained(self, model: Model) -> Result<Self> {
        let file = self.file.with_model(model)?;
        let data = self.data.try_map(|input| input.filled(&file, &Silent))?;
        let file = with_hidden_variances(file, &data.train)?;
        Ok(Self { file, data, ..self })
    }
}

/// What the labels are to the run, if it has any.
fn task(
    settings: &Settings,
    train: &Input,
    init: Option<&ModelFile>,
    observer: &dyn Observer,
) -> Result<Option<Task>> {
    let has_classes = init.is_some_and(|file| file.model().classes().is_some());
    Ok(match settings.objective() {
        Some(_) if has_classes => Some(Task::Classify),
        Some(_) => Some(train.require_classes(settings.task, observer)?),
        None if settings.no_probe() => train.task(settings.task, &Silent),
        None => train.task(settings.task, observer),
    })
}

/// A classifier has no use for rows without a label.
fn prepare(
    input: Input,
    file: &ModelFile,
    settings: &Settings,
    observer: &dyn Observer,
) -> Result<Input> {
    let input = input.prepare(file, observer)?;
    Ok(match settings.objective() {
        Some(_) => input.labelled_part(observer),
        None => input,
    })
}

fn with_other_data(
    train: Input,
    file: &ModelFile,
    settings: &Settings,
    observer: &Arc<dyn Observer>,
) -> Result<Splits> {
    let reader = Reader::new(&settings.table, observer)
        .with_sharing(&train.sharing)
        .for_model(file);
    let read =
        |selection: Selection| prepare(reader.input(&selection)?, file, settings, &**observer);
    Ok(Splits {
        train,
        valid: settings.sources.validation().map(read).transpose()?,
        test: settings.sources.testing().map(read).transpose()?,
    })
}
