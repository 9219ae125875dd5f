//! `rbm`: train and use restricted Boltzmann machines from a terminal.

mod claim;
mod commands;
mod console;

mod failure;
mod files;
mod hints;
mod interrupt;
mod launcher;
mod observer;
mod pictures;

mod run;
mod runtime;

mod streaming;

mod sweep;
mod tables;
mod wording;
mod written;

use std::process::ExitCode;

use burn_rbm_workflow::Mpi;
use clap::Parser;

use commands::Cli;

fn main() -> ExitCode {
    let Cli {
        command,
        runtime,
        console,
    } = match Cli::try_parse() {
        Ok(cli) => cli,
        // A launcher would end rank 0 before it has spoken, if another rank failed.
        Err(_) if launcher::follows_another() => return ExitCode::SUCCESS,
        Err(error) => error.exit(),
    };
    interrupt::listen();
    let code = match command.run(runtime, console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console.error(&error);
            failure::exit_code(error)
        }
    };
    Mpi::finalize();
    interrupt::die_if_signalled();
    code
}
