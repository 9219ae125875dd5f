//! `rbm completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use serde::Serialize;

use super::Cli;
use crate::console::Console;

#[derive(clap::Args)]
pub(crate) struct Completions {
    /// The shell to complete in
    shell: Shell,
}

#[derive(Serialize, derive_more::Display)]
struct Script {
    script: String,
}

impl Completions {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "rbm", &mut script);
        console.result(&Script {
            script: String::from_utf8(script)?,
        })
    }
}
