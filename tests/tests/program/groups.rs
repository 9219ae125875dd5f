//! Groups of hidden units, their penalties, measures and pictures.

use std::io::Cursor;

use burn_rbm_tests::Sandbox;

use crate::{assert_close, number};

const TRAIN: &str = "train bars.csv --hidden 16 --epochs 3";

#[test]
fn a_run_its_history_and_evaluate_agree_on_the_stored_groups() {
    let sandbox = Sandbox::with_bars();
    let train = format!("{TRAIN} --groups ring:4 --regularizer topographic=2 --out run --json");
    let run = sandbox.rbm(&train).json();
    let report = sandbox.rbm("evaluate run bars.csv --json").json();
    assert_eq!(
        (&report["groups"], &report["order"]),
        (&"ring:4:2".into(), &run["topography"]["order"])
    );

    let history = sandbox.dataset("run/history.csv");
    let last = |name| {
        let values = history.matrix().select(&[2]).to_vec();
        values[history.find_column(name).unwrap()]
    };
    for (column, pointer, factor) in [
        ("topographic", "/tof", 2.0),
        ("tof", "/tof", 1.0),
        ("order_next", "/order/next", 1.0),
        ("weight_sparseness", "/weight_sparseness", 1.0),
        ("squared_error", "/squared_error", 1.0),
    ] {
        assert_close(
            &[last(column) / number(&report, pointer) as f32],
            &[factor],
            1e-3,
        );
    }

    let other = sandbox
        .rbm("evaluate run bars.csv --groups disjoint:4 --json")
        .json();
    assert!(other["order"]["next"].is_null() && other["tof"] != report["tof"]);
    sandbox
        .rbm("train bars.csv --init run --regularizer group-sparsity=0.1 --epochs 1 --out more")
        .succeeded();
}

#[test]
fn mean_activation_reaches_its_target_through_the_bias() {
    let sandbox = Sandbox::with_bars();
    let flags = "--regularizer mean-activation=50 --sparsity-target 0.15";
    let run = sandbox
        .rbm(&format!(
            "train bars.csv --hidden 16 {flags} --epochs 30 --out run --json"
        ))
        .json();
    assert_close(
        &[number(&run, "/train/mean_activation") as f32],
        &[0.15],
        0.01,
    );
}

#[test]
fn a_penalty_that_kills_most_units_draws_a_warning() {
    let sandbox = Sandbox::with_bars();
    for (run, strength, warns) in [("weak", 1e-4, false), ("strong", 1.0, true)] {
        let flags = format!("--groups disjoint:2 --regularizer group-weight={strength}");
        let outcome = sandbox
            .rbm(&format!(
                "train bars.csv --hidden 8 {flags} --epochs 30 --out {run}"
            ))
            .succeeded();
        assert_eq!(
            outcome.stderr.contains("killed most units"),
            warns,
            "{outcome:#?}"
        );
    }
}

#[test]
fn groups_that_do_not_fit_are_wrong_calls() {
    let sandbox = Sandbox::with_bars();
    for (flags, phrase) in [
        (
            "--groups disjoint:5",
            "a size of 1, 2, 4 or 8, or 15 or 20 hidden units",
        ),
        ("--groups hexagons", "ring:SIZE:STRIDE"),
        ("--regularizer group-sparsity=1", "needs --groups"),
        (
            "--mean-activation-reach bias",
            "needs --regularizer mean-activation",
        ),
    ] {
        sandbox
            .rbm(&format!("{TRAIN} {flags} --out run"))
            .failed(2, &[phrase]);
    }
    assert!(!sandbox.path("run").exists());
}

#[test]
fn the_map_has_each_filter_in_its_place_and_the_histogram_each_row() {
    let sandbox = Sandbox::with_bars();
    // Unit `j` has one weight, at pixel `j`.
    let identity = (0..256).map(|at| {
        ["0,", "1,", "0\n", "1\n"][usize::from(at % 17 == 0) + 2 * usize::from(at % 16 == 15)]
    });
    sandbox.write("weight.csv", identity.collect::<String>());
    sandbox.write("bias.csv", "0\n".repeat(16));
    let import =
        "import --weight weight.csv --visible-bias bias.csv --hidden-bias bias.csv --out model";
    sandbox.rbm(import).succeeded();
    sandbox
        .rbm("plot model --groups torus:2 --out map.png")
        .succeeded();

    let mut reader = png::Decoder::new(Cursor::new(sandbox.bytes("map.png")))
        .read_info()
        .unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let side = reader.next_frame(&mut bytes).unwrap().width as usize;
    let pixels = bytes.as_chunks::<3>().0;
    assert!(
        pixels.iter().any(|[red, _, blue]| red != blue),
        "no group is marked"
    );
    // The map is four tiles a side, after a margin of a few pixels.
    let centre = |tile: usize, pixel: usize| side - (side - 14) * (31 - 8 * tile - 2 * pixel) / 32;
    for (unit, pixel) in (0..256).map(|at| (at / 16, at % 16)) {
        let [grey, ..] = pixels[centre(unit / 4, pixel / 4) * side + centre(unit % 4, pixel % 4)];
        assert_eq!(
            grey,
            if unit == pixel { 255 } else { 128 },
            "unit {unit}, pixel {pixel}"
        );
    }

    sandbox
        .rbm("plot model --activations bars.csv --out bars.svg")
        .succeeded();
    // The probabilities are σ(0) and σ(1), and every unit has the same mean: three bars in all.
    let svg = sandbox.text("bars.svg");
    assert!(svg.contains("96 rows × 16 units") && svg.matches("#0072B2").count() == 3);
}
