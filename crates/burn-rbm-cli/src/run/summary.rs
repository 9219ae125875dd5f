//! What `rbm train` prints at the end.

use std::fmt;

use burn_rbm::{Evaluation, Model, Topography, Trained};
use serde::Serialize;

use super::{ClassErrors, Flaw, Folder, Length, by_split};
use crate::probing::Comparison;
use crate::swaps::SwapRates;

#[derive(Serialize)]
pub(crate) struct Summary {
    out: String,
    visible: usize,
    hidden: usize,
    #[serde(flatten)]
    length: Length,
    pub(crate) train: Evaluation,
    pub(crate) valid: Option<Evaluation>,
    pub(crate) test: Option<Evaluation>,
    /// On the training data, for a model with groups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) topography: Option<Topography>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) swap_rates: Option<SwapRates>,
    pub(crate) flaw: Option<Flaw>,
    pub(crate) probe: Option<Comparison>,
    pub(crate) classifier: Option<ClassErrors>,
}

impl Summary {
    pub(crate) fn new(out: &std::path::Path, trained: &Trained<Model>, train: Evaluation) -> Self {
        let [visible, hidden] = trained.model().dims();
        Self {
            out: out.display().to_string(),
            visible,
            hidden,
            length: Length::of(trained),
            train,
            valid: None,
            test: None,
            topography: None,
            swap_rates: (trained.history().last())
                .and_then(|epoch| SwapRates::new(&epoch.swap_rates)),
            flaw: None,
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
            length,
            ..
        } = self;
        writeln!(formatter, "trained a {visible} × {hidden} RBM {length}")?;
        if let Some(errors) = &self.classifier {
            write!(formatter, "{errors}")?;
        } else {
            let figures = [Some(&self.train), self.valid.as_ref(), self.test.as_ref()];
            let figures = figures.map(|figures| Some(figures?.cross_entropy));
            let figures = by_split(figures, |figure| format!("{figure:.2}"));
            write!(
                formatter,
                "reconstruction cross-entropy, nats a row: {figures}"
            )?;
        }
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
        if let Some(rates) = &self.swap_rates {
            write!(formatter, "\n{rates}")?;
        }
        if let Some(probe) = &self.probe {
            write!(formatter, "\n\n{probe}")?;
        }
        write!(formatter, "\n{out} holds {}", Folder::FILES.join(", "))
    }
}
