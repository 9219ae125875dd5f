//! The flags that say what a patch is.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use burn_rbm_data::patches::{Recipe, Whitening};

use crate::failure::wrong_call;

#[derive(clap::Args)]
#[command(next_help_heading = "Recipe")]
pub(super) struct RecipeFlags {
    /// The side of a patch, in pixels [default: 14]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// How to decorrelate the pixels [default: frequency]
    #[arg(long, value_name = "HOW")]
    whiten: Option<Whiten>,
    /// Divide each patch by its standard deviation plus X [default: 0.3]
    #[arg(long, value_name = "X|none")]
    contrast: Option<Contrast>,
    /// First shrink pictures with a longer side than this; 0 for never [default: 1024]
    #[arg(long, value_name = "N")]
    max_side: Option<usize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Whiten {
    Frequency,
    Zca,
    None,
}

#[derive(Clone, Copy, PartialEq)]
struct Contrast(Option<f32>);

impl RecipeFlags {
    /// The default recipe, changed by the flags.
    pub(super) fn resolve(&self) -> Result<Recipe> {
        let mut recipe = self.size.map_or(Ok(Recipe::default()), Recipe::new)?;
        if let Some(whiten) = self.whiten {
            recipe = recipe.with_whitening(whiten.into());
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
        agree(
            "--whiten",
            self.whiten.map(Whitening::from),
            kept.whitening(),
        )?;
        agree("--contrast", self.contrast, Contrast(kept.contrast()))?;
        agree("--max-side", self.max_side, kept.max_side().unwrap_or(0))?;
        Ok(kept)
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

impl From<Whiten> for Whitening {
    fn from(whiten: Whiten) -> Self {
        match whiten {
            Whiten::Frequency => Self::Frequency,
            Whiten::Zca => Self::Zca,
            Whiten::None => Self::None,
        }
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
