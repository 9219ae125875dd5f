//! One model on several ranks. The oracle is one process.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use burn_rbm::{Checkpoint, ModelFile};
use burn_rbm_data::RowWriter;
use burn_rbm_tests::{Draws, Outcome, Sandbox, table};

use crate::{assert_close, number};

/// Open MPI's settings for any number of ranks, which talk over this machine's loopback alone.
const LOCAL: &str = "--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 \
    --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo --timeout 200";

/// Just over the size from which the ranks share a file.
const ROWS: usize = 43_001;
const COLUMNS: usize = 100;

/// A shell `script` on so many `ranks`. In it, `$RBM` is the program and `$RANK` the rank.
fn mpirun(sandbox: &Sandbox, ranks: usize, script: &str) -> Command {
    let program = std::env::var("RBM_MPI_BIN").unwrap();
    let mut command = sandbox.beside_rbm("mpirun");
    let script = format!("RBM={program}; RANK=$OMPI_COMM_WORLD_RANK; {script}");
    command.args(LOCAL.split_whitespace()).stdin(Stdio::null());
    command.args(["-n", &ranks.to_string(), "sh", "-c", &script]);
    command
}

fn together(sandbox: &Sandbox, ranks: usize, call: &str) -> Outcome {
    let script = format!("exec $RBM {call} --distributed");
    mpirun(sandbox, ranks, &script).output().unwrap().into()
}

fn model(sandbox: &Sandbox, run: &str) -> ModelFile {
    let device = burn_rbm::Backend::default().device().unwrap();
    ModelFile::load(sandbox.path(&format!("{run}/model.safetensors")), &device).unwrap()
}

fn weights(sandbox: &Sandbox, run: &str) -> Vec<f32> {
    let weight = model(sandbox, run).model().rbm().unwrap().weight();
    weight.try_into_vec_as().unwrap()
}

fn likelihood(sandbox: &Sandbox, run: &str, data: &str) -> f32 {
    let figures = sandbox.rbm(&format!("evaluate {run} {data} --likelihood --json"));
    number(&figures.json(), "/log_likelihood") as f32
}

/// The rows are sorted by class, so no rank's share is like the whole. `odd` may replace a cell.
fn write_array(sandbox: &Sandbox, name: &str, odd: impl Fn(usize, usize) -> Option<f32>) {
    let mut draws = Draws::new(0);
    let cell = |index: usize| {
        let [row, column] = [index / COLUMNS, index % COLUMNS];
        let is_own = column % 4 == 4 * row / ROWS;
        let bit = f32::from(draws.chance(if is_own { 0.9 } else { 0.1 }));
        odd(row, column).unwrap_or(bit)
    };
    let names = vec![String::new(); COLUMNS];
    let mut writer = RowWriter::create(&sandbox.path(name), ROWS, &names, None).unwrap();
    writer
        .write(&Vec::from_iter((0..ROWS * COLUMNS).map(cell)))
        .unwrap();
    writer.finish().unwrap();
}

#[track_caller]
fn assert_one_error(outcome: Outcome, code: i32, phrases: &[&str]) {
    assert_eq!(outcome.stderr.matches("error: ").count(), 1, "{outcome:#?}");
    outcome.failed(code, phrases);
}

#[test]
fn a_build_without_mpi_says_how_to_get_it() {
    let outcome = Sandbox::with_bars().rbm("train bars.csv --distributed --out run");
    outcome.failed(2, &["--distributed needs", "--features mpi"]);
}

#[test]
fn a_rank_keeps_out_of_a_folder_that_another_has_marked_where_locks_do_not_hold() {
    let sandbox = Sandbox::with_bars();
    fs::create_dir(sandbox.path("run")).unwrap();
    sandbox.write("run/.lock-7-0", "0");
    let as_rank = |rank| {
        let mut command = sandbox.command("train bars.csv --epochs 1 --hidden 4 --out run");
        command.envs([
            ("SLURM_JOB_ID", "7"),
            ("SLURM_STEP_ID", "0"),
            ("SLURM_PROCID", rank),
        ]);
        Outcome::from(command.output().unwrap())
    };
    as_rank("1").failed(1, &["another run is writing", "--distributed"]);
    as_rank("0").succeeded();
    assert!(!sandbox.path("run/.lock-7-0").exists());
}

