//! `rbm train`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm_workflow::{RatingsTraining, Settings, Training};

use crate::console::Console;
use crate::run::{Resume, finish, finish_ratings, require_out, train_in};
use crate::runtime::Runtime;

#[derive(clap::Args)]
pub(crate) struct Train {
    /// A file whose keys are these flags' names; flags override it, and it overrides the preset
    ///
    /// Data that replaces the file's does not inherit its labels.
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    #[command(flatten)]
    resume: Resume,
    #[command(flatten)]
    flags: Settings,
}

impl Train {
    pub(super) fn run(mut self, runtime: Runtime, console: Console) -> Result<()> {
        self.flags.backend = runtime.backend;
        let config = self.config.map(Settings::read).transpose()?;
        let settings = config.unwrap_or_default().overlay(self.flags)?;
        let out = require_out(settings.out.clone())?;
        runtime.or_threads(settings.threads).start()?;
        if settings
            .ratings
            .unwrap_or_else(|| self.resume.is_of_ratings(&out))
        {
            let run = train_in(&out, self.resume, console, |checkpoints| {
                Ok(RatingsTraining::new(settings, checkpoints, console)?)
            })?;
            return finish_ratings(&run, &out, console);
        }
        let run = train_in(&out, self.resume, console, |checkpoints| {
            Ok(Training::rbm(settings, checkpoints, console)?)
        })?;
        finish(&run, &out, console)
    }
}
