//! What the steps of a recipe do to the pixels.

use std::collections::HashSet;
use std::f32::consts::TAU;

use image::imageops::crop_imm;

use super::*;
use crate::support::*;

#[test]
fn patches_are_the_windows_of_the_picture_scaled_by_their_contrast() {
    let picture = texture(5, 4, 0);
    let folder = folder_with(&[("a.png", picture.clone())]);
    let patches = fit(&folder, recipe(3).with_whitening(Whitening::None), 200).unwrap();
    assert!((deviation(patches.values()) - 1.0).abs() < 1e-6);

    let whole = standardized(picture.to_vec());
    let windows = (0..6).map(|place| {
        let pixels = (0..9).map(|at| whole[(place / 3 + at / 3) * 5 + place % 3 + at % 3]);
        let mean = pixels.clone().sum::<f32>() / 9.0;
        let centered = Vec::from_iter(pixels.map(|pixel| pixel - mean));
        let divisor = deviation(&centered) + 0.3;
        Vec::from_iter(centered.iter().map(|pixel| pixel / divisor))
    });
    let windows = Vec::from_iter(windows);
    let mut expected: Vec<f32> = Vec::new();
    let mut places = HashSet::new();
    for patch in patches.values().chunks(9) {
        let likeness = |&place: &usize| {
            let products = patch.iter().zip(&windows[place]).map(|(a, b)| a * b);
            (1e3 * products.sum::<f32>() / deviation(&windows[place])) as i32
        };
        let place = (0..6).max_by_key(likeness).unwrap();
        places.insert(place);
        expected.extend(&windows[place]);
    }
    assert_eq!(places.len(), 6);
    assert_close(patches.values(), &standardized(expected), 1e-4);
}

#[test]
fn pictures_have_equal_shares_in_a_seeded_order() {
    let rising = GrayImage::from_fn(100, 40, |x, _| [x as u8].into());
    let falling = GrayImage::from_fn(9, 5, |x, _| [200 - x as u8].into());
    let folder = folder_with(&[("a.png", rising), ("b.png", falling)]);
    let rises = |seed| {
        let sampling = Sampling::new(401).with_seed(seed);
        let patches = plain(2)
            .fit(&Pictures::find([&folder]).unwrap(), sampling)
            .unwrap();
        Vec::from_iter(patches.values().chunks(4).map(|patch| patch[1] > patch[0]))
    };
    let count = |rises: &[bool]| rises.iter().filter(|&&rises| rises).count();
    assert_eq!(count(&rises(0)), 200);
    // Four standard deviations of a fair shuffle.
    assert!(count(&rises(0)[..200]).abs_diff(100) <= 20);
    assert_eq!(rises(0), rises(0));
    assert_ne!(rises(0), rises(1));
}

#[test]
fn zca_decorrelates_the_pixels() {
    let folder = folder_with(&[("a.png", texture(60, 60, 0))]);
    // Patches have no mean, so white ones have the covariance I − 1/16, scaled to a diagonal of 1.
    let distance_from_white = |whitening| {
        let patches = fit(&folder, recipe(4).with_whitening(whitening), 2000).unwrap();
        let errors = (0..256).map(|entry| {
            let (i, j) = (entry / 16, entry % 16);
            let products = patches.values().chunks(16).map(|patch| patch[i] * patch[j]);
            (products.sum::<f32>() / 2000.0 - if i == j { 1.0 } else { -1.0 / 15.0 }).abs()
        });
        errors.fold(0.0, f32::max)
    };
    assert!(distance_from_white(Whitening::None) > 0.3);
    assert!(distance_from_white(Whitening::Zca) < 0.03);
}

#[test]
fn shrinking_keeps_coarse_waves_and_removes_fine_ones() {
    let wave = |x: u32, period: f32| (TAU * (x as f32 + 0.5) / period).cos();
    let picture = GrayImage::from_fn(96, 96, |x, y| {
        [(128.0 + 60.0 * (wave(x, 48.0) + wave(y, 3.0))) as u8].into()
    });
    let small = crop_imm(&picture, 0, 0, 24, 24).to_image();
    let folder = folder_with(&[("large.png", picture), ("small.png", small)]);
    let recipe = plain(24).with_max_side(Some(24)).unwrap();
    let patches = fit(folder.path().join("large.png"), recipe, 1).unwrap();
    let expected = standardized((0..24 * 24).map(|at| wave(at % 24, 12.0)));
    // The filter is cut short at the top and the bottom.
    let inner = 3 * 24..21 * 24;
    assert_close(&patches.values()[inner.clone()], &expected[inner], 0.05);
    assert_eq!(fit(&folder, recipe, 1).unwrap().shrunk(), 1);
    assert_eq!(
        fit(&folder, recipe.with_max_side(None).unwrap(), 1)
            .unwrap()
            .shrunk(),
        0
    );
}

#[test]
fn settings_out_of_range_are_refused() {
    let folder = folder_with(&[("a.png", texture(20, 20, 0))]);
    for size in [0, 1, usize::MAX] {
        assert_error(Recipe::new(size), "size must be from 2 to 1024");
    }
    for contrast in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_error(recipe(4).with_contrast(Some(contrast)), "contrast must be");
    }
    assert_error(
        recipe(4).with_max_side(Some(3)),
        "max_side must be at least",
    );
    for count in [0, 1 << 30, usize::MAX] {
        assert_error(fit(&folder, recipe(4), count), "count must be from 1 to");
    }
    let zca = |size| recipe(size).with_whitening(Whitening::Zca);
    assert_error(fit(&folder, zca(4), 16), "more than a patch's 16 pixels");
    assert_error(fit(&folder, zca(33), 5000), "at most 32 for ZCA");
}

#[test]
fn patches_that_all_miss_the_detail_are_an_error() {
    let speck = GrayImage::from_fn(200, 200, |x, y| [u8::from(x + y == 0)].into());
    let folder = folder_with(&[("a.png", speck)]);
    for whitening in [Whitening::None, Whitening::Zca] {
        assert_error(
            fit(&folder, recipe(2).with_whitening(whitening), 5),
            "do not vary",
        );
    }
}
