//! `rbm finetune`.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, bail};
use burn_rbm::{Examples, FineTuner, Labelled, Model, ModelFile, Trained};
use burn_rbm_data::Split;
use serde::Serialize;

use crate::console::Console;
use crate::data::{Input, Origin, Reader, class_names};
use crate::failure::wrong_call;
use crate::files::load_model;
use crate::interrupt::Interrupt;
use crate::run::{
    CHECKPOINT_PERIOD, ClassErrors, Classes, Folder, Journal, Length, Resume, Stage, Trade,
    Watcher, by_split, first_network, kept, require_finished, shape,
};
use crate::runtime::Runtime;
use crate::settings::{Tuning, TuningFlags, TuningLayers};

#[derive(clap::Args)]
pub(crate) struct Finetune {
    /// A file whose keys are these flags' names, and model and data; flags override it
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    #[command(flatten)]
    resume: Resume,
    #[command(flatten)]
    flags: TuningFlags,
}

#[derive(Serialize)]
struct Summary {
    out: String,
    #[serde(skip)]
    shape: String,
    visible: usize,
    widths: Vec<usize>,
    /// Those that were trained on.
    rows: usize,
    #[serde(flatten)]
    length: Length,
    classifier: Option<ClassErrors>,
    autoencoder: Option<SquaredErrors>,
}

#[derive(Serialize)]
struct SquaredErrors {
    train_squared_error: f64,
    validation_squared_error: Option<f64>,
    test_squared_error: Option<f64>,
}

struct Data {
    train: Input,
    valid: Option<Input>,
    test: Option<Input>,
}

impl Finetune {
    pub(super) fn run(self, runtime: Runtime, console: Console) -> Result<()> {
        let mut layers = TuningLayers::new(self.flags, self.config.as_deref(), runtime)?;
        let past = self.resume.past(Trade::Finetune, layers.out(), console)?;
        if let Some(past) = &past {
            layers = layers.over(past.config()?)?;
            let own = layers.only(past.config()?)?.resolve()?.to_config()?;
            past.require_same_settings(&own, &layers.resolve()?.to_config()?)?;
        }
        let mut settings = layers.resolve()?;
        let on_divergence = match &past {
            Some(past) => past.on_divergence(0),
            None => layers.on_divergence(),
        };
        settings.on_divergence = Some(on_divergence);
        let device = settings.runtime().start()?;
        let file = load_model(&settings.model, &device)?;
        let folder = Folder::for_run(&settings.out, past.as_ref())?;
        let mut data = Data::read(&settings, &file, console)?;
        let file = data.train.with_true_constants(file)?;
        let file = first_network(file, &settings, &data.train, console)?;
        if let Some(share) = settings.sources.holdout.filter(|&share| share > 0.0) {
            let [kept, held] = data.train.hold_out(share, settings.seed)?;
            (data.train, data.valid) = (kept, Some(held));
        }
        let Data { train, valid, test } = &data;
        let classes = file.model().classes().map(|count| {
            let names = class_names(&file, count);
            Classes::new(&names, train, valid.as_ref(), test.as_ref(), console)
        });
        let classes = classes.transpose()?;
        settings.fit_to(&file, train)?;
        let config = settings.to_config()?;
        let journal = Journal::new(
            Trade::Finetune,
            &folder,
            (train, valid.as_ref()),
            Some(&settings.model),
        )?
        .with_on_divergence(&[on_divergence])?;
        past.iter()
            .try_for_each(|past| past.require_same_inputs(&journal))?;
        let claim = folder.claim()?;
        // From here on, a signal waits until the folder is written.
        let interrupt = Interrupt::watch();

        console.progress(format_args!(
            "fine-tuning a {} network{} on {} ({} rows), on {}",
            shape(file.model()),
            if settings.from_scratch {
                " from random weights"
            } else {
                ""
            },
            train.name(),
            train.dims()[0],
            settings.runtime().backend(),
        ));
        let mut watcher = Watcher::start(settings.epochs(), settings.measure(), console)?;
        let checkpoint = past
            .map(|past| past.checkpoint)
            .inspect(|checkpoint| watcher.resume(checkpoint));
        let tuner = (checkpoint
            .into_iter()
            .fold(settings.tuner()?, FineTuner::resuming))
        .with_callback(move |progress| watcher.report(progress))
        .with_checkpoints(CHECKPOINT_PERIOD, journal.with_config(&config).saver());
        let trained = fit(tuner, file.model().clone(), &data, classes.as_ref())?;
        let (model, measure, history) = (trained.model(), settings.measure(), trained.history());
        let stage = Stage {
            layer: None,
            measure,
            history,
        };
        settings.learning_rate = Some(trained.learning_rate());
        let config = settings.to_config()?;
        folder.save(&file.with_model(model.clone())?, &config, &[stage], train)?;
        drop(claim);
        drop(interrupt);
        require_finished(&trained, &settings.out, "lower --learning-rate tenfold")?;

        let error = |input: &Input| model.squared_error(input);
        let autoencoder = settings.autoencoder.then(|| {
            burn_rbm::Result::<_>::Ok(SquaredErrors {
                train_squared_error: error(train)?,
                validation_squared_error: valid.as_ref().map(error).transpose()?,
                test_squared_error: test.as_ref().map(error).transpose()?,
            })
        });
        let errors = |classes: Classes| classes.errors(model, train, valid.as_ref(), test.as_ref());
        if !settings.autoencoder && model.predict(train)?.array_windows().all(|[a, b]| a == b) {
            console.warn("the network gives every training row the same label; try a lower --learning-rate, more --epochs or --activation relu");
        }
        console.result(&Summary {
            out: settings.out.display().to_string(),
            shape: shape(model),
            visible: model.dims()[0],
            widths: model.widths(),
            rows: train.dims()[0],
            length: Length::of(&trained),
            classifier: classes.map(errors).transpose()?,
            autoencoder: autoencoder.transpose()?,
        })
    }
}

