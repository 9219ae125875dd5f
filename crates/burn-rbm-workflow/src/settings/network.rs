//! The settings of fine-tuning.

use std::path::PathBuf;

use burn_rbm::{Activation, Backend, ClassWeight, Schedule};

use super::Sources;
use super::sources::data_shorthands;
use crate::data::{Data, TableSettings, Task};
#[cfg(feature = "clap")]
use crate::declaration::flags;
use crate::declaration::settings;

settings! {
    /// The settings of [`finetune`](crate::finetune).
    ///
    /// Each is a key of a config file and a flag of `rbm finetune`, with `-` for `_`. `model` is
    /// read only if no model is given beside the settings, and nothing is written to `out`.
    pub struct TuningSettings {
        /// A stack, an RBM or a fine-tuned network: its file, or the folder of its run
        model: Option<PathBuf>,
        /// The training data; it is preprocessed as the model's was
        data: Option<Data>,
        /// The folder for the network, its config.toml, history.csv and pictures
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// The seed of the shuffling, the dropout and any random weights
        #[arg(long, value_name = "N", value_parser = flags::seed())]
        seed: Option<u64> = 0,
        /// The labels, and the data to validate and test on.
        #[command(flatten)]
        #[serde(flatten)]
        sources: Sources,
        /// What the labels are [default: classes if they are words, or whole numbers that recur]
        #[arg(long, help_heading = "Data")]
        task: Option<Task>,
        /// Count every class equally (balanced), so that a rare one is found too
        #[arg(long, value_parser = flags::word::<ClassWeight>(), help_heading = "Data")]
        class_weight: Option<ClassWeight> = ClassWeight::None,
        /// Skip the linear model whose figure stands beside the network's
        #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Data")]
        no_probe: Option<bool> => false,
        /// Unroll the stack and train it to reconstruct its inputs, without labels
        #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Network")]
        autoencoder: Option<bool> => false,
        /// Keep the model's shape and preprocessing, but start from random weights
        #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Network")]
        from_scratch: Option<bool> => false,
        /// Convert the hidden layers to this [default: relu for a convolutional stack, else as in the model]
        #[arg(long, value_parser = flags::word::<Activation>(), help_heading = "Network")]
        activation: Option<Activation>,
        /// The activation of an autoencoder's code [default: identity for a stack, else as in the model]
        #[arg(long, value_parser = flags::word::<Activation>(), value_name = "ACTIVATION", help_heading = "Network")]
        code_activation: Option<Activation>,
        /// Use only the lowest N layers
        #[arg(long, value_name = "N", help_heading = "Network")]
        depth: Option<usize>,
        /// Leave the lowest N layers as they are
        #[arg(long, value_name = "N", help_heading = "Network")]
        freeze: Option<usize> = 0,
        /// Passes over the data [default: until the network has converged]
        #[arg(long, value_name = "N", help_heading = "Training")]
        epochs: Option<usize>,
        /// Rows a step [default: a tenth of the rows, from 10 to 100]
        #[arg(long, value_name = "N", help_heading = "Training")]
        batch_size: Option<usize>,
        /// The learning rate at the first step [default: by the task and the network]
        #[arg(long, value_name = "R", help_heading = "Training")]
        learning_rate: Option<f64>,
        /// How the learning rate falls to zero over the run, if it does
        #[arg(long, value_parser = flags::word::<Schedule>(), help_heading = "Training")]
        schedule: Option<Schedule> = Schedule::Linear,
        /// SGD's momentum, from 0 to below 1
        #[arg(long, value_name = "M", help_heading = "Training")]
        momentum: Option<f64> = 0.9,
        /// The share of each hidden layer to drop for each row [default: 0.2 for a classifier, else 0]
        #[arg(long, value_name = "SHARE", help_heading = "Training")]
        dropout: Option<f64>,
        /// The share of the inputs to drop for each row [default: 0.2 for a dense classifier of pictures, else 0]
        #[arg(long, value_name = "SHARE", help_heading = "Training")]
        input_dropout: Option<f64>,
        /// Move the pictures at random by up to so many pixels [default: a 14th of their side for a convolutional classifier, else 0]
        #[arg(long, value_name = "PIXELS", help_heading = "Training")]
        shift: Option<usize>,
        /// The strength of weight decay
        #[arg(long, value_name = "LAMBDA", help_heading = "Training")]
        weight_decay: Option<f64> = 0.0,
        /// Shrink a unit's weights to this norm when they exceed it; 0 is no limit
        #[arg(long, value_name = "NORM", help_heading = "Training")]
        max_norm: Option<f64> = 0.0,
        /// Stop after N epochs without a lower validation error, and keep the best network; an equal error counts as lower
        #[arg(long, value_name = "N", help_heading = "Training")]
        patience: Option<usize>,
        /// How the files are laid out.
        #[command(flatten)]
        #[serde(flatten)]
        table: TableSettings,
        /// The burn backend to train on.
        #[arg(skip)]
        backend: Option<Backend> => Backend::default(),
        /// The most CPU threads. It is for the caller to apply, since it holds for a whole process.
        #[arg(skip)]
        threads: Option<usize>,
    }
}

impl TuningSettings {
    data_shorthands!();
}
