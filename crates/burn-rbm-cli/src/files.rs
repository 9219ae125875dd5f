//! The paths that commands share.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use burn_rbm::ModelFile;
use burn_rbm::burn::tensor::Device;
use serde::Serialize;

use crate::failure::wrong_call;

/// The model's name in the folder of a run.
pub(crate) const MODEL: &str = "model.safetensors";

/// The file that a MODEL argument stands for.
pub(crate) fn model_path(argument: &Path) -> PathBuf {
    if argument.is_dir() {
        argument.join(MODEL)
    } else {
        argument.to_owned()
    }
}

pub(crate) fn load_model(argument: &Path, device: &Device) -> Result<ModelFile> {
    Ok(ModelFile::load(model_path(argument), device)?)
}

/// The same description of the data, with the model cut to this `depth`.
pub(crate) fn lowest_layers(file: &ModelFile, depth: usize) -> Result<ModelFile> {
    Ok(file.clone().with_model(file.model().truncated(depth)?)?)
}

/// Refuses an `--out` that would replace one of the command's inputs.
pub(crate) fn protect_inputs<'a>(
    out: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let Ok(target) = out.canonicalize() else {
        return Ok(());
    };
    if inputs
        .into_iter()
        .any(|input| input.canonicalize().is_ok_and(|input| input == target))
    {
        return Err(wrong_call!(
            "{} is an input of this command; choose another name",
            out.display()
        ));
    }
    Ok(())
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Refuses a file to write whose name promises another format.
pub(crate) fn require_extension(flag: &str, out: &Path, extensions: &[&str]) -> Result<()> {
    if extensions.iter().any(|each| has_extension(out, each)) {
        return Ok(());
    }
    Err(wrong_call!(
        "{flag} {} must end in .{}",
        out.display(),
        extensions.join(" or .")
    ))
}

/// The result of a command that writes one file.
#[derive(Serialize)]
pub(crate) struct Written {
    out: String,
    #[serde(skip)]
    what: String,
}

impl Written {
    pub(crate) fn new(out: &Path, what: impl Into<String>) -> Self {
        Self {
            out: out.display().to_string(),
            what: what.into(),
        }
    }
}

impl fmt::Display for Written {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "wrote {} to {}", self.what, self.out)
    }
}
