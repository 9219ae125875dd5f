//! Training on a list of ratings.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use burn_rbm::burn::tensor::Device;
use burn_rbm::{Epoch, Measure, RatingNames, RatingsConfig, RatingsFile, RatingsSession, Stop};
use burn_rbm_data::Listing;
use serde::Serialize;

use super::RunLength;
use super::checkpoints::{COMMAND, CONFIG, Checkpoints};
use super::journal::{CHECKPOINT_PERIOD, TRAINING_DATA, VALIDATION_DATA};
use crate::data::{RatingRows, Selection};
use crate::error::{Error, RatingsError, Result, ResumeError};
use crate::fitted::{RatingErrors, Recommender};
use crate::memory::require_room_for_ratings;
use crate::observer::{Observer, RatingsWarning, Silent, Start, Subject, Warning};
use crate::settings::Settings;

const OPERATION: &str = "train";

/// Trains a model of ratings, as `rbm train --ratings` does.
///
/// ```
/// use burn_rbm_workflow::{Data, Settings, train_ratings};
///
/// let list = "ann,dune,5\nann,emma,1\nbob,dune,1\nbob,emma,5\ncyd,dune,4\ncyd,solaris,5\n";
/// let run = train_ratings(Settings::new(Data::bytes("ratings.csv", list)))?;
///
/// let newcomer = Data::table(["user", "item", "rating"], [["dee", "dune", "5"]]);
/// let best = run.recommender().recommend(newcomer, 1)?;
/// assert!(matches!(best.rows().next(), Some(("dee", "solaris", 1, _))));
/// # Ok::<(), burn_rbm_workflow::Error>(())
/// ```
pub fn train_ratings(settings: Settings) -> Result<RatingsRun> {
    RatingsTraining::new(settings, Checkpoints::none(), Silent)?.fit()
}

/// A run on ratings whose settings are checked and whose data is read. Nothing has been written yet.
pub struct RatingsTraining {
    settings: Settings,
    session: RatingsSession,
    lists: Lists,
    names: RatingNames,
    device: Device,
    folder: Option<PathBuf>,
    /// For each checkpoint.
    notes: Vec<(&'static str, String)>,
    observer: Arc<dyn Observer>,
}

struct Lists {
    train: RatingRows,
    valid: Option<RatingRows>,
    test: Option<RatingRows>,
}

/// A finished or interrupted run on ratings.
#[derive(Clone, Debug)]
pub struct RatingsRun {
    recommender: Recommender,
    history: Vec<Epoch>,
    config: String,
    report: RatingsReport,
}

/// The figures of a run on ratings.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RatingsReport {
    /// Those that it trained on.
    pub users: usize,
    /// Likewise.
    pub items: usize,
    /// The model's hidden units.
    pub hidden: usize,
    /// How long it trained.
    #[serde(flatten)]
    pub length: RunLength,
    /// On the training ratings.
    pub train: RatingErrors,
    /// On the validation ratings.
    pub valid: Option<RatingErrors>,
    /// On the test ratings.
    pub test: Option<RatingErrors>,
}

impl Checkpoints {
    /// Whether they go on from a run on ratings.
    pub fn resume_ratings(&self) -> bool {
        let past = self.past_note(CONFIG).map(Settings::from_toml);
        past.is_some_and(|past| past.is_ok_and(|past| past.ratings()))
    }

    /// The `given` settings over those of the run on ratings that is resumed, if one is.
    fn for_ratings(&self, given: Settings) -> Result<(Settings, RatingsConfig)> {
        let Some(past) = self.past_config(OPERATION)? else {
            return given.for_ratings();
        };
        if !self.resume_ratings() {
            return Err(Error::from(ResumeError::OtherSettings {
                folder: self.shown(),
                changes: vec!["ratings was unset, and is now true".to_owned()],
            }));
        }
        let (settings, config) = Settings::from_toml(past)?.overlay(given)?.for_ratings()?;
        self.require_same_settings(past, &settings.to_ratings_config()?)?;
        Ok((settings, config))
    }
}

impl RatingsTraining {
    /// Prepares what [`train_ratings`] does. It refuses any setting that does not apply to ratings.
    pub fn new(
        settings: Settings,
        checkpoints: Checkpoints,
        observer: impl Observer + 'static,
    ) -> Result<Self> {
        let (settings, config) = checkpoints.for_ratings(settings)?;
        let device = settings.backend().device()?;
        let lists = Lists::read(&settings, &observer)?;
        let names = lists.train.names();
        names.check()?;
        require_room_for_ratings(names.users.len(), names.items.len(), config.hidden)?;

        let ratings = lists.train.ratings(&names.items, &observer)?;
        let validation = lists.valid.iter().flat_map(|valid| {
            let pairs = valid.pairs(&names.users, &names.items);
            pairs.into_iter().zip(valid.list.ratings().iter().copied())
        });
        let mut session = config.init(ratings, validation.collect())?;

        let valid = lists.valid.as_ref().map(RatingRows::fingerprint);
        let mut notes = vec![
            (TRAINING_DATA, lists.train.fingerprint()),
            (VALIDATION_DATA, valid.unwrap_or_default()),
        ];
        if let Some(past) = &checkpoints.past {
            if let Some((input, _)) = notes
                .iter()
                .find(|(name, now)| past.note(name) != Some(now))
            {
                let folder = checkpoints.shown();
                return Err(ResumeError::OtherInput { folder, input }.into());
            }
            session = session.resuming(past)?;
        }
        notes.push((COMMAND, OPERATION.to_owned()));
        notes.push((CONFIG, settings.to_ratings_config()?));

        let enough = 2 * RatingsConfig::WARM_UP;
        if config.epochs < enough {
            let epochs = config.epochs;
            observer.warn(Warning::Ratings(RatingsWarning::FewEpochs {
                epochs,
                enough,
            }));
        }
        Ok(Self {
            settings,
            session,
            lists,
            names,
            device,
            folder: checkpoints.folder,
            notes,
            observer: Arc::new(observer),
        })
    }

