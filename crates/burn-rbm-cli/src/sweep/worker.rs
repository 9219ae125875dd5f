//! A run of a sweep is a process of its own, so that nothing it meets can end the sweep.

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Output, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use burn_rbm_workflow::{Checkpoints, Training};
use serde::Serialize;

use super::job::Task;
use super::measuring::measure;
use super::record::{Record, Status};
use crate::console::Console;
use crate::interrupt;
use crate::run::{Resume, train_in};
use crate::runtime::Runtime;

/// Does the `task` in the folder `out`, and gives its record and its warnings.
pub(super) fn start(task: &Task, out: &Path) -> Result<(Record, Vec<String>)> {
    let started = Instant::now();
    let mut child = Command::new(std::env::current_exe()?)
        .args(["sweep", "-", "--worker", "--json", "--quiet", "--out"])
        .arg(Path::new(".").join(out))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot start a run")?;
    let mut lifeline = child.stdin.take().context("a run has no standard input")?;
    // A worker that has gone already says why below.
    let _ = writeln!(lifeline, "{}", serde_json::to_string(task)?);
    let output = wait_for(child, lifeline)?;

    let said = String::from_utf8_lossy(&output.stderr);
    let lines = |prefix| {
        said.lines()
            .filter_map(move |line| Some(line.strip_prefix(prefix)?.to_owned()))
    };
    let record = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| Record {
        message: Some(
            lines("error: ")
                .next_back()
                .unwrap_or(format!("it ended with {}", output.status)),
        ),
        ..Record::bare(Status::Failed)
    });
    let seconds = started.elapsed().as_secs_f64();
    Ok((Record { seconds, ..record }, lines("warning: ").collect()))
}

/// A signal may have come to the sweep alone, so it is passed on.
fn wait_for(child: Child, mut lifeline: ChildStdin) -> Result<Output> {
    let (sender, receiver) = channel();
    let wait = move || drop(sender.send(child.wait_with_output()));
    thread::Builder::new()
        .spawn(wait)
        .context("cannot start a thread")?;
    while !interrupt::has_come() {
        match receiver.recv_timeout(interrupt::POLL) {
            Err(RecvTimeoutError::Timeout) => {}
            outcome => return Ok(outcome??),
        }
    }
    let _ = writeln!(lifeline);
    Ok(receiver.recv()??)
}

/// The other side of [`start`]. The task is a line of standard input. Another line asks the run to
/// save and stop, and the end means that the sweep is gone.
pub(crate) fn work(out: &Path, console: Console) -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let task: Task =
        serde_json::from_str(&line).context("--worker is for `rbm sweep` itself to give")?;
    thread::spawn(|| {
        let requests = io::stdin().lock().lines().map_while(Result::ok);
        requests.for_each(|_| interrupt::wind_up());
        interrupt::die()
    });
    let settings = task.config.settings()?;
    Runtime {
        backend: settings.backend,
        threads: settings.threads,
    }
    .start()?;
    let resume = Checkpoints::path(out, 0).exists();
    let run = train_in(out, Resume { resume }, console, |checkpoints| {
        Ok(Training::rbm(settings, checkpoints, console)?)
    })?;
    ensure!(
        !interrupt::has_come(),
        "interrupted; its checkpoint is kept"
    );
    console.result(&Reply(measure(&run, &task.likelihood())?))
}

#[derive(Serialize, derive_more::Display)]
#[display("{}", _0.status)]
struct Reply(Record);
