//! Training one RBM, from its settings to its folder.

use anyhow::Result;
use burn_rbm::{Checkpoint, Examples, Labelled, Model, Objective, Trained, Trainer};

use super::trials::with_best_lasso;
use super::{CHECKPOINT_PERIOD, Folder, Journal, Resume, Setup, Stage, Trade, Watcher, kept};
use crate::console::Console;
use crate::files::load_model;
use crate::interrupt::Interrupt;
use crate::settings::{Layers, Profile, Settings};

/// A run whose folder is written. It may have diverged or been interrupted.
pub(crate) struct Training {
    pub(crate) settings: Settings,
    pub(crate) setup: Setup,
    pub(crate) trained: Trained<Model>,
}

impl Training {
    pub(crate) fn run(mut layers: Layers, resume: Resume, console: Console) -> Result<Self> {
        let past = resume.past(Trade::Train, layers.out(), console)?;
        if let Some(past) = &past {
            layers = layers.over(past.config()?)?;
        }
        let on_divergence = match &past {
            Some(past) => past.on_divergence(0),
            None => layers.on_divergence(),
        };
        let runtime = layers.runtime();
        let device = runtime.start()?;
        let init = layers
            .init()
            .map(|path| load_model(path, &device))
            .transpose()?;
        let settings = layers.clone().resolve(init.as_ref(), None)?;
        // A wrong setting is refused before the data is read.
        drop(settings.trainer(1)?);
        if let Some(past) = &past {
            let own = layers.only(past.config()?)?;
            let backend = own.runtime().backend();
            let own = own.resolve(init.as_ref(), None)?.to_config(backend)?;
            past.require_same_settings(&own, &settings.to_config(runtime.backend())?)?;
        }
        let folder = Folder::for_run(&settings.out, past.as_ref())?;
        let train = Setup::read(&settings, init.as_ref(), past.as_ref(), console)?;
        let layer = init
            .as_ref()
            .map_or(train.layer(), |file| file.model().input_layer());
        let profile = Profile::of(&train, layer);
        let settings = layers.clone().resolve(init.as_ref(), Some(&profile))?;
        let setup = Setup::new(&settings, train, init.clone(), &device, console)?;
        let mut settings = if settings.has_rule() {
            let profile = profile.with_spread(setup.train.dims()[0], setup.spread(console)?);
            layers.resolve(init.as_ref(), Some(&profile))?
        } else {
            settings
        };
        settings.on_divergence = Some(on_divergence);
        settings.doubts().for_each(|doubt| console.warn(doubt));
        // A setting that cannot be stored is refused before training.
        settings.to_config(runtime.backend())?;
        let journal = Journal::new(
            Trade::Train,
            &folder,
            setup.watched(),
            settings.init.as_deref(),
        )?;
        past.iter()
            .try_for_each(|past| past.require_same_inputs(&journal))?;
        let _claim = folder.claim()?;
        let mut settings = with_best_lasso(settings, &setup, console)?;
        if !settings.derived.is_empty() {
            console.progress(format_args!(
                "from the data: {}",
                Vec::from_iter(settings.derived.iter().map(ToString::to_string)).join(" ")
            ));
        }

        let [rows, columns] = setup.train.dims();
        console.progress(format_args!(
            "training {}{} hidden units on {} ({rows} × {columns}), on {}",
            match settings.objective() {
                None => "",
                Some(Objective::Generative) => "a generative classifier with ",
                Some(Objective::Discriminative) => "a discriminative classifier with ",
                Some(_) => "a hybrid classifier with ",
            },
            settings.hidden,
            setup.train.name(),
            runtime.backend(),
        ));
        if !settings.measure().is_exact_for(setup.file.model().rbm()?) {
            console.note("the model is too large for an exact likelihood each epoch; the lower of a short forward and a short reverse AIS run stands in");
        }
        let config = settings.to_config(runtime.backend())?;
        let journal = (journal.with_config(&config)).with_on_divergence(&[on_divergence])?;
        let checkpoint = past.map(|past| past.checkpoint);
        // From here on, a signal waits until the folder is written.
        let _interrupt = Interrupt::watch();
        let trainer = watched_trainer(&settings, &setup, journal, checkpoint, console)?;
        let trained = fit(trainer, &setup, settings.objective())?;
        let setup = setup.filled(trained.model(), console)?;
        let model = setup.file.clone().with_model(trained.model().clone())?;
        let (measure, history) = (settings.measure(), trained.history());
        let stage = Stage {
            layer: None,
            measure,
            history,
        };
        settings.learning_rate = trained.learning_rate();
        let config = settings.to_config(runtime.backend())?;
        folder.save(&model, &config, &[stage], &setup.train)?;

        Ok(Self {
            settings,
            setup,
            trained,
        })
    }
}

/// The trainer that the settings describe, with its progress shown and its checkpoints saved.
pub(super) fn watched_trainer<'a>(
    settings: &Settings,
    setup: &Setup,
    journal: Journal,
    checkpoint: Option<Checkpoint>,
    console: Console,
) -> Result<Trainer<'a>> {
    let mut watcher = Watcher::start(settings.epochs, settings.measure(), console)?;
    checkpoint
        .iter()
        .for_each(|checkpoint| watcher.resume(checkpoint));
    let trainer = (settings.trainer(setup.train.dims()[0])?)
        .with_callback(move |progress| watcher.report(progress))
        .with_checkpoints(CHECKPOINT_PERIOD, journal.saver());
    Ok(checkpoint.into_iter().fold(trainer, Trainer::resuming))
}

fn fit<'a>(
    mut trainer: Trainer<'a>,
    setup: &'a Setup,
    objective: Option<Objective>,
) -> Result<Trained<Model>> {
    let model = setup.file.model();
    match (model, &setup.classes, objective) {
        (Model::ClassRbm(model), Some(classes), Some(objective)) => {
            if let Some((valid, classes)) = setup.valid.as_ref().zip(classes.valid.as_ref()) {
                trainer = trainer.with_labelled_validation(Labelled::new(valid, classes)?);
            }
            let data = Labelled::new(&setup.train, &classes.train)?;
            kept(trainer.fit_classifier(model.clone(), data, objective))
        }
        _ => {
            if let Some(valid) = &setup.valid {
                trainer = trainer.with_validation(valid);
            }
            kept(trainer.fit(model.rbm()?.clone(), &setup.train))
        }
    }
}
