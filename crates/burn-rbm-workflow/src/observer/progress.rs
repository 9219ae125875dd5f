//! The observer, and the work whose progress it follows.

use std::fmt;
use std::ops::ControlFlow;

use burn_rbm::{Backend, Measure, Objective, Progress};
use toml::Value;

use super::{Note, Warning};

/// Is told the share of some work that is done, from 0 to 1, and is dropped at its end.
pub type Meter = Box<dyn FnMut(f64)>;

/// Is told of each step and epoch of training, and stops it with a `Break`.
pub type Watch = Box<dyn FnMut(Progress<'_>) -> ControlFlow<()>>;

/// Hears what the work has to tell. Each method does nothing unless you write it.
pub trait Observer: Send + Sync {
    /// Something was decided, and other settings would decide otherwise.
    fn note(&self, _note: Note) {}

    /// The results may not be what was wanted.
    fn warn(&self, _warning: Warning) {}

    /// These settings follow from the data.
    fn derive(&self, _settings: &[Derived]) {}

    /// Work other than training begins.
    fn meter(&self, _work: Work) -> Meter {
        Box::new(|_| {})
    }

    /// The training of a model, or of a layer of a stack, begins.
    fn watch(&self, _start: Start) -> Watch {
        Box::new(|_| ControlFlow::Continue(()))
    }
}

/// The observer that hears nothing.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Observer for Silent {}

/// Work that may take long. It displays as what is being done.
#[derive(Clone, Copy, Debug, PartialEq, derive_more::Display)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Work {
    #[display("filling the gaps")]
    FillingGaps,
    #[display("comparing the sequences")]
    Reweighting,
    #[display("choosing the lasso's strength by trials on a part of the training rows")]
    LassoTrials,
    #[display(
        "choosing between binary and Gaussian hidden units by filling cells that are held back"
    )]
    HiddenUnitsTrial,
    #[display("fitting a linear model to the features")]
    ProbingFeatures,
    #[display("fitting a linear model to the raw inputs")]
    ProbingInputs,
    #[display("finding log Z")]
    FindingLogZ,
    #[display("running the chains")]
    Sampling,
}

/// Training that is about to begin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Start {
    /// What is trained.
    pub subject: Subject,
    /// The name of the training data.
    pub data: String,
    /// Its rows.
    pub rows: usize,
    /// Where it runs.
    pub backend: Backend,
    /// The epochs that are planned.
    pub epochs: usize,
    /// What each epoch reports.
    pub measure: Measure,
    /// The steps that were taken before, if it goes on from a checkpoint.
    pub resumed_steps: Option<u64>,
}

/// What is trained.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are the model's sizes")]
pub enum Subject {
    /// One RBM, which is a classifier if it has an `objective`.
    Rbm {
        visible: usize,
        hidden: usize,
        objective: Option<Objective>,
    },
    /// A layer of a stack, counted from 1.
    Layer {
        number: usize,
        depth: usize,
        visible: usize,
        hidden: usize,
    },
    /// A model of ratings. Its rows are the ratings, and each epoch reports the measure's root.
    Ratings {
        users: usize,
        items: usize,
        hidden: usize,
    },
    /// A network, whose `sizes` begin with that of its inputs.
    Network {
        sizes: Vec<usize>,
        from_scratch: bool,
    },
}

/// A setting that followed from the data. It displays as a [`Mention`](crate::Mention).
#[derive(Clone, Debug, PartialEq)]
pub struct Derived {
    pub(crate) setting: &'static str,
    /// For a list of `NAME=VALUE`, the name.
    pub(crate) item: Option<&'static str>,
    pub(crate) value: Value,
}

impl fmt::Display for Derived {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let setting = self.setting;
        match (self.item, &self.value) {
            (Some(item), Value::Float(value)) => write!(out, "‹{setting} = {item}={value}›"),
            (Some(item), value) => write!(out, "‹{setting} = {item}={value}›"),
            (_, Value::Boolean(_)) => write!(out, "‹{setting}›"),
            (_, Value::String(word)) => write!(out, "‹{setting} = {word}›"),
            (_, number) => write!(out, "‹{setting} = {number}›"),
        }
    }
}
