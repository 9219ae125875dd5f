//! From data and settings to a fitted model that takes raw data.
//!
//! This crate makes every decision that the program `rbm` makes: the columns' types, their scaling,
//! what becomes of gaps, the presets and the defaults. The same data and settings give the
//! program's results, bit for bit.
//!
//! ```
//! use burn_rbm_workflow::{Data, Settings, train};
//!
//! let pets = "kind,weight\ncat,4.1\ndog,21.5\ncat,3.6\ndog,\ncat,5.0\ndog,30.2\n";
//! let settings = Settings::new(Data::bytes("pets.csv", pets)); // or "pets.csv".parse()?
//! let fitted = train(settings.with_hidden(4).with_epochs(20))?.into_fitted();
//!
//! let new = Data::table(["kind", "weight"], [["dog", "25.0"], ["cat", ""]]);
//! assert_eq!(fitted.transform(new)?.dims(), [2, 4]);
//! # Ok::<(), burn_rbm_workflow::Error>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | name a file, or give rows in memory | [`Data`] |
//! | train an RBM | [`train`], [`Settings`], [`Preset`] |
//! | train a stack | [`pretrain`], [`StackSettings`] |
//! | fine-tune it | [`finetune`], [`TuningSettings`] |
//! | transform, predict, impute, sample, evaluate or export | [`Fitted`] |
//! | find the contacts of a family of sequences, or score its mutants | [`Fitted::contacts`], [`Fitted::mutation_map`] |
//! | train on ratings, predict them and recommend | [`train_ratings`], [`Recommender`] |
//! | hear notes and warnings, follow the progress, or stop a run | [`Observer`], [`Training`] |
//! | go on with a run later | [`Checkpoints`] |
//! | train one model across machines | [`Training::distributed`], [`Mpi`] |
//!
//! For tensors and your own training loop, use [`burn_rbm`], which is re-exported.
//!
//! The crate prints nothing. Its messages mark a setting as in `‹batch_size›`, which [`spell`] puts
//! into the words of your own interface.
//!
//! The features `flex` (default), `ndarray`, `wgpu`, `vulkan`, `metal` and `cuda` select burn's
//! backends. With `clap`, each group of settings is a `clap::Args`, and `mpi` links to MPI.

mod data;
mod declaration;
mod error;
mod fitted;
mod memory;
mod observer;
mod probing;
mod ranks;
mod raw_rows;
mod settings;
mod spelling;
mod swaps;
mod training;

pub use burn_rbm;
pub use burn_rbm_data;

pub use data::{
    Data, HasHeader, ImageShape, Input, Memory, Pixels, RowRange, Selection, TableSettings, Task,
    file_digest,
};
#[cfg(feature = "clap")]
pub use declaration::flags::word as word_parser;
pub use error::FamilyError;
pub use error::RatingsError;
pub use error::{
    Cell, ClassifierKind, DataError, Error, LikelihoodUse, Load, ModelError, Place, Result,
    ResumeError, SettingError, WidthHint,
};
pub use fitted::{
    Array, BaselineRows, Binarization, ChainSampler, ChainSettings, Columns, DeepEvaluation, Drawn,
    Evaluated, EvaluationSettings, Export, Fitted, Fixed, Imputation, ImputeSettings, Imputer,
    LikelihoodFigures, LikelihoodSettings, Loadings, MODEL_FILE, Method, Overview, Prediction,
    ProbeSettings, RbmEvaluation, SampleSettings, Values, WeightLayout, model_path,
};
pub use fitted::{ClassRow, ClassTable, TargetError};
pub use fitted::{
    Contact, Contacts, MIN_SEPARATION, Motifs, MutationMap, MutationRow, Reference, VariantScores,
};
pub use fitted::{
    PredictedRatings, RatingErrors, Recommendations, Recommender, Unknowns, UserFeatures,
};
pub use observer::{
    BinaryValues, Derived, Flaw, GapFate, Kind, Meter, Misfit, Note, Observer, Silent, Start,
    Subject, Warning, Watch, Work,
};
pub use observer::{Line, Narrator, measure_name};
pub use observer::{RatingsNote, RatingsWarning};
pub use probing::{ProbeComparison, ProbeErrors, ProbeOutcome};
pub use ranks::Mpi;
pub use raw_rows::RawRows;
pub use settings::{
    Binarize, Classifier, Convolutions, DEFAULT_HOLDOUT, HiddenUnits, Penalty, Period, Preset,
    Ramp, Settings, Sources, StackSettings, StopOn, TuningSettings, Visible, Widths, read_toml,
};
pub use spelling::{Mention, mention, spell};
pub use swaps::SwapRates;
pub use training::{
    Checkpoints, ClassErrors, HeldOutFigures, LinearFigures, NetworkReport, RankFigures, RbmReport,
    Report, Run, RunLength, SplitFigures, SquaredErrors, StackReport, Stage, TargetErrors,
    Training, finetune, pretrain, train,
};
pub use training::{RatingsReport, RatingsRun, RatingsTraining, train_ratings};
