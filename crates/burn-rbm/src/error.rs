//! What can go wrong.

use std::fmt::Display;
use std::path::PathBuf;

use burn::tensor::Device;

use crate::{Backend, Model, Trained};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message is one complete line. It counts rows and columns from 1; the fields count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    /// A setting outside its range.
    #[error("{name} must be {expected}, not {value}")]
    Setting {
        name: &'static str,
        expected: &'static str,
        value: String,
    },

    /// A size that does not fit the model, or the rest of the data.
    #[error("expected {expected} {what}, found {found}")]
    Shape {
        what: &'static str,
        expected: usize,
        found: usize,
    },

    /// A layer whose weights, `[inputs, outputs]`, do not fit the others'.
    #[error("layer {} has {} inputs and {} outputs, but must have {} and {}", index + 1, found[0], found[1], expected[0], expected[1])]
    #[non_exhaustive]
    Layer {
        index: usize,
        expected: [usize; 2],
        found: [usize; 2],
    },

    /// Data without a row or without a column.
    #[error("the data is empty")]
    Empty,

    /// A value that a binary unit cannot take.
    #[error("row {}, column {} is {value}, but binary units take values from 0 to 1", row + 1, column + 1)]
    #[non_exhaustive]
    OutOfRange {
        row: usize,
        column: usize,
        value: f32,
    },

    /// NaN or an infinity for a Gaussian unit.
    #[error("row {}, column {} is {value}, but Gaussian units take finite values", row + 1, column + 1)]
    #[non_exhaustive]
    NotReal {
        row: usize,
        column: usize,
        value: f32,
    },

    /// A value between 0 and 1, where a likelihood needs one or the other.
    #[error("row {}, column {} is {value}, but a likelihood is of zeros and ones; threshold the data, or draw from it with `Binarized`", row + 1, column + 1)]
    #[non_exhaustive]
    NotBinary {
        row: usize,
        column: usize,
        value: f32,
    },

    /// A categorical group whose values do not sum to 1.
    #[error("in row {}, columns {} to {} sum to {sum}, but they are one categorical group and must sum to 1", row + 1, columns.start + 1, columns.end)]
    #[non_exhaustive]
    NotOneHot {
        row: usize,
        columns: std::ops::Range<usize>,
        sum: f32,
    },

    /// NaN or an infinity.
    #[error("there is NaN or an infinity in the {what}")]
    #[non_exhaustive]
    NotFinite { what: &'static str },

    /// A tensor on another device than the model.
    #[error("the data is on {data}, but the model is on {model}")]
    #[non_exhaustive]
    Device { data: String, model: String },

    /// Early stopping was asked for without validation data.
    #[error("early stopping needs validation data")]
    NoValidation,

    /// Missing values, for work that needs whole rows.
    #[error("the data has gaps, which this cannot take; fill them with `Simulator::impute`")]
    Gaps,

    /// Settings, data or a kind of model that do not go together.
    #[error("{0}")]
    Mismatch(&'static str),

    /// Groups that do not fit the hidden units. The message names sizes that do.
    #[error("{0}")]
    Groups(String),

    /// A model with too many states to sum over.
    #[error(
        "an exact likelihood needs a layer with at most 2^{most} states, and the smaller one has 2^{bits:.0}"
    )]
    #[non_exhaustive]
    TooManyStates { bits: f64, most: u32 },

    /// The parameters or the Gaussian units ran off. `last_good` is the run up to the epoch before.
    #[error(
        "training diverged in epoch {epoch}; lower the learning rate or the regularizers' strengths"
    )]
    #[non_exhaustive]
    Diverged {
        epoch: usize,
        last_good: Box<Trained<Model>>,
    },

    /// A backend whose feature is off.
    #[error("the {backend} backend is not compiled in; build with `--features {backend}`")]
    #[non_exhaustive]
    BackendMissing { backend: Backend },

    /// A backend that found no hardware.
    #[error("the {backend} backend found no adapter: {reason}")]
    #[non_exhaustive]
    NoAdapter { backend: Backend, reason: String },

    /// A tensor that no buffer of the GPU can hold. The sizes are in bytes.
    #[error("{what} would take {bytes} bytes, and this GPU's largest buffer holds {largest}")]
    #[non_exhaustive]
    BufferTooLarge {
        what: &'static str,
        bytes: usize,
        largest: usize,
    },

    /// For your own [`Examples`](crate::Examples) to return when they cannot make a batch.
    #[error("cannot get a batch: {0}")]
    Examples(Box<dyn std::error::Error + Send + Sync>),

    /// A file that could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    #[non_exhaustive]
    Read {
        path: PathBuf,
        cause: std::io::Error,
    },

    /// A file that could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Write {
        path: PathBuf,
        cause: std::io::Error,
    },

    /// A model file that is damaged, foreign or too new.
    #[error("{} is not a usable model: {reason}", path.display())]
    #[non_exhaustive]
    ModelFile { path: PathBuf, reason: String },

    /// The same for a checkpoint.
    #[error("{} is not a usable checkpoint: {reason}", path.display())]
    #[non_exhaustive]
    CheckpointFile { path: PathBuf, reason: String },

    /// A checkpoint of another run than the one that is to go on from it.
    #[error("cannot resume from the checkpoint: {0}")]
    Resume(String),
}

