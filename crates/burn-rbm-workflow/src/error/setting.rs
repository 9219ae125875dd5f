//! Settings that are wrong, by themselves or for the data or the model.

use super::ClassifierKind;

/// The settings are at fault.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum SettingError {
    // Config files.
    #[error("line {line}: {problem}")]
    Syntax { line: usize, problem: String },
    #[error("{problem}")]
    Value { problem: String },
    #[error(
        "unknown key {key:?}; the keys are the settings of ‹{operation}()›, such as batch-size"
    )]
    UnknownKey {
        key: String,
        operation: &'static str,
    },
    #[error("a setting cannot be stored: {problem}")]
    Unstorable { problem: String },
    #[error("a layer's settings go in a table such as [layer.2]")]
    LayerWithoutTable,
    #[error("[layer.{name}] must name a layer by its number")]
    LayerName { name: String },

    // Several processes.
    #[error(
        "‹distributed› needs a build with MPI: install an MPI library and libclang (on Debian, libopenmpi-dev and libclang-dev), and build again with `--features mpi`"
    )]
    NoMpi,
    #[error("‹distributed› needs MPI to be started with MPI_THREAD_SERIALIZED or more")]
    MpiThreads,

    // Values that are given as text.
    #[error("{text:?} is not {form}")]
    Malformed { text: String, form: &'static str },
    #[error("the list is empty")]
    EmptyList,
    #[error("there is no preset {name:?}; ‹presets()› lists them")]
    UnknownPreset { name: String },
    #[error("there is no regularizer {name:?}; there are {}", known.join(", "))]
    UnknownRegularizer {
        name: String,
        known: Vec<&'static str>,
    },
    #[error("{name} depends on the batch; only {} can skip steps", able.join(", "))]
    CannotSkipSteps {
        name: &'static str,
        able: &'static [&'static str],
    },

    // The data of a run.
    #[error("there is no data to train on")]
    NoData,
    #[error("there is no model to fine-tune")]
    NoModel,
    #[error("‹holdout› must be from 0 to below 1, not {share}")]
    HoldoutRange { share: f64 },
    #[error("give ‹valid› or ‹holdout›, not both")]
    ValidAndHoldout,
    #[error("‹{setting}› needs ‹valid›, or a ‹holdout› above 0")]
    NoValidation { setting: &'static str },
    #[error("‹{split}_labels› needs ‹{split}›")]
    LabelsWithoutData { split: burn_rbm_data::Split },
    #[error("{classifier} needs labels, and {data} has none; give ‹labels› or ‹label_column›")]
    NoLabels {
        classifier: ClassifierKind,
        data: String,
    },
    #[error("{data} has no labels; give ‹labels› or ‹label_column›, or train an ‹autoencoder›")]
    NoLabelsToTune { data: String },
    #[error("‹classifier› predicts classes, and does no regression; ‹finetune()› fits one")]
    Regression,
    #[error("‹conv› is for ‹pretrain()›")]
    ConvolutionAlone,
    #[error(
        "‹{setting}› does not apply to a convolutional layer; set it for a dense one alone with ‹layer›"
    )]
    NotForConvolutions { setting: &'static str },
    #[error("‹class_weight› is for a classifier, and the labels are {reason}")]
    IdleClassWeight { reason: &'static str },
    #[error("several ‹targets› are quantities, and so cannot go with ‹task = classify›")]
    SeveralClassColumns,
    #[error(
        "‹{setting}› names the column {column:?}, which holds words or is named by another setting too"
    )]
    ColumnTypedTwice {
        setting: &'static str,
        column: String,
    },
    #[error(
        "‹visible = categorical› leaves no column for ‹gaussian›, ‹bernoulli›, ‹ordinal› or ‹count›; name the categorical ones with ‹categorical›"
    )]
    AllCategorical,
    #[error("‹threshold› goes only with ‹binarize = threshold›")]
    IdleThreshold,
    #[error("‹{setting}› is for an alignment of sequences, and {data} is not one")]
    NoAlignment { setting: &'static str, data: String },
    #[error("‹row_weights› takes the place of the weights by ‹identity›; leave one out")]
    IdentityAndWeights,

    // One RBM.
    #[error("‹hidden› takes one number here; ‹pretrain()› trains a stack")]
    NotOneWidth { widths: Vec<usize> },
    #[error("‹stop_on = error› needs ‹classifier›")]
    ErrorWithoutClassifier,
    #[error("‹{setting} = {name}› needs ‹regularizer = {name}=LAMBDA›")]
    MissingRegularizer { setting: &'static str, name: String },
    #[error("‹sparsity_target› needs ‹regularizer = sparsity=LAMBDA› or mean-activation=LAMBDA")]
    IdleSparsityTarget,
    #[error("‹mean_activation_reach› needs ‹regularizer = mean-activation=LAMBDA›")]
    IdleReach,
    #[error("it needs ‹groups›, such as ring:8:4")]
    NoGroups,
    #[error(
        "‹sampler = tempering› and ‹sampler = trajectory› need true draws from one model, and so neither ‹dropout› nor ‹gaussian_step = mean›"
    )]
    InexactTempering,
    #[error("‹sampler = trajectory› needs a model that was trained with it")]
    NoLadder,
    #[error("‹temperatures› needs ‹sampler = tempering›")]
    IdleTemperatures,
    #[error("‹chains› needs ‹sampler = pcd› or tempering")]
    IdleChains,
    #[error("‹variance = learned› needs ‹gaussian_step = sample›")]
    VarianceOfMeans,
    #[error("‹hidden› is {hidden}, but the model of ‹init› has {own} hidden units")]
    InitWidth { hidden: usize, own: usize },
    #[error(
        "the model of ‹init› has {categorical} categorical columns, {gaussian} Gaussian and {binary} binary{}, which ‹visible› and the settings that name columns cannot change",
        if *whole > 0 { format!(", and {whole} ordinal or count") } else { String::new() }
    )]
    InitColumns {
        categorical: usize,
        gaussian: usize,
        binary: usize,
        whole: usize,
    },
    #[error("the model of ‹init› has {own} hidden units, which ‹hidden_units› cannot change")]
    InitHiddenUnits { own: burn_rbm::Units },
    #[error("‹classifier› is none, but the model of ‹init› is a classifier")]
    InitClassifier,
    #[error("{load} takes at least {:.1} GB of memory, and there are {:.1} GB; {}", needed / 1e9, *capacity as f64 / 1e9, load.advice())]
    Memory {
        load: Load,
        needed: f64,
        capacity: u64,
    },
    #[error("RBM_MEMORY_LIMIT must be a number of bytes, such as 4000000000, not {value:?}")]
    MemoryLimit { value: String },

    // Ratings.
    #[error("‹ratings› needs a file with a user, an item and a rating in each row")]
    NoRatings,
    #[error("‹{setting}› does not apply to ratings")]
    NotForRatings { setting: &'static str },
    #[error("a model of ratings has one hidden layer, so ‹hidden› is one number")]
    RatingLayers,
    #[error("‹ratings› is for ‹train()› alone, and from Rust for `train_ratings`")]
    RatingsAsTable,

    // Stacks and networks.
    #[error(
        "name the layers' sizes, as in ‹hidden = 500,500,2000›, or for pictures ‹conv = 32x5,64x5›"
    )]
    NoWidths,
    #[error("there is no such layer; they are numbered from 1 to {depth}")]
    NoSuchLayer { depth: usize },
    #[error("‹{setting}› is not for ‹pretrain()›")]
    NotForStacks { setting: &'static str },
    #[error("‹{setting}› is for the whole run, not for one layer")]
    NotForOneLayer { setting: &'static str },
    #[error("‹{setting}› is for the data's columns, which only layer 1 sees")]
    NotForUpperLayers { setting: &'static str },
    #[error(
        "it takes the features of the layer below, so its units are bernoulli or gaussian, and it has no threshold"
    )]
    UpperUnits,
    #[error("its preset trains a classifier; ‹finetune()› does that for a stack")]
    ClassifierInStack,
    #[error("‹code_activation› needs ‹autoencoder›")]
    IdleCodeActivation,
    #[error("‹freeze = {freeze}› is more than the model's {depth} hidden layers")]
    FreezeTooDeep { freeze: usize, depth: usize },

    // Using a model.
    #[error("‹likelihood› and ‹groups› are for one RBM; ‹depth = 1› takes the lowest of a stack")]
    MeasureOfOneRbm,
    #[error("‹labels› is for a classifier; ‹probe()› judges this model's features")]
    LabelsWithoutClassifier,
    #[error("{cause}; use ‹method = ais›")]
    TooLargeForExact { cause: burn_rbm::Error },
    #[error("‹class› needs a model from ‹train()› with ‹classifier = generative›")]
    ClassWithoutClassifier,
    #[error("‹class› must be {}", one_of(known))]
    UnknownClass { class: String, known: Vec<String> },
    #[error("‹fix› is for one RBM; ‹depth = 1› takes the lowest of a stack")]
    FixInStack,
    #[error(
        "‹fix = {fix}›: the model has no such column; give one of its names, or a position from 1 to {columns}"
    )]
    FixedColumn { fix: String, columns: usize },
    #[error("‹fix = {fix}›: that column is fixed twice")]
    FixedTwice { fix: String },
    #[error("‹fix = {fix}› runs past the last of the {sites} sites")]
    FixedPastEnd { fix: String, sites: usize },
    #[error("‹fix = {fix}›: the value must be {}", one_of(known))]
    FixedLevel { fix: String, known: Vec<String> },
    #[error("‹fix = {fix}›: the value must be a finite number")]
    FixedNumber { fix: String },
    #[error("a gap gets a draw with ‹sample› or its mean with ‹mean›, and not both")]
    SampleAndMean,
    #[error("‹fix = {fix}›: the value must be a whole number from 0 up")]
    FixedCount { fix: String },
    #[error("‹fix = {fix}›: the value must be on the column's scale, from {lowest} to {highest}")]
    FixedGrade {
        fix: String,
        lowest: f32,
        highest: f32,
    },
    #[error("‹fix = {fix}›: the value must be {off} or {on}")]
    FixedState { fix: String, off: f32, on: f32 },
}

