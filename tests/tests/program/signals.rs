//! Ctrl-C, SIGTERM, SIGHUP and kills.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use burn_rbm::Checkpoint;
use burn_rbm_tests::Sandbox;

use crate::signal;

const SIGNALS: [(&str, i32); 3] = [("INT", 2), ("TERM", 15), ("HUP", 1)];
const ENDLESS: &str = "--epochs 1000000";

/// Whether these tests were started to ignore it, as under `nohup` or in a script's background.
fn is_ignored(signal: &str) -> bool {
    let script = ["-c", &format!("kill -{signal} $$")];
    Command::new("sh").args(script).status().unwrap().success()
}

fn signals() -> impl Iterator<Item = (&'static str, i32)> {
    SIGNALS.into_iter().filter(|(name, _)| !is_ignored(name))
}

/// A process that no failing test leaves running.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Running {
    fn start(mut command: Command) -> Self {
        command.stdout(Stdio::null()).stderr(Stdio::piped());
        Self(command.spawn().unwrap())
    }

    fn lines(&mut self) -> impl Iterator<Item = String> + use<> {
        let stderr = BufReader::new(self.0.stderr.take().unwrap());
        stderr.lines().map(Result::unwrap)
    }

    fn wait_until<T>(&mut self, mut find: impl FnMut() -> Option<T>) -> T {
        loop {
            if let Some(found) = find() {
                return found;
            }
            assert_eq!(self.0.try_wait().unwrap(), None, "it ended first");
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn dies_of(mut self) -> Option<i32> {
        self.0.wait().unwrap().signal()
    }
}

fn hidden_files(sandbox: &Sandbox, folder: &str) -> Vec<PathBuf> {
    let entries = sandbox.path(folder).read_dir().unwrap().flatten();
    let hidden = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with('.'));
    hidden.map(|entry| entry.path()).collect()
}

/// Starts to write `rows.csv`, and would take hours to finish.
#[cfg(target_os = "linux")]
fn start_writing(sandbox: &Sandbox) -> Running {
    use std::os::unix::fs::MetadataExt;

    let sample = "sample run --count 4000000000 --temperatures 30 --gibbs-steps 2 --out rows.csv";
    let mut running = Running::start(sandbox.command(sample));
    let open_files = PathBuf::from(format!("/proc/{}/fd", running.0.id()));
    let has_rows = |file: &std::fs::DirEntry| {
        let file = std::fs::metadata(file.path());
        file.is_ok_and(|file| file.nlink() == 0 && file.len() > 0)
    };
    running.wait_until(|| open_files.read_dir().ok()?.flatten().find(has_rows));
    running
}