impl Error {
    pub(crate) const THRESHOLD_IN_LAYER: Self = Self::Mismatch(
        "a threshold cannot be folded into a layer; apply the preprocessing to the inputs instead",
    );
    pub(crate) const NO_CLASSES: Self =
        Self::Mismatch("only a classifier has a measure of classes");

    pub(crate) const UNLABELLED_VALIDATION: Self = Self::Mismatch(
        "a classifier's validation data needs labels; use `with_labelled_validation`",
    );

    /// The same error, with the model of a run that diverged put in its setting.
    pub(crate) fn map_last_good(self, change: impl FnOnce(Model) -> Result<Model>) -> Self {
        let Self::Diverged { epoch, last_good } = self else {
            return self;
        };
        match last_good.try_map(change).map(Box::new) {
            Ok(last_good) => Self::Diverged { epoch, last_good },
            Err(error) => error,
        }
    }
}

/// Refuses a setting unless it is `valid`.
pub(crate) fn require(
    valid: bool,
    name: &'static str,
    expected: &'static str,
    value: impl Display,
) -> Result<()> {
    if valid {
        return Ok(());
    }
    Err(Error::Setting {
        name,
        expected,
        value: value.to_string(),
    })
}

/// Refuses a count of zero.
pub(crate) fn require_some(name: &'static str, count: usize) -> Result<()> {
    require(count > 0, name, "at least 1", count)
}

/// Refuses a depth that a model of so many `layers` does not have.
pub(crate) fn require_depth(depth: usize, layers: usize) -> Result<()> {
    let (valid, found) = (
        (1..=layers).contains(&depth),
        format_args!("{depth} of {layers}"),
    );
    require(valid, "the depth", "from 1 to the number of layers", found)
}

/// Refuses a penalty's weight that is negative, or too large for `f32`.
pub(crate) fn require_strength(name: &'static str, strength: f64) -> Result<()> {
    let valid = strength >= 0.0 && (strength as f32).is_finite();
    require(valid, name, "finite and at least 0", strength)
}

/// Refuses NaN and infinities.
pub(crate) fn require_finite(what: &'static str, values: &[f32]) -> Result<()> {
    if values.iter().all(|value| value.is_finite()) {
        return Ok(());
    }
    Err(Error::NotFinite { what })
}

/// Refuses deviations that cannot be divided by.
pub(crate) fn require_deviations(deviations: &[f32]) -> Result<()> {
    deviations.iter().try_for_each(|&deviation| {
        let valid = deviation > 0.0 && deviation.is_normal();
        require(valid, "a deviation", "finite and above 0", deviation)
    })
}

/// Refuses a size other than the `expected` one.
pub(crate) fn require_size(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found {
        return Ok(());
    }
    Err(Error::Shape {
        what,
        expected,
        found,
    })
}

/// Refuses data that is not on the model's device.
pub(crate) fn require_device(data: &Device, model: &Device) -> Result<()> {
    if data == model {
        return Ok(());
    }
    Err(Error::Device {
        data: format!("{data:?}"),
        model: format!("{model:?}"),
    })
}