impl SettingError {
    pub(crate) fn malformed(text: &str, form: &'static str) -> Self {
        Self::Malformed {
            text: text.to_owned(),
            form,
        }
    }
}

/// What would not fit in memory.
#[derive(Clone, Copy, Debug, derive_more::Display)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum Load {
    #[display("training {weights} weights")]
    Weights { weights: f64 },
    #[display("a step on {rows} rows of {units} units")]
    Step { rows: usize, units: f64 },
    #[display("holding {rows} rows of {features} features")]
    Probe { rows: usize, features: usize },
}

impl Load {
    fn advice(self) -> &'static str {
        match self {
            Self::Weights { .. } => "lower ‹hidden›, or use fewer columns",
            Self::Step { .. } => "lower ‹batch_size›, ‹chains› or ‹hidden›",
            Self::Probe { .. } => "give ‹probe()› fewer with ‹rows›",
        }
    }
}

fn one_of(names: &[String]) -> String {
    const MOST_SHOWN: usize = 12;
    let shown = Vec::from_iter(
        names
            .iter()
            .take(MOST_SHOWN)
            .map(|name| format!("{name:?}")),
    );
    let more = if names.len() > MOST_SHOWN {
        ", …"
    } else {
        ""
    };
    format!("one of {}{more}", shown.join(", "))
}
