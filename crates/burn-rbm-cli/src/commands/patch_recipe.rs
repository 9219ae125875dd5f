//! The flags that say what a patch is.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use burn_rbm_data::patches::{Recipe, Whitening};
use burn_rbm_workflow::word_parser;

use crate::failure::wrong_call;

#[derive(clap::Args)]
#[command(next_help_heading = "Recipe")]
pub(super) struct RecipeFlags {
    /// The side of a patch, in pixels [default: 14]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// How to decorrelate the pixels [default: frequency]
    #[arg(long, value_name = "HOW", value_parser = word_parser::<Whitening>())]
    whiten: Option<Whitening>,
    /// What ZCA adds to each eigenvalue, as a share of their mean; it implies --whiten zca [default: 0.01]
    #[arg(long, value_name = "X")]
    zca_epsilon: Option<f32>,
    /// Divide each patch by its standard deviation plus X [default: 0.3]
    #[arg(long, value_name = "X|none")]
    contrast: Option<Contrast>,
    /// First shrink pictures with a longer side than this; 0 for never [default: 512]
    #[arg(long, value_name = "N")]
    max_side: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
struct Contrast(Option<f32>);

impl RecipeFlags {
    /// The default recipe, changed by the flags.
    pub(super) fn resolve(&self) -> Result<Recipe> {
        let mut recipe = self.size.map_or(Ok(Recipe::default()), Recipe::new)?;
        if let Some(whitening) = self.whitening()? {
            recipe = recipe.with_whitening(whitening);
        }
        if let Some(epsilon) = self.zca_epsilon {
            recipe = recipe.with_zca_epsilon(epsilon)?;
        }
        if let Some(Contrast(contrast)) = self.contrast {
            recipe = recipe.with_contrast(contrast)?;
        }
        if let Some(side) = self.max_side {
            recipe = recipe.with_max_side((side > 0).then_some(side))?;
        }
        Ok(recipe)
    }

    /// The recipe of `--like`, unless a flag contradicts it.
    pub(super) fn agreeing_with(&self, kept: Recipe) -> Result<Recipe> {
        agree("--size", self.size, kept.size())?;
        agree("--whiten", self.whitening()?, kept.whitening())?;
        agree("--zca-epsilon", self.zca_epsilon, kept.zca_epsilon())?;
        agree("--contrast", self.contrast, Contrast(kept.contrast()))?;
        agree("--max-side", self.max_side, kept.max_side().unwrap_or(0))?;
        Ok(kept)
    }

    fn whitening(&self) -> Result<Option<Whitening>> {
        match (self.whiten, self.zca_epsilon) {
            (None | Some(Whitening::Zca), Some(_)) => Ok(Some(Whitening::Zca)),
            (Some(_), Some(_)) => Err(wrong_call!("--zca-epsilon goes only with --whiten zca")),
            (whiten, None) => Ok(whiten),
        }
    }
}

fn agree<T: PartialEq + fmt::Display>(flag: &str, given: Option<T>, kept: T) -> Result<()> {
    match given {
        Some(given) if given != kept => Err(wrong_call!(
            "{flag} {given} contradicts --like, whose patches were made with {flag} {kept}; leave one out"
        )),
        _ => Ok(()),
    }
}

impl FromStr for Contrast {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let offset = (text != "none").then(|| text.parse());
        offset
            .transpose()
            .map(Self)
            .or(Err("give a number, or none"))
    }
}

impl fmt::Display for Contrast {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(offset) => write!(formatter, "{offset}"),
            None => formatter.write_str("none"),
        }
    }
}
