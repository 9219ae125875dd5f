//! `pretrain` and `finetune`, and the other commands on what they make.

use burn_rbm_tests::Sandbox;

use crate::{assert_close, number};

const BARS: &str = "labelled.csv --id-column id --label-column kind";

fn with_stack() -> Sandbox {
    let sandbox = Sandbox::with_bars();
    let call = format!("pretrain {BARS} --hidden 16,12 --epochs 100 --batch-size 24 --out stack");
    sandbox.rbm(&call).succeeded();
    sandbox
}

/// What PyTorch's `nn.Linear` makes of the rows, with the arrays `name.weight` and `name.bias`.
fn linear(sandbox: &Sandbox, name: &str, rows: &[f32]) -> Vec<f32> {
    let [weight, bias] =
        ["weight", "bias"].map(|part| sandbox.values(&format!("out.npz:{name}.{part}")));
    let inputs = weight.len() / bias.len();
    let output = |row: &[f32], (weights, bias): (&[f32], &f32)| {
        bias + row
            .iter()
            .zip(weights)
            .map(|(value, weight)| value * weight)
            .sum::<f32>()
    };
    let units = || weight.chunks(inputs).zip(&bias);
    (rows.chunks(inputs))
        .flat_map(|row| units().map(move |unit| output(row, unit)))
        .collect()
}

fn sigmoid(values: Vec<f32>) -> Vec<f32> {
    values
        .iter()
        .map(|value| 1.0 / (1.0 + (-value).exp()))
        .collect()
}

#[test]
fn each_layer_has_its_own_settings_and_the_config_repeats_them() {
    let sandbox = Sandbox::with_bars();
    sandbox.write(
        "my.toml",
        "hidden = [8, 6, 4]\nepochs = 2\n[layer.3]\nepochs = 4\nvisible = \"gaussian\"\n",
    );
    let own = "--layer 2:sampler=pcd --layer 2:regularizer=entropy=0.01 --layer 2:epochs=3";
    let summary = sandbox
        .rbm(&format!(
            "pretrain bars.csv --config my.toml {own} --out one --json"
        ))
        .json();
    let epochs = [0, 1, 2].map(|layer| number(&summary, &format!("/layers/{layer}/epochs")));
    assert_eq!(epochs, [2.0, 3.0, 4.0]);
    let history = sandbox.text("one/history.csv");
    assert!(history.starts_with("layer,epoch,"), "{history}");
    let has_entropy = Vec::from_iter(history.lines().skip(1).map(|line| !line.ends_with(',')));
    assert_eq!(
        has_entropy,
        [false, false, true, true, true, false, false, false, false]
    );
    sandbox
        .rbm("pretrain --config one/config.toml --out two")
        .succeeded();
    assert_eq!(
        sandbox.bytes("one/model.safetensors"),
        sandbox.bytes("two/model.safetensors")
    );

    // The lowest layer is the RBM that `train` makes.
    sandbox
        .rbm("train bars.csv --preset pretrain --hidden 8 --epochs 2 --out alone")
        .succeeded();
    sandbox
        .rbm("transform alone bars.csv --out alone.npy")
        .succeeded();
    sandbox
        .rbm("transform one bars.csv --depth 1 --out lowest.npy")
        .succeeded();
    assert_eq!(sandbox.bytes("alone.npy"), sandbox.bytes("lowest.npy"));
}

