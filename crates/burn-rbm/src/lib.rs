//! Restricted Boltzmann machines for [burn](https://burn.dev).
//!
//! An RBM learns a probability distribution over rows of data, without labels. Use it to compute
//! features, draw samples, fill in missing values or pretrain the layers of a network.
//!
//! As in burn, a config makes the model, and the model is a `Module`. The data is a `Tensor<2>`
//! with an example in each row:
//!
//! ```
//! use burn_rbm::burn::Tensor;
//! use burn_rbm::{Backend, RbmConfig, TrainerConfig};
//!
//! let device = Backend::default().device()?;
//! let data = Tensor::<2>::from_floats([[1., 1., 0., 0.], [0., 0., 1., 1.]], &device);
//! let rbm = RbmConfig::new(4, 3).init(&device)?;
//! let rbm = TrainerConfig::new().with_epochs(500).init()?.fit(rbm, &data)?.into_model();
//! let features = rbm.hidden_probs(data.clone())?;
//!
//! assert_eq!(features.dims(), [2, 3]);
//! assert!(rbm.evaluate(&data)?.squared_error < 0.1);
//! # Ok::<(), burn_rbm::Error>(())
//! ```
//!
//! To start from a CSV file, with the column types and defaults of the program `rbm`, use the crate
//! `burn-rbm-workflow`.
//!
//! # What differs from other burn models
//!
//! An RBM has no loss to call `backward` on, because the gradient of its likelihood comes from
//! sampling. A [`Trainer`] runs that whole loop. For a loop of your own, [`ContrastiveDivergence`]
//! gives the `GradientsParams` that any burn optimizer takes.
//!
//! A wrong setting, shape or device comes back as an [`Error`], and not as a panic. Methods on a
//! single batch do not look at its values, so call [`Rbm::check`] if they may be out of range.
//!
//! Random numbers come from a seed in a config, or from a [`Generator`] that you pass in. burn's
//! process-wide seed has no effect.
//!
//! # Where to go next
//!
//! | To | Use |
//! | --- | --- |
//! | make and query a model | [`RbmConfig`], [`Rbm`] |
//! | train it | [`TrainerConfig`], [`Trainer`] |
//! | train it on chunks, or a step at a time | [`Session`] |
//! | train it in a loop with your own optimizer | [`ContrastiveDivergence`] |
//! | model data with far-apart clusters | [`ClusterStartConfig`], [`Sampler::Trajectory`] |
//! | train it across machines | [`Distributed`], [`Team`] |
//! | model real or categorical values | [`VisibleLayer`], [`Units`] |
//! | give rows counts or weights | [`RowWeights`], [`Weighted`] |
//! | write a unit type | [`UnitType`] |
//! | add a penalty, or write one | [`regularizer`] |
//! | order the features on a map | [`Groups`], [`Model::topography`] |
//! | classify | [`ClassRbm`] |
//! | model a family of proteins or RNAs | [`family`] |
//! | predict ratings, and recommend | [`RatingsConfig`], [`RatingsRbm`] |
//! | pretrain a deep net | [`Dbn`], [`Encoder`] |
//! | pretrain a convolutional net | [`ConvRbm`], [`ConvStack`] |
//! | fine-tune it | [`FineTunerConfig`], [`DeepClassifier`], [`DeepRegressor`], [`Autoencoder`] |
//! | use burn's `Learner` or `DataLoader` | the module `pipeline`, with the feature `train` |
//! | draw rows, or fill gaps | [`SimulatorConfig`], [`WithGaps`] |
//! | measure the likelihood | [`LikelihoodConfig`] |
//! | compare samples with data | [`Fidelity`] |
//! | judge the features | [`Rbm::evaluate`], [`LinearProbeConfig`] |
//! | stop a run, and go on later | [`Checkpoint`] |
//! | save and load | [`ModelFile`] |
//!
//! # Cargo features
//!
//! `flex` (the default), `ndarray`, `wgpu`, `vulkan`, `metal` and `cuda` select burn's backends. On
//! the first two, the work goes to SIMD kernels by itself. `autotune` lets burn time its GPU kernels,
//! and `train` adds the module `pipeline`. The crate re-exports the [`burn`] that it was built with.

#[cfg(not(any(
    feature = "flex",
    feature = "ndarray",
    feature = "wgpu",
    feature = "cuda"
)))]
compile_error!("burn-rbm needs a backend: enable the feature `flex`, `ndarray`, `wgpu` or `cuda`");

#[cfg(test)]
#[macro_use]
mod testing;

// A module imports only from those above it in this list, which a test checks.
mod backend;

mod error;

mod device;
mod gpu;
mod tensors;

mod random;
mod team;

mod batch;

mod primitives;

mod groups;
mod probe;
mod state;

mod layer;

mod machine;

mod convolution;
pub mod family;
mod labels;
pub mod regularizer;
mod sampling;
mod trajectory;

mod contrastive;
mod likelihood;
mod measure;

mod clusters;
mod training;

mod classifier;
mod network;
mod ratings;
mod stack;

mod model;

mod evaluation;
mod simulation;
mod store;
mod tuning;

#[cfg(feature = "train")]
pub mod pipeline;

pub use burn;

pub use backend::Backend;
pub use batch::{
    Batch, Batches, Bits, Distributed, Examples, Labelled, Quantities, RegressionError, RowWeights,
    Weighted, WithGaps,
};
pub use classifier::ClassRbm;
pub use clusters::ClusterStartConfig;
pub use contrastive::{
    ClassicPass, ClassicRbm, ContrastiveDivergence, ContrastiveDivergenceConfig, GaussianStep,
    Sampler, VarianceMode,
};
pub use convolution::{ChannelOrder, ConvRbm, ConvRbmConfig, PictureShape, Window};
pub use error::{Error, ModelKind, Result, Side};
pub use evaluation::{LikelihoodConfig, LikelihoodEstimator, LikelihoodMethod};
pub use groups::{GroupLayout, Groups};
pub use labels::Objective;
pub use layer::{
    BaseRates, Binarized, CustomUnits, Standardization, UnitType, Units, VisibleLayer,
};
pub use likelihood::{Annealing, GapFigures, Likelihood, PseudoLikelihood};
pub use machine::{Features, Gauge, Rbm, RbmConfig};
pub use measure::{
    Agreement, ClassFigures, Confusion, Evaluation, Fidelity, Measure, Spread, TopographicOrder,
    Topography, hoyer_sparseness,
};
pub use model::{Model, Output};
pub use network::{Activation, Autoencoder, DeepClassifier, DeepRegressor, Encoder};
pub use primitives::set_threads;
pub use probe::{LinearProbe, LinearProbeConfig, Measured, PrincipalComponents, RidgeProbe};
pub use random::Generator;
pub use ratings::{
    Pair, Rating, RatingBiases, Ratings, RatingsConfig, RatingsRbm, RatingsSession, Recommendation,
    rating_error,
};
pub use simulation::{Fill, Samples, Simulator, SimulatorConfig};
pub use stack::{ConvStack, Dbn, DbnConfig};
pub use store::{Choice, Coding, IndexBase, InputScaling, ModelFile, PixelOrder, Preprocessing};
pub use store::{RatingNames, RatingsFile};
pub use team::{Link, Team};
pub use training::{
    Checkpoint, Contrastive, EarlyStopping, Epoch, Gradients, InputMode, Length, OnDivergence,
    Progress, Schedule, Session, Stop, Trained, Trainer, TrainerConfig,
};
pub use tuning::{ClassWeight, FineTuner, FineTunerConfig};
