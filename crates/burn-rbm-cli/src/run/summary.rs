//! What `rbm train` prints at the end.

use std::fmt;

use burn_rbm::{Evaluation, Model, Stop, Topography, Trained};
use serde::Serialize;

use super::Folder;
use super::classes::ClassErrors;
use crate::probing::Comparison;

#[derive(Serialize)]
pub(crate) struct Summary {
    out: String,
    visible: usize,
    hidden: usize,
    stop: Stop,
    epochs: usize,
    /// The epoch that the saved model is from.
    model_epoch: usize,
    steps: u64,
    /// Training alone, without reading the data or probing.
    seconds: f64,
    pub(crate) train: Evaluation,
    pub(crate) valid: Option<Evaluation>,
    pub(crate) test: Option<Evaluation>,
    /// On the training data, for a model with groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) topography: Option<Topography>,
    pub(crate) probe: Option<Comparison>,
    pub(crate) classifier: Option<ClassErrors>,
}

impl Summary {
    pub(crate) fn new(out: &std::path::Path, trained: &Trained<Model>, train: Evaluation) -> Self {
        let ([visible, hidden], last) = (trained.model().dims(), trained.history().last());
        Self {
            out: out.display().to_string(),
            visible,
            hidden,
            stop: trained.stop(),
            epochs: trained.history().len(),
            model_epoch: trained.model_epoch(),
            steps: last.map_or(0, |epoch| epoch.steps),
            seconds: last.map_or(0.0, |epoch| epoch.elapsed.as_secs_f64()),
            train,
            valid: None,
            test: None,
            topography: None,
            probe: None,
            classifier: None,
        }
    }

    /// A warning, if most hidden units have lost their weights or do not respond to the data.
    pub(crate) fn killed_units(&self) -> Option<String> {
        let (figures, hidden) = (&self.train, self.hidden);
        let killed = (hidden - figures.live_units).max(figures.constant_units);
        (2 * killed > hidden).then(|| format!(
            "the penalties have killed most units: {killed} of {hidden} have lost their weights or do not respond to the data; \
             lower each --regularizer's LAMBDA, or give it a --warm-up"
        ))
    }

    /// A warning, if more than a fifth of the hidden units tell no training rows apart.
    pub(crate) fn stuck_units(&self) -> Option<String> {
        let (
            Evaluation {
                dead_units: dead,
                saturated_units: saturated,
                ..
            },
            hidden,
        ) = (&self.train, self.hidden);
        (self.classifier.is_none() && (dead + saturated) * 5 > hidden).then(|| format!(
            "of {hidden} hidden units, {dead} are dead (never on) and {saturated} are saturated (always on); \
             try a lower --learning-rate or fewer --hidden"
        ))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            out,
            visible,
            hidden,
            epochs,
            model_epoch,
            seconds,
            ..
        } = self;
        let plural = if *epochs == 1 { "" } else { "s" };
        write!(
            formatter,
            "trained a {visible} × {hidden} RBM for {epochs} epoch{plural} in {seconds:.1} s"
        )?;
        if model_epoch != epochs {
            write!(formatter, ", and kept the best, from epoch {model_epoch}")?;
        }
        let (title, [train, valid, test]) = match &self.classifier {
            Some(errors) => (
                "classification error",
                [
                    Some(errors.train_error),
                    errors.validation_error,
                    errors.test_error,
                ]
                .map(|error| error.map(|error| format!("{:.2}%", 100.0 * error))),
            ),
            None => (
                "reconstruction cross-entropy, nats a row",
                [Some(&self.train), self.valid.as_ref(), self.test.as_ref()]
                    .map(|figures| figures.map(|figures| format!("{:.2}", figures.cross_entropy))),
            ),
        };
        let parts = [("training", train), ("validation", valid), ("test", test)].into_iter();
        let parts: Vec<_> = parts
            .filter_map(|(name, figure)| Some(format!("{name} {}", figure?)))
            .collect();
        write!(formatter, "\n{title}: {}", parts.join(", "))?;
        if let Some(Topography { order, .. }) = &self.topography {
            let shown = [
                ("same", order.same),
                ("next", order.next),
                ("far", order.far),
            ]
            .map(|(name, figure)| match figure {
                Some(figure) => format!("{name} {figure:.3}"),
                None => format!("{name} none"),
            });
            let live = self.train.live_units;
            let constant = match self.train.constant_units {
                0 => String::new(),
                count => format!(", and {count} are constant"),
            };
            write!(
                formatter,
                "\n{live} of {hidden} units are live{constant}; order: {}",
                shown.join(", ")
            )?;
        }
        if let Some(probe) = &self.probe {
            write!(formatter, "\n\n{probe}")?;
        }
        write!(formatter, "\n{out} holds {}", Folder::FILES.join(", "))
    }
}
