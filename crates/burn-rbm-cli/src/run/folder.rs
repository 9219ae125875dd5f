//! The folder that a run writes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use burn_rbm::{Epoch, Measure, ModelFile};
use burn_rbm_data::write_atomically;

use super::measure_names;
use crate::files::MODEL;
use crate::pictures::{DEFAULT_FILTERS, curves_svg, filters_png};

const CONFIG: &str = "config.toml";
const HISTORY: &str = "history.csv";
const FILTERS: &str = "filters.png";
const CURVES: &str = "curves.svg";

pub(crate) struct Folder(PathBuf);

impl Folder {
    pub(crate) const FILES: [&str; 5] = [MODEL, CONFIG, HISTORY, FILTERS, CURVES];

    /// Refuses a folder in which the run would replace something. It makes nothing yet.
    pub(crate) fn choose(path: &Path) -> Result<Self> {
        if let Some(name) = Self::FILES.iter().find(|name| path.join(name).exists()) {
            bail!(
                "{} already holds a run ({name}); choose another --out, or remove it",
                path.display()
            );
        }
        Ok(Self(path.to_owned()))
    }

    /// Makes the folder and tries it out, so that a bad one fails before training and not after.
    pub(crate) fn create(&self) -> Result<()> {
        (std::fs::create_dir_all(&self.0).and_then(|()| tempfile::tempfile_in(&self.0)))
            .with_context(|| format!("cannot write to the folder {}", self.0.display()))?;
        Ok(())
    }

    pub(crate) fn save(
        &self,
        model: &ModelFile,
        config: &str,
        history: &[Epoch],
        measure: Measure,
    ) -> Result<()> {
        let (key, title) = measure_names(measure);
        let write = |name, bytes: &[u8]| write_atomically(&self.0.join(name), bytes);
        model.save(self.0.join(MODEL))?;
        write(CONFIG, config.as_bytes())?;
        write(HISTORY, history_csv(history, key).as_bytes())?;
        write(FILTERS, &filters_png(model, DEFAULT_FILTERS)?)?;
        write(CURVES, curves_svg(history, title)?.as_bytes())?;
        Ok(())
    }
}

fn history_csv(history: &[Epoch], measure: &str) -> String {
    let mut csv = format!("epoch,steps,seconds,learning_rate,train_{measure}");
    if let Some(first) = history.first() {
        csv.extend(first.validation.map(|_| format!(",valid_{measure}")));
        csv.extend(first.penalties.iter().map(|(name, _)| format!(",{name}")));
    }
    for epoch in history {
        let Epoch {
            number,
            steps,
            elapsed,
            learning_rate,
            train,
            validation,
            penalties,
            ..
        } = epoch;
        csv += &format!("\n{number},{steps},{:.4}", elapsed.as_secs_f64());
        let figures = [learning_rate, train]
            .into_iter()
            .chain(validation)
            .chain(penalties.iter().map(|(_, value)| value));
        csv.extend(figures.map(|&value| format!(",{}", value as f32)));
    }
    csv + "\n"
}
