//! `rbm`: train and use restricted Boltzmann machines from a terminal.

mod commands;
mod console;
mod data;
mod failure;
mod files;
mod hints;
mod interrupt;
mod memory;
mod pictures;
mod probing;
mod run;
mod runtime;
mod settings;
mod streaming;
mod swaps;
mod sweep;

use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use console::Console;
use runtime::Runtime;

/// Train and use restricted Boltzmann machines.
///
/// DATA is a file (CSV, XLSX, NPY, NPZ, MAT, IDX, Matrix Market or svmlight, compressed or not), an
/// array or sheet in one (data.npz:x), - for standard input, or a named set: mnist, caltech,
/// newsgroups or the built-in sample, with :train, :valid or :test.
/// MODEL is a model file, or the folder of a run.
#[derive(Parser)]
#[command(name = "rbm", version, after_help = "Example:\n  rbm train --out run")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    runtime: Runtime,
    #[command(flatten)]
    console: Console,
}

fn main() -> ExitCode {
    let Cli {
        command,
        runtime,
        console,
    } = Cli::parse();
    interrupt::listen();
    let code = match command.run(runtime, console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console.error(&error);
            failure::exit_code(&error)
        }
    };
    interrupt::die_if_signalled();
    code
}
