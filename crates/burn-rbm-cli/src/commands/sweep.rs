//! `rbm sweep`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::Backend;

use crate::console::Console;
use crate::runtime::Runtime;
use crate::sweep::{Contest, Design, Listing, Plan, Pool, Report, Shard, SweepFolder, work};

#[derive(clap::Args)]
pub(crate) struct Sweep {
    /// A config file of `rbm train`, with a `[grid]` table of lists
    #[arg(value_name = "PLAN.toml")]
    plan: PathBuf,
    /// The folder for the runs, results.csv and the report; runs that it holds are not done again
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// List the runs, and do none
    #[arg(long)]
    dry_run: bool,
    /// Do the I-th of N shares of the runs, beside other processes with the same DIR
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Runs at a time, which share the threads [default: one a thread, or 1 on a GPU]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Do one run for the sweep that started this process
    #[arg(long, hide = true)]
    worker: bool,
}

impl Sweep {
    pub(super) fn run(self, runtime: Runtime, console: Console) -> Result<()> {
        if let Some(out) = self.out.as_ref().filter(|_| self.worker) {
            return work(out, console);
        }
        let design = Design::new(&Plan::read(&self.plan)?, runtime.backend)?;
        let planned = design.runtimes().find_map(|runtime| runtime.threads);
        let threads = runtime.or_threads(planned).threads()?;
        let threads = threads
            .or(std::thread::available_parallelism().ok())
            .unwrap_or(NonZeroUsize::MIN);
        let Some(out) = self.out.as_ref().filter(|_| !self.dry_run) else {
            let folder = self.out.as_deref().map(SweepFolder::at);
            let contests = Contest::all(&design, folder.as_ref());
            return console.result(&Listing::new(&design, &contests, self.shard));
        };
        let folder = SweepFolder::create(out)?;
        let on_cpu = design
            .runtimes()
            .all(|runtime| matches!(runtime.backend(), Backend::Flex | Backend::NdArray));
        let pool = Pool {
            design: &design,
            folder: &folder,
            shard: self.shard,
            jobs: self
                .jobs
                .unwrap_or(if on_cpu { threads } else { NonZeroUsize::MIN }),
            threads,
        };
        pool.run(console)?;
        let report = Report::write(&design, &folder)?;
        report.warnings().for_each(|warning| console.warn(warning));
        report.require_no_failure()?;
        console.result(&report)
    }
}
