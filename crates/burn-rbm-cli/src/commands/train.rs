//! `rbm train`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::{Model, Trained, Units};

use crate::console::Console;
use crate::data::Input;
use crate::probing::Probing;
use crate::run::{Flaw, Resume, Setup, Summary, Training, require_finished};
use crate::runtime::Runtime;
use crate::settings::{Layers, Settings, TrainFlags};

#[derive(clap::Args)]
pub(crate) struct Train {
    /// A file whose keys are these flags' names; flags override it, and it overrides the preset
    #[arg(long, value_name = "FILE.toml")]
    config: Option<PathBuf>,
    #[command(flatten)]
    resume: Resume,
    #[command(flatten)]
    flags: TrainFlags,
}

impl Train {
    pub(super) fn run(self, runtime: Runtime, console: Console) -> Result<()> {
        let layers = Layers::new(self.flags, self.config.as_deref(), runtime)?;
        let Training {
            settings,
            setup,
            trained,
        } = Training::run(layers, self.resume, console)?;
        let mut advice = "lower --learning-rate or each --regularizer's LAMBDA tenfold".to_owned();
        if setup.train.layer().has(Units::Gaussian) && !settings.centered {
            advice += "; Gaussian units are steadier with --centered, as in --preset gaussian";
        }
        require_finished(&trained, &settings.out, &advice)?;
        console.result(&summarize(&trained, &setup, &settings, console)?)
    }
}

fn summarize(
    trained: &Trained<Model>,
    setup: &Setup,
    settings: &Settings,
    console: Console,
) -> Result<Summary> {
    let (
        model,
        Setup {
            train, valid, test, ..
        },
    ) = (trained.model(), setup);
    let evaluate = |input: &Option<Input>| {
        input
            .as_ref()
            .map(|input| model.evaluate(input))
            .transpose()
    };
    let mut summary = Summary::new(&settings.out, trained, model.evaluate(train)?);
    (summary.valid, summary.test) = (evaluate(valid)?, evaluate(test)?);
    summary.topography = (setup.file.groups())
        .map(|groups| model.topography(train, groups))
        .transpose()?;
    if let Some(classes) = &setup.classes {
        summary.classifier = Some(classes.errors(model, train, valid.as_ref(), test.as_ref())?);
    }
    summary
        .swap_rates
        .iter()
        .for_each(|rates| rates.warn_if_rare(console));
    if let Some(task) = setup.probe {
        // The model is trained and saved, so a probe that cannot be fitted does not fail the run.
        let seed = settings.seed;
        let probing = Probing::new(task, train, valid.as_ref(), test.as_ref(), seed, console);
        match probing.and_then(|probing| probing.compare(model, &settings.probe())) {
            Ok(comparison) => summary.probe = Some(comparison),
            Err(error) => console.warn(format_args!("no linear probe: {error:#}")),
        }
    }
    if settings.objective().is_none() {
        summary.flaw = Flaw::of(model, &summary.train, setup)?;
    }
    let killed = summary
        .killed_units()
        .filter(|_| settings.own_penalties().next().is_some());
    if let Some(warning) = killed.or_else(|| summary.stuck_units()) {
        console.warn(warning);
    }
    summary.flaw.iter().for_each(|flaw| flaw.warn(console));
    Ok(summary)
}
