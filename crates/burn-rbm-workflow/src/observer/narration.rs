//! The course of training, in words.

use std::fmt;

use burn_rbm::{Epoch, Measure, Objective, Progress};

use super::{Start, Subject};

/// A line about training, in which [`spell`](crate::spell) finds the settings.
#[derive(Clone, Debug, PartialEq)]
pub enum Line {
    /// An epoch's figures, which outdate those before.
    Epoch(String),
    /// What the run does next.
    Progress(String),
    /// A decision.
    Note(String),
    /// A sign that the result may not be what was wanted.
    Warning(String),
}

/// Puts a run's [`Progress`] into words, for the [`Watch`](super::Watch) of an observer.
#[derive(Clone, Debug)]
pub struct Narrator {
    start: Start,
    /// Those that are planned now.
    epochs: usize,
}

impl Narrator {
    /// For the run that begins with `start`.
    pub fn new(start: Start) -> Self {
        let epochs = start.epochs;
        Self { start, epochs }
    }

    /// A single step gets no line.
    pub fn tell(&mut self, progress: Progress<'_>) -> Option<Line> {
        Some(match progress {
            Progress::Epoch(epoch) => Line::Epoch(self.describe(epoch)),
            Progress::Restarted { learning_rate, .. } => {
                self.epochs = self.start.epochs;
                Line::Note(format!(
                    "training has diverged, and starts again with ‹learning_rate = {learning_rate}›"
                ))
            }
            Progress::Extended { epochs, .. } => {
                self.epochs = epochs;
                Line::Progress(format!("not yet converged; going on to epoch {epochs}"))
            }
            Progress::Trial => Line::Progress(
                "finding the number of epochs by a trial on a part of the rows".to_owned(),
            ),
            Progress::CutShort { epochs, .. } => Line::Warning(format!(
                "the network has not converged in {epochs} epochs; ‹epochs› gives it more"
            )),
            _ => return None,
        })
    }

    fn describe(&self, epoch: &Epoch) -> String {
        let Start {
            subject, measure, ..
        } = &self.start;
        let name = measure_name(*measure).replace('_', " ");
        let (name, digits) = match (subject, measure) {
            (Subject::Ratings { .. }, _) => ("RMSE", 4),
            (_, Measure::RSquared) => ("R²", 4),
            (_, Measure::ClassError) => (&*name, 4),
            _ => (&*name, 2),
        };
        let validation = epoch
            .validation
            .map(|value| format!(", validation {value:.digits$}"));
        format!(
            "epoch {}/{}: {name} {:.digits$}{}",
            epoch.number,
            self.epochs,
            epoch.train,
            validation.unwrap_or_default()
        )
    }
}

/// A measure's name in JSON and CSV.
pub fn measure_name(measure: Measure) -> &'static str {
    match measure {
        Measure::SquaredError => "squared_error",
        Measure::LogLikelihood => "log_likelihood",
        Measure::ClassLogLikelihood => "class_log_likelihood",
        Measure::ClassError => "class_error",
        Measure::RSquared => "r_squared",
        _ => "cross_entropy",
    }
}

impl fmt::Display for Start {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { data, rows, .. } = self;
        match &self.subject {
            Subject::Rbm {
                visible,
                hidden,
                objective,
            } => {
                let classifier = match objective {
                    None => "",
                    Some(Objective::Generative) => "a generative classifier with ",
                    Some(Objective::Discriminative) => "a discriminative classifier with ",
                    Some(_) => "a hybrid classifier with ",
                };
                write!(
                    out,
                    "training {classifier}{hidden} hidden units on {data} ({rows} × {visible})"
                )
            }
            Subject::Layer {
                number,
                depth,
                visible,
                hidden,
            } => write!(
                out,
                "layer {number} of {depth}: training {hidden} hidden units on {rows} × {visible} values"
            ),
            Subject::Ratings {
                users,
                items,
                hidden,
            } => write!(
                out,
                "training {hidden} hidden units on {data} ({rows} ratings by {users} users of {items} items)"
            ),
            Subject::Network {
                sizes,
                from_scratch,
            } => {
                let sizes = Vec::from_iter(sizes.iter().map(usize::to_string)).join("-");
                let origin = match from_scratch {
                    true => " from random weights",
                    false => "",
                };
                write!(
                    out,
                    "fine-tuning a {sizes} network{origin} on {data} ({rows} rows)"
                )
            }
        }?;
        write!(out, ", on {}", self.backend)
    }
}
