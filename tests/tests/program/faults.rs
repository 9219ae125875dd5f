//! Faults that the users of other RBM libraries have reported.

use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::{Device, TensorData};
use burn_rbm::{Backend, Generator, Rbm, RbmConfig, Schedule, TrainerConfig};
use burn_rbm_tests::Sandbox;

use crate::{assert_close, number};

fn device() -> Device {
    Backend::Flex.device().unwrap()
}

fn rows<const WIDTH: usize>(rows: &[[f32; WIDTH]]) -> Tensor<2> {
    let data = TensorData::new(rows.concat(), [rows.len(), WIDTH]);
    Tensor::from_data(data, &device())
}

fn values<const AXES: usize>(tensor: Tensor<AXES>) -> Vec<f32> {
    tensor.try_into_vec_as().unwrap()
}

/// How often the model turns each visible unit on, summed over all its states.
fn marginals<const WIDTH: usize>(rbm: &Rbm) -> [f32; WIDTH] {
    let state = |bits: usize| std::array::from_fn(|unit| (bits >> unit & 1) as f32);
    let states: Vec<[f32; WIDTH]> = (0..1 << WIDTH).map(state).collect();
    let energies = values(rbm.free_energy(rows(&states)).unwrap());
    let weights = Vec::from_iter(energies.iter().map(|energy| (-energy).exp()));
    std::array::from_fn(|unit| {
        let on = states.iter().zip(&weights);
        on.map(|(state, weight)| state[unit] * weight).sum::<f32>() / weights.iter().sum::<f32>()
    })
}

fn learned_marginals<const WIDTH: usize>(data: &[[f32; WIDTH]], batch_size: usize) -> [f32; WIDTH] {
    let config = TrainerConfig::new()
        .with_epochs(1500)
        .with_batch_size(batch_size)
        .with_schedule(Schedule::Linear);
    let rbm = RbmConfig::new(WIDTH, 2).init(&device()).unwrap();
    marginals(
        config
            .init()
            .unwrap()
            .fit(rbm, &rows(data))
            .unwrap()
            .model(),
    )
}

/// Its last column is on only in the three rows that do not fill a batch of 10.
fn thirteen_rows() -> [[f32; 3]; 13] {
    std::array::from_fn(|row| [row % 2 == 0, row % 13 != 5, row >= 10].map(f32::from))
}

const THEIR_MEANS: [f32; 3] = [7.0 / 13.0, 12.0 / 13.0, 3.0 / 13.0];

#[test]
fn a_short_last_batch_does_not_bend_the_marginals() {
    assert_close(&learned_marginals(&thirteen_rows(), 10), &THEIR_MEANS, 0.03);
}

#[test]
fn a_batch_may_be_larger_than_the_data() {
    assert_close(
        &learned_marginals(&thirteen_rows(), 500),
        &THEIR_MEANS,
        0.03,
    );
}

#[test]
fn one_row_is_learned() {
    let row = [1.0, 0.0, 1.0];
    assert_close(&learned_marginals(&[row], 10), &row, 0.03);
}

#[test]
fn one_column_is_learned() {
    let column = [[1.0], [0.0], [0.0], [0.0]];
    assert_close(&learned_marginals(&column, 10), &[0.25], 0.03);
}

#[test]
fn the_program_takes_one_row_and_one_column() {
    let sandbox = Sandbox::empty();
    for (name, table, expected) in [
        ("row", "a,b,c\n1,0,1\n", &[1.0, 0.0, 1.0][..]),
        ("column", "a\n1\n1\n1\n", &[1.0; 3]),
    ] {
        sandbox.write("x.csv", table);
        let train = format!("train x.csv --hidden 2 --epochs 200 --out {name}");
        sandbox.rbm(&train).succeeded();
        let reconstruct = format!("reconstruct {name} x.csv --out y.npy");
        sandbox.rbm(&reconstruct).succeeded();
        assert_close(&sandbox.values("y.npy"), expected, 0.1);
    }
}

/// With the same noise in every call, the model would learn that noise and not the means.
#[test]
fn repeated_calls_on_chunks_of_a_stream_learn_the_whole() {
    let chunks = [
        rows(&[[1.0, 0.0, 0.0], [1.0, 1.0, 0.0]]),
        rows(&[[1.0, 0.0, 1.0], [0.0, 0.0, 1.0]]),
    ];
    let mut rbm = RbmConfig::new(3, 2).init(&device()).unwrap();
    for call in 0..1000 {
        let rate = 0.05 * (1.0 - call as f64 / 1000.0);
        let config = TrainerConfig::new().with_epochs(1).with_learning_rate(rate);
        let trained = config.init().unwrap().fit(rbm, &chunks[call % 2]);
        rbm = trained.unwrap().into_model();
    }
    assert_close(&marginals::<3>(&rbm), &[0.75, 0.25, 0.5], 0.05);
}

