//! `rbm finetune`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm_workflow::{Error, SettingError, Training, TuningSettings};

use crate::console::Console;
use crate::failure::wrong_call;
use crate::run::{Resume, finish, train_in};
use crate::runtime::Runtime;

#[derive(clap::Args)]
pub(crate) struct Finetune {
    /// A file whose keys are these flags' names, and model and data; flags override it
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    #[command(flatten)]
    resume: Resume,
    #[command(flatten)]
    flags: TuningSettings,
}

impl Finetune {
    pub(super) fn run(mut self, runtime: Runtime, console: Console) -> Result<()> {
        let incomplete = || wrong_call!("the call is rbm finetune MODEL DATA --out DIR");
        self.flags.backend = runtime.backend;
        let config = self.config.map(TuningSettings::read).transpose()?;
        let settings = config.unwrap_or_default().overlay(self.flags);
        let out = settings.out.clone().ok_or_else(incomplete)?;
        runtime.or_threads(settings.threads).start()?;
        let prepare = |checkpoints| match Training::network(None, settings, checkpoints, console) {
            Err(Error::Setting(SettingError::NoModel | SettingError::NoData)) => Err(incomplete()),
            outcome => Ok(outcome?),
        };
        let run = train_in(&out, self.resume, console, prepare)?;
        finish(&run, &out, console)
    }
}
