//! A run on the ranks of an MPI job. Rank 0 writes the folder, and speaks for all.

use std::path::Path;

use anyhow::Result;
use burn_rbm::Team;
use burn_rbm_workflow::{Checkpoints, Mpi, Settings, Training};

use super::conduct::{Resume, finish, train_in};
use crate::console::{self, Console};
use crate::interrupt::Interrupt;
use crate::launcher;

/// Does the `work` as one rank. If it fails on any, all end with the same error.
pub(crate) fn as_a_rank(work: impl FnOnce(&Mpi) -> Result<()>) -> Result<()> {
    let mpi = match Mpi::join() {
        Err(_) if launcher::follows_another() => return Ok(()),
        joined => joined?,
    };
    let team = mpi.team();
    if team.rank() > 0 {
        console::mute();
    }
    work(&mpi).map_err(|own| team.fail(format_args!("{own:#}")).map_or(own, Into::into))
}

pub(crate) fn train_together(
    team: &Team,
    settings: Settings,
    out: &Path,
    resume: Resume,
    console: Console,
) -> Result<()> {
    let prepare = |checkpoints| Ok(Training::distributed(settings, checkpoints, console, team)?);
    if team.rank() == 0 {
        return finish(&train_in(out, resume, console, prepare)?, out, console);
    }
    let training = prepare(match resume.resume && Checkpoints::path(out, 0).exists() {
        true => Checkpoints::resume(out)?,
        false => Checkpoints::new(out),
    })?;
    // A signal then stops all the ranks at one step, and rank 0 saves it.
    let _interrupt = Interrupt::watch();
    training.fit()?;
    Ok(())
}