#[test]
fn two_gibbs_steps_draw_independent_noise() {
    let rbm = RbmConfig::new(4000, 1).init(&device()).unwrap();
    let (start, mut generator) = (Tensor::zeros([1, 4000], &device()), Generator::new(0));
    let [first, second] =
        [(); 2].map(|()| values(rbm.gibbs(start.clone(), 1, &mut generator).unwrap()));
    let agreeing = first.iter().zip(&second).filter(|(a, b)| a == b).count();
    // Fair coins agree 2,000 times, with a deviation of 32.
    assert!((1870..2130).contains(&agreeing), "{agreeing}");
}

#[test]
fn the_free_energy_is_exact_at_a_weight_of_100() {
    let sandbox = Sandbox::empty();
    sandbox.write("w.csv", "100\n100\n-100\n");
    sandbox.write("b.csv", "0\n0\n0\n");
    sandbox.write("c.csv", "0\n");
    sandbox.write("x.csv", "1,1,0\n0,0,1\n1,0,1\n");
    let import = "import --weight w.csv --visible-bias b.csv --hidden-bias c.csv --out model";
    sandbox.rbm(import).succeeded();
    sandbox.rbm("score model x.csv --out f.npy").succeeded();
    let expected = [-200.0, 0.0, -std::f32::consts::LN_2];
    assert_close(&sandbox.values("f.npy"), &expected, 1e-4);
}

#[test]
fn a_learned_variance_stops_at_its_floor() {
    let sandbox = Sandbox::empty();
    // Two points can be fitted with no variance at all.
    sandbox.write(
        "x.csv",
        "a,b\n".to_owned() + &"-1.5,2.5\n1.5,-2.5\n".repeat(16),
    );
    let train = "train x.csv --hidden 2 --epochs 300 --learning-rate 0.2 --variance learned \
                 --visible gaussian --min-variance 0.2 --out run";
    sandbox.rbm(train).succeeded();
    sandbox.rbm("export run --out model.npz").succeeded();
    for log_variance in sandbox.values("model.npz:log_variance") {
        assert!(
            (0.1999..0.3).contains(&log_variance.exp()),
            "{log_variance}"
        );
    }
}

#[test]
fn the_same_rows_have_the_same_error_in_training_and_in_evaluation() {
    let sandbox = Sandbox::with_bars();
    let train = "train bars.csv --valid bars.csv --hidden 6 --epochs 5 --dropout 0.5 --out run";
    sandbox.rbm(train).succeeded();
    let report = sandbox.rbm("evaluate run bars.csv --json").json();
    let history = sandbox.dataset("run/history.csv");
    let columns = ["train_cross_entropy", "valid_cross_entropy"].map(|name| {
        let names = history.column_names().unwrap();
        names.iter().position(|each| each == name).unwrap()
    });
    let last = history.select(&[4]).matrix().to_vec();
    let expected = number(&report, "/cross_entropy") as f32;
    assert_close(&columns.map(|column| last[column]), &[expected; 2], 1e-4);
}

#[test]
fn data_from_minus_one_to_one_is_never_taken_for_probabilities() {
    let rbm = RbmConfig::new(2, 2).init(&device()).unwrap();
    let trainer = TrainerConfig::new().init().unwrap();
    let error = trainer.fit(rbm, &rows(&[[1.0, -1.0]])).err().unwrap();
    assert!(error.to_string().contains("-1"), "{error}");

    let sandbox = Sandbox::with_bars();
    sandbox.write("spins.csv", sandbox.text("bars.csv").replace('0', "-1"));
    let train = "--hidden 3 --epochs 2 --out";
    (sandbox.rbm(&format!("train spins.csv --visible bernoulli {train} run")))
        .failed(1, &["is -1", "--binarize"]);
    // Thresholded, they are the bars again.
    let [spins, bars] = ["spins", "bars"].map(|name| {
        let train =
            format!("train {name}.csv --visible bernoulli --binarize threshold {train} {name}");
        sandbox.rbm(&train).succeeded();
        sandbox
            .rbm(&format!("export {name} --out model.npz"))
            .succeeded();
        sandbox.values("model.npz:weight")
    });
    assert_eq!(spins, bars);
}

#[test]
fn a_stack_does_not_predict_one_class_for_everything() {
    let sandbox = Sandbox::with_bars();
    let table = "labelled.csv --label-column kind --id-column id";
    let pretrain = format!("pretrain {table} --hidden 24,16,16 --out stack");
    sandbox.rbm(&pretrain).succeeded();
    let finetune = format!("finetune stack {table} --out net --json");
    let run = sandbox.rbm(&finetune).json();
    assert_eq!(number(&run, "/classifier/train_error"), 0.0);

    // One that has not learned says so.
    let frozen =
        format!("finetune stack {table} --from-scratch --epochs 1 --learning-rate 1e-9 --out idle");
    let warnings = sandbox.rbm(&frozen).succeeded().stderr;
    assert!(
        warnings.contains("every training row the same label"),
        "{warnings}"
    );
}
