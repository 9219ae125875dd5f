//! Finding and decoding pictures.

use std::fs;

use burn_rbm_data::patches::BadPictures;
use burn_rbm_data::{Error, read};
use image::{DynamicImage, GrayAlphaImage, ImageBuffer, Luma, Rgb32FImage};
use tiff::encoder::colortype::{ColorType, Gray8, Gray32Float, Gray64Float, GrayI16, RGBA8};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use super::*;
use crate::support::*;

#[test]
fn pillows_pictures_give_numpys_patch() {
    let expected = read(&fixture("pictures/patch.npy"), &options()).unwrap();
    for (name, tolerance) in [
        ("palette.png", 1e-5),
        ("lzw.tif", 1e-5),
        ("big.tif", 1e-5),
        ("turned.png", 1e-5),
        ("turned.jpg", 0.05),
    ] {
        let patches = fit(format!("{FIXTURES}/pictures/{name}"), recipe(9), 1).unwrap();
        assert_close(patches.values(), &expected.matrix().to_vec(), tolerance);
    }
}

#[test]
fn depth_colour_and_format_do_not_matter() {
    let folder = folder_with(&[("a.png", texture(30, 20, 0))]);
    let expected = fit(&folder, recipe(5), 40).unwrap();
    let grey = DynamicImage::from(texture(30, 20, 0));
    let forms: [DynamicImage; 6] = [
        grey.to_luma8().into(),
        grey.to_luma16().into(),
        grey.to_rgb8().into(),
        grey.to_rgb16().into(),
        grey.to_rgba8().into(),
        grey.to_rgba16().into(),
    ];
    for picture in forms {
        for name in ["b.png", "b.tiff"] {
            let (path, misnamed) = (folder.path().join(name), folder.path().join("b.jpg"));
            picture.save(&path).unwrap();
            fs::rename(path, &misnamed).unwrap();
            assert_eq!(
                fit(misnamed, recipe(5), 40).unwrap().values(),
                expected.values()
            );
        }
    }
}

#[test]
fn the_low_bits_of_sixteen_count() {
    let (folder, pixels) = (folder_with(&[]), [30_000_u16, 30_001, 30_005, 30_002]);
    let picture = ImageBuffer::<Luma<u16>, _>::from_raw(2, 2, pixels.to_vec()).unwrap();
    picture.save(folder.path().join("dim.png")).unwrap();
    assert_close(
        fit(&folder, plain(2), 1).unwrap().values(),
        &standardized(pixels),
        2e-3,
    );
}

#[test]
fn transparent_pixels_are_mid_grey() {
    let folder = folder_with(&[]);
    let picture = GrayAlphaImage::from_raw(2, 2, vec![0, 255, 255, 255, 9, 0, 255, 51]).unwrap();
    picture.save(folder.path().join("logo.png")).unwrap();
    let expected = standardized([0.0_f32, 1.0, 0.5, 0.6]);
    assert_close(fit(&folder, plain(2), 1).unwrap().values(), &expected, 1e-5);
}

/// A TIFF of 2 × 2 pixels, with one more tag.
fn tiff<Colour: ColorType>(path: &Path, samples: &[Colour::Inner], tag: Tag, value: u16)
where
    [Colour::Inner]: TiffValue,
{
    let mut file = TiffEncoder::new(fs::File::create(path).unwrap()).unwrap();
    let mut picture = file.new_image::<Colour>(2, 2).unwrap();
    picture.encoder().write_tag(tag, value).unwrap();
    picture.write_data(samples).unwrap();
}

#[test]
fn premultiplied_colour_is_not_multiplied_again() {
    let folder = folder_with(&[]);
    let expected = standardized([0.0_f32, 1.0, 0.5, 0.6]);
    for (kind, faint) in [(1, 51), (2, 255)] {
        let pixels = [[0, 0, 0, 255], [255; 4], [0; 4], [faint, faint, faint, 51]];
        let path = folder.path().join("logo.tif");
        tiff::<RGBA8>(&path, pixels.as_flattened(), Tag::ExtraSamples, kind);
        assert_close(fit(&path, plain(2), 1).unwrap().values(), &expected, 1e-5);
    }
}

#[test]
fn grey_floats_and_signed_integers_are_read_upright() {
    let folder = folder_with(&[]);
    let path = folder.path().join("scan.tif");
    let check = |pixels: [f32; 4]| {
        assert_close(
            fit(&path, plain(2), 1).unwrap().values(),
            &standardized(pixels),
            1e-5,
        );
    };
    tiff::<Gray32Float>(&path, &[-3.0, 900.5, 4.0, 70.0], Tag::Orientation, 1);
    check([-3.0, 900.5, 4.0, 70.0]);
    tiff::<Gray64Float>(
        &path,
        &[1.0, 2.0, 4.0, 8.0].map(|low| 1e9 + low),
        Tag::Orientation,
        1,
    );
    check([1.0, 2.0, 4.0, 8.0]);
    // This one is to be turned clockwise.
    tiff::<GrayI16>(&path, &[-1000, 0, 30, 400], Tag::Orientation, 6);
    check([30.0, -1000.0, 400.0, 0.0]);
}

