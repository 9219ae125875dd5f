//! `rbm patches`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use burn_rbm_data::Error;
use burn_rbm_data::patches::{BadPictures, Pictures, Preparation, Sampling};
use serde::Serialize;

use super::patch_recipe::RecipeFlags;
use crate::console::Console;
use crate::failure::wrong_call;
use crate::files::{prepare_output, require_extension};
use crate::hints::flag;
use crate::interrupt::Interrupt;

#[derive(clap::Args)]
pub(crate) struct Patches {
    /// PNG, JPEG or TIFF pictures, or folders to search for them
    #[arg(required = true, value_name = "IMAGE_OR_DIR")]
    inputs: Vec<PathBuf>,
    /// The file to write, a patch a row: .npy, .csv or .parquet. The preparation goes beside it, in NAME.preparation.json
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How many patches to take, shared evenly among the pictures
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    count: usize,
    /// Chooses the positions and the order
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Warn of pictures that are unreadable, too small or flat, and go on without them
    #[arg(long)]
    skip_bad: bool,
    /// Prepare the pictures as these earlier patches were, with nothing fitted again; also takes their .preparation.json
    #[arg(long, value_name = "FILE")]
    like: Option<PathBuf>,
    #[command(flatten)]
    recipe: RecipeFlags,
}

#[derive(Serialize, derive_more::Display)]
#[display(
    "wrote {} of {size} × {size} from {} to {out}, and the preparation to {preparation}",
    counted(*count, "patch", "patches"),
    counted(*pictures, "picture", "pictures")
)]
struct Report {
    out: String,
    preparation: String,
    count: usize,
    size: usize,
    pictures: usize,
    shrunk: usize,
    passed_over: usize,
    skipped: Vec<String>,
}

impl Patches {
    pub(super) fn run(self, console: Console) -> Result<()> {
        self.write(console).map_err(|error| match error.downcast() {
            Ok(Error::Setting { name, problem, .. }) => {
                wrong_call!("--{} {problem}", name.replace('_', "-"))
            }
            Ok(Error::Pictures { faults, .. }) => self.name_each(faults, console),
            Ok(other) => other.into(),
            Err(other) => other,
        })
    }

    fn write(&self, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["npy", "csv", "parquet"])?;
        prepare_output(&self.out, self.like.as_deref())?;
        let like = self.like.as_deref().map(load_preparation).transpose()?;
        let recipe = match &like {
            Some(preparation) => self.recipe.agreeing_with(*preparation.recipe())?,
            None => self.recipe.resolve()?,
        };
        let pictures = Pictures::find(&self.inputs)?;
        let beside = Preparation::path_beside(&self.out);
        for out in [&self.out, &beside] {
            prepare_output(out, pictures.paths().iter().map(PathBuf::as_path))?;
        }
        if pictures.passed_over() > 0 {
            console.note(format_args!(
                "passed over {}: hidden, or not named as PNG, JPEG or TIFF",
                counted(pictures.passed_over(), "file", "files")
            ));
        }

        let patches = match &like {
            Some(preparation) => preparation.apply(&pictures, self.sampling())?,
            None => recipe.fit(&pictures, self.sampling())?,
        };
        for fault in patches.skipped() {
            console.warn(format_args!("skipped a picture: {}", fault.spelled(&flag)));
        }
        if let Some(side) = recipe.max_side().filter(|_| patches.shrunk() > 0) {
            console.note(format_args!(
                "shrank {} to a longest side of {side} pixels; see --max-side",
                counted(patches.shrunk(), "picture", "pictures")
            ));
        }
        // A signal must not part the patches from their preparation.
        let _interrupt = Interrupt::watch();
        patches.save(&self.out)?;
        console.result(&Report {
            out: self.out.display().to_string(),
            preparation: beside.display().to_string(),
            count: self.count,
            size: recipe.size(),
            pictures: patches.pictures().min(self.count),
            shrunk: patches.shrunk(),
            passed_over: pictures.passed_over(),
            skipped: patches
                .skipped()
                .iter()
                .map(|fault| fault.spelled(&flag))
                .collect(),
        })
    }

    fn sampling(&self) -> Sampling {
        let bad_pictures = match self.skip_bad {
            true => BadPictures::Skip,
            false => BadPictures::Refuse,
        };
        Sampling::new(self.count)
            .with_seed(self.seed)
            .with_bad_pictures(bad_pictures)
    }

    /// Prints an error for each bad picture, and gives the one that sums them up.
    fn name_each(&self, faults: Vec<Error>, console: Console) -> anyhow::Error {
        let pictures = counted(faults.len(), "picture", "pictures");
        for fault in faults {
            console.error(&fault.into());
        }
        match self.skip_bad {
            true => anyhow!("{pictures} cannot be used, and there is no other"),
            false => anyhow!(
                "{pictures} cannot be used, so nothing was written; --skip-bad leaves out bad pictures"
            ),
        }
    }
}

/// The preparation that a `--like` argument stands for.
fn load_preparation(argument: &Path) -> Result<Preparation> {
    let extension = argument.extension().unwrap_or_default();
    if extension.eq_ignore_ascii_case("json") {
        return Ok(Preparation::load(argument)?);
    }
    require_extension("--like", argument, &["npy", "csv", "parquet", "json"])?;
    Preparation::load(&Preparation::path_beside(argument)).map_err(|error| match error {
        Error::Read { .. } => anyhow!(
            "--like needs the preparation that was written beside {}: {error}",
            argument.display()
        ),
        other => other.into(),
    })
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
