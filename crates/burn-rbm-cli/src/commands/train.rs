//! `rbm train`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm_workflow::{Mpi, RatingsTraining, Settings, Training};

use crate::console::Console;
use crate::failure::wrong_call;
use crate::run::{
    Resume, as_a_rank, finish, finish_ratings, require_out, train_in, train_together,
};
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
    /// Train one model on all the ranks that mpirun or srun starts; it needs the cargo feature mpi
    ///
    /// The batch size and the chains are those of all the ranks together. Any number of ranks can resume the run.
    #[arg(long)]
    distributed: bool,
    #[command(flatten)]
    flags: Settings,
}

impl Train {
    pub(super) fn run(self, runtime: Runtime, console: Console) -> Result<()> {
        match self.distributed {
            true => as_a_rank(|mpi| self.train(runtime, console, Some(mpi))),
            false => self.train(runtime, console, None),
        }
    }

    fn train(mut self, runtime: Runtime, console: Console, mpi: Option<&Mpi>) -> Result<()> {
        self.flags.backend = runtime.backend;
        let config = self.config.map(Settings::read).transpose()?;
        let settings = config.unwrap_or_default().overlay(self.flags)?;
        let out = require_out(settings.out.clone())?;
        let threads = settings.threads.or(mpi.map(|mpi| mpi.threads().get()));
        runtime.or_threads(threads).start()?;
        let is_of_ratings = (settings.ratings).unwrap_or_else(|| self.resume.is_of_ratings(&out));
        if let Some(mpi) = mpi {
            if is_of_ratings {
                return Err(wrong_call!("--distributed does not go with --ratings"));
            }
            return train_together(mpi.team(), settings, &out, self.resume, console);
        }
        if is_of_ratings {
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
