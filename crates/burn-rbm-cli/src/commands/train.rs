//! `rbm train`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::{Examples, Labelled, Model, Objective, Trained, Units};

use crate::console::Console;
use crate::data::Input;
use crate::files::load_model;
use crate::probing;
use crate::run::{Folder, Setup, Stage, Summary, Watcher, kept, require_finished, with_best_lasso};
use crate::runtime::Runtime;
use crate::settings::{Layers, Profile, Settings, TrainFlags};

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
        let settings = layers.clone().resolve(init.as_ref(), None)?;
        // A wrong setting is refused before the data is read.
        drop(settings.trainer(1)?);
        let folder = Folder::choose(&settings.out)?;
        let train = Setup::read(&settings, init.as_ref(), console)?;
        let layer = init
            .as_ref()
            .map_or(train.layer(), |file| file.model().input_layer());
        let profile = Profile::of(&train, layer);
        let settings = layers.clone().resolve(init.as_ref(), Some(&profile))?;
        let setup = Setup::new(&settings, train, init.clone(), &device, console)?;
        let settings = if settings.has_rule() {
            let profile = profile.with_spread(setup.train.dims()[0], setup.spread(console)?);
            layers.resolve(init.as_ref(), Some(&profile))?
        } else {
            settings
        };
        settings.doubts().for_each(|doubt| console.warn(doubt));
        // A setting that cannot be stored is refused before training.
        settings.to_config(runtime.backend())?;
        let claim = folder.claim()?;
        let settings = with_best_lasso(settings, &setup, console)?;
        if !settings.derived.is_empty() {
            console.progress(format_args!(
                "from the data: {}",
                settings.derived.join(" ")
            ));
        }

        let [rows, columns] = setup.train.dims();
        console.progress(format_args!(
            "training {}{} hidden units on {} ({rows} × {columns}), on {}",
            match settings.objective() {
                None => "",
                Some(Objective::Generative) => "a generative classifier with ",
                Some(Objective::Discriminative) => "a discriminative classifier with ",
                Some(_) => "a hybrid classifier with ",
            },
            settings.hidden,
            setup.train.name(),
            runtime.backend(),
        ));
        let trained = fit(&setup, &settings, console)?;
        let setup = setup.filled(trained.model(), console)?;
        let model = setup.file.clone().with_model(trained.model().clone())?;
        let (measure, history) = (settings.measure(), trained.history());
        let stage = Stage {
            layer: None,
            measure,
            history,
        };
        let config = settings.to_config(runtime.backend())?;
        folder.save(&model, &config, &[stage], &setup.train)?;
        drop(claim);

        let mut advice = "lower --learning-rate or each --regularizer's LAMBDA tenfold".to_owned();
        if setup.train.layer().has(Units::Gaussian) && !settings.centered {
            advice += "; Gaussian units are steadier with --centered, as in --preset gaussian";
        }
        require_finished(&trained, &settings.out, &advice)?;
        console.result(&summarize(&trained, &setup, &settings, console)?)
    }
}

fn fit(setup: &Setup, settings: &Settings, console: Console) -> Result<Trained<Model>> {
    let (model, measure) = (setup.file.model(), settings.measure());
    if !measure.is_exact_for(model.rbm()?) {
        console.note("the model is too large for an exact likelihood each epoch; the lower of a short forward and a short reverse AIS run stands in");
    }
    let watcher = Watcher::start(settings.epochs, measure, console)?;
    let mut trainer = (settings.trainer(setup.train.dims()[0])?)
        .with_callback(move |progress| watcher.report(progress));
    match (model, &setup.classes, settings.objective()) {
        (Model::ClassRbm(model), Some(classes), Some(objective)) => {
            if let Some((valid, classes)) = setup.valid.as_ref().zip(classes.valid.as_ref()) {
                trainer = trainer.with_labelled_validation(Labelled::new(valid, classes)?);
            }
            let data = Labelled::new(&setup.train, &classes.train)?;
            kept(trainer.fit_classifier(model.clone(), data, objective))
        }
        _ => {
            if let Some(valid) = &setup.valid {
                trainer = trainer.with_validation(valid);
            }
            kept(trainer.fit(model.rbm()?.clone(), &setup.train))
        }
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
    let killed = summary
        .killed_units()
        .filter(|_| settings.has_own_penalties());
    if let Some(warning) = killed.or_else(|| summary.stuck_units()) {
        console.warn(warning);
    }
    // Gaussian units can run far off and stay below the size at which a run has diverged.
    if train.layer().has(Units::Gaussian) && settings.objective().is_none() {
        let (before, after) = (
            setup.file.model().evaluate(train)?.cross_entropy,
            summary.train.cross_entropy,
        );
        if after > before + model.dims()[0] as f64 {
            console.warn(format_args!(
                "training has raised the cross-entropy from {before:.2} to {after:.2}; lower --learning-rate"
            ));
        }
    }
    if setup.probes {
        // The model is trained and saved, so a probe that cannot be fitted does not fail the run.
        match probing::compare(
            model,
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