#[test]
fn training_saves_and_then_dies_of_the_signal() {
    let sandbox = Sandbox::with_bars();
    let stack = "pretrain bars.csv --hidden 5,4 --epochs 1 --out stack";
    sandbox.rbm(stack).succeeded();
    for call in [
        "train bars.csv --hidden 4",
        "pretrain bars.csv --hidden 4,3",
        "finetune stack labelled.csv --label-column kind --id-column id --patience 1000000",
    ] {
        for (name, number) in signals() {
            let out = format!("{}-{name}", &call[..5]);
            let call = format!("{call} {ENDLESS} --out {out}");
            let mut running = Running::start(sandbox.command(&call));
            // The lines are dropped, so from then on nothing can be printed, as on a closed terminal.
            assert!(running.lines().any(|line| line.starts_with("epoch 2/")));
            signal(&running.0, name);
            assert_eq!(running.dies_of(), Some(number), "{call}");

            let checkpoint = sandbox.path(&format!("{out}/checkpoint.safetensors"));
            assert!(Checkpoint::load(checkpoint).unwrap().steps() > 0, "{call}");
            let transform = format!("transform {out} bars.csv --out features.npy");
            sandbox.rbm(&transform).succeeded();
            assert_eq!(hidden_files(&sandbox, &out), Vec::<PathBuf>::new());
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_or_a_kill_while_writing_leaves_the_old_file_and_no_other() {
    let sandbox = Sandbox::with_bars();
    let train = "train bars.csv --hidden 4 --epochs 1 --out run";
    sandbox.rbm(train).succeeded();
    sandbox.write("rows.csv", "old");
    let before = sandbox.snapshot();
    for (name, number) in signals().chain([("KILL", 9)]) {
        let running = start_writing(&sandbox);
        signal(&running.0, name);
        assert_eq!(running.dies_of(), Some(number));
        assert!(sandbox.snapshot() == before, "{name}");
    }
}

#[test]
fn a_signal_that_was_ignored_at_the_start_stays_ignored() {
    let sandbox = Sandbox::empty();
    sandbox.write("two.csv", "1,0\n0,1\n");
    for (name, prefix) in [("HUP", "exec nohup"), ("INT", "trap '' INT; exec")] {
        let script = format!("{prefix} rbm train two.csv --hidden 2 {ENDLESS} --out {name}");
        let mut shell = sandbox.beside_rbm("sh");
        shell.args(["-c", &script]);
        let mut running = Running::start(shell);
        let mut lines = running.lines();
        assert!(lines.any(|line| line.starts_with("epoch 2/")));
        signal(&running.0, name);
        // More lines than a pipe holds, so some were printed after the signal.
        let epochs = lines.filter(|line| line.starts_with("epoch "));
        assert_eq!(epochs.take(3000).count(), 3000);
        signal(&running.0, "TERM");
        assert_eq!(running.dies_of(), Some(15));
    }
}

/// A sweep of one endless run.
fn with_plan() -> Sandbox {
    let sandbox = Sandbox::with_bars();
    let plan = "data = 'bars.csv'\npreset = 'plain'\nhidden = 4\nepochs = 1000000";
    sandbox.write("plan.toml", plan);
    sandbox
}

fn run_folder(sandbox: &Sandbox) -> Option<PathBuf> {
    let mut runs = sandbox.path("sweep/runs").read_dir().ok()?;
    Some(runs.next()?.ok()?.path())
}

fn saved_steps(sandbox: &Sandbox) -> Option<u64> {
    let checkpoint = Checkpoint::load(run_folder(sandbox)?.join("checkpoint.safetensors"));
    Some(checkpoint.ok()?.steps())
}

/// Runs the sweep until it has saved more steps than before, and never fewer.
fn advance(sandbox: &Sandbox) -> Running {
    let before = saved_steps(sandbox);
    let mut running = Running::start(sandbox.command("sweep plan.toml --out sweep"));
    running.wait_until(|| {
        let steps = saved_steps(sandbox);
        assert!(steps >= before, "it started again");
        (steps > before.or(Some(0))).then_some(())
    });
    running
}

#[test]
fn a_signal_to_a_sweep_saves_its_runs() {
    let sandbox = with_plan();
    let running = advance(&sandbox);
    signal(&running.0, "TERM");
    assert_eq!(running.dies_of(), Some(15));
    let run = run_folder(&sandbox).unwrap();
    assert!(run.join("model.safetensors").exists());
    assert!(!run.join("result.json").exists() && !run.join(".lock").exists());
    advance(&sandbox);
}

#[cfg(target_os = "linux")]
#[test]
fn a_worker_that_is_signalled_or_killed_goes_on_from_its_checkpoint() {
    let sandbox = with_plan();
    for name in ["TERM", "KILL"] {
        let mut running = advance(&sandbox);
        let steps = saved_steps(&sandbox);
        let kill = format!(
            "kill -{name} $(cat /proc/{}/task/*/children)",
            running.0.id()
        );
        let sent = Command::new("sh").args(["-c", &kill]).status();
        assert!(sent.unwrap().success());
        assert_eq!(running.0.wait().unwrap().code(), Some(1));
        assert!(saved_steps(&sandbox) >= steps);
    }
    advance(&sandbox);
}

#[test]
fn a_run_of_a_sweep_starts_again_if_its_checkpoint_is_damaged() {
    let sandbox = with_plan();
    let running = advance(&sandbox);
    signal(&running.0, "TERM");
    assert_eq!(running.dies_of(), Some(15));
    let checkpoint = run_folder(&sandbox).unwrap().join("checkpoint.safetensors");
    std::fs::write(checkpoint, "half").unwrap();
    advance(&sandbox);
}
