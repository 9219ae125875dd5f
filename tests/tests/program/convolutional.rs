//! Convolutional stacks, from arrays and from folders of pictures.

use std::fs;

use burn_rbm_tests::{Draws, Sandbox, table};

use crate::{assert_close, number};

const SIDE: usize = 8;
const QUICK: &str = "--conv 4x3 --epochs 10 --batch-size 16";

/// A bar across or down a dark ground, in red. The colours of a pixel follow each other.
fn picture(index: usize, side: usize, draws: &mut Draws) -> Vec<u8> {
    let place = index / 2 % 6 + 1;
    let value = |at: usize| {
        let [line, column] = [at / 3 / side, at / 3 % side].map(|own| own * SIDE / side);
        let is_on = at.is_multiple_of(3)
            && place
                == if index.is_multiple_of(2) {
                    line
                } else {
                    column
                };
        (60.0 + 40.0 * draws.uniform()) as u8 + 120 * u8::from(is_on)
    };
    (0..3 * side * side).map(value).collect()
}

fn write_png(sandbox: &Sandbox, name: &str, side: usize, pixels: &[u8]) {
    let path = sandbox.path(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), side as u32, side as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(pixels)
        .unwrap();
}

/// The folder `bars`, and the same pictures in the same order as `bars.csv`.
fn with_pictures() -> Sandbox {
    let sandbox = Sandbox::empty();
    let mut draws = Draws::new(0);
    let mut rows = Vec::new();
    for (kind, class) in ["across", "down"].into_iter().enumerate() {
        for index in (kind..48).step_by(2) {
            rows.push(picture(index, SIDE, &mut draws));
            write_png(
                &sandbox,
                &format!("bars/{class}/{index:02}.PNG"),
                SIDE,
                &rows[rows.len() - 1],
            );
        }
    }
    sandbox.write("bars/notes.txt", "not a picture");
    sandbox.write("bars.csv", table(&rows));
    sandbox
}

#[test]
fn a_folder_trains_as_its_array_does_and_its_subfolders_are_classes() {
    let sandbox = with_pictures();
    sandbox
        .rbm(&format!("pretrain bars {QUICK} --hidden 6 --out stack"))
        .succeeded();
    sandbox
        .rbm(&format!(
            "pretrain bars.csv --image-shape 8x8x3 {QUICK} --hidden 6 --out of_rows"
        ))
        .succeeded();
    sandbox
        .rbm("pretrain --config stack/config.toml --out again")
        .succeeded();
    assert!(sandbox.bytes("again/model.safetensors") == sandbox.bytes("stack/model.safetensors"));
    sandbox
        .rbm("transform stack bars --out folder.npy")
        .succeeded();
    sandbox
        .rbm("transform of_rows bars.csv --out rows.npy")
        .succeeded();
    assert_eq!(sandbox.values("folder.npy"), sandbox.values("rows.npy"));
    assert!(sandbox.bytes("stack/filters.png").starts_with(b"\x89PNG"));

    let tuned = sandbox
        .rbm("finetune stack bars --depth 1 --epochs 60 --out net --json")
        .json();
    assert_eq!(number(&tuned, "/classifier/train_error"), 0.0);
    let mut draws = Draws::new(1);
    write_png(&sandbox, "new/large.png", 24, &picture(5, 24, &mut draws));
    write_png(
        &sandbox,
        "new/small.png",
        SIDE,
        &picture(6, SIDE, &mut draws),
    );
    let outcome = sandbox.rbm("predict net new --out labels.csv").succeeded();
    assert!(
        outcome.stderr.contains("1 of its 2 pictures were scaled"),
        "{outcome:#?}"
    );
    assert_eq!(
        sandbox.text("labels.csv"),
        "picture,label\nlarge.png,down\nsmall.png,across\n"
    );
}

#[test]
fn a_longer_run_resumes_and_the_export_takes_raw_pixels() {
    let sandbox = with_pictures();
    let call = "pretrain bars --conv 2x3/3 --schedule constant";
    sandbox
        .rbm(&format!("{call} --epochs 4 --out whole"))
        .succeeded();
    sandbox
        .rbm(&format!("{call} --epochs 2 --out parts"))
        .succeeded();
    sandbox
        .rbm("pretrain --resume --epochs 4 --out parts")
        .succeeded();
    assert!(sandbox.bytes("parts/model.safetensors") == sandbox.bytes("whole/model.safetensors"));

    sandbox.rbm("export whole --out out.npz").succeeded();
    sandbox
        .rbm("transform whole bars.csv --out features.npy")
        .succeeded();
    let [weight, bias] =
        ["weight", "bias"].map(|part| sandbox.values(&format!("out.npz:convolutions.0.{part}")));
    let pixels = sandbox.values("bars.csv");
    let input = |filter: usize, y: usize, x: usize| {
        let term = |at: usize| {
            weight[27 * filter + at] * pixels[((y + at / 3 % 3) * SIDE + x + at % 3) * 3 + at / 9]
        };
        bias[filter] + (0..27).map(term).sum::<f32>()
    };
    let pooled = |unit: usize| {
        let odds: f32 = (0..9)
            .map(|at| input(unit / 4, unit / 2 % 2 * 3 + at / 3, unit % 2 * 3 + at % 3).exp())
            .sum();
        odds / (1.0 + odds)
    };
    assert_close(
        &sandbox.values("features.npy")[..8],
        &Vec::from_iter((0..8).map(pooled)),
        1e-4,
    );
}

#[test]
fn what_convolutions_cannot_do_is_named() {
    let sandbox = with_pictures();
    sandbox
        .rbm("pretrain bars --conv 2x3 --epochs 1 --out stack")
        .succeeded();
    write_png(&sandbox, "splits/Train/cat/a.png", 1, &[0; 3]);
    sandbox.write("bars/down/broken.png", "\u{89}PNG");
    for (call, code, phrase) in [
        ("train bars.csv --conv 4x3 --out x", 2, "rbm pretrain"),
        ("pretrain bars.csv --conv 4by3 --out x", 2, "32x5,64x5"),
        ("pretrain bars.csv --conv 4x3 --out x", 1, "--image-shape"),
        (
            "pretrain bars.csv --conv 4x3 --image-shape 8x8 --out x",
            1,
            "64 values",
        ),
        (
            "pretrain bars.csv --conv 4x3,4x5 --image-shape 8x8x3 --out x",
            2,
            "layer 2",
        ),
        (
            "pretrain bars.csv --conv 4x3 --image-shape 8x8x3 --dropout 0.5 --out x",
            2,
            "dropout",
        ),
        ("pretrain bars --conv 4x3 --out x", 1, "broken.png"),
        (
            "pretrain splits --conv 4x3 --out x",
            1,
            "splits of the data",
        ),
        (
            "transform stack bars.csv --image-shape 3x8x8 --out x.npy",
            1,
            "takes 8 × 8 × 3",
        ),
        (
            "finetune stack bars.csv --autoencoder --out x",
            1,
            "autoencoder",
        ),
        ("sample stack --out x.npy", 1, "convolutional"),
        ("reconstruct stack bars.csv --out x.npy", 1, "convolutional"),
        ("plot stack --out x.svg", 1, "PNG"),
    ] {
        sandbox.rbm(call).failed(code, &[phrase]);
    }
}