impl Data {
    /// For a classifier, only the rows that have a label.
    fn read(settings: &Tuning, file: &ModelFile, console: Console) -> Result<Self> {
        let sources = &settings.sources;
        let reader = Reader::new(&sources.table, console).for_model(file);
        let read = |origin: &Origin, labels: &Option<Origin>, rows, split: Split| {
            let input = reader
                .input(origin, labels.as_ref(), rows)?
                .prepare(file, console)?
                .with_means(file, console)?;
            input.warn_of_shift(file.model(), console)?;
            if settings.autoencoder {
                return Ok(input);
            }
            match (input.has_labels(), split) {
                (true, _) => Ok(input.labelled_part(console).unwrap_or(input)),
                (false, Split::Train) => Err(wrong_call!(
                    "{origin} has no labels; give --labels or --label-column, or train an --autoencoder"
                )),
                (false, _) => bail!("{origin} has no labels; give them with --{split}-labels"),
            }
        };
        let other = |origin: &Option<Origin>, labels, split| {
            (origin
                .as_ref()
                .map(|origin| read(origin, labels, None, split)))
            .transpose()
        };
        Ok(Self {
            train: read(&sources.data, &sources.labels, sources.rows, Split::Train)?,
            valid: other(&sources.valid, &sources.valid_labels, Split::Valid)?,
            test: other(&sources.test, &sources.test_labels, Split::Test)?,
        })
    }
}

fn fit<'a>(
    mut tuner: FineTuner<'a>,
    model: Model,
    data: &'a Data,
    classes: Option<&'a Classes>,
) -> Result<Trained<Model>> {
    match (model, classes) {
        (Model::DeepClassifier(model), Some(classes)) => {
            if let Some((valid, classes)) = data.valid.as_ref().zip(classes.valid.as_ref()) {
                tuner = tuner.with_labelled_validation(Labelled::new(valid, classes)?);
            }
            kept(tuner.fit_classifier(model, Labelled::new(&data.train, &classes.train)?))
        }
        (Model::Autoencoder(model), _) => {
            if let Some(valid) = &data.valid {
                tuner = tuner.with_validation(valid);
            }
            kept(tuner.fit_autoencoder(model, &data.train))
        }
        _ => bail!("the model is neither a classifier nor an autoencoder"),
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = self
            .classifier
            .as_ref()
            .map_or("autoencoder", |_| "classifier");
        writeln!(
            formatter,
            "fine-tuned a {} {kind} {}",
            self.shape, self.length
        )?;
        if let Some(errors) = &self.classifier {
            writeln!(formatter, "{errors}")?;
        }
        if let Some(errors) = &self.autoencoder {
            let errors = [
                Some(errors.train_squared_error),
                errors.validation_squared_error,
                errors.test_squared_error,
            ];
            let errors = by_split(errors, |error| format!("{error:.2}"));
            writeln!(formatter, "squared reconstruction error, a row: {errors}")?;
        }
        write!(formatter, "{} holds {}", self.out, Folder::FILES.join(", "))
    }
}
