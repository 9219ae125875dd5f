//! The flags of `rbm train`, which are also the keys of a config file.

use std::path::PathBuf;

use burn_rbm::GroupLayout;
use serde::{Deserialize, Serialize};

use super::choices::{
    Binarize, Classifier, ReachName, SamplerName, ScheduleName, StepName, StopOn, VarianceName,
    Visible,
};
use super::penalty::Penalty;
use super::period::Period;
use super::source_flags::SourceFlags;
use super::warm_up::Ramp;
use super::widths::Widths;
use super::{Preset, lists};
use crate::data::{Origin, TableFlags, Task};
use crate::runtime::BackendName;

/// One layer of settings, any of which may be missing.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct TrainFlags {
    /// The training data [default: sample:train, the built-in digits]
    pub(super) data: Option<Origin>,
    /// The folder for the model, its config.toml, history.csv and pictures
    #[arg(long, value_name = "DIR")]
    pub(super) out: Option<PathBuf>,
    /// The settings to start from; `rbm presets` lists them [default: features, gaussian or classifier]
    #[arg(long, value_name = "NAME", hide_possible_values = true)]
    pub(super) preset: Option<Preset>,
    /// Continue from this model's parameters
    #[arg(long, value_name = "MODEL")]
    pub(super) init: Option<PathBuf>,
    /// The seed of the weights, the shuffling and the sampling [default: 0]
    // TOML's integers end at 2⁶³.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..1 << 63))]
    seed: Option<u64>,
    /// The seed of the first weights alone [default: --seed]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..1 << 63))]
    init_seed: Option<u64>,

    #[command(flatten)]
    #[serde(flatten)]
    pub(super) sources: SourceFlags,
    /// Divide the values by this [default: 255 for image bytes]
    #[arg(long, value_name = "X", help_heading = "Data")]
    pub(super) divide_by: Option<f64>,
    /// Make the values 0 or 1: by a threshold, or by drawing afresh for each batch [default: none]
    #[arg(long, help_heading = "Data")]
    pub(super) binarize: Option<Binarize>,
    /// Values above this become 1; it implies --binarize threshold [default: 0.5]
    #[arg(long, value_name = "X", help_heading = "Data")]
    pub(super) threshold: Option<f64>,
    /// What the labels are [default: classes if they are words, or whole numbers that recur]
    #[arg(long, help_heading = "Data")]
    task: Option<Task>,
    /// Skip the linear probe that ends a run with labels
    #[arg(
        long,
        num_args = 0,
        default_missing_value = "true",
        help_heading = "Data"
    )]
    no_probe: Option<bool>,
    /// The L2 weights that the probe chooses among [default: 100 down to 0.0001]
    #[arg(
        long,
        value_name = "X,...",
        value_delimiter = ',',
        help_heading = "Data"
    )]
    probe_l2: Option<Vec<f64>>,

    /// The number of hidden units
    #[arg(long, value_name = "N", help_heading = "Model")]
    pub(super) hidden: Option<Widths>,
    /// The kind of the columns that no flag names; auto goes by their values [default: auto]
    #[arg(long, help_heading = "Model")]
    pub(super) visible: Option<Visible>,
    /// Make these columns categorical: names, or positions from 1
    #[arg(
        long,
        value_name = "NAME,...",
        value_delimiter = ',',
        help_heading = "Model"
    )]
    #[serde(deserialize_with = "lists::columns")]
    categorical: Option<Vec<String>>,
    /// Make these columns Gaussian: real numbers, which are standardized
    #[arg(
        long,
        value_name = "NAME,...",
        value_delimiter = ',',
        help_heading = "Model"
    )]
    #[serde(deserialize_with = "lists::columns")]
    gaussian: Option<Vec<String>>,
    /// Make these columns binary
    #[arg(
        long,
        value_name = "NAME,...",
        value_delimiter = ',',
        help_heading = "Model"
    )]
    #[serde(deserialize_with = "lists::columns")]
    bernoulli: Option<Vec<String>>,
    /// Whether the Gaussian units' variance is trained [default: as in the preset, else fixed]
    #[arg(long, help_heading = "Model")]
    pub(super) variance: Option<VarianceName>,
    /// The floor of a learned variance [default: 0.01 with --variance learned, else as in the preset]
    #[arg(long, value_name = "X", help_heading = "Model")]
    pub(super) min_variance: Option<f64>,
    /// A new model's variance, as a share of each column's [default: 1]
    #[arg(long, value_name = "X", help_heading = "Model")]
    initial_variance: Option<f64>,
    /// A new model's hidden bias [default: 0]
    #[arg(long, value_name = "X", help_heading = "Model")]
    hidden_bias: Option<f64>,
    /// Group the hidden units: disjoint:SIZE, ring:SIZE:STRIDE or torus:SIDE:STRIDE
    #[arg(long, value_name = "LAYOUT", help_heading = "Model")]
    pub(super) groups: Option<GroupLayout>,
    /// Train a classifier, with the label as one more group of units [alone: hybrid]
    #[arg(long, value_name = "OBJECTIVE", num_args = 0..=1, default_missing_value = "hybrid", help_heading = "Model")]
    pub(super) classifier: Option<Classifier>,
    /// The weight of ln p(x, y) beside ln p(y | x), for --classifier hybrid [default: 0.01]
    #[arg(long, value_name = "ALPHA", help_heading = "Model")]
    pub(super) generative_weight: Option<f64>,

    /// Add a penalty: entropy, group-sparsity, group-weight, lasso, mean-activation, orthonormal, reconstruction, sparsity, topographic, variance or weight-decay; a LAMBDA of 0 removes one
    #[arg(long, value_name = "NAME=LAMBDA", help_heading = "Regularization")]
    #[serde(deserialize_with = "lists::assignments")]
    pub(super) regularizer: Vec<Penalty>,
    /// Raise a penalty's LAMBDA from 0 over the first EPOCHS, or between two epochs as in NAME=1..3
    #[arg(long, value_name = "NAME=EPOCHS", help_heading = "Regularization")]
    #[serde(deserialize_with = "lists::assignments")]
    pub(super) warm_up: Vec<Ramp>,
    /// Apply group-weight, lasso, orthonormal or weight-decay only in every K-th step, at K times its LAMBDA
    #[arg(long, value_name = "NAME=K", help_heading = "Regularization")]
    #[serde(deserialize_with = "lists::assignments")]
    pub(super) every: Vec<Period>,
    /// The rate of activity that sparsity and mean-activation aim at [default: 0.1]
    #[arg(long, value_name = "RATE", help_heading = "Regularization")]
    sparsity_target: Option<f64>,
    /// What mean-activation moves [default: bias]
    #[arg(long, value_name = "REACH", help_heading = "Regularization")]
    mean_activation_reach: Option<ReachName>,
    /// Shrink a hidden unit's weights to this norm when they exceed it; 0 is no limit
    #[arg(long, value_name = "NORM", help_heading = "Regularization")]
    max_norm: Option<f64>,
    /// The share of the hidden units to drop for each row
    #[arg(long, value_name = "SHARE", help_heading = "Regularization")]
    pub(super) dropout: Option<f64>,
    /// The share of the weights to drop for each batch
    #[arg(long, value_name = "SHARE", help_heading = "Regularization")]
    dropconnect: Option<f64>,

    /// Start the chains at the batch (cd), where they stopped (pcd), or there with hotter copies (tempering)
    #[arg(long, help_heading = "Training")]
    pub(super) sampler: Option<SamplerName>,
    /// The number of persistent chains [default: the batch size]
    #[arg(long, value_name = "N", help_heading = "Training")]
    chains: Option<usize>,
    /// The number of temperatures; it implies --sampler tempering [default: 10]
    #[arg(long, value_name = "N", help_heading = "Training")]
    pub(super) temperatures: Option<usize>,
    /// Gibbs steps for each gradient
    #[arg(long, value_name = "K", help_heading = "Training")]
    gibbs_steps: Option<usize>,
    /// What the chains take for a Gaussian unit; its mean gives cleaner filters [default: sample]
    #[arg(long, value_name = "STEP", help_heading = "Training")]
    pub(super) gaussian_step: Option<StepName>,
    /// Passes over the data
    #[arg(long, value_name = "N", help_heading = "Training")]
    pub(super) epochs: Option<usize>,
    /// Rows a step
    #[arg(long, value_name = "N", help_heading = "Training")]
    batch_size: Option<usize>,
    /// The learning rate at the first step [default: from the preset, and lower if that diverges]
    #[arg(long, value_name = "R", help_heading = "Training")]
    pub(super) learning_rate: Option<f64>,
    /// How the learning rate falls to zero over the run, if it does
    #[arg(long, help_heading = "Training")]
    schedule: Option<ScheduleName>,
    /// Keep the mean of the parameters over this last share of the steps [default: 0]
    #[arg(long, value_name = "SHARE", help_heading = "Training")]
    averaging: Option<f64>,
    /// SGD's momentum, from 0 to below 1
    #[arg(long, value_name = "M", help_heading = "Training")]
    momentum: Option<f64>,
    /// Take each step as if every unit had its mean subtracted; --centered=false undoes it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, help_heading = "Training")]
    pub(super) centered: Option<bool>,
    /// Stop when this measure stalls on validation data, and keep the best model
    #[arg(long, value_name = "MEASURE", help_heading = "Training")]
    pub(super) stop_on: Option<StopOn>,
    /// Epochs to wait for a better measure; it implies --stop-on likelihood [default: 5]
    #[arg(long, value_name = "N", help_heading = "Training")]
    pub(super) patience: Option<usize>,

    #[command(flatten)]
    #[serde(flatten)]
    table: TableFlags,

    /// These two are flags of every command; a config file may set them too.
    #[arg(skip)]
    pub(super) backend: Option<BackendName>,
    #[arg(skip)]
    pub(super) threads: Option<usize>,
}
