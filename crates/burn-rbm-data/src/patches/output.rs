//! Finished patches, and their files.

use std::io;
use std::path::Path;

use super::Preparation;
use super::cutting::Cut;
use crate::RowWriter;
use crate::error::{Error, Result};

/// Patches that are ready to train on.
#[derive(Debug)]
pub struct Patches {
    pub(super) cut: Cut,
    pub(super) preparation: Preparation,
}

impl Patches {
    /// Patch after patch, each row by row from its top left.
    pub fn values(&self) -> &[f32] {
        &self.cut.values
    }

    /// What prepares other pictures as these were.
    pub fn preparation(&self) -> &Preparation {
        &self.preparation
    }

    /// How many pictures were good.
    pub fn pictures(&self) -> usize {
        self.cut.pictures
    }

    /// How many of those were shrunk.
    pub fn shrunk(&self) -> usize {
        self.cut.shrunk
    }

    /// For each picture that was skipped, the error that names it.
    pub fn skipped(&self) -> &[Error] {
        &self.cut.skipped
    }

    /// Writes a patch a row to `.npy`, `.csv` or `.parquet`, and the preparation
    /// [beside](Preparation::path_beside) it. Neither is replaced until both are written.
    pub fn save(&self, path: &Path) -> Result<()> {
        let pixels = self.preparation.recipe.pixels();
        let names: Vec<_> = (0..pixels).map(|pixel| format!("p{pixel}")).collect();
        let mut rows = RowWriter::create(path, self.values().len() / pixels, &names, None)?;
        rows.write(self.values())?;
        let beside = Preparation::path_beside(path);
        match Preparation::load(&beside) {
            Ok(old) if old == self.preparation => {}
            Ok(_) => {
                refuse_if_shared(path)?;
                self.preparation.save(&beside)?;
            }
            Err(_) => self.preparation.save(&beside)?,
        }
        rows.finish()
    }
}

/// `a.npy` and `a.csv` have one preparation, so neither may change it while the other is there.
fn refuse_if_shared(path: &Path) -> Result<()> {
    let own = path.extension().unwrap_or_default();
    let mut others = (["npy", "csv", "parquet"].into_iter())
        .filter(|extension| !own.eq_ignore_ascii_case(extension))
        .map(|extension| path.with_extension(extension));
    let Some(other) = others.find(|other| other.exists()) else {
        return Ok(());
    };
    let message = format!(
        "that would replace the preparation of {}; remove that file, or choose another name",
        other.display()
    );
    Err(Error::Write {
        path: path.to_owned(),
        cause: io::Error::new(io::ErrorKind::AlreadyExists, message),
    })
}
