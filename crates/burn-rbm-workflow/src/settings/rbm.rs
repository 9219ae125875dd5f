//! The settings of one RBM.

use std::path::PathBuf;

use burn_rbm::regularizer::Reach;
use burn_rbm::{Backend, Gauge, GaussianStep, GroupLayout, Sampler, Schedule, VarianceMode};
use burn_rbm_data::sequences::Alphabet;

use super::choices::{Binarize, Classifier, DEFAULT_THRESHOLD, HiddenUnits, StopOn, Visible};
use super::sources::data_shorthands;
use super::{Convolutions, Penalty, Period, Preset, Ramp, Sources, Widths};
use crate::data::{Data, TableSettings, Task};
#[cfg(feature = "clap")]
use crate::declaration::flags;
use crate::declaration::{forms, settings};

settings! {
    /// The settings of [`train`](crate::train). Those that are left out come from the preset, the
    /// data or the default, in that order.
    ///
    /// Each is a key of a config file and a flag of `rbm train`, with `-` for `_`. Nothing is written
    /// to `out`: it is for the caller, who may [keep checkpoints](crate::Checkpoints) there.
    pub struct Settings {
        /// The training data [default: sample:train, the built-in digits]
        #[scope(Run)]
        data: Option<Data>,
        /// The folder for the model, its config.toml, history.csv and pictures; it must not hold a run already
        #[arg(long, value_name = "DIR")]
        #[scope(Run)]
        out: Option<PathBuf>,
        /// The settings to start from; `rbm presets` lists them [default: features, gaussian, factors, family or classifier]
        #[arg(long, value_name = "NAME", hide_possible_values = true)]
        preset: Option<Preset>,
        /// Continue from this model's parameters, with its unit types, groups, preprocessing, dropout and objective
        #[arg(long, value_name = "MODEL")]
        #[scope(Alone)]
        init: Option<PathBuf>,
        /// The seed of the weights, the shuffling and the sampling
        #[arg(long, value_name = "N", value_parser = flags::seed())]
        #[scope(Run)]
        seed: Option<u64> = 0,
        /// The seed of the first weights alone [default: --seed]
        #[arg(long, value_name = "N", value_parser = flags::seed())]
        #[scope(Alone)]
        init_seed: Option<u64>,
        /// The labels, and the data to validate and test on.
        #[command(flatten)]
        #[serde(flatten)]
        #[scope(Run)]
        sources: Sources,
        /// DATA has a user, an item and a rating in each row; train a model for `rbm predict` and `rbm recommend`
        #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Data")]
        #[scope(Alone)]
        ratings: Option<bool> => false,
        /// What the sequences of an alignment are made of [default: as their letters show]
        #[arg(long, value_parser = flags::word::<Alphabet>(), help_heading = "Data")]
        #[scope(Columns)]
        alphabet: Option<Alphabet>,
        /// Sequences that agree at this share of the sites share one weight; 1 merges only copies, and 0 turns it off
        #[arg(long, value_name = "X", help_heading = "Data")]
        #[scope(Columns)]
        identity: Option<f64> = 0.8,
        /// Divide the values by this [default: 255 for image bytes]
        #[arg(long, value_name = "X", help_heading = "Data")]
        #[scope(Columns)]
        divide_by: Option<f64>,
        /// Make the values 0 or 1: by a threshold, or by drawing afresh for each batch
        #[arg(long, value_parser = flags::word::<Binarize>(), help_heading = "Data")]
        #[scope(Lowest)]
        binarize: Option<Binarize> = Binarize::None,
        /// Values above this become 1; it implies --binarize threshold
        #[arg(long, value_name = "X", help_heading = "Data")]
        #[scope(Columns)]
        threshold: Option<f64> = DEFAULT_THRESHOLD,
        /// What the labels are [default: classes if they are words, or whole numbers that recur]
        #[arg(long, help_heading = "Data")]
        #[scope(Alone)]
        task: Option<Task>,
        /// Skip the linear probe that ends a run with labels
        #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Data")]
        #[scope(Alone)]
        no_probe: Option<bool> => false,
        /// The L2 weights that the probe chooses among [default: 100 down to 0.0001]
        #[arg(long, value_name = "X,...", value_delimiter = ',', help_heading = "Data")]
        #[scope(Alone)]
        probe_l2: Option<Vec<f64>>,
        /// The number of hidden units
        #[arg(long, value_name = "N", help_heading = "Model")]
        #[scope(Run)]
        hidden: Option<Widths>,
        /// Convolutional layers below those of --hidden: 32x5 is 32 filters of 5 × 5 pooled 2 × 2, and 32x5/3 pools 3 × 3
        #[arg(long, value_name = "FILTERSxSIZE,...", help_heading = "Model")]
        #[scope(Run)]
        conv: Option<Convolutions>,
        /// The type of the hidden units [default: bernoulli, or with --preset generative gaussian if a trial favours it]
        #[arg(long, value_parser = flags::word::<HiddenUnits>(), value_name = "TYPE", help_heading = "Model")]
        hidden_units: Option<HiddenUnits> => HiddenUnits::Bernoulli,
        /// The kind of the columns that no flag names; auto goes by their values
        #[arg(long, value_parser = flags::word::<Visible>(), help_heading = "Model")]
        #[scope(Lowest)]
        visible: Option<Visible> = Visible::Auto,
        /// Make these columns categorical: names, or positions from 1
        #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Model")]
        #[serde(deserialize_with = "forms::columns")]
        #[scope(Columns)]
        categorical: Option<Vec<String>>,
        /// Make these columns Gaussian: real numbers, which are standardized
        #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Model")]
        #[serde(deserialize_with = "forms::columns")]
        #[scope(Columns)]
        gaussian: Option<Vec<String>>,
        /// Make these columns binary
        #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Model")]
        #[serde(deserialize_with = "forms::columns")]
        #[scope(Columns)]
        bernoulli: Option<Vec<String>>,
        /// Make these columns ordinal: grades on an even scale, such as ratings
        #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Model")]
        #[serde(deserialize_with = "forms::columns")]
        #[scope(Columns)]
        ordinal: Option<Vec<String>>,
        /// Make these columns counts, which are Poisson given the hidden units
        #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Model")]
        #[serde(deserialize_with = "forms::columns")]
        #[scope(Columns)]
        count: Option<Vec<String>>,
        /// Whether the Gaussian units' variance is trained [default: as in the preset, else fixed]
        #[arg(long, value_parser = flags::word::<VarianceMode>(), help_heading = "Model")]
        variance: Option<VarianceMode> => VarianceMode::Fixed,
        /// The floor of a learned variance, which a copied column would drive to zero [default: 0.01 with --variance learned, else as in the preset]
        #[arg(long, value_name = "X", help_heading = "Model")]
        min_variance: Option<f64> => 0.01,
        /// A new model's variance, as a share of each column's
        #[arg(long, value_name = "X", help_heading = "Model")]
        initial_variance: Option<f64> = 1.0,
        /// A new model's hidden bias
        #[arg(long, value_name = "X", help_heading = "Model")]
        hidden_bias: Option<f64> = 0.0,
        /// Group the hidden units: disjoint:SIZE, ring:SIZE:STRIDE or torus:SIDE:STRIDE; ring:8 is ring:8:4, and torus:3 is torus:3:1
        #[arg(long, value_name = "LAYOUT", help_heading = "Model")]
        groups: Option<GroupLayout>,
        /// Train a classifier, with the label as one more group of units [alone: hybrid]
        #[arg(long, value_parser = flags::word::<Classifier>(), value_name = "OBJECTIVE", num_args = 0..=1, default_missing_value = "hybrid", help_heading = "Model")]
        #[serde(deserialize_with = "Classifier::word_or_bool")]
        #[scope(Alone)]
        classifier: Option<Classifier> => Classifier::None,
        /// The weight of ln p(x, y) beside ln p(y | x), for --classifier hybrid
        #[arg(long, value_name = "ALPHA", help_heading = "Model")]
        #[scope(Alone)]
        generative_weight: Option<f64> = 0.01,
        /// Add a penalty: entropy, group-sparsity, group-weight, l1b, lasso, mean-activation, orthonormal, reconstruction, sparsity, topographic, variance or weight-decay; a LAMBDA of 0 removes one
        #[arg(long, value_name = "NAME=LAMBDA", help_heading = "Regularization")]
        #[serde(deserialize_with = "forms::assignments", skip_serializing_if = "Vec::is_empty")]
        regularizer: Vec<Penalty>,
        /// Raise a penalty's LAMBDA from 0 over the first EPOCHS, or between two epochs as in NAME=1..3
        #[arg(long, value_name = "NAME=EPOCHS", help_heading = "Regularization")]
        #[serde(deserialize_with = "forms::assignments", skip_serializing_if = "Vec::is_empty")]
        warm_up: Vec<Ramp>,
        /// Apply group-weight, l1b, lasso, orthonormal or weight-decay only in every K-th step, at K times its LAMBDA
        #[arg(long, value_name = "NAME=K", help_heading = "Regularization")]
        #[serde(deserialize_with = "forms::assignments", skip_serializing_if = "Vec::is_empty")]
        every: Vec<Period>,
        /// The rate of activity that sparsity and mean-activation aim at
        #[arg(long, value_name = "RATE", help_heading = "Regularization")]
        sparsity_target: Option<f64> = 0.1,
        /// What mean-activation moves
        #[arg(long, value_parser = flags::word::<Reach>(), value_name = "REACH", help_heading = "Regularization")]
        mean_activation_reach: Option<Reach> = Reach::Bias,
        /// Shrink a hidden unit's weights to this norm when they exceed it; 0 is no limit
        #[arg(long, value_name = "NORM", help_heading = "Regularization")]
        max_norm: Option<f64> => 0.0,
        /// Whether the weights of each categorical column, or of each convolutional filter, are kept summing to zero [default: zero-sum in the presets family and convolutional, else free]
        #[arg(long, value_parser = flags::word::<Gauge>(), help_heading = "Regularization")]
        gauge: Option<Gauge>,
        /// The share of the hidden units to drop for each row
        #[arg(long, value_name = "SHARE", help_heading = "Regularization")]
        dropout: Option<f64> => 0.0,
        /// The share of the weights to drop for each batch
        #[arg(long, value_name = "SHARE", help_heading = "Regularization")]
        dropconnect: Option<f64> => 0.0,
        /// Start the chains at the batch (cd), where they stopped (pcd), there but now and then at the batch (renewed), there with hotter copies (tempering), or there with samples of a recent model (trajectory)
        #[arg(long, value_parser = flags::word::<Sampler>(), help_heading = "Training")]
        sampler: Option<Sampler> => Sampler::Cd,
        /// The number of persistent chains at each temperature [default: the batch size]
        #[arg(long, value_name = "N", help_heading = "Training")]
        chains: Option<usize>,
        /// The number of temperatures; it implies --sampler tempering, which does not go with dropout
        #[arg(long, value_name = "N", help_heading = "Training")]
        temperatures: Option<usize> = 10,
        /// Gibbs steps for each gradient
        #[arg(long, value_name = "K", help_heading = "Training")]
        gibbs_steps: Option<usize> => 1,
        /// What the chains take for a Gaussian unit; its mean gives cleaner filters, but a worse density and no learned variance
        #[arg(long, value_parser = flags::word::<GaussianStep>(), value_name = "STEP", help_heading = "Training")]
        gaussian_step: Option<GaussianStep> = GaussianStep::Sample,
        /// Passes over the data
        #[arg(long, value_name = "N", help_heading = "Training")]
        epochs: Option<usize> => 10,
        /// Rows a step
        #[arg(long, value_name = "N", help_heading = "Training")]
        batch_size: Option<usize> => 10,
        /// The learning rate at the first step [default: from the preset, and lower if that diverges]
        #[arg(long, value_name = "R", help_heading = "Training")]
        learning_rate: Option<f64> => 0.1,
        /// How the learning rate falls to zero over the run, if it does
        #[arg(long, value_parser = flags::word::<Schedule>(), help_heading = "Training")]
        schedule: Option<Schedule> => Schedule::Constant,
        /// Keep the mean of the parameters over this last share of the steps; it is meant for a constant rate
        #[arg(long, value_name = "SHARE", help_heading = "Training")]
        averaging: Option<f64> = 0.0,
        /// SGD's momentum, from 0 to below 1
        #[arg(long, value_name = "M", help_heading = "Training")]
        momentum: Option<f64> => 0.0,
        /// Take each step as if every unit had its mean subtracted; --centered=false undoes it
        #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, help_heading = "Training")]
        centered: Option<bool> => false,
        /// Stop when this measure stalls on validation data, and keep the best model
        #[arg(long, value_parser = flags::word::<StopOn>(), value_name = "MEASURE", help_heading = "Training")]
        stop_on: Option<StopOn> => StopOn::None,
        /// Epochs to wait for a better measure; it implies --stop-on likelihood
        #[arg(long, value_name = "N", help_heading = "Training")]
        patience: Option<usize> = 5,
        /// How the files are laid out.
        #[command(flatten)]
        #[serde(flatten)]
        #[scope(Run)]
        table: TableSettings,
        /// The burn backend to train on.
        #[arg(skip)]
        #[scope(Run)]
        backend: Option<Backend> => Backend::default(),
        /// The most CPU threads. It is for the caller to apply, since it holds for a whole process.
        #[arg(skip)]
        #[scope(Run)]
        threads: Option<usize>,
    }
}

impl Settings {
    data_shorthands!();

    /// The training data, or else the built-in digits.
    pub fn data(&self) -> Data {
        self.data
            .clone()
            .unwrap_or(Data::Sample(burn_rbm_data::Split::Train))
    }

    /// The number of one RBM's hidden units. Every preset gives them, or its rule does.
    pub(crate) fn hidden_count(&self) -> usize {
        self.hidden.iter().flat_map(|widths| &widths.0).sum()
    }
}
