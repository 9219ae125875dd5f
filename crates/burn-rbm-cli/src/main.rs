//! `rbm`: train and use restricted Boltzmann machines from a terminal.

mod claim;
mod commands;
mod console;

mod failure;
mod files;
mod hints;
mod interrupt;
mod observer;
mod pictures;

mod run;
mod runtime;

mod streaming;

mod sweep;
mod wording;
mod written;

use std::process::ExitCode;

use clap::Parser;

use commands::Cli;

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
            failure::exit_code(error)
        }
    };
    interrupt::die_if_signalled();
    code
}
