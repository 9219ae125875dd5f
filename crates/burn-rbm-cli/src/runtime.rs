//! The backend and the threads.

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use burn_rbm::Backend;
use burn_rbm_workflow::word_parser;

use crate::failure::wrong_call;

const MOST_THREADS: usize = 1024;

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Everywhere")]
pub(crate) struct Runtime {
    /// The burn backend; each is a cargo feature [default: flex]
    #[arg(long, global = true, value_parser = word_parser::<Backend>())]
    pub(crate) backend: Option<Backend>,
    /// The most CPU threads to use; results do not depend on it [default: every core]
    #[arg(long, global = true, value_name = "N")]
    pub(crate) threads: Option<usize>,
}

impl Runtime {
    pub(crate) fn backend(self) -> Backend {
        self.backend.unwrap_or_default()
    }

    /// The same, with the `threads` of a config file unless the flag is given.
    pub(crate) fn or_threads(self, threads: Option<usize>) -> Self {
        Self {
            threads: self.threads.or(threads),
            ..self
        }
    }

    /// The limit on the threads, if there is one.
    pub(crate) fn threads(self) -> Result<Option<NonZeroUsize>> {
        let checked = |count| {
            NonZeroUsize::new(count)
                .filter(|_| count <= MOST_THREADS)
                .ok_or_else(|| {
                    wrong_call!("--threads must be from 1 to {MOST_THREADS}, not {count}")
                })
        };
        self.threads.map(checked).transpose()
    }

    /// Limits the threads, and gives the backend. Call it once.
    pub(crate) fn start(self) -> Result<Backend> {
        if let Some(threads) = self.threads()? {
            burn_rbm::set_threads(threads);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get());
            pool.build_global().context("cannot start the threads")?;
        }
        Ok(self.backend())
    }
}
