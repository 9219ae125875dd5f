//! Saved patches and preparations.

use std::fs;

use burn_rbm_data::patches::Preparation;
use burn_rbm_data::read;
use serde_json::{Value, json};

use super::*;
use crate::support::*;

fn zca(size: usize) -> Recipe {
    recipe(size).with_whitening(Whitening::Zca)
}

#[test]
fn a_saved_preparation_repeats_its_patches() {
    let folder = folder_with(&[("a.png", texture(30, 20, 0)), ("b.tif", texture(16, 40, 1))]);
    let pictures = Pictures::find([&folder]).unwrap();
    let shrinking = plain(4).with_max_side(Some(25)).unwrap();
    for (recipe, name) in [
        (recipe(5), "a.npy"),
        (zca(3), "b.csv"),
        (shrinking, "c.npy"),
    ] {
        let (patches, path) = (fit(&folder, recipe, 60).unwrap(), folder.path().join(name));
        patches.save(&path).unwrap();
        let saved = read(&path.to_str().unwrap().parse().unwrap(), &options()).unwrap();
        assert_eq!(saved.matrix().rows(), 60);
        assert_eq!(saved.matrix().to_vec(), patches.values());

        let preparation = Preparation::load(&Preparation::path_beside(&path)).unwrap();
        assert_eq!(&preparation, patches.preparation());
        let again = preparation.apply(&pictures, Sampling::new(60)).unwrap();
        assert_eq!(again.values(), patches.values());
    }
}

#[test]
fn applying_uses_the_files_numbers_and_fits_nothing() {
    let picture = GrayImage::from_raw(2, 2, vec![0, 0, 90, 90]).unwrap();
    let folder = folder_with(&[("a.png", picture)]);
    let path = folder.path().join("kept.json");
    let matrix = [[1, 0, 0, 1], [0, 2, 0, 0], [0, 0, 3, 0], [1, 0, 0, 4]];
    let kept = json!({
        "version": 1, "size": 2, "whiten": "zca", "contrast": 1, "max_side": null, "scale": 10,
        "zca": {"mean": [0.5, 0, 0, 0], "matrix": matrix},
    });
    fs::write(&path, kept.to_string()).unwrap();
    let pictures = Pictures::find([&folder]).unwrap();
    let patches = Preparation::load(&path)
        .unwrap()
        .apply(&pictures, Sampling::new(1));
    // The patch (−1, −1, 1, 1), less the mean, times the matrix, is (−½, −2, 3, 2½).
    // Contrast scaling removes its mean of ¾, which leaves a variance of 69/16.
    let scale = 10.0 / (69f32.sqrt() / 4.0 + 1.0);
    let expected = [-1.25, -2.75, 2.25, 1.75].map(|value| value * scale);
    let patches = patches.unwrap();
    assert_eq!(patches.values().len(), 4);
    for (found, expected) in patches.values().iter().zip(expected) {
        assert!((found - expected).abs() < 1e-5, "{found} and {expected}");
    }
}

#[test]
fn a_damaged_preparation_is_refused() {
    let folder = folder_with(&[("a.png", texture(30, 20, 0))]);
    let path = folder.path().join("kept.json");
    fit(&folder, zca(2), 50)
        .unwrap()
        .preparation()
        .save(&path)
        .unwrap();
    let text = fs::read_to_string(&path).unwrap();
    let sound: Value = serde_json::from_str(&text).unwrap();
    let refused = |text: &str, expected| {
        fs::write(&path, text).unwrap();
        assert_error(Preparation::load(&path), "kept.json");
        assert_error(Preparation::load(&path), expected);
    };
    for (pointer, value, expected) in [
        ("/version", json!(2), "has version 2"),
        ("/size", json!(3), "does not fit patches of 9 pixels"),
        ("/size", json!(u64::MAX), "size must be"),
        ("/whiten", json!("pca"), "unknown variant `pca`"),
        ("/whiten", json!("none"), "disagree"),
        ("/contrast", json!(-1), "contrast must be"),
        ("/max_side", json!(1), "max_side must be"),
        ("/scale", json!(0), "scale must be"),
        ("/scale", json!(1e39), "damaged"),
        ("/zca", Value::Null, "disagree"),
        ("/zca/mean", json!([0]), "does not fit"),
        ("/zca/matrix/2", json!([]), "does not fit"),
        ("/zca/matrix/0/1", json!(7), "not symmetric"),
        ("/zca/matrix/0/0", json!(1e39), "damaged"),
    ] {
        let mut changed = sound.clone();
        *changed.pointer_mut(pointer).unwrap() = value;
        refused(&changed.to_string(), expected);
    }
    refused(
        &text.replacen('{', "{\"gamma\":2,", 1),
        "unknown field `gamma`",
    );
    refused(
        &text.replace("\"contrast\":0.3,", ""),
        "missing field `contrast`",
    );
    refused(&text[..text.len() / 2], "damaged");
}

#[test]
fn saving_never_parts_patches_from_their_preparation() {
    let folder = folder_with(&[("a.png", texture(30, 20, 0))]);
    let path = |name: &str| folder.path().join(name);
    let [first, second] = [3, 4].map(|size| fit(&folder, recipe(size), 20).unwrap());
    second.save(&path("p.npy")).unwrap();
    first.save(&path("p.npy")).unwrap();
    assert_error(
        second.save(&path("p.csv")),
        "would replace the preparation of",
    );
    assert!(!path("p.csv").exists());
    first.save(&path("p.csv")).unwrap();
    assert_eq!(
        &Preparation::load(&path("p.preparation.json")).unwrap(),
        first.preparation()
    );

    fs::create_dir(path("q.preparation.json")).unwrap();
    assert_error(first.save(&path("q.npy")), "it is a folder");
    assert!(!path("q.npy").exists());
}
