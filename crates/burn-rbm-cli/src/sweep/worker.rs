//! A run of a sweep is a process of its own, so that nothing it meets can end the sweep.

use std::fmt;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use burn_rbm::Stop;
use serde::Serialize;

use super::job::Task;
use super::measuring::measure;
use super::record::{Record, Status};
use crate::console::Console;
use crate::run::{Folder, Resume, Training};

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
    let output = child.wait_with_output()?;
    drop(lifeline);

    let said = String::from_utf8_lossy(&output.stderr);
    let lines =
        |prefix| (said.lines()).filter_map(move |line| Some(line.strip_prefix(prefix)?.to_owned()));
    let record = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| Record {
        message: Some(
            (lines("error: ").next_back()).unwrap_or(format!("it ended with {}", output.status)),
        ),
        ..Record::bare(Status::Failed)
    });
    let seconds = started.elapsed().as_secs_f64();
    Ok((Record { seconds, ..record }, lines("warning: ").collect()))
}

/// The other side of [`start`]. The task is a line of standard input, whose end means that the sweep
/// is gone.
pub(crate) fn work(out: &Path, console: Console) -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let task: Task =
        serde_json::from_str(&line).context("--worker is for `rbm sweep` itself to give")?;
    std::thread::spawn(|| {
        let _ = io::stdin().read(&mut [0]);
        std::process::exit(1);
    });
    let resume = Folder::resumed(out).checkpoint(0).exists();
    let training = Training::run(task.config.layers(out)?, Resume { resume }, console)?;
    if training.trained.stop() == Stop::Interrupted {
        bail!("interrupted");
    }
    console.result(&Reply(measure(&training, task.likelihood, console)?))
}

#[derive(Serialize)]
struct Reply(Record);

impl fmt::Display for Reply {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.status.fmt(formatter)
    }
}