#[test]
fn rows_without_a_label_pretrain_and_labels_come_back_as_given() {
    let sandbox = Sandbox::with_bars();
    let code = |row: usize| if row % 8 < 4 { "007" } else { "12.50" };
    let given = |row: usize| {
        if row < 16 {
            code(row)
        } else {
            ["", "NA"][row % 2]
        }
    };
    let (mut table, mut list) = (
        Vec::from_iter((0..16).map(|pixel| format!("p{pixel},"))).concat() + "code\n",
        String::new(),
    );
    for (row, line) in sandbox.text("bars.csv").lines().enumerate() {
        table += &format!("{line},{}\n", given(row));
        list += &format!("{}\n", given(row));
    }
    sandbox.write("some.csv", table);
    sandbox.write("list.txt", list);
    sandbox.write(
        "marks.txt",
        Vec::from_iter((0..96).map(|row| if row < 16 { code(row) } else { "-1" })).join("\n"),
    );
    let outcome = sandbox.rbm("pretrain some.csv --label-column code --hidden 16,12 --out stack");
    assert!(outcome.succeeded().stderr.contains("on 96 × 16 values"));

    let expected = Vec::from_iter((0..96).map(code)).join("\n") + "\n";
    for (run, data) in [
        ("column", "some.csv"),
        ("list", "bars.csv --labels list.txt"),
        ("marks", "bars.csv --labels marks.txt --unlabelled -1"),
    ] {
        let summary = sandbox
            .rbm(&format!(
                "finetune stack {data} --epochs 200 --out {run} --json"
            ))
            .json();
        assert_eq!(number(&summary, "/rows"), 16.0);
        let report = sandbox
            .rbm(&format!(
                "predict {run} some.csv --out {run}-found.txt --json"
            ))
            .json();
        assert_eq!(
            (
                sandbox.text(&format!("{run}-found.txt")),
                number(&report, "/error")
            ),
            (expected.clone(), 0.0)
        );
    }
    sandbox
        .rbm("finetune --config marks/config.toml --out again")
        .succeeded();
    assert_eq!(
        sandbox.bytes("marks/model.safetensors"),
        sandbox.bytes("again/model.safetensors")
    );
}

#[test]
fn exported_layers_give_the_same_outputs_from_raw_values() {
    let sandbox = Sandbox::with_bars();
    sandbox.write("raw.csv", sandbox.text("bars.csv").replace('1', "16"));
    sandbox.write("kinds.txt", "a\na\na\na\nb\nb\nb\nb\n".repeat(12));
    let raw = sandbox.values("raw.csv");
    let run = |calls: &[&str]| {
        calls
            .iter()
            .for_each(|call| drop(sandbox.rbm(call).succeeded()))
    };
    run(&[
        "pretrain raw.csv --divide-by 16 --hidden 9,5 --epochs 50 --out stack",
        "export stack --out out.npz",
        "transform stack raw.csv --out found.npy",
    ]);
    let first = |activate: fn(Vec<f32>) -> Vec<f32>| activate(linear(&sandbox, "layers.0", &raw));
    let expected = sigmoid(linear(&sandbox, "layers.1", &first(sigmoid)));
    assert_close(&sandbox.values("found.npy"), &expected, 1e-5);

    run(&[
        "finetune stack raw.csv --labels kinds.txt --activation relu --epochs 20 --out net",
        "export net --out out.npz",
        "predict net raw.csv --out labels.txt --probabilities found.npy",
    ]);
    let relu = |values: Vec<f32>| Vec::from_iter(values.iter().map(|value| value.max(0.0)));
    let logits = linear(
        &sandbox,
        "head",
        &relu(linear(&sandbox, "layers.1", &first(relu))),
    );
    let expected = logits
        .chunks(2)
        .flat_map(|pair| [pair[0] - pair[1], pair[1] - pair[0]]);
    assert_close(
        &sandbox.values("found.npy"),
        &sigmoid(expected.collect()),
        1e-5,
    );

    run(&[
        "finetune stack raw.csv --autoencoder --epochs 20 --out coder",
        "export coder --out out.npz",
        "reconstruct coder raw.csv --out found.npy",
    ]);
    let code = linear(&sandbox, "layers.1", &first(sigmoid));
    let expected = linear(
        &sandbox,
        "head.1",
        &sigmoid(linear(&sandbox, "head.0", &code)),
    );
    assert_close(&sandbox.values("found.npy"), &sigmoid(expected), 1e-5);

    let report = sandbox.rbm("evaluate coder raw.csv --json").json();
    let pairs = sandbox.values("found.npy").into_iter().zip(&raw);
    let error = pairs
        .map(|(found, raw)| (found - raw / 16.0).powi(2))
        .sum::<f32>()
        / 96.0;
    assert_close(&[number(&report, "/squared_error") as f32], &[error], 1e-4);
}

#[test]
fn fine_tuning_leaves_frozen_layers_and_goes_on_from_its_own_head() {
    let sandbox = with_stack();
    let tune = |model: &str, flags: &str| {
        let summary = sandbox
            .rbm(&format!("finetune {model} {BARS} {flags} --json"))
            .json();
        number(&summary, "/classifier/train_error")
    };
    assert_eq!(tune("stack", "--freeze 1 --epochs 200 --out net"), 0.0);
    assert_eq!(
        tune("net", "--epochs 1 --learning-rate 1e-9 --out more"),
        0.0
    );
    tune("stack", "--from-scratch --freeze 1 --epochs 1 --out random");
    let [stack, net, random] = ["stack", "net", "random"].map(|run| {
        sandbox
            .rbm(&format!(
                "transform {run} bars.csv --depth 1 --out {run}.npy"
            ))
            .succeeded();
        sandbox.values(&format!("{run}.npy"))
    });
    assert_close(&net, &stack, 1e-6);
    assert!(random.iter().zip(&stack).any(|(a, b)| (a - b).abs() > 0.5));
}

