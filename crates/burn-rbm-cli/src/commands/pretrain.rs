//! `rbm pretrain`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm_workflow::{Settings, StackSettings, Training};

use super::layer_setting::LayerSetting;
use crate::console::Console;
use crate::run::{Resume, finish, require_out, train_in};
use crate::runtime::Runtime;

#[derive(clap::Args)]
pub(crate) struct Pretrain {
    /// A file whose keys are these flags' names, with a table such as [layer.2] for one layer's own
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    /// Set a flag for layer N alone, counted from 1, as in 2:sampler=pcd or 3:regularizer=entropy=1e-4
    ///
    /// Flags that describe the data's columns apply to the lowest layer.
    #[arg(long, value_name = "N:FLAG=VALUE")]
    layer: Vec<LayerSetting>,
    #[command(flatten)]
    resume: Resume,
    #[command(flatten)]
    flags: Settings,
}

impl Pretrain {
    /// The help of a flag that it shares with `rbm train`.
    pub(super) fn describe(flag: clap::Arg) -> clap::Arg {
        match flag.get_long().unwrap_or_default() {
            "hidden" => flag
                .value_name("N,N,...")
                .help("The number of units in each layer, from the lowest up"),
            "preset" => flag.help(
                "The settings to start from [default: pretrain, or gaussian for Gaussian units]",
            ),
            "labels" | "valid-labels" | "test-labels" => flag.hide(true),
            _ if StackSettings::unused().contains(&flag.get_id().as_str()) => flag.hide(true),
            _ => flag,
        }
    }

    pub(super) fn run(mut self, runtime: Runtime, console: Console) -> Result<()> {
        self.flags.backend = runtime.backend;
        let config = self.config.map(StackSettings::read).transpose()?;
        let mut settings = config.unwrap_or_default().overlay(self.flags.into());
        for LayerSetting { number, flags } in self.layer {
            settings = settings.with_layer(number, *flags);
        }
        let shared = settings.shared()?;
        let out = require_out(shared.out)?;
        runtime.or_threads(shared.threads).start()?;
        let run = train_in(&out, self.resume, console, |checkpoints| {
            Ok(Training::stack(settings, checkpoints, console)?)
        })?;
        finish(&run, &out, console)
    }
}