    /// Trains. A run that the observer stops comes back like any other, so ask its
    /// [report](RatingsRun::report) why it stopped.
    pub fn fit(mut self) -> Result<RatingsRun> {
        let stop = self.take_steps()?;
        let session = &self.session;
        let rbm = session.model(&self.device);
        let [users, items] = session.ratings().dims();
        let hidden = rbm.dims()[1];
        let file = RatingsFile::new(rbm, session.ratings(), self.names)?;
        let recommender = Recommender::observed(file, self.observer);

        let history = session.history().to_vec();
        let errors = |rows: &RatingRows| recommender.errors(rows, None);
        let report = RatingsReport {
            users,
            items,
            hidden,
            length: RunLength {
                stop,
                epochs: history.len(),
                model_epoch: session.model_epoch(),
                steps: history.len() as u64,
                seconds: history
                    .last()
                    .map_or(0.0, |epoch| epoch.elapsed.as_secs_f64()),
            },
            train: errors(&self.lists.train)?,
            valid: self.lists.valid.as_ref().map(errors).transpose()?,
            test: self.lists.test.as_ref().map(errors).transpose()?,
        };
        Ok(RatingsRun {
            recommender,
            history,
            config: self.settings.to_ratings_config()?,
            report,
        })
    }

    fn take_steps(&mut self) -> Result<Stop> {
        if let Some(folder) = &self.folder {
            burn_rbm_data::create_folder(folder).map_err(|cause| Error::Folder {
                path: folder.clone(),
                cause,
            })?;
        }
        let mut watch = self.observer.watch(self.start());
        let save = |session: &RatingsSession| {
            let Some(folder) = &self.folder else {
                return Ok(());
            };
            let noted = (self.notes.iter())
                .fold(session.checkpoint(), |checkpoint, (name, text)| {
                    checkpoint.with_note(*name, text)
                });
            noted.save(Checkpoints::path(folder, 0))
        };
        let mut saving = Ok(());
        let mut saved_at = Instant::now();
        let stop = self.session.fit(|session, progress| {
            if saving.is_ok() && saved_at.elapsed() >= CHECKPOINT_PERIOD {
                saving = save(session);
                saved_at = Instant::now();
            }
            match saving {
                Ok(()) => watch(progress),
                Err(_) => ControlFlow::Break(()),
            }
        });
        saving?;
        save(&self.session)?;
        Ok(stop)
    }

    fn start(&self) -> Start {
        let [users, items] = self.session.ratings().dims();
        let steps = self.session.history().len() as u64;
        Start {
            subject: Subject::Ratings {
                users,
                items,
                hidden: self.settings.hidden_count(),
            },
            data: self.lists.train.name.clone(),
            rows: self.session.ratings().count(),
            backend: self.settings.backend(),
            epochs: self.settings.epochs(),
            measure: Measure::SquaredError,
            resumed_steps: (steps > 0).then_some(steps),
        }
    }
}

impl Lists {
    fn read(settings: &Settings, observer: &dyn Observer) -> Result<Self> {
        let sources = &settings.sources;
        let read = |selection: Selection, columns: Option<&[String; 2]>| {
            RatingRows::read(
                &selection,
                Listing::Ratings,
                &settings.table,
                columns,
                observer,
            )
        };
        let mut train = read(sources.training(settings.data()), None)?;
        let other = |selection| read(selection, train.list.columns());
        let mut valid = sources.validation().map(other).transpose()?;
        let test = sources.testing().map(other).transpose()?;
        if let Some(share) = sources.holdout.filter(|&share| share > 0.0) {
            let [kept, held_out] = train.hold_out(share, settings.seed())?;
            train = kept;
            valid = Some(held_out);
        }
        require_something_to_learn(&train)?;
        Ok(Self { train, valid, test })
    }
}

fn require_something_to_learn(rows: &RatingRows) -> Result<(), RatingsError> {
    let data = rows.name.clone();
    let ratings = rows.list.ratings();
    if let [rating, others @ ..] = ratings
        && others.iter().all(|other| other == rating)
    {
        let rating = *rating;
        return Err(RatingsError::AllAlike { data, rating });
    }
    let ids = [("user", rows.list.users()), ("item", rows.list.items())];
    match ids.iter().find(|(_, ids)| ids.len() == ratings.len()) {
        Some(&(role, _)) => Err(RatingsError::NoneRecur { data, role }),
        None => Ok(()),
    }
}

impl RatingsRun {
    /// The model.
    pub fn recommender(&self) -> &Recommender {
        &self.recommender
    }

    /// The model, without the rest.
    pub fn into_recommender(self) -> Recommender {
        self.recommender
    }

    /// Every epoch's root mean squared errors.
    pub fn history(&self) -> &[Epoch] {
        &self.history
    }

    /// The text of a config file that repeats the run.
    pub fn config(&self) -> &str {
        &self.config
    }

    /// Its figures, and why it stopped.
    pub fn report(&self) -> &RatingsReport {
        &self.report
    }
}
