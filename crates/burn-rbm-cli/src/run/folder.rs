//! The folder that a run writes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use burn_rbm_data::{create_folder, prepare_output, write_atomically};
use burn_rbm_workflow::{MODEL_FILE, Run};

use super::history::history_csv;
use crate::claim::Claim;
use crate::launcher;
use crate::pictures::{
    RANKED_INPUTS, activations_svg, components_svg, confusion_svg, curves_svg, filters_png,
    heat_map_svg, is_of_table, logos,
};
use crate::wording::measure_title;

pub(super) const CONFIG: &str = "config.toml";
pub(super) const HISTORY: &str = "history.csv";
const FILTERS: &str = "filters.png";
const HEAT_MAP: &str = "filters.svg";
const LOGOS: &str = "logos.svg";
const RANKING: &str = "filters.csv";
pub(super) const CURVES: &str = "curves.svg";
const ACTIVATIONS: &str = "activations.svg";
const SAMPLES: &str = "samples.svg";
const CONFUSION: &str = "confusion.svg";
pub(super) const CHECKPOINT: &str = "checkpoint.safetensors";

pub(crate) struct Folder {
    path: PathBuf,
    is_resumed: bool,
}

impl Folder {
    pub(crate) const FILES: [&str; 12] = [
        MODEL_FILE,
        CONFIG,
        HISTORY,
        FILTERS,
        HEAT_MAP,
        LOGOS,
        RANKING,
        CURVES,
        ACTIVATIONS,
        SAMPLES,
        CONFUSION,
        CHECKPOINT,
    ];

    /// Refuses a folder in which the run would replace something. It makes nothing yet.
    pub(crate) fn choose(path: &Path) -> Result<Self> {
        if Claim::is_taken(path) {
            return Err(occupied(path));
        }
        Self::require_no_run(path)?;
        Ok(Self {
            path: path.to_owned(),
            is_resumed: false,
        })
    }

    fn require_no_run(path: &Path) -> Result<()> {
        if let Some(name) = Self::FILES.iter().find(|name| path.join(name).exists()) {
            let resume = path
                .join(CHECKPOINT)
                .exists()
                .then_some("go on with --resume, ");
            bail!(
                "{} already holds a run ({name}); {}choose another --out, or remove it",
                path.display(),
                resume.unwrap_or_default()
            );
        }
        Ok(())
    }

    pub(crate) fn resumed(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            is_resumed: true,
        }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Fails as making the folder or saving in it would, and makes nothing.
    pub(super) fn try_writing(&self) -> Result<()> {
        let path = std::path::absolute(&self.path).with_context(|| self.unwritable())?;
        let nearest = path.ancestors().find(|folder| folder.exists());
        nearest
            .map(tempfile::tempfile_in)
            .transpose()
            .with_context(|| self.unwritable())?;
        let files = Self::FILES.map(|name| self.path.join(name));
        for file in files.iter().filter(|file| file.exists()) {
            prepare_output(file)?;
        }
        Ok(())
    }

    fn unwritable(&self) -> String {
        format!("cannot write to the folder {}", self.path.display())
    }

    /// Whether `file` is one of the files of a finished run.
    pub(crate) fn owns(file: &Path) -> bool {
        Self::FILES.iter().any(|name| file.ends_with(name))
            && [MODEL_FILE, HISTORY]
                .iter()
                .all(|name| file.with_file_name(name).exists())
    }

    /// Makes the folder and keeps other runs out of it. A bad one fails now, before training.
    pub(crate) fn claim(&self) -> Result<Claim> {
        let claim = create_folder(&self.path).and_then(|()| Claim::take(&self.path));
        let claim = claim
            .with_context(|| self.unwritable())?
            .ok_or_else(|| occupied(&self.path))?;
        if !self.is_resumed {
            // Another run may have finished while this one read its data.
            Self::require_no_run(&self.path)?;
        }
        Ok(claim)
    }

    pub(super) fn save(&self, run: &Run) -> Result<()> {
        let model = run.fitted().file();
        let stages = run.stages();
        let write = |name, bytes: &[u8]| write_atomically(&self.path.join(name), bytes);
        let curves = stages.iter().map(|stage| {
            let layer = stage.layer.map(|layer| format!("layer {layer}: "));
            (
                layer.unwrap_or_default(),
                measure_title(stage.measure),
                &stage.history[..],
            )
        });
        model.save(self.path.join(MODEL_FILE))?;
        write(CONFIG, run.config().as_bytes())?;
        write(HISTORY, history_csv(stages).as_bytes())?;
        let lowest = run.fitted().clone().with_depth(1)?;
        if lowest.alphabet().is_some() {
            logos(&lowest.motifs()?, None)
                .0
                .save(&self.path.join(LOGOS))?;
        } else {
            write(FILTERS, &filters_png(lowest.file(), None)?.0)?;
        }
        if lowest.alphabet().is_none() && is_of_table(lowest.file()) {
            let loadings = lowest.loadings()?;
            write(HEAT_MAP, heat_map_svg(&loadings, None)?.0.as_bytes())?;
            let ranking = loadings.ranking(usize::MAX, RANKED_INPUTS);
            ranking.save(self.path.join(RANKING))?;
        }
        write(CURVES, curves_svg(curves)?.as_bytes())?;
        write(
            ACTIVATIONS,
            activations_svg(run.fitted(), run.training_data())?.as_bytes(),
        )?;
        if let Some(table) = run.class_table()? {
            write(CONFUSION, confusion_svg(&table)?.as_bytes())?;
        }
        if let Some(fidelity) = run.fidelity()? {
            write(SAMPLES, components_svg(&fidelity)?.as_bytes())?;
        }
        Ok(())
    }
}

fn occupied(folder: &Path) -> anyhow::Error {
    let together = match launcher::rank() {
        Some(_) => ", or have the ranks train one model with `rbm train --distributed`",
        None => "",
    };
    anyhow!(
        "another run is writing to {}; choose another --out{together}",
        folder.display()
    )
}
