//! The whole command line.

use clap::Parser;

use super::Command;
use crate::console::Console;
use crate::runtime::Runtime;

/// Train and use restricted Boltzmann machines.
///
/// DATA is a file (CSV, XLSX, NPY, NPZ, MAT, IDX, Matrix Market or svmlight, compressed or not), an
/// array or sheet in one (data.npz:x), - for standard input, or a named set: mnist, caltech,
/// newsgroups or the built-in sample, with :train, :valid or :test.
/// MODEL is a model file, or the folder of a run.
#[derive(Parser)]
#[command(name = "rbm", version, after_help = "Example:\n  rbm train --out run")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) runtime: Runtime,
    #[command(flatten)]
    pub(crate) console: Console,
}
