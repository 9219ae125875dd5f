//! Training a classifier as its joint RBM.

use super::ClassRbm;
use crate::batch::Joint;
use crate::error::require;
use crate::training::TrainingData;
use crate::{Labelled, Length, Objective, Result, Session, Trained, Trainer};

/// Training holds a row as wide as the visible layer for each class.
const MOST_LABEL_VALUES: usize = 1 << 30;

impl Trainer<'_> {
    /// Trains a classifier as [`fit`](Self::fit) trains an RBM. Regularizers, masks and the
    /// max-norm treat the label group as they do the other visible units. Unless the objective is
    /// generative, a gap counts as its column's mean.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit).
    pub fn fit_classifier(
        self,
        model: ClassRbm,
        data: Labelled<'_>,
        objective: Objective,
    ) -> Result<Trained<ClassRbm>> {
        let rows = training_rows(&model, data, objective)?;
        let validation = self.labelled_validation()?;
        let validation = validation.map(|data| model.joint_rows(data)).transpose()?;
        let validation = validation.as_ref().map(|data| data as _);
        let data = TrainingData::Labelled(&rows, objective);
        let trained = self.run(model.joint().clone(), data, validation)?;
        Ok(trained.map(|joint| model.with_joint(joint)))
    }

    /// [`session`](Self::session), for a classifier. Its batches need their [classes](crate::Batch::with_classes).
    pub fn classifier_session(
        self,
        model: ClassRbm,
        first: Labelled<'_>,
        objective: Objective,
        length: Length,
    ) -> Result<Session<ClassRbm>> {
        let rows = training_rows(&model, first, objective)?;
        let first = TrainingData::Labelled(&rows, objective);
        self.open(model.into_joint(), first, length, ClassRbm::from_joint)
    }
}

impl Session<ClassRbm> {
    /// As for an RBM: a step on each batch of `chunk`, in a random order.
    pub fn labelled_pass(&mut self, chunk: Labelled<'_>) -> Result<()> {
        let rows = self.last_good()?.joint_rows(chunk)?;
        // The session keeps to the objective that it began with.
        self.pass_over(TrainingData::Labelled(&rows, Objective::Generative))
    }
}

fn training_rows<'a>(
    model: &ClassRbm,
    data: Labelled<'a>,
    objective: Objective,
) -> Result<Joint<'a>> {
    objective.check()?;
    let classes = model.classes();
    let [visible, _] = model.joint().dims();
    let fits = classes.saturating_mul(visible) <= MOST_LABEL_VALUES;
    let found = format_args!("{classes} × {visible}");
    require(
        fits,
        "the classes times the visible units",
        "at most 2^30",
        found,
    )?;
    model.joint_rows(data)
}