#[test]
fn each_page_of_a_tiff_is_a_picture_but_a_preview_is_not() {
    let pages = [texture(30, 20, 0), texture(8, 8, 1), texture(12, 25, 2)];
    let apart = folder_with(&[("a.png", pages[0].clone()), ("b.png", pages[2].clone())]);
    let folder = folder_with(&[]);
    let path = folder.path().join("stack.tif");
    let mut file = TiffEncoder::new(fs::File::create(&path).unwrap()).unwrap();
    for (page, kind) in pages.iter().zip([2_u32, 1, 2]) {
        let mut picture = file
            .new_image::<Gray8>(page.width(), page.height())
            .unwrap();
        picture
            .encoder()
            .write_tag(Tag::NewSubfileType, kind)
            .unwrap();
        picture.write_data(page).unwrap();
    }
    let patches = fit(&path, recipe(5), 40).unwrap();
    assert_eq!(patches.pictures(), 2);
    assert_eq!(
        patches.values(),
        fit(&apart, recipe(5), 40).unwrap().values()
    );
    assert_error(fit(&path, recipe(15), 40), "stack.tif, page 3: at 12 × 25");

    let bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() - 200]).unwrap();
    assert_error(fit(&path, recipe(5), 40), "page 3: the picture is damaged");
}

#[test]
fn a_search_is_sorted_and_takes_each_picture_once() {
    let folder = folder_with(&[]);
    let path = |name: &str| folder.path().join(name);
    for name in [
        "b.PNG",
        "a/z.Jpeg",
        "a/deep/c.tif",
        "c.txt",
        "._b.jpg",
        ".cache/d.png",
    ] {
        fs::create_dir_all(path(name).parent().unwrap()).unwrap();
        fs::write(path(name), "").unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path(), path("a/loop")).unwrap();
    let found = Pictures::find([path(""), path("b.PNG"), path("c.txt")]).unwrap();
    assert_eq!(
        found.paths(),
        ["a/deep/c.tif", "a/z.Jpeg", "b.PNG", "c.txt"].map(path)
    );
    assert_eq!(found.passed_over(), 3);

    assert_error(Pictures::find([path("nothing.png")]), "nothing.png");
    assert_error(Pictures::find([&folder_with(&[])]), "found no pictures");
}

#[test]
fn bad_pictures_are_all_named_or_skipped() {
    let good = [
        ("a.png", texture(30, 20, 0)),
        ("m.jpg", texture(40, 40, 1)),
        ("z.tif", texture(8, 9, 2)),
    ];
    let folder = folder_with(&good);
    let path = |name: &str| folder.path().join(name);
    for (whole, cut) in [
        ("a.png", "cut.png"),
        ("m.jpg", "cut.jpg"),
        ("z.tif", "cut.tif"),
    ] {
        let bytes = fs::read(path(whole)).unwrap();
        fs::write(path(cut), &bytes[..bytes.len() * 3 / 4]).unwrap();
    }
    fs::write(path("empty.png"), "").unwrap();
    GrayImage::from_pixel(20, 20, [7].into())
        .save(path("flat.png"))
        .unwrap();
    let mut huge = fs::read(path("m.jpg")).unwrap();
    let frame = huge
        .windows(2)
        .position(|pair| pair == [0xff, 0xc0])
        .unwrap();
    huge[frame + 5..frame + 9].fill(0xee);
    fs::write(path("huge.jpg"), huge).unwrap();
    Rgb32FImage::from_pixel(9, 9, [f32::NAN; 3].into())
        .save(path("nan.tif"))
        .unwrap();
    texture(50, 7, 0).save(path("small.png")).unwrap();
    fs::write(path("text.png"), "<html>").unwrap();
    texture(3000, 9, 0).save(path("thin.png")).unwrap();

    let expected = [
        "cut.jpg: the picture is damaged",
        "cut.png: the picture is damaged",
        "cut.tif: the picture is damaged",
        "empty.png: the file is empty",
        "flat.png: it is flat",
        "huge.jpg: at 61166 × 61166 pixels it is too large",
        "nan.tif: some of its pixels are not finite",
        "small.png: at 50 × 7 pixels it is smaller than a patch of 8 × 8",
        "text.png: it is not a PNG, JPEG or TIFF",
        "thin.png: shrunk from 3000 × 9 to 512 × 2 pixels",
    ];
    for phrase in ["10 pictures cannot be used"].iter().chain(&expected) {
        assert_error(fit(&folder, recipe(8), 1), phrase);
    }

    let skipping = Sampling::new(30).with_bad_pictures(BadPictures::Skip);
    let patches = recipe(8)
        .fit(&Pictures::find([&folder]).unwrap(), skipping)
        .unwrap();
    assert_eq!((patches.pictures(), patches.skipped().len()), (3, 10));
    assert_eq!(
        patches.values(),
        fit(folder_with(&good), recipe(8), 30).unwrap().values()
    );
    let none = recipe(8).fit(&Pictures::find([path("flat.png")]).unwrap(), skipping);
    assert!(matches!(none, Err(Error::Pictures { faults, .. }) if faults.len() == 1));
}

#[test]
fn a_changed_byte_gives_finite_patches_or_names_the_picture() {
    let folder = folder_with(&[]);
    let path = folder.path().join("changed");
    for name in ["palette.png", "lzw.tif", "turned.jpg"] {
        let original = fixture_bytes(&format!("pictures/{name}"));
        for index in 0..original.len() {
            let mut bytes = original.clone();
            bytes[index] ^= 1 << (index % 3);
            fs::write(&path, bytes).unwrap();
            match fit(&path, plain(2), 4) {
                Ok(patches) => assert!((deviation(patches.values()) - 1.0).abs() < 1e-4),
                Err(error) => assert!(
                    ["changed", "do not vary"]
                        .iter()
                        .any(|phrase| error.to_string().contains(phrase))
                ),
            }
        }
    }
}