#[test]
#[ignore = "needs Open MPI, and a build with the feature mpi as RBM_MPI_BIN"]
fn a_table_with_weights_and_gaps_gives_the_steps_and_the_likelihood_of_one_process() {
    let sandbox = Sandbox::empty();
    let mut draws = Draws::new(1);
    let mut row = |index: usize| {
        let mut cell = |column: usize| match draws.chance(0.1) {
            true => f64::NAN,
            false => f64::from(draws.chance(if column % 2 == index % 2 { 0.9 } else { 0.1 })),
        };
        let mut cells = Vec::from_iter((0..10).map(&mut cell));
        cells.push(0.5 + (index % 3) as f64);
        cells
    };
    for name in ["train.csv", "test.csv"] {
        sandbox.write(name, table(&Vec::from_iter((0..503).map(&mut row))));
    }
    let train = "train train.csv --weight-column c10 --preset plain --hidden 6 --sampler pcd \
        --chains 31 --centered --batch-size 100 --schedule linear --learning-rate 0.3";
    sandbox
        .rbm(&format!("{train} --epochs 1 --out step"))
        .succeeded();
    sandbox
        .rbm(&format!("{train} --epochs 100 --out run"))
        .succeeded();
    let expected = likelihood(&sandbox, "run", "test.csv");
    for ranks in 1..=3 {
        let [step, run] = ["step", "run"].map(|name| format!("{name}-{ranks}"));
        together(&sandbox, ranks, &format!("{train} --epochs 1 --out {step}")).succeeded();
        assert_close(&weights(&sandbox, &step), &weights(&sandbox, "step"), 1e-6);
        together(
            &sandbox,
            ranks,
            &format!("{train} --epochs 100 --out {run}"),
        )
        .succeeded();
        assert_close(&[likelihood(&sandbox, &run, "test.csv")], &[expected], 0.02);
    }
}

#[test]
#[ignore = "needs Open MPI, and a build with the feature mpi as RBM_MPI_BIN"]
fn the_ranks_read_their_shares_of_an_array_and_find_the_columns_of_the_whole() {
    let sandbox = Sandbox::empty();
    // Only the last rank sees that the first column is real, and only the first that there are gaps.
    write_array(&sandbox, "rows.npy", |row, column| match column {
        0 => (row > ROWS - 9000).then_some((row % 17) as f32 * 3.5),
        1 => (row < 100).then_some(f32::NAN),
        _ => None,
    });
    // With plain chains, the shares of these clusters would differ by nats from seed to seed.
    let train = "train rows.npy --hidden 8 --epochs 3 --batch-size 200 --sampler trajectory \
        --centered --learning-rate 0.1 --holdout 0.02";
    sandbox.rbm(&format!("{train} --out alone")).succeeded();
    let alone = model(&sandbox, "alone");
    let test = "rows.npy --rows 20000..22000";

    let bytes_read = [1, 2, 3].map(|ranks| {
        let run = format!("run-{ranks}");
        let script = format!("$RBM {train} --distributed --out {run} && cp /proc/$$/io io-$RANK");
        Outcome::from(mpirun(&sandbox, ranks, &script).output().unwrap()).succeeded();
        let found = model(&sandbox, &run);
        assert_eq!(found.model().input_layer(), alone.model().input_layer());
        let [means, expected] =
            [&found, &model(&sandbox, "run-1")].map(|file| file.base_rates().unwrap().means());
        assert_close(&means, &expected, 1e-5);
        let figure = likelihood(&sandbox, &run, test);
        assert_close(&[figure], &[likelihood(&sandbox, "alone", test)], 0.5);

        let counts = sandbox.text(&format!("io-{}", ranks - 1));
        let read: f64 = counts.split_whitespace().nth(1).unwrap().parse().unwrap();
        read
    });
    assert!(bytes_read[2] < 0.4 * bytes_read[0], "{bytes_read:?}");
}

