//! The data and the first model of a run, all checked before a step is taken.

use anyhow::{Result, bail};
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Inputs, Measure, Model, ModelFile, Units};

use super::{Classes, first_model};
use crate::console::Console;
use crate::data::{Input, Origin, Reader, class_names};
use crate::settings::Settings;

pub(crate) struct Setup {
    pub(crate) file: ModelFile,
    pub(crate) train: Input,
    pub(crate) valid: Option<Input>,
    pub(crate) test: Option<Input>,
    /// For a classifier.
    pub(crate) classes: Option<Classes>,
    pub(crate) probes: bool,
}

impl Setup {
    /// The training data, with its columns typed. Nothing that a default preset sets bears on it.
    pub(crate) fn read(
        settings: &Settings,
        init: Option<&ModelFile>,
        console: Console,
    ) -> Result<Input> {
        let reader = Reader::new(&settings.table, console);
        let read =
            |reader: Reader| reader.input(&settings.data, settings.labels.as_ref(), settings.rows);
        if let Some(file) = init {
            return read(reader.for_model(file));
        }
        let train =
            read(reader.with_categorical(settings.categorical()))?.typed(&settings.typing())?;
        note_kinds(&train, settings, console);
        Ok(train)
    }

    pub(crate) fn new(
        settings: &Settings,
        train: Input,
        init: Option<ModelFile>,
        device: &Device,
        console: Console,
    ) -> Result<Self> {
        let is_new = init.is_none();
        let mut file = match init {
            Some(file) => first_model::continued(file, settings, &train)?,
            None => first_model::fresh(settings, &train, device)?,
        };
        // A classifier that goes on training keeps its classes.
        if let Some(names) = train
            .label_names()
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
        let mut train = train.prepare(&file, console)?;
        let file = first_model::described(file, &train)?;

        warn_of_unused_labels(&train, settings, console);
        if is_new {
            warn_of_rare_levels(&train, console);
        }
        let reader = Reader::new(&settings.table, console).for_model(&file);
        let other = |origin: Option<&Origin>, labels: &Option<Origin>| {
            let read = |origin| {
                reader
                    .input(origin, labels.as_ref(), None)?
                    .prepare(&file, console)
            };
            origin.map(read).transpose()
        };
        let mut valid = other(settings.valid.as_ref(), &settings.valid_labels)?;
        let test = other(settings.test.as_ref(), &settings.test_labels)?;
        if settings.measure() == Measure::LogLikelihood && settings.inputs() == Inputs::Given {
            let advice = "to stop on it, choose --binarize threshold or --binarize sample; or keep the grey values with --stop-on reconstruction";
            ([&train].into_iter().chain(&valid))
                .try_for_each(|input| input.require_binary(advice))?;
        }
        let probes = !settings.no_probe
            && settings.objective().is_none()
            && train.dataset().labels().is_some();
        if let Some(test) = test
            .as_ref()
            .filter(|test| probes && test.dataset().labels().is_none())
        {
            bail!(
                "{} has no labels for the probe; give --test-labels, or --no-probe",
                test.name()
            );
        }
        if let Some(share) = settings.holdout.filter(|&share| share > 0.0) {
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
        Ok(Self {
            file: file.with_base_rates(rates)?.with_model(model)?,
            train,
            valid,
            test,
            classes,
            probes,
        })
    }
}

/// Says what the columns became, unless they are all binary or all as `--visible` says.
fn note_kinds(train: &Input, settings: &Settings, console: Console) {
    const MOST_NAMES: usize = 6;
    let kinds = Vec::from_iter(train.layer().variables().map(|(units, _)| units));
    let expected = settings.typing().rest.unwrap_or(Units::Bernoulli);
    if kinds.iter().all(|&units| units == expected) {
        return;
    }
    let words = [
        (Units::Gaussian, "Gaussian"),
        (Units::Categorical, "categorical"),
        (Units::Bernoulli, "binary"),
    ];
    let parts = words.into_iter().filter_map(|(units, word)| {
        let columns = Vec::from_iter((0..kinds.len()).filter(|&column| kinds[column] == units));
        let names = train
            .dataset()
            .column_names()
            .filter(|_| columns.len() <= MOST_NAMES);
        let names = names.map(|names| {
            let names =
                Vec::from_iter(columns.iter().map(|&column| format!("{:?}", names[column])));
            format!(" ({})", names.join(", "))
        });
        (!columns.is_empty())
            .then(|| format!("{} {word}{}", columns.len(), names.unwrap_or_default()))
    });
    console.note(format_args!(
        "the columns of {}: {}; --visible, --gaussian, --categorical and --bernoulli choose otherwise",
        train.name(),
        Vec::from_iter(parts).join(", ")
    ));
}

/// A model learns nothing from levels that do not recur.
fn warn_of_rare_levels(train: &Input, console: Console) {
    let dataset = train.dataset();
    let most = (dataset.matrix().rows() / 2).max(20);
    let count = |column| dataset.levels(column).map_or(0, <[_]>::len);
    if let Some(column) = (0..dataset.matrix().columns()).find(|&column| count(column) > most) {
        let name = (dataset.column_names()).map_or_else(
            || (column + 1).to_string(),
            |names| format!("{:?}", names[column]),
        );
        console.warn(format_args!(
            "column {name} has {} levels in {} rows; name IDs with --id-column, and leave measurements out of --categorical",
            count(column),
            dataset.matrix().rows()
        ));
    }
}

fn warn_of_unused_labels(train: &Input, settings: &Settings, console: Console) {
    if train.dataset().labels().is_some() {
        return;
    }
    let mut names = train.dataset().column_names().into_iter().flatten();
    if let Some(name) =
        names.find(|name| ["label", "class", "target"].contains(&&*name.to_lowercase()))
    {
        console.warn(format_args!("the column {name:?} is trained on as an input; if it holds labels, name it with --label-column"));
    }
    if settings.valid_labels.is_some() || settings.test_labels.is_some() {
        console.warn("there will be no probe, since the training data has no --labels");
    }
}
