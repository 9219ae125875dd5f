//! Training one RBM.

use std::sync::Arc;

use burn_rbm::{
    Checkpoint, Examples, Labelled, Model, ModelFile, Objective, Sampler, Team, Trained, Trainer,
};

use super::checkpoints::{CONFIG, Checkpoints};
use super::classes::validating;
use super::cluster_start::with_clusters;
use super::hidden_trial::with_best_hidden_units;
use super::journal::Journal;
use super::report::RankFigures;
use super::run::{Kind, Run, Stage};
use super::setup::{Setup, read_training_data};
use super::trials::with_best_lasso;
use crate::data::Input;
use crate::error::Result;
use crate::fitted::{Fitted, model_path};
use crate::memory::require_room_to_train;
use crate::observer::{Note, Observer, Start, Subject};
use crate::settings::{Profile, Resolved, Role, Settings};

const OPERATION: &str = "train";

pub(super) struct RbmTraining {
    resolved: Resolved,
    setup: Setup,
    journal: Journal,
    observer: Arc<dyn Observer>,
}

impl RbmTraining {
    pub(super) fn new(
        mut given: Settings,
        checkpoints: Checkpoints,
        team: Option<&Team>,
        observer: Arc<dyn Observer>,
    ) -> Result<Self> {
        let past = checkpoints
            .past_config(OPERATION)?
            .map(Settings::from_toml)
            .transpose()?;
        if let Some(past) = &past {
            given = past.clone().overlay(given)?;
        }
        if given.ratings() {
            return Err(crate::error::SettingError::RatingsAsTable.into());
        }
        let device = given.backend().device()?;
        let load = |path| ModelFile::load(model_path(path), &device);
        let init = given.init.as_deref().map(load).transpose()?;

        // A wrong setting is refused before the data is read.
        let preview = given.without_data(init.as_ref(), Role::Alone)?.settings;
        preview.check_trainer()?;
        let config = preview.to_config()?;
        if let Some(past) = past {
            let past = past.without_data(init.as_ref(), Role::Alone)?.settings;
            checkpoints.require_same_settings(&past.to_config()?, &config)?;
        }

        let sharing = checkpoints.sharing(team);
        let is_resumed = checkpoints.past.is_some();
        sharing.team.require_same("checkpoint", is_resumed)?;
        let train = read_training_data(&preview, init.as_ref(), &checkpoints, &sharing, &observer)?;
        let (resolved, setup) = resolve(&given, train, init, &observer)?;
        resolved.settings.warn_of_doubts(&*observer);
        let journal = Journal::new(
            checkpoints,
            OPERATION,
            &setup.data,
            given.init.as_deref(),
            &[given.learning_rate],
        )?;
        let resolved = with_best_lasso(resolved, journal.on_divergence[0], &setup, &*observer)?;
        if !resolved.derived.is_empty() {
            observer.derive(&resolved.derived);
        }
        Ok(Self {
            resolved,
            setup,
            journal,
            observer,
        })
    }

    pub(super) fn fit(self) -> Result<Run> {
        let Self {
            mut resolved,
            setup,
            mut journal,
            observer,
        } = self;
        let settings = &mut resolved.settings;
        journal.note(CONFIG, settings.to_config()?);
        let subject = Subject::Rbm {
            visible: setup.data.train.dims()[1],
            hidden: settings.hidden_count(),
            objective: settings.objective(),
        };
        let past = journal.checkpoints.past.take();
        let trainer = watched_trainer(
            settings,
            subject,
            &setup.data.train,
            &journal,
            past,
            &*observer,
        )?;
        let measure = settings.measure_on(&setup.data.train);
        if !measure.is_exact_for(setup.file.model().rbm()?) && settings.stops_early() {
            observer.note(Note::EstimatedLikelihood);
        }
        let team = setup.data.train.team();
        let bytes_before = team.bytes();
        let trained = fit(trainer, &setup, settings.objective())?;
        team.leave()?;
        let ranks = (team.ranks() > 1).then(|| RankFigures {
            count: team.ranks(),
            bytes: team.bytes() - bytes_before,
        });

        settings.learning_rate = Some(trained.learning_rate());
        let stage = Stage::new(&trained, measure, None);
        let setup = setup.sampled(settings.seed(), &*observer)?;
        let setup = setup.trained(trained.into_model())?;
        Ok(Run {
            fitted: Fitted::observed(setup.file, settings.backend(), observer),
            data: setup.data,
            classes: setup.classes,
            stages: vec![stage],
            config: settings.to_config()?,
            kind: Kind::Rbm {
                resolved: Box::new(resolved),
                probe: setup.probe,
                ranks,
            },
        })
    }
}

/// The complete settings, and the first model with its data. Each needs a part of the other.
fn resolve(
    given: &Settings,
    train: Input,
    init: Option<ModelFile>,
    observer: &Arc<dyn Observer>,
) -> Result<(Resolved, Setup)> {
    let [_, width] = train.dims();
    let rows = train.epoch_rows();
    let layer = init
        .as_ref()
        .map_or(train.layer(), |file| file.model().input_layer());
    let mut profile = Profile::of(&train, layer);
    let draft = given.draft(init.as_ref(), &profile, Role::Alone)?;
    let size = [width, draft.settings.hidden_count()];
    require_room_to_train(&[size], 0)?;

    let device = given.backend().device()?;
    let setup = Setup::new(&draft.settings, train, init, &device, observer)?;
    if draft.has_rule() {
        profile = profile.with_spread(setup.data.train.epoch_rows(), setup.spread()?);
    }
    let resolved = draft.resolve(&profile)?;
    require_room_to_train(&[size], resolved.settings.rows_a_step(rows))?;
    let (resolved, setup) = with_clusters(given, resolved, setup, &**observer)?;
    if resolved.settings.sampler() == Sampler::Trajectory {
        return Ok((resolved, setup));
    }
    with_best_hidden_units(given, &profile, resolved, setup, &**observer)
}

/// The trainer that the `settings` describe, which the observer watches and the `journal` saves.
pub(super) fn watched_trainer<'a>(
    settings: &Settings,
    subject: Subject,
    train: &Input,
    journal: &Journal,
    past: Option<Checkpoint>,
    observer: &dyn Observer,
) -> Result<Trainer<'a>> {
    let index = match subject {
        Subject::Layer { number, .. } => number - 1,
        _ => 0,
    };
    let rows = train.dims()[0];
    let measure = match subject {
        Subject::Rbm { .. } => settings.measure_on(train),
        _ => settings.measure(),
    };
    let watch = observer.watch(Start {
        subject,
        data: train.name().to_owned(),
        rows,
        backend: settings.backend(),
        epochs: settings.epochs(),
        measure,
        resumed_steps: past.as_ref().map(Checkpoint::steps),
    });
    let trainer = settings.trainer_of(measure, train.epoch_rows(), journal.on_divergence[index])?;
    journal.keep(trainer.with_callback(watch), index, past)
}

fn fit<'a>(
    trainer: Trainer<'a>,
    setup: &'a Setup,
    objective: Option<Objective>,
) -> Result<Trained<Model>> {
    let train = &setup.data.train;
    let trainer = validating(trainer, &setup.data, setup.classes.as_ref())?;
    Ok(match (setup.file.model(), &setup.classes, objective) {
        (Model::ClassRbm(model), Some(classes), Some(objective)) => {
            let train = Labelled::new(train, &classes.train)?;
            trainer
                .fit_classifier(model.clone(), train, objective)?
                .map(Into::into)
        }
        (model, ..) => trainer.fit(model.rbm()?.clone(), train)?.map(Into::into),
    })
}
