//! A folder of pictures as a data set: a picture a row, with subfolders as classes.

use std::path::{Component, Path};

use image::imageops::FilterType;
use image::{DynamicImage, GenericImageView, ImageReader};

use super::Pictures;
use super::decoding::{Decoded, open, over_grey};
use crate::error::{Error, Parsed, Result, counted, problem};
use crate::matrix::MatrixBuilder;
use crate::{Dataset, Ids, Labels, ReadOptions, file, formats, limits};

/// Unless a shape is asked for, no side is longer.
const LONGEST_SIDE: u32 = 64;
const MOST_VALUES: usize = 1 << 30;

/// Each picture may have so many other files beside it. More show a folder of data with a plot in it.
const MOST_OTHERS: usize = 2;

pub(crate) fn dataset(folder: &Path, options: &ReadOptions) -> Result<Dataset> {
    let name = folder.display().to_string();
    let pictures = match Pictures::find([folder]) {
        Ok(found) if found.passed_over() <= MOST_OTHERS * found.paths().len() => found,
        Err(error @ Error::Read { .. }) => return Err(error),
        _ => {
            return Err(problem!(
                "it is a folder, and not one of PNG, JPEG or TIFF pictures; name a file in it"
            )
            .in_file(&name));
        }
    };
    let paths = pictures.paths();
    let names = Vec::from_iter(
        paths
            .iter()
            .map(|path| path.strip_prefix(folder).unwrap_or(path)),
    );
    let labels = classes(&names, options).map_err(|problem| problem.in_file(&name))?;
    let (size, channels) = shape(&pictures, options).map_err(|problem| problem.in_file(&name))?;

    let mut rows = MatrixBuilder::new(3 * size[0] as usize * size[1] as usize);
    let (mut resized, mut has_colour) = (0, false);
    for path in paths {
        let bytes = file::load(path, limits::PICTURE_BYTES)?;
        let row = open(&bytes).and_then(|picture| pixels(picture, size, &mut resized));
        let row = row.map_err(|problem| problem.in_file(path.display()))?;
        has_colour |= row
            .iter()
            .any(|[red, green, blue]| red != green || green != blue);
        match channels {
            Some(1) => {
                rows.push_floats(Vec::from_iter(row.into_iter().map(as_grey)).as_flattened())
            }
            _ => rows.push_floats(row.as_flattened()),
        }
    }
    let mut matrix = rows.finish();
    let channels = channels.unwrap_or(if has_colour { 3 } else { 1 });
    if channels == 1 {
        matrix = matrix.select_columns(&Vec::from_iter((0..matrix.columns()).step_by(3)));
    }
    let [height, width] = size.map(|side| side as usize);
    let mut dataset = Dataset::from(matrix);
    dataset.set_example_shape(&[height, width, channels]);
    dataset.labels = labels;
    let ids = names.iter().map(|name| name.display().to_string());
    dataset.ids = Some(Ids::new("picture".to_owned(), ids.collect()));
    if resized > 0 {
        let all = counted(paths.len(), "picture");
        dataset.notices.push(problem!(
            "{resized} of its {all} were scaled and cropped to {height} × {width} pixels"
        ));
    }
    file::named(&name, formats::with_categories(dataset, options))
}

/// The height and the width, and the channels if they are asked for.
fn shape(pictures: &Pictures, options: &ReadOptions) -> Parsed<([u32; 2], Option<usize>)> {
    let (size, channels) = match options.picture_shape.as_deref() {
        None => (usual_size(pictures), None),
        Some(&[height, width]) => ([height, width], Some(1)),
        Some(&[height, width, channels @ (1 | 3)]) => ([height, width], Some(channels)),
        Some(_) => {
            return Err(problem!(
                "its pictures can be read as height × width, or as height × width × 3 for colour"
            ));
        }
    };
    let values = size[0]
        .saturating_mul(size[1])
        .saturating_mul(3 * pictures.paths().len());
    if !(1..=MOST_VALUES).contains(&values) {
        let [height, width] = size;
        return Err(problem!(
            "at {height} × {width} pixels its pictures would hold {values} values, and from 1 to 2^30 can be read"
        ));
    }
    Ok((size.map(|side| side as u32), channels))
}

