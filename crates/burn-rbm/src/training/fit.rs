//! From a trainer, a model and data to a whole run, or to a session.

use super::monitor::{Monitor, Watched};
use super::run::Run;
use super::{Feed, Length, Origin, Session, Trained, Trainer, run_epochs};
use crate::batch::Joint;
use crate::layer::Values;
use crate::{BaseRates, Error, Examples, Objective, Rbm, Result};

/// A batch size above both this and the first chunk stands for "all the rows", not for so many chains.
const USUAL_BATCH: usize = 1000;

/// What an RBM is trained on.
#[derive(Clone, Copy)]
pub(crate) enum TrainingData<'d> {
    Rows(&'d dyn Examples),
    /// The RBM is a classifier's joint one.
    Labelled(&'d Joint<'d>, Objective),
}

impl<'d> TrainingData<'d> {
    /// The states of all the visible units.
    pub(super) fn visible(self) -> &'d dyn Examples {
        match self {
            Self::Rows(rows) => rows,
            Self::Labelled(joint, _) => joint,
        }
    }

    /// The number of classes, and what they are trained for.
    pub(super) fn supervision(self) -> Option<(usize, Objective)> {
        match self {
            Self::Rows(_) => None,
            Self::Labelled(joint, objective) => Some((joint.labels.count, objective)),
        }
    }

    pub(crate) fn feed<M>(self, session: &Session<M>) -> Result<Feed<'d>> {
        let feed = |rows| Feed::new(rows, session.device(), session.seed());
        match self {
            Self::Rows(rows) => feed(rows),
            Self::Labelled(joint, _) => feed(joint.inputs)?.with_labels(joint.labels),
        }
    }
}

impl Trainer<'_> {
    /// Trains `rbm` on `data`, in `f32` on the model's device.
    ///
    /// In each batch, [gaps](Examples::has_gaps) are drawn from the model given the rest of their row.
    /// The figures of an epoch take a gap as its column's mean, but a likelihood is of the known values.
    /// Rows with [weights](Examples::weights) are drawn in proportion to them, afresh for each epoch.
    ///
    /// Each call is a run of its own, with new chains, momentum and schedule. To keep those from one
    /// chunk of data to the next, use a [`session`](Self::session).
    ///
    /// # Errors
    ///
    /// Data that [`Rbm::check`] refuses is refused before the first step. A run that blows up, and
    /// does not [retry](super::OnDivergence), ends in [`Error::Diverged`].
    pub fn fit(self, rbm: Rbm, data: &dyn Examples) -> Result<Trained> {
        let validation = self.validation;
        self.run(rbm, TrainingData::Rows(data), validation)
    }

    /// A [`Session`] that trains `rbm` by the steps that you give it, with this trainer's settings.
    ///
    /// `first` is the first chunk of the data, or a sample of it. No step is taken on it. It gives
    /// tempering its hot end, gaps their first values, and a learned variance its floor.
    ///
    /// The `length` takes the place of the epochs, and no callback is called. Persistent chains are as
    /// many as the batch size, or the first batch's rows, unless the config says otherwise.
    ///
    /// To go on [from a checkpoint](Self::resuming), give a model of the same units and any chunk.
    ///
    /// # Errors
    ///
    /// Validation data, early stopping and saving checkpoints by the clock belong to whole runs.
    pub fn session(self, rbm: Rbm, first: &dyn Examples, length: Length) -> Result<Session> {
        self.open(rbm, TrainingData::Rows(first), length, Ok)
    }

    /// `finish` makes the session's model of the RBM that it trains.
    pub(crate) fn open<M>(
        mut self,
        mut rbm: Rbm,
        first: TrainingData<'_>,
        length: Length,
        finish: fn(Rbm) -> Result<M>,
    ) -> Result<Session<M>> {
        self.check(&rbm)?;
        self.check_for_session()?;
        length.check(&self.method)?;
        let rows = first.visible();
        let plan = self.method.plan();
        plan.check_batch(rows, rbm.dims()[1], &rbm.device())?;
        let base_rates = rbm.base_rates(rows)?;
        let mut origin = Origin::new(self.method.config.seed, &rbm, rows, Some(base_rates));
        if let Some(checkpoint) = &self.hooks.resumed {
            let state = checkpoint.state.part(Origin::PART);
            if state.is_empty() {
                return Err(Error::other_run("the training", "a whole run", "a session"));
            }
            (origin, rbm) = Origin::restored(rbm, &state)?;
        }
        let chains = plan.batch_size.min(origin.rows.max(USUAL_BATCH));
        self.method.estimator.keep_at_least(chains);
        let mut session = Session::new(self.method, rbm, first, origin, length, finish)?;
        if let Some(checkpoint) = self.hooks.resumed {
            session.resume(&checkpoint.state)?;
        }
        Ok(session)
    }

    fn check_for_session(&self) -> Result<()> {
        let refuse = |what, instead| Err(Error::NotForSession { what, instead });
        if self.hooks.saver.is_some() {
            return refuse("`with_checkpoints`", "call `Session::checkpoint`");
        }
        if self.validation.is_some() || self.method.config.early_stopping.is_some() {
            return refuse("validation", "measure `Session::model` between passes");
        }
        Ok(())
    }

    pub(crate) fn run(
        self,
        rbm: Rbm,
        data: TrainingData<'_>,
        validation: Option<&dyn Examples>,
    ) -> Result<Trained> {
        self.check(&rbm)?;
        let plan = self.method.plan();
        let rows = data.visible();
        let has_gaps = rows.has_gaps() || validation.is_some_and(Examples::has_gaps);
        plan.check_batch(rows, rbm.dims()[1], &rbm.device())?;
        for data in [rows].into_iter().chain(validation) {
            rbm.visible_layer()
                .check(data, Values::Partial, &rbm.device())?;
        }
        plan.require_validation(validation)?;

        let needs_rates =
            has_gaps || self.method.estimator.tempers() || rbm.visible_layer().has_whole_numbers();
        let base_rates = needs_rates.then(|| rbm.base_rates(rows)).transpose()?;
        let means = &base_rates
            .as_ref()
            .map(BaseRates::means)
            .unwrap_or_default();
        let watched = Watched {
            data: rows,
            validation,
            means,
        };
        let classes = data.supervision().map(|(classes, _)| classes);
        let monitor = Monitor::new(&self.method.config, &rbm, classes, watched)?;

        let run = Run::new(self.method, rbm.clone(), data, base_rates, monitor)?;
        let feed = data.feed(run.session())?;
        run_epochs(run, feed, rbm, plan, self.hooks)
    }
}
