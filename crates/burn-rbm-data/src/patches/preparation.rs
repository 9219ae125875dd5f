//! The steps that are fitted to one set of patches, and repeated on others.

use super::cutting::{Cut, cut, scale_contrast};
use super::moments::moments;
use super::zca::Zca;
use super::{Patches, Pictures, Recipe, Sampling, Whitening};
use crate::error::{Error, Result, problem};

/// A [`Recipe`] with what was fitted for it: the overall scale, and any ZCA matrix.
#[derive(Debug, Clone, PartialEq)]
pub struct Preparation {
    pub(super) recipe: Recipe,
    pub(super) zca: Option<Zca>,
    /// The last step multiplies by this.
    pub(super) scale: f32,
}

impl Recipe {
    /// Cuts patches, and fits a [`Preparation`] that gives them a variance of 1 overall. One
    /// picture is in memory at a time.
    pub fn fit(&self, pictures: &Pictures, sampling: Sampling) -> Result<Patches> {
        let wants_zca = self.whitening() == Whitening::Zca;
        if wants_zca {
            Zca::check_request(self, sampling.count)?;
        }
        let mut cut = cut(pictures, self, sampling)?;
        let fit = || {
            Zca::fit(&cut.values, self.pixels(), self.zca_epsilon().into()).ok_or_else(no_variance)
        };
        let zca = wants_zca.then(fit).transpose()?;
        if let Some(zca) = &zca {
            self.whiten(zca, &mut cut.values);
        }
        let (_, deviation) = moments(&cut.values);
        let scale = deviation.recip() as f32;
        if !scale.is_normal() {
            return Err(no_variance());
        }
        Preparation {
            recipe: *self,
            zca,
            scale,
        }
        .scaled(cut)
    }

    fn whiten(&self, zca: &Zca, patches: &mut [f32]) {
        zca.apply(patches);
        if self.contrast().is_some() {
            (patches.chunks_exact_mut(self.pixels()))
                .for_each(|patch| scale_contrast(patch, self.contrast()));
        }
    }
}

impl Preparation {
    /// The settings that it was fitted with.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Cuts patches and prepares them with nothing fitted again, so their variance need not be 1.
    pub fn apply(&self, pictures: &Pictures, sampling: Sampling) -> Result<Patches> {
        let mut cut = cut(pictures, &self.recipe, sampling)?;
        if let Some(zca) = &self.zca {
            self.recipe.whiten(zca, &mut cut.values);
        }
        self.clone().scaled(cut)
    }

    fn scaled(self, mut cut: Cut) -> Result<Patches> {
        for value in &mut cut.values {
            *value *= self.scale;
        }
        if !cut.values.iter().all(|value| value.is_finite()) {
            return Err(
                problem!("it scales these patches beyond 32-bit floats; fit it again")
                    .in_file("the preparation"),
            );
        }
        Ok(Patches {
            cut,
            preparation: self,
        })
    }
}

fn no_variance() -> Error {
    problem!("they do not vary; take more of them, or use pictures with more detail")
        .in_file("the patches")
}