#[test]
fn a_stacks_samples_are_like_its_data() {
    let sandbox = Sandbox::empty();
    sandbox.write(
        "two.csv",
        "1,1,1,0,0,0,1,1,1\n0,0,0,1,1,1,0,0,0\n".repeat(20),
    );
    sandbox
        .rbm("pretrain two.csv --hidden 6,4 --epochs 400 --out stack")
        .succeeded();
    sandbox
        .rbm("sample stack --count 200 --gibbs-steps 20 --out rows.csv")
        .succeeded();
    let rows = sandbox.values("rows.csv");
    let is_data = |row: &&[f32]| (0..9).all(|unit| (row[unit] == row[0]) == (unit / 3 != 1));
    assert!(rows.len() == 200 * 9 && rows.chunks(9).filter(is_data).count() > 160);
    for call in ["sample stack --count 4", "plot stack --depth 2"] {
        sandbox.rbm(&format!("{call} --out grid.png")).succeeded();
        let decoder = png::Decoder::new(std::io::Cursor::new(sandbox.bytes("grid.png")));
        assert_eq!(decoder.read_info().unwrap().info().size(), (2 * 74, 2 * 74));
    }
}

#[test]
fn wrong_calls_are_refused_and_leave_nothing() {
    let sandbox = with_stack();
    sandbox
        .rbm(&format!("finetune stack {BARS} --epochs 1 --out net"))
        .succeeded();
    let before = sandbox.snapshot();
    for (call, code, phrase) in [
        ("pretrain bars.csv --out x", 2, "--hidden 500,500,2000"),
        ("pretrain bars.csv --hidden 4,0 --out x", 2, "at least 1"),
        (
            "pretrain bars.csv --hidden 4,3 --layer 3:epochs=1 --out x",
            2,
            "from 1 to 2",
        ),
        (
            "pretrain bars.csv --hidden 4,3 --layer 2:seed=1 --out x",
            2,
            "whole run",
        ),
        (
            "pretrain bars.csv --hidden 4,3 --layer 2:momentum=1 --out x",
            2,
            "layer 2: the momentum",
        ),
        (
            "pretrain bars.csv --hidden 4,3 --layer 2:visible=categorical --out x",
            2,
            "features of the layer below",
        ),
        (
            "pretrain bars.csv --hidden 4,3 --classifier --out x",
            2,
            "not for `rbm pretrain`",
        ),
        ("train bars.csv --hidden 4,3 --out x", 2, "rbm pretrain"),
        ("train bars.csv --init stack --out x", 1, "not a stack"),
        ("finetune stack bars.csv --out x", 2, "has no labels"),
        ("finetune stack --out x", 2, "MODEL DATA"),
        (
            &format!("finetune stack {BARS} --freeze 3 --out x"),
            2,
            "--freeze 3",
        ),
        (
            "finetune net bars.csv --autoencoder --out x",
            1,
            "no way down",
        ),
        (
            "transform stack bars.csv --depth 3 --out x.csv",
            2,
            "3 of 2",
        ),
        ("score stack bars.csv --out x.csv", 1, "--depth 1"),
        ("evaluate stack bars.csv --likelihood", 2, "--depth 1"),
        (
            "reconstruct net bars.csv --out x.csv",
            1,
            "no reconstruction",
        ),
        ("predict stack bars.csv --out x.csv", 1, "rbm finetune"),
        ("sample net --out x.csv", 1, "no distribution"),
        ("sample stack --count 0 --out x.csv", 2, "at least 1"),
    ] {
        sandbox.rbm(call).failed(code, &[phrase]);
    }
    assert!(sandbox.snapshot() == before);

    let wild = "pretrain bars.csv --hidden 4,3,2 --epochs 2 --layer 2:learning-rate=1e9 --out wild";
    sandbox.rbm(wild).failed(1, &["layer 2", "diverged"]);
    let kept = sandbox.rbm("evaluate wild bars.csv --json").json();
    assert_eq!(kept["widths"], serde_json::json!([4, 3]));
}
