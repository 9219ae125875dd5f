//! Pictures to whitened patches, a patch a row.
//!
//! A [`Recipe`] is fitted to [`Pictures`]. That gives [`Patches`] and their [`Preparation`], which
//! treats new pictures in the same way.
//!
//! ```
//! use burn_rbm_data::patches::{Pictures, Preparation, Recipe, Sampling, Whitening};
//! # let folder = tempfile::tempdir()?;
//! # let (photos, out) = (folder.path(), folder.path().join("patches.npy"));
//! # let picture = image::GrayImage::from_fn(40, 30, |x, y| [(x * x * y % 251) as u8].into());
//! # picture.save(photos.join("a.png"))?;
//!
//! let pictures = Pictures::find([photos])?;
//! let recipe = Recipe::new(6)?.with_whitening(Whitening::Zca);
//! let patches = recipe.fit(&pictures, Sampling::new(500))?;
//! assert_eq!(patches.values().len(), 500 * 6 * 6);
//! patches.save(&out)?;
//!
//! let preparation = Preparation::load(&Preparation::path_beside(&out))?;
//! let again = preparation.apply(&pictures, Sampling::new(500))?;
//! assert_eq!(again.values(), patches.values());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cutting;
mod decoding;
mod file;
pub(crate) mod folder;
mod frequency;
mod grey;
mod moments;
mod output;
mod pages;
mod pictures;
mod preparation;
mod random;
mod recipe;
mod sampling;
mod tiff;
mod zca;

pub use output::Patches;
pub use pictures::Pictures;
pub use preparation::Preparation;
pub use recipe::{Recipe, Whitening};
pub use sampling::{BadPictures, Sampling};
