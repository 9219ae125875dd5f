//! One run of a sweep.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use burn_rbm_workflow::{DEFAULT_HOLDOUT, Data, LikelihoodSettings, file_digest, model_path};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::config::Config;
use crate::failure::wrong_call;
use crate::runtime::Runtime;

/// All that a worker is told.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Task {
    pub(super) config: Config,
    pub(super) likelihood: Option<Annealing>,
}

/// How the likelihood is measured, where it cannot be exact.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "true, false or a table of temperatures and chains"
)]
pub(super) struct Annealing {
    temperatures: Option<usize>,
    chains: Option<usize>,
}

impl Task {
    pub(super) fn likelihood(&self) -> LikelihoodSettings {
        let mut settings = LikelihoodSettings::default().with_likelihood(self.likelihood.is_some());
        let annealing = self.likelihood.unwrap_or_default();
        settings.temperatures = annealing.temperatures;
        settings.chains = annealing.chains;
        settings
    }
}

/// A digest of the task and of the files that it reads. It names the run's folder, so a finished
/// run is found again under any plan that has it.
#[derive(Clone, PartialEq, Eq, Hash, derive_more::Display)]
pub(super) struct RunId(String);

#[derive(Clone)]
pub(super) struct Job {
    pub(super) id: RunId,
    pub(super) task: Task,
    pub(super) seed: u64,
    pub(super) runtime: Runtime,
    /// A guess at its share of the time.
    pub(super) weight: f64,
}

/// Makes jobs, and reads each of their files once.
#[derive(Default)]
pub(super) struct Jobs {
    digests: HashMap<PathBuf, [u8; 32]>,
}

impl Jobs {
    /// Refuses whatever `rbm train` would before it has read the data.
    pub(super) fn make(&mut self, mut task: Task) -> Result<Job> {
        let settings = task.config.settings()?.preview()?;
        task.likelihood().check()?;
        match (&settings.sources.valid, settings.sources.holdout) {
            (None, None) => {
                task.config = task.config.under(&Config::of("holdout", DEFAULT_HOLDOUT)?)
            }
            (None, Some(0.0)) => {
                return Err(wrong_call!(
                    "a sweep selects on validation data; give valid, or a holdout above 0"
                ));
            }
            _ => {}
        }
        let runtime = Runtime {
            backend: settings.backend,
            threads: settings.threads,
        };
        task.config = task
            .config
            .without("threads")
            .under(&Config::of("seed", settings.seed() as i64)?);

        let data = settings.data();
        let all_data = || [&data].into_iter().chain(settings.sources.all());
        if all_data().any(Data::is_standard_input) {
            return Err(wrong_call!(
                "every run must read the data, so a plan cannot take standard input"
            ));
        }
        let mut hasher = Sha256::new_with_prefix(serde_json::to_vec(&task)?);
        let files = all_data().filter_map(Data::path).map(Path::to_owned);
        for path in files.chain(settings.init.as_deref().map(model_path)) {
            hasher.update(self.digest(path)?);
        }
        // A letter comes first, so that no spreadsheet takes it for a number.
        let id = RunId(format!("r{:.12x}", hasher.finalize()));
        Ok(Job {
            id,
            task,
            seed: settings.seed(),
            runtime,
            weight: settings.epochs() as f64,
        })
    }

    fn digest(&mut self, path: PathBuf) -> Result<&[u8]> {
        if !self.digests.contains_key(&path) {
            if path.metadata().is_ok_and(|found| !found.is_file()) {
                return Err(wrong_call!(
                    "{} is not a file, and every run must read it",
                    path.display()
                ));
            }
            self.digests.insert(path.clone(), file_digest(&path)?);
        }
        Ok(&self.digests[&path])
    }
}
