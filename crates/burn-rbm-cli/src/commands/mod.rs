//! The subcommands.

mod apply;
mod cli;
mod completions;
mod contacts;
mod evaluate;
mod export;
mod finetune;
mod import;
mod impute;
mod layer_setting;
mod model_and_data;
mod mutations;
mod patch_recipe;
mod patches;
mod plot;
mod predict;
mod presets;
mod pretrain;
mod probe;
mod ratings;
mod recommend;
mod reference;
mod sample;
mod sweep;
mod train;

use anyhow::Result;
use burn_rbm::Output;

use crate::console::Console;
use crate::runtime::Runtime;

pub(crate) use cli::Cli;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Train an RBM
    #[command(
        allow_negative_numbers = true,
        after_help = "Example:\n  rbm train mnist:train --hidden 256 --out run\n  rbm train ratings.csv --ratings --out films"
    )]
    Train(Box<train::Train>),
    /// Train a stack of RBMs, a layer at a time
    #[command(
        allow_negative_numbers = true,
        mut_args = pretrain::Pretrain::describe,
        after_help = "Example:\n  rbm pretrain mnist:train --hidden 500,500,2000 --layer 3:sampler=pcd --out stack\n  rbm pretrain mnist:train --conv 32x5,64x5 --out convolutions"
    )]
    Pretrain(Box<pretrain::Pretrain>),
    /// Make a stack a classifier, a regressor or an autoencoder, and train it by backpropagation
    #[command(
        allow_negative_numbers = true,
        after_help = "Example:\n  rbm finetune stack train.csv --label-column species --out classifier\n  rbm finetune stack mnist:train --autoencoder --out autoencoder"
    )]
    Finetune(Box<finetune::Finetune>),
    /// Train over a grid of settings, and report the test figures of those that validate best
    #[command(
        after_help = "Example:\n  rbm sweep plan.toml --dry-run\n  rbm sweep plan.toml --out sweep"
    )]
    Sweep(sweep::Sweep),
    /// List the presets, or print one as a config file
    #[command(after_help = "Example:\n  rbm presets plain > my.toml")]
    Presets(presets::Presets),
    /// Write each row's features: the top hidden layer
    #[command(after_help = "Example:\n  rbm transform run sample:test --out features.npy")]
    Transform(apply::Apply),
    /// Write each row's reconstruction from its features
    ///
    /// Values are in the file's own units. A categorical column gives a COLUMN=LEVEL for each level.
    #[command(after_help = "Example:\n  rbm reconstruct run sample:test --out digits.npy")]
    Reconstruct(apply::Apply),
    /// Write each row's free energy; lower is likelier
    #[command(after_help = "Example:\n  rbm score run sample:test --out scores.csv")]
    Score(apply::Apply),
    /// Write each row's label or quantities, by a model from `rbm finetune` or `rbm train --classifier`, or its rating
    ///
    /// For a model from `rbm train --ratings`, DATA has a user and an item in each row.
    #[command(
        after_help = "Example:\n  rbm predict run sample:test --out labels.csv --probabilities probabilities.csv\n  rbm predict films pairs.csv --given ratings.csv --out predicted.csv"
    )]
    Predict(predict::Predict),
    /// Write each user's best unrated items, by a model from `rbm train --ratings`
    #[command(
        mut_args = recommend::Recommend::describe,
        after_help = "Example:\n  rbm recommend films ratings.csv --top 10 --out best.csv"
    )]
    Recommend(recommend::Recommend),
    /// Measure a model on data
    #[command(
        allow_negative_numbers = true,
        after_help = "Example:\n  rbm evaluate run sample:test --likelihood --binarize sample"
    )]
    Evaluate(Box<evaluate::Evaluate>),
    /// Fit logistic regression to the features, and to the raw inputs beside them
    #[command(after_help = "Example:\n  rbm probe run train.csv test.csv --label-column species")]
    Probe(Box<probe::Probe>),
    /// Draw new rows from an RBM or a stack
    #[command(
        after_help = "Example:\n  rbm sample run --count 64 --out samples.png\n  rbm sample survey --fix smoker=yes --fix age=40 --out rows.csv\n  rbm sample kunitz --temperature 0.7 --fix 10=GPC --out new.fasta"
    )]
    Sample(sample::Sample),
    /// Fill the gaps in data, and keep the rest as it is
    #[command(after_help = "Example:\n  rbm impute run survey.csv --out filled.csv")]
    Impute(impute::Impute),
    /// Write how likely each pair of a family's sites is to touch
    #[command(
        after_help = "Example:\n  rbm contacts kunitz --out pairs.csv\n  rbm contacts kunitz --out map.svg"
    )]
    Contacts(contacts::Contacts),
    /// Write the scores of a sequence's mutants, by a model of its family; higher is fitter
    #[command(
        after_help = "Example:\n  rbm mutations blat --reference blat.a2m --variants mutants.csv --out scores.csv"
    )]
    Mutations(mutations::Mutations),
    /// Draw a model's filters, a labelled heat map or sequence logos of them, or histograms of its activations
    ///
    /// In a .png, white is positive, and each filter has its own scale.
    #[command(after_help = "Example:\n  rbm plot run --count 400 --out filters.png")]
    Plot(plot::Plot),
    /// Cut pictures into whitened patches, ready to train on
    #[command(
        allow_negative_numbers = true,
        after_help = "Example:\n  rbm patches photos --size 14 --count 20000 --out patches.npy\n  rbm patches more-photos --like patches.npy --out more.npy"
    )]
    Patches(patches::Patches),
    /// Make a model file from parameters that were trained elsewhere
    ///
    /// FILE.safetensors:NAME names a tensor from PyTorch. --out replaces no file but a model outside a run.
    #[command(
        after_help = "Example:\n  rbm import --weight w.npy --visible-bias b.npy --hidden-bias c.npy --out model.safetensors"
    )]
    Import(import::Import),
    /// Write a model's parameters for NumPy or PyTorch
    #[command(after_help = "Example:\n  rbm export run --out parameters.npz")]
    Export(export::Export),
    /// Print a script that completes commands and flags in a shell
    #[command(
        after_help = "Example:\n  rbm completions bash > ~/.local/share/bash-completion/completions/rbm"
    )]
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self, runtime: Runtime, console: Console) -> Result<()> {
        match self {
            Self::Train(command) => command.run(runtime, console),
            Self::Pretrain(command) => command.run(runtime, console),
            Self::Finetune(command) => command.run(runtime, console),
            Self::Sweep(command) => command.run(runtime, console),
            Self::Sample(command) => command.run(runtime.start()?, console),
            Self::Impute(command) => command.run(runtime.start()?, console),
            Self::Contacts(command) => command.run(runtime.start()?, console),
            Self::Mutations(command) => command.run(runtime.start()?, console),
            Self::Completions(command) => command.run(console),
            Self::Presets(command) => command.run(console),
            Self::Transform(command) => command.run(Output::Features, runtime.start()?, console),
            Self::Reconstruct(command) => {
                command.run(Output::Reconstruction, runtime.start()?, console)
            }
            Self::Score(command) => command.run(Output::FreeEnergy, runtime.start()?, console),
            Self::Predict(command) => command.run(runtime.start()?, console),
            Self::Recommend(command) => command.run(runtime.start()?, console),
            Self::Evaluate(command) => command.run(runtime.start()?, console),
            Self::Probe(command) => command.run(runtime.start()?, console),
            Self::Plot(command) => command.run(runtime.start()?, console),
            Self::Patches(command) => command.run(console),
            Self::Import(command) => command.run(runtime.start()?, console),
            Self::Export(command) => command.run(runtime.start()?, console),
        }
    }
}