#[test]
#[ignore = "needs Open MPI, and a build with the feature mpi as RBM_MPI_BIN"]
fn a_fault_on_any_rank_ends_all_with_one_message() {
    let sandbox = Sandbox::with_bars();
    write_array(&sandbox, "rows.npy", |row, _| {
        (row == ROWS - 1).then_some(5.0)
    });
    let outcome = together(&sandbox, 3, "train rows.npy --visible bernoulli --out run");
    assert_one_error(outcome, 1, &["rank 2: ", "row 43001"]);
    let outcome = together(&sandbox, 3, "train missing.csv --out run");
    assert_one_error(outcome, 1, &["missing.csv"]);
    let outcome = together(&sandbox, 3, "train bars.csv --no-such-flag --out run");
    assert_one_error(outcome, 2, &["--no-such-flag"]);

    sandbox.write("0.csv", sandbox.text("bars.csv"));
    sandbox.write("1.csv", sandbox.text("bars.csv").replacen('1', "0", 1));
    let script = "exec $RBM train $RANK.csv --distributed --out run";
    let outcome = mpirun(&sandbox, 2, script).output().unwrap().into();
    assert_one_error(outcome, 1, &["every rank must have the same"]);
    assert!(!sandbox.path("run").exists());

    let train = "train bars.csv --epochs 1 --out run";
    together(&sandbox, 2, train).succeeded();
    assert_one_error(together(&sandbox, 3, train), 1, &["already holds a run"]);
}

#[test]
#[ignore = "needs Open MPI, and a build with the feature mpi as RBM_MPI_BIN"]
fn a_killed_rank_ends_all_and_any_number_go_on_from_the_checkpoint() {
    let sandbox = Sandbox::empty();
    write_array(&sandbox, "rows.npy", |_, _| None);
    let train =
        "train rows.npy --preset plain --hidden 8 --sampler pcd --batch-size 1000 --out run";
    let script = format!("echo $$ > pid-$RANK; exec $RBM {train} --epochs 99999 --distributed");
    let mut job = mpirun(&sandbox, 3, &script)
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let saved = || Checkpoint::load(sandbox.path("run/checkpoint.safetensors"));
    while !saved().is_ok_and(|checkpoint| checkpoint.steps() > 0) {
        assert_eq!(job.try_wait().unwrap(), None, "it ended first");
        std::thread::sleep(Duration::from_millis(20));
    }
    let kill = format!("kill -KILL {}", sandbox.text("pid-1"));
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(job.wait().unwrap().code(), Some(128 + 9));

    let steps = saved().unwrap().steps();
    let epochs = steps / 44 + 1;
    let resume = |epochs| format!("train --out run --resume --epochs {epochs} --json");
    let outcome = together(&sandbox, 2, &resume(epochs));
    assert!(
        outcome
            .stderr
            .contains(&format!("resuming after {steps} steps"))
    );
    assert_eq!(number(&outcome.json(), "/ranks/count"), 2.0);
    let alone = sandbox.rbm(&resume(epochs + 1)).json();
    assert_eq!(number(&alone, "/steps"), 44.0 * (epochs + 1) as f64);
}

#[test]
#[ignore = "needs Open MPI, and a build with the feature mpi as RBM_MPI_BIN"]
fn without_the_flag_one_rank_alone_writes_the_folder() {
    let sandbox = Sandbox::with_bars();
    let script = "$RBM train bars.csv --hidden 4 --seed $RANK --out run && echo won $RANK; true";
    let outcome = Outcome::from(mpirun(&sandbox, 3, script).output().unwrap());
    let winners = outcome
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("won "));
    let [winner] = Vec::from_iter(winners)[..] else {
        panic!("{outcome:#?}");
    };
    assert!(
        sandbox
            .text("run/config.toml")
            .contains(&format!("\nseed = {winner}\n"))
    );
}
