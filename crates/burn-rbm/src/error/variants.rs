//! A variant for each cause.

use std::path::PathBuf;

use super::{ModelKind, Side};
use crate::Backend;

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

    /// A value that units of another type cannot take.
    #[error("row {}, column {} is {value}, which {units} units cannot take", row + 1, column + 1)]
    #[non_exhaustive]
    NotTaken {
        row: usize,
        column: usize,
        value: f32,
        units: String,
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

    /// A row's weight that is negative or not finite.
    #[error("row {} has the weight {weight}, but a weight must be finite and at least 0", row + 1)]
    #[non_exhaustive]
    RowWeight { row: usize, weight: f64 },

    /// Weights that leave no row.
    #[error("no row has a weight above 0")]
    ZeroWeights,

    /// A loader, for work that must find a row again.
    #[error("a loader's rows have no fixed order, which this needs; give its data set instead")]
    Unordered,

    /// A classifier's validation data without its classes.
    #[error("a classifier's validation data needs labels; use `with_labelled_validation`")]
    UnlabelledValidation,

    /// A classifier's batch without its classes.
    #[error("a classifier's batch needs labels; use `Batch::with_classes`")]
    UnlabelledBatch,

    /// Classes that were asked of another kind of model, or given to one.
    #[error("only a classifier has classes, and this is {kind}")]
    #[non_exhaustive]
    NotClassifier { kind: ModelKind },

    /// Another kind of model, for a regressor's work.
    #[error("this takes a regressor, and {kind} without such a head predicts no quantity")]
    #[non_exhaustive]
    NotRegressor { kind: ModelKind },

    /// A regressor's validation data without its targets.
    #[error("a regressor's validation data needs targets; use `with_validation_quantities`")]
    ValidationWithoutTargets,

    /// Work that only dense layers can do.
    #[error(
        "a convolutional stack gives features and starts a network, but is not made for {what}"
    )]
    #[non_exhaustive]
    Convolutional { what: &'static str },

    /// A stack or a network, for work on one RBM.
    #[error("this takes one RBM, not {kind}")]
    #[non_exhaustive]
    NotOneRbm { kind: ModelKind },

    /// A network, for work that draws from a model.
    #[error("{kind} has no distribution to draw from; take the stack it came from")]
    #[non_exhaustive]
    NoDistribution { kind: ModelKind },

    /// A network that only encodes, for a reconstruction.
    #[error("{kind} without a decoder has no reconstruction")]
    #[non_exhaustive]
    NoDecoder { kind: ModelKind },

    /// A model that cannot be written as linear layers.
    #[error("the features of {kind} are not those of plain layers")]
    #[non_exhaustive]
    NoEncoder { kind: ModelKind },

    /// A unit type that some work has no formula for.
    #[error("{work} cannot take {units} {side} units")]
    #[non_exhaustive]
    UnitType {
        work: &'static str,
        units: String,
        side: Side,
    },

    /// Two layers that no weights but zeros are sure to give a distribution.
    #[error(
        "{visible} visible units cannot be paired with {hidden} hidden units, because neither has a bound and the model would have no distribution; take binary hidden units"
    )]
    #[non_exhaustive]
    Pairing { visible: String, hidden: String },

    /// Two unbounded layers whose weights are too large.
    #[error(
        "the weights are too large for two unbounded layers to have a distribution; call `Rbm::confined`"
    )]
    Unconfined,

    /// Two unit types with parameters of their own in one layer.
    #[error("{} and {} units both have parameters of their own, and only one type in a layer may", units[0], units[1])]
    #[non_exhaustive]
    TwoShapes { units: [String; 2] },

    /// A penalty on probabilities, for hidden units that have none.
    #[error("the regularizer {regularizer} is for binary hidden units, and these are {units}")]
    #[non_exhaustive]
    PenaltyOnProbabilities { regularizer: String, units: String },

    /// A variance or a standardization, for a model that has no use for it.
    #[error("the model has no Gaussian units to take {what}")]
    #[non_exhaustive]
    NoGaussianUnits { what: &'static str },

    /// Base rates, or a model, of other visible units than those that they are to go with.
    #[error("the units of {what} are not the model's")]
    #[non_exhaustive]
    OtherUnits { what: &'static str },

    /// Categorical units above the lowest layer of a stack.
    #[error("layer {} has categorical units, and only the lowest layer of a stack can", index + 1)]
    #[non_exhaustive]
    CategoricalAbove { index: usize },

    /// Visible units in a stack that cannot take the features of the layer below.
    #[error("layer {} has {visible} visible units, which cannot take the features of the {hidden} units below; make them Gaussian", index + 1)]
    #[non_exhaustive]
    UnitsAbove {
        index: usize,
        visible: String,
        hidden: String,
    },

    /// A coding that does not suit its variable's units.
    #[error("column {} has a coding for other units: only a binary or ordinal unit can stand for a range of values, and only a Gaussian one for a constant", column + 1)]
    #[non_exhaustive]
    Coding { column: usize },

    /// A layer that was to get another activation, and has had one before.
    #[error("layer {} is no sigmoid layer, and only those can be given another activation; start from the stack", index + 1)]
    #[non_exhaustive]
    NotSigmoid { index: usize },

    /// A step of preprocessing that is not linear.
    #[error(
        "a threshold cannot be folded into a layer; apply the threshold at {at} to the inputs instead"
    )]
    #[non_exhaustive]
    ThresholdInLayer { at: f32 },

    /// A number of chains for a sampler whose chains do not persist.
    #[error("{chains} is a number of persistent chains; CD has one for each row of the batch")]
    #[non_exhaustive]
    ChainsWithoutPersistence { chains: usize },

    /// Tempering with dropout.
    #[error("tempering needs true draws from one model, and so no dropout, not {dropout}")]
    #[non_exhaustive]
    TemperingWithDropout { dropout: f64 },

    /// Tempering with [`GaussianStep::Mean`](crate::GaussianStep::Mean).
    #[error("tempering needs true draws from one model, and so no Gaussian step to the mean")]
    TemperingWithMeans,

    /// [`Sampler::Trajectory`](crate::Sampler::Trajectory) with an optimizer of the caller's.
    #[error(
        "trajectory tempering shortens and undoes steps, and so needs a trainer with its own SGD"
    )]
    TrajectoryWithOptimizer,

    /// A learned variance with [`GaussianStep::Mean`](crate::GaussianStep::Mean).
    #[error("a variance can be learned only if the Gaussian step is a sample, not the mean")]
    VarianceFromMeans,

    /// Checkpoints with one of burn's optimizers.
    #[error("checkpoints are for the configured SGD, and not for one of burn's optimizers")]
    CheckpointOfOptimizer,

    /// A setting that follows the length of a run, in a session that has none.
    #[error("{setting} needs the session's length; give it as `Length::Steps`")]
    #[non_exhaustive]
    OpenLength { setting: &'static str },

    /// Steps beyond a session's length.
    #[error("that would make {wanted} steps, and the session's length is {length}")]
    #[non_exhaustive]
    SessionOver { wanted: u64, length: u64 },

    /// A part of a trainer that only a whole run can use, for a session.
    #[error("{what} is for a whole run, and a session would ignore it; {instead}")]
    #[non_exhaustive]
    NotForSession {
        what: &'static str,
        instead: &'static str,
    },

    /// Gradients from a session that began with another model.
    #[error("the gradients are those of another model")]
    ForeignGradients,

    /// An exact likelihood where neither layer can be summed over.
    #[error("an exact likelihood needs a layer with a finite number of states")]
    InfiniteStates,

    /// Groups that do not fit the hidden units. The message names sizes that do.
    #[error("{0}")]
    Groups(String),

    /// A model with too many states to sum over.
    #[error(
        "an exact likelihood needs a layer with at most 2^{most} states, and the smaller one has 2^{bits:.0}"
    )]
    #[non_exhaustive]
    TooManyStates { bits: f64, most: u32 },

    /// The parameters or the Gaussian units ran off. A trainer can [keep](crate::Trainer::keeping_last_good)
    /// the last good model instead, and a [`Session`](crate::Session::last_good) has it.
    #[error(
        "training diverged in epoch {epoch}; lower the learning rate or the regularizers' strengths"
    )]
    #[non_exhaustive]
    Diverged { epoch: usize },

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

    /// A checkpoint of a run with another setting, shape or number of rows.
    #[error("cannot resume from the checkpoint: {name} was {was}, and is now {is}")]
    #[non_exhaustive]
    CheckpointOfOtherRun {
        name: String,
        was: String,
        is: String,
    },

    /// A checkpoint from beyond the end of the run that is to go on from it.
    #[error(
        "cannot resume from the checkpoint: it has reached epoch {reached}, and the run is to end after {epochs}"
    )]
    #[non_exhaustive]
    CheckpointBeyondEnd { reached: u64, epochs: usize },

    /// A checkpoint that lacks some of the state.
    #[error("cannot resume from the checkpoint: its {name:?} is missing or does not fit")]
    #[non_exhaustive]
    CheckpointEntry { name: String },

    /// The failure of one rank of a [`Team`](crate::Team), which ends the work of all.
    #[error("rank {rank}: {message}")]
    #[non_exhaustive]
    Rank { rank: usize, message: String },

    /// Ranks that were not given the same work.
    #[error("every rank must have the same {what}, but ranks 0 and {rank} differ")]
    #[non_exhaustive]
    RanksDiffer { what: &'static str, rank: usize },

    /// A [`Link`](crate::Link) that has failed.
    #[error("cannot exchange values between the ranks: {cause}")]
    #[non_exhaustive]
    Link { cause: String },
}

impl Error {
    pub(crate) fn other_run(name: &str, was: impl ToString, is: impl ToString) -> Self {
        Self::CheckpointOfOtherRun {
            name: name.to_owned(),
            was: was.to_string(),
            is: is.to_string(),
        }
    }
}
