//! The data and the first model of a run, all checked before a step is taken.

use anyhow::{Result, bail};
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Examples, InputMode, Measure, Model, ModelFile, Spread};

use super::advice::{note_kinds, warn_of_ids, warn_of_rare_levels, warn_of_unused_labels};
use super::{Classes, Past, first_model};
use crate::console::Console;
use crate::data::{Input, Origin, Reader, Task, class_names, models_inputs};
use crate::memory::require_room_to_train;
use crate::settings::Settings;

pub(crate) struct Setup {
    pub(crate) file: ModelFile,
    pub(crate) train: Input,
    pub(crate) valid: Option<Input>,
    pub(crate) test: Option<Input>,
    /// For a classifier.
    pub(crate) classes: Option<Classes>,
    /// What the probe is to do with the labels, if there is to be one.
    pub(crate) probe: Option<Task>,
}

impl Setup {
    /// The training data, with its columns typed. Nothing that a default preset sets bears on it.
    pub(crate) fn read(
        settings: &Settings,
        init: Option<&ModelFile>,
        past: Option<&Past>,
        console: Console,
    ) -> Result<Input> {
        let reader = Reader::new(&settings.sources.table, console);
        let read = |reader: Reader| {
            reader.input(
                &settings.sources.data,
                settings.sources.labels.as_ref(),
                settings.sources.rows,
            )
        };
        if let Some(file) = init {
            return read(reader.for_model(file));
        }
        let train = read(reader.with_categorical(settings.categorical()))?;
        let columns = train.dataset().matrix().columns();
        if let Some(types) = past.and_then(|past| past.uncoded_types(columns)) {
            return Ok(train.with_types(types));
        }
        let train = train.typed(&settings.typing())?;
        note_kinds(&train, console);
        Ok(train)
    }

    pub(crate) fn new(
        settings: &Settings,
        train: Input,
        init: Option<ModelFile>,
        device: &Device,
        console: Console,
    ) -> Result<Self> {
        let [rows, width] = train.dims();
        require_room_to_train(&[[width, settings.hidden]], settings.rows_a_step(rows))?;
        let is_new = init.is_none();
        let has_classes = init.as_ref().and_then(|file| file.model().classes());
        let task = match settings.objective() {
            Some(_) if has_classes.is_some() => Some(Task::Classify),
            Some(_) => Some(train.require_classes(settings.task, "--classifier", console)?),
            None if settings.no_probe => train.task(settings.task, console.quiet()),
            None => train.task(settings.task, console),
        };
        let mut file = match init {
            Some(file) => first_model::continued(file, settings, &train)?,
            None => first_model::fresh(settings, &train, device)?,
        };
        // A classifier that goes on training keeps its classes.
        if let Some(names) = train
            .label_names()
            .filter(|_| task == Some(Task::Classify))
            .filter(|_| is_new || settings.objective().is_none())
        {
            file = file.with_label_names(names)?;
        }
        if let Some(objective) = settings.objective() {
            file = file.with_objective(objective)?;
        }
        if let Some(layout) = settings.groups {
            file = file.with_groups(layout)?;
        }
        (settings.idle_on(file.model().input_layer())).for_each(|doubt| console.warn(doubt));
        // A classifier has no use for rows without a label.
        let usable = |input: Input| match settings.objective() {
            Some(_) => input.labelled_part(console).unwrap_or(input),
            None => input,
        };
        let mut train = usable(train.prepare(&file, console)?);
        if !is_new {
            file = train.with_true_constants(file)?;
        }
        let file = first_model::described(file, &train)?;

        warn_of_unused_labels(&train, settings, console);
        if is_new {
            warn_of_rare_levels(&train, console);
            warn_of_ids(&train, console);
        }
        let reader = Reader::new(&settings.sources.table, console).for_model(&file);
        let other = |origin: Option<&Origin>, labels: &Option<Origin>| {
            let read = |origin| {
                reader
                    .input(origin, labels.as_ref(), None)?
                    .prepare(&file, console)
                    .map(usable)
            };
            origin.map(read).transpose()
        };
        let mut valid = other(
            settings.sources.valid.as_ref(),
            &settings.sources.valid_labels,
        )?;
        let test = other(
            settings.sources.test.as_ref(),
            &settings.sources.test_labels,
        )?;
        if settings.measure() == Measure::LogLikelihood {
            train = train.without_odd_rows(console);
            valid = valid.map(|valid| valid.without_odd_rows(console));
            let watched = || [&train].into_iter().chain(&valid);
            if settings.inputs() == InputMode::Given {
                let advice = "to stop on it, choose --binarize threshold or --binarize sample; or keep the grey values with --stop-on reconstruction";
                watched().try_for_each(|input| input.require_binary(advice))?;
            }
            if let Some(input) = watched().find(|input| input.has_gaps()) {
                bail!(
                    "{} has missing values, and a likelihood is of whole rows; use --stop-on reconstruction",
                    input.name()
                );
            }
        }
        let fate = match models_inputs(&file) {
            true => "training draws each from the model, given the rest of its row",
            false => "training takes each as its column's mean",
        };
        train.note_gaps(fate, console);
        let probe = task.filter(|_| !settings.no_probe && settings.objective().is_none());
        if let Some(test) = test
            .as_ref()
            .filter(|test| probe.is_some() && !test.has_labels())
        {
            bail!(
                "{} has no labels for the probe; give --test-labels, or --no-probe",
                test.name()
            );
        }
        if let Some(share) = settings.sources.holdout.filter(|&share| share > 0.0) {
            let [kept, held] = train.hold_out(share, settings.seed)?;
            (train, valid) = (kept, Some(held));
        }

        let mut model = file.model().clone();
        let classes = match &model {
            Model::ClassRbm(model) => {
                let names = class_names(&file, model.classes());
                Some(Classes::new(
                    &names,
                    &train,
                    valid.as_ref(),
                    test.as_ref(),
                    console,
                )?)
            }
            _ => None,
        };
        let rates = model.base_rates(&train)?;
        if is_new {
            model = first_model::with_base_rates(model, &rates, &train, classes.as_ref())?;
        }
        for input in [Some(&train), valid.as_ref(), test.as_ref()]
            .into_iter()
            .flatten()
        {
            input.warn_of_shift(&model, console)?;
        }
        Ok(Self {
            file: file.with_base_rates(rates)?.with_model(model)?,
            train,
            valid,
            test,
            classes,
            probe,
        })
    }

    /// The data that training sees.
    pub(crate) fn watched(&self) -> (&Input, Option<&Input>) {
        (&self.train, self.valid.as_ref())
    }

    /// That of the training data, as the model sees it.
    pub(crate) fn spread(&self, console: Console) -> Result<Spread> {
        let train = self.train.clone().with_means(&self.file, console.quiet())?;
        Ok(self.file.model().input_spread(&train)?)
    }

    /// Fills the data's gaps as any later command would with this trained `model`.
    pub(crate) fn filled(self, model: &Model, console: Console) -> Result<Self> {
        let (file, console) = (
            self.file.clone().with_model(model.clone())?,
            console.quiet(),
        );
        let fill = |input: Input| input.filled(&file, console);
        Ok(Self {
            train: fill(self.train)?,
            valid: self.valid.map(fill).transpose()?,
            test: self.test.map(fill).transpose()?,
            ..self
        })
    }
}
