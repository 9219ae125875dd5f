//! The data and the first model of a run, all checked before a step is taken.

use anyhow::{Result, bail};
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Examples, ModelFile, Preprocessing};

use crate::console::Console;
use crate::data::{Input, Origin, Reader, takes_big_values};
use crate::failure::wrong_call;
use crate::probing::label_names;
use crate::settings::Settings;

pub(crate) struct Setup {
    pub(crate) model: ModelFile,
    pub(crate) train: Input,
    pub(crate) valid: Option<Input>,
    pub(crate) test: Option<Input>,
    pub(crate) probes: bool,
}

impl Setup {
    pub(crate) fn new(
        settings: &Settings,
        init: Option<ModelFile>,
        device: &Device,
        console: Console,
    ) -> Result<Self> {
        let reader = Reader::new(&settings.table, console);
        let train = reader.input(&settings.data, settings.labels.as_ref(), settings.rows)?;
        let is_new = init.is_none();
        let model = match init {
            Some(model) => continued(model, settings)?,
            None => ModelFile::new(settings.model(train.dims()[1]).init(device)?)
                .with_preprocessing(settings.preprocessing())?,
        };
        let mut train = train.prepare(&model, console)?;
        let mut model = described(model, &train)?;

        let probes = !settings.no_probe && train.dataset().labels().is_some();
        warn_of_unused_labels(&train, settings, console);
        let other = |origin: Option<&Origin>, labels: &Option<Origin>| {
            origin
                .map(|origin| {
                    reader
                        .input(origin, labels.as_ref(), None)?
                        .prepare(&model, console)
                })
                .transpose()
        };
        let mut valid = other(settings.valid.as_ref(), &settings.valid_labels)?;
        let test = other(settings.test.as_ref(), &settings.test_labels)?;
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
        if is_new {
            let rbm = model.rbm().clone().with_base_rates(&train)?;
            model = model.with_rbm(rbm)?;
        }
        Ok(Self {
            model,
            train,
            valid,
            test,
            probes,
        })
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

/// The model of `--init`, with the preprocessing of this run.
fn continued(model: ModelFile, settings: &Settings) -> Result<ModelFile> {
    let [_, hidden] = model.rbm().dims();
    if hidden != settings.hidden {
        return Err(wrong_call!(
            "--hidden is {}, but the model of --init has {hidden} hidden units",
            settings.hidden
        ));
    }
    let mut steps = settings.preprocessing();
    if !takes_big_values(&steps) && model.preprocessing().contains(&Preprocessing::ImageBytes) {
        steps.insert(0, Preprocessing::ImageBytes);
    }
    Ok(model.with_preprocessing(steps)?)
}

/// Records in the model what it needs to treat new data like `train`.
fn described(model: ModelFile, train: &Input) -> Result<ModelFile> {
    let mut model = model.with_preprocessing(train.steps().to_vec())?;
    if let Some(names) = train.dataset().column_names() {
        model = model.with_column_names(names.to_vec())?;
    }
    if let Some(shape) = train.dataset().image_shape() {
        model = model.with_image_shape(shape)?;
    }
    if let Some(names) = label_names(train) {
        model = model.with_label_names(names);
    }
    Ok(model)
}