/// The median height and width, shrunk together to the longest side. A bad picture is named when it is read.
fn usual_size(pictures: &Pictures) -> [usize; 2] {
    let size_of = |path| {
        ImageReader::open(path)
            .ok()?
            .with_guessed_format()
            .ok()?
            .into_dimensions()
            .ok()
    };
    let (widths, heights): (Vec<_>, Vec<_>) = pictures.paths().iter().filter_map(size_of).unzip();
    let sides = [heights, widths].map(|mut all| {
        all.sort_unstable();
        all.get(all.len() / 2).copied().unwrap_or(LONGEST_SIDE)
    });
    let factor = f64::from(LONGEST_SIDE) / f64::from(sides[0].max(sides[1]).max(LONGEST_SIDE));
    sides.map(|side| (f64::from(side) * factor).round().max(1.0) as usize)
}

/// Red, green and blue from 0 to 255, or a measurement three times over.
fn pixels(
    picture: Decoded,
    [height, width]: [u32; 2],
    resized: &mut usize,
) -> Parsed<Vec<[f32; 3]>> {
    let (mut picture, alpha) = match picture {
        Decoded::Shown(picture, alpha) => (picture, alpha),
        Decoded::Measured(plane) if plane.dimensions() != (width, height) => {
            return Err(problem!(
                "it holds measurements, which are not scaled, and is not of {height} × {width} pixels"
            ));
        }
        Decoded::Measured(plane) if !plane.iter().all(|value| value.is_finite()) => {
            return Err(problem!("some of its pixels are not finite"));
        }
        Decoded::Measured(plane) => return Ok(plane.iter().map(|&value| [value; 3]).collect()),
    };
    if picture.dimensions() != (width, height) {
        picture = filling(&picture, [height, width]);
        *resized += 1;
    }
    let is_of_bytes = picture.color().bytes_per_pixel() == picture.color().channel_count();
    let shown = |pixel: &image::Rgba<f32>| {
        let [red, green, blue, opacity] = pixel.0.map(f64::from);
        let colour =
            [red, green, blue].map(|value| (255.0 * over_grey(value, opacity, alpha)) as f32);
        colour.map(|value| if is_of_bytes { value.round() } else { value })
    };
    Ok(picture.to_rgba32f().pixels().map(shown).collect())
}

/// Cropping first keeps a very long picture from being enlarged whole.
fn filling(picture: &DynamicImage, [height, width]: [u32; 2]) -> DynamicImage {
    let (own_width, own_height) = picture.dimensions();
    let scale =
        (f64::from(own_width) / f64::from(width)).min(f64::from(own_height) / f64::from(height));
    let [across, down] = [width, height].map(|side| ((f64::from(side) * scale) as u32).max(1));
    let [left, top] = [
        own_width.saturating_sub(across) / 2,
        own_height.saturating_sub(down) / 2,
    ];
    picture
        .crop_imm(left, top, across, down)
        .resize_exact(width, height, FilterType::Triangle)
}

/// By Rec. 601. Whole numbers stay whole.
fn as_grey(colour @ [red, green, blue]: [f32; 3]) -> [f32; 3] {
    let luma = red + 0.587 * (green - red) + 0.114 * (blue - red);
    let is_whole = colour.iter().all(|value| value.fract() == 0.0);
    [if is_whole { luma.round() } else { luma }; 3]
}

/// The folder that each of these `pictures` is in, or the outermost if there are several.
fn classes(pictures: &[&Path], options: &ReadOptions) -> Parsed<Option<Labels>> {
    let options = options.clone().with_unlabelled_rows();
    let mut labels = Labels::default();
    for path in pictures {
        let folders = Vec::from_iter(
            path.parent()
                .into_iter()
                .flat_map(Path::components)
                .map(Component::as_os_str),
        );
        if folders.len() > 1 && folders[0].eq_ignore_ascii_case("train") {
            return Err(problem!(
                "its subfolders are splits of the data, and not classes; name one of them, such as {}",
                folders[0].display()
            ));
        }
        labels.push(
            &folders
                .first()
                .map(|name| name.to_string_lossy())
                .unwrap_or_default(),
            &options,
        )?;
    }
    let has_any = labels.iter().any(|label| !label.is_empty());
    Ok(has_any.then_some(labels))
}
