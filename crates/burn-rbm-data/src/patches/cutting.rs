//! Patches cut from one picture after another, with every step that needs no fitting.

use super::decoding::Plane;
use super::grey::Grey;
use super::moments::normalize;
use super::pages::{self, PageReader};
use super::random::Random;
use super::{BadPictures, Pictures, Recipe, Sampling, Whitening};
use crate::error::{Error, Result};
use crate::limits;

#[derive(Debug)]
pub(super) struct Cut {
    pub(super) values: Vec<f32>,
    pub(super) pictures: usize,
    pub(super) shrunk: usize,
    pub(super) skipped: Vec<Error>,
}

pub(super) fn cut(pictures: &Pictures, recipe: &Recipe, sampling: Sampling) -> Result<Cut> {
    let mut values = room(sampling.count, recipe)?;
    let mut pages = Vec::from_iter(pictures.paths().iter().flat_map(|path| pages::of(path)));
    let mut reader = PageReader::default();
    let mut skipped = Vec::new();
    // A bad picture changes the others' shares. The rest are then only checked, and cutting starts
    // again without the bad ones.
    loop {
        let (mut random, mut good, mut shrunk) = (Random::new(sampling.seed), Vec::new(), 0);
        values.clear();
        for (index, &page) in pages.iter().enumerate() {
            match Grey::load(page, &mut reader, recipe) {
                Ok(picture) => {
                    shrunk += usize::from(picture.is_shrunk);
                    let share = sampling.share(index, pages.len());
                    if good.len() == index && share > 0 {
                        let plane = picture.standardized(recipe.whitening());
                        for _ in 0..share {
                            push_patch(&plane, recipe, &mut random, &mut values);
                        }
                    }
                    good.push(page);
                }
                Err(fault) => skipped.push(fault),
            }
        }
        if good.len() == pages.len() {
            random.shuffle_rows(&mut values, recipe.pixels());
            return Ok(Cut {
                values,
                pictures: good.len(),
                shrunk,
                skipped,
            });
        }
        if good.is_empty() || sampling.bad_pictures == BadPictures::Refuse {
            return Err(Error::Pictures { faults: skipped });
        }
        pages = good;
    }
}

/// An empty vector that can take all the patches.
fn room(count: usize, recipe: &Recipe) -> Result<Vec<f32>> {
    let (size, most) = (recipe.size(), limits::PATCH_VALUES / recipe.pixels());
    if !(1..=most).contains(&count) {
        return Err(Error::setting(
            "count",
            format!("must be from 1 to {most} for patches of {size} × {size}, not {count}"),
        ));
    }
    let mut values = Vec::new();
    match values.try_reserve_exact(count * recipe.pixels()) {
        Ok(()) => Ok(values),
        Err(_) => Err(Error::setting(
            "count",
            format!("of {count} needs more memory than there is"),
        )),
    }
}

fn push_patch(plane: &Plane, recipe: &Recipe, random: &mut Random, values: &mut Vec<f32>) {
    let (width, height) = (plane.width() as usize, plane.height() as usize);
    let (size, start) = (recipe.size(), values.len());
    let (top, left) = (
        random.below(height - size + 1),
        random.below(width - size + 1),
    );
    for row in plane.chunks_exact(width).skip(top).take(size) {
        values.extend_from_slice(&row[left..left + size]);
    }
    // ZCA comes between the mean and the contrast.
    let contrast = (recipe.contrast()).filter(|_| recipe.whitening() != Whitening::Zca);
    scale_contrast(&mut values[start..], contrast);
}

/// Removes a patch's mean, and divides it by its deviation plus the `offset`, if there is one.
pub(super) fn scale_contrast(patch: &mut [f32], offset: Option<f32>) {
    normalize(patch, |deviation| {
        offset.map_or(1.0, |offset| deviation + f64::from(offset))
    });
}
