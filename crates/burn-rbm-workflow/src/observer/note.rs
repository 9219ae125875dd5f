//! Decisions that a user may want to hear of.

use std::fmt;

use burn_rbm::Units;
use burn_rbm_data::sequences::Alphabet;

use crate::error::Cell;
use crate::spelling::mention;

/// It displays as one line, in which [`spell`](crate::spell) finds the settings. A field `data` is
/// the data's name.
#[derive(Debug, derive_more::Display)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Note {
    // Reading.
    #[display("downloading {url}")]
    Downloading { url: String },
    /// What a file's reader has decided.
    #[display("{}", _0.spelled(mention))]
    Reading(burn_rbm_data::Message),
    #[display("{data} is too large to hold in memory, so each pass reads it from the disk")]
    ReadInBlocks { data: String },
    #[display("each rank reads its own share of {data}, from the disk in each pass")]
    ReadInShares { data: String },
    #[display("the closing figures on the training data are of a random {rows} of its rows")]
    SampledReport { rows: usize },
    /// Labels that differ only in case.
    #[display("{data}: {notice}")]
    LabelCases { data: String, notice: String },
    #[display("the labels of {data} are those in {labels}, and not its column {column:?}")]
    LabelsReplaced {
        data: String,
        labels: String,
        column: String,
    },
    #[display("{data}: {:?} and {:?} are the same number, and count as one; if they are different codes, put a letter before each", labels[0], labels[1])]
    LabelsMerged { data: String, labels: [String; 2] },

    // Columns and values.
    #[display("{data} has clusters that chains cannot cross between, so training starts from them")]
    Clusters { data: String },
    #[display(
        "many columns of {data} rule out values of others, which would stop ordinary chains, so the sampler is trajectory"
    )]
    Ties { data: String },
    #[display(
        "the columns of {data}: {}; ‹visible›, ‹gaussian›, ‹categorical› and ‹bernoulli› choose otherwise",
        Vec::from_iter(kinds.iter().map(Kind::to_string)).join(", ")
    )]
    Columns { data: String, kinds: Vec<Kind> },
    #[display("{data} holds image bytes (0 to 255); dividing them by 255")]
    DividedBy255 { data: String },
    #[display("{data} is not divided by 255, unlike the model's training data")]
    NotDividedBy255 { data: String },
    #[display(
        "{example}, a little outside the range of its unit; such values ({count} in all) are read as the nearer end"
    )]
    NearValues { example: Cell, count: u64 },
    #[display("{data} lacks {gaps} of its {cells} values; {fate}")]
    Gaps {
        data: String,
        gaps: u64,
        cells: usize,
        fate: GapFate,
    },

    // Alignments.
    /// `effective` has the sum of the sequences' weights and the identity, if they are reweighted.
    #[display(
        "{data} is an alignment of {sequences} {alphabet} sequences with {sites} sites{}",
        effective.map(|(number, identity)| format!("; their effective number is {number:.1} at ‹identity = {identity}›")).unwrap_or_default()
    )]
    Family {
        data: String,
        alphabet: Alphabet,
        sequences: usize,
        sites: usize,
        effective: Option<(f64, f64)>,
    },
    #[display(
        "{data} has few ambiguous letters ({count}), so training takes each from the sequence above"
    )]
    RareAmbiguity { data: String, count: u64 },

    // Labels.
    #[display("the labels of {data} are {classes} classes; ‹task› chooses otherwise")]
    Classes { data: String, classes: usize },
    #[display(
        "the labels of {data} are a quantity, since {reason}; ‹task = classify› takes them as classes"
    )]
    Quantity { data: String, reason: &'static str },
    #[display("classifying the {labelled} of {rows} rows in {data} that have a label")]
    LabelledRows {
        data: String,
        labelled: usize,
        rows: usize,
    },
    #[display("the weights of {data} are counts: its {rows} rows stand for {total}")]
    Counts {
        data: String,
        rows: usize,
        total: f64,
    },
    #[display("the weights of {data} are not all whole, so only their ratios count")]
    RelativeWeights { data: String },
    #[display("the data has no labels to count errors by; give ‹labels› or ‹label_column›")]
    NoLabelsToCount,

    #[display("{_0}")]
    Ratings(super::RatingsNote),

    // Training.
    #[display(
        "the model is too large for an exact likelihood each epoch; the lower of a short forward and a short reverse AIS run stands in"
    )]
    EstimatedLikelihood,
    #[display("the model's own head does not fit this run, so it gets a new one")]
    NewHead,
    #[display(
        "no linear model of the raw inputs: {rows} × {columns} values are too many to hold with their zeros"
    )]
    NoRawProbe { rows: usize, columns: usize },

    // Exported arrays.
    #[display(
        "a threshold cannot be folded into a layer: give the first 1 where a binary column's raw value is above threshold, and else 0"
    )]
    ExportedThreshold,
    #[display(
        "the first layer takes raw values: the scaling of the training data is folded into it"
    )]
    ExportedScaling,
    #[display(
        "where gaussian is 1, the weights take (value − mean) / deviation / exp(log_variance)"
    )]
    ExportedGaussians,
    #[display(
        "the model was trained with dropout: scale its downward pass, and a classifier's softplus sums, by keep_rate"
    )]
    ExportedKeepRate,
    #[display("the hidden units are {units}, and hidden_shape holds their own parameters")]
    ExportedHiddenUnits { units: Units },
    #[display(
        "groups holds the start and end of each one-hot group, a classifying RBM's classes last; their names stay in the model file's metadata"
    )]
    ExportedGroups,
}

/// What becomes of missing values.
#[derive(Clone, Copy, Debug, PartialEq, derive_more::Display)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum GapFate {
    #[display("each is taken as its mean given the rest of its row")]
    Inferred,
    #[display("each is taken as its column's mean")]
    Mean,
    #[display("a row is scored by its known values alone")]
    SummedOut,
    #[display("training draws each from the model, given the rest of its row")]
    DrawnInTraining,
    #[display("training takes each as its column's mean")]
    MeanInTraining,
}

/// The columns that have got one kind of unit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kind {
    /// That kind.
    pub units: Units,
    /// How many they are.
    pub count: usize,
    /// Their names, if they have any.
    pub names: Option<Vec<String>>,
    /// What binary or ordinal ones hold, unless it is zeros and ones.
    pub values: Option<BinaryValues>,
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_NAMES: usize = 6;
        let word = match self.units {
            Units::Gaussian => "Gaussian",
            Units::Categorical => "categorical",
            Units::Ordinal(_) => "ordinal",
            Units::Count => "count",
            _ => "binary",
        };
        write!(out, "{} {word}", self.count)?;
        if let Some(names) = self.names.as_ref().filter(|_| self.count <= MOST_NAMES) {
            let names = Vec::from_iter(names.iter().map(|name| format!("{name:?}")));
            write!(out, " ({})", names.join(", "))?;
        }
        self.values
            .iter()
            .try_for_each(|values| write!(out, ", {values}"))
    }
}

/// What the columns of binary or ordinal units hold.
#[derive(Clone, Copy, Debug, PartialEq, derive_more::Display)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum BinaryValues {
    #[display("for image bytes that are divided by 255")]
    ImageBytes,
    #[display("for values that behave as probabilities")]
    Probabilities,
    #[display("each on where its value is above 0")]
    Presence,
    #[display("with the values {off} and {on}")]
    Pair { off: f32, on: f32 },
    #[display("each with its own two values")]
    OwnPairs,
    #[display("from {lowest} to {highest}")]
    Scale { lowest: f32, highest: f32 },
    #[display("on several scales")]
    OwnScales,
}
