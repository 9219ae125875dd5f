//! The flags of `rbm finetune`, which are also the keys of its config file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::choices::{ActivationName, ScheduleName};
use super::source_flags::SourceFlags;
use crate::data::{Origin, TableFlags, Task};
use crate::runtime::BackendName;

#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct TuningFlags {
    /// A stack, an RBM or a fine-tuned network: its file, or the folder of its run
    model: Option<PathBuf>,
    /// The training data; it is preprocessed as the model's was
    pub(super) data: Option<Origin>,
    /// The folder for the network, its config.toml, history.csv and pictures
    #[arg(long, value_name = "DIR")]
    pub(super) out: Option<PathBuf>,
    /// The seed of the shuffling, the dropout and any random weights [default: 0]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..1 << 63))]
    seed: Option<u64>,

    #[command(flatten)]
    #[serde(flatten)]
    pub(super) sources: SourceFlags,
    /// What the labels are [default: classes if they are words, or whole numbers that recur]
    #[arg(long, help_heading = "Data")]
    task: Option<Task>,

    /// Unroll the stack and train it to reconstruct its inputs, without labels
    #[arg(
        long,
        num_args = 0,
        default_missing_value = "true",
        help_heading = "Network"
    )]
    autoencoder: Option<bool>,
    /// Keep the model's shape and preprocessing, but start from random weights
    #[arg(
        long,
        num_args = 0,
        default_missing_value = "true",
        help_heading = "Network"
    )]
    from_scratch: Option<bool>,
    /// Convert the hidden layers to this [default: as in the model, which for a stack is sigmoid]
    #[arg(long, help_heading = "Network")]
    activation: Option<ActivationName>,
    /// The activation of an autoencoder's code [default: identity for a stack, else as in the model]
    #[arg(long, value_name = "ACTIVATION", help_heading = "Network")]
    code_activation: Option<ActivationName>,
    /// Use only the lowest N layers
    #[arg(long, value_name = "N", help_heading = "Network")]
    depth: Option<usize>,
    /// Leave the lowest N layers as they are [default: 0]
    #[arg(long, value_name = "N", help_heading = "Network")]
    freeze: Option<usize>,

    /// Passes over the data [default: until the network has converged]
    #[arg(long, value_name = "N", help_heading = "Training")]
    epochs: Option<usize>,
    /// Rows a step [default: a tenth of the rows, from 10 to 100]
    #[arg(long, value_name = "N", help_heading = "Training")]
    batch_size: Option<usize>,
    /// The learning rate at the first step [default: by the task and the network]
    #[arg(long, value_name = "R", help_heading = "Training")]
    pub(super) learning_rate: Option<f64>,
    /// How the learning rate falls to zero over the run, if it does [default: linear]
    #[arg(long, help_heading = "Training")]
    schedule: Option<ScheduleName>,
    /// SGD's momentum, from 0 to below 1 [default: 0.9]
    #[arg(long, value_name = "M", help_heading = "Training")]
    momentum: Option<f64>,
    /// The share of each hidden layer to drop for each row [default: 0.2, and 0 for an autoencoder]
    #[arg(long, value_name = "SHARE", help_heading = "Training")]
    dropout: Option<f64>,
    /// The share of the inputs to drop for each row [default: 0.2 for a classifier of pictures, else 0]
    #[arg(long, value_name = "SHARE", help_heading = "Training")]
    input_dropout: Option<f64>,
    /// The strength of weight decay [default: 0]
    #[arg(long, value_name = "LAMBDA", help_heading = "Training")]
    weight_decay: Option<f64>,
    /// Shrink a unit's weights to this norm when they exceed it; 0 is no limit [default: 0]
    #[arg(long, value_name = "NORM", help_heading = "Training")]
    max_norm: Option<f64>,
    /// Stop after N epochs without a lower validation error, and keep the best network
    #[arg(long, value_name = "N", help_heading = "Training")]
    patience: Option<usize>,

    #[command(flatten)]
    #[serde(flatten)]
    table: TableFlags,

    /// These two are flags of every command; a config file may set them too.
    #[arg(skip)]
    pub(super) backend: Option<BackendName>,
    #[arg(skip)]
    pub(super) threads: Option<usize>,
}
