//! Files that do not fit in memory. The oracle is the same command with enough of it.

use burn_rbm::{Generator, ModelFile};
use burn_rbm_data::RowWriter;
use burn_rbm_tests::{Outcome, Sandbox};

use crate::{assert_close, number};

const NOTE: &str = "too large to hold in memory";
const CLASSES: usize = 4;
const ROWS: usize = 4000;

/// With memory for blocks of one row, so that a window holds a sixteenth of the file.
fn streamed(sandbox: &Sandbox, call: &str) -> Outcome {
    let mut command = sandbox.command(call);
    let output = command.env("RBM_MEMORY_LIMIT", "9000").output().unwrap();
    let outcome = Outcome::from(output).succeeded();
    assert!(outcome.stderr.contains(NOTE), "{}", outcome.stderr);
    outcome
}

/// In memory, and streamed. `{}` stands for a name that tells the two apart.
fn both(sandbox: &Sandbox, call: &str) -> [Outcome; 2] {
    let held = sandbox.rbm(&call.replace("{}", "held")).succeeded();
    assert!(!held.stderr.contains(NOTE));
    [held, streamed(sandbox, &call.replace("{}", "streamed"))]
}

/// `cell` gets a row's class, the column and a uniform number. The rows are sorted by class.
fn write(sandbox: &Sandbox, name: &str, columns: usize, cell: impl Fn(usize, usize, f32) -> f32) {
    let count = ROWS * columns;
    let ranks = Generator::new(name.len() as u64).permutation(count);
    let value = |(index, rank): (usize, usize)| {
        let class = index * CLASSES / count;
        cell(class, index % columns, rank as f32 / count as f32)
    };
    let names = vec![String::new(); columns];
    let mut writer = RowWriter::create(&sandbox.path(name), ROWS, &names, None).unwrap();
    let values = Vec::from_iter(ranks.into_iter().enumerate().map(value));
    writer.write(&values).unwrap();
    writer.finish().unwrap();
}

/// Each class has columns of its own that are mostly on.
fn bit(class: usize, column: usize, uniform: f32) -> f32 {
    let chance = if column % CLASSES == class { 0.9 } else { 0.1 };
    f32::from(uniform < chance)
}

fn model(sandbox: &Sandbox, run: &str) -> ModelFile {
    let device = burn_rbm::Backend::default().device().unwrap();
    ModelFile::load(sandbox.path(&format!("{run}/model.safetensors")), &device).unwrap()
}

#[test]
fn a_file_sorted_by_class_reaches_the_same_likelihood() {
    let sandbox = Sandbox::empty();
    write(&sandbox, "train.npy", 12, bit);
    write(&sandbox, "test.npy", 12, bit);
    let train = "train train.npy --preset plain --hidden 6 --epochs 8 --batch-size 20 \
        --learning-rate 0.3 --schedule linear --out {}";
    both(&sandbox, train);
    let evaluate = "evaluate {} test.npy --likelihood --json";
    let [held, streamed] =
        both(&sandbox, evaluate).map(|outcome| number(&outcome.json(), "/log_likelihood") as f32);
    // Independent columns reach −7.3, and the truth has about −5.3.
    assert!(held > -5.4, "{held}");
    assert_close(&[streamed], &[held], 0.05);
}

#[test]
fn columns_with_gaps_get_the_same_types_statistics_and_outputs() {
    let sandbox = Sandbox::empty();
    write(
        &sandbox,
        "mixed.npy",
        6,
        |class, column, uniform| match column {
            0 | 1 if ((uniform * 1e4) as usize).is_multiple_of(40) => f32::NAN,
            0 => 50.0 + 10.0 * class as f32 + 8.0 * uniform,
            1 | 2 => bit(class, column, uniform),
            3 => 2.0 * bit(class, column, uniform) - 1.0,
            4 => 3.0,
            _ => uniform - class as f32,
        },
    );
    let train = "train mixed.npy --rows 500..3500 --holdout 0.2 --hidden 3 --epochs 1 \
        --batch-size 200 --out {}";
    both(&sandbox, train);
    let [held, streamed] = ["held", "streamed"].map(|run| model(&sandbox, run));
    assert_eq!(held.model().input_layer(), streamed.model().input_layer());
    assert_eq!(held.codings(), streamed.codings());
    let means = |file: &ModelFile| file.base_rates().unwrap().means();
    assert_close(&means(&streamed), &means(&held), 1e-4);

    both(&sandbox, "transform held mixed.npy --out {}.npy");
    let [held, streamed] = ["held.npy", "streamed.npy"].map(|name| sandbox.values(name));
    assert_close(&streamed, &held, 0.1);
    let same = held.iter().zip(&streamed).filter(|(a, b)| a == b).count();
    assert!(same > held.len() * 9 / 10, "rows without gaps draw nothing");
}

#[test]
fn a_resumed_run_repeats_the_unbroken_one_and_knows_its_data() {
    let sandbox = Sandbox::empty();
    write(&sandbox, "train.npy", 12, bit);
    let train = "train train.npy --preset plain --hidden 3 --batch-size 300 --holdout 0.1 --resume";
    streamed(&sandbox, &format!("{train} --epochs 3 --out whole"));
    streamed(&sandbox, &format!("{train} --epochs 1 --out broken"));
    streamed(&sandbox, &format!("{train} --epochs 3 --out broken"));
    assert!(sandbox.bytes("whole/model.safetensors") == sandbox.bytes("broken/model.safetensors"));

    both(&sandbox, "score whole train.npy --out {}.npy");
    assert_eq!(sandbox.bytes("held.npy"), sandbox.bytes("streamed.npy"));

    write(&sandbox, "train.npy", 12, |_, column, uniform| {
        bit(0, column, uniform)
    });
    let mut resume = sandbox.command(&format!("{train} --epochs 4 --out broken"));
    let output = resume.env("RBM_MEMORY_LIMIT", "9000").output().unwrap();
    Outcome::from(output).failed(1, &["the training data is not the same"]);
}

#[test]
fn a_limit_that_is_no_number_is_refused() {
    let sandbox = Sandbox::with_bars();
    let mut train = sandbox.command("train bars.csv --out run");
    let output = train.env("RBM_MEMORY_LIMIT", "lots").output().unwrap();
    Outcome::from(output).failed(2, &["RBM_MEMORY_LIMIT must be a number of bytes"]);
}
