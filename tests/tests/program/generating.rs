//! `rbm sample` and `rbm impute`, and data with gaps.

use burn_rbm_tests::Sandbox;

use crate::number;

const TRAIN: &str = "--preset generative --hidden 8 --batch-size 30 --epochs 150 --learning-rate 0.3 --regularizer weight-decay=0";

/// Two kinds of tree, each with its own leaves, cones and height. `lost` says which cells are empty.
fn trees(lost: impl Fn(usize, usize) -> bool) -> String {
    let mut text = "Trees of the park\r\nid;leaf;cones;height;kind\r\n".to_owned();
    for row in 0..120 {
        let (leaf, cones, height, kind) = match row % 3 {
            0 => ("needle", "yes", 30, "fir"),
            _ => ("lobed", "no", 10, "oak"),
        };
        let cells = [
            leaf.to_owned(),
            cones.to_owned(),
            format!("{height},{}0", row % 7),
        ];
        let kept = |(column, cell): (usize, String)| {
            if lost(row, column) {
                String::new()
            } else {
                cell
            }
        };
        let cells = Vec::from_iter(cells.into_iter().enumerate().map(kept));
        text += &format!("t{row:03};{};{kind}\r\n", cells.join(";"));
    }
    text
}

fn with_trees() -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("gaps.csv", trees(|row, column| row % 5 == column));
    sandbox.write("whole.csv", trees(|_, _| false));
    sandbox
}

#[test]
fn a_model_of_rows_with_gaps_fills_them_and_keeps_the_rest() {
    let sandbox = with_trees();
    let train =
        format!("train gaps.csv --id-column id --label-column kind {TRAIN} --out run --json");
    assert_eq!(
        number(
            &sandbox.rbm(&train).json(),
            "/probe/features/validation_error"
        ),
        0.0
    );
    let result = sandbox
        .rbm("impute run gaps.csv --id-column id --out filled.csv --json")
        .json();
    assert_eq!(result["filled"], 72);

    let [filled, whole] = ["filled.csv", "whole.csv"].map(|name| sandbox.text(name));
    assert_eq!(filled.matches("\r\n").count(), 122);
    for (line, (found, expected)) in filled.lines().zip(whole.lines()).enumerate() {
        if line < 2 || (line - 2) % 5 != 2 {
            assert_eq!(found, expected);
            continue;
        }
        let height = |line: &str| {
            line.split(';')
                .nth(3)
                .unwrap()
                .replace(',', ".")
                .parse::<f32>()
                .unwrap()
        };
        assert!(
            (height(found) - height(expected)).abs() < 3.0 && !found.contains('.'),
            "{found}"
        );
    }

    // The other commands see a gap as what the rest of its row says.
    let [with_gaps, without] = ["gaps", "whole"].map(|name| {
        sandbox
            .rbm(&format!(
                "reconstruct run {name}.csv --id-column id --out {name}.npy"
            ))
            .succeeded();
        sandbox.values(&format!("{name}.npy"))
    });
    for (found, expected) in with_gaps.chunks(4).zip(without.chunks(4)) {
        crate::assert_close(&found[..3], &expected[..3], 0.2);
    }
}

#[test]
fn samples_keep_what_is_fixed_and_draw_what_goes_with_it() {
    let sandbox = with_trees();
    let train = format!(
        "train whole.csv --id-column id --label-column kind {TRAIN} --classifier generative --out run"
    );
    sandbox.rbm(&train).succeeded();
    for flags in [
        "--class fir",
        "--fix leaf=needle",
        "--fix 2=yes --fix height=30 --temperatures 5",
    ] {
        let sample =
            format!("sample run {flags} --gibbs-steps 100 --count 50 --out rows.csv --json");
        let result = sandbox.rbm(&sample).json();
        assert_eq!(
            result["swap_rates"].as_array().map(Vec::len),
            flags.contains("temp").then_some(4)
        );
        let text = sandbox.text("rows.csv");
        assert!(text.starts_with("leaf,cones,height,kind\n"), "{text}");
        let is_fir = |line: &&str| line.starts_with("needle,1,") && line.ends_with(",fir");
        assert!(text.lines().filter(is_fir).count() >= 45, "{flags}: {text}");
    }
    for (flags, code, phrase) in [
        ("--class elm --out x.csv", 2, "\"fir\", \"oak\""),
        ("--fix leaf=round --out x.csv", 2, "\"lobed\", \"needle\""),
        ("--fix cones=2 --out x.csv", 2, "0 or 1"),
        ("--fix bark=1 --out x.csv", 2, "no such column"),
        ("--fix cones=1 --count 4000000000 --out x.png", 2, "memory"),
        ("--out x.npy", 1, "write .csv"),
    ] {
        sandbox
            .rbm(&format!("sample run {flags}"))
            .failed(code, &[phrase]);
    }
}

#[test]
fn gaps_in_bytes_are_filled_with_bytes() {
    let sandbox = Sandbox::empty();
    sandbox.write("whole.csv", "255,255,0\n0,0,255\n".repeat(30));
    sandbox.write("gaps.csv", "255,NA,0\nNA,0,NA\n");
    for (flags, out) in [("", "scaled"), ("--threshold 100", "cut")] {
        sandbox
            .rbm(&format!("train whole.csv {TRAIN} {flags} --out {out}"))
            .succeeded();
        for fill in ["", "--sample"] {
            sandbox
                .rbm(&format!("impute {out} gaps.csv {fill} --out filled.csv"))
                .succeeded();
            assert_eq!(
                sandbox.text("filled.csv"),
                "255,255,0\n0,0,255\n",
                "{flags} {fill}"
            );
        }
    }
    sandbox
        .rbm("impute cut gaps.csv --out gaps.csv")
        .failed(2, &["is an input"]);
    sandbox.write("empty.csv", "a,b,c\n1,,0\n0,NA,1\n");
    sandbox
        .rbm("train empty.csv --out run")
        .failed(1, &["\"b\" has no values"]);
}

#[test]
fn stacks_and_classifiers_train_on_gaps() {
    let sandbox = with_trees();
    let data = "gaps.csv --id-column id --label-column kind";
    sandbox
        .rbm(&format!(
            "pretrain {data} --hidden 8,6 --epochs 30 --out stack"
        ))
        .succeeded();
    for run in [
        format!("finetune stack {data} --epochs 20 --out network"),
        format!("train {data} --classifier discriminative --hidden 8 --epochs 10 --out classifier"),
    ] {
        let run = sandbox.rbm(&format!("{run} --json")).json();
        assert_eq!(number(&run, "/classifier/train_error"), 0.0);
    }
}

#[test]
fn tempering_reports_its_swap_rates() {
    let sandbox = Sandbox::with_bars();
    let run = "train bars.csv --preset plain --hidden 8 --temperatures 4 --chains 7 --averaging 0.5 --out run --json";
    let run = sandbox.rbm(run).json();
    let rates = Vec::from_iter((0..3).map(|pair| number(&run, &format!("/swap_rates/{pair}"))));
    let history = sandbox.text("run/history.csv");
    let last: f64 = history
        .trim_end()
        .rsplit(',')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!(
        history.contains(",swap_rate_mean,swap_rate_lowest\n"),
        "{history}"
    );
    assert!((last - rates.iter().copied().fold(1.0, f64::min)).abs() < 1e-6 && last > 0.1);
    sandbox
        .rbm("train --config run/config.toml --sampler cd --out again")
        .succeeded();
    sandbox
        .rbm("train bars.csv --preset plain --chains 7 --out wrong")
        .failed(2, &["chains"]);
}
