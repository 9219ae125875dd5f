//! `rbm patches`.

use std::fs;

use burn_rbm_tests::Sandbox;
use serde_json::json;

use crate::assert_close;

fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> u32) -> Vec<u8> {
    let pixels = (0..width * height).map(|at| pixel(at % width, at / width) as u8);
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, width, height)
        .write_header()
        .unwrap();
    writer.write_image_data(&Vec::from_iter(pixels)).unwrap();
    writer.finish().unwrap();
    bytes
}

/// Two rough pictures in `photos/`, and the smooth `ramp.png`.
fn with_pictures() -> Sandbox {
    let sandbox = Sandbox::empty();
    fs::create_dir_all(sandbox.path("photos/more")).unwrap();
    sandbox.write("photos/a.PNG", png(40, 30, |x, y| x * x * y % 251));
    sandbox.write("photos/more/b.png", png(20, 24, |x, y| x * y * y % 241));
    sandbox.write("ramp.png", png(30, 30, |x, _| 8 * x));
    sandbox
}

fn variance(values: &[f32]) -> f32 {
    let squares: f64 = values.iter().map(|&value| f64::from(value).powi(2)).sum();
    (squares / values.len() as f64) as f32
}

#[test]
fn the_defaults_give_standardized_rows_and_the_same_bytes() {
    let sandbox = with_pictures();
    let outcome = sandbox.rbm("patches photos --out a.npy").succeeded();
    assert!(
        outcome
            .stdout
            .contains("20000 patches of 14 × 14 from 2 pictures")
    );
    let values = sandbox.values("a.npy");
    assert_eq!(values.len(), 20_000 * 196);
    assert_close(&[variance(&values)], &[1.0], 1e-5);
    assert!(
        values
            .chunks(196)
            .all(|patch| patch.iter().sum::<f32>().abs() < 1e-3)
    );

    for arguments in ["b.npy", "c.npy --seed 0", "d.npy --seed 1", "e.csv"] {
        sandbox
            .rbm(&format!("patches photos --count 50 --out {arguments}"))
            .succeeded();
    }
    assert_eq!(sandbox.bytes("b.npy"), sandbox.bytes("c.npy"));
    assert_ne!(sandbox.bytes("b.npy"), sandbox.bytes("d.npy"));
    assert_eq!(sandbox.values("b.npy"), sandbox.values("e.csv"));
}

#[test]
fn notes_and_json_count_the_pictures() {
    let sandbox = with_pictures();
    sandbox.write("photos/._a.PNG", "resource fork");
    sandbox.write("photos/notes.txt", "holiday");
    let call = "patches photos --size 4 --count 10 --max-side 32 --out a.npy";
    let notes = sandbox.rbm(call).succeeded().stderr;
    assert!(notes.contains("passed over 2 files") && notes.contains("shrank 1 picture"));
    let quiet = sandbox.rbm(&format!("{call} --json --quiet"));
    assert_eq!(quiet.stderr, "");
    let expected = json!({
        "out": "a.npy", "preparation": "a.preparation.json", "count": 10, "size": 4,
        "pictures": 2, "shrunk": 1, "passed_over": 2, "skipped": [],
    });
    assert_eq!(quiet.json(), expected);
}

#[test]
fn like_repeats_a_preparation_and_fits_nothing() {
    for whiten in ["frequency", "zca", "none"] {
        let sandbox = with_pictures();
        let patches = |arguments: &str| {
            sandbox
                .rbm(&format!("patches --count 200 {arguments}"))
                .succeeded()
        };
        let recipe = format!("--size 4 --whiten {whiten} --contrast none --max-side 0");
        patches(&format!("photos {recipe} --out a.npy"));
        patches("photos --like a.npy --out b.npy");
        patches(&format!(
            "photos {recipe} --like a.preparation.json --out c.npy"
        ));
        assert_eq!(sandbox.bytes("a.npy"), sandbox.bytes("b.npy"));
        assert_eq!(sandbox.bytes("a.npy"), sandbox.bytes("c.npy"));

        patches("ramp.png --like a.npy --out new.npy");
        assert_eq!(
            sandbox.text("new.preparation.json"),
            sandbox.text("a.preparation.json")
        );
        // Fitting again would give these smooth patches a variance of 1.
        assert!(variance(&sandbox.values("new.npy")) < 0.5, "{whiten}");
    }
}

