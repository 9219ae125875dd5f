//! Signs that the results may not be what was wanted.

use serde::Serialize;

use crate::error::{Cell, Error};

/// It displays as one line, in which [`spell`](crate::spell) finds the settings. A field `data` is
/// the data's name.
#[derive(Debug, derive_more::Display)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Warning {
    // The data.
    #[display("check the scale of {data}: {misfit}")]
    Scale { data: String, misfit: Misfit },
    #[display(
        "{example}, far outside the range of its unit; such values ({count} in all) are read as gaps, but ‹impute()› replaces only the one that ‹gap_value› names"
    )]
    FarValues { example: Cell, count: u64 },
    #[display(
        "the ordinal and count columns vary about {ratio:.0} times as much as their units' noise, so the chains will hardly mix, and samples and filled gaps will be poor; make them Gaussian with ‹visible› or ‹gaussian›"
    )]
    WideWholeNumbers { ratio: f32 },
    #[display(
        "the gaps of {rows} rows are annealed in few steps, so the likelihood may be {shortfall:.1} nats too low; raise ‹temperatures›"
    )]
    HastyGaps { rows: usize, shortfall: f64 },
    #[display(
        "column {column} has {levels} levels in {rows} rows; name IDs with ‹id_column›, and leave measurements out of ‹categorical›"
    )]
    RareLevels {
        column: String,
        levels: usize,
        rows: usize,
    },
    #[display(
        "the column {column:?} is trained on as an input; if it names the rows, pass it to ‹id_column›"
    )]
    IdsAsInput { column: String },
    #[display(
        "the column {column:?} is trained on as an input; if it holds labels, name it with ‹label_column›"
    )]
    LabelsAsInput { column: String },
    #[display(
        "{data} has labels that no training row has, such as {example:?}; they count as errors"
    )]
    UnseenLabels { data: String, example: String },
    #[display("there will be no probe, since the training data has no ‹labels›")]
    NoLabelsToProbe,
    #[display("every training row has the label {label:?}, so the probe shows nothing")]
    OneClassToProbe { label: String },
    #[display("no linear probe: {cause}")]
    NoProbe { cause: Error },

    /// `range` has the numbers of the reference's first and last residues.
    #[display(
        "{count} of the variants in {data} get the score NaN, such as {example}: they have a stop, or change an insertion of the reference or a residue outside {} to {}", range[0], range[1]
    )]
    UnscoredVariants {
        data: String,
        count: usize,
        example: String,
        range: [usize; 2],
    },

    // Settings that will not do what they seem to.
    #[display("‹generative_weight› has no effect without ‹classifier = hybrid›")]
    IdleGenerativeWeight,
    #[display("the warm-up of {penalty} ends after the run does")]
    LongWarmUp { penalty: String },
    #[display(
        "no column is Gaussian, so the settings for Gaussian units have no effect; ‹visible = gaussian› makes them so"
    )]
    IdleGaussianSettings,
    #[display(
        "‹binarize› and ‹divide_by› are for binary units, and there are none; Gaussian units are standardized"
    )]
    IdlePreprocessing,
    #[display(
        "the weights are square and taken as visible × hidden; scikit-learn's need ‹layout = hidden-by-visible›"
    )]
    SquareWeights,

    // The model.
    #[display("{_0}")]
    Flaw(Flaw),
    #[display(
        "the penalties have killed most units: {killed} of {hidden} have lost their weights or do not respond to the data; \
         lower each strength in ‹regularizer›, or give it a ‹warm_up›"
    )]
    KilledUnits { killed: usize, hidden: usize },
    #[display(
        "of {hidden} hidden units, {dead} are dead (never on) and {saturated} are saturated (always on); \
         try a lower ‹learning_rate› or fewer ‹hidden›"
    )]
    StuckUnits {
        dead: usize,
        saturated: usize,
        hidden: usize,
    },
    #[display(
        "layer {layer} has learned nothing: its features hardly vary or are all alike; the data may have too little structure for so many layers"
    )]
    DeadLayer { layer: usize },
    #[display(
        "layer {layer} finds little in {data}, so the network has random weights from there up"
    )]
    RandomLayers { layer: usize, data: String },
    #[display(
        "the network gives every training row the same label; try a lower ‹learning_rate›, more ‹epochs› or ‹activation = relu›"
    )]
    ConstantLabel,
    #[display(
        "the model was trained to tell classes apart, so expect poor values; ‹preset = generative› trains one for this"
    )]
    PoorValues,
    #[display(
        "the classifier was trained discriminatively, so expect no good likelihood of the inputs"
    )]
    PoorLikelihood,

    #[display("{_0}")]
    Ratings(super::RatingsWarning),

    // Chains.
    #[display("some temperatures hardly swap, so tempering does little; try ‹temperatures = {}›", 2 * temperatures)]
    RareSwaps { temperatures: usize },
    #[display("forward and reverse AIS are {gap:.2} nats apart, so the log-likelihood is known only to lie from about {:.2} to {:.2}; try ‹temperatures = {}›", interval[0], interval[1], 4 * temperatures)]
    AnnealingDisagrees {
        gap: f64,
        interval: [f64; 2],
        temperatures: usize,
    },
    #[display("only {effective:.1} of {chains} chains count, so the error bar may be too short; try ‹temperatures = {}›", 4 * temperatures)]
    FewEffectiveChains {
        effective: f64,
        chains: usize,
        temperatures: usize,
    },
}

/// Why data seems to be on another scale than a model expects.
#[derive(Clone, Debug, derive_more::Display)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Misfit {
    #[display("its values run from {min} to {max}, and the threshold makes them all {unit}")]
    OneSided { min: f32, max: f32, unit: f32 },
    #[display("its values are at most {max} already, and ‹divide_by› makes them at most {scaled}")]
    DividedAgain { max: f32, scaled: f32 },
    #[display(
        "column {column} has the mean {found:?}, and in training it had {mean:?}, with a deviation of {deviation:?}"
    )]
    Shifted {
        column: String,
        found: f32,
        mean: f32,
        deviation: f32,
    },
}

/// What is wrong with a model as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, derive_more::Display)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Flaw {
    #[display(
        "the features are constant: no hidden unit tells the training rows apart, so the model has learned nothing"
    )]
    ConstantFeatures,
    #[display(
        "the model is no better than independent columns: its samples and likelihoods show nothing of how the columns go together"
    )]
    NoBetterThanIndependentColumns,
}
