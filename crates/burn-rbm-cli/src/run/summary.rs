//! What `rbm train` prints at the end.

use std::fmt;

use burn_rbm::{Evaluation, Stop, Trained};
use serde::Serialize;

use super::Folder;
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
    pub(crate) probe: Option<Comparison>,
}

impl Summary {
    pub(crate) fn new(out: &std::path::Path, trained: &Trained, train: Evaluation) -> Self {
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
            probe: None,
        }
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
        ((dead + saturated) * 5 > hidden).then(|| format!(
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
        write!(
            formatter,
            "\nreconstruction cross-entropy, nats a row: training {:.2}",
            self.train.cross_entropy
        )?;
        for (name, figures) in [("validation", &self.valid), ("test", &self.test)] {
            if let Some(figures) = figures {
                write!(formatter, ", {name} {:.2}", figures.cross_entropy)?;
            }
        }
        if let Some(probe) = &self.probe {
            write!(formatter, "\n\n{probe}")?;
        }
        write!(formatter, "\n{out} holds {}", Folder::FILES.join(", "))
    }
}