#[test]
fn bad_pictures_are_named_before_anything_is_written() {
    let sandbox = with_pictures();
    let call = "patches photos --count 40 --out";
    sandbox.rbm(&format!("{call} clean.npy")).succeeded();
    sandbox.write("photos/cut.png", &sandbox.bytes("ramp.png")[..60]);
    sandbox.write("photos/flat.png", png(20, 20, |_, _| 9));
    sandbox.write("photos/tiny.png", png(13, 20, |x, _| x));
    let names_all = |stderr: &str, start: &str| {
        for name in ["cut.png", "flat.png", "tiny.png"] {
            let names_it = |line: &str| line.starts_with(start) && line.contains(name);
            assert!(stderr.lines().any(names_it), "{stderr}");
        }
    };

    let before = sandbox.snapshot();
    let refused = sandbox.rbm(&format!("{call} clean.npy"));
    names_all(&refused.stderr, "error: ");
    refused.failed(1, &["3 pictures", "--skip-bad"]);
    sandbox
        .rbm("patches photos/flat.png --skip-bad --out a.npy")
        .failed(1, &["no other"]);
    sandbox
        .rbm("patches nowhere --skip-bad --out a.npy")
        .failed(1, &["nowhere"]);
    assert_eq!(sandbox.snapshot(), before);

    let skipping = sandbox.rbm(&format!("{call} a.npy --skip-bad --quiet"));
    names_all(&skipping.succeeded().stderr, "warning: ");
    assert_eq!(sandbox.bytes("a.npy"), sandbox.bytes("clean.npy"));
}

#[test]
fn wrong_calls_and_bad_preparations_change_nothing() {
    let sandbox = with_pictures();
    sandbox
        .rbm("patches photos --size 4 --count 9 --out a.npy")
        .succeeded();
    sandbox.write("picture.npy", sandbox.bytes("ramp.png"));
    sandbox.write("later.json", r#"{"version": 2}"#);
    let before = sandbox.snapshot();
    for (arguments, code, phrase) in [
        ("--out b.png", 2, "must end in .npy or .csv"),
        ("--out b.npy --size 1", 2, "--size must be"),
        ("--out b.npy --count 0", 2, "--count must be"),
        ("--out b.npy --count 99999999999999", 2, "--count must be"),
        ("--out b.npy --contrast -1", 2, "--contrast must be"),
        ("--out b.npy --contrast high", 2, "a number, or none"),
        ("--out b.npy --max-side 5", 2, "--max-side must be"),
        ("--out b.npy --like a.npy --size 14", 2, "with --size 4"),
        (
            "--out b.npy --like a.npy --whiten zca",
            2,
            "with --whiten frequency",
        ),
        (
            "--out b.npy --like a.npy --contrast none",
            2,
            "with --contrast 0.3",
        ),
        (
            "--out b.npy --like a.npy --max-side 0",
            2,
            "with --max-side 512",
        ),
        ("--out a.npy --like a.npy", 2, "is an input"),
        ("picture.npy --out picture.npy", 2, "is an input"),
        (
            "--out b.npy --like picture.npy",
            1,
            "picture.preparation.json",
        ),
        ("--out b.npy --like later.json", 1, "version 2"),
        ("--out nowhere/b.npy --count 9", 1, "folder does not exist"),
    ] {
        sandbox
            .rbm(&format!("patches photos {arguments}"))
            .failed(code, &[phrase]);
    }
    assert_eq!(sandbox.snapshot(), before);
}
