//! A preparation as a JSON file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::zca::Zca;
use super::{Preparation, Recipe, Whitening};
use crate::error::{Error, Parsed, Problem, Result, problem};
use crate::{file, limits, write_atomically};

/// It changes whenever the same file would give other patches.
const VERSION: u64 = 1;

/// Read first, since another version may have other keys.
#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// `deserialize_with` makes a missing key an error, where serde would take it for `null`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    version: u64,
    size: usize,
    whiten: Whitening,
    /// The matrix already holds its effect, so a file may do without it.
    zca_epsilon: Option<f32>,
    #[serde(deserialize_with = "Option::deserialize")]
    contrast: Option<f32>,
    #[serde(deserialize_with = "Option::deserialize")]
    max_side: Option<usize>,
    scale: f32,
    #[serde(deserialize_with = "Option::deserialize")]
    zca: Option<Zca>,
}

impl Preparation {
    /// Where the preparation of a file of patches is kept: `a.preparation.json` for `a.npy`.
    pub fn path_beside(patches: &Path) -> PathBuf {
        patches.with_extension("preparation.json")
    }

    /// Reads a JSON file. Unknown versions and keys are refused, as are values that do not agree.
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = file::load(path, limits::PREPARATION_BYTES)?;
        parse(&bytes).map_err(|problem| problem.in_file(path.display()))
    }

    /// Writes a JSON file, atomically.
    pub fn save(&self, path: &Path) -> Result<()> {
        let contents = Contents {
            version: VERSION,
            size: self.recipe.size(),
            whiten: self.recipe.whitening(),
            zca_epsilon: Some(self.recipe.zca_epsilon()),
            contrast: self.recipe.contrast(),
            max_side: self.recipe.max_side(),
            scale: self.scale,
            zca: self.zca.clone(),
        };
        let json = serde_json::to_string(&contents).map_err(|cause| Error::Write {
            path: path.to_owned(),
            cause: cause.into(),
        })?;
        write_atomically(path, format!("{json}\n").as_bytes())
    }
}

fn parse(bytes: &[u8]) -> Parsed<Preparation> {
    let Versioned { version } = serde_json::from_slice(bytes).map_err(damaged)?;
    if version != VERSION {
        return Err(problem!(
            "the preparation has version {version}, and only version {VERSION} can be read; use the release that wrote it"
        ));
    }
    let contents: Contents = serde_json::from_slice(bytes).map_err(damaged)?;
    let recipe = Recipe::new(contents.size)
        .and_then(|recipe| {
            recipe.with_zca_epsilon(contents.zca_epsilon.unwrap_or(recipe.zca_epsilon()))
        })
        .and_then(|recipe| recipe.with_contrast(contents.contrast))
        .and_then(|recipe| recipe.with_max_side(contents.max_side))
        .map_err(damaged)?
        .with_whitening(contents.whiten);
    let Contents { scale, zca, .. } = contents;
    if !(scale.is_normal() && scale > 0.0) {
        return Err(damaged(format!(
            "scale must be positive and finite, not {scale}"
        )));
    }
    match (&zca, recipe.whitening()) {
        (Some(zca), Whitening::Zca) => zca
            .check(recipe.pixels())
            .map_err(|problem| damaged(problem.to_string()))?,
        (None, Whitening::Frequency | Whitening::None) => {}
        _ => return Err(damaged("whiten and zca disagree")),
    }
    Ok(Preparation { recipe, zca, scale })
}

fn damaged(cause: impl std::fmt::Display) -> Problem {
    problem!(
        "it is damaged, or not a preparation of patches ({cause}); restore it, or make the patches again"
    )
}
