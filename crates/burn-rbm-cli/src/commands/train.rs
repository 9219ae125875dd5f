//! `rbm train`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use burn_rbm::{Error, Examples, Stop, Trained, Trainer};

use crate::console::Console;
use crate::data::Input;
use crate::files::load_model;
use crate::probing;
use crate::run::{Folder, Setup, Summary, Watcher};
use crate::runtime::Runtime;
use crate::settings::{Layers, Settings, TrainFlags};

#[derive(clap::Args)]
pub(crate) struct Train {
    /// A file whose keys are these flags' names; flags override it, and it overrides the preset
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    #[command(flatten)]
    flags: TrainFlags,
}

impl Train {
    pub(super) fn run(self, runtime: Runtime, console: Console) -> Result<()> {
        let layers = Layers::new(self.flags, self.config.as_deref(), runtime)?;
        let runtime = layers.runtime();
        let device = runtime.start()?;
        let init = layers
            .init()
            .map(|path| load_model(path, &device))
            .transpose()?;
        let settings = layers.resolve(init.as_ref())?;
        let (trainer, config) = (settings.trainer()?, settings.to_config(runtime.backend())?);
        let folder = Folder::choose(&settings.out)?;
        let setup = Setup::new(&settings, init, &device, console)?;
        let claim = folder.claim()?;

        let [rows, columns] = setup.train.dims();
        console.progress(format_args!(
            "training {} hidden units on {} ({rows} × {columns}), on {}",
            settings.hidden,
            setup.train.name(),
            runtime.backend(),
        ));
        let trained = fit(trainer, &setup, &settings, console)?;
        let model = setup.model.clone().with_rbm(trained.model().clone())?;
        folder.save(&model, &config, trained.history(), settings.measure())?;
        drop(claim);

        let kept = match trained.model_epoch() {
            0 => format!(
                "{} holds the model from before the first step",
                settings.out.display()
            ),
            epoch => format!(
                "{} holds the model from epoch {epoch}",
                settings.out.display()
            ),
        };
        match trained.stop() {
            Stop::Diverged => bail!(
                "training diverged in epoch {}; lower --learning-rate or each --regularizer's LAMBDA tenfold ({kept})",
                trained.history().len() + 1
            ),
            Stop::Interrupted => bail!("interrupted; {kept}"),
            _ => console.result(&summarize(&trained, &setup, &settings, console)?),
        }
    }
}

/// A run that diverged comes back like any other, since its last good model is saved too.
fn fit<'a>(
    mut trainer: Trainer<'a>,
    setup: &'a Setup,
    settings: &Settings,
    console: Console,
) -> Result<Trained> {
    if let Some(valid) = &setup.valid {
        trainer = trainer.with_validation(valid);
    }
    let watcher = Watcher::start(settings.epochs, settings.measure(), console)?;
    let trainer = trainer.with_callback(move |progress| watcher.report(progress));
    match trainer.fit(setup.model.rbm().clone(), &setup.train) {
        Err(Error::Diverged { last_good, .. }) => Ok(*last_good),
        outcome => Ok(outcome?),
    }
}

fn summarize(
    trained: &Trained,
    setup: &Setup,
    settings: &Settings,
    console: Console,
) -> Result<Summary> {
    let (
        rbm,
        Setup {
            train, valid, test, ..
        },
    ) = (trained.model(), setup);
    let evaluate =
        |input: &Option<Input>| input.as_ref().map(|input| rbm.evaluate(input)).transpose();
    let mut summary = Summary::new(&settings.out, trained, rbm.evaluate(train)?);
    (summary.valid, summary.test) = (evaluate(valid)?, evaluate(test)?);
    if let Some(warning) = summary.stuck_units() {
        console.warn(warning);
    }
    if setup.probes {
        // The model is trained and saved, so a probe that cannot be fitted does not fail the run.
        match probing::compare(
            rbm,
            train,
            valid.as_ref(),
            test.as_ref(),
            settings.seed,
            console,
        ) {
            Ok(comparison) => summary.probe = Some(comparison),
            Err(error) => console.warn(format_args!("no linear probe: {error:#}")),
        }
    }
    Ok(summary)
}
